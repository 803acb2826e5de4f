"""Columns that are not learned from."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from misclass.arrays import Array
from misclass.features.kinds.base import Column, Feature
from misclass.storable import storable


@storable("dropped column")
@dataclass
class DroppedColumn(Column):
    """A column without features. It only keeps its place, for tables whose columns have no names."""

    kind = "dropped"

    @property
    def features(self) -> list[Feature]:
        """None."""
        return []

    def encode(self, values: pd.Series) -> Array:
        """Give an empty block."""
        return np.empty((len(values), 0))
