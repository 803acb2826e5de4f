"""Workbooks: xlsx, xls and ods, which calamine reads."""

import zipfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from typing import IO, TYPE_CHECKING, NamedTuple
from xml.etree.ElementTree import ParseError

import numpy as np
import pandas as pd

from misclass._utils import size_limits
from misclass._utils.names import loose, text_of
from misclass.errors import MisclassError, listing
from misclass.io.formats.chunks import split_frame
from misclass.io.formats.grid import read_grid
from misclass.io.formats.records import Record
from misclass.io.formats.source import ReadOptions, Source
from misclass.io.formats.workbook_xml import MergedRange, SheetSurvey, Surveyor, make_surveyor, workbook_format
from misclass.io.parsing.stored_numbers import unambiguous

if TYPE_CHECKING:
    from python_calamine import CalamineSheet

_ROWS_THAT_RANK_A_SHEET = 30
_CELLS_NAMED = 3


class _SheetRank(NamedTuple):
    """How likely a sheet is to hold the table. An earlier field outweighs the later ones."""

    has_expected_name: bool
    has_content: bool
    is_visible: bool


@dataclass
class _Sheet:
    cells: "CalamineSheet"
    survey: SheetSurvey
    is_visible: bool

    def rows(self) -> Iterator[tuple[int, list[object]]]:
        """Give each row's number and its values from column A on. An error such as #DIV/0! is text."""
        if self.cells.start is None:
            return
        _, first_column = self.cells.start
        ranges_by_first_row = self._merged_ranges()
        open_ranges: list[tuple[MergedRange, object]] = []
        for line, values in enumerate(self.cells.iter_rows(), start=1):
            row: list[object] = [*[""] * first_column, *values]
            for column, error in self.survey.errors.get(line, {}).items():
                row += [""] * (column - len(row))
                row[column - 1] = error

            starting = [merged for merged in ranges_by_first_row.get(line, []) if merged.columns[0] <= len(row)]
            open_ranges = [(merged, value) for merged, value in open_ranges if line in merged.rows]
            open_ranges += [(merged, row[merged.columns[0] - 1]) for merged in starting]
            _fill_merged_cells(row, open_ranges)
            yield line, row

    def _merged_ranges(self) -> dict[int, list[MergedRange]]:
        ranges = [
            MergedRange(range(top + 1, bottom + 2), range(left + 1, right + 2))
            for (top, left), (bottom, right) in self.cells.merged_cell_ranges or []
        ]
        by_first_row = defaultdict(list)
        for merged in ranges + self.survey.merged:
            if merged.rows and merged.columns:
                by_first_row[merged.rows[0]].append(merged)
        return by_first_row

    def records(self) -> Iterator[Record]:
        """Give each row as text, as wide as the widest so far: a remark beside a later row is in no column."""
        width = 0
        for line, values in self.rows():
            while values and values[-1] == "":
                values.pop()
            width = max(width, len(values))
            yield Record(line, [text_of(value) for value in values] + [""] * (width - len(values)))

    def rank(self, options: ReadOptions) -> _SheetRank:
        top_cells = {loose(cell) for record in islice(self.records(), _ROWS_THAT_RANK_A_SHEET) for cell in record.cells}
        return _SheetRank(
            has_expected_name=any(loose(name) in top_cells for name in options.expected_names),
            has_content=self.cells.start is not None or bool(self.survey.uncomputed),
            is_visible=self.is_visible,
        )


def _fill_merged_cells(row: list[object], ranges: list[tuple[MergedRange, object]]) -> None:
    """Give a merged cell's value to each of its rows. Only a number goes across too, since a word may be a title."""
    if all(value == "" for value in row):
        return  # merged cells alone make no row, as under a title of two lines
    for merged, value in reversed(ranges):
        for column in merged.columns[: len(row) if type(value) in (int, float) else 1]:
            if column <= len(row) and row[column - 1] == "":
                row[column - 1] = value


def read_workbook(file: IO[bytes], options: ReadOptions) -> Source:
    """Read one sheet: the first that has one of the expected names, or else the first with content."""
    notes: list[str] = []
    with _explain_damage():
        archive = zipfile.ZipFile(file) if file.read(2) == b"PK" else None
        sheet = _choose_sheet(file, make_surveyor(archive, options.max_bytes or size_limits.BYTES), options, notes)

    if sheet.survey.uncomputed:
        raise MisclassError(
            f"The sheet {sheet.cells.name!r} has a formula but no stored value in "
            f"{listing(sheet.survey.uncomputed, _CELLS_NAMED)}. Open the workbook in a spreadsheet program and save "
            "it, or write values there. A cost that depends on columns is text without the =."
        )

    frame = pd.concat(read_grid(sheet.records(), options, notes))
    _restore_fractions(frame, sheet)
    return Source(workbook_format(archive) or "xls", split_frame(frame), notes)


def _choose_sheet(file: IO[bytes], surveyor: Surveyor, options: ReadOptions, notes: list[str]) -> _Sheet:
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    file.seek(0)
    workbook = CalamineWorkbook.from_filelike(file)
    entries = [entry for entry in workbook.sheets_metadata if entry.typ == SheetTypeEnum.WorkSheet]
    if not entries:
        raise MisclassError("It is empty.")

    best: tuple[_SheetRank, _Sheet] | None = None
    for entry in entries:
        survey = surveyor(entry.name)  # first, since it refuses what calamine has no room for
        sheet = _Sheet(workbook.get_sheet_by_name(entry.name), survey, entry.visible == SheetVisibleEnum.Visible)
        rank = sheet.rank(options)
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
def _explain_damage() -> Iterator[None]:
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
