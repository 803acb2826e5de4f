"""Leaving out the rows that are too young for their outcome to be known."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from misclass._utils.arrays import Array
from misclass._utils.spelling import option, option_name
from misclass.data.calendar_numbers import CalendarForm, calendar_form
from misclass.data.dataset import Dataset
from misclass.data.roles import as_times
from misclass.errors import MisclassError
from misclass.io.frames import as_numbers, kind_of
from misclass.io.parsing.dates import DAY_FIRST, MONTH_FIRST
from misclass.io.parsing.notation import Notation

_DURATION = re.compile(r"(?P<number>\d{1,9}(?:\.\d+)?)\s*(?P<unit>[a-z]*)")
_DAYS_IN = {"d": 1, "w": 7, "mo": 365.25 / 12, "y": 365.25}
_UNITS = {"day": "d", "week": "w", "wk": "w", "month": "mo", "year": "y", "yr": "y"}


def leave_out_young_rows(data: Dataset, matures: str | None, as_of: str | None, notation: Notation) -> Dataset:
    """Keep the rows whose time lies at least `matures` before `as_of`, which is by default the latest time."""
    if matures is None:
        if as_of is not None:
            raise MisclassError(f"{option_name('as_of')} needs {option('matures')}, the time that an outcome takes.")
        return data
    if data.time is None:
        raise MisclassError(f"{option_name('matures')} needs {option('time')}, to tell which rows are too young.")

    is_young, wait = mark_younger_rows(data, matures, as_of, notation)
    if not (data.has_outcome & ~is_young).any() and data.has_outcome.any():
        raise MisclassError(
            f"No row with an outcome is {matures} old. Check {option_name('matures')}, bring older rows, or give the "
            f"day of the export with {option('as_of')}."
        )
    return replace(data.without(is_young, f"they are younger than {matures}"), maturity=wait)


def mark_younger_rows(data: Dataset, matures: str, as_of: str | None, notation: Notation) -> tuple[Array, float]:
    """Mark the rows that are younger than `matures`, and give that duration in the unit of the times."""
    assert data.time is not None
    form = None if data.time_is_date else calendar_form(data.time)
    wait, is_in_days = _parse_wait(matures, data.time_is_date, form)
    time, wait_in_unit = data.time, wait
    latest = np.array([np.nanmax(time) if data.latest_time is None else data.latest_time])
    if is_in_days and form:
        time, latest = form.as_days(data.time), form.as_days(latest)
        wait_in_unit *= (np.nanmax(data.time) - np.nanmin(data.time)) / max(np.nanmax(time) - np.nanmin(time), 1)

    now = latest[0] if as_of is None else _parse_moment(as_of, is_in_days, form, notation)
    return time > now - wait, wait_in_unit


def as_days(text: str) -> float | None:
    """Read a duration such as ``12mo``. Give None if it has no unit of time."""
    if not (parts := _DURATION.fullmatch(text.strip().lower())):
        return None
    written_unit = parts["unit"].removesuffix("s")
    unit = _UNITS.get(written_unit, written_unit)
    return float(parts["number"]) * _DAYS_IN[unit] if unit in _DAYS_IN else None


def _parse_wait(text: str, are_dates: bool, form: CalendarForm | None) -> tuple[float, bool]:
    """Give a duration, and whether it is in days. If not, it is in the unit of the times."""
    if (days := as_days(text)) is not None and (are_dates or form):
        return days, True
    if are_dates or (form and not form.is_evenly_spaced):
        raise MisclassError(f"Cannot read {option('matures', text)}. Write a number and d, w, mo or y, as in 12mo.")
    if (parts := _DURATION.fullmatch(text.strip())) and not parts["unit"]:
        return float(parts["number"]), False
    raise MisclassError(
        f"The times are plain numbers, so {option_name('matures')} is a number in their unit, not {text!r}."
    )


def _parse_moment(text: str, are_dates: bool, form: CalendarForm | None, notation: Notation) -> float:
    moment = _read_time(text, notation)
    if moment is None and are_dates and _read_time(text, replace(notation, dates=DAY_FIRST)) is not None:
        raise MisclassError(
            f"{option('as_of', text)} is ambiguous: it could start with the day or the month. Write it like "
            f"2026-01-31, or give {option('dates', DAY_FIRST)} or {option('dates', MONTH_FIRST)}."
        )
    if moment is not None:
        kind = kind_of(moment)
        number = as_numbers(moment, kind)
        if (kind == "date") == are_dates:
            return float(number[0])
        if are_dates and form and calendar_form(number) == form:  # a date that is written as the table's numbers are
            return float(form.as_days(number)[0])
    expected = "a date such as 2026-01-31" if are_dates else "a number"
    raise MisclassError(f"{option_name('as_of')} must be {expected}, as the times are, not {text!r}.")


def _read_time(text: str, notation: Notation) -> pd.Series | None:
    """Read one date or number; None if it is neither. The reader's own errors would speak of a column."""
    try:
        moment = as_times(pd.Series([text], dtype="str"), notation)
    except MisclassError:
        return None
    return moment if moment.notna().all() else None
