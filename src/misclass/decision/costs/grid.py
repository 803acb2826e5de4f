"""A cost table as a grid of cells, with the lines above its header, which the reader of tables skips."""

import csv
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from misclass._utils import size_limits
from misclass._utils.names import loose
from misclass._utils.paths import FilePath
from misclass.decision.costs.entries import TABLE_ADVICE, require_few_entries
from misclass.errors import MisclassError
from misclass.io.formats.archives import unpack
from misclass.io.formats.detection import open_table
from misclass.io.formats.header import LOOKS_LIKE_DATA, UNNAMED
from misclass.io.formats.source import Layout, ReadOptions, Source, open_text

_WORKBOOKS = ("xlsx", "xls", "ods")
_NOTES_ON_THE_HEADER = (LOOKS_LIKE_DATA, "The header is on line", "The table starts on line", "Line ", "The last row")

_Rows = list[list[object]]


class Grid(NamedTuple):
    """A table's cells, from its first line on.

    Attributes
    ----------
    cells : DataFrame
        Rows and columns are numbered from 0. A cell is text, or a number if the format stores it as one.
    first_row : int
        The header is not above this row, as far as the reader of tables could tell.
    source : Source
        The format, and notes on it.
    """

    cells: pd.DataFrame
    first_row: int
    source: Source


def read_cost_grid(path: FilePath, layout: Layout) -> Grid:
    """Read a table in any format, with its title."""
    with _as_regular_file(path) as file:
        try:
            return _read(file, layout)
        except MisclassError:
            # A row such as `,Actual,Actual` is refused as a header, but it is none.
            with suppress(MisclassError):
                return _read(file, replace(layout, no_header=True))
            raise


@contextmanager
def _as_regular_file(path: FilePath) -> Iterator[FilePath]:
    """Copy a pipe, which can be read only once."""
    if not (isinstance(path, Path) and path.is_fifo()):
        yield path
        return
    with path.open("rb") as pipe, tempfile.NamedTemporaryFile() as copy:
        shutil.copyfileobj(pipe, copy)
        copy.flush()
        yield Path(copy.name)


def _read(path: FilePath, layout: Layout) -> Grid:
    with open_table(path, ["actual"], size_limits.COST_FILE_BYTES, layout) as source:
        table = pd.concat(source.chunks)
    if table.empty:
        raise MisclassError(f"It holds no costs. {TABLE_ADVICE}")
    require_few_entries(len(table))
    source.notes = [note for note in source.notes if not note.startswith(_NOTES_ON_THE_HEADER)]

    top = _read_top_lines(path, layout, source, n_lines=table.index[0] - 1)
    first_row = len(top)
    if not layout.no_header:
        header: list[object] = ["" if name.startswith(UNNAMED) else name for name in table.columns]
        matches = [index for index, row in enumerate(top) if _list_words(row) == _list_words(header)]
        first_row = matches[-1] if matches else 0
        top = [*top[:first_row], header, *top[first_row + 1 :]] if matches else [header]

    width = table.shape[1]
    rows = [*([*row, *[""] * width][:width] for row in top), *table.astype(object).to_numpy().tolist()]
    return Grid(pd.DataFrame(rows, dtype=object), first_row, source)


def _read_top_lines(path: FilePath, layout: Layout, source: Source, n_lines: int) -> _Rows:
    if source.delimiter is None and source.description not in _WORKBOOKS:
        return []  # the format stores the columns' names, and has no title
    with path.open("rb") as packed, unpack(packed, ReadOptions(), []) as file:
        if source.delimiter:
            lines = islice(open_text(file, layout, []), n_lines)
            return [list(row) for row in csv.reader(lines, delimiter=source.delimiter, skipinitialspace=True)]

        from python_calamine import CalamineWorkbook

        file.seek(0)
        workbook = CalamineWorkbook.from_filelike(file)
        named = (name for name in workbook.sheet_names if f"only {name!r} is read" in " ".join(source.notes))
        sheet = workbook.get_sheet_by_name(next(named, workbook.sheet_names[0]))
        return [list(row) for row in sheet.to_python(skip_empty_area=False, nrows=n_lines)]


def _list_words(row: Sequence[object]) -> list[str]:
    return [word for word in map(loose, row) if word]
