"""How much of a file is held as untyped rows at once."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import TypeVar

import pandas as pd
import pyarrow as pa

CHUNK_CELLS = 500_000
CHUNK_BYTES = 50_000_000  # where the cells are long

Row = TypeVar("Row")


def rows_per_chunk(column_count: int, bytes_per_row: float = 1) -> int:
    """Say how many rows of this width make a chunk."""
    return max(1, min(CHUNK_CELLS // max(1, column_count), int(CHUNK_BYTES / max(1, bytes_per_row))))


def split_into_chunks(rows: Iterable[Row], column_count: int) -> Iterator[list[Row]]:
    """Gather rows into chunks. The first comes even if it is empty, so that a table's columns are always seen."""
    remaining = iter(rows)
    size = rows_per_chunk(column_count)

    yield list(islice(remaining, size))
    while chunk := list(islice(remaining, size)):
        yield chunk


def split_frame(frame: pd.DataFrame) -> Iterator[pd.DataFrame]:
    """Cut a table that was read whole into chunks."""
    size = rows_per_chunk(len(frame.columns))
    for start in range(0, max(1, len(frame)), size):
        yield frame.iloc[start : start + size]


def text_frame(rows: Sequence[Sequence[str | None]], names: list[str]) -> pd.DataFrame:
    """Turn rows of text, each with a cell for every name, into a frame."""
    return text_table(rows, names).to_pandas()


def text_table(rows: Sequence[Sequence[str | None]], names: list[str]) -> pa.Table:
    """Do the same, and leave them in Arrow's form."""
    columns = zip(*rows, strict=True) if rows else [() for _ in names]
    return pa.table([pa.array(column, pa.large_string()) for column in columns], names=names)
