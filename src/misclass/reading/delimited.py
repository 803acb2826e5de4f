"""Delimited text, such as CSV and TSV: its delimiter and its records."""

import csv
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from typing import TextIO

from misclass.errors import MisclassError
from misclass.reading.grid import Record, table_chunks
from misclass.reading.source import Source
from misclass.reading.text import END_OF_FILE_MARK, lines

_DELIMITER_NAMES = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas"}  # an earlier one wins a tie
_LINES_THAT_SHOW_THE_DELIMITER = 200
_DECLARED_DELIMITER = re.compile(r'"?sep=(?P<delimiter>.)"?\s*')  # Excel's convention for a first line: sep=;


def read_delimited(text: TextIO, expected_names: Sequence[str]) -> Source:
    """Read delimited text. The `expected_names` help to find its header."""
    delimiter = _find_delimiter(text)
    description = f"{text.encoding} text with {_DELIMITER_NAMES.get(delimiter, delimiter)}"

    notes: list[str] = []
    chunks = table_chunks(_records(text, delimiter), expected_names, notes)
    return Source(description, chunks, notes, delimiter)


def _find_delimiter(text: TextIO) -> str:
    """Take the delimiter that the file declares, or else the one that splits its first lines most evenly."""
    first_lines = list(islice(lines(text), _LINES_THAT_SHOW_THE_DELIMITER))
    if first_lines:
        declaration = _DECLARED_DELIMITER.fullmatch(first_lines[0])
        if declaration:
            return declaration["delimiter"]

    evenness = {delimiter: _count_equally_wide_records(first_lines, delimiter) for delimiter in _DELIMITER_NAMES}
    if not any(evenness.values()):
        return ","  # the file has a single column
    return max(evenness, key=lambda delimiter: evenness[delimiter])


def _count_equally_wide_records(first_lines: list[str], delimiter: str) -> int:
    """Count the records of the commonest width, among those that the delimiter splits at all."""
    try:
        records_by_width = Counter(len(cells) for cells in csv.reader(first_lines, delimiter=delimiter))
    except csv.Error:
        return 0
    return max((count for width, count in records_by_width.items() if width > 1), default=0)


def _records(text: TextIO, delimiter: str) -> Iterator[Record]:
    """Give each record with the line that it starts on."""
    # The csv module accepts a quote that is never closed. So a last line is added, which `lines` never gives: either
    # it comes back as a record of its own, or an open quote has swallowed it.
    sentinel = END_OF_FILE_MARK
    reader = csv.reader(chain(lines(text), [sentinel]), delimiter=delimiter, skipinitialspace=True)

    line = 1
    try:
        for cells in reader:
            if cells == [sentinel]:
                return
            if cells and cells[-1].endswith(sentinel):
                raise _unclosed_quote(line)
            yield Record(line, cells)
            line = reader.line_num + 1
    except csv.Error:
        raise _unclosed_quote(line) from None


def _unclosed_quote(line: int) -> MisclassError:
    return MisclassError(
        f"A quote on line {line:,} is never closed, or a cell there has more than "
        f"{csv.field_size_limit():,} characters. Correct that line."
    )
