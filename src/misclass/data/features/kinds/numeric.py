"""Columns of numbers and of durations."""

from dataclasses import dataclass

import pandas as pd

from misclass._utils.arrays import Array
from misclass._utils.storable import storable
from misclass.data.features.kinds.base import Column, Offspring
from misclass.data.features.kinds.date import shift_parents
from misclass.io.frames import as_numbers


@storable("numeric column")
@dataclass
class NumericColumn(Column):
    """Numbers as they are, and durations in days."""

    kind = "numeric"
    value_type = "numeric"

    def encode(self, values: pd.Series) -> Array:
        """Give the numbers; text is parsed as a file's would be."""
        return as_numbers(values)[:, None]

    def decode(self, values: pd.Series, offspring: Offspring) -> pd.Series:
        """Give the new numbers, rounded if the column holds whole ones."""
        if values.dtype.kind == "m":
            return shift_parents(values, offspring)
        numbers = offspring.features[:, 0]
        if values.dtype.kind in "iu":
            numbers = numbers.round()
        return pd.Series(numbers).astype(values.dtype)
