"""Deciding what the text in each column of a training table means, and saying so."""

import shlex
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from misclass.arrays import Array
from misclass.errors import MisclassError, listing
from misclass.reading.cells import DistinctCells, as_arrow, as_text, is_missing, tidied
from misclass.reading.dates import (
    YEAR_FIRST,
    DateReadings,
    is_serial_day,
    likeliest_century,
    read_dates,
    years_of,
)
from misclass.reading.lookalikes import are_codes
from misclass.reading.notation import DoubtError, Notation, NotationFinder, Topic
from misclass.reading.numbers import (
    COMMA,
    POINT,
    TRUTH_VALUES,
    Readings,
    has_thousands,
    read_numbers,
    read_plain_column,
    read_plain_fractions,
    read_plain_numbers,
)
from misclass.reading.schema import CATEGORICAL, DATE, NUMERIC, TEXT, ColumnSchema, Schema

AS_WRITTEN = "as written"  # in place of a type

# A stray is other text among numbers or dates. Up to this share of a column, strays count as missing values.
MAX_STRAY_SHARE = 0.05
EXAMPLES_SHOWN = 3
_MOST_MARKERS = 1000  # of a column's strays, this many are remembered as its markers of a missing value
_SAMPLE_ROWS = 200
_DIGIT = "[0-9\N{FULLWIDTH DIGIT ZERO}-\N{FULLWIDTH DIGIT NINE}]"
_LEADING_ZERO = r"^0\d+$"
_FIRST_COMPACT_DATE = 19000000
_COMPACT_DATE = r"(?:19|20)\d{6}"


class _Numbers(NamedTuple):
    """A column of numbers whose decimal mark is not yet settled."""

    cells: DistinctCells
    readings: Readings


class _Dates(NamedTuple):
    """A column of dates whose order of day and month is not yet settled."""

    cells: DistinctCells
    readings: DateReadings
    serial_days: bool = False


@dataclass
class Interpreter:
    """Types the columns of one whole table, and remembers how.

    Parameters
    ----------
    notation : Notation, optional
        The user's word on what the table leaves ambiguous.
    delimiter : str, optional
        The file's delimiter, if it is delimited text.
    kinds : dict of str to str, optional
        The user's word on the types of some columns, or `AS_WRITTEN`. The types of the others are inferred.
    in_memory : bool, default=False
        Whether the table is a program's rather than a file's. Its categories are then meant as they are, ``NA``
        included, and a column whose notation is in doubt stays categorical, since there is no option to ask for.
    """

    notation: Notation = field(default_factory=Notation)
    delimiter: str | None = None
    kinds: dict[str, str] = field(default_factory=dict)
    in_memory: bool = False

    def __post_init__(self) -> None:
        self._notes: dict[Topic, str] = {}
        self._notation_finder = NotationFinder(self.notation, self.delimiter, self._notes)
        self._columns: dict[str, ColumnSchema] = {}

    @property
    def notes(self) -> list[str]:
        """What was assumed, in sentences."""
        return list(self._notes.values())

    def notes_on(self, names: Collection[str]) -> list[str]:
        """Give the notes on some of the columns."""
        return [note for topic, note in self._notes.items() if topic.column in names]

    @property
    def schema(self) -> Schema:
        """The columns whose type was stated, and those of numbers or dates that were text."""
        delimiter = None if self.in_memory else self.delimiter
        return Schema(dict(self._columns), delimiter, self.notation.decimal, self.notation.dates)

    def typed(self, raw: pd.DataFrame) -> pd.DataFrame:
        """Type the table.

        Parameters
        ----------
        raw : DataFrame
            All the rows, as the file's format gives them.

        Returns
        -------
        DataFrame
            The same rows and columns, with numbers, dates and categories in place of text.
        """
        return pd.DataFrame(self.typed_columns(dict(raw.items())), index=raw.index)

    def typed_columns(self, raw: Mapping[str, pd.Series]) -> dict[str, pd.Series]:
        """Type the table's columns. One that needs no change comes back itself."""
        # Every column is surveyed before any is parsed, because one column may settle the notation of another.
        surveyed = {name: self._survey(name, column) for name, column in raw.items()}
        return {name: self._parsed(name, column, raw[name]) for name, column in surveyed.items()}

    def _survey(self, name: str, column: pd.Series) -> pd.Series | _Numbers | _Dates:
        """Decide what a column holds. Unless that is numbers or dates written as text, it comes back finished."""
        kind = self.kinds.get(name)
        if kind == AS_WRITTEN:
            return as_text(column)
        if kind in (CATEGORICAL, TEXT):
            self._columns[name] = ColumnSchema(kind)
            return self._as_categories(column if holds_text(column) else _without_order(column))
        if kind == NUMERIC:
            return self._stated_numbers(column)
        if kind == DATE:
            return self._stated_dates(name, column)

        if isinstance(column.dtype, pd.CategoricalDtype):
            return self._as_categories(column)
        if not holds_text(column):
            return column  # its type is stored
        if not self.in_memory and (fractions := read_plain_fractions(column)) is not None:
            self._notation_finder.observe_marks({POINT})
            self._columns[name] = ColumnSchema(NUMERIC, decimal=POINT)
            return pd.Series(fractions, column.index, copy=False)
        return self._infer(name, column)

    def _stated_numbers(self, column: pd.Series) -> pd.Series | _Numbers:
        if column.dtype.kind in "iufm":
            return column
        cells = DistinctCells.of(column)
        return self._as_numbers(cells, read_numbers(cells.texts.replace(TRUTH_VALUES)))

    def _stated_dates(self, name: str, column: pd.Series) -> pd.Series | _Dates:
        if column.dtype.kind == "M" or isinstance(column.dtype, pd.PeriodDtype):
            return column
        cells = DistinctCells.of(column)
        serial_days = any(map(is_serial_day, cells.texts.tolist()))
        if serial_days:
            self._notes[Topic("serial days", name)] = (
                f"Numbers in column {name!r} are read as a spreadsheet's dates: 45322 is 2024-01-31."
            )
        return self._as_dates(_Dates(cells, read_dates(cells.texts, serial_days), serial_days))

    def _infer(self, name: str, column: pd.Series) -> pd.Series | _Numbers | _Dates:
        """Take a column for numbers or dates if nearly all its values are such, and else for categories."""
        plain: Readings | None
        if read := read_plain_column(column):
            cells, plain = read
        else:
            cells = DistinctCells.of(column)
            plain = read_plain_numbers(cells.texts)
        if (plain is None and _is_plainly_words(cells)) or (self.in_memory and cells.texts.empty):
            return self._as_categories(column)
        has_fractions = plain is not None and POINT in plain.evident_marks()
        if not has_fractions and _has_leading_zeros(cells.texts):
            if not self.in_memory:
                self._notes[Topic("kind", name)] = f"Column {name!r} has leading zeros, so it is read as categories."
            return self._as_categories(column)

        strays_allowed = MAX_STRAY_SHARE * cells.filled_rows
        readings = plain or read_numbers(cells.texts)
        is_number = readings.readable()
        if cells.rows_with(~is_number) <= strays_allowed:
            self._note_inferred_numbers(name, cells, readings)
            return self._as_numbers(cells, readings)

        dates = read_dates(cells.texts)
        is_date = dates.readable(self.notation.dates)
        if cells.rows_with(~is_date) <= strays_allowed:
            if not are_codes(dates, cells.counts, self.notation.dates):
                return self._as_dates(_Dates(cells, dates))
            self._note_codes(name, cells.first(is_date))
            return self._as_categories(column)

        is_other_text = ~(is_number | is_date)
        if cells.rows_with(~dates.readable(YEAR_FIRST)) <= strays_allowed:
            self._note_codes(name, cells.first(~is_date), "--dates year-first")
        elif cells.rows_with(is_other_text) < cells.filled_rows / 2:
            self._note_mixture(name, cells, is_number, is_date)
        return self._as_categories(column)

    def _note_inferred_numbers(self, name: str, cells: DistinctCells, readings: Readings) -> None:
        if self.in_memory:
            self._notes[Topic("kind", name)] = (
                f"Column {name!r} holds numbers as text, and is read as numbers. "
                f"If they are codes, give {self._option(name, CATEGORICAL)}."
            )
        elif (readings.point > _FIRST_COMPACT_DATE).all() and _are_compact_dates(cells.texts):
            self._notes[Topic("kind", name)] = (
                f"Column {name!r} is read as numbers. If {cells.texts.iloc[0]} is a date, "
                f"give {self._option(name, DATE)}."
            )

    def _note_codes(self, name: str, example: str, option: str | None = None) -> None:
        if option and self.in_memory:
            return  # which has no such option
        self._notes[Topic("kind", name)] = (
            f"Column {name!r} looks like codes, so it is read as categories. If {example!r} is a date, "
            f"give {option or self._option(name, DATE)}."
        )

    def _note_mixture(self, name: str, cells: DistinctCells, is_number: Array, is_date: Array) -> None:
        is_numeric = cells.rows_with(is_number) >= cells.rows_with(is_date)
        examples = listing(cells.texts[~is_number if is_numeric else ~is_date], EXAMPLES_SHOWN)
        self._notes[Topic("kind", name)] = (
            f"Column {name!r} mixes numbers or dates with other text ({examples}), so it is read as categories. "
            f"To count that text as missing, give {self._option(name, NUMERIC if is_numeric else DATE)}."
        )

    def _option(self, name: str, type_name: str) -> str:
        """Write how the user states a column's type."""
        if self.in_memory:
            return f"types={{{name!r}: {type_name!r}}}"
        return f"--type {shlex.quote(f'{name}={type_name}')}"

    def _as_categories(self, column: pd.Series) -> pd.Series:
        if self.in_memory:
            return tidied(column)
        if column.dtype == "category":  # its categories are declared, so none is a missing value
            return as_text(column).astype("category")
        texts = as_text(column)
        return texts.mask(is_missing(texts)).astype("category")

    def _as_numbers(self, cells: DistinctCells, readings: Readings) -> _Numbers:
        self._notation_finder.observe_marks(readings.evident_marks())
        return _Numbers(cells, readings)

    def _as_dates(self, dates: _Dates) -> _Dates:
        self._notation_finder.observe_dates(dates.readings)
        return dates

    def _parsed(self, name: str, column: pd.Series | _Numbers | _Dates, raw: pd.Series) -> pd.Series:
        try:
            if isinstance(column, _Numbers):
                return pd.Series(self._parse_numbers(name, column), raw.index)
            if isinstance(column, _Dates):
                return pd.Series(self._parse_dates(name, column), raw.index)
        except DoubtError as doubt:
            if self.in_memory:
                return self._in_doubt(name, raw, doubt)
            if name in self.kinds:
                raise
            raise MisclassError(f"{doubt} If it holds codes, give {self._option(name, CATEGORICAL)}.") from None
        return column

    def _in_doubt(self, name: str, column: pd.Series, doubt: DoubtError) -> pd.Series:
        if name in self.kinds:
            raise doubt.in_memory() from None
        self._notes[Topic("kind", name)] = f"{doubt.cause}, so it is read as categories. Convert it if it is not."
        return self._as_categories(column)

    def _parse_numbers(self, name: str, column: _Numbers) -> Array:
        cells = column.cells
        mark = self._notation_finder.decimal_mark(name, cells.texts, column.readings)
        values = column.readings.preferring(mark or POINT)

        if not column.readings.are_plain and cells.texts.str.contains("%", regex=False).any():
            self._notes[Topic("percent", name)] = percent_note(name)
        markers = self._strays_as_markers(name, cells, np.isnan(values), expected="numbers")
        may_be_grouped = mark == COMMA or not column.readings.are_plain
        is_grouped = mark is not None and may_be_grouped and has_thousands(cells.texts, mark)
        self._columns[name] = ColumnSchema(NUMERIC, decimal=mark, has_thousands=is_grouped, missing=markers)
        return cells.for_each_row(values)

    def _parse_dates(self, name: str, column: _Dates) -> Array:
        cells, readings, serial_days = column
        order = self._notation_finder.date_order(name, cells.texts, readings)
        schema = ColumnSchema(DATE, date_order=order, serial_days=serial_days)

        two_digit_years = years_of(readings.values(order, first_year=2000)[~readings.has_century])
        if len(two_digit_years):
            schema = replace(schema, first_year=likeliest_century(two_digit_years))
        values = readings.values(order, schema.first_year)
        if len(two_digit_years):
            self._notes[Topic("century", name)] = century_note(name, years_of(values[~readings.has_century]))

        markers = self._strays_as_markers(name, cells, np.isnat(values), expected="dates")
        self._columns[name] = replace(schema, missing=markers)
        return cells.for_each_row(values)

    def _strays_as_markers(self, name: str, cells: DistinctCells, is_stray: Array, expected: str) -> tuple[str, ...]:
        """Note the texts that could not be parsed, and give the commonest of them."""
        if not is_stray.any():
            return ()
        problem = strays_in_words(name, cells.rows_with(is_stray), cells.texts[is_stray], expected)
        if is_stray.all():
            raise MisclassError(f"{problem}, and no other values. Correct the cells, or give it another type.")
        self._notes[Topic("strays", name)] = f"{problem}; such values count as missing."

        commonest_first = np.argsort(-cells.counts[is_stray], kind="stable")
        return tuple(cells.texts[is_stray].iloc[commonest_first[:_MOST_MARKERS]].str.lower())


def holds_text(column: pd.Series) -> bool:
    """Tell whether any of a column's values are text, and none are containers."""
    if isinstance(column.dtype, pd.StringDtype):
        return True
    if column.dtype.kind not in "OSU":
        return False
    types = set(map(type, column.cat.categories if column.dtype == "category" else column.tolist()))
    has_text = any(issubclass(value_type, str | bytes) for value_type in types)
    return has_text and not any(issubclass(value_type, list | dict | set | np.ndarray) for value_type in types)


def strays_in_words(name: str, count: int, examples: Iterable[str], expected: str) -> str:
    """Say which of a column's values could not be parsed, as the start of a sentence."""
    what = f"value that is not a {expected.removesuffix('s')}" if count == 1 else f"values that are not {expected}"
    return f"Column {name!r} has {count:,} {what} ({listing(examples, EXAMPLES_SHOWN)})"


def percent_note(name: str) -> str:
    """Say how percentages are read."""
    return f"Percentages in column {name!r} are read as fractions: 12% is 0.12."


def century_note(name: str, years: Array) -> str:
    """Say in which century two-digit years were put."""
    span = f"{years.min()} to {years.max()}" if np.ptp(years) else str(years[0])
    return f"Two-digit years in column {name!r} are read as {span}. If the century is wrong, write four digits."


def _is_plainly_words(cells: DistinctCells) -> bool:
    """Spare a long column the parsing, if hardly any of a sample of its rows could be a number or a date."""
    filled_codes = cells.codes[cells.codes >= 0]
    if len(cells.texts) <= _SAMPLE_ROWS:
        return not cells.texts.empty and not cells.texts.str.contains(_DIGIT).any()
    sample = cells.texts.iloc[np.random.default_rng(0).choice(filled_codes, _SAMPLE_ROWS)]
    is_readable = read_numbers(sample).readable() | read_dates(sample).readable(YEAR_FIRST)
    return bool(is_readable.mean() < 0.1)


def _has_leading_zeros(texts: pd.Series) -> bool:
    """Tell whether all are digits, and some start with a needless zero."""
    return bool(pc.any(pc.match_substring_regex(as_arrow(texts), _LEADING_ZERO)).as_py() and texts.str.isdigit().all())


def _are_compact_dates(texts: pd.Series) -> bool:
    return (
        not texts.empty
        and texts.str.fullmatch(_COMPACT_DATE).all()
        and bool(read_dates(texts.drop_duplicates()).readable().all())
    )


def _without_order(column: pd.Series) -> pd.Series:
    """Make categories of values that are not text, named as a file would name them."""
    if column.dtype.kind == "b" or column.dtype == "category":
        return column
    return (column if column.dtype.kind in "iu" else as_text(column)).astype("category")
