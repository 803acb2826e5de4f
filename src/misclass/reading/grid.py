"""Finding the table in a grid of cells that may have a title, empty rows and ragged edges."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import Enum
from itertools import chain, islice
from typing import NamedTuple, TypeVar

import pandas as pd
import pyarrow as pa

from misclass.errors import MisclassError
from misclass.reading.header import LOOKS_LIKE_DATA, Header, find_header, numbered_header
from misclass.reading.source import Request

CHUNK_CELLS = 500_000  # how much of a file is held as untyped rows at once
CHUNK_BYTES = 50_000_000  # likewise, where the cells are long

_ROWS_THAT_SHOW_THE_SHAPE = 100

Row = TypeVar("Row")


@dataclass(slots=True)
class Record:
    """A row of a grid: the line that it starts on, counted from 1, and its cells as text. A blank line has none."""

    line: int
    cells: list[str]


class _Filled(NamedTuple):
    """A record with content, and a count of what stands between it and the one before."""

    record: Record
    blank_lines: int
    rows_of_empty_cells: int


class _Irregularity(Enum):
    """What can be put right in a grid, each with the note that says how often it was."""

    EMPTY_ROW = "Empty rows skipped: {count:,}."
    REPEATED_HEADER = "Repeats of the header skipped: {count:,}."
    SHORT_ROW = "Rows shorter than the header, whose last values count as missing: {count:,}."


def table_chunks(
    records: Iterable[Record], request: Request, notes: list[str], may_name_rows: bool = False
) -> Iterator[pd.DataFrame]:
    """Find the header, and give the rows under it.

    Parameters
    ----------
    records : iterable of Record
        All the rows of the grid.
    request : Request
        What is known of the table.
    notes : list of str
        Gains a sentence for whatever is skipped or filled in. It is complete once the last chunk has been read.
    may_name_rows : bool, default=False
        Whether R may have written the grid, which leaves the column of row names out of the header.

    Yields
    ------
    DataFrame
        A chunk of rows as text, indexed by line number.
    """
    filled = _filled_records(records)
    top = list(islice(filled, _ROWS_THAT_SHOW_THE_SHAPE))
    if not top:
        raise MisclassError("It is empty.")

    header = _header([row.record for row in top], request, notes, may_name_rows)
    irregularities: Counter[_Irregularity] = Counter()
    for row in top[: header.first_row]:
        irregularities[_Irregularity.EMPTY_ROW] += row.blank_lines + row.rows_of_empty_cells

    body = _body(chain(top[header.first_row :], filled), len(header.names), request.keep_empty_rows, irregularities)
    for chunk in in_chunks(_fitted_to_header(body, header, irregularities), column_count=len(header.names)):
        frame = text_frame([record.cells for record in chunk], header.names)
        yield frame.set_axis([record.line for record in chunk])

    notes += [irregularity.value.format(count=count) for irregularity, count in irregularities.items() if count]


def rows_per_chunk(column_count: int, bytes_per_row: float = 1) -> int:
    """Say how many rows of this width make a chunk."""
    return max(1, min(CHUNK_CELLS // max(1, column_count), int(CHUNK_BYTES / max(1, bytes_per_row))))


def in_chunks(rows: Iterable[Row], column_count: int) -> Iterator[list[Row]]:
    """Gather rows into chunks. The first comes even if it is empty, so that a table's columns are always seen."""
    remaining = iter(rows)
    size = rows_per_chunk(column_count)

    yield list(islice(remaining, size))
    while chunk := list(islice(remaining, size)):
        yield chunk


def sliced(frame: pd.DataFrame) -> Iterator[pd.DataFrame]:
    """Cut a table that was read whole into chunks."""
    size = rows_per_chunk(len(frame.columns))
    for start in range(0, max(1, len(frame)), size):
        yield frame.iloc[start : start + size]


def text_frame(rows: Sequence[Sequence[str | None]], names: list[str]) -> pd.DataFrame:
    """Turn rows of text, each with a cell for every name, into a frame."""
    columns = zip(*rows, strict=True) if rows else [() for _ in names]
    return pa.table([pa.array(column, pa.large_string()) for column in columns], names=names).to_pandas()


def _has_content(cells: list[str]) -> bool:
    return any(map(str.strip, cells))


def _filled_records(records: Iterable[Record]) -> Iterator[_Filled]:
    """Give the records with content. What follows the last of them is no part of the table, and is not counted."""
    blank_lines = rows_of_empty_cells = 0
    for record in records:
        if _has_content(record.cells):
            yield _Filled(record, blank_lines, rows_of_empty_cells)
            blank_lines = rows_of_empty_cells = 0
        elif record.cells:
            rows_of_empty_cells += 1
        else:
            blank_lines += 1


def _header(top: list[Record], request: Request, notes: list[str], may_name_rows: bool) -> Header:
    rows = [record.cells for record in top]
    request.require_shape(rows=0, columns=max(map(len, rows)))

    if request.layout.no_header:
        header = numbered_header(rows)
        if header.first_row > 0:
            notes.append(f"The table starts on line {top[header.first_row].line}; the text above it is skipped.")
        return header

    header = find_header(rows, request.expected_names, may_name_rows)
    if header.first_row > 1:
        notes.append(f"The header is on line {top[header.first_row - 1].line}; the text above it is skipped.")
    if header.names_rows:
        notes.append("The header is one name short, so the first column is taken for row names, as R writes them.")
    if header.looks_like_data:
        notes.append(LOOKS_LIKE_DATA)
    return header


def _body(
    filled: Iterable[_Filled], width: int, keep_empty_rows: bool, irregularities: Counter[_Irregularity]
) -> Iterator[Record]:
    for record, blank_lines, rows_of_empty_cells in filled:
        if blank_lines:
            irregularities[_Irregularity.EMPTY_ROW] += blank_lines
        if rows_of_empty_cells and keep_empty_rows:
            yield from (Record(line, [""] * width) for line in range(record.line - rows_of_empty_cells, record.line))
        elif rows_of_empty_cells:
            irregularities[_Irregularity.EMPTY_ROW] += rows_of_empty_cells
        yield record


def _fitted_to_header(
    records: Iterable[Record], header: Header, irregularities: Counter[_Irregularity]
) -> Iterator[Record]:
    """Make each row exactly as wide as the header, and skip the header's repeats."""
    width = len(header.names)
    for record in records:
        cells = record.cells
        if cells == header.cells:
            irregularities[_Irregularity.REPEATED_HEADER] += 1
        elif len(cells) == width:
            yield record
        elif len(cells) < width:
            irregularities[_Irregularity.SHORT_ROW] += 1
            padding = [""] * (width - len(cells))
            yield Record(record.line, cells + padding)
        elif _has_content(cells[width:]):
            raise MisclassError(
                f"Line {record.line:,} has {len(cells)} values but the {'header' if header.cells else 'table'} has "
                f"{width}. Put quotes around values that hold the delimiter, or name the extra column."
            )
        else:
            yield Record(record.line, cells[:width])
