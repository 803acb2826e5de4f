"""What the reader of each format is told of a file, and what it gives: chunks of untyped rows."""

import io
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from typing import IO, NamedTuple, TextIO

import pandas as pd

from misclass._utils import size_limits
from misclass._utils.spelling import option
from misclass.errors import MisclassError
from misclass.io.formats.text import detect_encoding


@dataclass(frozen=True)
class Layout:
    """The user's options for how a file is laid out.

    Attributes
    ----------
    encoding : str or None
        The encoding of its text. None has it detected.
    no_header : bool
        Whether the first row of delimited text or of a sheet is data. The columns are then named 1, 2, and so on.
    unless_unicode : bool
        Whether `encoding` holds only for a file that is not Unicode.
    """

    encoding: str | None = None
    no_header: bool = False
    unless_unicode: bool = False

    def __post_init__(self) -> None:
        try:
            "".encode(self.encoding or "utf-8")
        except (LookupError, ValueError):
            raise MisclassError(
                f"Unknown encoding: {self.encoding!r}. Give a name such as utf-8, windows-1250 or shift_jis."
            ) from None


def open_text(file: IO[bytes], layout: Layout | None, notes: list[str]) -> TextIO:
    r"""Open a seekable file as text, with every line end as ``\n``. A detected encoding is noted, unless UTF-8."""
    stated = layout.encoding if layout else None
    encoding = stated if layout and not layout.unless_unicode else None
    if not encoding:
        encoding = detect_encoding(file)
        if encoding is None:
            raise MisclassError(f"It is not a table, or its encoding is unusual. {encoding_advice(layout)}")
        if stated and not stated.lower().startswith("utf") and not encoding.startswith("utf"):
            encoding = stated
        if not encoding.startswith("utf-8"):
            choice = f"The text is not UTF-8, so it is read as {encoding.upper().replace('CP', 'Windows-')}."
            notes.append(f"{choice} Do letters look wrong? {encoding_advice(layout)}")

    file.seek(0)
    return io.TextIOWrapper(file, encoding, newline=None)


def encoding_advice(layout: Layout | None) -> str:
    """Say what to do about a wrong encoding. Without a layout, the caller has no option for it."""
    return f"Give {option('encoding')}, or save it as UTF-8." if layout else "Save it as UTF-8."


@dataclass(frozen=True)
class ReadOptions:
    """What a reader is told besides the bytes.

    Attributes
    ----------
    expected_names : sequence of str
        Names that the table's columns are likely to have. They help to find the sheet, the delimiter and the header.
    layout : Layout or None
        The user's options. None if the caller has no such options.
    max_bytes : int or None
        The limit on a file that is to be held whole, once unpacked. None is for a stream of any length.
    keep_empty_rows : bool
        Whether a row of empty cells between filled ones is a row of the table. A blank line never is.
    """

    expected_names: Sequence[str] = ()
    layout: Layout | None = None
    max_bytes: int | None = None
    keep_empty_rows: bool = False

    @property
    def encoding(self) -> str | None:
        """The encoding that the user stated."""
        return self.layout.encoding if self.layout else None

    @property
    def no_header(self) -> bool:
        """Whether the user said that there is no header."""
        return bool(self.layout and self.layout.no_header)

    def require_bytes(self, count: int) -> None:
        """Refuse a file that is to be held whole, if it has too many bytes."""
        if self.max_bytes:
            size_limits.require_at_most(count, self.max_bytes, "bytes", "Use a part of it.")

    def require_shape(self, rows: int, columns: int) -> None:
        """Refuse a table that is too wide, or too large to be held whole if it is to be."""
        size_limits.require_at_most(columns, size_limits.COLUMNS, "columns", "Keep those that matter.")
        if self.max_bytes:
            size_limits.require_small_table(rows, columns)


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
    warnings : list of str
        What may be wrong with the rows.
    names : list of str or None
        The columns' names, where it would take long to learn them from the first chunk.
    """

    description: str
    chunks: Iterator[pd.DataFrame]
    notes: list[str] = field(default_factory=list)
    delimiter: str | None = None
    has_only_floats: bool = False
    warnings: list[str] = field(default_factory=list)
    names: list[str] | None = None


class Lineage(NamedTuple):
    """Where rows come from, as MLflow keeps it: a `kind` such as "database", and `details` without a password."""

    kind: str
    details: dict[str, str]


class RowSource(ABC):
    """Rows that come from no file, such as those of a query.

    Attributes
    ----------
    name : str
        A short name, for reports. Like the source's `str`, which messages show, it has no password.
    """

    name: str

    @abstractmethod
    def lineage(self) -> Lineage:
        """Say where the rows come from."""

    @abstractmethod
    def read(self, options: ReadOptions) -> AbstractContextManager[Source]:
        """Give the rows, which can be read until the context ends. They can be read more than once."""
