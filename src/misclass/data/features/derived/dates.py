"""The parts and cycles of dates, and the time between them. None of this looks at the classes."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from itertools import combinations
from typing import Self

import numpy as np

from misclass._utils.arrays import Array
from misclass._utils.storable import storable

_DAYS_A_YEAR = 365.2425
_THURSDAY = 3  # the first day of 1970, in a week that starts with 0 for Monday
_MOST_COMPARED = 5  # date columns, which make 10 pairs


def _day_of_month(days: Array) -> Array:
    dates = np.floor(np.nan_to_num(days)).astype(np.int64).astype("datetime64[D]")
    return np.where(np.isnan(days), np.nan, (dates - dates.astype("datetime64[M]")).astype(float))


@dataclass(frozen=True)
class _Cycle:
    """Something that repeats."""

    days: float
    position: Callable[[Array], Array]  # from days since 1970 to the days since the cycle last began
    is_smooth: bool  # its end is like its start, so it is also given as a point on a circle


_CYCLES = {
    "day": _Cycle(1, lambda days: days % 1, is_smooth=True),
    "week": _Cycle(7, lambda days: (np.floor(days) + _THURSDAY) % 7, is_smooth=False),
    "month": _Cycle(31, _day_of_month, is_smooth=False),
    "year": _Cycle(_DAYS_A_YEAR, lambda days: days % _DAYS_A_YEAR, is_smooth=True),
}


@storable("date part")
@dataclass
class DatePart:
    """Where in the day, the week, the month or the year a date lies, in UTC.

    Attributes
    ----------
    feature : int
        The plain feature that holds the days since 1970.
    cycle : {"day", "week", "month", "year"}
        What it lies in.
    """

    feature: int
    cycle: str

    @classmethod
    def all_of(cls, x: Array, feature: int) -> list[Self]:
        """List the parts that vary, of the cycles that the dates go through more than once."""
        days = x[~np.isnan(x[:, feature]), feature]
        if not len(days):
            return []
        return [
            cls(feature, name)
            for name, cycle in _CYCLES.items()
            if np.ptp(days) > cycle.days and np.ptp(cycle.position(days)) > 0
        ]

    @property
    def levels(self) -> list[int]:
        """For each feature the number of category codes, or 0 for a number."""
        if self.cycle == "week":
            return [8]  # as of any category, the last code is for values that were never seen
        return [0, 0, 0] if _CYCLES[self.cycle].is_smooth else [0]

    def stretches(self, x: Array, count: int) -> Array:
        """Cut the cycle into so many equal stretches, and number each row's. Gaps come after the last."""
        cycle = _CYCLES[self.cycle]
        return np.nan_to_num(cycle.position(x[:, self.feature]) / cycle.days * count, nan=count).astype(np.int64)

    def features(self, x: Array) -> Array:
        """Give the position in the cycle, and of a smooth one also its sine and cosine."""
        cycle = _CYCLES[self.cycle]
        position = cycle.position(x[:, self.feature])
        if not cycle.is_smooth:
            return position[:, None]
        angle = 2 * np.pi * position / cycle.days
        return np.column_stack([position, np.sin(angle), np.cos(angle)])


@storable("date gap")
@dataclass
class DateGap:
    """The days from one date of a row to another, such as from signing up to ordering."""

    start: int
    end: int

    @classmethod
    def all_of(cls, features: list[int], monotone: Mapping[int, int]) -> list[Self]:
        """Pair up the first few date columns.

        Two that are monotone for the same class make no pair: their gap would rise with one, and fall with the other.
        """
        pairs = combinations(features[:_MOST_COMPARED], 2)
        return [cls(start, end) for start, end in pairs if monotone.get(start, 0) * monotone.get(end, 0) <= 0]

    def direction(self, monotone: Mapping[int, int]) -> int:
        """Give the direction in which the gap must be monotone for its dates to be so, or 0 if it is free."""
        return monotone.get(self.end, 0) or -monotone.get(self.start, 0)

    @property
    def levels(self) -> list[int]:
        """One number."""
        return [0]

    def features(self, x: Array) -> Array:
        """Give the days between."""
        return x[:, [self.end]] - x[:, [self.start]]
