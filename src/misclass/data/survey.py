"""Settling the types of a whole table before it is split into folds, and saying what was understood."""

from dataclasses import replace
from typing import NamedTuple

from misclass.data.dataset import Dataset
from misclass.data.features.encoder import Encoder
from misclass.data.features.kinds.dropped import DroppedColumn
from misclass.data.features.kinds.registry import KINDS
from misclass.errors import listing

_MOST_CLASSES_LISTED = 30
_MOST_COLUMNS_LISTED = 40


class Survey(NamedTuple):
    """A table whose columns have the same type in every fold, and the encoder of all its rows."""

    data: Dataset
    encoder: Encoder

    @property
    def kinds(self) -> dict[str, str]:
        """The kind of each column."""
        return {column.name: column.kind for column in self.encoder.columns}


def survey_columns(data: Dataset) -> Survey:
    """Settle each column's type on all the rows, drop the empty columns, and add notes on the classes and columns."""
    empty = [name for name in data.X.columns[data.X.isna().all()] if name not in data.not_learned]
    not_learned = (*data.not_learned, *empty)
    encoder = Encoder.learn(data.X, not_learned, data.schema.types)

    notes = [_classes_in_words(data), *_columns_in_words(encoder)]
    if empty:
        notes.append(f"Dropped because they have no values: {listing(empty)}.")
    settled = replace(data, not_learned=not_learned, schema=encoder.schema().as_written_in(data.schema))
    return Survey(settled.with_remarks(notes), encoder)


def _classes_in_words(data: Dataset) -> str:
    sizes = [f"{label!r} {size:,}" for label, size in data.class_sizes.items()]
    return f"{len(data):,} rows in {len(sizes)} classes: {', '.join(sizes[:_MOST_CLASSES_LISTED])}."


def _columns_in_words(encoder: Encoder) -> list[str]:
    sentences = []
    for kind in [*(column_class.kind for column_class in KINDS), DroppedColumn.kind]:
        if names := [column.name for column in encoder.columns if column.kind == kind]:
            title = (
                "Columns that are not learned from" if kind == DroppedColumn.kind else f"{kind.capitalize()} columns"
            )
            sentences.append(f"{title} ({len(names):,}): {listing(names, _MOST_COLUMNS_LISTED)}.")
    return sentences
