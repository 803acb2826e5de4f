"""A column's own codes for a missing value, such as -9999 or the date 9999-12-31."""

import re
from collections.abc import Collection, Iterable, Mapping
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from misclass._utils.arrays import Array
from misclass._utils.names import find_columns, loose, text_of
from misclass._utils.spelling import option
from misclass.errors import MisclassError
from misclass.io.parsing.cells import as_text, cell_text
from misclass.io.parsing.dates import DAY_FIRST, MONTH_FIRST, parse_dates
from misclass.io.parsing.numbers import POINT, NumberReadings, parse_numbers
from misclass.io.parsing.units import PERCENT

MissingLike: TypeAlias = Mapping[Any, Any] | Iterable[str] | str
MissingCodes: TypeAlias = dict[str, tuple[str, ...]]

_ROWS_SEARCHED = 4000
_COLUMNS_NAMED = 10
_MOST_CODES = 3  # at each end of a column's values
_NINES = re.compile(r"-9|-?9+\d(?:\.9+)?")  # -9, 99, 998, -9999, 99.9
_USUAL_DAYS = (np.datetime64("1901-01-01").astype(float), np.datetime64("2999-01-01").astype(float))
# What it takes for a value that does not look like a code.
_LEAST_SHARE = 0.01
_LEAST_OTHER_VALUES = 10
_LEAST_GAP = 3  # times the range of the other values


def as_missing_codes(missing: MissingLike | None) -> MissingCodes:
    """Check the codes that the user states for columns.

    Examples
    --------
    >>> as_missing_codes(["age=-999,-1", "town=unknown"]), as_missing_codes({"age": -999})
    ({'age': ('-999', '-1'), 'town': ('unknown',)}, {'age': ('-999',)})
    """
    if missing is None or isinstance(missing, Mapping):
        pairs = list((missing or {}).items())
    else:
        texts = missing if pd.api.types.is_list_like(missing) else [missing]
        pairs = [str(text).rpartition("=")[::2] for text in texts]

    codes: MissingCodes = {}
    for name, values in pairs:
        listed = values if pd.api.types.is_list_like(values) else cell_text(values).split(",")
        spelled = tuple(filter(None, (cell_text(value).strip() for value in listed)))
        if not (column := str(name).strip()) or not spelled:
            example = option("missing", {"age": "-999,-1"})
            raise MisclassError(f"Codes for a missing value need a column and at least one code, as in {example}.")
        codes[column] = tuple(dict.fromkeys(codes.get(column, ()) + spelled))
    return codes


def codes_by_column(missing: MissingLike | None, columns: Collection[str]) -> MissingCodes:
    """Give the user's codes under the table's own spelling of the names, or refuse the names that it lacks."""
    codes, names = as_missing_codes(missing), list(columns)
    column_positions = find_columns(codes, names, "by the codes for missing values")
    return {names[position]: of_column for position, of_column in zip(column_positions, codes.values(), strict=True)}


def mask_codes(column: pd.Series, codes: Collection[str]) -> pd.Series:
    """Make missing the values that are surely a code: the same text, the same number or a time on the same day.

    Whether ``999,000`` or ``999A`` is the number 999 depends on its column, so `numbers_without_codes` decides that.
    """
    if not codes:
        return column
    row_codes, distinct = pd.factorize(column)
    texts = as_text(pd.Series(distinct))
    code_texts = pd.Series(list(codes), dtype="str")
    is_code = texts.map(loose).isin(code_texts.map(loose)).to_numpy(copy=True)

    if column.dtype.kind not in "iuf":
        readings = parse_numbers(texts)
        is_code |= _equal_a_code(readings, POINT, codes)
        is_text = np.array([isinstance(value, str | bytes) for value in distinct], bool)
        is_code &= ~(is_text & readings.ambiguous()) | texts.isin(codes).to_numpy()
    if column.dtype.kind != "f" and (code_dates := parse_dates(code_texts)).readable().any():
        dates = parse_dates(texts)
        for order in (DAY_FIRST, MONTH_FIRST):
            is_code |= np.isin(dates.days(order), code_dates.days(order)[code_dates.readable()])

    is_masked = np.append(is_code, False)[row_codes]
    return column.mask(is_masked) if is_masked.any() else column


def numbers_without_codes(readings: NumberReadings, mark: str, codes: Collection[str]) -> Array:
    """Give a column's numbers under its settled decimal mark, with NaN for those that are a code."""
    values = readings.preferring(mark)
    return np.where(_equal_a_code(readings, mark, codes), np.nan, values) if codes else values


def _equal_a_code(readings: NumberReadings, mark: str, codes: Collection[str]) -> Array:
    numbers = parse_numbers(pd.Series(list(codes), dtype="str")).point
    values = readings.preferring(mark)
    return np.where(readings.units == PERCENT, np.isin(values, numbers / 100), np.isin(values, numbers))


def warn_of_codes(frame: pd.DataFrame, unused: Collection[str] = ()) -> list[str]:
    """Name the columns of a typed table in which a repeated value lies far apart from all the others."""
    sample = frame.iloc[:: len(frame) // _ROWS_SEARCHED + 1]
    sentences = []
    for name, column in sample.items():
        holds_dates = column.dtype.kind == "M"
        if str(name) in unused or not (holds_dates or column.dtype.kind in "iuf"):
            continue
        if holds_dates:
            values = column.dropna().dt.tz_localize(None).to_numpy("datetime64[D]").astype(float)
        else:
            values = column.to_numpy(float, na_value=np.nan)
        if codes := _find_codes(values[np.isfinite(values)], holds_dates):
            spelled = [str(np.datetime64(int(code), "D")) if holds_dates else text_of(code) for code in codes]
            sentences.append(
                f"Column {str(name)!r} has {' or '.join(spelled)} in {np.isin(values, codes).sum() / len(sample):.1%} "
                "of the rows, far from its other values. If that stands for no value, give "
                f"{option('missing', {str(name): ','.join(spelled)})}."
            )
    if len(sentences) > _COLUMNS_NAMED:
        sentences[_COLUMNS_NAMED:] = [f"{len(sentences) - _COLUMNS_NAMED:,} more columns may have such codes."]
    return sentences


def _find_codes(values: Array, are_days: bool) -> list[float]:
    distinct, counts = np.unique(values, return_counts=True)
    if len(distinct) < 3 or max(counts[0], counts[-1]) < 2:
        return []

    def looks_like_code(value: float) -> bool:
        return not _USUAL_DAYS[0] < value < _USUAL_DAYS[1] if are_days else bool(_NINES.fullmatch(text_of(value)))

    codes: list[float] = []
    for step in (1, -1):  # from the lowest values inwards, and then from the highest
        ordered, sizes = distinct[::step], counts[::step]
        far_end = -2 if looks_like_code(ordered[-1]) and len(ordered) > _MOST_CODES + 2 else -1
        for n_codes in range(min(_MOST_CODES, len(ordered) - 2), 0, -1):
            gap = abs(ordered[n_codes] - ordered[n_codes - 1])
            span = abs(ordered[far_end] - ordered[n_codes])
            if all(map(looks_like_code, ordered[:n_codes])):
                is_only_negative = not are_days and ordered[n_codes - 1] < 0 <= ordered[n_codes]
                stands_apart = sizes[:n_codes].sum() > 1 and (gap > span or is_only_negative)
            else:
                is_common = sizes[:n_codes].min() >= max(3, _LEAST_SHARE * len(values))
                stands_apart = is_common and len(ordered) - n_codes >= _LEAST_OTHER_VALUES and gap > _LEAST_GAP * span
            if stands_apart:
                codes += ordered[:n_codes].tolist()
                break
    return codes
