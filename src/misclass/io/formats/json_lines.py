"""JSON lines: an object for each row, on a line of its own."""

import json
from collections import defaultdict
from collections.abc import Iterator
from typing import TextIO

import pandas as pd

from misclass.errors import MisclassError
from misclass.io.formats.chunks import split_into_chunks, text_frame
from misclass.io.formats.header import column_names
from misclass.io.formats.source import ReadOptions, Source
from misclass.io.formats.text import read_lines
from misclass.io.parsing.cells import stored_text


def read_json_lines(text: TextIO, options: ReadOptions) -> Source:
    """Read JSON lines. A column of numbers with fractions comes typed, and the others come as text."""
    # Writers such as Spark leave out the keys of missing values, so only the whole file shows all the columns.
    types_by_key: dict[str, set[type]] = defaultdict(set)
    for row_count, row in enumerate(_read_rows(text), start=1):
        for key, value in row.items():
            types_by_key[key].add(type(value))
        options.require_shape(row_count, len(types_by_key))
    if not types_by_key:
        raise MisclassError("It is empty.")
    if row_count == 1 and all(types <= {list, dict} for types in types_by_key.values()):
        raise MisclassError("It is one JSON document. Save it as JSON lines, with an object for each row, or as CSV.")

    return Source("JSON lines", _read_chunks(text, types_by_key))


def _read_rows(text: TextIO) -> Iterator[dict[str, object]]:
    for number, line in enumerate(read_lines(text), start=1):
        if not line.strip():
            continue
        try:
            row = json.loads(line)
        except (ValueError, RecursionError) as error:
            reason = getattr(error, "msg", error)
            raise MisclassError(f"Line {number:,} is not valid JSON ({reason}). Correct that line.") from None
        if not isinstance(row, dict):
            raise MisclassError(f'Line {number:,} is no JSON object. Write each row as {{"column": value, ...}}.')
        yield row


def _read_chunks(text: TextIO, types_by_key: dict[str, set[type]]) -> Iterator[pd.DataFrame]:
    keys = list(types_by_key)
    names = column_names(keys)
    fractional = [name for name, key in zip(names, keys, strict=True) if _are_fractional(types_by_key[key])]

    for rows in split_into_chunks(_read_rows(text), column_count=len(keys)):
        frame = text_frame([[stored_text(row.get(key)) for key in keys] for row in rows], names)
        yield frame.astype(dict.fromkeys(fractional, float))


def _are_fractional(types: set[type]) -> bool:
    """Whole numbers stay text, which keeps every digit of a long identifier."""
    return float in types and types <= {float, int, type(None)}
