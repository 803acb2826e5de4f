"""Turning a file's bytes into lines of text."""

from collections.abc import Iterator
from typing import IO, TextIO

from misclass._utils import size_limits

END_OF_FILE_MARK = "\x1a"  # Ctrl-Z, with which old programs end a text file

_UNICODE = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
_CODE_PAGES = ["cp1252", "cp1250", "cp1251", "gb18030", "cp932"]
# A table has few letters to go by. Alone, chardet reads España as Espańa, and takes a French à for Russian.
_PRIORS: dict[str | None, float] = {"cp1252": 1.1, "cp1251": 0.3, "gb18030": 0.5}
_DETECTION_BYTES = 2**26
_BLOCK_BYTES = 2**20


def detect_encoding(file: IO[bytes]) -> str | None:
    """Name the encoding of a seekable file; None if it is not text."""
    import chardet

    file.seek(0)
    # In capitals, a header that starts with BMI or ID3 would be taken for the signature of a picture or a song.
    start = file.read(4).lower() + file.read(_DETECTION_BYTES)
    encodings = ["ascii", *_UNICODE, *_CODE_PAGES]
    guesses = chardet.detect_all(
        start, max_bytes=len(start) + 1, include_encodings=encodings, compat_names=False, ignore_threshold=True
    )
    name = max(guesses, key=lambda guess: guess["confidence"] * _PRIORS.get(guess["encoding"], 1))["encoding"]
    return "utf-8" if name == "ascii" else name


def read_blocks(file: IO[bytes]) -> Iterator[bytes]:
    """Read the bytes from the start, a bounded number at a time."""
    file.seek(0)
    while block := file.read(_BLOCK_BYTES):
        yield block


def read_lines(text: TextIO) -> Iterator[str]:
    """Read the lines from the start. One that is too long is refused before it fills the memory."""
    text.seek(0)
    while line := text.readline(size_limits.LINE + 1):
        if len(line) > size_limits.LINE:  # asked here, since a call for each line would slow all reading
            require_short_line(len(line))
        yield line.replace(END_OF_FILE_MARK, "").removeprefix("\N{BYTE ORDER MARK}")


def require_short_line(characters: int) -> None:
    """Refuse a line above the limit."""
    size_limits.require_at_most(characters, size_limits.LINE, "characters in a line", "Is it a table?")
