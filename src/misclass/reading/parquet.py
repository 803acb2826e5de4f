"""Parquet files."""

from collections.abc import Iterator
from typing import IO

import pandas as pd

from misclass import size_limits
from misclass.reading.grid import rows_per_chunk
from misclass.reading.source import Source

_BUFFER_BYTES = 2**20
_PANDAS_INDEX_PREFIX = "__index_level_"  # pandas stores an unnamed index as a column with such a name


def read_parquet(file: IO[bytes]) -> Source:
    """Read a Parquet file. Its columns keep the types that it stores."""
    return Source("Parquet", _chunks(file))


def _chunks(file: IO[bytes]) -> Iterator[pd.DataFrame]:
    from pyarrow.parquet import ParquetFile

    # Without these two options, Arrow holds whole row groups in memory.
    parquet = ParquetFile(file, buffer_size=_BUFFER_BYTES, pre_buffer=False)
    names = [name for name in parquet.schema_arrow.names if not name.startswith(_PANDAS_INDEX_PREFIX)]
    size_limits.require_at_most(len(names), size_limits.COLUMNS, "columns", "Keep those that matter.")

    if parquet.metadata.num_rows:
        batches = parquet.iter_batches(rows_per_chunk(len(names)), columns=names)
    else:
        batches = [parquet.read(names)]  # an empty file has no batches, but its columns are still wanted

    for batch in batches:
        yield batch.to_pandas(ignore_metadata=True, date_as_object=False)
