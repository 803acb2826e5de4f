"""Dates that a table holds as plain numbers, such as 20240131 or a spreadsheet's 45322."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from misclass._utils.arrays import Array


class CalendarForm(NamedTuple):
    """One way to write a date as a number, and the range that it has from 1990 to 2060."""

    first: float
    last: float
    as_days: Callable[[Array], Array]  # since 1970
    is_evenly_spaced: bool = True


def _start_of_month(year: Array, month: Array | int) -> Array:
    months = np.nan_to_num((year - 1970) * 12 + month - 1).astype("datetime64[M]")
    return np.where(np.isnan(year), np.nan, months.astype("datetime64[D]").astype(float))


_SPREADSHEET_DAY_OF_1970 = 25_569
_FORMS = [
    CalendarForm(1990, 2060, lambda year: _start_of_month(year // 1, 1) + year % 1 * 365),
    CalendarForm(32_874, 58_806, lambda serial: serial - _SPREADSHEET_DAY_OF_1970),
    CalendarForm(1990_01, 2060_12, lambda n: _start_of_month(n // 100, n % 100), False),
    CalendarForm(1990_01_01, 2060_12_31, lambda n: _start_of_month(n // 10_000, n // 100 % 100) + n % 100 - 1, False),
    CalendarForm(6e8, 3e9, lambda seconds: seconds / 86_400),
]


def calendar_form(numbers: Array) -> CalendarForm | None:
    """Find the form whose range holds all the numbers.

    Examples
    --------
    >>> calendar_form(np.array([202401.0])).as_days(np.array([197002.0]))
    array([31.])
    """
    known = numbers[~np.isnan(numbers)]
    return next((form for form in _FORMS if len(known) and form.first <= known.min() <= known.max() <= form.last), None)
