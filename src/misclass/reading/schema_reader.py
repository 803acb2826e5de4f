"""Reading new rows by a saved schema, so that each gets the values that it would have had in training."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from numbers import Real

import numpy as np
import pandas as pd

from misclass.arrays import Array
from misclass.errors import MisclassError
from misclass.reading.cells import DistinctCells, as_text, tidied
from misclass.reading.dates import DateReadings, read_dates, years_of
from misclass.reading.notation import (
    Notation,
    Topic,
    order_note,
)
from misclass.reading.numbers import COMMA, POINT, TRUTH_VALUES, Readings, read_numbers, read_plain_column
from misclass.reading.saved_notation import SavedNotation
from misclass.reading.schema import DATE, NUMERIC, ColumnSchema, Schema
from misclass.reading.type_inference import (
    EXAMPLES_SHOWN,
    MAX_STRAY_SHARE,
    century_note,
    holds_text,
    percent_note,
    strays_in_words,
)

_MAY_MIX = ("object", "category")  # numbers and text


@dataclass
class _Findings:
    """What there is to say of one column of numbers or dates, in the rows so far."""

    stray_count: int = 0
    strays: dict[str, None] = field(default_factory=dict)  # the first few, in order
    years: set[int] = field(default_factory=set)  # what two-digit years were taken for


@dataclass
class Surveyed:
    """Some rows whose numbers and dates have been parsed in every way that they can be read."""

    raw: Mapping[str, pd.Series]
    parsed: dict[str, tuple[DistinctCells, Readings | DateReadings]]


@dataclass
class SchemaReader:
    """Types the columns of one table as they were typed in training, a chunk at a time.

    `survey` each chunk. It can be `typed` as soon as the reader `is_sure`, or else after `finish`.

    Parameters
    ----------
    schema : Schema
        The columns to read, which must be given under exactly these names.
    notation : Notation, optional
        The user's word on this table.
    delimiter : str, optional
        The file's delimiter, if it is delimited text.
    in_memory : bool, default=False
        Whether the rows are a DataFrame's or a request's, rather than a file's.
    """

    schema: Schema
    notation: Notation = field(default_factory=Notation)
    delimiter: str | None = None
    in_memory: bool = False

    def __post_init__(self) -> None:
        self._notation = SavedNotation(self.schema, self.notation, self.delimiter, self.in_memory)
        self._findings: dict[str, _Findings] = {}
        self._notes: dict[Topic, str] = {}
        self._row_count = 0

    @property
    def notes(self) -> list[str]:
        """What was assumed so far, in sentences."""
        notes = [*self._notes.values(), *self.notes_on_strays]
        for name, findings in self._findings.items():
            if findings.years:
                notes.append(century_note(name, np.array(list(findings.years))))
        return notes + [f"Warning: {warning}" for warning in self._notation.warnings.values()]

    @property
    def notes_on_strays(self) -> list[str]:
        """Those of the notes that tell of values which were lost."""
        names = [name for name, findings in self._findings.items() if findings.stray_count]
        return [f"{self._strays_in_words(name)}; such values count as missing." for name in names]

    def read(self, raw: Mapping[str, pd.Series]) -> dict[str, pd.Series]:
        """Type the columns of a whole table."""
        surveyed = self.survey(raw)
        self.finish()
        return self.typed(surveyed)

    def survey(self, raw: Mapping[str, pd.Series]) -> Surveyed:
        """Take in the next rows, as columns by name."""
        self._row_count += max(map(len, raw.values()), default=0)
        parsed: dict[str, tuple[DistinctCells, Readings | DateReadings]] = {}
        for name, column in raw.items():
            expected = self.schema.columns[name]
            if not needs_parsing(column, expected):
                continue
            self._findings.setdefault(name, _Findings())
            if expected.type == NUMERIC:
                parsed[name] = self._survey_numbers(name, column)
            else:
                parsed[name] = self._survey_dates(name, column)
        return Surveyed(raw, parsed)

    @property
    def is_sure(self) -> bool:
        """Whether the rows so far can be typed, without waiting for later ones to settle or outnumber anything."""
        return not self._notation.awaits_proof and not any(map(self._has_too_many_strays, self._findings))

    def finish(self) -> None:
        """Refuse the table if, with all its rows seen, any column is still in doubt."""
        for name in self._findings:
            if self._has_too_many_strays(name):
                raise MisclassError(f"{self._strays_in_words(name)}. Correct such cells, or leave them empty.")
            self._notation.of(name)

    def typed(self, surveyed: Surveyed) -> dict[str, pd.Series]:
        """Give surveyed columns with numbers, dates and categories in place of text."""
        columns = dict(surveyed.raw)
        for name, column in surveyed.raw.items():
            expected = self.schema.columns[name]
            match surveyed.parsed.get(name):
                case cells, Readings() as readings:
                    columns[name] = pd.Series(self._numbers(name, column, cells, readings), column.index)
                case cells, DateReadings() as readings:
                    columns[name] = pd.Series(self._dates(name, cells, readings), column.index)
                case None if expected.type not in (NUMERIC, DATE):
                    columns[name] = self._categories(column, expected)
        return columns

    # Surveying

    def _survey_numbers(self, name: str, column: pd.Series) -> tuple[DistinctCells, Readings]:
        if column.dtype in _MAY_MIX:
            column = column.mask(_is_stored_number(column))
        cells, readings = read_plain_column(column) or _read_distinct(column, self.schema.columns[name].missing)

        self._notation.observe_numbers(name, cells, readings)
        if not (self.in_memory or readings.are_plain) and cells.texts.str.contains("%", regex=False).any():
            self._notes[Topic("percent", name)] = percent_note(name)
        self._count_strays(name, cells, ~readings.readable())
        return cells, readings

    def _survey_dates(self, name: str, column: pd.Series) -> tuple[DistinctCells, DateReadings]:
        expected = self.schema.columns[name]
        cells = DistinctCells.of(column, expected.missing)
        readings = read_dates(cells.texts, expected.serial_days)
        self._notation.observe_dates(name, cells, readings)
        self._count_strays(name, cells, ~readings.readable(self._notation.presumed_order(name)))
        return cells, readings

    def _count_strays(self, name: str, cells: DistinctCells, is_stray: Array) -> None:
        if is_stray.any():
            findings = self._findings[name]
            findings.stray_count += cells.rows_with(is_stray)
            if len(findings.strays) < EXAMPLES_SHOWN:
                findings.strays |= dict.fromkeys(cells.texts[is_stray].head(EXAMPLES_SHOWN))

    def _has_too_many_strays(self, name: str) -> bool:
        return self._findings[name].stray_count > MAX_STRAY_SHARE * self._row_count

    def _strays_in_words(self, name: str) -> str:
        findings = self._findings[name]
        expected = "numbers" if self.schema.columns[name].type == NUMERIC else "dates"
        return strays_in_words(name, findings.stray_count, list(findings.strays)[:EXAMPLES_SHOWN], expected)

    # Typing

    def _numbers(self, name: str, column: pd.Series, cells: DistinctCells, readings: Readings) -> Array:
        mark = self._notation.of(name)
        if mark == COMMA or readings.readable_only_with(COMMA).any():
            self._notes[Topic("decimal comma")] = "Numbers are read with a decimal comma."
        values = cells.for_each_row(readings.preferring(mark or POINT))
        if column.dtype in _MAY_MIX:
            is_stored = _is_stored_number(column)
            values[is_stored] = column[is_stored].to_numpy(float)
        return values

    def _dates(self, name: str, cells: DistinctCells, readings: DateReadings) -> Array:
        order = self._notation.of(name)
        if order:
            self._notes[Topic("order", name)] = order_note(name, order)
        values = readings.values(order, self.schema.columns[name].first_year)
        self._findings[name].years.update(np.unique(years_of(values[~readings.has_century])).tolist())
        return cells.for_each_row(values)

    def _categories(self, column: pd.Series, expected: ColumnSchema) -> pd.Series:
        if self.in_memory:
            return column if self.schema.keeps_text else tidied(column, expected.real_values)
        categories = tidied(as_text(column), expected.real_values)
        if self.schema.keeps_text:
            categories = categories.mask(column.isna())  # such a model tells a blank from a gap
        return categories.astype("category")


def needs_parsing(column: pd.Series, expected: ColumnSchema) -> bool:
    """Tell whether a column that should hold numbers or dates is not yet stored as such."""
    if expected.type not in (NUMERIC, DATE):
        return False
    is_coded_date = expected.type == DATE and column.dtype.kind in "iuf"  # 20240131, or a spreadsheet's 45322
    return is_coded_date or column.dtype == "category" or holds_text(column)


def _read_distinct(column: pd.Series, markers: tuple[str, ...]) -> tuple[DistinctCells, Readings]:
    cells = DistinctCells.of(column, markers)
    readings = read_numbers(cells.texts)
    return cells, readings if readings.readable().all() else read_numbers(cells.texts.replace(TRUTH_VALUES))


def _is_stored_number(column: pd.Series) -> Array:
    """Find the numbers among texts, as a request may mix them. They have no notation."""
    return np.array([isinstance(value, Real | Decimal) for value in column.tolist()], bool)
