"""The table of answers that `predict` writes and the server returns."""

from typing import Any

import numpy as np
import pandas as pd

from misclass.costs import decisions
from misclass.costs.matrix import CostMatrix
from misclass.methods.base import CostClassifier
from misclass.tables.encoding import Column
from misclass.tables.names import positions, text_of


def answer_table(model: CostClassifier, X: Any, costs: CostMatrix | None = None) -> pd.DataFrame:
    """For each row the prediction, its expected cost, and each class's probability."""
    query = model._query(X)
    answers, probabilities = model._decide(query, costs)
    expected = decisions.expected(probabilities, model._table(query.frame, costs))
    columns = {
        "prediction": model.classes_[answers],
        "expected_cost": expected[np.arange(len(answers)), answers],
    }
    columns |= {f"probability_{text_of(name)}": own for name, own in zip(model.classes_, probabilities.T, strict=True)}
    return pd.DataFrame(columns, index=query.frame.index)


def needed_columns(model: CostClassifier, costs: CostMatrix | None = None) -> list[Column]:
    """The columns that new rows must have."""
    used, priced = model.encoder_.used, (costs or model.costs_).columns
    places = positions(priced, [column.name for column in used])
    return used + [Column(name, "numeric", []) for name, place in zip(priced, places, strict=True) if place < 0]
