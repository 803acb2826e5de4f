"""What a comparison would show if mistakes on the costly class cost more or less than was stated."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from misclass._utils.arrays import Array
from misclass.decision.costs.describe import best_actions
from misclass.decision.ledger import Ledger
from misclass.decision.limits import as_limits
from misclass.decision.policy import Policy, Rule
from misclass.decision.pricing_rows import PricingRows
from misclass.workflows.compare.plan import CONSTANT
from misclass.workflows.compare.validation import CrossValidation

FACTORS = 2.0 ** np.arange(-4, 4.5, 0.5)


class Range(NamedTuple):
    """Factors on the stated costs."""

    low: float
    high: float


def sweep_costs(validation: CrossValidation) -> pd.DataFrame:
    """Give each entry's cost per row at each of the `FACTORS`. A method that would need a refit keeps its answers."""
    names = list(validation.mean_costs.index)
    costs = []
    for factor in FACTORS:
        ledger = _at_factor(validation, validation.tested, factor)
        costs.append([ledger.mean(_answers_at(validation, name, ledger, factor)) for name in names])
    return pd.DataFrame(costs, FACTORS, names)


def break_even(validation: CrossValidation, rival: str) -> float | None:
    """Give the factor at which the judged answers cost the same as a rival's, if there is one."""
    answers, rival_answers = validation.judged_answers(), validation.judged_answers(rival)
    ledgers = [_at_factor(validation, validation.judged, factor) for factor in (0, 1)]
    at_0, at_1 = (ledger.mean(rival_answers) - ledger.mean(answers) for ledger in ledgers)
    return None if at_0 == at_1 else at_0 / (at_0 - at_1)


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


def _answers_at(validation: CrossValidation, name: str, ledger: Ledger, factor: float) -> Array:
    """Let a method decide by the ledger's costs, with new prices for its limits, if it can without a refit."""
    case, rule = validation.case, validation.rule(name)
    if factor == 1 or rule in (Rule.TRAINED, Rule.BLIND):
        return validation.answers(name)
    if name == CONSTANT:
        open_actions = case.open_actions(case.limits)
        return np.full(len(ledger.rows), open_actions[(ledger.weight @ ledger.costs[:, open_actions]).argmin()])

    limits = as_limits(validation.plan.tasks[name].params.get("limits"))
    probabilities = validation.probabilities(name)
    frame = case.data.X.iloc[ledger.rows] if limits else None
    [mean_costs] = _scale_mistakes(validation, case.mean_costs[None], factor)
    policy = Policy(
        rule, case.costs, case.classes, mean_costs, case.class_shares, todays_rule=case.data.todays_rule
    ).with_limits(limits)
    if limits:
        rows = PricingRows.of(probabilities, ledger.actual, ledger.weight, frame, policy.columns)
        policy = policy.priced(limits, rows, ledger.table)
    return policy.settle(policy.stakes(probabilities, frame, ledger.table))


def _at_factor(validation: CrossValidation, ledger: Ledger, factor: float) -> Ledger:
    return ledger.with_table(_scale_mistakes(validation, ledger.table, factor))


def _scale_mistakes(validation: CrossValidation, table: Array, factor: float) -> Array:
    """Multiply what each mistake on the costly class costs beyond the right answer."""
    costly = validation.costly_class
    right_action = best_actions(validation.case.costs, validation.case.mean_costs)[costly]
    scaled = table.copy()
    scaled[:, costly] += (factor - 1) * (table[:, costly] - table[:, costly, [right_action]])
    return scaled
