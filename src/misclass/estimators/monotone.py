"""The parameter `monotone`: columns of which more must never make a class less likely."""

from collections.abc import Iterable, Mapping
from typing import Any, TypeAlias

import pandas as pd

from misclass._utils.arrays import Array
from misclass._utils.names import NOT_FOUND, find_columns, positions, text_of
from misclass.data.features.encoder import Encoder
from misclass.errors import MisclassError, listing, suggestion
from misclass.io.schema import DATE, NUMERIC

# `{"late": "bad"}`, or as the command line writes it: `"late:bad"`, one or several.
MonotoneLike: TypeAlias = Mapping[Any, Any] | pd.Series | str | Iterable[str]


def monotone_directions(monotone: MonotoneLike | None, encoder: Encoder, classes: Array) -> dict[str, int]:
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
        A column that is not learned from is left out, since it moves no probability.
    """
    names = [column.name for column in encoder.columns]
    pairs = _split_pairs(monotone, names)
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
    return {column.name: directions[column.name] for column in encoder.used if column.name in directions}


def _split_pairs(monotone: MonotoneLike | None, names: list[str]) -> list[tuple[Any, Any]]:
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
