"""Turning a file's bytes into lines of text."""

import codecs
import io
from collections.abc import Iterator
from typing import IO, TextIO

from misclass import size_limits
from misclass.errors import MisclassError

END_OF_FILE_MARK = "\x1a"  # Ctrl-Z, with which old programs end a text file

# UTF-32 comes first, because its mark begins with that of UTF-16.
_ENCODING_BY_BYTE_ORDER_MARK = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    codecs.BOM_UTF8: "utf-8-sig",
}
_HEAD_BYTES = 4096
_BLOCK_BYTES = 2**20


def decoded(file: IO[bytes], max_bytes: int | None = None) -> TextIO:
    r"""Open a file's bytes as text.

    Parameters
    ----------
    file : binary file
        A seekable file, at its start.
    max_bytes : int, optional
        Refuse the file if more than this is read while its encoding is detected.

    Returns
    -------
    text file
        The text in the encoding that the bytes show, with every kind of line end turned into ``\n``.
    """
    encoding = _detect_encoding(file, max_bytes)
    file.seek(0)
    return io.TextIOWrapper(file, encoding, newline=None)


def lines(text: TextIO) -> Iterator[str]:
    """Read the lines from the start. One that is too long is refused before it fills the memory."""
    text.seek(0)
    while line := text.readline(size_limits.LINE + 1):
        size_limits.require_at_most(len(line), size_limits.LINE, "characters in a line", "Is it a table?")
        yield line.replace(END_OF_FILE_MARK, "")


def _detect_encoding(file: IO[bytes], max_bytes: int | None) -> str:
    head = file.read(_HEAD_BYTES)
    for mark, encoding in _ENCODING_BY_BYTE_ORDER_MARK.items():
        if head.startswith(mark):
            return encoding

    if b"\0" in head:
        return _unmarked_utf16(head)
    if _is_utf8(head, file, max_bytes):
        return "utf-8"
    return "windows-1252"


def _unmarked_utf16(head: bytes) -> str:
    """Tell the byte order of UTF-16 from its zeros, or refuse a file whose zeros show that it is no text.

    A Latin letter takes two bytes, of which one is zero: the second in little-endian order, else the first.
    """
    zeros_at_even_offsets = head[0::2].count(0)
    zeros_at_odd_offsets = head[1::2].count(0)

    one_side_has_many = max(zeros_at_even_offsets, zeros_at_odd_offsets) >= len(head) / 4
    other_side_has_few = min(zeros_at_even_offsets, zeros_at_odd_offsets) <= len(head) / 20
    if not (one_side_has_many and other_side_has_few):
        raise MisclassError("It is not a table. Save it as CSV, TSV, xlsx, Parquet or ARFF.")

    return "utf-16-le" if zeros_at_odd_offsets > zeros_at_even_offsets else "utf-16-be"


def _is_utf8(head: bytes, rest: IO[bytes], max_bytes: int | None) -> bool:
    """Decode the whole file, since its only accented letter may be its last."""
    decoder = codecs.getincrementaldecoder("utf-8")()
    try:
        decoder.decode(head)
        while block := rest.read(_BLOCK_BYTES):
            decoder.decode(block)
            if max_bytes:
                size_limits.require_at_most(rest.tell(), max_bytes, "bytes", "Use a part of it.")
        decoder.decode(b"", final=True)
    except UnicodeDecodeError:
        return False
    return True
