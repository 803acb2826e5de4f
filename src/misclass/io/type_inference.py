"""Deciding what each column of a training table holds, and saying so."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from datetime import date

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from misclass._utils.arrays import Array
from misclass._utils.quoted_cells import such_as
from misclass._utils.spelling import option
from misclass.errors import MisclassError
from misclass.io.column_units import choose_unit, clashing_units, lacks_some_percent_signs, units_by_frequency
from misclass.io.missing_codes import MissingCodes, mask_codes, numbers_without_codes
from misclass.io.parsing.cells import DistinctCells, as_arrow, as_text, holds_text, is_missing, tidy_categories
from misclass.io.parsing.dates import (
    YEAR_FIRST,
    DateReadings,
    is_serial_day,
    likeliest_century,
    parse_dates,
    stored_utc_offset,
    years_of,
)
from misclass.io.parsing.lookalikes import are_codes
from misclass.io.parsing.notation import AmbiguityError, Notation
from misclass.io.parsing.numbers import (
    COMMA,
    POINT,
    NumberReadings,
    has_thousands,
    parse_number_column,
    parse_plain_column,
    parse_quantities,
    typical_size,
)
from misclass.io.parsing.units import DAYS, PERCENT
from misclass.io.schema import CATEGORICAL, DATE, NUMERIC, TEXT, ColumnSchema, Schema
from misclass.io.schema_reader import (
    MAX_STRAY_SHARE,
    PERCENT_POINTS_RATIO,
    NoteTopic,
    ParsedColumn,
    SchemaReader,
    describe_strays,
    mixed_units_error,
)

AS_WRITTEN = "as written"  # in place of a type

_MOST_MARKERS = 1000  # of a column's strays, this many are remembered as its markers of a missing value
_SAMPLE_ROWS = 200
_FEW_CATEGORIES = 20
_DIGIT = "[0-9\N{FULLWIDTH DIGIT ZERO}-\N{FULLWIDTH DIGIT NINE}]"
_LEADING_ZERO = r"^0\d+$"
_FIRST_COMPACT_DATE = 19000000
_COMPACT_DATE = r"(?:19|20)\d{6}"


@dataclass
class TypeInferrer:
    """Types the columns of one whole table, and learns the schema by which later rows are read.

    Parameters
    ----------
    notation : Notation or None
        The user's options for what the table leaves ambiguous. None if the caller has no such options.
    delimiter : str, optional
        The file's delimiter, if it is delimited text.
    kinds : dict of str to str, optional
        The stated types of some columns, or `AS_WRITTEN`. The types of the others are inferred.
    in_memory : bool, default=False
        Whether the table is a program's rather than a file's. Its categories are then meant as they are, ``NA``
        included, and a column whose notation is ambiguous stays categorical.
    missing_codes : dict of str to tuple of str, optional
        For some columns, the values that the user declared to be missing.
    """

    notation: Notation | None = None
    delimiter: str | None = None
    kinds: dict[str, str] = field(default_factory=dict)
    in_memory: bool = False
    missing_codes: MissingCodes = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._stated = self.notation or Notation()
        self._columns: dict[str, ColumnSchema] = {}
        # The reader shares `_columns`, so it converts each column by what has been learned of it.
        schema = Schema(self._columns, is_settled=False, missing_codes=self.missing_codes)
        self._reader = SchemaReader(schema, self.notation, self.delimiter, self.in_memory)
        self._notes = self._reader.assumptions
        self._ambiguous_columns: set[str] = set()

    @property
    def notes(self) -> list[str]:
        """What was assumed, in sentences."""
        return list(self._notes.values())

    def notes_on(self, names: Collection[str]) -> list[str]:
        """Give the notes on some of the columns."""
        return [note for topic, note in self._notes.items() if topic.column in names]

    @property
    def schema(self) -> Schema:
        """The columns whose type was stated, those of numbers that were text, and those of dates and durations."""
        columns = {name: column for name, column in self._columns.items() if name not in self._ambiguous_columns}
        delimiter = None if self.in_memory else self.delimiter
        return Schema(columns, delimiter, self._stated.decimal, self._stated.dates, missing_codes=self.missing_codes)

    def typed(self, raw: pd.DataFrame) -> pd.DataFrame:
        """Give the same rows and columns, with numbers, dates and categories in place of text."""
        return pd.DataFrame(self.type_columns(dict(raw.items())), index=raw.index)

    def type_columns(self, raw: Mapping[str, pd.Series]) -> dict[str, pd.Series]:
        """Type the table's columns. One that needs no change comes back itself."""
        raw = {name: mask_codes(column, self.missing_codes.get(name, ())) for name, column in raw.items()}
        # All columns are parsed before any is converted, because one may settle the notation of another.
        columns = {name: self._classify(name, column) for name, column in raw.items()}
        return {
            name: self._convert(name, raw[name], column) if isinstance(column, ParsedColumn) else column
            for name, column in columns.items()
        }

    # Deciding on a column's type

    def _classify(self, name: str, column: pd.Series) -> pd.Series | ParsedColumn:
        """Decide what a column holds. Unless that is numbers or dates written as text, it comes back finished."""
        kind = self.kinds.get(name)
        if kind == AS_WRITTEN:
            return as_text(column)
        if kind in (CATEGORICAL, TEXT):
            self._columns[name] = ColumnSchema(kind)
            return self._as_categories(column if holds_text(column) else _as_category_dtype(column))
        if kind == NUMERIC and column.dtype.kind not in "iufm":
            cells, numbers = parse_number_column(column)
            unit = choose_unit(cells, numbers, is_stated=True) or ""
            return self._accept(name, ColumnSchema(NUMERIC, unit=unit), ParsedColumn(cells, numbers.in_unit(unit)))
        if kind == DATE and column.dtype.kind != "M" and not isinstance(column.dtype, pd.PeriodDtype):
            return self._parse_stated_dates(name, column)

        if isinstance(column.dtype, pd.CategoricalDtype):
            return self._as_categories(column)
        if not holds_text(column):
            self._learn_stored_times(name, column)
            return column
        return self._infer(name, column) or self._as_categories(column)

    def _learn_stored_times(self, name: str, column: pd.Series) -> None:
        """Remember what new rows may write otherwise: a duration's unit, and whether dates have a time zone."""
        if column.dtype.kind == "m":
            self._columns[name] = ColumnSchema(NUMERIC, unit=DAYS)
        elif column.dtype.kind == "M" or (column.dtype == object and _are_dates(column.dropna())):
            offset = stored_utc_offset(column)
            self._columns[name] = ColumnSchema(DATE, has_zone=offset is not None, utc_offset=offset or 0)

    def _parse_stated_dates(self, name: str, column: pd.Series) -> ParsedColumn:
        cells = DistinctCells.of(column)
        serial_days = any(map(is_serial_day, cells.texts.tolist()))
        if serial_days:
            self._note(name, f"Numbers in column {name!r} are read as a spreadsheet's dates: 45322 is 2024-01-31.")
        parsed = ParsedColumn(cells, parse_dates(cells.texts, serial_days))
        return self._accept(name, ColumnSchema(DATE, serial_days=serial_days), parsed)

    def _infer(self, name: str, column: pd.Series) -> ParsedColumn | None:
        """Take a column of text for numbers or dates if nearly all its values are such. None is for categories."""
        if plain := parse_plain_column(column):
            cells, numbers = plain
        else:
            cells = DistinctCells.of(column)
            if _is_plainly_words(cells) or (self.in_memory and cells.texts.empty):
                return None
            numbers = parse_quantities(cells.texts)
        if not numbers.proving(POINT).any() and _has_leading_zeros(cells.texts):
            if not self.in_memory:
                self._note(name, f"Column {name!r} has leading zeros, so it is read as categories.")
            return None

        strays_allowed = MAX_STRAY_SHARE * cells.filled_rows
        unit = choose_unit(cells, numbers, is_stated=False)
        is_number = np.zeros(len(cells.texts), bool)
        if unit is not None:
            in_unit = numbers.in_unit(unit)
            # A column with clashing units counts as numbers here, so that `_convert` refuses it and names the cause.
            is_number = (numbers if clashing_units(cells, numbers, unit, is_stated=False) else in_unit).readable()
            if cells.rows_with(~is_number) <= strays_allowed:
                self._note_inferred_numbers(name, cells, in_unit)
                return self._accept(name, ColumnSchema(NUMERIC, unit=unit), ParsedColumn(cells, in_unit))

        dates = parse_dates(cells.texts)
        is_date = dates.readable(self._stated.dates)
        if cells.rows_with(~is_date) <= strays_allowed:
            if not are_codes(dates, cells.counts, self._stated.dates):
                return self._accept(name, ColumnSchema(DATE), ParsedColumn(cells, dates))
            self._note_codes(name, cells.first(is_date), option("types", {name: DATE}))
        elif cells.rows_with(~dates.readable(YEAR_FIRST)) <= strays_allowed:
            if self.notation:
                self._note_codes(name, cells.first(~is_date), option("dates", YEAR_FIRST))
        elif unit and cells.rows_with(~numbers.readable()) <= strays_allowed and len(cells.texts) > _FEW_CATEGORIES:
            self._note_units(name, units_by_frequency(cells, numbers))
        elif cells.rows_with(is_number | is_date) > cells.filled_rows / 2:
            self._note_mixture(name, cells, is_number, is_date)
        return None

    def _accept(self, name: str, schema: ColumnSchema, parsed: ParsedColumn) -> ParsedColumn:
        self._columns[name] = schema
        self._reader.settler.observe(name, *parsed)
        return parsed

    def _as_categories(self, column: pd.Series) -> pd.Series:
        if self.in_memory:
            return tidy_categories(column)
        if column.dtype == "category":  # its categories are declared, so none is a missing value
            return as_text(column).astype("category")
        texts = as_text(column)
        return texts.mask(is_missing(texts)).astype("category")

    # Learning how its numbers or dates are written

    def _convert(self, name: str, column: pd.Series, parsed: ParsedColumn) -> pd.Series:
        try:
            self._columns[name] = self._learn_notation(name, parsed)
        except AmbiguityError as error:
            if name in self.kinds:
                raise
            if not self.in_memory:
                raise MisclassError(
                    f"{error} If it holds codes, give {option('types', {name: CATEGORICAL})}."
                ) from None
            self._ambiguous_columns.add(name)
            self._note(name, f"{error.cause}, so it is read as categories. {error.remedy}")
            return self._as_categories(column)
        converted = self._reader.convert_column(name, column, parsed)
        readings = parsed.readings
        if isinstance(readings, DateReadings) and len(set(readings.has_zone[readings.readable()])) > 1:
            advice = "are taken to be in the commonest zone of the others."
            self._note(name, f"Times without a time zone in column {name!r} {advice}", subject="zone")
        return converted

    def _learn_notation(self, name: str, parsed: ParsedColumn) -> ColumnSchema:
        cells, readings = parsed
        convention = self._reader.settler.settle(name)
        schema = self._columns[name]
        if isinstance(readings, NumberReadings):
            self._require_one_unit(name, cells, readings)
            is_stray = ~readings.readable()
            may_be_grouped = convention == COMMA or not readings.are_plain
            is_grouped = convention is not None and may_be_grouped and has_thousands(cells.texts, convention)
            numbers = numbers_without_codes(readings, convention or POINT, self.missing_codes.get(name, ()))
            size = typical_size(cells.for_each_row(numbers))
            schema = replace(schema, decimal=convention, has_thousands=is_grouped, typical_size=size)
            if convention == POINT:
                self._note_decimal_point(name, cells, readings)
        else:
            is_stray = ~readings.readable(convention)
            short_years = years_of(readings.values(convention, first_year=2000)[~readings.has_century])
            first_year = likeliest_century(short_years) if len(short_years) else None
            schema = replace(schema, date_order=convention, first_year=first_year, has_zone=False)
            if readings.has_zone.any():
                [usual_offset, *_] = pd.Series(readings.utc_offset[readings.has_zone]).mode().tolist()
                schema = replace(schema, has_zone=True, utc_offset=usual_offset)
        return replace(schema, missing=self._learn_markers(name, cells, is_stray))

    def _require_one_unit(self, name: str, cells: DistinctCells, readings: NumberReadings) -> None:
        unit, is_stated = self._columns[name].unit, name in self.kinds
        if units := clashing_units(cells, readings, unit, is_stated):
            raise mixed_units_error(name, units)
        if unit == PERCENT and not is_stated and lacks_some_percent_signs(readings, PERCENT_POINTS_RATIO):
            cause = f"Column {name!r} has percentages beside numbers without a percent sign that are far larger"
            raise AmbiguityError(cause, "Write them all one way.")

    def _learn_markers(self, name: str, cells: DistinctCells, is_stray: Array) -> tuple[str, ...]:
        """Note the texts that could not be parsed, and give the commonest of them."""
        if not is_stray.any():
            return ()
        problem = describe_strays(name, self._columns[name], cells.rows_with(is_stray), cells.texts[is_stray])
        if is_stray.all():
            raise MisclassError(f"{problem}, and no other values. Correct the cells, or give it another type.")
        self._note(name, f"{problem}; such values count as missing.", subject="strays")

        commonest_first = np.argsort(-cells.counts[is_stray], kind="stable")
        return tuple(cells.texts[is_stray].iloc[commonest_first[:_MOST_MARKERS]].str.lower())

    # Notes

    def _note(self, name: str, sentence: str, subject: str = "type") -> None:
        self._notes[NoteTopic(subject, name)] = sentence

    def _note_inferred_numbers(self, name: str, cells: DistinctCells, numbers: NumberReadings) -> None:
        if self.in_memory:
            advice = f"If they are codes, give {option('types', {name: CATEGORICAL})}."
            self._note(name, f"Column {name!r} holds numbers as text, and is read as numbers. {advice}")
        elif (numbers.point > _FIRST_COMPACT_DATE).all() and _are_compact_dates(cells.texts):
            advice = f"If they are dates {such_as(cells.texts.head(1))}, give {option('types', {name: DATE})}."
            self._note(name, f"Column {name!r} is read as numbers. {advice}")

    def _note_codes(self, name: str, example: str, remedy: str) -> None:
        advice = f"If they are dates {such_as([example])}, give {remedy}."
        self._note(name, f"Column {name!r} looks like codes, so it is read as categories. {advice}")

    def _note_units(self, name: str, units: list[str]) -> None:
        advice = "If its values are quantities, convert them to one unit."
        mixture = f"Column {name!r} has numbers with different words beside them {such_as(units)}"
        self._note(name, f"{mixture}, so it is read as categories. {advice}")

    def _note_mixture(self, name: str, cells: DistinctCells, is_number: Array, is_date: Array) -> None:
        is_numeric = cells.rows_with(is_number) >= cells.rows_with(is_date)
        examples = such_as(cells.texts[~is_number if is_numeric else ~is_date])
        self._note(
            name,
            f"Column {name!r} mixes numbers or dates with other text {examples}, so it is read as categories. "
            f"To count that text as missing, give {option('types', {name: NUMERIC if is_numeric else DATE})}.",
        )

    def _note_decimal_point(self, name: str, cells: DistinctCells, numbers: NumberReadings) -> None:
        is_ambiguous = numbers.ambiguous()
        if not numbers.are_plain and cells.texts[is_ambiguous].str.contains(COMMA).any():
            self._notes[NoteTopic("thousands")] = "Numbers are read with commas between thousands."
        elif self.delimiter in ("\t", "|") and self._reader.settler.is_assumed(name):
            example = cells.first(is_ambiguous)
            sentence = f"The numbers of column {name!r} {such_as([example])} are read with a decimal point."
            self._note(name, sentence, subject="decimal point")


def _is_plainly_words(cells: DistinctCells) -> bool:
    """Spare a long column the parsing, if hardly any of a sample of its rows could be a number or a date."""
    if len(cells.texts) <= _SAMPLE_ROWS:
        return not cells.texts.empty and not cells.texts.str.contains(_DIGIT).any()
    sample = cells.texts.iloc[np.random.default_rng(0).choice(cells.codes[cells.codes >= 0], _SAMPLE_ROWS)]
    return parse_quantities(sample).readable().mean() < 0.1 and parse_dates(sample).readable(YEAR_FIRST).mean() < 0.1


def _has_leading_zeros(texts: pd.Series) -> bool:
    """Tell whether all are digits, and some start with a needless zero."""
    return bool(pc.any(pc.match_substring_regex(as_arrow(texts), _LEADING_ZERO)).as_py() and texts.str.isdigit().all())


def _are_compact_dates(texts: pd.Series) -> bool:
    if texts.empty or not texts.str.fullmatch(_COMPACT_DATE).all():
        return False
    return bool(parse_dates(texts.drop_duplicates()).readable().all())


def _are_dates(values: pd.Series) -> bool:
    return not values.empty and all(isinstance(value, date) for value in values.tolist())


def _as_category_dtype(column: pd.Series) -> pd.Series:
    """Make categories of values that are not text, named as a file would name them."""
    if column.dtype.kind == "b" or column.dtype == "category":
        return column
    return (column if column.dtype.kind in "iu" else as_text(column)).astype("category")
