"""Delimited text, such as CSV and TSV: its delimiter and its records."""

import csv
import io
import re
from collections import Counter
from collections.abc import Generator, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice, tee
from typing import TYPE_CHECKING, NamedTuple, TextIO

from misclass._utils.names import loose
from misclass.errors import MisclassError
from misclass.io.formats.grid import read_grid
from misclass.io.formats.plain_blocks import next_batch, split_plain_block
from misclass.io.formats.records import Block, Record
from misclass.io.formats.source import ReadOptions, Source
from misclass.io.formats.text import END_OF_FILE_MARK, read_lines

if TYPE_CHECKING:
    from _csv import Reader

_LINES_THAT_SHOW_THE_DELIMITER = 200
_DECLARED_DELIMITER = re.compile(r'"?sep ?=(?P<delimiter>\\t|.)"?[,;\s]*', re.IGNORECASE)  # Excel's first line: sep=;
# Exports put a tab before or after a value so that a spreadsheet keeps it as text.
_PADDING_TABS = re.compile(r'(?:^|(?<=[,;|]))[ "]*\t+|\t+[ "]*(?=[,;|]|$)', re.MULTILINE)
_GAP_BETWEEN_VALUES = re.compile(r"\S {2,}\S")
_ESCAPED_QUOTE = '\\"'


@dataclass(frozen=True)
class _Dialect:
    """What stands between the cells. In aligned text that is any run of spaces and tabs, so no cell is empty."""

    delimiter: str
    name: str
    is_aligned: bool = False

    def reader(self, text_lines: Iterable[str], strict: bool = False) -> "Reader":
        if self.is_aligned:
            text_lines = (line.replace("\t", " ").strip() + "\n" for line in text_lines)
        skips_spaces = self.is_aligned or self.delimiter != " "
        return csv.reader(text_lines, delimiter=self.delimiter, skipinitialspace=skips_spaces, strict=strict)

    def restore_leading_spaces(self, cells: list[str], written: str) -> list[str]:
        """Restore the spaces that `reader` skipped, unless they follow every delimiter or lead up to a quote."""
        if self.delimiter == " " or not (written.startswith(" ") or f"{self.delimiter} " in written):
            return cells
        exact = next(csv.reader(io.StringIO(written), delimiter=self.delimiter))
        is_padding = len(cells) > 2 and all(cell.startswith(" ") for cell in exact[1:])
        is_same_split = [cell.lstrip(" ") for cell in exact] == [cell.lstrip(" ") for cell in cells]
        return exact if is_same_split and not is_padding else cells


_TABS = _Dialect("\t", "tabs")
_COMMAS = _Dialect(",", "commas")
_PUNCTUATED = [_TABS, _Dialect(";", "semicolons"), _Dialect("|", "bars"), _COMMAS]  # an earlier one wins a tie
_SINGLE_SPACES = _Dialect(" ", "spaces")
_ALIGNED = _Dialect(" ", "spaces", is_aligned=True)


class _TrialSplit(NamedTuple):
    """The first lines as a dialect splits them. `evenness` is how many have the commonest width, other than 1."""

    dialect: _Dialect
    records: list[list[str]]
    width: int
    evenness: int

    def has_header_with(self, names: Sequence[str]) -> bool:
        wanted = {loose(name) for name in names}
        wide_records = (cells for cells in self.records if len(cells) >= self.width - 1)
        return any(loose(cell) in wanted for cells in wide_records for cell in cells)


def read_delimited(text: TextIO, options: ReadOptions) -> Source:
    """Read delimited text."""
    first_lines = list(islice(read_lines(text), _LINES_THAT_SHOW_THE_DELIMITER))
    declaration = _DECLARED_DELIMITER.fullmatch(first_lines[0]) if first_lines else None
    if declaration:
        dialect = _declared_dialect(declaration["delimiter"].replace("\\t", "\t"))
    else:
        dialect = _find_dialect(first_lines, () if options.no_header else options.expected_names)

    # Between commas, one value too many is more often a decimal comma. Only R's quotes speak for row names there.
    may_name_rows = dialect != _COMMAS or "".join(first_lines[:1]).startswith('"')
    n_skipped = 1 if declaration else 0
    rows = _read_rows(islice(read_lines(text), n_skipped, None), dialect, line=n_skipped + 1)
    notes: list[str] = []
    chunks = read_grid(rows, options, notes, may_name_rows)
    return Source(f"text with {dialect.name}", chunks, notes, dialect.delimiter)


def _declared_dialect(delimiter: str) -> _Dialect:
    if delimiter == '"':
        raise MisclassError("Its first line declares the quote as its delimiter. Save it with commas.")
    known = {dialect.delimiter: dialect for dialect in _PUNCTUATED}
    return known.get(delimiter, _Dialect(delimiter, delimiter))


def _find_dialect(first_lines: list[str], expected_names: Sequence[str]) -> _Dialect:
    """Take the dialect that splits the first lines most evenly. Values hold spaces too, so those need more proof."""
    punctuated = _split_at_punctuation(first_lines)
    spaced = _split_at_spaces(first_lines)

    filled_lines = sum(1 for line in first_lines if line.strip())
    if spaced.evenness < filled_lines / 2:
        return punctuated.dialect

    is_named_by_punctuation = punctuated.has_header_with(expected_names)
    if is_named_by_punctuation and punctuated.dialect != _TABS:
        return punctuated.dialect
    if not is_named_by_punctuation and spaced.has_header_with(expected_names):
        return spaced.dialect

    if punctuated.dialect == _TABS and punctuated.evenness <= spaced.evenness:
        # Tabs that only align the columns come in runs, or take turns with runs of spaces.
        is_aligned = sum(1 for line in first_lines if _GAP_BETWEEN_VALUES.search(line)) > filled_lines / 2
        is_only_even_split = punctuated.evenness < spaced.evenness == filled_lines
        if is_only_even_split or (is_aligned and not is_named_by_punctuation):
            return spaced.dialect
    return spaced.dialect if punctuated.evenness < spaced.evenness / 2 else punctuated.dialect


def _split_at_spaces(first_lines: list[str]) -> _TrialSplit:
    """Tell whether two spaces enclose a missing value or only align the next. Alignment leaves whole columns empty."""
    single = _split(first_lines, _SINGLE_SPACES)
    aligned = _split(first_lines, _ALIGNED)
    columns = zip(*(cells for cells in single.records if len(cells) == single.width), strict=True)
    if single.evenness == aligned.evenness:
        return single if all(map(any, columns)) and single.width >= aligned.width else aligned
    return max(single, aligned, key=lambda split: split.evenness)


def _split_at_punctuation(first_lines: list[str]) -> _TrialSplit:
    """Give the evenest split. Where no mark divides the lines, they are a single column between commas."""
    text = "".join(first_lines)
    splits = [_split(first_lines, dialect) for dialect in _PUNCTUATED if dialect.delimiter in text]
    dividing = [split for split in splits if split.evenness]
    if len(dividing) > 1 and "\t" not in _PADDING_TABS.sub("", text):
        dividing = [split for split in dividing if split.dialect != _TABS]
    return max(dividing, key=lambda split: split.evenness) if dividing else _split(first_lines, _COMMAS)


def _split(first_lines: list[str], dialect: _Dialect) -> _TrialSplit:
    try:
        records = list(dialect.reader(_double_escaped_quotes(first_lines, dialect)))
    except csv.Error:
        records = []

    records_by_width = Counter(len(cells) for cells in records if len(cells) > 1)
    [(width, evenness)] = records_by_width.most_common(1) or [(1, 0)]
    return _TrialSplit(dialect, records, width, evenness)


def _double_escaped_quotes(text_lines: Iterable[str], dialect: _Dialect) -> Iterator[str]:
    r"""Turn the ``\"`` of R and Spark into ``""``, in the lines whose quotes make sense only that way."""
    for line in text_lines:
        if _ESCAPED_QUOTE in line and not _is_well_quoted(line, dialect):
            doubled = line.replace(_ESCAPED_QUOTE, '""')
            yield doubled if _is_well_quoted(doubled, dialect) else line
        else:
            yield line


def _is_well_quoted(line: str, dialect: _Dialect) -> bool:
    try:
        list(dialect.reader([line], strict=True))
    except csv.Error:
        return False
    return True


def _read_rows(text_lines: Iterator[str], dialect: _Dialect, line: int) -> Iterator[Record | Block]:
    """Give the rows from this line on: in blocks where the text is plain, and elsewhere one by one."""
    while batch := next_batch(text_lines):
        is_worth_trying = dialect in _PUNCTUATED and _is_well_quoted(batch[-1], dialect)
        if is_worth_trying and (block := split_plain_block(batch, dialect.delimiter, line)):
            yield block
            line += len(batch)
        else:
            line += yield from _read_records(chain(batch, text_lines), dialect, line, least_lines=len(batch))


def _read_records(
    text_lines: Iterable[str], dialect: _Dialect, first_line: int, least_lines: int
) -> Generator[Record, None, int]:
    """Give records, each with the line that it starts on, until so many lines are read. Return how many were."""
    # The csv module accepts a quote that is never closed. So we add a last line that `read_lines` never gives.
    # If it turns up in a cell, an open quote has swallowed it.
    sentinel = END_OF_FILE_MARK
    unpadded_lines = (line if line.strip(" \n") else "\n" for line in text_lines)
    text_lines, same_lines = tee(chain(_double_escaped_quotes(unpadded_lines, dialect), [sentinel]))
    reader = dialect.reader(text_lines)

    n_read = 0
    try:
        while n_read < least_lines:
            cells = next(reader)
            if cells and sentinel in cells[-1]:
                raise _unclosed_quote_error(first_line + n_read)
            written = "".join(islice(same_lines, reader.line_num - n_read))
            yield Record(first_line + n_read, dialect.restore_leading_spaces(cells, written))
            n_read = reader.line_num
    except csv.Error:
        raise _unclosed_quote_error(first_line + n_read) from None
    return n_read


def _unclosed_quote_error(line: int) -> MisclassError:
    return MisclassError(
        f"A quote on line {line:,} is never closed, or a cell there has more than "
        f"{csv.field_size_limit():,} characters. Correct that line."
    )
