"""Dates in common spellings."""

import warnings

import pandas as pd

_TIME = r"(?:,?[ T]+\d{1,2}:\d\d(?::\d\d(?:[.,]\d+)?)?\s*(?:[AaPp][Mm])?\s*(?:Z|UTC|GMT|[-+]\d\d:?(?:\d\d)?)?)?"
_MONTH = r"(?:[Jj]an|[Ff]eb|[Mm]ar|[Aa]pr|[Mm]ay|[Jj]u[nl]|[Aa]ug|[Ss]ep|[Oo]ct|[Nn]ov|[Dd]ec|[A-Z]{3})[A-Za-z]*\.?"
_DAY = r"\d{1,2}(?:st|nd|rd|th|\.)?"
_YEAR = r"(?:\d{4}|\d\d)"
_YEAR_FIRST = rf"\d{{4}}[-/.]\d{{1,2}}[-/.]\d{{1,2}}{_TIME}"
_NAMED = rf"(?:[A-Za-z]+,? )?(?:{_DAY}[-/ ]{_MONTH}|{_MONTH} {_DAY}),?[-/ ]{_YEAR}{_TIME}"
_YEAR_LAST = rf"\d{{1,2}}(?:[-/]\d{{1,2}}[-/]|\.\d{{1,2}}\.){_YEAR}{_TIME}"


def looks_like_date(texts: pd.Series) -> pd.Series:
    """Which texts have the shape of a date."""
    return texts.str.fullmatch(f"(?:{_YEAR_FIRST}|{_NAMED}|{_YEAR_LAST})")


def _leading_pairs(texts: pd.Series) -> pd.DataFrame:
    pairs = texts[texts.str.fullmatch(_YEAR_LAST)].str.extract(r"^(?P<a>\d+)(?P<mark>\D)(?P<b>\d+)")
    return pairs.astype({"a": int, "b": int})


def orders(texts: pd.Series) -> set[str]:
    """The orders of day and month for which there is evidence. Dots always put the day first."""
    pairs = _leading_pairs(texts)
    evidence = {"day-first": (pairs.a > 12) | (pairs.mark == "."), "month-first": pairs.b > 12}
    return {order for order, shown in evidence.items() if shown.any()}


def order_matters(texts: pd.Series) -> list[str]:
    """The texts whose meaning depends on the order of day and month."""
    pairs = _leading_pairs(texts)
    return list(texts[pairs.index[pairs.a != pairs.b]])


def read_dates(texts: pd.Series, order: str | None) -> pd.Series:
    """Times in UTC, without a zone; NaT where a text is no date."""
    dates = pd.Series(pd.NaT, index=texts.index, dtype="datetime64[us]")
    spellings = [(_YEAR_FIRST, "ISO8601"), (_YEAR_FIRST, "mixed"), (_NAMED, "mixed"), (_YEAR_LAST, "mixed")]
    for pattern, spelling in spellings:
        todo = texts[dates.isna() & texts.str.fullmatch(pattern)]
        day_first = pattern == _YEAR_LAST and order == "day-first"
        with warnings.catch_warnings(action="ignore"):
            read = pd.to_datetime(todo, format=spelling, dayfirst=day_first, utc=True, errors="coerce")
        dates[todo.index] = read.dt.tz_localize(None).dt.as_unit("us")
    return dates
