"""Deciding what the text in each column means, and saying so."""

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

import pandas as pd

from misclass.arrays import Array
from misclass.errors import MisclassError, listing
from misclass.reading.cells import DistinctCells, as_text, is_missing
from misclass.reading.dates import looks_like_date, read_dates
from misclass.reading.notation import Notation, NotationFinder, Topic
from misclass.reading.numbers import Readings, read_numbers

# A stray is other text among numbers or dates. Up to this share of a column, strays count as missing values.
_MAX_STRAY_SHARE = 0.05
_EXAMPLES_SHOWN = 3
_TRUTH_VALUES = {"True": "1", "TRUE": "1", "true": "1", "False": "0", "FALSE": "0", "false": "0"}
_LEADING_ZERO = r"0\d+"


class _Numbers(NamedTuple):
    """A column of numbers whose decimal mark is not yet settled."""

    cells: DistinctCells
    readings: Readings


class _Dates(NamedTuple):
    """A column of dates whose order of day and month is not yet settled."""

    cells: DistinctCells


@dataclass
class Interpreter:
    """Types the columns of one file, a chunk at a time.

    Parameters
    ----------
    notation : Notation, optional
        The user's word on what the file leaves ambiguous.
    delimiter : str, optional
        The file's delimiter, if it is delimited text.
    kinds : dict of str to str, optional
        Fixes columns as ``"numeric"``, ``"date"``, ``"categorical"``, or ``"text"`` to keep them as written. The
        kinds of the others are inferred.
    categories : dict of str to list of str, optional
        Each column's known categories. A known ``NA`` is North America, not a missing value.
    """

    notation: Notation = field(default_factory=Notation)
    delimiter: str | None = None
    kinds: dict[str, str] = field(default_factory=dict)
    categories: dict[str, list[str]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._notes: dict[Topic, str] = {}
        self._notation_finder = NotationFinder(self.notation, self.delimiter, self._notes)
        self._rows_seen = 0
        self._strays_by_column: Counter[str] = Counter()

    @property
    def notes(self) -> list[str]:
        """What was assumed so far, in sentences."""
        return list(self._notes.values())

    def typed(self, raw: pd.DataFrame) -> pd.DataFrame:
        """Type a chunk of the file.

        Parameters
        ----------
        raw : DataFrame
            The next rows, as the file's format gives them.

        Returns
        -------
        DataFrame
            The same rows and columns, with numbers, dates and categories in place of text.
        """
        self._rows_seen += len(raw)

        # Every column is surveyed before any is parsed, because one column may settle the notation of another.
        surveyed = {name: self._survey(name, column) for name, column in raw.items()}

        columns = {}
        for name, column in surveyed.items():
            if isinstance(column, _Numbers):
                columns[name] = self._parse_numbers(name, column).set_axis(raw.index)
            elif isinstance(column, _Dates):
                columns[name] = self._parse_dates(name, column).set_axis(raw.index)
            else:
                columns[name] = column
        return pd.DataFrame(columns, index=raw.index)

    def _survey(self, name: str, column: pd.Series) -> pd.Series | _Numbers | _Dates:
        """Decide what a column holds. Unless that is numbers or dates written as text, it comes back finished."""
        kind = self.kinds.get(name)
        if kind == "text":
            return as_text(column)
        if kind == "categorical":
            return self._as_categories(name, as_text(column))
        if column.dtype not in ("str", "category"):
            return column  # the file's format has typed it already

        texts = as_text(column)
        if kind == "numeric":
            cells = DistinctCells.of(texts)
            return self._as_numbers(cells, read_numbers(cells.texts.replace(_TRUTH_VALUES)))
        if kind == "date":
            return self._as_dates(DistinctCells.of(texts))
        if column.dtype == "category":
            return texts.astype("category")  # the file declares its categories, so none is a missing value
        return self._infer(name, texts)

    def _infer(self, name: str, texts: pd.Series) -> pd.Series | _Numbers | _Dates:
        """Take a column for numbers or dates if nearly all its values are such, and else for categories."""
        cells = DistinctCells.of(texts)
        if cells.texts.str.fullmatch(_LEADING_ZERO).any() and cells.texts.str.isdigit().all():
            self._notes[Topic("kind", name)] = f"Column {name!r} has leading zeros, so it is read as categories."
            return self._as_categories(name, texts)

        strays_allowed = _MAX_STRAY_SHARE * cells.filled_rows
        readings = read_numbers(cells.texts)
        is_number = readings.readable()
        if cells.rows_with(~is_number) <= strays_allowed:
            return self._as_numbers(cells, readings)

        is_date = looks_like_date(cells.texts).to_numpy()
        if cells.rows_with(~is_date) <= strays_allowed:
            return self._as_dates(cells)

        is_other_text = ~(is_number | is_date)
        if cells.rows_with(is_other_text) < cells.filled_rows / 2:
            examples = listing(cells.texts[is_other_text], _EXAMPLES_SHOWN)
            self._notes[Topic("kind", name)] = (
                f"Column {name!r} mixes numbers or dates with other text ({examples}), so it is read as categories."
            )
        return self._as_categories(name, texts)

    def _as_categories(self, name: str, texts: pd.Series) -> pd.Series:
        is_known = texts.isin(self.categories.get(name, []))
        return texts.mask(is_missing(texts) & ~is_known).astype("category")

    def _as_numbers(self, cells: DistinctCells, readings: Readings) -> _Numbers:
        self._notation_finder.observe_numbers(readings)
        return _Numbers(cells, readings)

    def _as_dates(self, cells: DistinctCells) -> _Dates:
        self._notation_finder.observe_dates(cells.texts)
        return _Dates(cells)

    def _parse_numbers(self, name: str, column: _Numbers) -> pd.Series:
        cells = column.cells
        mark = self._notation_finder.decimal_mark(name, cells.texts, column.readings)
        values = column.readings.values(mark)

        if cells.texts.str.contains("%", regex=False).any():
            self._notes[Topic("percent", name)] = f"Percentages in column {name!r} are read as fractions: 12% is 0.12."
        self._report_strays(name, cells, pd.isna(values), expected="numbers")
        return cells.for_each_row(values)

    def _parse_dates(self, name: str, column: _Dates) -> pd.Series:
        cells = column.cells
        order = self._notation_finder.date_order(name, cells.texts)
        values = read_dates(cells.texts, order).to_numpy()

        self._report_strays(name, cells, pd.isna(values), expected="dates")
        return cells.for_each_row(values)

    def _report_strays(self, name: str, cells: DistinctCells, is_stray: Array, expected: str) -> None:
        """Note the texts that could not be parsed, or refuse the column once they are too many."""
        if not is_stray.any():
            return

        self._strays_by_column[name] += cells.rows_with(is_stray)
        stray_count = self._strays_by_column[name]
        examples = listing(cells.texts[is_stray], _EXAMPLES_SHOWN)
        problem = f"Column {name!r} has {stray_count:,} values that are not {expected} ({examples})"

        if stray_count > _MAX_STRAY_SHARE * self._rows_seen:
            raise MisclassError(f"{problem}. Correct them, or leave those cells empty.")
        self._notes[Topic("strays", name)] = f"{problem}; they count as missing."
