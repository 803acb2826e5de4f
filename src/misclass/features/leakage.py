"""Columns that should probably not be learned from: identifiers, and those that give the label away."""

import re

import numpy as np
import pandas as pd

from misclass.arrays import Array
from misclass.features.kinds.base import Column
from misclass.features.kinds.registry import learn_column
from misclass.features.rows import Rows
from misclass.reading.header import UNNAMED
from misclass.seeds import generator

_ID_WORD = r"(^|[\W_])(id|key|no|nr|number|index|uuid)$"
_CAMEL_CASE_ID = r"[a-z]I[Dd]$"
_ID_NAME = re.compile(rf"(?i:{_ID_WORD}|^{UNNAMED})|{_CAMEL_CASE_ID}")
_MOST_ROWS = 200_000
_LEAKING_RECALL = 0.97


def suspect_columns(frame: pd.DataFrame, y: Array) -> list[str]:
    """Warn of each column that looks like an identifier or gives the label away.

    Parameters
    ----------
    frame : DataFrame
        The columns that are learned from.
    y : ndarray of shape (n_rows,)
        The classes, numbered from 0.

    Returns
    -------
    list of str
        The warnings.
    """
    step = 1 + len(frame) // _MOST_ROWS
    rows = Rows.of_labels(y[::step].astype(np.int64))
    warnings = []
    for name, values in frame.iloc[::step].items():
        column = learn_column(values)
        features = column.encode(values)
        if _looks_like_identifier(values, column, features):
            warnings.append(f"Column {name!r} looks like an identifier. Leave it out with --drop.")
        if _gives_label_away(features, column, rows):
            warnings.append(
                f"Column {name!r} alone gives the label away. If it is not known at the time of the "
                "decision, leave it out with --drop: the costs shown are then too good."
            )
    return warnings


def _looks_like_identifier(values: pd.Series, column: Column, features: Array) -> bool:
    if len(values) < 20 or column.kind in ("date", "text"):
        return False
    distinct_share = values.nunique() / len(values)
    if column.value_type == "categorical":
        return bool(distinct_share > 0.9)

    numbers = features[:, 0]
    if not (numbers % 1 == 0).all():
        return False
    nearly_consecutive = np.ptp(numbers) < 1.2 * len(numbers)
    counts_the_rows = distinct_share == 1 and (values.is_monotonic_increasing or nearly_consecutive)
    named_like_one = distinct_share > 0.5 and _ID_NAME.search(str(values.name))
    return bool(counts_the_rows or named_like_one)


def _gives_label_away(features: Array, column: Column, rows: Rows) -> bool:
    """Say whether a rule on this column, learned from half of the rows, gets nearly all of the others right."""
    from sklearn.tree import DecisionTreeClassifier

    if len(rows) < 30:
        return False
    train, test = rows.splits(2, generator("leaks"))[-1]
    actual = rows.y[test]
    if len(np.unique(actual)) < 2:
        return False

    # Ranks survive the tree's 32-bit floats, and a missing value becomes a value of its own.
    ranks = pd.DataFrame(features).rank(method="dense").fillna(-len(rows)).to_numpy()
    most_leaves = None if column.value_type == "categorical" else 2 * len(np.unique(rows.y))
    tree = DecisionTreeClassifier(max_leaf_nodes=most_leaves, class_weight="balanced", random_state=0)
    right = tree.fit(ranks[train], rows.y[train]).predict(ranks[test]) == actual
    recalls = pd.Series(right).groupby(actual).mean()
    return bool(recalls.mean() >= _LEAKING_RECALL)
