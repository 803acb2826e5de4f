"""Excel workbooks in the xlsx format."""

import warnings
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from typing import IO, TYPE_CHECKING, NamedTuple

from misclass import size_limits
from misclass.errors import MisclassError
from misclass.names import loose, text_of
from misclass.reading.grid import Record, table_chunks
from misclass.reading.source import Source

if TYPE_CHECKING:
    from openpyxl.worksheet._read_only import ReadOnlyWorksheet

_WORKBOOK_MEMBER = "xl/workbook.xml"
_ROWS_THAT_RANK_A_SHEET = 30
_ROWS_PARSED_AT_ONCE = 1000


class _SheetRank(NamedTuple):
    """How likely a sheet is to hold the table. An earlier field outweighs the later ones."""

    has_expected_name: bool
    has_content: bool
    is_visible: bool


def read_workbook(file: IO[bytes], expected_names: Sequence[str], max_bytes: int | None) -> Source:
    """Read one sheet as text: the first that has one of the `expected_names`, or else the first with content."""
    import openpyxl

    _check_archive(file, max_bytes or size_limits.BYTES)
    with _explaining_damage():
        sheets = openpyxl.load_workbook(file, read_only=True, data_only=True).worksheets

    best_sheet = max(sheets, key=lambda sheet: _rank(sheet, expected_names))
    notes = []
    if len(sheets) > 1:
        notes.append(f"Of {len(sheets)} sheets, only {best_sheet.title!r} is read.")

    return Source("xlsx", table_chunks(_records(best_sheet), expected_names, notes), notes)


def _check_archive(file: IO[bytes], max_bytes: int) -> None:
    """Refuse a zip archive that is no workbook, or that is too large once unpacked."""
    members = zipfile.ZipFile(file).infolist()
    if not any(member.filename.startswith(_WORKBOOK_MEMBER) for member in members):
        raise MisclassError("It is a zip archive but no xlsx workbook. Unpack it, or save it as xlsx or CSV.")

    unpacked_bytes = sum(member.file_size for member in members)
    size_limits.require_at_most(unpacked_bytes, max_bytes, "bytes", "Save it as CSV.")


def _rank(sheet: "ReadOnlyWorksheet", expected_names: Sequence[str]) -> _SheetRank:
    top_cells: set[str] = set()
    for record in islice(_records(sheet), _ROWS_THAT_RANK_A_SHEET):
        top_cells.update(loose(cell) for cell in record.cells if cell)

    return _SheetRank(
        has_expected_name=any(loose(name) in top_cells for name in expected_names),
        has_content=bool(top_cells),
        is_visible=sheet.sheet_state == "visible",
    )


def _records(sheet: "ReadOnlyWorksheet") -> Iterator[Record]:
    """Give each row as text, as wide as the widest row so far: a sheet does not store a row's last empty cells."""
    width = 0
    for line, values in enumerate(_rows(sheet), start=1):
        cells = ["" if value is None else text_of(value) for value in values]
        while cells and not cells[-1]:
            cells.pop()

        width = max(width, len(cells))
        padding = [""] * (width - len(cells))
        yield Record(line, cells + padding)


def _rows(sheet: "ReadOnlyWorksheet") -> Iterator[tuple[object, ...]]:
    sheet.reset_dimensions()  # some programs declare a wrong size
    rows = sheet.iter_rows(values_only=True)

    while True:
        # Rows are yielded outside the context, which must not hide the warnings of whoever uses them.
        with _explaining_damage():
            block = list(islice(rows, _ROWS_PARSED_AT_ONCE))
        if not block:
            return
        yield from block


@contextmanager
def _explaining_damage() -> Iterator[None]:
    """Silence openpyxl's warnings about styles and extensions, and put its many kinds of error into our words."""
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except (KeyError, SyntaxError, TypeError, ValueError) as error:
        raise MisclassError(f"The workbook is damaged ({error}). Save it again, or as CSV.") from error
