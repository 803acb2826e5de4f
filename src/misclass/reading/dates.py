"""Dates in common spellings.

The patterns are joined from pieces, because pandas hands them to Arrow's RE2, which has no verbose mode.
"""

import warnings
from typing import NamedTuple

import pandas as pd

DAY_FIRST = "day-first"
MONTH_FIRST = "month-first"
_LAST_MONTH = 12

_CLOCK = r"\d{1,2}:\d\d(?::\d\d(?:[.,]\d+)?)?"  # 9:30, 09:30:15, 09:30:15.250
_AM_OR_PM = r"(?:[AaPp][Mm])"
_ZONE = r"(?:Z|UTC|GMT|[-+]\d\d:?(?:\d\d)?)"  # Z, +01, +0100, +01:00
_OPTIONAL_TIME = rf"(?:,?[ T]+{_CLOCK}\s*{_AM_OR_PM}?\s*{_ZONE}?)?"

_OPTIONAL_WEEKDAY = r"(?:[A-Za-z]+,? )?"
_DAY = r"\d{1,2}(?:st|nd|rd|th|\.)?"  # 31, 31st, 31.
_MONTH_START = r"(?:[Jj]an|[Ff]eb|[Mm]ar|[Aa]pr|[Mm]ay|[Jj]u[nl]|[Aa]ug|[Ss]ep|[Oo]ct|[Nn]ov|[Dd]ec|[A-Z]{3})"
_MONTH_NAME = rf"{_MONTH_START}[A-Za-z]*\.?"  # Jan, Jan., January, JAN
_YEAR = r"(?:\d{4}|\d\d)"
_DAY_AND_MONTH_NAME = rf"(?:{_DAY}[-/ ]{_MONTH_NAME}|{_MONTH_NAME} {_DAY})"
_TWO_NUMBERS = r"\d{1,2}(?:[-/]\d{1,2}[-/]|\.\d{1,2}\.)"  # 31/01/, 1-31-, 31.01.

# The three shapes of a date.
_YEAR_FIRST = r"\d{4}[-/.]\d{1,2}[-/.]\d{1,2}" + _OPTIONAL_TIME  # 2024-01-31
_NAMED_MONTH = rf"{_OPTIONAL_WEEKDAY}{_DAY_AND_MONTH_NAME},?[-/ ]{_YEAR}{_OPTIONAL_TIME}"  # Wed, 31 Jan 2024
_YEAR_LAST = _TWO_NUMBERS + _YEAR + _OPTIONAL_TIME  # 31/01/2024 or 1/31/24: only this one can be ambiguous

_LEADING_NUMBERS = r"^(?P<first>\d+)(?P<separator>\D)(?P<second>\d+)"


class _Attempt(NamedTuple):
    """A shape of date, and the `format` with which pandas parses it."""

    pattern: str
    pandas_format: str


# "ISO8601" comes first because it is vectorised, whereas "mixed" parses one text at a time.
_ATTEMPTS = [
    _Attempt(_YEAR_FIRST, "ISO8601"),
    _Attempt(_YEAR_FIRST, "mixed"),
    _Attempt(_NAMED_MONTH, "mixed"),
    _Attempt(_YEAR_LAST, "mixed"),
]


def looks_like_date(texts: pd.Series) -> pd.Series:
    """Tell which texts have the shape of a date."""
    return texts.str.fullmatch(f"(?:{_YEAR_FIRST}|{_NAMED_MONTH}|{_YEAR_LAST})")


def evident_orders(texts: pd.Series) -> set[str]:
    """Find the orders of day and month that some text proves: `DAY_FIRST`, `MONTH_FIRST`, both or neither.

    A number above 12 must be the day, and dates with dots always have the day first.
    """
    leading = _leading_numbers(texts)

    orders = set()
    if (leading["first"] > _LAST_MONTH).any() or (leading["separator"] == ".").any():
        orders.add(DAY_FIRST)
    if (leading["second"] > _LAST_MONTH).any():
        orders.add(MONTH_FIRST)
    return orders


def order_dependent(texts: pd.Series) -> list[str]:
    """List the texts whose meaning depends on the order of day and month."""
    leading = _leading_numbers(texts)
    unequal = leading[leading["first"] != leading["second"]]
    return list(texts[unequal.index])


def read_dates(texts: pd.Series, order: str | None) -> pd.Series:
    """Parse texts as dates.

    Parameters
    ----------
    texts : Series of str
        The texts, in any mixture of spellings.
    order : {"day-first", "month-first"} or None
        How to read a date such as ``01/02/2024``. None reads the month first.

    Returns
    -------
    Series of datetime64
        Times in UTC, without a zone; NaT where a text is no date.
    """
    dates = pd.Series(pd.NaT, index=texts.index, dtype="datetime64[us]")
    for attempt in _ATTEMPTS:
        unread = texts[dates.isna() & texts.str.fullmatch(attempt.pattern)]
        day_first = attempt.pattern == _YEAR_LAST and order == DAY_FIRST

        with warnings.catch_warnings(action="ignore"):
            parsed = pd.to_datetime(unread, format=attempt.pandas_format, dayfirst=day_first, utc=True, errors="coerce")
        dates[unread.index] = parsed.dt.tz_localize(None).dt.as_unit("us")
    return dates


def _leading_numbers(texts: pd.Series) -> pd.DataFrame:
    """Take `first`, `separator` and `second` from each date that ends with its year: 31, "/" and 1 from 31/01/24."""
    year_last = texts[texts.str.fullmatch(_YEAR_LAST)]
    return year_last.str.extract(_LEADING_NUMBERS).astype({"first": int, "second": int})
