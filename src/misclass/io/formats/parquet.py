"""Parquet: a file, or a folder of parts as Spark and Arrow write it."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import IO, TYPE_CHECKING
from urllib.parse import unquote

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from misclass._utils import size_limits
from misclass._utils.paths import FilePath
from misclass._utils.stored_objects import StoredObject
from misclass.errors import MisclassError, listing
from misclass.io.formats.arrow_columns import as_series, is_nested
from misclass.io.formats.chunks import rows_per_chunk
from misclass.io.formats.header import column_names
from misclass.io.formats.source import ReadOptions, Source

if TYPE_CHECKING:
    from pyarrow.parquet import ColumnChunkMetaData, ParquetFile

SIGNATURE = b"PAR1"

_BUFFER_BYTES = 2**20
_PANDAS_INDEX = re.compile(r"__index_level_\d+__|__null_dask_index__")  # how an unnamed index is stored
_MISSING_PARTITION = "__HIVE_DEFAULT_PARTITION__"
_TABLE_LOGS = ("_delta_log", ".hoodie")  # beside these, some parts hold rows that have been deleted


@dataclass
class _ParquetPart:
    """One file, with the columns that the names of its folders give it, as in `region=north/part-0.parquet`."""

    file: IO[bytes] | FilePath
    partition: dict[str, str | None] = field(default_factory=dict)
    range_index: dict[str, range] = field(default_factory=dict)  # by its name

    @contextmanager
    def open(self, read_dictionary: list[str] | None = None) -> Iterator["ParquetFile"]:
        from pyarrow.parquet import ParquetFile

        with (
            self.file.open() if isinstance(self.file, StoredObject) else nullcontext(self.file) as file,
            ParquetFile(
                file,
                read_dictionary=read_dictionary,
                # Without these two, Arrow holds whole row groups in memory.
                buffer_size=_BUFFER_BYTES,
                pre_buffer=False,
                # Spark's times would overflow as nanoseconds outside the years 1678 to 2262.
                coerce_int96_timestamp_unit="us",
            ) as parquet,
        ):
            yield parquet


def read_parquet(file: IO[bytes], options: ReadOptions) -> Source:
    """Read a Parquet file. Its columns keep the types that it stores."""
    return _read_parts([_ParquetPart(file)], options, "Parquet")


def read_parquet_folder(folder: FilePath, options: ReadOptions) -> Source:
    """Read the Parquet files in a folder and below it as one table, in the order of their names."""
    if any((folder / log).exists() for log in _TABLE_LOGS):
        raise MisclassError("It is a Delta or Hudi table, whose parts may hold deleted rows. Export it as Parquet.")

    parts = []
    for name, path in _files_in(folder, PurePosixPath()):
        with path.open("rb") as file:
            if file.read(len(SIGNATURE)) != SIGNATURE:
                raise MisclassError(f"It is a folder, and {name} in it is not Parquet. Name a file instead.")
        parts.append(_ParquetPart(path, _partition(name)))
    if not parts:
        raise MisclassError("It is a folder without Parquet files. Name a file instead.")
    return _read_parts(parts, options, f"Parquet in {len(parts):,} parts" if len(parts) > 1 else "Parquet")


def _files_in(folder: FilePath, name: PurePosixPath) -> Iterator[tuple[PurePosixPath, FilePath]]:
    """Walk a folder, with `part.2` before `part.10`, and without what writers add, such as `_SUCCESS` and `.crc`."""
    paths: list[FilePath] = list(folder.iterdir())
    for path in sorted(paths, key=lambda path: re.sub(r"\d+", lambda digits: digits[0].zfill(20), path.name)):
        if path.name.startswith(("_", ".")) and "=" not in path.name:
            continue
        if path.is_dir():
            yield from _files_in(path, name / path.name)
        else:
            yield name / path.name, path


def _partition(name: PurePosixPath) -> dict[str, str | None]:
    pairs = [folder.split("=", maxsplit=1) for folder in name.parent.parts if "=" in folder]
    return {unquote(key): None if value == _MISSING_PARTITION else unquote(value) for key, value in pairs}


def _read_parts(parts: list[_ParquetPart], options: ReadOptions, description: str) -> Source:
    notes: list[str] = []
    schema = _unify_schemas(parts, notes)
    nested = [column.name for column in schema if is_nested(column.type)]
    if nested:
        notes.append(f"Columns of lists or records are read as their text: {listing(nested)}.")

    chunk_sizes = _measure_parts(parts, len(schema), options)
    return Source(description, _read_chunks(parts, chunk_sizes, schema, options.encoding), notes)


def _unify_schemas(parts: list[_ParquetPart], notes: list[str]) -> pa.Schema:
    schemas = []
    for part in parts:
        with part.open() as parquet:
            columns = [column for column in parquet.schema_arrow if not _PANDAS_INDEX.fullmatch(column.name)]
            part.range_index = _named_range_index(parquet)
        names = [column.name for column in columns]
        column_names(names)  # refuses repeats
        indexes = [pa.field(name, pa.int64()) for name in part.range_index if name not in names]
        keys = [pa.field(key, pa.string()) for key in part.partition if key not in names]
        schemas.append(pa.schema(indexes + columns + keys))

    try:
        schema = pa.unify_schemas(_decode_partial_categories(schemas), promote_options="permissive")
    except pa.ArrowException as error:
        raise MisclassError(
            f"Its parts disagree on a column's type ({error}). Write them again as one table."
        ) from error

    shared_names = set.intersection(*(set(of_part.names) for of_part in schemas))
    incomplete = [name for name in schema.names if name not in shared_names]
    if incomplete:
        notes.append(f"Some parts lack {listing(incomplete)}, which counts as missing in their rows.")
    return schema


def _named_range_index(parquet: "ParquetFile") -> dict[str, range]:
    """Find an index of consecutive numbers, of which pandas stores only the name and the ends."""
    try:
        [index] = parquet.schema_arrow.pandas_metadata["index_columns"]
        numbers = range(index["start"], index["stop"], index["step"])
        # Other programs copy the metadata along when they filter the rows.
        is_current = len(numbers) == parquet.metadata.num_rows
        return {str(index["name"]): numbers} if is_current and index["name"] is not None else {}
    except (TypeError, KeyError, ValueError):  # pandas did not write the file, or its index is of another kind
        return {}


def _decode_partial_categories(schemas: list[pa.Schema]) -> list[pa.Schema]:
    """Give a column its values' type if the parts do not all store it as the same kind of category."""
    types_by_name = defaultdict(set)
    for schema in schemas:
        for column in schema:
            types_by_name[column.name].add(column.type)

    def decode(column: pa.Field) -> pa.Field:
        types = types_by_name[column.name]
        are_alike = all(map(pa.types.is_dictionary, types)) and len({kind.ordered for kind in types}) == 1
        if are_alike or not pa.types.is_dictionary(column.type):
            return column
        return column.with_type(column.type.value_type)

    return [pa.schema(map(decode, schema)) for schema in schemas]


def _measure_parts(parts: list[_ParquetPart], column_count: int, options: ReadOptions) -> list[int]:
    """Refuse a table that expands past the limits before it is expanded, and say how many rows to read at once."""
    chunk_sizes = []
    row_count = value_count = byte_count = 0
    for part in parts:
        with part.open() as parquet:
            metadata = parquet.metadata
        row_count += metadata.num_rows
        options.require_shape(row_count, column_count)

        groups = [metadata.row_group(index) for index in range(metadata.num_row_groups)]
        stored = [group.column(index) for group in groups for index in range(metadata.num_columns)]
        values = sum(column.num_values for column in stored)  # a list has many
        value_count += values
        if options.max_bytes:
            size_limits.require_at_most(value_count, size_limits.CELLS, "cells", "Use a sample.")

        byte_count += sum(column.total_uncompressed_size for column in stored)
        options.require_bytes(byte_count)
        widest_row = sum(column.total_uncompressed_size for column in stored) / max(1, metadata.num_rows)
        for text_bytes, longest_text in _dictionary_text_sizes(part, stored):
            byte_count += text_bytes
            options.require_bytes(byte_count)
            widest_row += longest_text

        values_per_row = values // max(1, metadata.num_rows)
        chunk_sizes.append(rows_per_chunk(max(column_count, values_per_row), widest_row))
    return chunk_sizes


def _dictionary_text_sizes(part: _ParquetPart, stored: list["ColumnChunkMetaData"]) -> Iterator[tuple[int, int]]:
    """Measure each column that stores a text once for many rows: its bytes when written out, and its longest text."""
    texts = [column for column in stored if column.physical_type == "BYTE_ARRAY"]
    with_dictionary = {column.path_in_schema for column in texts if any("DICTIONARY" in e for e in column.encodings)}
    # Arrow cannot read these as dictionaries.
    with_deltas = {column.path_in_schema for column in texts if any("DELTA" in e for e in column.encodings)}
    paths = sorted(with_dictionary - with_deltas)

    with part.open(read_dictionary=paths) as parquet:
        for path in paths:
            text_bytes = longest_text = 0
            for batch in parquet.iter_batches(rows_per_chunk(column_count=1), columns=[path]):
                for lengths in _text_lengths(batch.columns):
                    text_bytes += pc.sum(lengths, min_count=0).as_py()
                    longest_text = max(longest_text, pc.max(lengths).as_py() or 0)
            yield text_bytes, longest_text


def _text_lengths(columns: list[pa.Array]) -> Iterator[pa.Array]:
    for column in columns:
        if pa.types.is_dictionary(column.type):
            yield pc.binary_length(column.dictionary).take(column.indices)
        elif pa.types.is_struct(column.type):
            yield from _text_lengths(column.flatten())
        elif pa.types.is_nested(column.type):
            yield from _text_lengths([column.values])


def _read_chunks(
    parts: list[_ParquetPart], chunk_sizes: list[int], schema: pa.Schema, encoding: str | None
) -> Iterator[pd.DataFrame]:
    row_count = 0
    for part, chunk_size in zip(parts, chunk_sizes, strict=True):
        with part.open() as parquet:
            first_row = row_count
            for batch in parquet.iter_batches(chunk_size):
                columns = [
                    as_series(_read_column(batch, column, part, row_count - first_row), encoding) for column in schema
                ]
                yield pd.DataFrame(dict(zip(column_names(schema.names), columns, strict=True)))
                row_count += len(batch)

    if row_count == 0:  # an empty file has no batches, but its columns are still wanted
        yield pd.DataFrame(columns=column_names(schema.names), dtype="str")


def _read_column(batch: pa.RecordBatch, column: pa.Field, part: _ParquetPart, first_row: int) -> pa.Array:
    if column.name in batch.schema.names:
        return batch[column.name].cast(column.type)
    if column.name in part.range_index:
        return pa.array(part.range_index[column.name][first_row : first_row + len(batch)]).cast(column.type)
    return pa.repeat(pa.scalar(part.partition.get(column.name)), len(batch)).cast(column.type)
