"""Cutting the time that some rows span into periods: a few to show, and many short ones to resample."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from misclass._utils.arrays import Array
from misclass._utils.names import text_of

_MOST_PERIODS = 18
_CALENDAR_UNITS = ["D", "W", "M", "Q", "Y"]
_MOST_BLOCKS = 50
_FEWEST_BLOCKS = 20


class Periods(NamedTuple):
    """Each row's period as a number, and the periods' names in the order of time."""

    numbers: Array
    names: list[str]


class Times(NamedTuple):
    """Each row's time: a number, or days since 1970."""

    values: Array
    are_dates: bool

    def periods(self) -> Periods:
        """Give the shortest periods of which a page can show all: days to years, or ranges of the numbers."""
        return _cut_by_calendar(self.values) if self.are_dates else _cut_into_ranges(self.values)

    def blocks(self) -> Array | None:
        """Number the stretches of time whose rows are resampled together, since a bad day hits them all.

        This is a block bootstrap. With a few long blocks, a lasting rise in cost would pass for chance. So the blocks
        are short, and there are none if the times are too coarse for that.
        """
        blocks = _cut_into_equal_parts(self.values, _MOST_BLOCKS)
        return blocks if blocks.max() + 1 >= _FEWEST_BLOCKS else None


def _cut_by_calendar(days: Array) -> Periods:
    dates = pd.to_datetime(np.floor(days).astype("datetime64[D]"))
    for unit in _CALENDAR_UNITS:
        numbers, periods = pd.factorize(dates.to_period(unit), sort=True)
        if len(periods) <= _MOST_PERIODS:
            break
    if unit == "D" and (periods.day == 1).all():  # which is how months are written as dates
        periods = periods.asfreq("M")
    if unit == "W":
        return Periods(numbers, [f"{start:%G-W%V}" for start in periods.start_time])
    return Periods(numbers, [str(period) for period in periods])


def _cut_into_ranges(values: Array) -> Periods:
    distinct, numbers = np.unique(values, return_inverse=True)
    if len(distinct) <= _MOST_PERIODS:
        return Periods(numbers, [_write_number(value) for value in distinct])

    numbers = _cut_into_equal_parts(values, 12)
    ends = pd.Series(values).groupby(numbers).agg(["min", "max"]).to_numpy()
    return Periods(numbers, [f"{_write_number(first)} to {_write_number(last)}" for first, last in ends])


def _write_number(value: float) -> str:
    return text_of(value) if float(value).is_integer() else f"{value:.6g}"


def _cut_into_equal_parts(values: Array, most_parts: int) -> Array:
    """Number runs of about equally many rows, in which equal times stay together."""
    rows_before = np.searchsorted(np.sort(values), values)
    return np.unique(rows_before * most_parts // len(values), return_inverse=True)[1]
