import io
import re
import zipfile

import openpyxl
import pandas as pd
import pytest

from misclass import MisclassError
from misclass._utils import size_limits
from misclass.io.formats.detection import open_table
from tests.io.examples import read, saved
from tests.io.writers import WRITERS, zipped


def test_a_hidden_sheet_is_passed_over_and_the_choice_is_said():
    workbook = openpyxl.Workbook()
    for title, state, label in [("last year", "hidden", "old"), ("this year", "visible", "new")]:
        sheet = workbook.create_sheet(title)
        sheet.sheet_state = state
        sheet.append(["label"])
        sheet.append([label])
    buffer = io.BytesIO()
    workbook.save(buffer)

    table = read(buffer.getvalue())

    assert table.frame["label"].tolist() == ["new"]
    assert "Of 3 sheets, only 'this year' is read." in table.notes


def xlsx(cells):
    """A workbook with a header in A1 and B1, and these cells by their references."""
    workbook = openpyxl.Workbook()
    for reference, value in {"A1": "x", "B1": "label", "B2": "a", **cells}.items():
        workbook.active[reference] = value
    buffer = io.BytesIO()
    workbook.save(buffer)
    return buffer.getvalue()


def edited(workbook, replacements):
    """Replace pieces of a workbook's XML, each of which must occur."""
    archive = zipfile.ZipFile(io.BytesIO(workbook))
    members = {name: archive.read(name).decode() for name in archive.namelist()}
    for pattern, replacement in replacements.items():
        assert any(re.search(pattern, xml) for xml in members.values()), pattern
        members = {name: re.sub(pattern, replacement, xml) for name, xml in members.items()}
    return zipped(members)


NO_VALUE = "<v ?/>|<v></v>"
AS_SAVED_BY_EXCEL = {' fullCalcOnLoad="1"': ""}
ODS = WRITERS["ods"](pd.DataFrame({"x": [7], "label": ["a"]}))
ODS_CELL = '<table:table-cell [^>]*office:value="7".*?</table:table-cell>'


def test_strict_ooxml_is_read():
    as_strict = {
        "schemas.openxmlformats.org/spreadsheetml/2006/": "purl.oclc.org/ooxml/spreadsheetml/",
        "schemas.openxmlformats.org/officeDocument/2006/": "purl.oclc.org/ooxml/officeDocument/",
        '<c r="A2".*?</c>': '<c r="A2" t="d"><v>2024-01-31T10:30:00</v></c>',
    }
    assert read(edited(xlsx({"A2": 0}), as_strict)).frame["x"].tolist() == [pd.Timestamp("2024-01-31 10:30")]


@pytest.mark.parametrize(
    "content",
    [
        pytest.param(xlsx({"A2": "=1+1"}), id="as openpyxl writes it"),
        pytest.param(edited(xlsx({"A2": "=1+1"}), {NO_VALUE: "<v>0</v>"}), id="as XlsxWriter does"),
        pytest.param(edited(ODS, {ODS_CELL: '<table:table-cell table:formula="of:=1+1"/>'}), id="ods"),
    ],
)
def test_a_formula_without_a_stored_value_is_refused_with_its_cell(content):
    with pytest.raises(MisclassError, match="formula but no stored value in 'A2'"):
        read(content)


@pytest.mark.parametrize(
    ("stored", "expected"),
    [
        ('<c r="A2"><f>1-1</f><v>0</v></c>', "0"),
        ('<c r="A2" t="str"><f>""</f><v></v></c>', ""),
        ('<c r="A2" t="e"><f>1/0</f><v>#DIV/0!</v></c>', "#DIV/0!"),
    ],
)
def test_a_formula_is_read_as_its_stored_value(stored, expected):
    with open_table(saved(edited(xlsx({"A2": 5}), {'<c r="A2".*?</c>': stored, **AS_SAVED_BY_EXCEL}))) as source:
        assert next(source.chunks)["x"].tolist() == [expected]


@pytest.mark.parametrize("other", [2, "n/a"])
def test_a_stored_number_is_out_of_reach_of_the_decimal_mark(other):
    assert read(xlsx({"A2": 1.125, "A3": other, "B3": "b"}), decimal=",").frame["x"][0] == 1.125


@pytest.mark.parametrize(
    "content",
    [
        pytest.param(xlsx({"XFD1048576": 1}), id="a stray cell"),
        pytest.param(
            edited(
                ODS,
                {
                    "<table:table-row>": '<table:table-row table:number-rows-repeated="500000">',
                    'office:value="7"': 'office:value="7" table:number-columns-repeated="1000"',
                },
            ),
            id="repeats",
        ),
    ],
)
def test_a_small_workbook_that_spans_too_many_cells_is_refused(content):
    with pytest.raises(MisclassError, match="Too many cells in a sheet"):
        read(content)


def test_a_text_that_is_stored_once_counts_for_each_of_its_cells(monkeypatch):
    monkeypatch.setattr(size_limits, "BYTES", 200_000)
    with pytest.raises(MisclassError, match="Too many bytes"):
        read(xlsx({f"A{row}": "x" * 10_000 for row in range(2, 50)}))


@pytest.mark.parametrize("engine", ["openpyxl", "odf"])
def test_a_cell_that_is_merged_down_holds_for_each_of_its_rows(engine):
    table = pd.DataFrame({"town": ["Bonn", "Bonn", "Köln"], "shop": list("pqr"), "label": list("aba")})
    table.set_index(["town", "shop"]).to_excel(buffer := io.BytesIO(), engine=engine)
    assert read(buffer.getvalue()).frame.to_dict("list") == table.to_dict("list")


def test_a_merged_title_and_a_header_of_two_rows():
    workbook = openpyxl.Workbook()
    for row in [["Loans"], ["id", "applicant", None, "label"], [None, "age", "income"], [1, 30, 900, "a"]]:
        workbook.active.append(row)
    for cells in ["A1:D1", "A2:A3", "B2:C2", "D2:D3"]:
        workbook.active.merge_cells(cells)
    workbook.save(buffer := io.BytesIO())
    assert read(buffer.getvalue()).frame.to_dict("records") == [{"id": 1, "age": 30, "income": 900, "label": "a"}]
