"""Columns that should probably not be learned from."""

import re

import numpy as np
import pandas as pd

from misclass.arrays import Array
from misclass.features.encoder import Column
from misclass.features.folds import stratified_folds
from misclass.reading.grid import UNNAMED
from misclass.seeds import generator

_ID_NAME = re.compile(rf"(?i:(^|[\W_])(id|key|no|nr|number|index|uuid)$|^{UNNAMED})|[a-z]I[Dd]$")


def suspect_columns(frame: pd.DataFrame, y: Array) -> list[str]:
    """A warning for each column that looks like an identifier or gives the label away."""
    step = 1 + len(frame) // 200_000
    found = []
    for name, column in frame.iloc[::step].items():
        learned = Column.learn(column)
        values = learned.encode(column)
        if _identifies(column, learned.kind, values):
            found.append(f"Column {name!r} looks like an identifier. Leave it out with --drop.")
        if _gives_away(values, learned.kind, y[::step]):
            found.append(
                f"Column {name!r} alone gives the label away. If it is not known at the time of the "
                "decision, leave it out with --drop: the costs shown are then too good."
            )
    return found


def _identifies(column: pd.Series, kind: str, values: Array) -> bool:
    if len(column) < 20 or kind == "date":
        return False
    distinct = column.nunique() / len(column)
    if kind == "categorical":
        return bool(distinct > 0.9)
    counting = distinct == 1 and (column.is_monotonic_increasing or np.ptp(values) < 1.2 * len(values))
    return bool((values % 1 == 0).all() and (counting or (distinct > 0.5 and _ID_NAME.search(str(column.name)))))


def _gives_away(values: Array, kind: str, y: Array) -> bool:
    """Whether a rule on this column, learned from half of the rows, gets 97% of each class in the others."""
    from sklearn.tree import DecisionTreeClassifier

    half = stratified_folds(y, 2, generator("leaks")) == 0
    if len(y) < 30 or len(np.unique(y[~half])) < 2:
        return False
    ranks = pd.Series(values).rank(method="dense").fillna(-len(y)).to_numpy()[:, None]
    leaves = None if kind == "categorical" else 2 * len(np.unique(y))
    tree = DecisionTreeClassifier(max_leaf_nodes=leaves, class_weight="balanced", random_state=0)
    right = tree.fit(ranks[half], y[half]).predict(ranks[~half]) == y[~half]
    return bool(pd.Series(right).groupby(y[~half]).mean().mean() >= 0.97)
