"""Delimited text: its encoding, its delimiter and its records."""

import codecs
import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import IO

from misclass import size_limits
from misclass.errors import MisclassError

DELIMITERS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas"}  # in order of preference
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    codecs.BOM_UTF8: "utf-8-sig",
}


def decoded(file: IO[bytes], most_bytes: int | None = None) -> io.TextIOWrapper:
    """The file as text, in the encoding that its bytes show."""
    encoding = _encoding(file, most_bytes)
    file.seek(0)
    return io.TextIOWrapper(file, encoding, newline=None)


def _encoding(file: IO[bytes], most_bytes: int | None) -> str:
    head = file.read(4096)
    for mark, name in _MARKS.items():
        if head.startswith(mark):
            return name
    if b"\0" in head:
        even, odd = head[::2].count(0), head[1::2].count(0)
        if max(even, odd) < len(head) / 4 or min(even, odd) > len(head) / 20:
            raise MisclassError("It is not a table. Save it as CSV, TSV, xlsx, Parquet or ARFF.")
        return "utf-16-le" if odd > even else "utf-16-be"
    decoder = codecs.getincrementaldecoder("utf-8")()
    try:
        decoder.decode(head)
        while block := file.read(1 << 20):
            decoder.decode(block)
            if most_bytes:
                size_limits.require_at_most(file.tell(), most_bytes, "bytes", "Use a part of it.")
        decoder.decode(b"", final=True)
    except UnicodeDecodeError:
        return "windows-1252"
    return "utf-8"


def lines(text: IO[str]) -> Iterator[str]:
    """The lines, from the start."""
    text.seek(0)
    while line := text.readline(size_limits.LINE + 1):
        size_limits.require_at_most(len(line), size_limits.LINE, "characters in a line", "Is it a table?")
        yield line.replace("\x1a", "")  # the end-of-file mark of old programs


def find_delimiter(text: IO[str]) -> str:
    """The delimiter that splits the most of the first records into one number of fields."""
    head = list(islice(lines(text), 200))
    if head and (declared := re.fullmatch(r'"?sep=(.)"?\s*', head[0])):
        return declared[1]

    def agreement(delimiter: str) -> int:
        try:
            widths = Counter(map(len, csv.reader(head, delimiter=delimiter)))
        except csv.Error:
            return 0
        return max((count for width, count in widths.items() if width > 1), default=0)

    best = max(DELIMITERS, key=agreement)
    return best if agreement(best) else ","


def records(text: IO[str], delimiter: str) -> Iterator[tuple[int, list[str]]]:
    """Each record with the line that it starts on."""
    end = "\x1a"  # a last record of our own, which a quote that is never closed swallows

    def ended() -> Iterator[str]:
        yield from lines(text)
        yield end

    reader = csv.reader(ended(), delimiter=delimiter, skipinitialspace=True)
    start = 1
    try:
        for record in reader:
            if record == [end]:
                return
            if record and record[-1].endswith(end):
                raise csv.Error
            yield start, record
            start = reader.line_num + 1
    except csv.Error:
        raise MisclassError(
            f"A quote on line {start:,} is never closed, or a cell there has more than "
            f"{csv.field_size_limit():,} characters. Correct that line."
        ) from None
