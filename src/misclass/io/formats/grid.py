"""Finding the table in a grid of cells that may have a title, empty rows and ragged edges."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from enum import Enum
from itertools import chain, islice
from typing import NamedTuple

import pandas as pd
import pyarrow.compute as pc

from misclass.errors import MisclassError, listing
from misclass.io.formats.header import LOOKS_LIKE_DATA, Header, find_header, is_row_of_units, numbered_header
from misclass.io.formats.records import Block, Record, join_into_chunks
from misclass.io.formats.source import ReadOptions

_ROWS_THAT_SHOW_THE_SHAPE = 100


class _FilledRow(NamedTuple):
    """A record with content, or a block, and how many empty rows of each kind come just before it."""

    record: Record | Block
    blank_lines: int
    rows_of_empty_cells: int


class _Irregularity(Enum):
    """What can be put right in a grid, each with the note that says how often it was."""

    EMPTY_ROW = "Empty rows skipped: {count:,}."
    REPEATED_HEADER = "Repeats of the header skipped: {count:,}."
    SHORT_ROW = "Rows shorter than the header, whose last values count as missing: {count:,}."


def read_grid(
    records: Iterable[Record | Block], options: ReadOptions, notes: list[str], may_name_rows: bool = False
) -> Iterator[pd.DataFrame]:
    """Find the header, and give the rows under it.

    Parameters
    ----------
    records : iterable of Record or Block
        All the rows of the grid.
    options : ReadOptions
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
    filled = _filled_records(_split_top_rows(records))
    top = list(islice(filled, _ROWS_THAT_SHOW_THE_SHAPE))
    if not top:
        raise MisclassError("It is empty.")

    header = _read_header([row.record for row in top if isinstance(row.record, Record)], options, notes, may_name_rows)
    irregularities: Counter[_Irregularity] = Counter()
    for row in top[: header.first_row]:
        irregularities[_Irregularity.EMPTY_ROW] += row.blank_lines + row.rows_of_empty_cells

    body = _read_body(
        chain(top[header.first_row :], filled), len(header.names), options.keep_empty_rows, irregularities
    )
    fitted = _fit_to_header(_split_irregular_blocks(body, header), header, irregularities)
    yield from join_into_chunks(fitted, header.names)
    notes += [irregularity.value.format(count=count) for irregularity, count in irregularities.items() if count]


def _has_content(cells: list[str]) -> bool:
    return any(map(str.strip, cells))


def _split_top_rows(records: Iterable[Record | Block]) -> Iterator[Record | Block]:
    """Give the rows that show the shape one by one."""
    remaining = iter(records)
    n_wanted = _ROWS_THAT_SHOW_THE_SHAPE
    while n_wanted > 0 and (record := next(remaining, None)) is not None:
        if isinstance(record, Record):
            yield record
            n_wanted -= _has_content(record.cells)
        else:
            yield from record[:n_wanted].records()
            if len(record) > n_wanted:
                yield record[n_wanted:]
            n_wanted -= len(record)
    yield from remaining


def _filled_records(records: Iterable[Record | Block]) -> Iterator[_FilledRow]:
    """Give the records with content. What follows the last of them is no part of the table, and is not counted."""
    blank_lines = rows_of_empty_cells = 0
    for record in records:
        if isinstance(record, Block) or _has_content(record.cells):
            yield _FilledRow(record, blank_lines, rows_of_empty_cells)
            blank_lines = rows_of_empty_cells = 0
        elif record.cells:
            rows_of_empty_cells += 1
        else:
            blank_lines += 1


def _read_header(top: list[Record], options: ReadOptions, notes: list[str], may_name_rows: bool) -> Header:
    rows = [record.cells for record in top]
    options.require_shape(rows=0, columns=max(map(len, rows)))

    if options.no_header:
        header = numbered_header(rows)
        if header.first_row > 0:
            notes.append(f"The table starts on line {top[header.first_row].line}; the text above it is skipped.")
        return header

    header = find_header(rows, options, may_name_rows)
    if header.first_row > 1:
        notes.append(f"The header is on line {top[header.first_row - 1].line}; the text above it is skipped.")
    first_row, *rows_below = rows[header.first_row :] or [[]]
    if not header.names_rows and is_row_of_units(first_row, rows_below):
        units = listing(filter(None, map(str.strip, first_row)), 3)
        notes.append(f"Line {top[header.first_row].line} is skipped, since it holds the columns' units ({units}).")
        header = replace(header, first_row=header.first_row + 1)
    if header.names_rows:
        notes.append("The header is one name short, so the first column is taken for row names, as R writes them.")
    if header.looks_like_data:
        notes.append(LOOKS_LIKE_DATA)
    return header


def _read_body(
    filled: Iterable[_FilledRow], width: int, keep_empty_rows: bool, irregularities: Counter[_Irregularity]
) -> Iterator[Record | Block]:
    for record, blank_lines, rows_of_empty_cells in filled:
        if blank_lines:
            irregularities[_Irregularity.EMPTY_ROW] += blank_lines
        if rows_of_empty_cells and keep_empty_rows:
            yield from (Record(line, [""] * width) for line in range(record.line - rows_of_empty_cells, record.line))
        elif rows_of_empty_cells:
            irregularities[_Irregularity.EMPTY_ROW] += rows_of_empty_cells
        yield record


def _split_irregular_blocks(records: Iterable[Record | Block], header: Header) -> Iterator[Record | Block]:
    """Take apart the blocks that have another width than the header, or may repeat it."""
    for record in records:
        if isinstance(record, Block) and not _fits(record, header):
            yield from record.records()
        else:
            yield record


def _fits(block: Block, header: Header) -> bool:
    if block.cells.num_columns != len(header.names):
        return False
    columns = zip(block.cells.itercolumns(), header.cells, strict=False)
    return not (header.cells and all(pc.index(column, name).as_py() >= 0 for column, name in columns))


def _fit_to_header(
    records: Iterable[Record | Block], header: Header, irregularities: Counter[_Irregularity]
) -> Iterator[Record | Block]:
    """Make each row exactly as wide as the header, and skip the header's repeats."""
    width = len(header.names)
    for record in records:
        if isinstance(record, Block):
            yield record
            continue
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
