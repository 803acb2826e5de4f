"""The table that `decide` gives, `misclass predict` writes and the server returns."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from misclass._utils.arrays import Array
from misclass._utils.names import text_of
from misclass.decision import arithmetic
from misclass.decision.choosing import Stakes
from misclass.decision.costs.reversals import Reversals
from misclass.decision.exploring import Decisions
from misclass.decision.policy import Policy
from misclass.decision.todays_rule import OPEN


class Assessment(NamedTuple):
    """Some rows, weighed up but not yet decided: a limit may first have to see the rest of their batch."""

    frame: pd.DataFrame
    probabilities: Array
    expected_costs: Array
    stakes: Stakes

    @classmethod
    def of(
        cls,
        frame: pd.DataFrame,
        probabilities: Array,
        scores: Array,
        policy: Policy,
        reversals: Reversals | None = None,
    ) -> "Assessment":
        """Weigh up rows, given a model's outputs for them. `reversals` gets to see their costs."""
        corrected = policy.corrected(probabilities)
        expected_costs = []
        stakes = []
        slices = policy.costs.slices(len(frame))
        for rows in slices:
            some_rows = frame.iloc[rows] if len(slices) > 1 else frame
            table = policy.table(some_rows)
            expected_costs.append(arithmetic.expected(corrected[rows], table))
            stakes.append(policy.stakes(scores[rows], some_rows, table))
            if reversals:
                reversals.add_priced(some_rows, table)
        return cls(frame, corrected, np.concatenate(expected_costs), Stakes.concatenate(stakes))

    def costs_of_rivals(self, actions: Array) -> Array:
        """Give the expected costs, but infinity for each row's own action and for a dearer forbidden one."""
        costs = self.expected_costs
        is_chosen = np.arange(costs.shape[1]) == actions[:, None]
        is_cheaper = costs < costs[is_chosen][:, None]
        return np.where(is_chosen | (np.isinf(self.stakes.losses) & ~is_cheaper), np.inf, costs)


def prediction_table(assessment: Assessment, decisions: Decisions, policy: Policy) -> pd.DataFrame:
    """Give each row's action with its expected cost, the probabilities, every action's cost, and the gain."""
    actions = decisions.actions
    chosen = (np.arange(len(actions)), actions)
    expected_cost = assessment.expected_costs[chosen]
    next_best = assessment.costs_of_rivals(actions).min(axis=1)

    columns = {"prediction": policy.actions[actions], "expected_cost": expected_cost}
    probabilities = arithmetic.under_actions(assessment.probabilities, actions)
    for label, probability in zip(policy.classes, probabilities.T, strict=True):
        columns[f"probability_{text_of(label)}"] = probability
    for label, cost in zip(policy.actions, assessment.expected_costs.T, strict=True):
        columns[f"cost_{text_of(label)}"] = cost
    columns["gain"] = np.where(np.isinf(next_best), np.nan, next_best - expected_cost)
    if policy.is_uplift:
        for label, action in np.ndindex(assessment.probabilities.shape[1:]):
            name = f"probability_{text_of(policy.classes[label])}_if_{text_of(policy.actions[action])}"
            columns[name] = assessment.probabilities[:, label, action]
    if (is_kept := assessment.stakes.kept != OPEN).any():  # the model knows nothing of such rows
        columns |= {name: np.where(is_kept, np.nan, figures) for name, figures in list(columns.items())[1:]}
    if decisions.chances is not None:
        columns["propensity"] = decisions.chances[chosen]
    return pd.DataFrame(columns, index=assessment.frame.index)
