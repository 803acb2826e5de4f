"""The probabilities at which a policy changes its action, where there are two classes."""

from dataclasses import replace
from itertools import combinations, pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd

from misclass._utils.arrays import Array
from misclass.decision import arithmetic
from misclass.decision.choosing import Rule
from misclass.decision.policy import Policy

_GRID_STEPS = 10_000
_ROUNDING = 1e-9  # relative to a probability's distance from 0 or 1; a prohibitive cost makes a real band that narrow


class Band(NamedTuple):
    """The action that a row gets while its probability is between `low` and `high`."""

    action: int
    low: float
    high: float


def find_bands(policy: Policy, row: pd.DataFrame, watched_class: int) -> list[Band]:
    """Find which action one row gets at each probability of a class.

    Parameters
    ----------
    policy : Policy
        For two classes. Its limits, if any, have prices. Its hard rules are left aside.
    row : DataFrame
        One row, for the formulas of the costs and the limits.
    watched_class : int
        Whose probability is meant. It is the one at the base rates, as `predict_proba` gives it.

    Returns
    -------
    list of Band
        From a probability of 0 to one of 1.
    """
    policy = replace(policy, base_rates=None, never=())
    edges = np.unique([0, 1, *_find_crossings(policy, row, watched_class)])
    spans = [(low, high) for low, high in pairwise(edges.tolist()) if high - low > _ROUNDING * min(high, 1 - low)]
    middles = np.mean(spans, axis=1)
    actions = policy.choose(_to_scores(middles, watched_class), row.iloc[np.zeros(len(spans), int)])

    merged: list[Band] = []
    for action, (low, high) in zip(actions.tolist(), spans, strict=True):
        if merged and merged[-1].action == action:
            merged[-1] = merged[-1]._replace(high=high)
        else:
            merged.append(Band(action, low, high))
    return merged


def _to_scores(probabilities: Array, watched_class: int) -> Array:
    scores = np.column_stack([1 - probabilities, probabilities])
    return scores if watched_class == 1 else scores[:, ::-1]


def _find_crossings(policy: Policy, row: pd.DataFrame, watched_class: int) -> list[float]:
    """Give every probability at which two actions are equally good. Only there can the action change."""
    if policy.requirements and policy.rule is not Rule.MINIMUM_RISK:  # their charges shift these rules' thresholds
        return np.linspace(0, 1, _GRID_STEPS + 1).tolist()
    if policy.rule is Rule.MOVED:
        class_costs = arithmetic.class_costs(policy.mean_costs)
        return [1 - class_costs[watched_class] / class_costs.sum()]
    if policy.rule is not Rule.MINIMUM_RISK:
        return [0.5]

    stakes = policy.stakes(_to_scores(np.array([0.0, 1.0]), watched_class), row.iloc[[0, 0]])
    at_0, at_1 = policy.priced_losses(stakes)
    crossings = []
    for first, second in combinations(np.flatnonzero(np.isfinite(at_0)), 2):
        lead_at_0 = at_0[first] - at_0[second]
        lead_at_1 = at_1[first] - at_1[second]
        if lead_at_0 * lead_at_1 < 0:
            crossings.append(lead_at_0 / (lead_at_0 - lead_at_1))
    return crossings
