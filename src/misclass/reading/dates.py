"""Texts as dates, and what they leave open: the order of day and month, and the century."""

import re
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from functools import cached_property

import numpy as np
import pandas as pd

from misclass.arrays import Array
from misclass.reading.date_spellings import Style, WrittenDate, written_date

DAY_FIRST = "day-first"
MONTH_FIRST = "month-first"
YEAR_FIRST = "year-first"  # 24-01-31. Nothing proves it, so only the user can say so
ORDERS = (DAY_FIRST, MONTH_FIRST, YEAR_FIRST)

_MICROSECONDS_A_DAY = 86_400_000_000
_NO_DATE = WrittenDate(day=0, month=0, year=0)
_YEARS_AHEAD = 15  # a column's dates may centre this far in the future, as expiry dates do

# pandas reads a long column of these at once. It hands the pattern to Arrow's RE2, which has no verbose mode.
_ISO_8601 = r"[12][0-9]{3}-[0-9]{2}-[0-9]{2}(?:[ T][0-2][0-9]:[0-5][0-9]:[0-5][0-9](?:\.[0-9]{1,6})?(?:Z|\+00:00)?)?"
_MANY_TEXTS = 500

_SERIAL_DAY = re.compile(r"[0-9]{5}(?:[.,][0-9]+)?")  # from 1927 to 2173
_SERIAL_DAY_ZERO = np.datetime64("1899-12-30", "us")


@dataclass
class DateReadings:
    """Some texts, taken apart as dates. Each attribute has a value for each text, and means as in `WrittenDate`."""

    day: Array
    month: Array
    year: Array
    has_century: Array
    style: Array
    microseconds: Array

    def values(self, order: str | None, first_year: int | None = None) -> Array:
        """Give the times in UTC, with NaT where a text is no date.

        Parameters
        ----------
        order : {"day-first", "month-first", "year-first"} or None
            How to read a text that is a date in more than one order. None reads the month first.
        first_year : int, optional
            Two-digit years fall in the hundred years from this one; by default from fifty years ago.

        Returns
        -------
        ndarray of datetime64
            Each depends on its own text alone.
        """
        could_be_swapped = (self.style != Style.PLAIN) & (self.day <= 12)
        prefers_month_first = ~self._is_dotted & (order != DAY_FIRST)
        swapped = could_be_swapped & (prefers_month_first | (self.month > 12))
        day = np.where(swapped, self.month, self.day)
        month = np.where(swapped, self.day, self.month)
        year = self.year
        if order == YEAR_FIRST:
            backwards = self.is_short_numbers
            day = np.where(backwards, self.year, day)
            month = np.where(backwards, self.month, month)
            year = np.where(backwards, self.day, year)

        first_year = first_year or date.today().year - 50
        year = np.where(self.has_century, year, first_year + (year - first_year) % 100)
        return _dates(year, month, day) + self.microseconds.astype("timedelta64[us]")

    def readable(self, order: str | None = None) -> Array:
        """Tell which texts are dates, in this order or another."""
        return ~np.isnat(self.values(order, first_year=2000))

    def ambiguous(self) -> Array:
        """Tell which texts are different dates with the day first and with the month first, as 01/02/2024 is."""
        return self._is_numbers & ~self._is_dotted & (self.day <= 12) & (self.month <= 12) & (self.day != self.month)

    def proving(self, order: str) -> Array:
        """Tell which texts prove an order. A number above 12 must be the day, and dots follow the day."""
        if order == MONTH_FIRST:
            return self._is_numbers & (self.month > 12)
        return self._is_numbers & (self.month <= 12) & ((self.day > 12) | self._is_dotted)

    def evident_orders(self) -> set[str]:
        """Find the orders that some text proves: `DAY_FIRST`, `MONTH_FIRST`, both or neither."""
        return {order for order in (DAY_FIRST, MONTH_FIRST) if self.proving(order).any()}

    @property
    def is_short_numbers(self) -> Array:
        """Which texts are three small numbers, such as 01-02-24."""
        return (self.style != Style.PLAIN) & ~self.has_century

    @cached_property
    def _is_numbers(self) -> Array:
        return (self.style != Style.PLAIN) & self.readable()

    @property
    def _is_dotted(self) -> Array:
        return self.style >= Style.DOTS


def read_dates(texts: pd.Series, serial_days: bool = False) -> DateReadings:
    """Take texts apart as dates, in any mixture of spellings. With `serial_days`, 45322 is a spreadsheet's date."""
    times = np.full(len(texts), np.datetime64("NaT", "us"))
    if len(texts) >= _MANY_TEXTS:
        parsed = pd.to_datetime(
            texts.where(texts.str.fullmatch(_ISO_8601)), format="ISO8601", utc=True, errors="coerce"
        )
        times = parsed.to_numpy("datetime64[us]", copy=True)
    if serial_days:
        days = np.array([float(text.replace(",", ".")) if is_serial_day(text) else np.nan for text in texts.tolist()])
        seconds = np.round(days * 86_400).astype("timedelta64[s]")
        times = np.where(np.isnan(days), times, _SERIAL_DAY_ZERO + seconds)

    unread = np.isnat(times)
    fields = np.empty((len(texts), len(WrittenDate._fields)), np.int64)
    fields[~unread] = _fields_of(times[~unread])
    if unread.any():
        fields[unread] = [written_date(text) or _NO_DATE for text in np.asarray(texts, object)[unread]]

    day, month, year, has_century, style, microseconds = fields.T
    return DateReadings(day, month, year, has_century.astype(bool), style, microseconds)


def certain_date(text: str, order: str | None, first_year: int | None) -> datetime | None:
    """Read one text as `DateReadings.values` does; None if it is no date, or one whose order is not settled."""
    written = written_date(text)
    if written is None:
        return None
    if written.style == Style.PLAIN and written.has_century:
        try:
            return datetime(written.year, written.month, written.day) + timedelta(microseconds=written.microseconds)
        except (ValueError, OverflowError):
            return None
    if written.style != Style.PLAIN and order not in (DAY_FIRST, MONTH_FIRST):
        return None
    [time] = DateReadings(*(np.array([field]) for field in written)).values(order, first_year).tolist()
    return time if isinstance(time, datetime) else None


def is_serial_day(text: str) -> bool:
    """Tell whether a text could be the number that a spreadsheet keeps for a date."""
    return _SERIAL_DAY.fullmatch(text) is not None


def years_of(times: Array) -> Array:
    """Give the year of each time, leaving out NaT."""
    return times[~np.isnat(times)].astype("datetime64[Y]").astype(int) + 1970


def century_around(days_since_1970: Array) -> int | None:
    """Give the first of the hundred years that have these days in their middle; None if all are NaN."""
    known_days = days_since_1970[~np.isnan(days_since_1970)]
    if len(known_days) == 0:
        return None
    middle_year = 1970 + int(np.median(known_days) // 365.2425)
    return min(max(middle_year, 1900), date.today().year + _YEARS_AHEAD) - 50


def likeliest_century(two_digit_years: Array) -> int:
    """Give the first of the hundred years that keep these closest together, in the past or the near future.

    Examples
    --------
    >>> first_year = likeliest_century(np.array([55, 76, 99, 3]))
    >>> first_year <= 1955 and 2003 < first_year + 100
    True
    """
    years = np.unique(two_digit_years % 100)
    gaps = np.diff(years, append=years[0] + 100)
    widest = gaps.argmax()
    middle = years[widest] - (100 - gaps[widest]) // 2

    latest_middle = date.today().year + _YEARS_AHEAD
    return int(latest_middle - (latest_middle - middle) % 100 - 50)


def _dates(year: Array, month: Array, day: Array) -> Array:
    months = (12 * (year - 1970) + month - 1).astype("datetime64[M]")
    days = months.astype("datetime64[D]") + (day - 1).astype("timedelta64[D]")
    exists = (year >= 1) & (month >= 1) & (month <= 12) & (days.astype("datetime64[M]") == months)
    return np.where(exists, days, np.datetime64("NaT", "D")).astype("datetime64[us]")


def _fields_of(times: Array) -> Array:
    """Give the fields of a `WrittenDate` for each time, as `[time, field]`."""
    months = times.astype("datetime64[M]")
    day, microseconds = np.divmod((times - months).astype(np.int64), _MICROSECONDS_A_DAY)
    year, month = np.divmod(months.astype(np.int64), 12)
    fields = np.broadcast_arrays(day + 1, month + 1, year + 1970, True, Style.PLAIN, microseconds)
    return np.column_stack(fields)
