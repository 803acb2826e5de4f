"""Workbooks: xlsx, xls and ods, which calamine reads."""

import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from typing import IO, TYPE_CHECKING, NamedTuple
from xml.etree.ElementTree import ParseError

import numpy as np
import pandas as pd

from misclass import size_limits
from misclass.errors import MisclassError, listing
from misclass.names import loose, text_of
from misclass.reading.chunks import sliced
from misclass.reading.grid import table_chunks
from misclass.reading.records import Record
from misclass.reading.source import Request, Source
from misclass.reading.stored_numbers import unambiguous
from misclass.reading.workbook_xml import Survey, Surveyor, format_of, surveyor_of

if TYPE_CHECKING:
    from python_calamine import CalamineSheet

_ROWS_THAT_RANK_A_SHEET = 30
_CELLS_NAMED = 3


class _Rank(NamedTuple):
    """How likely a sheet is to hold the table. An earlier field outweighs the later ones."""

    has_expected_name: bool
    has_content: bool
    is_visible: bool


@dataclass
class _Sheet:
    cells: "CalamineSheet"
    survey: Survey
    is_visible: bool

    def rows(self) -> Iterator[tuple[int, list[object]]]:
        """Give each row's number and its values from column A on. An error such as #DIV/0! is text."""
        if self.cells.start is None:
            return
        _, first_column = self.cells.start
        for line, values in enumerate(self.cells.iter_rows(), start=1):
            row: list[object] = [*[""] * first_column, *values]
            for column, error in self.survey.errors.get(line, {}).items():
                row += [""] * (column - len(row))
                row[column - 1] = error
            yield line, row

    def records(self) -> Iterator[Record]:
        """Give each row as text, as wide as the widest so far: a remark beside a later row is in no column."""
        width = 0
        for line, values in self.rows():
            while values and values[-1] == "":
                values.pop()
            width = max(width, len(values))
            yield Record(line, [text_of(value) for value in values] + [""] * (width - len(values)))

    def rank(self, request: Request) -> _Rank:
        top_cells = {loose(cell) for record in islice(self.records(), _ROWS_THAT_RANK_A_SHEET) for cell in record.cells}
        return _Rank(
            has_expected_name=any(loose(name) in top_cells for name in request.expected_names),
            has_content=self.cells.start is not None or bool(self.survey.uncomputed),
            is_visible=self.is_visible,
        )


def read_workbook(file: IO[bytes], request: Request) -> Source:
    """Read one sheet: the first that has one of the expected names, or else the first with content."""
    notes: list[str] = []
    with _explaining_damage():
        archive = zipfile.ZipFile(file) if file.read(2) == b"PK" else None
        sheet = _best_sheet(file, surveyor_of(archive, request.max_bytes or size_limits.BYTES), request, notes)

    if sheet.survey.uncomputed:
        raise MisclassError(
            f"The sheet {sheet.cells.name!r} has a formula but no stored value in "
            f"{listing(sheet.survey.uncomputed, _CELLS_NAMED)}. Open the workbook in a spreadsheet program and save "
            "it, or write values there. A cost that depends on columns is text without the =."
        )

    frame = pd.concat(table_chunks(sheet.records(), request, notes))
    _restore_fractions(frame, sheet)
    return Source(format_of(archive) or "xls", sliced(frame), notes)


def _best_sheet(file: IO[bytes], surveyor: Surveyor, request: Request, notes: list[str]) -> _Sheet:
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    file.seek(0)
    workbook = CalamineWorkbook.from_filelike(file)
    entries = [entry for entry in workbook.sheets_metadata if entry.typ == SheetTypeEnum.WorkSheet]
    if not entries:
        raise MisclassError("It is empty.")

    best: tuple[_Rank, _Sheet] | None = None
    for entry in entries:
        survey = surveyor(entry.name)  # first, since it refuses what calamine has no room for
        sheet = _Sheet(workbook.get_sheet_by_name(entry.name), survey, entry.visible == SheetVisibleEnum.Visible)
        rank = sheet.rank(request)
        if best is None or rank > best[0]:
            best = rank, sheet
        if all(rank):
            break

    assert best is not None
    _, sheet = best
    if len(entries) > 1:
        notes.append(f"Of {len(entries)} sheets, only {sheet.cells.name!r} is read.")
    return sheet


def _restore_fractions(frame: pd.DataFrame, sheet: _Sheet) -> None:
    """Keep a stored 1.125 from being read as text, which under a decimal comma would make it 1125."""
    is_number = np.zeros((sheet.cells.total_height + sheet.cells.height + 2, len(frame.columns)), bool)
    for line, values in sheet.rows():
        is_number[line, : len(values)] = [type(value) in (float, int) for value in values[: len(frame.columns)]]

    for name, stored in zip(frame.columns, is_number[frame.index].T, strict=True):
        texts = frame[name]
        if not texts[stored].str.contains(".", regex=False).any():
            continue
        if (texts[~stored] == "").all():
            frame[name] = texts.where(stored).astype(float)
        else:
            frame.loc[stored, name] = [unambiguous(float(text)) for text in texts[stored]]


@contextmanager
def _explaining_damage() -> Iterator[None]:
    from python_calamine import CalamineError, PasswordError

    try:
        yield
    except MisclassError:
        raise
    except PasswordError as error:
        raise MisclassError("It is protected by a password. Save it without one.") from error
    except BaseException as error:
        is_panic = type(error).__name__ == "PanicException"  # of Rust; the class cannot be imported
        if not (is_panic or isinstance(error, CalamineError | ParseError | LookupError | ValueError | RuntimeError)):
            raise
        raise MisclassError(
            f"The workbook is damaged or protected by a password ({error}). Save it again, or as CSV."
        ) from error
