"""Reading a user's table, whole or as a stream."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

import numpy as np
import pandas as pd

from misclass._utils import size_limits
from misclass._utils.arrays import Array
from misclass._utils.names import NOT_FOUND, find_columns, positions
from misclass._utils.spelling import option
from misclass.errors import MisclassError, counted, row_count
from misclass.io.backlog import Backlog
from misclass.io.formats.detection import Location, explain_read_errors, open_table
from misclass.io.formats.header import LOOKS_LIKE_DATA, UNNAMED, missing_header_advice
from misclass.io.formats.source import Layout, Source
from misclass.io.missing_codes import MissingLike, codes_by_column, warn_of_codes
from misclass.io.parsing.cells import as_text
from misclass.io.parsing.notation import Notation
from misclass.io.schema import Schema, types_by_column
from misclass.io.schema_reader import ParsedChunk, SchemaReader
from misclass.io.totals import TotalFinder
from misclass.io.type_inference import AS_WRITTEN, TypeInferrer

Item = TypeVar("Item")


@dataclass
class Table:
    """A file that has been read.

    Attributes
    ----------
    frame : DataFrame
        The typed rows, indexed by their place in the table, from 0.
    notes : list of str
        How the file was understood, in sentences.
    schema : Schema
        The same for a program: the stated types, and the notation of the numbers and dates that were text.
    warnings : list of str
        What may have been meant otherwise, in sentences.
    """

    frame: pd.DataFrame
    notes: list[str]
    schema: Schema
    warnings: list[str]


class Chunk(NamedTuple):
    """Some rows of a file that a model is to answer for.

    Attributes
    ----------
    typed : DataFrame
        The schema's columns, named, ordered and typed as it says.
    kept : DataFrame
        The columns that are to be copied to the output, as written. Both frames are indexed by the number of the row
        in the table, from 1.
    given : DataFrame or None
        If they were asked for, the `typed` rows with all their columns, as the file has them.
    """

    typed: pd.DataFrame
    kept: pd.DataFrame
    given: pd.DataFrame | None = None


def read_table(
    path: Location,
    as_written: Sequence[str] = (),
    notation: Notation | None = None,
    layout: Layout | None = None,
    types: Mapping[str, str] | None = None,
    missing: MissingLike | None = None,
    select: Callable[[Iterable[pd.DataFrame]], Iterator[pd.DataFrame]] | None = None,
) -> Table:
    """Read a whole file or a sample of it, and infer the types of its columns.

    Parameters
    ----------
    path : Location
        A file in any of the formats, or another source of rows.
    as_written : sequence of str, optional
        Columns that must be there and that stay text, such as the target.
    notation : Notation, optional
        The user's options for what the file leaves ambiguous.
    layout : Layout, optional
        The user's options for the encoding and the header.
    types : dict, optional
        The stated types of some columns.
    missing : dict, optional
        The user's codes for a missing value, by column. A caller that has this option passes at least an empty dict,
        and is then warned of other values that look like such codes.
    select : callable, optional
        Turns the chunks of untyped rows into those to hold, with the index that they had. The file may then have any
        length, and only the held rows are typed.

    Returns
    -------
    Table
        The rows, and notes on how they were read.

    Notes
    -----
    A caller that has no such options leaves out `notation` and `layout`. No message then suggests them.
    """
    max_bytes = None if select else size_limits.BYTES
    with explain_read_errors(path, layout), open_table(path, as_written, max_bytes, layout) as source:
        totals = TotalFinder(source.delimiter)
        n_rows = 0

        def without_totals(chunk: pd.DataFrame) -> pd.DataFrame:
            nonlocal n_rows
            rows = _without(chunk, totals.find(chunk))
            n_rows += len(rows)
            return rows.set_axis(pd.RangeIndex(n_rows - len(rows), n_rows))

        source.chunks = (select or iter)(map(without_totals, source.chunks))
        raw = read_all_rows(source)
        text_columns = raw.columns[find_columns(as_written, raw.columns, "by the options given")]
        kinds = types_by_column(types or {}, raw.columns) | dict.fromkeys(text_columns, AS_WRITTEN)
        inferrer = TypeInferrer(notation, source.delimiter, kinds, missing_codes=codes_by_column(missing, raw.columns))
        frame = inferrer.typed(raw)

    size = f"{row_count(n_rows)} and {counted(len(frame.columns), 'column')}"
    summary = f"Read {size} from {path.name} ({source.description})."
    notes = [summary, *_source_notes(source, layout), *totals.notes("are left out"), *inferrer.notes]
    return Table(frame, notes, inferrer.schema, source.warnings + ([] if missing is None else warn_of_codes(frame)))


def read_column_names(path: Location, expected_names: Sequence[str], layout: Layout) -> list[str]:
    """Read a file's header. The names that are expected help to find it."""
    with explain_read_errors(path, layout), open_table(path, expected_names, None, layout) as source:
        return source.names or list(next(source.chunks).columns)


def stream_table(
    path: Location,
    schema: Schema,
    keep: Sequence[str],
    notation: Notation | None,
    notes: list[str],
    layout: Layout | None = None,
    purpose: str | None = None,
    in_formulas: Sequence[str] = (),
    max_bytes: int | None = None,
    keep_totals: bool = False,
    keep_types: bool = False,
    keep_if_present: Sequence[str] = (),
    keep_given: bool = False,
) -> Iterator[Chunk]:
    """Read a file of any length for a model, a chunk at a time.

    Parameters
    ----------
    path : Location
        A file in any of the formats, or another source of rows.
    schema : Schema
        The columns that the model needs, with the types and the notation that they had in training.
    keep : sequence of str
        Columns that are also wanted as written, such as an identifier.
    notation : Notation or None
        The user's options for what the file leaves ambiguous. None, here and for `layout`, is as in `read_table`.
    notes : list of str
        Gains the sentences on how the file was understood, once the last chunk has been read.
    layout : Layout, optional
        The user's options for the encoding and the header.
    purpose : str, optional
        What needs the columns in `keep`, for the error if one is absent. By default the option `keep`.
    in_formulas : sequence of str, optional
        Those of the schema's columns that formulas name. They may be misspelt there, which the error allows for.
    max_bytes : int, optional
        For a caller that gathers the chunks: apply this and the other limits of a table that is read whole.
    keep_totals : bool, default=False
        Whether a row of totals stays among the `kept` rows, for output that must keep in step with the file. It is
        never among the `typed` rows.
    keep_types : bool, default=False
        Whether the `kept` columns stay in the types that the file stores, for output that has types too.
    keep_if_present : sequence of str, optional
        Like `keep`, but the file may lack them.
    keep_given : bool, default=False
        Whether the chunks have `given`, for a decision log.

    Yields
    ------
    Chunk
        The next rows. No value depends on where the chunks end.
    """
    names = list(schema.columns)
    purpose = purpose or f"by {option('keep')}"
    with explain_read_errors(path, layout), open_table(path, names, max_bytes, layout, keep_empty_rows=True) as source:
        reader = SchemaReader(schema, notation, source.delimiter)
        totals = TotalFinder(source.delimiter)

        def parse(raw: pd.DataFrame) -> tuple[ParsedChunk, pd.Index, pd.DataFrame, pd.DataFrame | None]:
            rows = _without(raw, totals.find(raw))
            present = [index for index in positions(keep_if_present, raw.columns) if index != NOT_FOUND]
            kept = (raw if keep_totals else rows).iloc[:, [*find_columns(keep, raw.columns, purpose), *present]]
            needed = [rows.iloc[:, position] for position in _needed_columns(names, in_formulas, raw.columns)]
            parsed = reader.parse(dict(zip(names, needed, strict=True)))
            kept = kept if keep_types else _as_written(kept, source.has_only_floats)
            return parsed, rows.index, kept, rows if keep_given else None

        for parsed, index, kept, given in _hold_until_sure(map(parse, _number_rows(source.chunks)), reader):
            yield Chunk(pd.DataFrame(reader.convert(parsed), index=index), kept, given)

    notes += _source_notes(source, layout) + totals.notes("get no action" if keep_totals else "are left out")
    notes += [
        *reader.assumptions.values(),
        *(f"Warning: {warning}" for warning in [*source.warnings, *reader.warnings]),
    ]


def _number_rows(chunks: Iterable[pd.DataFrame]) -> Iterator[pd.DataFrame]:
    first_row = 1
    for chunk in chunks:
        yield chunk.set_axis(pd.RangeIndex(first_row, first_row + len(chunk)))
        first_row += len(chunk)


def _without(chunk: pd.DataFrame, is_left_out: Array) -> pd.DataFrame:
    return chunk[~is_left_out] if is_left_out.any() else chunk


def _source_notes(source: Source, layout: Layout | None) -> list[str]:
    return [missing_header_advice(layout) if note == LOOKS_LIKE_DATA else note for note in source.notes]


def _as_written(table: pd.DataFrame, has_only_floats: bool) -> pd.DataFrame:
    """Make text of the columns that pandas would write otherwise: times to suit their chunk, and 7 as 7.0."""
    copy = table.copy(deep=False)
    for position, dtype in enumerate(table.dtypes):
        if dtype.kind in "mM" or (has_only_floats and dtype == np.float64):
            copy.isetitem(position, as_text(table.iloc[:, position]))
    return copy


def _needed_columns(names: list[str], in_formulas: Sequence[str], columns: pd.Index) -> list[int]:
    """Find the schema's columns, or name all that are absent in one error."""
    absent = [name for name, position in zip(names, positions(names, columns), strict=True) if position == NOT_FOUND]
    if NOT_FOUND not in positions(absent, in_formulas):  # a formula may mean a column that the model has too
        find_columns(absent, columns, "by a formula of the costs or limits")
    return find_columns(names, columns, "by the model")


def _hold_until_sure(chunks: Iterable[Item], reader: SchemaReader) -> Iterator[Item]:
    """Pass on parsed chunks, but hold them back on disk for as long as later rows may settle how they are read."""
    with Backlog[Item]() as backlog:
        for chunk in chunks:
            if reader.is_sure:
                yield from backlog.drain()
                yield chunk
            else:
                backlog.add(chunk)
        reader.finish()
        yield from backlog.drain()


def read_all_rows(source: Source) -> pd.DataFrame:
    """Join a source's chunks, still untyped, and leave out the columns that have neither a name nor content."""
    chunks = []
    n_rows = 0
    for chunk in source.chunks:
        chunks.append(chunk)
        n_rows += len(chunk)
        size_limits.require_small_table(n_rows, len(chunk.columns))
    if n_rows == 0:
        raise MisclassError("It has a header but no rows.")

    raw = join_chunks(chunks)
    unnamed_columns = [name for name in raw.columns if name.startswith(UNNAMED)]
    empty_columns = [name for name in unnamed_columns if (as_text(raw[name]) == "").all()]
    if empty_columns:
        source.notes.append(f"Empty columns skipped: {len(empty_columns)}.")
    return raw.drop(columns=empty_columns) if empty_columns else raw


def join_chunks(chunks: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """Put chunks below each other."""
    # pandas forgets that a column is categorical when its chunks have different categories.
    categorical = [name for name, dtype in chunks[0].dtypes.items() if isinstance(dtype, pd.CategoricalDtype)]
    joined = pd.concat(chunks) if len(chunks) > 1 else chunks[0]
    return joined.astype(dict.fromkeys(categorical, "category")) if categorical else joined
