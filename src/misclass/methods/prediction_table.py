"""The table of answers that `predict` writes and the server returns."""

from typing import Any

import numpy as np
import pandas as pd

from misclass.costs import arithmetic
from misclass.costs.matrix import CostMatrix
from misclass.methods.base import CostClassifier
from misclass.names import positions, text_of
from misclass.reading.schema import Schema


def prediction_table(model: CostClassifier, X: Any, costs: CostMatrix | None = None) -> pd.DataFrame:
    """For each row the prediction, its expected cost, and each class's probability."""
    query = model._query(X)
    answers, probabilities = model._decide(query, costs)
    expected = arithmetic.expected(probabilities, model._table(query.frame, costs))
    columns = {
        "prediction": model.classes_[answers],
        "expected_cost": expected[np.arange(len(answers)), answers],
    }
    columns |= {f"probability_{text_of(name)}": own for name, own in zip(model.classes_, probabilities.T, strict=True)}
    return pd.DataFrame(columns, index=query.frame.index)


def input_schema(model: CostClassifier, costs: CostMatrix | None = None) -> Schema:
    """The columns that new rows must have."""
    used, priced = model.encoder_.used, (costs or model.costs_).columns
    places = positions(priced, [column.name for column in used])
    types = {column.name: column.kind for column in used}
    types |= {name: "numeric" for name, place in zip(priced, places, strict=True) if place < 0}
    return Schema(types, {column.name: column.categories for column in used})
