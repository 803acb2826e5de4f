"""Turning a file's bytes into lines of text."""

import codecs
import string
from collections.abc import Iterator
from itertools import islice
from typing import IO, TextIO

from misclass import size_limits
from misclass.errors import MisclassError

END_OF_FILE_MARK = "\x1a"  # Ctrl-Z, with which old programs end a text file
WINDOWS_1252 = "cp1252"

_ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", WINDOWS_1252]
_BLOCK_BYTES = 2**20
_MOST_BLOCKS = 64  # that chardet is shown, which bounds the memory of `predict`

# chardet expects prose. It takes a header that starts with BMI for a picture, and digits in UTF-16 for Chinese in the
# other byte order. So it is shown each of these characters as a letter, which is valid in the very same encodings.
_NOT_PROSE = (string.ascii_letters + string.digits + string.punctuation + "\t\x1b" + END_OF_FILE_MARK).encode()
_AS_PROSE = bytes.maketrans(_NOT_PROSE, b"e" * len(_NOT_PROSE))


def encoding_of(file: IO[bytes]) -> str:
    """Name the encoding of a seekable file, by its start and by those later blocks that are not plain ASCII."""
    import chardet

    telling = (block for number, block in enumerate(blocks(file)) if number == 0 or not block.isascii())
    content = b"".join(block.translate(_AS_PROSE) for block in islice(telling, _MOST_BLOCKS))
    detected = chardet.detect(content, max_bytes=_MOST_BLOCKS * _BLOCK_BYTES, include_encodings=_ENCODINGS)
    if detected["encoding"] is None:
        raise MisclassError("It is not a table. Save it as CSV, xlsx or Parquet, or if it is text, give --encoding.")
    return codecs.lookup(detected["encoding"]).name.replace("ascii", "utf-8")


def encoding_notes(encoding: str) -> list[str]:
    """Say which encoding was detected, unless it is UTF-8."""
    if encoding.startswith("utf-8"):
        return []
    name = "Windows-1252" if encoding == WINDOWS_1252 else encoding.upper()
    return [f"The text is not UTF-8, so it is read as {name}. If letters look wrong, give --encoding."]


def require_encoding(name: str) -> None:
    """Refuse a name that is not that of a text encoding."""
    try:
        "".encode(name)
    except (LookupError, ValueError):
        raise MisclassError(
            f"Unknown encoding: {name!r}. Give a name such as utf-8, windows-1250, iso-8859-15 or shift_jis."
        ) from None


def blocks(file: IO[bytes]) -> Iterator[bytes]:
    """Read the bytes from the start, a bounded number at a time."""
    file.seek(0)
    while block := file.read(_BLOCK_BYTES):
        yield block


def lines(text: TextIO) -> Iterator[str]:
    """Read the lines from the start. One that is too long is refused before it fills the memory."""
    text.seek(0)
    while line := text.readline(size_limits.LINE + 1):
        if len(line) > size_limits.LINE:  # asked here, since a call for each line would slow all reading
            require_short_line(len(line))
        yield line.replace(END_OF_FILE_MARK, "").removeprefix("\N{BYTE ORDER MARK}")


def require_short_line(characters: int) -> None:
    """Refuse a line above the limit."""
    size_limits.require_at_most(characters, size_limits.LINE, "characters in a line", "Is it a table?")
