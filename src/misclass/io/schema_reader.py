"""Reading rows by a schema, so that each gets the values that it would have had in training."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from numbers import Real
from typing import NamedTuple

import numpy as np
import pandas as pd

from misclass._utils.arrays import Array
from misclass._utils.quoted_cells import CELLS_QUOTED, such_as
from misclass.errors import MisclassError, listing
from misclass.io.missing_codes import mask_codes, numbers_without_codes
from misclass.io.parsing.cells import DistinctCells, as_text, holds_text, tidy_categories
from misclass.io.parsing.dates import DateReadings, parse_dates, stored_utc_offset, years_of
from misclass.io.parsing.notation import AmbiguityError, Notation, NotationSettler
from misclass.io.parsing.numbers import COMMA, POINT, NumberReadings, parse_number_column
from misclass.io.parsing.units import DAYS, MINUTES_AND_SECONDS, PERCENT, is_currency
from misclass.io.schema import DATE, NUMERIC, ColumnSchema, Schema

# A stray is other text among numbers or dates. Up to this share of a column, strays count as missing values.
MAX_STRAY_SHARE = 0.05

# A bare number among percentages is a fraction, unless it is this many times their typical size.
PERCENT_POINTS_RATIO = 10

_LARGEST_FRACTION = 2  # a column whose numbers were typically larger did not hold fractions
_MIXED_DTYPES = ("object", "category")  # these can hold numbers beside text


class NoteTopic(NamedTuple):
    """What a note is about. Each topic has one note."""

    subject: str
    column: str | None = None


class ParsedColumn(NamedTuple):
    """A column of numbers or dates whose texts have been parsed under every convention."""

    cells: DistinctCells
    readings: NumberReadings | DateReadings


class ParsedChunk(NamedTuple):
    """Some rows by column, and the parsed form of those columns that need it."""

    raw: Mapping[str, pd.Series]
    parsed: dict[str, ParsedColumn]


@dataclass
class _ColumnTally:
    """What there is to say of one column of numbers or dates, in the rows so far."""

    stray_count: int = 0
    strays: dict[str, None] = field(default_factory=dict)  # the first few, in order
    years: set[int] = field(default_factory=set)  # what two-digit years were taken for
    currencies: dict[str, None] = field(default_factory=dict)  # in order
    bare_count: int = 0  # of the nonzero numbers without a sign, in a column of percentages
    oversized_count: int = 0  # those of them that are too large for fractions


@dataclass
class SchemaReader:
    """Types the columns of one table as a schema says, a chunk at a time.

    First `parse` each chunk. `convert` it as soon as the reader `is_sure`, or else after `finish`.

    Parameters
    ----------
    schema : Schema
        The columns to read, which must be given under exactly these names.
    notation : Notation or None
        The user's options for this table. None if the caller has no such options, so that no message suggests them.
    delimiter : str, optional
        The file's delimiter, if it is delimited text.
    in_memory : bool, default=False
        Whether the rows are a DataFrame's or a request's, rather than a file's.

    Attributes
    ----------
    assumptions : dict of NoteTopic to str
        What was assumed so far, in sentences.
    """

    schema: Schema
    notation: Notation | None = None
    delimiter: str | None = None
    in_memory: bool = False

    def __post_init__(self) -> None:
        self.settler = NotationSettler(self.schema, self.notation, self.delimiter, self.in_memory)
        self.assumptions: dict[NoteTopic, str] = {}
        self._guesses: dict[str, str] = {}  # by column
        self._tallies: dict[str, _ColumnTally] = {}
        self._row_count = 0

    @property
    def warnings(self) -> list[str]:
        """Which values were lost so far, and which may have been misread."""
        with_strays = [name for name, tally in self._tallies.items() if tally.stray_count]
        lost = [f"{self._describe_strays(name)}; such values count as missing." for name in with_strays]
        return [*lost, *self._guesses.values(), *self.settler.warnings.values()]

    @property
    def is_sure(self) -> bool:
        """Whether the rows so far can be converted, without waiting for later ones to settle or outnumber anything."""
        return not self.settler.awaits_proof and not any(map(self._refusal, self._tallies))

    def read(self, raw: Mapping[str, pd.Series]) -> dict[str, pd.Series]:
        """Type the columns of a whole table."""
        chunk = self.parse(raw)
        self.finish()
        return self.convert(chunk)

    def parse(self, raw: Mapping[str, pd.Series]) -> ParsedChunk:
        """Take in the next rows, as columns by name."""
        self._row_count += max(map(len, raw.values()), default=0)
        columns, parsed = {}, {}
        for name, column in raw.items():
            expected = self.schema.columns[name]
            column = mask_codes(column, self.schema.missing_codes.get(name, ()))
            if expected.is_empty:  # nothing was learned from it, so whatever it holds now changes nothing
                column = pd.Series(np.nan, column.index, "datetime64[us]" if expected.type == DATE else float)
            elif needs_parsing(column, expected):
                parsed[name] = self._parse_column(name, column)
            if expected.unit == PERCENT:
                self._count_bare_numbers(name, column, parsed.get(name))
            columns[name] = column
        return ParsedChunk(columns, parsed)

    def finish(self) -> None:
        """Refuse the table if, with all its rows seen, any column is still in doubt."""
        for name in self._tallies:
            if refusal := self._refusal(name):
                raise refusal
        self.settler.settle_all()

    def convert(self, chunk: ParsedChunk) -> dict[str, pd.Series]:
        """Give a chunk's columns with numbers, dates and categories in place of text."""
        columns = dict(chunk.raw)
        for name, column in chunk.raw.items():
            expected = self.schema.columns[name]
            if name in chunk.parsed:
                columns[name] = self.convert_column(name, column, chunk.parsed[name])
            elif expected.type not in (NUMERIC, DATE):
                columns[name] = self._as_categories(column, expected)
        return columns

    def convert_column(self, name: str, column: pd.Series, parsed: ParsedColumn) -> pd.Series:
        """Give one column's numbers or dates, under the convention that is settled for it."""
        cells, readings = parsed
        if isinstance(readings, NumberReadings):
            return self._as_numbers(name, column, cells, readings)
        return self._as_dates(name, column, cells, readings)

    def _parse_column(self, name: str, column: pd.Series) -> ParsedColumn:
        expected = self.schema.columns[name]
        tally = self._tallies.setdefault(name, _ColumnTally())
        readings: NumberReadings | DateReadings
        if expected.type == NUMERIC:
            texts = column.mask(_is_stored_number(column)) if column.dtype in _MIXED_DTYPES else column
            cells, readings = parse_number_column(texts, expected.missing)
            readings = readings.in_unit(expected.unit)
            is_stray = ~readings.readable()
            if not expected.unit:
                tally.currencies |= dict.fromkeys(filter(is_currency, readings.units.categories))
        else:
            cells = DistinctCells.of(column, expected.missing)
            readings = parse_dates(cells.texts, expected.serial_days)
            is_stray = ~readings.readable(self.settler.presumed_order(name))

        self.settler.observe(name, cells, readings)
        tally.stray_count += cells.rows_with(is_stray)
        if is_stray.any() and len(tally.strays) < CELLS_QUOTED:
            tally.strays |= dict.fromkeys(cells.texts[is_stray].head(CELLS_QUOTED))
        return ParsedColumn(cells, readings)

    def _count_bare_numbers(self, name: str, column: pd.Series, parsed: ParsedColumn | None) -> None:
        """Count the numbers that lack the percent sign which the column had in training."""
        sizes = np.abs(_stored_numbers(column))
        if parsed and isinstance(readings := parsed.readings, NumberReadings):
            bare = np.where(readings.units == PERCENT, np.nan, np.fmin(np.abs(readings.point), np.abs(readings.comma)))
            sizes = np.fmax(sizes, parsed.cells.for_each_row(bare))
        largest_fraction = PERCENT_POINTS_RATIO * (self.schema.columns[name].typical_size or np.inf)
        tally = self._tallies.setdefault(name, _ColumnTally())
        tally.bare_count += int(np.count_nonzero(sizes > 0))
        tally.oversized_count += int(np.count_nonzero(sizes > largest_fraction))

    def _refusal(self, name: str) -> MisclassError | None:
        """Say why a column would be refused if no more rows came."""
        tally = self._tallies[name]
        if tally.stray_count > MAX_STRAY_SHARE * self._row_count:
            return MisclassError(f"{self._describe_strays(name)}. Correct such cells, or leave them empty.")
        if len(tally.currencies) > 1:
            return mixed_units_error(name, list(tally.currencies))
        if tally.oversized_count > tally.bare_count / 2:
            return MisclassError(
                f"Column {name!r} had percent signs in training. Here it has numbers without one that are too large "
                "for fractions. Write 13.5% or 0.135, not 13.5."
            )
        return None

    def _describe_strays(self, name: str) -> str:
        tally = self._tallies[name]
        examples = list(tally.strays)[:CELLS_QUOTED]
        return describe_strays(name, self.schema.columns[name], tally.stray_count, examples)

    def _as_numbers(self, name: str, column: pd.Series, cells: DistinctCells, readings: NumberReadings) -> pd.Series:
        mark = self.settler.settle(name)
        if mark == COMMA or readings.proving(COMMA).any():
            self.assumptions[NoteTopic("decimal comma")] = "Numbers are read with a decimal comma."
        values = numbers_without_codes(readings, mark or POINT, self.schema.missing_codes.get(name, ()))
        if not readings.are_plain and PERCENT in readings.units.categories:
            values = np.where(readings.units == PERCENT, self._percent_factor(name) * values, values)
        elif note := _describe_unit(name, self.schema.columns[name].unit, readings):
            self.assumptions[NoteTopic("unit", name)] = note

        values = cells.for_each_row(values)
        if column.dtype in _MIXED_DTYPES:
            stored = _stored_numbers(column)
            values = np.where(np.isnan(stored), values, stored)
        return pd.Series(values, column.index)

    def _percent_factor(self, name: str) -> int:
        """Give 100 if training wrote 12% as 12, and otherwise 1, which leaves it 0.12."""
        expected = self.schema.columns[name]
        if expected.unit == PERCENT or expected.typical_size is None or not self.schema.is_settled:
            note = f"Percentages in column {name!r} are read as fractions: 12% is 0.12."
            self.assumptions[NoteTopic("unit", name)] = note
            return 1
        had_fractions = expected.typical_size <= _LARGEST_FRACTION
        self._guesses[name] = (
            f"Column {name!r} has percent signs, which it lacked in training. Its numbers there reached about "
            f"{expected.typical_size:g}, so 12% is read as {0.12 if had_fractions else 12}."
        )
        return 1 if had_fractions else 100

    def _as_dates(self, name: str, column: pd.Series, cells: DistinctCells, readings: DateReadings) -> pd.Series:
        order = self.settler.settle(name)
        if order and readings.is_numbers_only.any():
            self.assumptions[NoteTopic("order", name)] = f"Dates in column {name!r} are read {order}."

        values = readings.values(order, self.schema.columns[name].first_year)
        years = self._tallies.setdefault(name, _ColumnTally()).years
        years.update(np.unique(years_of(values[~readings.has_century])).tolist())
        if years:
            span = f"{min(years)} to {max(years)}" if len(years) > 1 else min(years)
            self.assumptions[NoteTopic("century", name)] = (
                f"Two-digit years in column {name!r} are read as {span}. If the century is wrong, write four digits."
            )
        times = pd.Series(cells.for_each_row(self._align_zones(name, values, readings)), column.index)
        return times.dt.tz_localize("UTC") if self.schema.columns[name].has_zone else times

    def _align_zones(self, name: str, times: Array, readings: DateReadings) -> Array:
        """Where only one side has a time zone, take the new times and those of training to be on the same clock."""
        expected = self.schema.columns[name]
        differs = (readings.has_zone != expected.has_zone) & ~np.isnat(times)
        if expected.has_zone is None or not differs.any():
            return times

        if expected.has_zone:
            hours, minutes = divmod(abs(expected.utc_offset), 60)
            zone = f"UTC{'-' if expected.utc_offset < 0 else '+'}{hours:02}:{minutes:02}"
            self._guesses[name] = (
                f"Column {name!r} has times without a time zone, although the training rows had one. They are taken "
                f"to be in {zone}, like those. Write the zone if it is another."
            )
            return np.where(differs, times - np.timedelta64(expected.utc_offset, "m"), times)

        clock_times = np.where(differs, times + readings.utc_offset.astype("timedelta64[m]"), times)
        if (clock_times != clock_times.astype("datetime64[D]"))[differs].any():  # a day is the same in any zone
            self._guesses[name] = (
                f"Column {name!r} has times with a time zone, although the training rows had none. The zone is "
                "ignored. If the training times were on another clock, convert these to it."
            )
        return clock_times

    def _as_categories(self, column: pd.Series, expected: ColumnSchema) -> pd.Series:
        if self.in_memory:
            return column if self.schema.keeps_text else tidy_categories(column, expected.real_values)
        categories = tidy_categories(as_text(column), expected.real_values)
        if self.schema.keeps_text:
            categories = categories.mask(column.isna())  # such a model tells a blank from a missing value
        return categories.astype("category")


def needs_parsing(column: pd.Series, expected: ColumnSchema) -> bool:
    """Tell whether a column that should hold numbers or dates is not yet stored as such."""
    if expected.type not in (NUMERIC, DATE):
        return False
    if column.dtype == "category" or holds_text(column):
        return True
    if expected.type == NUMERIC:
        return column.dtype.kind == "m" and expected.unit not in ("", DAYS)
    if column.dtype.kind in "iuf":  # 20240131, or a spreadsheet's 45322
        return True
    return expected.has_zone is not None and expected.has_zone == (stored_utc_offset(column) is None)


def mixed_units_error(name: str, units: list[str]) -> AmbiguityError:
    """Refuse a column whose numbers cannot be compared or added."""
    what = "currencies" if all(map(is_currency, units)) else "units"
    return AmbiguityError(f"Column {name!r} mixes {what} ({listing(units, 5)})", "Convert its numbers to one of them.")


def describe_strays(name: str, expected: ColumnSchema, count: int, examples: Iterable[str]) -> str:
    """Say which of a column's values could not be parsed, as the start of a sentence."""
    noun = "number" if expected.type == NUMERIC else "date"
    what = f"value that is not a {noun}" if count == 1 else f"values that are not {noun}s"
    if expected.unit not in ("", PERCENT):
        what += f" in {expected.unit!r}"
    return f"Column {name!r} has {count:,} {what} {such_as(examples)}"


def _describe_unit(name: str, unit: str, readings: NumberReadings) -> str | None:
    if readings.are_plain or not unit or unit == PERCENT or is_currency(unit):
        return None
    if unit == MINUTES_AND_SECONDS:
        return f"Durations in column {name!r} are read in days, and 12:30 as minutes and seconds."
    if unit == DAYS and set(readings.units.categories) - {"", DAYS}:
        return f"Durations and times of day in column {name!r} are read in days: 6:00 is 0.25."
    return f"Column {name!r} is read as numbers in the unit {unit!r}."


def _stored_numbers(column: pd.Series) -> Array:
    """Give the values that are stored as numbers, and NaN for the others."""
    if column.dtype.kind in "iuf":
        return column.to_numpy(float, na_value=np.nan)
    numbers = np.full(len(column), np.nan)
    if column.dtype in _MIXED_DTYPES:
        is_stored = _is_stored_number(column)
        numbers[is_stored] = column[is_stored].to_numpy(float)
    return numbers


def _is_stored_number(column: pd.Series) -> Array:
    """Find the numbers among texts, as a request may mix them. They have no notation."""
    return np.array([isinstance(value, Real | Decimal) for value in column.tolist()], bool)
