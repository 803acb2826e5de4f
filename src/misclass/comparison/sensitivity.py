"""What a comparison would show if mistakes on the costly class cost more or less than was stated."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from misclass.arrays import Array
from misclass.comparison.intake import Intake
from misclass.costs import arithmetic
from misclass.costs.policy import Policy, Rule
from misclass.features.rows import Split
from misclass.runner.results import Result

FACTORS = 2.0 ** np.arange(-4, 4.5, 0.5)


class Range(NamedTuple):
    """Factors on the stated costs."""

    low: float
    high: float


def cost_sweep(intake: Intake, splits: list[Split], results: list[Result], rule: Rule, costly_class: int) -> Array:
    """Give a method's cost per row at each of the `FACTORS`.

    Parameters
    ----------
    intake : Intake
        The table and its costs.
    splits : list of Split
        The folds.
    results : list of Result
        The method's answers and probabilities on each.
    rule : Rule
        A method that takes new costs decides afresh, and any other keeps its answers.
    costly_class : int
        Whose mistakes change their cost.

    Returns
    -------
    ndarray of shape (n_factors,)
        The costs.
    """
    totals = np.zeros(len(FACTORS))
    for (train, test), result in zip(splits, results, strict=True):
        mean_costs = arithmetic.class_means(arithmetic.of_rows(intake.table, train), intake.actual[train])
        priors = np.bincount(intake.actual[train], minlength=len(intake.classes)) / len(train)
        for factor_index, factor in enumerate(FACTORS):
            table = _scaled(arithmetic.of_rows(intake.table, test), costly_class, factor)
            answers = result.arrays["answers"]
            if factor != 1 and rule not in (Rule.TRAINED, Rule.BLIND):
                [scaled_means] = _scaled(mean_costs[None], costly_class, factor)
                policy = Policy(rule, intake.costs, intake.classes, scaled_means, priors)
                answers = policy.choose_by_table(result.arrays["probabilities"], table)
            totals[factor_index] += arithmetic.realised(table, intake.actual[test], answers).sum()
    return totals / sum(len(split.test) for split in splits)


def _scaled(table: Array, costly_class: int, factor: float) -> Array:
    """Multiply what each mistake on one class costs beyond the right answer."""
    right = table[:, costly_class, [costly_class]]
    scaled = table.copy()
    scaled[:, costly_class] += (factor - 1) * (table[:, costly_class] - right)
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
