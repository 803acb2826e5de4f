"""Opening a file as chunks of untyped rows. The content decides the format, never the file's name."""

import gzip
import os
import re
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, TextIO, cast

import arff
import pyarrow as pa

from misclass import size_limits
from misclass.errors import MisclassError
from misclass.reading.delimited import read_delimited
from misclass.reading.parquet import read_parquet
from misclass.reading.source import Source
from misclass.reading.text import decoded, lines
from misclass.reading.weka import read_arff
from misclass.reading.workbook import read_workbook

# The bytes that a file of each format starts with.
_GZIP = b"\x1f\x8b"
_OLD_OFFICE = b"\xd0\xcf\x11\xe0"
_PARQUET = b"PAR1"
_ZIP = b"PK\x03\x04"

_ARFF_COMMENT = "%"
_ARFF_START = "@relation"
_JSON_OR_MARKUP = re.compile(
    r"""
    \[? \s* \{ \s* "                # a JSON object, or a list of them
    | \[$ | \{$                     # JSON that opens with a bracket on a line of its own
    | <\?xml | <!doctype | <html
    """,
    re.IGNORECASE | re.VERBOSE,
)

_DAMAGE_ERRORS = (EOFError, zlib.error, zipfile.BadZipFile, gzip.BadGzipFile, pa.ArrowException, arff.ArffException)


@contextmanager
def explaining_read_errors(path: Path) -> Iterator[None]:
    """Turn whatever goes wrong while a file is read into a `MisclassError` that names the file."""
    try:
        yield
    except MisclassError as error:
        raise MisclassError(f"Cannot read {path}. {error}") from error
    except UnicodeError as error:
        raise MisclassError(f"Cannot read {path}. Its text encoding is unknown: save it as UTF-8.") from error
    except _DAMAGE_ERRORS as error:
        raise MisclassError(f"Cannot read {path}. It is damaged or cut short ({error}).") from error
    except OSError as error:
        raise MisclassError(f"Cannot read {path}: {error.strerror or error}. Check the path.") from error


@contextmanager
def opened(path: Path, expected_names: Sequence[str] = (), max_bytes: int | None = None) -> Iterator[Source]:
    """Open a CSV, TSV, xlsx, Parquet or ARFF file, gzipped or not.

    Parameters
    ----------
    path : Path
        A file or a pipe.
    expected_names : sequence of str, optional
        Names that the table's columns are likely to have. They help to find the sheet and the header.
    max_bytes : int, optional
        Refuse a larger file.

    Yields
    ------
    Source
        The file's rows, which can be read until the context ends.
    """
    with ExitStack() as stack:
        file = stack.enter_context(_opened_seekable(path))
        if max_bytes:
            size = file.seek(0, os.SEEK_END)
            size_limits.require_at_most(size, max_bytes, "bytes", "Use a part of it.")

        if _starts_with(file, _GZIP):
            file = cast(IO[bytes], stack.enter_context(gzip.open(file)))

        if _starts_with(file, _OLD_OFFICE):
            raise MisclassError("It is an old or password-protected Excel file. Save it as xlsx or CSV.")
        if _starts_with(file, _PARQUET):
            yield read_parquet(file)
        elif _starts_with(file, _ZIP):
            yield read_workbook(file, expected_names, max_bytes)
        else:
            text = stack.enter_context(decoded(file, max_bytes))
            yield _read_text(text, expected_names)


@contextmanager
def _opened_seekable(path: Path) -> Iterator[IO[bytes]]:
    """Open a file so that it can be read more than once. A pipe is copied to a temporary file for that."""
    with path.open("rb") as file:
        if file.seekable():
            yield file
        else:
            with tempfile.TemporaryFile() as copy:
                shutil.copyfileobj(file, copy)
                yield copy


def _starts_with(file: IO[bytes], signature: bytes) -> bool:
    """Look at the first bytes, and leave the file at its start."""
    file.seek(0)
    first_bytes = file.read(len(signature))
    file.seek(0)
    return first_bytes == signature


def _read_text(text: TextIO, expected_names: Sequence[str]) -> Source:
    first_line = _first_line_with_content(text)
    if first_line.lower().startswith(_ARFF_START):
        return read_arff(text)
    if _JSON_OR_MARKUP.match(first_line):
        raise MisclassError("It is JSON, XML or a web page. Save the table as CSV, TSV, xlsx, Parquet or ARFF.")
    return read_delimited(text, expected_names)


def _first_line_with_content(text: TextIO) -> str:
    for line in lines(text):
        content = line.strip()
        if content and not content.startswith(_ARFF_COMMENT):
            return content
    return ""
