"""The columns of a table that have another role than being learned from."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from misclass.aliases import NameOrColumn
from misclass.errors import MisclassError
from misclass.features.per_row import column_names
from misclass.names import NOT_FOUND, find_columns, positions

# `"COLUMN:CLASS"`, `(column or values, class)` or `{column: class}`.
ScoresLike: TypeAlias = str | tuple[NameOrColumn, Any] | Mapping[str, Any]


@dataclass
class Roles:
    """Each role as the user gave it: a column's name, or a value for each row. See `compare`."""

    drop: list[str]
    groups: NameOrColumn | None = None
    time: NameOrColumn | None = None
    weight: NameOrColumn | None = None
    baseline: NameOrColumn | None = None
    scores: ScoresLike | None = None
    ids: NameOrColumn | None = None

    @property
    def named(self) -> list[str]:
        """The columns that are named for a role, other than the scores."""
        return [*self.drop, *column_names(self.groups, self.time, self.weight, self.baseline, self.ids)]


class Scores(NamedTuple):
    """An existing model's scores."""

    column: str
    positive: Any  # the class that high scores speak for


def with_scores(frame: pd.DataFrame, scores: ScoresLike | None) -> tuple[pd.DataFrame, Scores | None]:
    """Find the column of scores. Scores that are given as values become the new column `scores`."""
    if scores is None:
        return frame, None
    source, positive = _source_and_class(scores, frame)
    if names := column_names(source):
        [column_index] = find_columns(names, frame.columns, "as the scores")
        return frame, Scores(frame.columns[column_index], positive)
    if np.shape(source) != (len(frame),):
        raise MisclassError(f"scores must name a column, or have one value for each of the {len(frame):,} rows.")
    if "scores" in frame:
        raise MisclassError("The table has a column 'scores' already. Name that one, or rename it.")
    return frame.assign(scores=np.asarray(source)), Scores("scores", positive)


def _source_and_class(scores: ScoresLike, frame: pd.DataFrame) -> tuple[NameOrColumn, Any]:
    if isinstance(scores, str) and ":" in scores:
        # Both a column and a class may hold a colon, so the split is the first at which a column is named.
        pairs = [(scores[:at], scores[at + 1 :].strip()) for at, mark in enumerate(scores) if mark == ":"]
        return next((pair for pair in pairs if positions(pair[:1], frame.columns) != [NOT_FOUND]), pairs[-1])
    if isinstance(scores, Mapping) and len(scores) == 1:
        return next(iter(scores.items()))
    if isinstance(scores, tuple | list) and len(scores) == 2:
        source, positive = scores
        return source, positive
    raise MisclassError(
        "The scores need their column and the class that high scores speak for, as in --scores risk:fraud, or in "
        "Python scores=('risk', 'fraud')."
    )
