"""From a typed table to one matrix of floats, in which each column has a block of features."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from misclass._utils import size_limits
from misclass._utils.aliases import TableLike
from misclass._utils.arrays import Array
from misclass._utils.names import find_columns
from misclass._utils.storable import storable
from misclass.data.features.kinds.base import Column, Feature
from misclass.data.features.kinds.dropped import DroppedColumn
from misclass.data.features.kinds.numeric import NumericColumn
from misclass.data.features.kinds.registry import learn_column, plain_numeric_columns
from misclass.errors import MisclassError
from misclass.io.frames import REAL_NUMBERS, as_frame, as_numbers, holds_plain_numbers, is_named
from misclass.io.parsing.cells import looks_missing
from misclass.io.parsing.dates import century_around
from misclass.io.parsing.numbers import typical_size
from misclass.io.schema import DATE, NUMERIC, TEXT, ColumnSchema, Schema


@storable("encoder")
@dataclass
class Encoder:
    """The columns of a training table.

    Attributes
    ----------
    columns : list of Column
        All of them, in the table's order.
    named : bool
        Whether they had names. If not, later tables are matched by position.
    """

    columns: list[Column]
    named: bool

    @classmethod
    def learn(cls, frame: pd.DataFrame, drop: Collection[object] = (), types: Mapping[str, str] | None = None) -> Self:
        """Learn each column's kind and encoding.

        Parameters
        ----------
        frame : DataFrame
            The training rows.
        drop : collection of names
            Columns not to learn from. Later tables need not have them.
        types : dict, optional
            The types that are settled already, which the values must have.

        Returns
        -------
        Encoder
            For these and later rows.
        """
        size_limits.require_at_most(frame.shape[1], size_limits.COLUMNS, "columns", "Keep those that matter.")
        names = [str(name) for name in frame.columns.tolist()]
        dropped = set(find_columns(drop, names, "by drop"))
        if len(dropped) == len(names):
            raise MisclassError(
                f"Found 0 feature(s) (shape={frame.shape}) while a minimum of 1 is required. Keep a column "
                "to learn from."
            )

        is_plain = plain_numeric_columns(frame)
        columns: list[Column] = []
        for column_index, name in enumerate(names):
            if column_index in dropped:
                columns.append(DroppedColumn(name))
            elif is_plain[column_index]:
                columns.append(NumericColumn(name))
            else:
                columns.append(learn_column(frame[frame.columns[column_index]], (types or {}).get(name)))
        return cls(columns, is_named(frame))

    @cached_property
    def used(self) -> list[Column]:
        """The columns that have features."""
        return [column for column in self.columns if not isinstance(column, DroppedColumn)]

    @cached_property
    def features(self) -> list[Feature]:
        """The columns of the matrix."""
        return [feature for column in self.used for feature in column.features]

    @cached_property
    def blocks(self) -> list[slice]:
        """For each used column, where its features lie in the matrix."""
        blocks = []
        start = 0
        for column in self.used:
            end = start + len(column.features)
            blocks.append(slice(start, end))
            start = end
        return blocks

    @property
    def levels(self) -> Array:
        """For each feature the number of category codes, or 0 for a number."""
        return np.array([feature.levels for feature in self.features])

    def first_features(self, x: Array) -> Array:
        """Keep one feature for each used column of encoded rows. If none has more, that is `x` itself."""
        if len(self.features) == len(self.used):
            return x
        return x[:, [block.start for block in self.blocks]]

    def schema(self, x: Array | None = None) -> Schema:
        """Describe the used columns. The encoded training rows, `x`, add what the values were like."""
        columns = {}
        for column, block in zip(self.used, self.blocks, strict=True):
            values = np.empty(0) if x is None else x[:, block.start]
            columns[column.name] = ColumnSchema(
                TEXT if column.kind == TEXT else column.value_type,
                first_year=century_around(values) if column.value_type == DATE else None,
                typical_size=typical_size(values) if column.value_type == NUMERIC else None,
                is_empty=len(values) > 0 and bool(np.isnan(values).all()),
                real_values=tuple(filter(looks_missing, column.known_values)),
            )
        return Schema(columns, keeps_text=True)

    def align(self, X: TableLike, owner: str = "the model") -> pd.DataFrame:
        """Turn new rows into a frame whose columns can be found by their training names.

        Parameters
        ----------
        X : table
            Matched by name if both it and the training table have names, and else by position.
        owner : str
            Who expects the columns, for the error.

        Returns
        -------
        DataFrame
            With text as its column names.
        """
        frame = as_frame(X)
        labels = frame.columns.tolist()
        both_named = self.named and any(isinstance(label, str) for label in labels)
        if both_named or (frame is X and self._has_all_columns(labels)):
            return frame if is_named(frame) else _rename(frame, [str(label) for label in labels])
        if len(labels) != len(self.columns):
            raise MisclassError(
                f"X has {len(labels)} features, but {owner} is expecting {len(self.columns)} features as input."
            )
        return _rename(frame, [column.name for column in self.columns])

    def encode(self, frame: pd.DataFrame) -> Array:
        """Turn an aligned frame into floats of shape (n_rows, n_features), with NaN where a value is missing."""
        names = [column.name for column in self.used]
        column_indices = find_columns(names, frame.columns.tolist(), "by the model")

        if self._is_all_numbers and column_indices == list(range(frame.shape[1])):
            values = frame.to_numpy()
            if values.dtype.kind in REAL_NUMBERS and not np.isinf(values).any():
                return np.array(values, float, order="F")

        is_plain = holds_plain_numbers(frame)
        together: dict[int, int] = {}  # from a feature to the frame's column
        matrix = np.empty((len(frame), len(self.features)), order="F")
        for column, index, block in zip(self.used, column_indices, self.blocks, strict=True):
            if type(column) is NumericColumn and is_plain[index]:
                together[block.start] = index
            else:
                matrix[:, block] = column.encode(frame.iloc[:, index])
        if together:
            matrix[:, list(together)] = _as_floats(frame.take(list(together.values()), axis=1))
        return matrix

    @cached_property
    def _is_all_numbers(self) -> bool:
        return all(type(column) is NumericColumn for column in self.used)

    def _has_all_columns(self, labels: list[object]) -> bool:
        return {str(label) for label in labels} >= {column.name for column in self.used}


def _rename(frame: pd.DataFrame, names: list[str]) -> pd.DataFrame:
    return frame.set_axis(pd.Index(names, dtype=object), axis=1)


def _as_floats(plain_numbers: pd.DataFrame) -> Array:
    floats = plain_numbers.to_numpy(float)
    for index in np.flatnonzero(np.isinf(floats).any(axis=0)):
        as_numbers(plain_numbers.iloc[:, index])  # which refuses it by its name
    return floats
