"""The table that `predict` writes and the server returns, and the columns that it needs."""

import numpy as np
import pandas as pd

from misclass.aliases import TableLike
from misclass.costs import arithmetic
from misclass.costs.matrix import CostMatrix
from misclass.methods.base import CostClassifier, choose, query_for
from misclass.names import positions, text_of
from misclass.reading.schema import Schema


def prediction_table(model: CostClassifier, X: TableLike, costs: CostMatrix | None = None) -> pd.DataFrame:
    """Give for each row the prediction, its expected cost, and each class's probability."""
    query = query_for(model, X)
    policy = model.policy_.with_costs(costs)
    actions, probabilities = choose(model, query, policy)
    expected_costs = arithmetic.expected(probabilities, policy.table(query.frame))

    columns = {
        "prediction": policy.actions[actions],
        "expected_cost": expected_costs[np.arange(len(actions)), actions],
    }
    for label, probability in zip(model.classes_, probabilities.T, strict=True):
        columns[f"probability_{text_of(label)}"] = probability
    return pd.DataFrame(columns, index=query.frame.index)


def input_schema(model: CostClassifier, costs: CostMatrix | None = None) -> Schema:
    """Describe the columns that new rows must have: those that the model learned from, and those of its costs."""
    columns = model.encoder_.used
    types = {column.name: column.value_type for column in columns}
    in_formulas = (costs or model.costs_).columns
    for name, column_index in zip(in_formulas, positions(in_formulas, types), strict=True):
        if column_index < 0:
            types[name] = "numeric"
    return Schema(types, {column.name: column.known_values for column in columns})
