"""Numbers as people write them: `1,234.5`, `1.234,5`, `€ 12`, `(3)`, `12%`, `57 km`, `1:30:00`.

The patterns are joined from pieces, because they are for Arrow's RE2, which has no verbose mode.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from misclass._utils.arrays import Array
from misclass.io.parsing.cells import DistinctCells, as_arrow
from misclass.io.parsing.durations import MAY_BE_DURATION, parse_duration
from misclass.io.parsing.units import MAY_BE_CURRENCY, PERCENT, conversion_factor, is_known, parse_affix

POINT = "."
COMMA = ","
DECIMAL_MARKS = (POINT, COMMA)
TRUTH_VALUES = {"True": "1", "TRUE": "1", "true": "1", "False": "0", "FALSE": "0", "false": "0"}
_FIRST_LOOK = 10  # cells
_PLAIN = re.compile(r"-?[0-9.]+(?:[eE][-+]?[0-9]+)?")
_NO_UNIT = pd.CategoricalDtype([""])
_OTHER_MARK = {POINT: COMMA, COMMA: POINT}
_THOUSANDS_POINT = r"[-+]?[1-9][0-9]{0,2}\.[0-9]{3}"  # how a plain number can be ambiguous

_SPACE = "[ \N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}\N{THIN SPACE}]"
_APOSTROPHE = "['\N{RIGHT SINGLE QUOTATION MARK}]"
_TYPESET_MINUS = "[\N{MINUS SIGN}\N{EN DASH}]"
_FULL_WIDTH_CHARACTER = "[\N{FULLWIDTH EXCLAMATION MARK}-\N{FULLWIDTH TILDE}]"  # East Asian digits and signs


_SUBSTITUTIONS = {
    _TYPESET_MINUS: "-",
    rf"^({MAY_BE_CURRENCY}\.?){_SPACE}*-\?*$": r"\1 0",  # an accountant's $ - is zero
    rf"^-\?*{_SPACE}*({MAY_BE_CURRENCY}\.?)$": r"0 \1",
    r"([0-9][.,])--?([^0-9]*)$": r"\1\2",  # 12,- and 12/- are whole amounts, and not negative
    r"([0-9])/-$": r"\1",
}
_GROUP_GAP = f"(?:{_SPACE}|{_APOSTROPHE})"  # 1 234 and 1'234
_PARTS = (
    r"^(?P<before>[^0-9]*[A-Za-z]/?\.|[^0-9]*?)"  # the point in Rs.500 is not a decimal mark
    rf"(?P<digits>[.,]?[0-9](?:[0-9.,]|{_GROUP_GAP}[0-9]{{3}})*(?:[eE][-+]?[0-9]+)?)"
    r"(?P<after>[^0-9]*| [a-z]{1,2}[23])$"  # 85 m2
)


@dataclass
class NumberReadings:
    """Some texts, read as numbers in both ways.

    Attributes
    ----------
    point, comma : ndarray of float
        Each text's value if the decimal mark is a point, and if it is a comma; NaN where it is then no number.
    units : Categorical
        The name of each text's unit, which is empty for a bare number.
    are_plain : bool
        Whether all are as a program writes them, and so have neither a unit nor a mark between thousands.
    """

    point: Array
    comma: Array
    units: pd.Categorical
    are_plain: bool = False

    CONVENTIONS: ClassVar = DECIMAL_MARKS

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

    def proving(self, mark: str) -> Array:
        """Tell which texts are numbers under this mark and not under the other."""
        return ~np.isnan(self.values(mark)) & np.isnan(self.values(_OTHER_MARK[mark]))

    def ambiguous(self) -> Array:
        """Tell which texts are different numbers under the two marks, as 1.234 is."""
        return np.abs(self.point - self.comma) > 0  # unlike !=, this is false where a reading is NaN

    def evident_marks(self) -> set[str]:
        """Find the decimal marks that some text proves: the point, the comma, both or neither."""
        return {mark for mark in DECIMAL_MARKS if self.proving(mark).any()}

    def in_unit(self, unit: str) -> Self:
        """Convert the numbers to one unit. A text whose unit cannot be converted is then no number."""
        if self.are_plain:
            return self
        return self.scaled({name: conversion_factor(name, unit) for name in self.units.categories})

    def scaled(self, factor_by_unit: dict[str, float]) -> Self:
        """Multiply the numbers that have one of these units."""
        factors = np.array([factor_by_unit.get(name, 1) for name in self.units.categories], float)[self.units.codes]
        return replace(self, point=self.point * factors, comma=self.comma * factors)


def has_thousands(texts: pd.Series, mark: str) -> bool:
    """Tell whether any of these numbers, which have this decimal mark, has the other one between thousands."""
    return bool(texts.str.contains(f"[0-9][{_OTHER_MARK[mark]}][0-9]{{3}}").any())


def parse_number_column(column: pd.Series, own_markers: Sequence[str] = ()) -> tuple[DistinctCells, NumberReadings]:
    """Parse a column that is known to hold numbers, in any unit. True and false are 1 and 0 there."""
    if plain := parse_plain_column(column):
        return plain
    cells = DistinctCells.of(column, own_markers)
    readings = parse_quantities(cells.texts)
    return cells, readings if readings.readable().all() else parse_quantities(cells.texts.replace(TRUTH_VALUES))


def parse_numbers(texts: pd.Series) -> NumberReadings:
    """Parse texts as `parse_quantities` does, but take only a known unit for one: `5 km`, and not `5 apples`."""
    readings = parse_quantities(texts)
    return readings.scaled({unit: np.nan for unit in readings.units.categories if unit and not is_known(unit)})


def parse_quantities(texts: pd.Series) -> NumberReadings:
    """Read each text with a decimal point and with a decimal comma, and take any word beside it for its unit.

    A percentage becomes a fraction, and a duration of several numbers becomes days.
    """
    if plain := _parse_plain(as_arrow(texts)):
        return plain

    cells = as_arrow(texts).fill_null("")
    is_full_width = pc.match_substring_regex(cells, _FULL_WIDTH_CHARACTER)
    if pc.any(is_full_width).as_py():
        cells = pc.if_else(is_full_width, pc.utf8_normalize(cells, "NFKC"), cells)
    if pc.any(pc.match_substring_regex(cells, f"-[^0-9]*$|{_TYPESET_MINUS}")).as_py():  # all substitutions need one
        for pattern, replacement in _SUBSTITUTIONS.items():
            cells = pc.replace_substring_regex(cells, pattern, replacement)

    before, digits, after = (part.fill_null("") for part in pc.extract_regex(cells, _PARTS).flatten())
    factors, units = _parse_affixes(before, after)
    divisors = np.where(units == PERCENT, 100, 1)
    ungapped = pc.replace_substring_regex(digits, _GROUP_GAP, "")
    point, comma = (_parse_with(mark, ungapped) * factors / divisors for mark in DECIMAL_MARKS)

    may_be_duration = np.asarray(pc.match_substring_regex(cells, MAY_BE_DURATION), bool)
    for index, text in zip(np.flatnonzero(may_be_duration), cells.filter(may_be_duration).to_pylist(), strict=True):
        days, unit = parse_duration(text)
        if np.isfinite(days):
            point[index] = comma[index] = days
            units[index] = unit
    units[np.isnan(point) & np.isnan(comma)] = ""
    return NumberReadings(point, comma, pd.Categorical(units))


def _parse_affixes(before: pa.Array, after: pa.Array) -> tuple[Array, Array]:
    """Give each number's factor and unit. A column has few distinct affixes, and each is parsed once."""
    pairs = pc.binary_join_element_wise(before, after, pa.scalar("0", before.type)).dictionary_encode()
    affixes = [parse_affix(*pair.split("0")) for pair in pairs.dictionary.to_pylist()]
    codes = pairs.indices.to_numpy()
    factors = np.array([affix.factor for affix in affixes], float)
    return factors[codes], np.array([affix.unit for affix in affixes], object)[codes]


def parse_plain_column(column: pd.Series) -> tuple[DistinctCells, NumberReadings] | None:
    """Parse a column of plain numbers and blanks, which is quicker than finding its distinct texts. Else None."""
    if not isinstance(column.dtype, pd.StringDtype):
        return None
    cells = as_arrow(column)
    is_filled = pc.binary_length(cells).to_numpy(zero_copy_only=False) > 0
    readings = _parse_plain(cells if is_filled.all() else cells.filter(is_filled))
    if readings is None or not is_filled.any() or np.isnan(readings.point).any():
        return None
    texts = column if is_filled.all() else column[is_filled]
    codes = np.where(is_filled, np.cumsum(is_filled) - 1, -1)
    return DistinctCells(texts, np.ones(len(texts), np.int64), codes), readings


def _parse_plain(texts: pa.Array) -> NumberReadings | None:
    """Parse numbers as a program writes them, without the patterns. None if any text is not such a number."""
    # Arrow is called directly, because in a wide table pandas' overhead for each column is most of the time.
    if not all(_PLAIN.fullmatch(text) for text in texts[:_FIRST_LOOK].to_pylist() if text):
        return None  # Arrow would try every text before it says so
    try:
        values = _as_floats(texts)
    except pa.ArrowInvalid:
        return None

    point_positions = pc.find_substring(texts, POINT).to_numpy(zero_copy_only=False)
    with_comma = np.where(point_positions >= 0, np.nan, values)
    lengths = pc.binary_length(texts).to_numpy(zero_copy_only=False)
    is_ambiguous = (point_positions > 0) & (lengths - point_positions == len(".000"))
    if is_ambiguous.any():
        is_ambiguous[is_ambiguous] = pc.match_substring_regex(texts.filter(is_ambiguous), f"^{_THOUSANDS_POINT}$")
        with_comma[is_ambiguous] = np.round(1000 * values[is_ambiguous])
    no_units = pd.Categorical.from_codes(np.zeros(len(values), np.int8), dtype=_NO_UNIT, validate=False)
    return NumberReadings(values, with_comma, no_units, are_plain=True)


def _parse_with(mark: str, texts: pa.Array) -> Array:
    """Read unsigned digits with this decimal mark, and the other one between thousands."""
    numbers = pc.if_else(pc.match_substring_regex(texts, f"^{_number_pattern(mark)}$"), texts, None)
    return _as_floats(pc.replace_substring(pc.replace_substring(numbers, _OTHER_MARK[mark], ""), mark, POINT))


def _number_pattern(mark: str) -> str:
    decimal = f"[{mark}]"
    thousands = f"[{_OTHER_MARK[mark]}]"

    first_group = "[1-9][0-9]{0,2}"
    middle_group = thousands + "[0-9]{2,3}"  # of two digits in India: 12,34,567
    last_group = thousands + "[0-9]{3}"
    grouped = f"{first_group}(?:{middle_group})*{last_group}(?:{decimal}[0-9]*)?"

    ungrouped = f"(?:[0-9]+(?:{decimal}[0-9]*)?|{decimal}[0-9]+)"  # 12, 12., 12.5 or .5
    exponent = "(?:[eE][-+]?[0-9]+)"
    return f"(?:{grouped}|{ungrouped}{exponent}?)"


def _as_floats(texts: pa.Array) -> Array:
    """Convert texts in a programming language's notation; NaN where one is missing or infinite."""
    values = texts.cast(pa.float64()).to_numpy(zero_copy_only=False)
    return np.where(np.isfinite(values), values, np.nan)


def typical_size(values: Array) -> float | None:
    """Give the magnitude that nine in ten nonzero values stay below, to two digits. None if there are none."""
    sizes = np.abs(values[:: len(values) // 10_000 + 1])
    sizes = np.sort(sizes[sizes > 0])
    return float(f"{sizes[int(0.9 * len(sizes))]:.2g}") if len(sizes) else None
