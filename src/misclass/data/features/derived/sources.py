"""Where a target encoder finds its cells."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from misclass._utils.arrays import Array
from misclass._utils.names import find_columns
from misclass._utils.storable import storable
from misclass.data.features.derived.terms import value_hashes


@storable("written cells")
@dataclass
class Written:
    """A column's original cells. Its category codes would lose the words and the rare values."""

    name: str

    def cells(self, frame: pd.DataFrame, x: Array) -> pd.Series:
        """Find the column in an aligned frame."""
        [position] = find_columns([self.name], frame.columns.tolist(), "by the model")
        return frame.iloc[:, position]


@storable("whole numbers")
@dataclass
class Whole:
    """A plain feature without its fraction: a number that is a code, or a date's day."""

    feature: int

    def cells(self, frame: pd.DataFrame, x: Array) -> pd.Series:
        """Take the feature from the encoded rows."""
        return pd.Series(np.floor(x[:, self.feature]))


@storable("paired cells")
@dataclass
class Pair:
    """Two columns as one, such as this customer with that product."""

    first: "Source"
    second: "Source"

    def cells(self, frame: pd.DataFrame, x: Array) -> pd.Series:
        """Give each pair of values a number of its own."""
        first, second = (value_hashes(source.cells(frame, x)).astype(np.uint64) for source in (self.first, self.second))
        return pd.Series(first << 32 | second)


Source = Written | Whole | Pair
