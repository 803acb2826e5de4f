"""A fast path for delimited text that a program wrote: Arrow splits many lines at once.

It takes only lines that need no care, and gives what reading them one by one would give.
"""

import csv
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from misclass.io.formats.records import Block

BATCH_CHARACTERS = 2_000_000
FEWEST_CHARACTERS = 20_000

_NEEDING_CARE = ['\\"', "\N{BYTE ORDER MARK}", "\r"]


def next_batch(text_lines: Iterator[str]) -> list[str]:
    """Take the next lines, up to about `BATCH_CHARACTERS`."""
    batch = []
    size = 0
    for line in text_lines:
        batch.append(line)
        size += len(line)
        if size >= BATCH_CHARACTERS:
            break
    return batch


def split_plain_block(batch: list[str], delimiter: str, first_line: int) -> Block | None:
    """Split lines, the last of which leaves no quote open.

    None unless each line is one row, all are equally wide, none is empty, and no cell starts with a space.
    """
    text = "".join(batch)
    if len(text) < FEWEST_CHARACTERS or max(map(len, batch)) > csv.field_size_limit():
        return None
    if any(mark in text for mark in _NEEDING_CARE):
        return None

    width = len(next(csv.reader(batch[:1], delimiter=delimiter)))
    cells = _split(text.encode(), delimiter, width) if width else None
    if cells is None or len(cells) != len(batch):
        return None

    # As one array, since a wide table has thousands of columns.
    flat = pa.concat_arrays([column.combine_chunks() for column in cells.columns])
    is_empty = np.asarray(pc.binary_length(flat)).reshape(width, -1) == 0
    if is_empty.all(axis=0).any() or pc.any(pc.utf8_is_space(pc.utf8_slice_codeunits(flat, 0, 1))).as_py():
        return None
    return Block(np.arange(first_line, first_line + len(batch)), cells)


def _split(content: bytes, delimiter: str, width: int) -> pa.Table | None:
    names = [str(position) for position in range(width)]
    try:
        return pyarrow.csv.read_csv(
            pa.BufferReader(content),
            pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=len(content) + 1),
            pyarrow.csv.ParseOptions(delimiter=delimiter, newlines_in_values=True),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string()), check_utf8=False),
        )
    except pa.ArrowInvalid:  # rows of different widths
        return None
