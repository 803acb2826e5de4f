"""Reading a user's table, whole or as a stream."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from misclass import size_limits
from misclass.errors import MisclassError
from misclass.names import find_columns
from misclass.reading.formats import Source, opened, reading
from misclass.reading.grid import UNNAMED
from misclass.reading.schema import Schema
from misclass.reading.type_inference import MISSING, Interpreter, Notation, as_text


@dataclass
class Table:
    """A typed table, and in sentences how its file was understood."""

    frame: pd.DataFrame
    notes: list[str]


def whole(source: Source) -> pd.DataFrame:
    """All of a source's rows, still untyped, without columns that have neither name nor content."""
    chunks, rows = [], 0
    for chunk in source.chunks:
        chunks.append(chunk)
        rows += len(chunk)
        size_limits.require_at_most(rows, size_limits.ROWS, "rows", "Use a sample.")
        size_limits.require_at_most(rows * chunk.shape[1], size_limits.CELLS, "cells", "Use a sample.")
    if not rows:
        raise MisclassError("It has a header but no rows.")
    raw = pd.concat(chunks).astype(dict.fromkeys(chunks[0].select_dtypes("category"), "category"))
    empty = [name for name in raw if name.startswith(UNNAMED) and (as_text(raw[name]) == "").all()]
    if empty:
        source.notes.append(f"Empty columns skipped: {len(empty)}.")
    return raw.drop(columns=empty)


def read_table(path: Path, as_written: Sequence[str] = (), notation: Notation | None = None) -> Table:
    """Read a whole file. The columns in `as_written` (the target, say) stay text."""
    with reading(path), opened(path, as_written, size_limits.BYTES) as source:
        raw = whole(source).reset_index(drop=True)
        kept = raw.columns[find_columns(as_written, raw.columns, "by the options given")]
        interpreter = Interpreter(notation or Notation(), source.delimiter, dict.fromkeys(kept, "text"))
        frame = interpreter.typed(raw)
    read = f"Read {len(frame):,} rows and {frame.shape[1]:,} columns from {path.name} ({source.description})."
    return Table(frame, [read, *source.notes, *interpreter.notes])


def stream_table(
    path: Path, schema: Schema, keep: Sequence[str], notation: Notation, notes: list[str]
) -> Iterator[tuple[pd.DataFrame, pd.DataFrame]]:
    """Chunks of a model's columns, typed as in training, each beside the `keep` columns as written."""
    kinds = schema.types
    markers = {name: [text for text in known if text.lower() in MISSING] for name, known in schema.categories.items()}
    with reading(path), opened(path, list(kinds)) as source:
        interpreter = Interpreter(notation, source.delimiter, kinds, markers)
        for raw in source.chunks:
            needed = raw.iloc[:, find_columns(kinds, raw.columns, "by the model")]
            kept = raw.iloc[:, find_columns(keep, raw.columns, "by --keep")]
            yield interpreter.typed(needed.set_axis(list(kinds), axis=1)), kept
    notes += [*source.notes, *interpreter.notes]
