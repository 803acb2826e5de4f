"""Choosing the one unit of a training column, and telling a unit from the letters in a code."""

import numpy as np
import pandas as pd

from misclass.io.parsing.cells import DistinctCells
from misclass.io.parsing.dates import parse_dates
from misclass.io.parsing.numbers import POINT, NumberReadings, typical_size
from misclass.io.parsing.units import (
    CODE_MARK,
    DAYS,
    DURATION,
    HOURS_AND_MINUTES,
    MINUTES_AND_SECONDS,
    PERCENT,
    SHARED_SIGNS,
    conversion_factor,
    is_currency,
    is_known,
    is_long_time,
    is_time,
)

_PADDED_CODE = r"[^0-9.,]*0[0-9]+[^0-9]*"  # PEN007, 012A
_GROUPED = r"[0-9],[0-9]{3}|[0-9][. ][0-9]{3}[.,][0-9]"
_WITH_CENTS = r"[.,][0-9]{2}$"
_LETTER_AND_NUMBER = r"[A-Za-z][0-9.]+"  # E11.21, v1.10
_NUMBER_AND_LETTERS = r"[0-9]+[A-Za-z]+[0-9]*"  # 4G, 401k, 1H23
_NUMBER_AND_CAPITAL = r"[0-9]+[A-Z][0-9]*"
_MOST_CATEGORIES = 50  # a column with no more values, such as 500 ml and 1 kg, serves well as categories
_FEW_VALUES = 20
_ROWS_OF_A_CATEGORY = 5  # on average
_LONG_CALL = 0.25  # days
_RARE_FORM = 0.2  # of the rows


def choose_unit(cells: DistinctCells, readings: NumberReadings, is_stated: bool) -> str | None:
    """Choose the unit into which a column's numbers are converted; empty if it has none, and None for codes.

    That is its commonest unit. Unless the column `is_stated` to be numeric, the unit must not look like a part of a
    code, and must be a currency or be on most of the rows.
    """
    if readings.are_plain:
        return ""
    units = units_by_frequency(cells, readings)
    unit = _commonest_unit(cells, readings, units)
    if is_stated:
        return unit
    has_ambiguous_m = "m" in units and any(map(is_long_time, units))  # for minutes or for months
    if has_ambiguous_m or _are_categories(cells, readings, unit):
        return None
    if not units:
        return unit

    has_unit = (readings.units != "") & readings.in_unit(unit).readable()
    is_usual = cells.rows_with(has_unit) > cells.rows_with((readings.units == "") & (readings.point != 0))
    if is_usual:
        return None if _looks_like_code(cells.texts[has_unit], unit) else unit
    return unit if is_currency(unit) else ""


def _commonest_unit(cells: DistinctCells, readings: NumberReadings, units: list[str]) -> str:
    if not units:
        return PERCENT if PERCENT in readings.units.categories else ""
    if DURATION in units or HOURS_AND_MINUTES in units:
        return MINUTES_AND_SECONDS if DURATION in units and _are_from_a_stopwatch(cells, readings) else DAYS
    if units[0] == "m" and any(map(is_time, units)):
        return "month" if any(map(is_long_time, units)) else "min"
    return next((unit for unit in units if unit in SHARED_SIGNS.get(units[0], ())), units[0])


def _are_from_a_stopwatch(cells: DistinctCells, readings: NumberReadings) -> bool:
    """Tell a stopwatch's 13:45 from a clock's, in a column that also has times such as 1:02:10.

    A stopwatch goes beyond 24:00, and writes the hours only in the few times that are that long.
    """
    is_short, is_long = (np.asarray(readings.units == unit) for unit in (HOURS_AND_MINUTES, DURATION))
    days = readings.point[is_long]
    are_few_and_long = cells.rows_with(is_long) < _RARE_FORM * cells.filled_rows and (days >= 1 / 24).all()
    return bool((readings.point[is_short] > 1).any() or (are_few_and_long and days.max() < _LONG_CALL))


def _are_categories(cells: DistinctCells, readings: NumberReadings, unit: str) -> bool:
    """Tell whether a few values that recur may be names, such as 4G, or have one among them, such as Studio.

    As categories they lose nothing, whereas as numbers they might.
    """
    recur = len(cells.texts) <= min(_FEW_VALUES, cells.filled_rows / _ROWS_OF_A_CATEGORY)
    if not recur or unit == PERCENT or is_currency(unit):
        return False
    if unit and not readings.in_unit(unit).readable().all():
        return True
    are_attached = cells.texts.str.fullmatch(_NUMBER_AND_LETTERS).all()
    has_multiple = bool(np.any(readings.units == ""))
    return are_attached and (has_multiple or not is_known(unit) or cells.texts.str.fullmatch(_NUMBER_AND_CAPITAL).any())


def clashing_units(cells: DistinctCells, readings: NumberReadings, unit: str, is_stated: bool) -> list[str]:
    """List the column's units if some cannot be converted to `unit`, and it would be wrong to go on without them."""
    others = [other for other in units_by_frequency(cells, readings) if is_known(other)]
    others = [other for other in others if np.isnan(conversion_factor(other, unit))]
    if not others or not is_known(unit):
        return []
    has_two_currencies = is_currency(unit) and any(map(is_currency, others))
    return [unit, *others] if is_stated or has_two_currencies or len(cells.texts) > _MOST_CATEGORIES else []


def lacks_some_percent_signs(readings: NumberReadings, ratio: float) -> bool:
    """Tell whether the bare numbers among percentages are mostly `ratio` times too large to be fractions."""
    values = readings.preferring(POINT)
    bare = np.abs(values[readings.units == ""])
    largest_fraction = ratio * (typical_size(values[readings.units == PERCENT]) or np.inf)
    return bool(np.count_nonzero(bare > largest_fraction) > np.count_nonzero(bare > 0) / 2)


def units_by_frequency(cells: DistinctCells, readings: NumberReadings) -> list[str]:
    """List a column's units other than percent, the commonest first."""
    if readings.are_plain:
        return []
    counts = np.bincount(readings.units.codes, cells.counts, len(readings.units.categories))
    units = readings.units.categories[np.argsort(-counts, kind="stable")]
    return [unit for unit in units if unit not in ("", PERCENT)]


def _looks_like_code(texts: pd.Series, unit: str) -> bool:
    if not is_time(unit) and texts.str.fullmatch(_PADDED_CODE).any():
        return True
    if is_known(unit):
        return False
    if CODE_MARK in unit:  # letters in front are mostly a code's, as in K12, unless the numbers are written like money
        has_cents = texts.str.contains(_WITH_CENTS).all() and not texts.str.fullmatch(_LETTER_AND_NUMBER).all()
        return not (has_cents or texts.str.contains(_GROUPED).any())
    return bool(parse_dates(texts.head(1)).readable().any())  # 2024 Jan
