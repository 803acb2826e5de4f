"""The rows of a grid of cells, one by one or in blocks."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import cast

import numpy as np
import pandas as pd
import pyarrow as pa

from misclass._utils.arrays import Array
from misclass.io.formats.chunks import rows_per_chunk, split_into_chunks, text_table

_WIDE = 500  # columns. A wider table's chunks get no shorter, because each column of each chunk costs time


@dataclass(slots=True)
class Record:
    """A row of a grid: the line that it starts on, counted from 1, and its cells as text. A blank line has none."""

    line: int
    cells: list[str]


@dataclass(slots=True)
class Block:
    """Equally wide rows, held by column, which is quicker than a `Record` for each. None of them is empty."""

    lines: Array
    cells: pa.Table

    @classmethod
    def of(cls, records: Sequence[Record], width: int) -> "Block":
        """Gather records of this width."""
        cells = text_table([record.cells for record in records], [""] * width)
        return cls(np.array([record.line for record in records], np.int64), cells)

    @property
    def line(self) -> int:
        """The first line."""
        return int(self.lines[0])

    def __len__(self) -> int:
        return len(self.lines)

    def __getitem__(self, rows: slice) -> "Block":
        return Block(self.lines[rows], self.cells[rows])

    def records(self) -> Iterator[Record]:
        """Give the rows one by one."""
        rows = zip(*(column.to_pylist() for column in self.cells.columns), strict=True)
        return map(Record, self.lines.tolist(), map(list, rows))


def join_into_chunks(rows: Iterable[Record | Block], names: list[str]) -> Iterator[pd.DataFrame]:
    """Join and cut rows of the same width into frames, indexed by line. The first comes even if it is empty."""
    size = rows_per_chunk(min(len(names), _WIDE))
    lines = np.empty(0, np.int64)
    cells = text_table([], names)
    is_first = True
    for block in _gather_blocks(rows, len(names)):
        lines = np.append(lines, block.lines)
        cells = pa.concat_tables([cells, block.cells.rename_columns(names)])
        while len(lines) >= size:
            yield cells[:size].combine_chunks().to_pandas().set_axis(lines[:size])
            lines, cells, is_first = lines[size:], cells[size:], False
    if len(lines) or is_first:
        yield cells.combine_chunks().to_pandas().set_axis(lines)


def _gather_blocks(rows: Iterable[Record | Block], width: int) -> Iterator[Block]:
    for kind, run in groupby(rows, type):
        if kind is Block:
            yield from cast(Iterator[Block], run)
        else:
            yield from (Block.of(records, width) for records in split_into_chunks(cast(Iterator[Record], run), width))
