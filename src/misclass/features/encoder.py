"""From a user's table to one matrix of floats: numbers, days since 1970, and codes of categories."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from misclass import size_limits
from misclass.arrays import Array
from misclass.errors import MisclassError, WrongTypeError
from misclass.names import find_columns, positions, text_of
from misclass.reading.frames import as_frame, as_numbers, is_named, kind_of

_FEW_CATEGORIES = 100  # a column with more keeps only those seen twice


def _plain_numbers(frame: pd.DataFrame) -> bool:
    """Whether the frame can be taken as one array, which spares the work for each column."""
    return all(isinstance(dtype, np.dtype) and dtype.kind in "iuf" for dtype in set(frame.dtypes.tolist()))


def _categories(column: pd.Series) -> tuple[Array, list[str]]:
    try:
        codes, values = pd.factorize(column.array)
    except (TypeError, NotImplementedError):
        raise WrongTypeError(
            f"Column {column.name!r} holds lists or other containers: each argument must be a string or a "
            "number, a date or a missing value."
        ) from None
    return codes, [text_of(value) for value in values.tolist()]


@dataclass
class Column:
    """One column as it was in training."""

    name: str
    kind: str  # numeric, date, categorical or dropped
    categories: list[str]  # commonest first; any other value has the code after the last

    @classmethod
    def learn(cls, column: pd.Series) -> "Column":
        """Find the column's kind and its categories."""
        kind, counts = kind_of(column), dict[str, int]()
        if kind == "categorical":
            codes, texts = _categories(column)
            for text, count in zip(texts, np.bincount(codes[codes >= 0]).tolist(), strict=True):
                counts[text] = counts.get(text, 0) + count
        kept = [text for text, count in counts.items() if count > 1 or len(counts) <= _FEW_CATEGORIES]
        return cls(str(column.name), kind, sorted(kept, key=lambda t: (-counts[t], t))[: size_limits.CATEGORIES])

    def encode(self, column: pd.Series) -> Array:
        """The values as floats, NaN where missing."""
        if self.kind != "categorical":
            return as_numbers(column, self.kind)
        codes, texts = _categories(column)
        places = [len(self.categories) if p < 0 else p for p in positions(texts, self.categories)]
        return np.array([*places, np.nan])[codes]


@dataclass
class Encoder:
    """The columns of a training table."""

    columns: list[Column]
    named: bool

    @classmethod
    def learn(cls, frame: pd.DataFrame, drop: Collection[object] = ()) -> "Encoder":
        """Learn from the training rows. Dropped columns are not needed later."""
        size_limits.require_at_most(frame.shape[1], size_limits.COLUMNS, "columns", "Keep those that matter.")
        names, plain = [str(name) for name in frame.columns.tolist()], _plain_numbers(frame)
        dropped = set(find_columns(drop, names, "by drop"))

        def learned(place: int, name: str) -> Column:
            if plain or place in dropped:
                return Column(name, "dropped" if place in dropped else "numeric", [])
            return Column.learn(frame[frame.columns[place]])

        columns = [learned(place, name) for place, name in enumerate(names)]
        if len(dropped) == len(columns):
            raise MisclassError(
                f"Found 0 feature(s) (shape={frame.shape}) while a minimum of 1 is required. Keep a column "
                "to learn from."
            )
        return cls(columns, is_named(frame))

    @property
    def used(self) -> list[Column]:
        """The columns of the matrix."""
        return [column for column in self.columns if column.kind != "dropped"]

    @property
    def levels(self) -> Array:
        """For each column of the matrix, the number of codes; 0 for numbers and dates."""
        return np.array([len(c.categories) + 1 if c.kind == "categorical" else 0 for c in self.used])

    def aligned(self, X: Any, owner: str = "the model") -> pd.DataFrame:
        """New rows as a frame whose columns can be found by the training names."""
        frame = as_frame(X)
        names = [column.name for column in self.columns]
        labels = frame.columns.tolist()
        by_name = self.named and any(isinstance(label, str) for label in labels)
        if by_name or (frame is X and set(map(str, labels)) >= {column.name for column in self.used}):
            return frame if is_named(frame) else frame.set_axis(pd.Index(map(str, labels), dtype=object), axis=1)
        if frame.shape[1] != len(names):
            raise MisclassError(
                f"X has {frame.shape[1]} features, but {owner} is expecting {len(names)} features as input."
            )
        return frame.set_axis(pd.Index(names, dtype=object), axis=1)

    def encode(self, frame: pd.DataFrame) -> Array:
        """The matrix of an aligned frame."""
        used = self.used
        places = find_columns([column.name for column in used], frame.columns.tolist(), "by the model")
        if all(column.kind == "numeric" for column in used) and _plain_numbers(frame):
            matrix = frame.to_numpy(float).T[places].T
            if not np.isinf(matrix).any():
                return matrix
        columns = [column for _, column in frame.items()]
        matrix = np.empty((len(frame), len(used)), order="F")
        for target, (column, place) in enumerate(zip(used, places, strict=True)):
            matrix[:, target] = column.encode(columns[place])
        return matrix
