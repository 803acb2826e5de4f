"""Opening a file as chunks of untyped rows. The content decides the format, never the file's name."""

import io
import lzma
import os
import re
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import IO, TextIO

import pandas as pd
import pyarrow as pa

from misclass._utils import size_limits
from misclass._utils.paths import FilePath
from misclass._utils.spelling import option
from misclass.errors import MisclassError
from misclass.io.formats import parquet, statistics_packages
from misclass.io.formats.archives import ZIP, starts_with, unpack
from misclass.io.formats.delimited import read_delimited
from misclass.io.formats.header import LOOKS_LIKE_DATA, missing_header_advice
from misclass.io.formats.json_lines import read_json_lines
from misclass.io.formats.source import Layout, ReadOptions, RowSource, Source, encoding_advice, open_text
from misclass.io.formats.text import read_blocks, read_lines
from misclass.io.formats.text_size import count_rows
from misclass.io.formats.weka import read_arff
from misclass.io.formats.workbook import read_workbook

# The bytes that a file of each binary format starts with.
_READER_BY_SIGNATURE: dict[re.Pattern[bytes], Callable[[IO[bytes], ReadOptions], Source]] = {
    re.compile(parquet.SIGNATURE): parquet.read_parquet,
    ZIP: read_workbook,
    re.compile(rb"\xd0\xcf\x11\xe0"): read_workbook,
    **{package.signature: package.read for package in statistics_packages.FORMATS},
}

_SQLITE = re.compile(rb"SQLite format 3\x00")
_ARFF_COMMENT = "%"
_ARFF_START = "@relation"
_JSON_OBJECT = re.compile(r'\{\s*(".*)?\}$')
_OTHER_JSON_OR_MARKUP = re.compile(
    r"""
    \[? \s* \{ \s* "                # a JSON object, or a list of them
    | \[$ | \{$                     # JSON that opens with a bracket on a line of its own
    | <\?xml | <!doctype | <html
    """,
    re.IGNORECASE | re.VERBOSE,
)

_DAMAGE_ERRORS = (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, pa.ArrowException)


@dataclass(frozen=True)
class MemoryFile:
    """Bytes that are read as a file would be. Messages call them by their `name`."""

    name: str
    content: bytes

    def open(self, mode: str) -> IO[bytes]:
        """Open them, as `Path.open` does in the mode ``"rb"``."""
        return io.BytesIO(self.content)

    def __str__(self) -> str:
        return self.name


Location = FilePath | MemoryFile | RowSource


@contextmanager
def explain_read_errors(path: Location, layout: Layout | None = None) -> Iterator[None]:
    """Turn whatever goes wrong while a file is read into a `MisclassError` that names the file."""
    try:
        yield
    except MisclassError as error:
        raise MisclassError(f"Cannot read {path}. {error}") from error
    except UnicodeError as error:
        raise MisclassError(
            f"Cannot read {path}. Its text is in another encoding ({error}). {encoding_advice(layout)}"
        ) from error
    except _DAMAGE_ERRORS as error:
        if isinstance(error, OSError) and error.errno is not None:  # those of decompressors and of Arrow have none
            raise MisclassError(f"Cannot read {path}: {error.strerror}. Check the path.") from error
        raise MisclassError(f"Cannot read {path}. It is damaged or cut short ({error}).") from error
    except NotImplementedError as error:  # as for zip archives in Deflate64, which Windows makes of large files
        raise MisclassError(f"Cannot read {path}. It is packed in an unusual way ({error}). Unpack it.") from error


@contextmanager
def open_table(
    path: Location,
    expected_names: Sequence[str] = (),
    max_bytes: int | None = None,
    layout: Layout | None = None,
    keep_empty_rows: bool = False,
) -> Iterator[Source]:
    """Open a table in any of the formats that `docs/formats.md` lists.

    Parameters
    ----------
    path : Location
        A file, a pipe or a folder of Parquet files, here or in an object store; or rows from elsewhere.
    expected_names, max_bytes, layout, keep_empty_rows : optional
        As `ReadOptions` has them.

    Yields
    ------
    Source
        The file's rows, which can be read until the context ends.
    """
    options = ReadOptions(expected_names, layout, max_bytes, keep_empty_rows)
    with ExitStack() as stack:
        if isinstance(path, RowSource):
            source = stack.enter_context(path.read(options))
        elif isinstance(path, FilePath) and path.is_dir():
            source = parquet.read_parquet_folder(path, options)
        else:
            source = _read_file(path, options, stack)
        try:
            yield source
        except MisclassError as error:
            # A missing header or a wrong encoding shows as some other fault, such as a column that is not found.
            hints = [note for note in source.notes if encoding_advice(layout) in note]
            hints += [missing_header_advice(layout)] if LOOKS_LIKE_DATA in source.notes else []
            if hints:
                raise MisclassError(" ".join([str(error), *hints])) from error
            raise


@contextmanager
def open_seekable(path: FilePath | MemoryFile) -> Iterator[IO[bytes]]:
    """Open a file so that it can be read more than once. A pipe is copied to a temporary file for that."""
    with path.open("rb") as file:
        if file.seekable():
            yield file
        else:
            with tempfile.TemporaryFile() as copy:
                shutil.copyfileobj(file, copy)
                yield copy


def _read_file(path: FilePath | MemoryFile, options: ReadOptions, stack: ExitStack) -> Source:
    """Hand a file to the reader of its format. The `stack` closes whatever is opened for that."""
    packed = stack.enter_context(open_seekable(path))
    options.require_bytes(packed.seek(0, os.SEEK_END))
    if starts_with(packed, _SQLITE):
        raise MisclassError(f"It is a SQLite database. Give it as sqlite:///FILE, with {option('query')}.")
    notes: list[str] = []
    file = stack.enter_context(unpack(packed, options, notes))

    for signature, read_binary in _READER_BY_SIGNATURE.items():
        if starts_with(file, signature):
            source = read_binary(
                file if file is packed else stack.enter_context(_unpack_to_disk(file, options)), options
            )
            break
    else:
        source = _read_text(file, options, notes, stack)

    source.notes[:0] = notes
    return source


@contextmanager
def _unpack_to_disk(packed: IO[bytes], options: ReadOptions) -> Iterator[IO[bytes]]:
    """Unpack a file whose reader jumps to and fro, which would unpack it again at every jump."""
    max_bytes = options.max_bytes or size_limits.BYTES
    size_limits.require_at_most(packed.seek(max_bytes + 1), max_bytes, "bytes", "Use a part of it.")
    with tempfile.TemporaryFile() as copy:
        copy.writelines(read_blocks(packed))
        copy.seek(0)
        yield copy


def _read_text(file: IO[bytes], options: ReadOptions, notes: list[str], stack: ExitStack) -> Source:
    row_count = count_rows(file, options)
    text = stack.enter_context(open_text(file, options.layout, notes))

    source = _text_reader(text)(text, options)
    source.chunks = _enforce_limits(source.chunks, row_count, options)
    return source


def _text_reader(text: TextIO) -> Callable[[TextIO, ReadOptions], Source]:
    first_line = _first_line_with_content(text)
    if first_line.lower().startswith(_ARFF_START):
        return read_arff
    if _JSON_OBJECT.match(first_line):
        return read_json_lines
    if _OTHER_JSON_OR_MARKUP.match(first_line):
        raise MisclassError(
            "It is JSON, XML or a web page. Save the table as CSV, xlsx, Parquet, or JSON lines with an object for "
            "each row."
        )
    return read_delimited


def _first_line_with_content(text: TextIO) -> str:
    for line in read_lines(text):
        content = line.strip()
        if content and not content.startswith(_ARFF_COMMENT):
            return content
    return ""


def _enforce_limits(chunks: Iterator[pd.DataFrame], row_count: int, options: ReadOptions) -> Iterator[pd.DataFrame]:
    """Refuse too many cells as soon as the first chunk shows the columns."""
    for chunk in chunks:
        options.require_shape(row_count, len(chunk.columns))
        yield chunk
