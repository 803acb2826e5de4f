"""The parameter `monotone`: columns of which more must never make a class less likely."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any, TypeAlias

import pandas as pd

from misclass._utils.arrays import Array
from misclass._utils.names import NOT_FOUND, find_columns, positions, text_of
from misclass.data.features.encoder import Encoder
from misclass.errors import MisclassError, listing, suggestion
from misclass.estimators.base import CostClassifier, parameters
from misclass.estimators.training_data import Problem, TrainingData
from misclass.io.schema import DATE, NUMERIC
from misclass.learners.registry import monotone_learners

# `{"late": "bad"}`, or as the command line writes it: `"late:bad"`, one or several.
MonotoneLike: TypeAlias = Mapping[Any, Any] | pd.Series | str | Iterable[str]


@parameters
class MonotoneClassifier(CostClassifier):
    """The base of the estimators that take `monotone`. Their `_learn` gets rows whose `Rows.monotone` is set."""

    monotone: MonotoneLike | None = None

    @property
    def _monotone_obstacle(self) -> str | None:
        """Why its other parameters rule out monotone columns, in a sentence; None if they do not."""
        return None

    def _start_fit(self, training: TrainingData) -> Problem:
        problem = super()._start_fit(training)
        encoder, rows = problem.training.encoder, problem.rows
        directions = monotone_directions(self.monotone, encoder, problem.training.classes)
        if not directions:
            return problem
        if obstacle := self._monotone_obstacle:
            raise MisclassError(f"{obstacle} Choose from {listing(monotone_learners())}, or leave out monotone.")

        features = {column.name: block.start for column, block in zip(encoder.used, encoder.blocks, strict=True)}
        monotone = {features[name]: direction for name, direction in directions.items()}
        # Methods with the same directions get the same rows, and so share their learners.
        constrained = rows.remember(("monotone", *monotone.items()), lambda: replace(rows, monotone=monotone))
        return replace(problem, training=replace(problem.training, rows=constrained))


def can_be_monotone(estimator: object) -> bool:
    """Say whether an estimator takes `monotone`, and can keep to it with its other parameters."""
    return isinstance(estimator, MonotoneClassifier) and not estimator._monotone_obstacle


def obstacle_among(learners: Iterable[str]) -> str | None:
    """Name in a sentence the learners that cannot keep a column monotone; None if all can."""
    unable = [name for name in learners if name not in monotone_learners()]
    return f"The learner {listing(unable)} cannot keep a column monotone." if unable else None


def monotone_directions(monotone: MonotoneLike | None, encoder: Encoder, classes: Array) -> dict[str, int]:
    """Give the `stated_directions` of the columns that are learned from. The others move no probability."""
    if len(classes) == 1:
        return {}  # a fold may lack a class, and then no column moves one
    directions = stated_directions(monotone, encoder, classes)
    return {column.name: directions[column.name] for column in encoder.used if column.name in directions}


def stated_directions(monotone: MonotoneLike | None, encoder: Encoder, classes: Array) -> dict[str, int]:
    """Check `monotone` against a training table, and give each column's direction.

    Parameters
    ----------
    monotone : dict, str or list of str, optional
        ``{column: class}``, or texts such as ``"late:bad"``.
    encoder : Encoder
        The table's columns.
    classes : ndarray of shape (n_classes,)
        Its labels.

    Returns
    -------
    dict of str to int
        By the table's name of a column: 1 if more of it speaks for ``classes[1]``, and -1 if for ``classes[0]``.
    """
    names = [column.name for column in encoder.columns]
    pairs = split_pairs(monotone, names)
    if pairs and len(classes) != 2:
        raise MisclassError(
            f"Monotone columns need two classes, and there are {len(classes)}. Merge some classes, or leave the "
            "columns free."
        )

    directions: dict[str, int] = {}
    column_indices = find_columns([name for name, _ in pairs], names, "as a monotone column")
    for column_index, (_, label) in zip(column_indices, pairs, strict=True):
        column = encoder.columns[column_index]
        direction = _direction(column.name, label, classes)
        if directions.setdefault(column.name, direction) != direction:
            raise MisclassError(f"The monotone column {column.name!r} is given both classes. Keep one.")
        if column.features and column.value_type not in (NUMERIC, DATE):
            raise MisclassError(
                f"The monotone column {column.name!r} holds categories, which have no order. Write them as numbers, "
                "such as 0 for no and 1 for yes."
            )
    return directions


def split_pairs(monotone: MonotoneLike | None, names: list[str]) -> list[tuple[Any, Any]]:
    """List each column with its class as they are written, given the names of the table's columns."""
    if monotone is None:
        return []
    if isinstance(monotone, Mapping | pd.Series):
        return list(monotone.items())
    return [_split_text(text, names) for text in (monotone if pd.api.types.is_list_like(monotone) else [monotone])]


def _split_text(text: object, names: list[str]) -> tuple[str, str]:
    """Split `COLUMN:CLASS`. Either may hold a colon, so the split that names a column is preferred."""
    parts = text.split(":") if isinstance(text, str) else []
    splits = [(":".join(parts[:place]).strip(), ":".join(parts[place:]).strip()) for place in range(1, len(parts))]
    splits = [split for split in reversed(splits) if all(split)]
    if not splits:
        raise MisclassError(
            f"Cannot read the monotone column {text!r}. Name the class that more of it speaks for, as in 'late:bad'."
        )
    return next((split for split in splits if positions(split[:1], names) != [NOT_FOUND]), splits[0])


def _direction(name: str, label: object, classes: Array) -> int:
    [class_index] = positions([label], classes)
    if class_index == NOT_FOUND:
        raise MisclassError(
            f"The monotone column {name!r} speaks for {text_of(label)!r}{suggestion(label, classes)}, which is no "
            f"class. Choose from {listing(classes)}."
        )
    return 1 if class_index else -1
