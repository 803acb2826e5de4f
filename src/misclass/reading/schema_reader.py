"""Reading new rows by a saved schema.

A cell's value follows from its own text, the schema and the user's word. The other rows never change it, but they can
show that the table is written otherwise than the training table was, and then it is refused. Only what training left
open is settled by the rest of a file, which one program wrote. The rows of a request may come from anywhere, so they
settle nothing for each other.
"""

import itertools
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from numbers import Real

import numpy as np
import pandas as pd

from misclass.arrays import Array
from misclass.errors import MisclassError
from misclass.reading.cells import DistinctCells, as_text, tidied
from misclass.reading.dates import DAY_FIRST, MONTH_FIRST, YEAR_FIRST, DateReadings, read_dates, years_of
from misclass.reading.notation import (
    ASK_FOR_MARK,
    ASK_FOR_ORDER,
    DoubtError,
    Notation,
    Topic,
    mixed_marks,
    mixed_orders,
    open_mark,
    open_order,
    order_note,
    require_year_first,
    sole,
)
from misclass.reading.numbers import COMMA, POINT, TRUTH_VALUES, Readings, read_numbers
from misclass.reading.schema import DATE, NUMERIC, ColumnSchema, Schema
from misclass.reading.type_inference import (
    EXAMPLES_SHOWN,
    MAX_STRAY_SHARE,
    century_note,
    holds_text,
    percent_note,
    strays_in_words,
)

_USUAL_MARK = {",": POINT, ";": COMMA}  # by the delimiter
_IN_WORDS = {
    POINT: "a decimal point",
    COMMA: "a decimal comma",
    DAY_FIRST: "the day first",
    MONTH_FIRST: "the month first",
    YEAR_FIRST: "the year first",
}


@dataclass
class _Findings:
    """What the rows so far have shown of one column of numbers or dates.

    Attributes
    ----------
    proofs : dict of str to str
        For each decimal mark or order that some text proves, that text.
    presumptions : dict of str or None to str
        For each way in which an ambiguous text is read when it stands alone, that text. None if it is refused then.
    """

    proofs: dict[str, str] = field(default_factory=dict)
    presumptions: dict[str | None, str] = field(default_factory=dict)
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
        self._findings: dict[str, _Findings] = {}
        self._notes: dict[Topic, str] = {}
        self._row_count = 0

    @property
    def notes(self) -> list[str]:
        """What was assumed so far, in sentences."""
        years = {name: np.array(list(findings.years)) for name, findings in self._findings.items() if findings.years}
        return [*self._notes.values(), *itertools.starmap(century_note, years.items()), *self.notes_on_strays]

    @property
    def notes_on_strays(self) -> list[str]:
        """Those of the notes that tell of values which were lost."""
        names = [name for name, findings in self._findings.items() if findings.stray_count]
        return [f"{self._strays_in_words(name)}; they count as missing." for name in names]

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
        for name, findings in self._findings.items():
            is_open = None in findings.presumptions if self.schema.is_settled else bool(findings.presumptions)
            if (is_open and not findings.proofs) or self._has_too_many_strays(name):
                return False
        return True

    def finish(self) -> None:
        """Refuse the table if, with all its rows seen, any column is still in doubt."""
        for name in self._findings:
            if self._has_too_many_strays(name):
                raise MisclassError(f"{self._strays_in_words(name)}. Correct them, or leave those cells empty.")
            self._notation_of(name)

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
        if column.dtype == object:
            column = column.mask(_is_stored_number(column))
        cells = DistinctCells.of(column, self.schema.columns[name].missing)
        readings = read_numbers(cells.texts)
        if not readings.readable().all():
            readings = read_numbers(cells.texts.replace(TRUTH_VALUES))

        findings = self._findings[name]
        for mark in readings.evident_marks():
            findings.proofs.setdefault(mark, cells.first(readings.readable_only_with(mark)))
        ambiguous = readings.ambiguous()
        # The separator of an ambiguous number is the mark under which the number is the smaller.
        has_point = np.abs(readings.point) < np.abs(readings.comma)
        for separator, selected in [(POINT, ambiguous & has_point), (COMMA, ambiguous & ~has_point)]:
            if selected.any():
                findings.presumptions.setdefault(self._presumed_mark(name, separator), cells.first(selected))

        if not self.in_memory and cells.texts.str.contains("%", regex=False).any():
            self._notes[Topic("percent", name)] = percent_note(name)
        self._count_strays(name, cells, ~readings.readable())
        return cells, readings

    def _survey_dates(self, name: str, column: pd.Series) -> tuple[DistinctCells, DateReadings]:
        expected = self.schema.columns[name]
        cells = DistinctCells.of(column, expected.missing)
        readings = read_dates(cells.texts, expected.serial_days)

        findings = self._findings[name]
        order = self._stated(name) or expected.date_order
        if order == YEAR_FIRST:
            require_year_first(name, cells.texts, readings)
            findings.presumptions.setdefault(YEAR_FIRST, "")
        else:
            for evident in readings.evident_orders():
                findings.proofs.setdefault(evident, cells.first(readings.proving(evident)))
            if (ambiguous := readings.ambiguous()).any():
                findings.presumptions.setdefault(order, cells.first(ambiguous))
        self._count_strays(name, cells, ~readings.readable(order))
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
        expected = "numbers" if self._is_numeric(name) else "dates"
        return strays_in_words(name, findings.stray_count, list(findings.strays)[:EXAMPLES_SHOWN], expected)

    # Settling the notation

    def _is_numeric(self, name: str) -> bool:
        return self.schema.columns[name].type == NUMERIC

    def _saved(self, name: str) -> str | None:
        expected = self.schema.columns[name]
        return expected.decimal if self._is_numeric(name) else expected.date_order

    def _stated(self, name: str) -> str | None:
        """Give the user's word. If it is the same as in training, it means for this column what it meant then."""
        if self._is_numeric(name):
            now, then = self.notation.decimal, self.schema.decimal
        else:
            now, then = self.notation.dates, self.schema.dates
        return (self._saved(name) or now) if now and now == then else now

    def _presumed_mark(self, name: str, separator: str) -> str | None:
        """Give the decimal mark of a text such as 1.234 that stands alone; None if that would be a gamble."""
        if stated := self._stated(name):
            return stated
        expected = self.schema.columns[name]
        mark = expected.decimal or POINT
        usual_mark = POINT if self.in_memory else _USUAL_MARK.get(self.delimiter or "")
        is_like_training = expected.decimal and self.delimiter and self.delimiter == self.schema.delimiter
        if is_like_training or mark == usual_mark:
            return mark

        # Another program may have written this table, so training vouches only for the spellings that it had.
        if separator != mark:
            return mark if expected.has_thousands else None
        return None if usual_mark == COMMA else mark

    def _notation_of(self, name: str) -> str | None:
        """Give the column's decimal mark or order of dates; None if that makes no difference."""
        return self._settled(name) if self.schema.is_settled else self._guessed(name)

    def _settled(self, name: str) -> str | None:
        findings = self._findings[name]
        if not findings.presumptions:
            return None
        if stated := self._stated(name):
            self._warn_of_contrary_proof(name, stated)
            return stated

        proofs = findings.proofs or self._news_from_other_columns(name)
        for presumed, text in findings.presumptions.items():
            for proved, proof in proofs.items():
                if presumed not in (None, proved, YEAR_FIRST):
                    raise self._written_otherwise(name, text, str(presumed), proof, proved)

        presumed_ways = [way for way in findings.presumptions if way]
        if None not in findings.presumptions:
            return presumed_ways[0]
        return self._from_the_file(name, [] if self.in_memory else self._proofs_in_file(name))

    def _guessed(self, name: str) -> str | None:
        """Settle the notation as training does: by the column, then the user, then the other columns."""
        findings = self._findings[name]
        stated = self._stated(name)
        if len(findings.proofs) > 1 and not (stated and self._is_numeric(name)):
            raise self._mixed(name)
        notation = sole(findings.proofs) or stated
        if notation or not findings.presumptions:
            return notation

        proofs = self._proofs_in_file(name)
        if sole(proofs) or None in findings.presumptions:
            return self._from_the_file(name, proofs)
        return POINT

    def _from_the_file(self, name: str, proofs: Iterable[str]) -> str:
        findings = self._findings[name]
        if notation := sole(set(proofs)):
            return notation
        if len(findings.proofs) > 1:
            raise self._mixed(name)
        ask = open_mark if self._is_numeric(name) else open_order
        raise ask(name, findings.presumptions[None])

    def _proofs_in_file(self, name: str) -> set[str]:
        """Give what the column proves or, if nothing, what the others do."""
        own_proofs = self._findings[name].proofs
        return set(own_proofs) or {way for other in self._like_columns(name) for way in self._findings[other].proofs}

    def _news_from_other_columns(self, name: str) -> dict[str, str]:
        """Give what other columns prove here and did not have in training."""
        news: dict[str, str] = {}
        for other in self._like_columns(name):
            news |= {way: text for way, text in self._findings[other].proofs.items() if way != self._saved(other)}
        return news if len(news) == 1 else {}

    def _like_columns(self, name: str) -> list[str]:
        # Other formats store numbers as numbers, which say nothing about how the text beside them was typed.
        if self.in_memory or (self._is_numeric(name) and not self.delimiter):
            return []
        return [other for other in self._findings if self._is_numeric(other) == self._is_numeric(name)]

    def _mixed(self, name: str) -> DoubtError:
        refuse = mixed_marks if self._is_numeric(name) else mixed_orders
        return refuse(name, self._findings[name].proofs.values())

    def _written_otherwise(self, name: str, text: str, presumed: str, proof: str, proved: str) -> DoubtError:
        cause = (
            f"In column {name!r}, {text!r} can be read in two ways. The model expects {_IN_WORDS[presumed]}, "
            f"but {proof!r} has {_IN_WORDS[proved]}"
        )
        return DoubtError.of(cause, ASK_FOR_MARK if self._is_numeric(name) else ASK_FOR_ORDER)

    def _warn_of_contrary_proof(self, name: str, stated: str) -> None:
        findings = self._findings[name]
        for proved, proof in findings.proofs.items():
            if proved != stated:
                self._notes[Topic("contrary", name)] = (
                    f"Warning: In column {name!r}, {findings.presumptions[stated]!r} is read with {_IN_WORDS[stated]}, "
                    f"as you said, although {proof!r} has {_IN_WORDS[proved]}."
                )

    # Typing

    def _numbers(self, name: str, column: pd.Series, cells: DistinctCells, readings: Readings) -> Array:
        mark = self._notation_of(name)
        if COMMA in (mark, *self._findings[name].proofs):
            self._notes[Topic("decimal comma")] = "Numbers are read with a decimal comma."
        values = cells.for_each_row(readings.preferring(mark or POINT))
        if column.dtype == object:
            is_stored = _is_stored_number(column)
            values[is_stored] = column[is_stored].to_numpy(float)
        return values

    def _dates(self, name: str, cells: DistinctCells, readings: DateReadings) -> Array:
        order = self._notation_of(name)
        if order:
            self._notes[Topic("order", name)] = order_note(name, order)
        values = readings.values(order, self.schema.columns[name].first_year)
        self._findings[name].years.update(np.unique(years_of(values[~readings.has_century])).tolist())
        return cells.for_each_row(values)

    def _categories(self, column: pd.Series, expected: ColumnSchema) -> pd.Series:
        if not self.in_memory:
            return tidied(as_text(column), expected.real_values).astype("category")
        if self.schema.keeps_text:
            return column
        return tidied(column, expected.real_values)


def needs_parsing(column: pd.Series, expected: ColumnSchema) -> bool:
    """Tell whether a column that should hold numbers or dates is not yet stored as such."""
    if expected.type not in (NUMERIC, DATE):
        return False
    is_coded_date = expected.type == DATE and column.dtype.kind in "iuf"  # 20240131, or a spreadsheet's 45322
    return is_coded_date or column.dtype == "category" or holds_text(column)


def _is_stored_number(column: pd.Series) -> Array:
    """Find the numbers among texts, as a request may mix them. They have no notation."""
    return np.array([isinstance(value, Real | Decimal) for value in column.tolist()], bool)
