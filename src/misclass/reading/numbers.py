"""Numbers as people write them: `1,234.5`, `1.234,5`, `€ 12`, `(3)`, `12%`.

The patterns are joined from pieces, because pandas hands them to Arrow's RE2, which has no verbose mode.
"""

import re
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from misclass.arrays import Array
from misclass.reading.cells import DistinctCells, as_arrow

POINT = "."
COMMA = ","
DECIMAL_MARKS = (POINT, COMMA)
TRUTH_VALUES = {"True": "1", "TRUE": "1", "true": "1", "False": "0", "FALSE": "0", "false": "0"}
_FIRST_LOOK = 10  # cells
_PLAIN = re.compile(r"-?[0-9.]+(?:[eE][-+]?[0-9]+)?")
_OTHER_MARK = {POINT: COMMA, COMMA: POINT}
_THOUSANDS_POINT = r"[-+]?[1-9][0-9]{0,2}\.[0-9]{3}(?:[eE][-+]?[0-9]+)?"  # how a plain number can be ambiguous

_DOLLAR = r"(?:US|[ACR])?\$"  # $, US$, A$, C$, R$
_CURRENCY_CODE = "EUR|USD|GBP|CHF|JPY|CAD|AUD|INR|CNY|SEK|NOK|DKK|PLN"
_CURRENCY = rf"(?:{_DOLLAR}|[€£¥₹₩₽₺]|{_CURRENCY_CODE}|zł|kr\.?)"
_SPACE = "[ \N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}\N{THIN SPACE}]"
_APOSTROPHE = "['\N{RIGHT SINGLE QUOTATION MARK}]"
_TYPESET_MINUS = "[\N{MINUS SIGN}\N{EN DASH}]"
_FULL_WIDTH_CHARACTER = "[\N{FULLWIDTH EXCLAMATION MARK}-\N{FULLWIDTH TILDE}]"  # East Asian digits and signs


class _Substitution(NamedTuple):
    pattern: str
    replacement: str


# In this order, these leave only a sign, digits, points, commas and an exponent.
_TIDYING = [
    _Substitution(_TYPESET_MINUS, "-"),
    _Substitution(rf"^([-+(]?){_SPACE}*{_CURRENCY}{_SPACE}*", r"\1"),  # -$ 12 becomes -12
    _Substitution(rf"{_SPACE}*(?:{_CURRENCY}|%)(\)?)$", r"\1"),  # (12 €) becomes (12)
    _Substitution(r"^\((.*)\)$", r"-\1"),  # an accountant's (12) becomes -12
    _Substitution(r"^([\d.,]+)-$", r"-\1"),  # 12- becomes -12
    _Substitution(rf"(?:{_SPACE}|{_APOSTROPHE})(\d{{3}})", r"\1"),  # 1 234 and 1'234 become 1234
]


@dataclass
class Readings:
    """Some texts, read as numbers in both ways.

    Attributes
    ----------
    point, comma : ndarray of float
        Each text's value if the decimal mark is a point, and if it is a comma; NaN where it is then no number.
    are_plain : bool
        Whether all are as a program writes them, and so have neither a unit nor a mark between thousands.
    """

    point: Array
    comma: Array
    are_plain: bool = False

    def values(self, mark: str) -> Array:
        """Give the values under one decimal mark."""
        return self.point if mark == POINT else self.comma

    def preferring(self, mark: str) -> Array:
        """Give each text's only value, or its value under this mark if it has two."""
        values = self.values(mark)
        return np.where(np.isnan(values), self.values(_OTHER_MARK[mark]), values)

    def readable(self) -> Array:
        """Tell which texts are numbers under either mark."""
        return ~np.isnan(self.point) | ~np.isnan(self.comma)

    def readable_only_with(self, mark: str) -> Array:
        """Tell which texts are numbers under this mark and not under the other."""
        return ~np.isnan(self.values(mark)) & np.isnan(self.values(_OTHER_MARK[mark]))

    def ambiguous(self) -> Array:
        """Tell which texts are different numbers under the two marks, as 1.234 is."""
        return np.abs(self.point - self.comma) > 0  # unlike !=, this is false where a reading is NaN

    def evident_marks(self) -> set[str]:
        """Find the decimal marks that some text proves: the point, the comma, both or neither."""
        return {mark for mark in DECIMAL_MARKS if self.readable_only_with(mark).any()}


def has_thousands(texts: pd.Series, mark: str) -> bool:
    """Tell whether any of these numbers, which have this decimal mark, has the other one between thousands."""
    return bool(texts.str.contains(f"[0-9][{_OTHER_MARK[mark]}][0-9]{{3}}").any())


def read_numbers(texts: pd.Series) -> Readings:
    """Read each text with a decimal point and with a decimal comma. A percentage becomes a fraction."""
    plain_readings = read_plain_numbers(texts)
    if plain_readings is not None:
        return plain_readings

    is_full_width = texts.str.contains(_FULL_WIDTH_CHARACTER)
    if is_full_width.any():
        texts = texts.mask(is_full_width, texts.str.normalize("NFKC"))
    divisors = np.where(texts.str.contains("%", regex=False), 100.0, 1.0)
    for step in _TIDYING:
        texts = texts.str.replace(step.pattern, step.replacement, regex=True)

    return Readings(point=_read_with(POINT, texts) / divisors, comma=_read_with(COMMA, texts) / divisors)


def read_plain_numbers(texts: pd.Series) -> Readings | None:
    """Take a short cut, without the patterns, for a column that a program wrote. None if it does not apply."""
    # Arrow is called directly, because in a wide table pandas' overhead for each column is most of the time.
    cells = as_arrow(texts)
    try:
        values = _as_floats(cells)
    except pa.ArrowInvalid:
        return None

    has_point = np.asarray(pc.match_substring(cells, POINT), bool)
    if not has_point.any():
        return Readings(point=values, comma=values, are_plain=True)

    with_comma = np.where(has_point, np.nan, values)
    is_ambiguous = np.asarray(pc.match_substring_regex(cells, f"^{_THOUSANDS_POINT}$"), bool)
    if is_ambiguous.any():
        with_comma[is_ambiguous] = _as_floats(pc.replace_substring(cells.filter(is_ambiguous), POINT, ""))
    return Readings(point=values, comma=with_comma, are_plain=True)


def read_plain_column(column: pd.Series) -> tuple[DistinctCells, Readings] | None:
    """Read a column whose cells are all plain numbers or blank, without first finding its distinct texts.

    None if it has anything else, or nothing.
    """
    cells = _cells_if_plain_at_first(column)
    if cells is None:
        return None

    is_filled = _is_filled(cells)
    texts = column if is_filled.all() else column[is_filled]
    readings = read_plain_numbers(texts)
    if readings is None or texts.empty or np.isnan(readings.point).any():
        return None
    codes = np.where(is_filled, np.cumsum(is_filled) - 1, -1)
    return DistinctCells(texts, np.ones(len(texts), np.int64), codes), readings


def read_plain_fractions(column: pd.Series) -> Array | None:
    """Read a column of plain numbers and blanks in one way only, if its first cells prove the decimal point."""
    cells = _cells_if_plain_at_first(column)
    if cells is None or not any(map(_proves_point, _first_texts(cells))):
        return None

    is_filled = _is_filled(cells)
    try:
        values = _as_floats(cells if is_filled.all() else pc.if_else(is_filled, cells, None))
    except pa.ArrowInvalid:
        return None
    return None if np.isnan(values[is_filled]).any() else values


def _cells_if_plain_at_first(column: pd.Series) -> pa.Array | None:
    """Rule out most other columns by their first cells. Arrow would try every cell before it says so."""
    if not isinstance(column.dtype, pd.StringDtype):
        return None
    cells = as_arrow(column)
    return cells if all(map(_PLAIN.fullmatch, _first_texts(cells))) else None


def _first_texts(cells: pa.Array) -> list[str]:
    return [text for text in cells[:_FIRST_LOOK].to_pylist() if text]


def _proves_point(plain_number: str) -> bool:
    return POINT in plain_number and not re.fullmatch(_THOUSANDS_POINT, plain_number)


def _is_filled(cells: pa.Array) -> Array:
    return np.asarray(pc.binary_length(cells).to_numpy(zero_copy_only=False) > 0)


def _read_with(mark: str, texts: pd.Series) -> Array:
    """Read tidied texts with this decimal mark, and the other one between thousands."""
    numbers = texts.where(texts.str.fullmatch(_number_pattern(mark)))
    ungrouped = numbers.str.replace(_OTHER_MARK[mark], "")
    return _as_floats(pa.array(ungrouped.str.replace(mark, POINT).str.removeprefix("+"), pa.large_string()))


def _number_pattern(mark: str) -> str:
    decimal = f"[{mark}]"
    thousands = f"[{_OTHER_MARK[mark]}]"

    first_group = "[1-9][0-9]{0,2}"
    middle_group = thousands + "[0-9]{2,3}"  # of two digits in India: 12,34,567
    last_group = thousands + "[0-9]{3}"
    whole_number = f"(?:[0-9]+|{first_group}(?:{middle_group})*{last_group})"

    magnitude = f"(?:{whole_number}(?:{decimal}[0-9]*)?|{decimal}[0-9]+)"  # 12, 12., 12.5 or .5
    exponent = "(?:[eE][-+]?[0-9]+)"
    return f"[-+]?{magnitude}{exponent}?"


def _as_floats(texts: pa.Array) -> Array:
    """Convert texts in a programming language's notation; NaN where one is missing or infinite."""
    values = texts.cast(pa.float64()).to_numpy(zero_copy_only=False)
    return np.where(np.isfinite(values), values, np.nan)
