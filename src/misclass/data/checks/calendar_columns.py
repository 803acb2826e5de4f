"""Finding the columns that say when each row arose, where no column was named as the time."""

import re
from contextlib import suppress

import numpy as np
import pandas as pd

from misclass._utils.arrays import Array
from misclass.data.calendar_numbers import calendar_form
from misclass.data.roles import as_times
from misclass.errors import MisclassError
from misclass.io.frames import as_numbers, kind_of

_LONGEST_SPAN = 25 * 365  # days; dates that are spread more widely are births and the like
_TIME_NAME = re.compile(r"(?i)year|yr|month|date|day|time|period|vintage|quarter|week")
_AGE_NAME = re.compile(r"(?i)on.?books?|^mob$|seasoning|(loan|account|policy).?age|since.?(issue|orig|start|open|disb)")
_TEXTS_TRIED = 50


def calendar_columns(frame: pd.DataFrame) -> dict[str, Array]:
    """Give the columns of dates, and of numbers that are named and shaped like dates, as numbers."""
    found = {}
    for name, dtype in frame.dtypes.items():
        if dtype.kind in "iuf":
            if _TIME_NAME.search(str(name)) and calendar_form(numbers := as_numbers(frame[name])):
                found[str(name)] = numbers
        elif (days := _as_days(frame[name])) is not None and _span(days) <= _LONGEST_SPAN:
            found[str(name)] = days
    return found


def age_columns(frame: pd.DataFrame) -> dict[str, Array]:
    """Give the columns whose names say that they count how old each row is, such as `months_on_book`."""
    return {
        str(name): as_numbers(frame[name])
        for name, dtype in frame.dtypes.items()
        if dtype.kind in "iuf" and _AGE_NAME.search(str(name))
    }


def _as_days(values: pd.Series) -> Array | None:
    """Read dates, also where a dropped column has left them as text."""
    if values.dtype == "str":
        with suppress(MisclassError):
            if kind_of(as_times(values.dropna().head(_TEXTS_TRIED))) == "date":
                values = as_times(values.replace("", None))
    return as_numbers(values, "date") if kind_of(values) == "date" and values.notna().any() else None


def _span(numbers: Array) -> float:
    return float(np.ptp(np.nanquantile(numbers, [0.02, 0.98])))
