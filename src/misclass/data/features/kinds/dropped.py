"""Columns that are not learned from."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from misclass._utils.arrays import Array
from misclass._utils.storable import storable
from misclass.data.features.kinds.base import Column, Feature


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
