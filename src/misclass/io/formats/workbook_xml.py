"""What calamine does not tell of an xlsx or ods sheet, and the sheet's XML does.

calamine gives a formula without a stored value, and an error such as #DIV/0!, as an empty cell. It also sets aside
memory for every cell up to the farthest, and ends the process if there is not enough.
"""

import posixpath
import zipfile
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cache, partial
from typing import NamedTuple, TypeAlias
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from misclass._utils import size_limits
from misclass.errors import MisclassError

_XLSX_WORKBOOK = "xl/workbook.xml"
_ODS_CONTENT = "content.xml"
_LETTERS = 26

_ODS_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_ODS_VALUE_TYPE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}value-type"
_LIBREOFFICE_VALUE_TYPE = "{urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0}value-type"


class MergedRange(NamedTuple):
    """Cells that are shown as one. Only the first has a value."""

    rows: range
    columns: range


@dataclass
class SheetSurvey:
    """The findings on one sheet. Rows and columns count from 1.

    Attributes
    ----------
    max_bytes : int
        The most text that the sheet may hold.
    uncomputed : list of str
        The cells, such as ``C3``, that have a formula but no value.
    errors : dict
        ``errors[row][column]`` is a cell's error.
    merged : list of MergedRange
        The merged cells. Of an ods sheet only, since calamine gives those of the others.
    """

    max_bytes: int
    uncomputed: list[str] = field(default_factory=list)
    errors: dict[int, dict[int, str]] = field(default_factory=lambda: defaultdict(dict))
    merged: list[MergedRange] = field(default_factory=list)
    _last_row: int = 0
    _last_column: int = 0
    _text_bytes: int = 0

    def extend(self, row: int, column: int, text_bytes: int) -> None:
        """Take in a row's last filled cell and the size of its text, and refuse a sheet that grows past the limits."""
        self._last_row = max(self._last_row, row)
        self._last_column = max(self._last_column, column)
        self._text_bytes += text_bytes

        cell_count = self._last_row * self._last_column
        if cell_count > size_limits.SHEET_CELLS:
            fix = f"It reaches {_reference(self._last_row, self._last_column)}. Clear stray cells, or save it as CSV."
            size_limits.require_at_most(cell_count, size_limits.SHEET_CELLS, "cells in a sheet", fix)
        size_limits.require_at_most(self._text_bytes, self.max_bytes, "bytes", "Use a part of it.")


Surveyor: TypeAlias = Callable[[str], SheetSurvey]  # it is given a sheet's name


def workbook_format(archive: zipfile.ZipFile | None) -> str | None:
    """Say whether a zip archive is an ``"xlsx"`` or an ``"ods"`` workbook. None if it is neither."""
    names = archive.namelist() if archive else []
    if _XLSX_WORKBOOK in names:
        return "xlsx"
    return "ods" if _ODS_CONTENT in names and "mimetype" in names else None


def make_surveyor(archive: zipfile.ZipFile | None, max_bytes: int) -> Surveyor:
    """Prepare to survey a workbook's sheets. Without an archive it is xls, whose sheets are small and have no XML."""
    if archive is None:
        return lambda _: SheetSurvey(max_bytes)
    if workbook_format(archive) is None:
        raise MisclassError("It is an archive inside an archive. Unpack it.")

    unpacked_bytes = sum(member.file_size for member in archive.infolist())
    size_limits.require_at_most(unpacked_bytes, max_bytes, "bytes", "Save it as CSV.")
    if workbook_format(archive) == "ods":
        return _survey_ods(archive, max_bytes).__getitem__  # all at once, as calamine will read them
    return partial(_survey_xlsx_sheet, _Xlsx(archive), max_bytes)


def _elements(archive: zipfile.ZipFile, member: str, *names: str) -> Iterator[Element]:
    """Give the elements with one of these names, in any namespace, and empty each once it has been used."""
    endings = tuple(f"}}{name}" for name in names)
    with archive.open(member) as xml:
        for _, element in ElementTree.iterparse(xml):
            if element.tag.endswith(endings):
                yield element
                element.clear()


def _reference(row: int, column: int) -> str:
    letters = ""
    while column:
        column, letter = divmod(column - 1, _LETTERS)
        letters = chr(ord("A") + letter) + letters
    return f"{letters}{row}"


@cache
def _column_number(letters: str) -> int:
    if not (letters.isascii() and letters.isalpha() and len(letters) <= 3):
        raise ValueError(f"{letters[:10]!r} is no column")
    number = 0
    for letter in letters.upper():
        number = number * _LETTERS + ord(letter) - ord("A") + 1
    return number


class _Xlsx:
    """The parts of an xlsx workbook that all its sheets share. Strict OOXML differs only in its namespaces."""

    def __init__(self, archive: zipfile.ZipFile) -> None:
        self.archive = archive
        self._members = {name.lower(): name for name in archive.namelist()}

        workbook = ElementTree.fromstring(archive.read(_XLSX_WORKBOOK))
        # A library that cannot compute formulas asks for this, and XlsxWriter stores 0 for each in the meantime.
        self.awaits_computing = any(
            settings.get("fullCalcOnLoad") in ("1", "true") for settings in workbook.iterfind("{*}calcPr")
        )

        links = _elements(archive, "xl/_rels/workbook.xml.rels", "Relationship")
        target_by_id = {link.get("Id"): link.attrib["Target"] for link in links}
        self._target_by_sheet = {}
        for sheet in workbook.iterfind("{*}sheets/{*}sheet"):
            link_id = next((value for key, value in sheet.items() if key.endswith("}id")), None)
            self._target_by_sheet[sheet.get("name")] = target_by_id.get(link_id, "")

        shared = self._members.get("xl/sharedstrings.xml")
        texts = _elements(archive, shared, "si") if shared else []
        self.shared_text_lengths = [sum(map(len, text.itertext())) for text in texts]

    def rows(self, sheet_name: str) -> Iterator[Element]:
        path = posixpath.normpath(posixpath.join("/xl", self._target_by_sheet[sheet_name]))
        return _elements(self.archive, self._members[path.removeprefix("/").lower()], "row")


def _survey_xlsx_sheet(workbook: _Xlsx, max_bytes: int, sheet_name: str) -> SheetSurvey:
    survey = SheetSurvey(max_bytes)
    formulas_at_zero = []
    has_computed_formula = False

    row_number = 0
    for row in workbook.rows(sheet_name):
        row_number = int(row.get("r", row_number + 1))
        size_limits.require_at_most(row_number, size_limits.ROWS, "rows", "Use a sample.")
        namespace = row.tag.removesuffix("row")
        last_column = text_bytes = 0

        for column, cell in _xlsx_cells(row):
            last_column = max(last_column, column)
            kind, value = cell.get("t"), cell.findtext(f"{namespace}v")
            if kind == "s" and value:
                text_bytes += workbook.shared_text_lengths[int(value)]
            elif kind == "e" and value:
                survey.errors[row_number][column] = value

            if cell.find(f"{namespace}f") is None:
                continue
            if value == "0":
                formulas_at_zero.append(_reference(row_number, column))
            elif value or kind == "inlineStr" or (kind == "str" and value is not None):
                has_computed_formula = True
            else:
                survey.uncomputed.append(_reference(row_number, column))

        if last_column:
            survey.extend(row_number, last_column, text_bytes)

    if workbook.awaits_computing and not has_computed_formula:
        survey.uncomputed += formulas_at_zero
    return survey


def _xlsx_cells(row: Element) -> Iterator[tuple[int, Element]]:
    """Give the cells that have more than a style, each with its column."""
    column = 0
    for cell in row:
        reference = cell.get("r")
        column = _column_number(reference.rstrip("0123456789")) if reference else column + 1
        if len(cell):
            yield column, cell


def _survey_ods(archive: zipfile.ZipFile, max_bytes: int) -> dict[str, SheetSurvey]:
    surveys = {}
    survey = SheetSurvey(max_bytes)
    rows_above = 0
    for element in _elements(archive, _ODS_CONTENT, "table", "table-row"):
        if element.tag == f"{_ODS_TABLE}table":
            surveys[element.get(f"{_ODS_TABLE}name", "")] = survey
            survey = SheetSurvey(max_bytes)
            rows_above = 0
        else:
            repeats = int(element.get(f"{_ODS_TABLE}number-rows-repeated", 1))
            _survey_ods_rows(element, range(rows_above + 1, rows_above + 1 + repeats), survey)
            rows_above += repeats
    return surveys


def _survey_ods_rows(row: Element, row_numbers: range, survey: SheetSurvey) -> None:
    """Survey a run of equal rows, which is stored once, as is a run of equal cells in it."""
    last_column = 0
    for cell in row:
        repeats = int(cell.get(f"{_ODS_TABLE}number-columns-repeated", 1))
        first_column, last_column = last_column + 1, last_column + repeats

        if cell.get(_ODS_VALUE_TYPE) or len(cell):
            text = "".join(cell.itertext())
            survey.extend(row_numbers[-1], last_column, len(text) * repeats * len(row_numbers))
            height, width = (int(cell.get(f"{_ODS_TABLE}number-{side}-spanned", 1)) for side in ("rows", "columns"))
            if max(height, width) > 1:
                rows = range(row_numbers[0], row_numbers[0] + height)
                survey.merged.append(MergedRange(rows, range(first_column, first_column + max(width, 1))))
            if cell.get(_LIBREOFFICE_VALUE_TYPE) == "error":
                survey.errors[row_numbers[0]][first_column] = text
        elif cell.get(f"{_ODS_TABLE}formula"):
            survey.uncomputed.append(_reference(row_numbers[0], first_column))
