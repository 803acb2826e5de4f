"""Columns of dates and times."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from misclass._utils.arrays import Array
from misclass._utils.storable import storable
from misclass.data.features.kinds.base import Column, Offspring
from misclass.io.frames import as_numbers

_SECONDS_A_DAY = 86_400


@storable("date column")
@dataclass
class DateColumn(Column):
    """Dates as days since 1970, in UTC."""

    kind = "date"
    value_type = "date"

    def encode(self, values: pd.Series) -> Array:
        """Give the days; text is parsed as a file's would be."""
        return as_numbers(values, "date")[:, None]

    def decode(self, values: pd.Series, offspring: Offspring) -> pd.Series:
        """Give the new dates, to the second."""
        if isinstance(values.dtype, pd.PeriodDtype):
            return super().decode(values, offspring)  # there is nothing between two periods
        return shift_parents(values, offspring)


def shift_parents(values: pd.Series, offspring: Offspring) -> pd.Series:
    """Move each parent's date or duration by as many days as its feature moved, which keeps its type and zone."""
    days = np.nan_to_num(offspring.features[:, 0] - offspring.parent_features[:, 0])
    shifts = pd.to_timedelta(np.round(days * _SECONDS_A_DAY), unit="s")
    if values.dtype == object:
        shifts = pd.Series(shifts.to_pytimedelta(), dtype=object)
    parents = values.iloc[offspring.parents].reset_index(drop=True)
    return (parents + shifts).astype(values.dtype)
