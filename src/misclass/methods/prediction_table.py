"""The table that `decide` gives, `misclass predict` writes and the server returns; and the columns that it needs."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from misclass.arrays import Array
from misclass.costs import arithmetic
from misclass.costs.policy import Policy, Stakes
from misclass.features.encoder import Encoder
from misclass.names import NOT_FOUND, positions, text_of
from misclass.reading.schema import Schema


class Assessment(NamedTuple):
    """Some rows, weighed up but not yet decided: a limit may first have to see the rest of their batch."""

    frame: pd.DataFrame
    probabilities: Array
    expected_costs: Array
    stakes: Stakes

    @classmethod
    def of(cls, frame: pd.DataFrame, probabilities: Array, scores: Array, policy: Policy) -> "Assessment":
        """Weigh up rows, given a model's outputs for them."""
        table = policy.table(frame)
        corrected = policy.corrected(probabilities)
        return cls(frame, corrected, arithmetic.expected(corrected, table), policy.stakes(scores, frame, table))


def prediction_table(assessment: Assessment, actions: Array, policy: Policy) -> pd.DataFrame:
    """Give each row's action with its expected cost, the probabilities, every action's cost, and the gain."""
    chosen = (np.arange(len(actions)), actions)
    expected_cost = assessment.expected_costs[chosen]
    of_others = assessment.expected_costs.copy()
    of_others[chosen] = np.inf

    columns = {"prediction": policy.actions[actions], "expected_cost": expected_cost}
    for label, probability in zip(policy.classes, assessment.probabilities.T, strict=True):
        columns[f"probability_{text_of(label)}"] = probability
    for label, cost in zip(policy.actions, assessment.expected_costs.T, strict=True):
        columns[f"cost_{text_of(label)}"] = cost
    columns["gain"] = of_others.min(axis=1) - expected_cost
    return pd.DataFrame(columns, index=assessment.frame.index)


def input_schema(encoder: Encoder, policy: Policy) -> Schema:
    """Describe the columns that new rows must have: those that the model learned from, and those of the formulas."""
    types = {column.name: column.value_type for column in encoder.used}
    for name, column_index in zip(policy.columns, positions(policy.columns, types), strict=True):
        if column_index == NOT_FOUND:
            types[name] = "numeric"
    return Schema(types, {column.name: column.known_values for column in encoder.used})
