"""Finding the table in a grid of cells that may have a title, empty rows and ragged edges."""

import statistics
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import Enum
from itertools import chain, islice
from typing import TypeVar

import pandas as pd
import pyarrow as pa

from misclass import size_limits
from misclass.errors import MisclassError, listing
from misclass.names import loose

CHUNK_CELLS = 500_000  # how much of a file is held as untyped rows at once
UNNAMED = "unnamed column "  # followed by its number, this names a column whose header cell is empty

_ROWS_THAT_SHOW_THE_SHAPE = 100
_ROWS_SEARCHED_FOR_NAMES = 20

Row = TypeVar("Row")


@dataclass(slots=True)
class Record:
    """A row of a grid: the line that it starts on, counted from 1, and its cells as text."""

    line: int
    cells: list[str]


class _Irregularity(Enum):
    """What can be put right in a grid, each with the note that says how often it was."""

    EMPTY_ROW = "Empty rows skipped: {count:,}."
    REPEATED_HEADER = "Repeats of the header skipped: {count:,}."
    SHORT_ROW = "Rows shorter than the header, whose last values count as missing: {count:,}."


def table_chunks(records: Iterable[Record], expected_names: Sequence[str], notes: list[str]) -> Iterator[pd.DataFrame]:
    """Find the header, and give the rows under it.

    Parameters
    ----------
    records : iterable of Record
        All the rows of the grid.
    expected_names : sequence of str
        Names that the header is likely to hold.
    notes : list of str
        Gains a sentence for whatever is skipped or filled in. It is complete once the last chunk has been read.

    Yields
    ------
    DataFrame
        A chunk of rows as text, indexed by line number.
    """
    irregularities: Counter[_Irregularity] = Counter()
    filled_records = _without_empty_rows(records, irregularities)
    top_records = list(islice(filled_records, _ROWS_THAT_SHOW_THE_SHAPE))
    if not top_records:
        raise MisclassError("It is empty.")

    header_index = _find_header([record.cells for record in top_records], expected_names)
    header = top_records[header_index]
    if header_index > 0:
        notes.append(f"The header is on line {header.line}; the text above it is skipped.")
    names = _column_names(header.cells)

    below_header = chain(top_records[header_index + 1 :], filled_records)
    rows = _fitted_to_header(below_header, header.cells, irregularities)
    for chunk in in_chunks(rows, column_count=len(names)):
        yield _as_frame(chunk, names)

    for irregularity, count in irregularities.items():
        notes.append(irregularity.value.format(count=count))


def rows_per_chunk(column_count: int) -> int:
    """Say how many rows of this width make a chunk."""
    return max(1, CHUNK_CELLS // max(1, column_count))


def in_chunks(rows: Iterable[Row], column_count: int) -> Iterator[list[Row]]:
    """Gather rows into chunks. The first comes even if it is empty, so that a table's columns are always seen."""
    remaining = iter(rows)
    size = rows_per_chunk(column_count)

    yield list(islice(remaining, size))
    while chunk := list(islice(remaining, size)):
        yield chunk


def _has_content(cells: list[str]) -> bool:
    return any(map(str.strip, cells))


def _without_empty_rows(records: Iterable[Record], irregularities: Counter[_Irregularity]) -> Iterator[Record]:
    # Empty rows are counted only once a filled one follows: those at the very end are not worth a note.
    empty_rows = 0
    for record in records:
        if not _has_content(record.cells):
            empty_rows += 1
            continue

        if empty_rows:
            irregularities[_Irregularity.EMPTY_ROW] += empty_rows
            empty_rows = 0
        yield record


def _find_header(rows: list[list[str]], expected_names: Sequence[str]) -> int:
    """Give the index of the header among the grid's first rows, none of which is empty."""
    longest_row = max(len(row) for row in rows)
    size_limits.require_at_most(longest_row, size_limits.COLUMNS, "columns", "Keep those that matter.")

    # A title fills few cells, so the header is among the rows that fill more than half as many as the fullest.
    filled_columns = [_filled_columns(row) for row in rows]
    most_filled = max(len(columns) for columns in filled_columns)
    candidates = [index for index, columns in enumerate(filled_columns) if len(columns) > most_filled / 2]

    if expected_names:
        loose_names = {loose(name) for name in expected_names}
        for index in candidates[:_ROWS_SEARCHED_FOR_NAMES]:
            if any(loose(cell) in loose_names for cell in rows[index]):
                return index

    # A title that holds a delimiter can look wide, but it stops short of the table's last column.
    last_columns = [max(columns) for columns in filled_columns]
    usual_last_column = statistics.mode(last_columns)
    for index in candidates:
        if last_columns[index] >= usual_last_column:
            return index
    return candidates[0]


def _filled_columns(row: list[str]) -> list[int]:
    return [column for column, cell in enumerate(row) if cell.strip()]


def _column_names(header: list[str]) -> list[str]:
    names = []
    for number, cell in enumerate(header, start=1):
        words = cell.strip("\N{BYTE ORDER MARK}").split()
        names.append(" ".join(words) if words else f"{UNNAMED}{number}")

    repeated = [name for name, count in Counter(names).items() if count > 1]
    if repeated:
        raise MisclassError(
            f"The header names {listing(repeated)} more than once. Give each column a name of its own, in "
            "the first row."
        )
    return names


def _fitted_to_header(
    records: Iterable[Record], header: list[str], irregularities: Counter[_Irregularity]
) -> Iterator[Record]:
    """Make each row exactly as wide as the header, and skip the header's repeats."""
    width = len(header)
    for record in records:
        cells = record.cells
        if cells == header:
            irregularities[_Irregularity.REPEATED_HEADER] += 1
        elif len(cells) == width:
            yield record
        elif len(cells) < width:
            irregularities[_Irregularity.SHORT_ROW] += 1
            padding = [""] * (width - len(cells))
            yield Record(record.line, cells + padding)
        elif _has_content(cells[width:]):
            raise MisclassError(
                f"Line {record.line:,} has {len(cells)} values but the header has {width}. Put quotes around "
                "values that hold the delimiter, or name the extra column."
            )
        else:
            yield Record(record.line, cells[:width])


def _as_frame(records: list[Record], names: list[str]) -> pd.DataFrame:
    rows = [record.cells for record in records]
    columns = zip(*rows, strict=True) if rows else [() for _ in names]

    table = pa.table([pa.array(column, pa.large_string()) for column in columns], names=names)
    return table.to_pandas().set_axis([record.line for record in records])
