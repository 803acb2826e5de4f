"""Reading a user's table, whole or as a stream."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, TypeVar

import pandas as pd

from misclass import size_limits
from misclass.errors import MisclassError, counted, row_count
from misclass.names import NOT_FOUND, find_columns, positions
from misclass.reading.backlog import Backlog
from misclass.reading.cells import as_copies, as_text
from misclass.reading.formats import explaining_read_errors, opened
from misclass.reading.header import UNNAMED
from misclass.reading.notation import Notation
from misclass.reading.schema import Schema, types_by_column
from misclass.reading.schema_reader import SchemaReader, Surveyed
from misclass.reading.source import Layout, Source
from misclass.reading.type_inference import AS_WRITTEN, Interpreter

Item = TypeVar("Item")


@dataclass
class Table:
    """A file that has been read.

    Attributes
    ----------
    frame : DataFrame
        The typed rows, numbered from 0.
    notes : list of str
        How the file was understood, in sentences.
    schema : Schema
        The same for a program: the stated types, and the notation of the numbers and dates that were text.
    """

    frame: pd.DataFrame
    notes: list[str]
    schema: Schema


class Chunk(NamedTuple):
    """Some rows of a file that a model is to answer for.

    Attributes
    ----------
    typed : DataFrame
        The schema's columns, named, ordered and typed as it says.
    kept : DataFrame
        The columns that are to be copied to the output, as written.
    """

    typed: pd.DataFrame
    kept: pd.DataFrame


def read_table(
    path: Path,
    as_written: Sequence[str] = (),
    notation: Notation | None = None,
    layout: Layout | None = None,
    types: Mapping[str, str] | None = None,
) -> Table:
    """Read a whole file, and infer the types of its columns.

    Parameters
    ----------
    path : Path
        A file in any of the formats.
    as_written : sequence of str, optional
        Columns that must be there and that stay text, such as the target.
    notation : Notation, optional
        The user's word on what the file leaves ambiguous.
    layout : Layout, optional
        The user's word on the encoding and the header.
    types : dict, optional
        The user's word on the types of some columns.

    Returns
    -------
    Table
        The rows, and notes on how they were read.
    """
    with explaining_read_errors(path), opened(path, as_written, size_limits.BYTES, layout) as source:
        raw = all_rows(source).reset_index(drop=True)
        text_columns = raw.columns[find_columns(as_written, raw.columns, "by the options given")]
        kinds = types_by_column(types or {}, raw.columns) | dict.fromkeys(text_columns, AS_WRITTEN)
        interpreter = Interpreter(notation or Notation(), source.delimiter, kinds)
        frame = interpreter.typed(raw)

    size = f"{row_count(len(frame))} and {counted(len(frame.columns), 'column')}"
    summary = f"Read {size} from {path.name} ({source.description})."
    return Table(frame, [summary, *source.notes, *interpreter.notes], interpreter.schema)


def stream_table(
    path: Path,
    schema: Schema,
    keep: Sequence[str],
    notation: Notation,
    notes: list[str],
    layout: Layout | None = None,
    purpose: str = "by --keep",
    in_formulas: Sequence[str] = (),
    max_bytes: int | None = None,
) -> Iterator[Chunk]:
    """Read a file of any length for a model, a chunk at a time.

    Parameters
    ----------
    path : Path
        A file in any of the formats.
    schema : Schema
        The columns that the model needs, with the types and the notation that they had in training.
    keep : sequence of str
        Columns that are also wanted as written, such as an identifier.
    notation : Notation
        The user's word on what the file leaves ambiguous.
    notes : list of str
        Gains the sentences on how the file was understood, once the last chunk has been read.
    layout : Layout, optional
        The user's word on the encoding and the header.
    purpose : str
        What needs the columns in `keep`, for the error if one is absent.
    in_formulas : sequence of str, optional
        Those of the schema's columns that formulas name. They may be misspelt there, which the error allows for.
    max_bytes : int, optional
        For a caller that gathers the chunks: apply this and the other limits of a table that is read whole.

    Yields
    ------
    Chunk
        The next rows. No value depends on where the chunks end.
    """
    names = list(schema.columns)
    with explaining_read_errors(path), opened(path, names, max_bytes, layout, keep_empty_rows=True) as source:
        reader = SchemaReader(schema, notation, source.delimiter)

        def surveyed(raw: pd.DataFrame) -> tuple[Surveyed, pd.DataFrame]:
            kept = as_copies(raw.iloc[:, find_columns(keep, raw.columns, purpose)], source.has_only_floats)
            needed = [raw.iloc[:, position] for position in _needed_columns(names, in_formulas, raw.columns)]
            return reader.survey(dict(zip(names, needed, strict=True))), kept

        for columns, kept in _once_sure(map(surveyed, source.chunks), reader):
            yield Chunk(pd.DataFrame(reader.typed(columns), index=kept.index), kept)

    notes.extend(source.notes)
    notes.extend(reader.notes)


def _needed_columns(names: list[str], in_formulas: Sequence[str], columns: pd.Index) -> list[int]:
    """Find the schema's columns, or name all that are absent in one error."""
    absent = [name for name, position in zip(names, positions(names, columns), strict=True) if position == NOT_FOUND]
    if NOT_FOUND not in positions(absent, in_formulas):  # a formula may mean a column that the model has too
        find_columns(absent, columns, "by a formula of the costs or limits")
    return find_columns(names, columns, "by the model")


def _once_sure(chunks: Iterable[Item], reader: SchemaReader) -> Iterator[Item]:
    """Pass on surveyed chunks, but hold them back on disk for as long as later rows may settle how they are read."""
    with Backlog[Item]() as backlog:
        for chunk in chunks:
            if reader.is_sure:
                yield from backlog.drained()
                yield chunk
            else:
                backlog.add(chunk)
        reader.finish()
        yield from backlog.drained()


def all_rows(source: Source) -> pd.DataFrame:
    """Join a source's chunks, still untyped, and leave out the columns that have neither a name nor content."""
    chunks = []
    row_count = 0
    for chunk in source.chunks:
        chunks.append(chunk)
        row_count += len(chunk)
        size_limits.require_at_most(row_count, size_limits.ROWS, "rows", "Use a sample.")
        size_limits.require_at_most(row_count * len(chunk.columns), size_limits.CELLS, "cells", "Use a sample.")
    if row_count == 0:
        raise MisclassError("It has a header but no rows.")

    # pandas forgets that a column is categorical when its chunks have different categories.
    categorical = [name for name, dtype in chunks[0].dtypes.items() if isinstance(dtype, pd.CategoricalDtype)]
    raw = pd.concat(chunks) if len(chunks) > 1 else chunks[0]
    if categorical:
        raw = raw.astype(dict.fromkeys(categorical, "category"))

    unnamed_columns = [name for name in raw.columns if name.startswith(UNNAMED)]
    empty_columns = [name for name in unnamed_columns if (as_text(raw[name]) == "").all()]
    if empty_columns:
        source.notes.append(f"Empty columns skipped: {len(empty_columns)}.")
    return raw.drop(columns=empty_columns) if empty_columns else raw
