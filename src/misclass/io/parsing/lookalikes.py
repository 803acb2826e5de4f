"""Telling dates from codes that are spelled like them: sort codes, versions and article numbers."""

import numpy as np

from misclass._utils.arrays import Array
from misclass.io.parsing.date_spellings import DateStyle
from misclass.io.parsing.dates import YEAR_FIRST, DateReadings, likeliest_century

_USUAL_YEARS = range(1600, 2300)
_OPEN_ENDS = (1, 1000, 2999, 3000, 9999)  # the years that databases write for "always" and "never"
_FEW_DATES = 20
_REPEATS_OF_A_CODE = 3
_YEARS_OF_FEW_DATES = 10


def are_codes(readings: DateReadings, counts: Array, stated_order: str | None) -> bool:
    """Judge a column whose texts could be dates, from its distinct texts and the number of rows that have each."""
    is_date = readings.readable(stated_order)
    is_open_end = np.isin(readings.year, _OPEN_ENDS) & np.isin(readings.month, [1, 12])
    is_unusual = ~(np.isin(readings.year, _USUAL_YEARS) | is_open_end)[is_date & readings.has_century]
    if is_unusual.sum() > len(is_unusual) / 2:
        return True  # 4711-03-12

    could_be_code = readings.is_short_numbers & (readings.style != DateStyle.SLASHES) & (readings.microseconds == 0)
    if stated_order == YEAR_FIRST or not could_be_code[is_date].all():
        return False
    if len(readings.evident_orders()) > 1:
        return True
    return _are_versions(readings, is_date) or _are_few_and_far_apart(readings.year[is_date], counts[is_date])


def _are_versions(readings: DateReadings, is_date: Array) -> bool:
    """Versions such as 1.2.10 start with a few numbers, whereas dates start with many, or are written in full."""
    if not (readings.style == DateStyle.SHORT_DOTS).any():
        return False
    first_numbers = np.unique(readings.day[is_date])
    last_numbers = np.unique(readings.year[is_date])
    is_one_year = len(last_numbers) <= 2 and first_numbers.max() > 12
    return len(first_numbers) <= 12 and not is_one_year


def _are_few_and_far_apart(two_digit_years: Array, counts: Array) -> bool:
    """A few dates that many rows share, such as the ends of quarters, lie close together. Codes do not."""
    if len(counts) > _FEW_DATES or counts.mean() < _REPEATS_OF_A_CODE:
        return False
    years = (two_digit_years - likeliest_century(two_digit_years)) % 100
    return bool(np.ptp(years) > max(_YEARS_OF_FEW_DATES, len(counts)))
