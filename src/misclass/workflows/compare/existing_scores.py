"""The option `scores`: an existing model's scores, which join the board."""

from collections.abc import Mapping
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from misclass._utils.aliases import NameOrColumn
from misclass._utils.names import find_columns, is_among, text_of
from misclass._utils.spelling import option
from misclass.data.dataset import Dataset
from misclass.data.roles import column_names
from misclass.errors import MisclassError
from misclass.estimators.scores import scored_class
from misclass.io.frames import as_numbers

# `"COLUMN:CLASS"`, `(column or values, class)` or `{column: class}`.
ScoresLike: TypeAlias = str | tuple[NameOrColumn, Any] | Mapping[str, Any]


class ExistingScores(NamedTuple):
    """An existing model's scores."""

    column: str
    positive: Any  # the class that high scores speak for


def find_scores(frame: pd.DataFrame, scores: ScoresLike | None) -> tuple[pd.DataFrame, ExistingScores | None]:
    """Find the column of scores. Scores that are given as values become the new column `scores`."""
    if scores is None:
        return frame, None
    source, positive = _source_and_class(scores, frame)
    if names := column_names(source):
        [column_index] = find_columns(names, frame.columns, "as the scores")
        return frame, ExistingScores(frame.columns[column_index], positive)
    if np.shape(source) != (len(frame),):
        raise MisclassError(f"scores must name a column, or have one value for each of the {len(frame):,} rows.")
    if "scores" in frame:
        raise MisclassError("The table has a column 'scores' already. Name that one, or rename it.")
    return frame.assign(scores=np.asarray(source)), ExistingScores("scores", positive)


def _source_and_class(scores: ScoresLike, frame: pd.DataFrame) -> tuple[NameOrColumn, Any]:
    if isinstance(scores, str) and ":" in scores:
        # Both a column and a class may hold a colon, so the split is the first at which a column is named.
        pairs = [(scores[:at], scores[at + 1 :].strip()) for at, mark in enumerate(scores) if mark == ":"]
        return next((pair for pair in pairs if is_among(pair[0], frame.columns)), pairs[-1])
    if isinstance(scores, Mapping) and len(scores) == 1:
        return next(iter(scores.items()))
    if isinstance(scores, tuple | list) and len(scores) == 2:
        source, positive = scores
        return source, positive
    raise MisclassError(
        f"The scores need their column and the class that high ones speak for, as in {option('scores', 'risk:fraud')}."
    )


def check_scores(scores: ExistingScores | None, data: Dataset) -> list[str]:
    """Refuse scores that cannot be used, and warn of those that point the wrong way."""
    if scores is None:
        return []
    if len(data.classes) != 2:
        raise MisclassError(f"Scores are for one of two classes, and there are {len(data.classes)}. Leave them out.")
    positive = scored_class(scores.positive, data.classes)
    ranks = pd.Series(as_numbers(data.X[scores.column])).rank()
    is_positive = data.actual == positive
    if not ranks[is_positive].mean() < ranks[~is_positive].mean():
        return []
    other = text_of(data.classes[1 - positive])
    return [
        f"High values of {scores.column!r} go with {other!r}, not with {text_of(scores.positive)!r}, so they are of no "
        f"use as given. Did you mean {option('scores', f'{scores.column}:{other}')}?"
    ]
