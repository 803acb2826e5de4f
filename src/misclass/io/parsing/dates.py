"""Texts as dates, and what they leave open: the order of day and month, and the century."""

import re
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from functools import cached_property
from typing import ClassVar

import numpy as np
import pandas as pd

from misclass._utils.arrays import Array
from misclass.io.parsing.date_spellings import NO_ZONE, DateParts, DateStyle, split_date

DAY_FIRST = "day-first"
MONTH_FIRST = "month-first"
YEAR_FIRST = "year-first"  # 24-01-31. Nothing proves it, so only the user can say so
ORDERS = (DAY_FIRST, MONTH_FIRST, YEAR_FIRST)

_MICROSECONDS_A_DAY = 86_400_000_000
_NO_DATE = DateParts(day=0, month=0, year=0)
_YEARS_AHEAD = 15  # a column's dates may centre this far in the future, as expiry dates do

# pandas reads a long column of these at once. It hands the pattern to Arrow's RE2, which has no verbose mode.
_ISO_8601 = r"[12][0-9]{3}-[0-9]{2}-[0-9]{2}(?:[ T][0-2][0-9]:[0-5][0-9]:[0-5][0-9](?:\.[0-9]{1,6})?(?:Z|\+00:00)?)?"
_MANY_TEXTS = 500

_SERIAL_DAY = re.compile(r"[0-9]{5}(?:[.,][0-9]+)?")  # from 1927 to 2173
_SERIAL_DAY_ZERO = np.datetime64("1899-12-30", "us")


@dataclass
class DateReadings:
    """Some texts, taken apart as dates. Each attribute has a value for each text, and means as in `DateParts`."""

    day: Array
    month: Array
    year: Array
    has_century: Array
    style: Array
    microseconds: Array
    utc_offset: Array

    CONVENTIONS: ClassVar = (DAY_FIRST, MONTH_FIRST)

    def values(self, order: str | None, first_year: int | None = None) -> Array:
        """Give the times, with NaT where a text is no date. Those with a time zone are in UTC, the others as written.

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
        could_be_swapped = self.is_numbers_only & (self.day <= 12)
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

    def days(self, order: str | None) -> Array:
        """Give the days as they are written, whatever the time and its zone."""
        return (self.values(order) - self.microseconds.astype("timedelta64[us]")).astype("datetime64[D]")

    @property
    def has_zone(self) -> Array:
        """Which texts name a time zone or an offset from UTC."""
        return self.utc_offset != NO_ZONE

    def readable(self, order: str | None = None) -> Array:
        """Tell which texts are dates, in this order or another."""
        return ~np.isnat(self.values(order, first_year=2000))

    def ambiguous(self) -> Array:
        """Tell which texts are different dates with the day first and with the month first, as 01/02/2024 is."""
        return (
            self._is_numeric_date & ~self._is_dotted & (self.day <= 12) & (self.month <= 12) & (self.day != self.month)
        )

    def proving(self, order: str) -> Array:
        """Tell which texts prove an order. A number above 12 must be the day, and dots follow the day."""
        if order == MONTH_FIRST:
            return self._is_numeric_date & (self.month > 12)
        return self._is_numeric_date & (self.month <= 12) & ((self.day > 12) | self._is_dotted)

    def evident_orders(self) -> set[str]:
        """Find the orders that some text proves: `DAY_FIRST`, `MONTH_FIRST`, both or neither."""
        return {order for order in self.CONVENTIONS if self.proving(order).any()}

    @property
    def is_numbers_only(self) -> Array:
        """Which texts are three numbers that do not start with a full year, such as 01/02/2024."""
        return self.style != DateStyle.PLAIN

    @property
    def is_short_numbers(self) -> Array:
        """Which texts are three small numbers, such as 01-02-24."""
        return self.is_numbers_only & ~self.has_century

    @cached_property
    def _is_numeric_date(self) -> Array:
        return self.is_numbers_only & self.readable()

    @property
    def _is_dotted(self) -> Array:
        return self.style >= DateStyle.DOTS


def parse_dates(texts: pd.Series, serial_days: bool = False) -> DateReadings:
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
    fields = np.empty((len(texts), len(DateParts._fields)), np.int64)
    fields[~unread] = _fields_of(times[~unread])
    if unread.any():
        fields[unread] = [split_date(text) or _NO_DATE for text in np.asarray(texts, object)[unread]]

    day, month, year, has_century, style, microseconds, utc_offset = fields.T
    if not unread.all():
        utc_offset[~unread & texts.str.endswith(("Z", "+00:00")).to_numpy()] = 0
    return DateReadings(day, month, year, has_century.astype(bool), style, microseconds, utc_offset)


def parse_certain_date(text: str, order: str | None, first_year: int | None) -> datetime | None:
    """Read one text as `DateReadings.values` does; None if it is no date, or one whose order is not settled."""
    written = split_date(text)
    if written is None:
        return None
    zone = None if written.utc_offset == NO_ZONE else UTC
    if written.style == DateStyle.PLAIN and written.has_century:
        try:
            midnight = datetime(written.year, written.month, written.day, tzinfo=zone)
            return midnight + timedelta(microseconds=written.microseconds)
        except (ValueError, OverflowError):
            return None
    if written.style != DateStyle.PLAIN and order not in (DAY_FIRST, MONTH_FIRST):
        return None
    [time] = DateReadings(*(np.array([field]) for field in written)).values(order, first_year).tolist()
    return time.replace(tzinfo=zone) if isinstance(time, datetime) else None


def stored_utc_offset(column: pd.Series) -> int | None:
    """Give the minutes by which the last of a column's stored times is ahead of UTC; None if it has no time zone."""
    if isinstance(column.dtype, np.dtype) and column.dtype.kind == "M":
        return None
    [last] = column.dropna().tail(1).tolist() or [None]
    offset = last.utcoffset() if isinstance(last, datetime) else None
    return None if offset is None else offset // timedelta(minutes=1)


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
    """Give the fields of a `DateParts` for each time, as `[time, field]`."""
    months = times.astype("datetime64[M]")
    day, microseconds = np.divmod((times - months).astype(np.int64), _MICROSECONDS_A_DAY)
    year, month = np.divmod(months.astype(np.int64), 12)
    fields = np.broadcast_arrays(day + 1, month + 1, year + 1970, True, DateStyle.PLAIN, microseconds, NO_ZONE)
    return np.column_stack(fields)
