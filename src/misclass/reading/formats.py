"""Opening a file as chunks of untyped rows. The content decides the format, never the file's name."""

import gzip
import re
import shutil
import tempfile
import warnings
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import IO, Any, cast

import arff
import pandas as pd
import pyarrow as pa

from misclass import size_limits
from misclass.errors import MisclassError
from misclass.names import loose, text_of
from misclass.reading import grid, text

_DAMAGE = (EOFError, zlib.error, zipfile.BadZipFile, gzip.BadGzipFile, pa.ArrowException, arff.ArffException)


@dataclass
class Source:
    """An open file. `notes` grows as the chunks are read."""

    description: str
    chunks: Iterator[pd.DataFrame]
    notes: list[str] = field(default_factory=list)
    delimiter: str | None = None


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Put the file's name on whatever goes wrong while it is read."""
    try:
        yield
    except MisclassError as error:
        raise MisclassError(f"Cannot read {path}. {error}") from error
    except UnicodeError as error:
        raise MisclassError(f"Cannot read {path}. Its text encoding is unknown: save it as UTF-8.") from error
    except _DAMAGE as error:
        raise MisclassError(f"Cannot read {path}. It is damaged or cut short ({error}).") from error
    except OSError as error:
        raise MisclassError(f"Cannot read {path}: {error.strerror or error}. Check the path.") from error


@contextmanager
def opened(path: Path, wanted: Sequence[str] = (), most_bytes: int | None = None) -> Iterator[Source]:
    """Open a CSV, TSV, xlsx, Parquet or ARFF file, gzipped or not."""
    with ExitStack() as stack:
        file: IO[bytes] = stack.enter_context(path.open("rb"))
        if not file.seekable():
            pipe, file = file, stack.enter_context(tempfile.TemporaryFile())
            shutil.copyfileobj(pipe, file)
        if most_bytes:
            size_limits.require_at_most(file.seek(0, 2), most_bytes, "bytes", "Use a part of it.")
        if _start(file).startswith(b"\x1f\x8b"):
            file = cast(IO[bytes], stack.enter_context(gzip.open(file)))
        start = _start(file)
        if start.startswith(b"\xd0\xcf\x11\xe0"):
            raise MisclassError("It is an old or password-protected Excel file. Save it as xlsx or CSV.")
        if start.startswith(b"PAR1"):
            yield Source("Parquet", _parquet(file))
        elif start.startswith(b"PK\x03\x04"):
            yield _workbook(file, wanted, most_bytes)
        else:
            yield _text(stack.enter_context(text.decoded(file, most_bytes)), wanted)


def _start(file: IO[bytes]) -> bytes:
    file.seek(0)
    start = file.read(8)
    file.seek(0)
    return start


def _text(file: Any, wanted: Sequence[str]) -> Source:
    content = (line.strip() for line in text.lines(file))
    first = next((line for line in content if line and not line.startswith("%")), "")
    if first.lower().startswith("@relation"):
        return Source("ARFF", _arff(file))
    if re.match(r'\[?\s*\{\s*"|<\?xml|<!doctype|<html|\[$|\{$', first, re.IGNORECASE):
        raise MisclassError("It is JSON, XML or a web page. Save the table as CSV, TSV, xlsx, Parquet or ARFF.")
    delimiter, notes = text.find_delimiter(file), cast(list[str], [])
    description = f"{file.encoding} text with {text.DELIMITERS.get(delimiter, delimiter)}"
    return Source(description, grid.frames(text.records(file, delimiter), wanted, notes), notes, delimiter)


def _parquet(file: IO[bytes]) -> Iterator[pd.DataFrame]:
    from pyarrow.parquet import ParquetFile

    parquet = ParquetFile(file, buffer_size=1 << 20, pre_buffer=False)
    names = [name for name in parquet.schema_arrow.names if not name.startswith("__index_level_")]
    size_limits.require_at_most(len(names), size_limits.COLUMNS, "columns", "Keep those that matter.")
    batches = parquet.iter_batches(max(1, grid.CHUNK_CELLS // max(1, len(names))), columns=names)
    for batch in batches if parquet.metadata.num_rows else [parquet.read(names)]:
        yield batch.to_pandas(ignore_metadata=True, date_as_object=False)


def _arff(file: IO[str]) -> Iterator[pd.DataFrame]:
    lines = (re.sub(r"(?i)^(\s*@attribute\s.*\s)date\b.*", r"\1string", line) for line in text.lines(file))
    content = arff.load(lines, return_type=arff.DENSE_GEN)
    types = {
        name: "category" if isinstance(kind, list) else "str" if kind == "STRING" else float
        for name, kind in content["attributes"]
    }
    rows, size = iter(content["data"]), max(1, grid.CHUNK_CELLS // len(types))
    yield pd.DataFrame(list(islice(rows, size)), columns=list(types)).astype(types)
    while chunk := list(islice(rows, size)):
        yield pd.DataFrame(chunk, columns=list(types)).astype(types)


def _workbook(file: IO[bytes], wanted: Sequence[str], most_bytes: int | None) -> Source:
    import openpyxl

    members = zipfile.ZipFile(file).infolist()
    if not any(member.filename.startswith("xl/workbook.xml") for member in members):
        raise MisclassError("It is a zip archive but no xlsx workbook. Unpack it, or save it as xlsx or CSV.")
    unpacked = sum(member.file_size for member in members)
    size_limits.require_at_most(unpacked, most_bytes or size_limits.BYTES, "bytes", "Save it as CSV.")
    with _parsing_workbook():
        sheets = openpyxl.load_workbook(file, read_only=True, data_only=True).worksheets
    keys = set(map(loose, wanted))

    def promise(sheet: Any) -> tuple[bool, bool, bool]:
        top = {loose(cell) for _, cells in islice(_sheet_records(sheet), 30) for cell in cells if cell}
        return bool(top & keys), bool(top), sheet.sheet_state == "visible"

    sheet = max(sheets, key=promise)
    notes = [f"Of {len(sheets)} sheets, only {sheet.title!r} is read."] if len(sheets) > 1 else []
    return Source("xlsx", grid.frames(_sheet_records(sheet), wanted, notes), notes)


@contextmanager
def _parsing_workbook() -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except (KeyError, SyntaxError, TypeError, ValueError) as error:
        raise MisclassError(f"The workbook is damaged ({error}). Save it again, or as CSV.") from error


def _sheet_records(sheet: Any) -> Iterator[grid.Record]:
    sheet.reset_dimensions()  # some programs declare a wrong size
    rows, width, line = sheet.iter_rows(values_only=True), 0, 0
    while True:
        with _parsing_workbook():
            block = list(islice(rows, 1000))
        if not block:
            return
        for row in block:
            cells = ["" if value is None else text_of(value) for value in row]
            while cells and not cells[-1]:
                cells.pop()
            width, line = max(width, len(cells)), line + 1
            yield line, cells + [""] * (width - len(cells))
