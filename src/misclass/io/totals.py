"""Finding the rows that a spreadsheet or a report adds to sum up the others.

A word alone proves nothing, since Total is also a company. A row is a total if its numbers or its empty cells show it:

- it has a label such as ``Total`` or ``North Subtotal``, and its numbers add up the rows above it;
- it has such a label, no other words, empty cells, and a number larger than any above it; or
- whatever its label, its numbers are exactly the sums of all the rows above it.

Each row is judged by those above it alone, so a file can be streamed. Adding up a long file would slow all reading, so
only its first 10,000 rows are added up. A total further down is told by a number that exceeds their sum.
"""

import re
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from misclass._utils.arrays import Array
from misclass.errors import listing
from misclass.io.parsing.cells import as_text
from misclass.io.parsing.numbers import COMMA, POINT, parse_number_column

_TOTAL = (
    r"(?:sub-?|sous-)?tota?al[es]{0,2}|sum(?:me|ma|a)?|soma|(?:zwischen|gesamt|end)(?:summe|ergebnis)|(?:ins)?gesamt|"
    "razem|celkem|toplam|итого|всего|[合小总総總][计計]|합계"
)
_MEAN = "average|avg|mean|mittelwert|moyenne"
_LABEL = rf"(?i)^\s*(?:all|{_MEAN}|(?:.{{0,40}}\s)?(?:{_TOTAL})(?:[\s:(].{{0,40}})?):?\s*$"
_PLAIN_LABEL = re.compile(rf"(?:.*\s)?(?:{_TOTAL})\s?:?", re.IGNORECASE)
_MEAN_LABEL = re.compile(rf"(?:{_MEAN}):?", re.IGNORECASE)

_ROWS_SUMMED = 10_000
_COLUMNS_SEARCHED = 50
_FIRST_LOOK = 20  # cells
_MOST_GROUPS = 100  # a subtotal may sum the rows since any of so many earlier ones
_USUALLY_FILLED = 0.9
_ROUNDING = 1e-3  # a sheet shows rounded numbers, but sums the exact ones
_FEWEST_ROWS_WITHOUT_LABEL = 5
_LEAST_SUM = 2  # times the column's largest number, for a sum that no single row would reach
_SMALL_COUNT = 10  # a smaller whole number often equals a sum by chance


class _Cells(NamedTuple):
    """A chunk's cells. Each array has the shape (n_rows, n_columns)."""

    numbers: Array  # NaN where a cell is no number
    is_filled: Array
    is_label: Array


class _Sums(NamedTuple):
    """What the rows up to some point add up to, in each column."""

    values: Array
    filled: Array
    rows: int


@dataclass
class TotalFinder:
    """Finds the totals in one table, a chunk at a time.

    Attributes
    ----------
    delimiter : str or None
        The file's delimiter, if it is delimited text. Semicolons go with decimal commas.
    """

    delimiter: str | None = None

    def __post_init__(self) -> None:
        self._holds_numbers: dict[int, bool] = {}  # by a column's position
        self._above = _Sums(np.zeros(1), np.zeros(1), 0)  # the rows of the earlier chunks, without their totals
        self._group_starts = [self._above]
        self._largest = np.zeros(1)
        self._rows_seen = 0
        self._labels: list[str] = []
        self._labels_of_data: set[str] = set()
        self._unproved_last_label: str | None = None
        self._first_label: str | None = None
        self._lone_first_row: pd.DataFrame | None = None

    def notes(self, treatment: str) -> list[str]:
        """Say what was found. `treatment` is what happens to totals, such as ``"are left out"``."""
        notes = []
        if self._labels:
            examples = listing(dict.fromkeys(filter(None, self._labels)), 3) or "without a label"
            notes.append(f"Rows of totals {treatment}: {len(self._labels):,} ({examples}).")
        if self._first_label:
            notes.append(f"The first row has {self._first_label!r}, and is read as data. If it is a total, remove it.")
        if self._unproved_last_label:
            notes.append(
                f"The last row has {self._unproved_last_label!r} but does not add up the others, so it is read as "
                "data. If it is a total, remove it."
            )
        return notes

    def find(self, chunk: pd.DataFrame) -> Array:
        """Tell which of the next rows are totals."""
        n_summed = max(0, _ROWS_SUMMED - self._rows_seen)
        self._rows_seen += len(chunk)
        first_rows, later_rows = chunk.iloc[:n_summed, :_COLUMNS_SEARCHED], chunk.iloc[n_summed:, :_COLUMNS_SEARCHED]
        # The first row is no total, so it is looked at only if more follow. That spares a request of one row the work.
        if self._rows_seen == len(chunk) == 1:
            self._lone_first_row = first_rows
            return np.zeros(1, bool)
        if self._lone_first_row is not None:
            self._find_by_sums(self._lone_first_row)
            self._lone_first_row = None
        return np.concatenate([self._find_by_sums(first_rows), self._find_by_size(later_rows)])

    def _find_by_size(self, chunk: pd.DataFrame) -> Array:
        is_total = np.zeros(len(chunk), bool)
        if chunk.empty:
            return is_total
        may_be_total = np.arange(len(chunk)) == len(chunk) - 1  # a last row needs no label
        for position, (_, column) in enumerate(chunk.items()):
            if column.dtype in ("str", "category") and (position == 0 or not self._holds_numbers.get(position)):
                may_be_total |= _are_labels(column)

        rows, cells = np.flatnonzero(may_be_total), self._read_cells(chunk[may_be_total])
        labels = _first_labels(chunk[may_be_total], cells.is_label)
        sums = self._above.values
        is_large = (cells.numbers >= sums) & (sums > _LEAST_SUM * self._largest)
        has_gaps: Array = np.asarray((~cells.is_filled & _is_usually_filled(self._above)).any(axis=1))
        has_subtotals = len(self._group_starts) > 1

        self._unproved_last_label = None
        for index in np.flatnonzero(is_large.any(axis=1) | (has_gaps & has_subtotals) | (rows == rows[-1])).tolist():
            row, label = _Cells(*(array[index] for array in cells)), labels.get(index, "")
            is_bare = has_gaps[index] and not _has_words(row)
            if not label or label in self._labels_of_data:
                is_total[rows[index]] = is_bare and is_large[index].sum() > np.isfinite(row.numbers).sum() / 2
            else:
                is_subtotal = has_subtotals and is_bare and _PLAIN_LABEL.fullmatch(label) is not None
                is_total[rows[index]] = is_large[index].any() or is_subtotal
            self._record(label, is_total[rows[index]], is_last=index == len(rows) - 1)
        return is_total

    def _record(self, label: str, is_total: bool, is_last: bool) -> None:
        if is_total:
            self._labels.append(label)
        elif label not in self._labels_of_data:
            self._labels_of_data.add(label)
            if is_last and _PLAIN_LABEL.fullmatch(label):
                self._unproved_last_label = label

    def _find_by_sums(self, chunk: pd.DataFrame) -> Array:
        is_total = np.zeros(len(chunk), bool)
        if chunk.empty:
            return is_total
        cells = self._read_cells(chunk)
        values = np.nan_to_num(cells.numbers)
        sums = self._above.values + np.cumsum(values, axis=0) - values
        filled = self._above.filled + np.cumsum(cells.is_filled, axis=0) - cells.is_filled
        largest = np.maximum.accumulate(np.vstack([np.broadcast_to(self._largest, values[:1].shape), np.abs(values)]))
        # A sum of positive numbers exceeds each of them, which a number that equals it by chance seldom does.
        is_exact_sum = (np.abs(values) > largest[:-1]) & (np.abs(values - sums) <= 1e-6 * np.abs(sums))

        self._unproved_last_label = None
        skipped = _Sums(np.zeros(values.shape[1]), np.zeros(values.shape[1]), 0)
        labels = _first_labels(chunk, cells.is_label)
        for row in np.flatnonzero(cells.is_label.any(axis=1) | is_exact_sum.any(axis=1)).tolist():
            label = labels.get(row, "")
            n_rows = self._above.rows + row - skipped.rows
            above = _Sums(sums[row] - skipped.values, filled[row] - skipped.filled, n_rows)
            row_cells = _Cells(*(array[row] for array in cells))
            if self._is_total(row_cells, label, above, is_exact_sum[row], np.abs(values[row]) > largest[row]):
                is_total[row] = True
                skipped = _Sums(skipped.values + values[row], skipped.filled + row_cells.is_filled, skipped.rows + 1)
                self._group_starts = [self._group_starts[0], *self._group_starts[1:][-_MOST_GROUPS:], above]
            self._record(label, is_total[row], is_last=row == len(chunk) - 1)

        self._largest = largest[-1]
        self._above = _Sums(
            sums[-1] + values[-1] - skipped.values,
            filled[-1] + cells.is_filled[-1] - skipped.filled,
            self._above.rows + len(chunk) - skipped.rows,
        )
        return is_total

    def _is_total(self, row: _Cells, label: str, above: _Sums, is_exact_sum: Array, is_largest: Array) -> bool:
        if above.rows == 0:
            if _PLAIN_LABEL.fullmatch(label) and not _has_words(row) and not row.is_filled.all():
                self._first_label = label
            return False
        is_number = ~np.isnan(row.numbers)
        n_empty, has_words = _count_empty(row, above), _has_words(row)

        if not label:
            n_sums = np.count_nonzero(is_exact_sum)
            is_unusual = n_empty > 0 or (n_sums > 1 and above.rows >= 2 * _FEWEST_ROWS_WITHOUT_LABEL)
            return bool(above.rows >= _FEWEST_ROWS_WITHOUT_LABEL and n_sums > is_number.sum() / 2 and is_unusual)

        is_new_label = label not in self._labels_of_data
        looks_like_one = is_new_label and not has_words and _PLAIN_LABEL.fullmatch(label) is not None
        # Fewer than three rows do not show what is usually filled.
        if looks_like_one and n_empty > 1 and above.rows > 2 and (is_largest.any() or not is_number.any()):
            return True

        is_mean = _MEAN_LABEL.fullmatch(label) is not None
        is_named_subtotal = looks_like_one and n_empty > 0 and " " in label
        is_telling = (np.abs(row.numbers) >= _SMALL_COUNT) | (row.numbers % 1 != 0) | is_named_subtotal | is_mean
        for start in self._group_starts:
            n_rows = above.rows - start.rows
            expected = (above.values - start.values) / (np.maximum(above.filled - start.filled, 1) if is_mean else 1)
            n_sums = np.count_nonzero(is_telling & (np.abs(row.numbers - expected) <= _ROUNDING * np.abs(expected)))
            most_add_up = n_sums > is_number.sum() / 2
            if is_mean:
                is_proved = most_add_up and is_new_label and n_empty > 0 and not has_words
            elif n_empty and is_new_label:
                is_proved = most_add_up or (n_sums > 0 and n_rows > 2)
            else:
                is_proved = most_add_up and n_rows > 1 and (is_new_label or is_largest.any())
            if is_proved:
                return True
        return False

    def _read_cells(self, chunk: pd.DataFrame) -> _Cells:
        cells = _Cells(*(np.full(chunk.shape, fill, order="F") for fill in (np.nan, False, False)))
        for position, (_, column) in enumerate(chunk.items()):
            if column.dtype == "category":
                column = as_text(pd.Series(column.cat.categories)).reindex(column.cat.codes)
            is_text = isinstance(column.dtype, pd.StringDtype)
            is_filled = (column.str.len() > 0 if is_text else column.notna()).to_numpy()
            cells.is_filled[:, position] = is_filled

            if column.dtype.kind in "iuf":
                numbers = column.to_numpy(float, na_value=np.nan)
                cells.numbers[:, position] = np.where(np.isfinite(numbers), numbers, np.nan)
            elif is_text and is_filled.any():
                if position not in self._holds_numbers:
                    first_numbers = self._as_numbers(column[is_filled].head(_FIRST_LOOK))
                    self._holds_numbers[position] = np.isnan(first_numbers).mean() <= 0.5
                if self._holds_numbers[position]:
                    cells.numbers[:, position] = self._as_numbers(column)
                if (is_word := is_filled & np.isnan(cells.numbers[:, position])).any():
                    cells.is_label[is_word, position] = column[is_word].str.contains(_LABEL)
        return cells

    def _as_numbers(self, column: pd.Series) -> Array:
        cells, readings = parse_number_column(column)
        has_commas = readings.proving(COMMA).any() or (self.delimiter == ";" and not readings.proving(POINT).any())
        return cells.for_each_row(readings.preferring(COMMA if has_commas else POINT))


def _are_labels(column: pd.Series) -> Array:
    """Tell which texts or categories name a total."""
    if column.dtype == "category":
        of_categories = _are_labels(pd.Series(column.cat.categories).astype("str"))
        return np.append(of_categories, False)[column.cat.codes]
    is_label = column.str.contains(_TOTAL, case=False).to_numpy(copy=True)  # ten times as quick as the whole pattern
    is_label[is_label] = column[is_label].str.contains(_LABEL).to_numpy()
    return is_label


def _count_empty(row: _Cells, above: _Sums) -> int:
    """Count a row's empty cells in the columns that are usually filled."""
    return int(np.count_nonzero(~row.is_filled & _is_usually_filled(above)))


def _is_usually_filled(above: _Sums) -> Array:
    return above.filled >= _USUALLY_FILLED * above.rows


def _has_words(row: _Cells) -> bool:
    return bool((row.is_filled & np.isnan(row.numbers) & ~row.is_label).any())


def _first_labels(chunk: pd.DataFrame, is_label: Array) -> dict[int, str]:
    """Give the leftmost label of each row that has one, by the row's position."""
    labels: dict[int, str] = {}
    for position in np.flatnonzero(is_label.any(axis=0))[::-1]:
        rows = np.flatnonzero(is_label[:, position])
        labels.update(zip(rows.tolist(), as_text(chunk.iloc[rows, position]).tolist(), strict=True))
    return labels
