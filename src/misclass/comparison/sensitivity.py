"""What a comparison would show if mistakes on the costly class cost more or less than was stated."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from misclass.arrays import Array
from misclass.comparison.intake import Intake
from misclass.costs import arithmetic
from misclass.costs.describe import best_actions
from misclass.costs.limits import Limit
from misclass.costs.policy import Policy, Rule
from misclass.costs.pricing_rows import PricingRows

FACTORS = 2.0 ** np.arange(-4, 4.5, 0.5)


class Range(NamedTuple):
    """Factors on the stated costs."""

    low: float
    high: float


class Sweep:
    """Works out a method's cost per row at each of the `FACTORS`.

    Parameters
    ----------
    intake : Intake
        The table and its costs.
    tested : ndarray of shape (n_tested,)
        The rows that the methods answered for.
    costly_class : int
        Whose mistakes change their cost.
    """

    def __init__(self, intake: Intake, tested: Array, costly_class: int) -> None:
        self._intake = intake
        self._tested = tested
        self._costly_class = costly_class
        self._table = arithmetic.of_rows(intake.table, tested)
        self._actual = intake.actual[tested]
        self._weight = intake.weight[tested]
        self._mean_costs = intake.mean_costs
        self._right_action = best_actions(intake.costs, self._mean_costs)[costly_class]

    def keeping(self, answers: Array) -> list[float]:
        """Give the costs of a method that would need a refit, and so keeps its answers."""
        return [self._cost(self._scaled(self._table, factor), answers) for factor in FACTORS]

    def break_even(self, answers: Array, rival_answers: Array) -> float | None:
        """Give the factor at which two sets of answers cost the same, if there is one."""
        tables = [self._scaled(self._table, factor) for factor in (0, 1)]
        at_0, at_1 = (self._cost(table, rival_answers) - self._cost(table, answers) for table in tables)
        return None if at_0 == at_1 else at_0 / (at_0 - at_1)

    def deciding_afresh(self, answers: Array, probabilities: Array, rule: Rule, limits: list[Limit]) -> list[float]:
        """Give the costs of a method that takes new costs, and new prices for its limits."""
        intake = self._intake
        priors = np.array(list(intake.class_shares.values()))
        frame = intake.data.X.iloc[self._tested] if limits else None
        costs = []
        for factor in FACTORS:
            table = self._scaled(self._table, factor)
            [mean_costs] = self._scaled(self._mean_costs[None], factor)
            policy = Policy(rule, intake.costs, intake.classes, mean_costs, priors).with_limits(limits)
            if limits:
                rows = PricingRows.of(probabilities, self._actual, self._weight, frame, policy.columns)
                policy = policy.priced(limits, rows, table)
            chosen = answers if factor == 1 else policy.settle(policy.stakes(probabilities, frame, table))
            costs.append(self._cost(table, chosen))
        return costs

    def _cost(self, table: Array, answers: Array) -> float:
        return float(np.average(arithmetic.realised(table, self._actual, answers), weights=self._weight))

    def _scaled(self, table: Array, factor: float) -> Array:
        """Multiply what each mistake on the costly class costs beyond the right answer."""
        of_class = table[:, self._costly_class]
        scaled = table.copy()
        scaled[:, self._costly_class] += (factor - 1) * (of_class - of_class[:, [self._right_action]])
        return scaled


def steady_range(sweep: pd.DataFrame, method: str, slack: float = 0.0) -> Range:
    """Find the factors around 1 between which a method is the cheapest, or within a share `slack` of it."""
    least = sweep.min(axis=1)
    holds = (sweep[method] <= least + (slack + 1e-9) * least.abs()).to_numpy()
    low = high = len(FACTORS) // 2
    while low > 0 and holds[low - 1]:
        low -= 1
    while high < len(FACTORS) - 1 and holds[high + 1]:
        high += 1
    return Range(float(FACTORS[low]), float(FACTORS[high]))
