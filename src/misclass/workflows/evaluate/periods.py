"""Cutting the time that some rows span into periods: a few to show, and many short ones to resample."""

import numpy as np
import pandas as pd

from misclass._utils.arrays import Array
from misclass._utils.names import text_of
from misclass.data.dataset import Dataset

_MOST_PERIODS = 18
_CALENDAR_UNITS = ["D", "W", "M", "Q", "Y"]
_MOST_BLOCKS = 50
_FEWEST_BLOCKS = 20


class Periods:
    """Stretches of time, each of which lasts from its start to that of the next."""

    def __init__(self, starts: Array, names: list[str] | None = None) -> None:
        self._starts = starts
        self._names = names
        self._ends = starts.copy()

    def add(self, times: Array) -> Array:
        """Give the number of each time's period."""
        numbers = np.searchsorted(self._starts, times, side="right") - 1
        np.maximum.at(self._ends, numbers, times)
        return numbers

    @property
    def names(self) -> list[str]:
        """In the order of time. A range of numbers is named for the first and the last that were added."""
        ranges = zip(self._starts, self._ends, strict=True)
        return self._names or [f"{_write_number(first)} to {_write_number(last)}" for first, last in ranges]


class TimeSurvey:
    """Looks at the times of `n_rows` rows, a batch at a time, and holds about `most_rows` of them at most."""

    def __init__(self, n_rows: int, most_rows: int) -> None:
        self._step = -(-n_rows // most_rows)
        self._are_dates = False
        self._distinct = np.zeros(0)  # all days, or the lowest few numbers
        self._examples: list[Array] = []

    def add(self, data: Dataset) -> None:
        """Look at some more rows."""
        if data.time is None:
            return
        self._are_dates = data.time_is_date
        if data.time_is_date:
            self._distinct = np.union1d(self._distinct, np.floor(data.time))
        else:
            self._distinct = np.union1d(self._distinct, data.time)[: _MOST_PERIODS + 1]
            self._examples.append(data.time[:: self._step].copy())

    def periods(self) -> Periods | None:
        """Give the shortest periods of which a page can show all: days to years, or ranges of the numbers."""
        if not len(self._distinct):
            return None
        if self._are_dates:
            return _cut_by_calendar(self._distinct)
        if len(self._distinct) <= _MOST_PERIODS:
            return Periods(self._distinct, [_write_number(value) for value in self._distinct])
        examples = np.sort(np.concatenate(self._examples))
        starts = examples[np.unique(_cut_into_equal_parts(examples, 12), return_index=True)[1]]
        return Periods(np.append(self._distinct[0], starts[1:]))


def cut_into_blocks(times: Array) -> Array | None:
    """Number the stretches of time whose rows are resampled together, since a bad day hits them all.

    This is a block bootstrap. With a few long blocks, a lasting rise in cost would pass for chance. So the blocks
    are short, and there are none if the times are too coarse for that.
    """
    blocks = _cut_into_equal_parts(times, _MOST_BLOCKS)
    return blocks if blocks.max() + 1 >= _FEWEST_BLOCKS else None


def _cut_by_calendar(days: Array) -> Periods:
    dates = pd.to_datetime(days.astype("datetime64[D]"))
    for unit in _CALENDAR_UNITS:
        numbers, periods = pd.factorize(dates.to_period(unit), sort=True)
        if len(periods) <= _MOST_PERIODS:
            break
    starts = days[np.unique(numbers, return_index=True)[1]]
    if unit == "D" and (periods.day == 1).all():  # which is how months are written as dates
        periods = periods.asfreq("M")
    if unit == "W":
        return Periods(starts, [f"{start:%G-W%V}" for start in periods.start_time])
    return Periods(starts, [str(period) for period in periods])


def _write_number(value: float) -> str:
    return text_of(value) if float(value).is_integer() else f"{value:.6g}"


def _cut_into_equal_parts(values: Array, most_parts: int) -> Array:
    """Number runs of about equally many rows, in which equal times stay together."""
    rows_before = np.searchsorted(np.sort(values), values)
    return np.unique(rows_before * most_parts // len(values), return_inverse=True)[1]
