"""What the reader of each format is told of a file, and what it gives: chunks of untyped rows."""

import io
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import IO, TextIO

import pandas as pd

from misclass import size_limits
from misclass.reading.text import WINDOWS_1252, encoding_notes, encoding_of, require_encoding


@dataclass(frozen=True)
class Layout:
    """The user's word on how a file is laid out.

    Attributes
    ----------
    encoding : str or None
        The encoding of its text. None has it detected.
    no_header : bool
        Whether the first row of delimited text or of a sheet is data. The columns are then named 1, 2, and so on.
    unless_unicode : bool
        Whether `encoding` only takes the place of Windows-1252, for a file that turns out not to be Unicode.
    """

    encoding: str | None = None
    no_header: bool = False
    unless_unicode: bool = False

    def __post_init__(self) -> None:
        if self.encoding:
            require_encoding(self.encoding)

    def decoded(self, file: IO[bytes], notes: list[str]) -> TextIO:
        r"""Open a seekable file as text, with every line end as ``\n``. Say which encoding was taken, unless UTF-8."""
        if self.encoding and not self.unless_unicode:
            encoding = self.encoding
        else:
            encoding = encoding_of(file)
            if encoding == WINDOWS_1252 and self.encoding and not self.encoding.lower().startswith("utf"):
                encoding = self.encoding
            notes += encoding_notes(encoding)

        file.seek(0)
        return io.TextIOWrapper(file, encoding, newline=None)


@dataclass(frozen=True)
class Request:
    """What a reader is told besides the bytes.

    Attributes
    ----------
    expected_names : sequence of str
        Names that the table's columns are likely to have. They help to find the sheet, the delimiter and the header.
    layout : Layout
        The user's word.
    max_bytes : int or None
        The limit on a file that is to be held whole, once unpacked. None is for a stream of any length.
    keep_empty_rows : bool
        Whether a row of empty cells between filled ones is a row of the table. A blank line never is.
    """

    expected_names: Sequence[str] = ()
    layout: Layout = Layout()
    max_bytes: int | None = None
    keep_empty_rows: bool = False

    def require_bytes(self, count: int) -> None:
        """Refuse a file that is to be held whole, if it has too many bytes."""
        if self.max_bytes:
            size_limits.require_at_most(count, self.max_bytes, "bytes", "Use a part of it.")

    def require_shape(self, rows: int, columns: int) -> None:
        """Refuse a table that is too wide, or too large to be held whole if it is to be."""
        size_limits.require_at_most(columns, size_limits.COLUMNS, "columns", "Keep those that matter.")
        if self.max_bytes:
            size_limits.require_at_most(rows, size_limits.ROWS, "rows", "Use a sample.")
            size_limits.require_at_most(rows * columns, size_limits.CELLS, "cells", "Use a sample.")


@dataclass
class Source:
    """An open file.

    Attributes
    ----------
    description : str
        The format, in words for the user.
    chunks : iterator of DataFrame
        The rows, a bounded number at a time. There is at least one chunk, even if it has no rows. A column is text
        unless the format stores types.
    notes : list of str
        What was skipped or assumed. It grows as the chunks are read.
    delimiter : str or None
        The delimiter, if the file is delimited text.
    has_only_floats : bool
        Whether the format stores whole numbers as floats too, so that 7.0 was written as 7.
    """

    description: str
    chunks: Iterator[pd.DataFrame]
    notes: list[str] = field(default_factory=list)
    delimiter: str | None = None
    has_only_floats: bool = False
