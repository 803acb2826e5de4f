"""Telling the header from a title above it and from the data below it, by a grid's first rows with content."""

import re
import statistics
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest

from misclass._utils.names import loose, unwrap
from misclass._utils.spelling import option
from misclass.errors import MisclassError, listing
from misclass.io.formats.source import Layout, ReadOptions
from misclass.io.parsing.cells import looks_missing
from misclass.io.parsing.units import is_currency, is_known, name_unit

UNNAMED = "unnamed column "  # followed by its number, this names a column whose header cell is empty
LOOKS_LIKE_DATA = "The header looks like a row of data."

_ROWS_SEARCHED_FOR_NAMES = 20
_FIGURE = re.compile(r"[-+$€£]?[.,]?\d[-+\d.,:/ eET%]*")  # a number or a date, roughly
_IN_BRACKETS = re.compile(r"\[.*\]|\(\D*\)")
_NO_UNIT = ("", "-", "\N{EN DASH}", "unit", "units", "text")  # in a row of units
_NO_VALUE = ("", "?", "NA")

_Rows = list[list[str]]


@dataclass(frozen=True)
class Header:
    """The names of a table's columns, and where its rows start.

    Attributes
    ----------
    names : list of str
        A distinct name for each column.
    cells : list of str
        The header as it is written. It is empty if the table has none.
    first_row : int
        The index of the first row of data.
    names_rows : bool
        Whether the first column holds row names, and has no cell in the header.
    looks_like_data : bool
        Whether the table probably has no header after all.
    """

    names: list[str]
    cells: list[str]
    first_row: int
    names_rows: bool = False
    looks_like_data: bool = False


def missing_header_advice(layout: Layout | None) -> str:
    """Say what to do about a header that looks like data. Without a layout, the caller has no option for it."""
    remedy = f"give {option('no_header', True)}" if layout else "add one"
    return f"{LOOKS_LIKE_DATA} If the file has none, {remedy}."


def find_header(rows: _Rows, options: ReadOptions, may_name_rows: bool) -> Header:
    """Find the header. With `may_name_rows` it may be one cell short, as R writes it above a column of row names."""
    expected_names = options.expected_names
    if may_name_rows and _is_above_named_rows(rows[0], rows[1:], expected_names):
        return Header(column_names(["", *rows[0]]), rows[0], first_row=1, names_rows=True)

    index = _row_with_expected_name(rows, expected_names)
    if index is None:
        index = _first_full_row(rows)
    cells = rows[index]
    looks_like_data = _looks_like_data(cells, rows[index + 1 :], expected_names)

    try:
        names = column_names(cells)
    except MisclassError as error:
        raise MisclassError(f"{error} {missing_header_advice(options.layout)}") if looks_like_data else error from None
    return Header(names, cells, index + 1, looks_like_data=looks_like_data)


def numbered_header(rows: _Rows) -> Header:
    """Name the columns of a table without a header 1, 2, and so on. A title is a row narrower than the table."""
    width = statistics.mode(len(row) for row in reversed(rows))
    first_row = next(index for index, row in enumerate(rows) if len(row) > width / 2)
    return Header([str(number) for number in range(1, width + 1)], [], first_row)


def is_row_of_units(row: list[str], rows_below: _Rows) -> bool:
    """Tell whether the row under the header has units where the rows below have numbers, and no data of its own."""
    cells = [cell.strip() for cell in row]
    if any(map(_FIGURE.fullmatch, cells)):
        return False

    above_figures: list[str] = []
    others: list[str] = []
    for cell, column in zip(cells, zip_longest(*rows_below, fillvalue=""), strict=False):
        values = [value.strip() for value in column if value.strip()]
        if cell.casefold() not in _NO_UNIT and not looks_missing(cell):
            holds_figures = sum(bool(_FIGURE.fullmatch(value)) for value in values) > len(values) / 2
            (above_figures if holds_figures and cell not in values else others).append(cell)

    n_units = sum(map(_is_unit, above_figures))
    has_no_data = all(map(_IN_BRACKETS.fullmatch, others))
    return n_units > 1 or (has_no_data and (n_units == 1 or len(set(above_figures)) > 1))


def _is_unit(cell: str) -> bool:
    return bool(_IN_BRACKETS.fullmatch(cell)) or is_currency(cell) or is_known(name_unit(cell.removeprefix("in ")))


def column_names(cells: Sequence[str]) -> list[str]:
    """Trim the names that a file gives its columns, number those that are empty, and refuse repeats."""
    names = []
    for number, cell in enumerate(cells, start=1):
        words = unwrap(cell.strip("\N{BYTE ORDER MARK}")).split()
        names.append(" ".join(words) if words else f"{UNNAMED}{number}")

    repeated = [name for name, count in Counter(names).items() if count > 1]
    if repeated:
        raise MisclassError(f"The header names {listing(repeated)} more than once. Give each column a name of its own.")
    return names


def _wide_rows(rows: _Rows) -> list[int]:
    """List the rows that fill more than half as many cells as the fullest. A title fills few."""
    counts = [len(list(filter(str.strip, row))) for row in rows]
    return [index for index, count in enumerate(counts) if count > max(counts) / 2]


def _filled_columns(row: list[str]) -> list[int]:
    return [column for column, cell in enumerate(row) if cell.strip()]


def _row_with_expected_name(rows: _Rows, expected_names: Sequence[str]) -> int | None:
    loose_names = {loose(name) for name in expected_names}
    if not loose_names:
        return None
    for index in _wide_rows(rows)[:_ROWS_SEARCHED_FOR_NAMES]:
        if any(loose(cell) in loose_names for cell in rows[index]):
            return index + 1 if _heads_groups(rows[index], rows[index + 1 :], loose_names) else index
    return None


def _heads_groups(row: list[str], rows_below: _Rows, loose_names: set[str]) -> bool:
    """Tell the upper row of a header of two, in which the names of ungrouped columns are merged across both."""
    below = rows_below[0] if rows_below else []
    repeats_a_name = any(cell == lower and loose(cell) in loose_names for cell, lower in zip(row, below, strict=False))
    return repeats_a_name and len(_filled_columns(below)) > len(_filled_columns(row))


def _first_full_row(rows: _Rows) -> int:
    """Pass over a title that holds a delimiter: it can look wide, but it stops short of the table's last column."""
    last_columns = [max(_filled_columns(row)) for row in rows]
    usual_last_column = statistics.mode(last_columns)
    candidates = _wide_rows(rows)
    return next((index for index in candidates if last_columns[index] >= usual_last_column), candidates[0])


def _is_above_named_rows(header: list[str], rows: _Rows, expected_names: Sequence[str]) -> bool:
    """Tell whether every row is one cell longer than the header, because it starts with a name of its own."""
    if not rows or any(len(row) != len(header) + 1 for row in rows):
        return False

    has_distinct_names = len({row[0] for row in rows}) == len(rows)
    ends_with_delimiter = not any(row[-1].strip() for row in rows)
    if not has_distinct_names or ends_with_delimiter:
        return False

    # Otherwise it may be a title that happens to be one cell shorter than the true header.
    expected = {loose(name) for name in expected_names}
    if expected & set(map(loose, rows[0])):
        return False
    return bool(expected & set(map(loose, header))) or _looks_like_data(rows[0], rows[1:], ())


def _looks_like_data(row: list[str], rows_below: _Rows, expected_names: Sequence[str]) -> bool:
    """Tell whether most cells of a row are like the values below them, and none is plainly a name."""
    cells = [cell.strip() for cell in row]
    numbers = [str(number) for number in range(len(cells) + 1)]
    if cells in (numbers[:-1], numbers[1:]):
        return False  # as pandas numbers the columns of an array

    expected = {loose(name) for name in expected_names}
    columns = zip_longest(*(below for below in rows_below if below != row), fillvalue="")
    cells_like_data = 0
    for cell, column in zip(cells, columns, strict=False):
        values = [value.strip() for value in column]
        holds_figures = sum(bool(_FIGURE.fullmatch(value)) for value in values) > len(values) / 2
        if cell in values or (holds_figures and _FIGURE.fullmatch(cell)):
            cells_like_data += 1
        elif cell not in _NO_VALUE and (holds_figures or loose(cell) in expected):
            return False
    return cells_like_data >= len(cells) / 2
