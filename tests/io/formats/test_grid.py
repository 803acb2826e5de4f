import pytest

from misclass import MisclassError
from misclass.io.formats.detection import open_table
from misclass.io.tables import read_table
from tests.io.examples import CLEAN, assert_reads_as_the_clean_file, notes_on, read, saved

UNTIDY = {
    "title": "Loans, all branches\n\n" + CLEAN,
    "padded title": "Loans,,,\n,,,\n" + CLEAN,
    "empty rows": CLEAN.replace("\n", "\n\n,,,\n"),
    "empty columns": "".join(f",{line},,\n" for line in CLEAN.splitlines()),
    "repeated header": CLEAN + "amount,town,day,label\n",
}


@pytest.mark.parametrize("form", UNTIDY)
def test_the_table_is_found_in_an_untidy_grid(form):
    assert_reads_as_the_clean_file(UNTIDY[form])


def test_a_wide_title_is_told_from_the_header_without_an_expected_name():
    table = read_table(saved("Loans, all branches, 2024\n" + CLEAN))
    assert list(table.frame.columns) == ["amount", "town", "day", "label"]


def test_an_expected_name_finds_the_header_under_a_title_of_full_width():
    assert_reads_as_the_clean_file("Loans,all,branches,2024\n" + CLEAN)


@pytest.mark.parametrize(
    ("content", "note"),
    [
        (UNTIDY["title"], "header is on line 3"),
        (UNTIDY["empty rows"], "Empty rows skipped: 6"),
        (UNTIDY["empty columns"], "Empty columns skipped: 3"),
        (CLEAN + "5,Bonn\n", "shorter than the header"),
        (CLEAN + CLEAN, "Repeats of the header"),
    ],
)
def test_nothing_is_skipped_or_filled_in_without_a_word(content, note):
    assert note in notes_on(content)


def test_a_short_row_lacks_its_last_values():
    last_row = read(CLEAN + "5,Bonn\n").frame.iloc[-1]
    assert last_row[["amount", "town"]].tolist() == [5, "Bonn"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        pytest.param("", "empty", id="empty"),
        pytest.param("x,x,label\n1,2,a\n", "'x' more than once", id="repeated name"),
        pytest.param(CLEAN + "1,2,3,4,5\n", "Line 5 has 5 values", id="long row"),
        pytest.param(",".join(map(str, range(10_001))) + "\n", "limit is 10,000", id="too wide"),
    ],
)
def test_a_grid_that_is_no_table_says_why(content, message):
    with pytest.raises(MisclassError, match=message):
        read(content)


def test_rows_of_empty_cells_can_be_kept_but_not_blank_lines_nor_those_at_the_end():
    with open_table(saved("x,y\n,\n1,2\n\n  \n,\n3,4\n,\n"), keep_empty_rows=True) as source:
        assert next(source.chunks)["x"].tolist() == ["", "1", "", "3"]


@pytest.mark.parametrize("units", ["EUR,,,", "[m/s],-,[date],-", "in kg,,,", "(years),,(YYYY-MM-DD),"])
def test_a_row_of_units_under_the_header_is_skipped_with_a_note(units):
    content = CLEAN.replace("label\n", f"label\n{units}\n")
    assert_reads_as_the_clean_file(content)
    assert "Line 2 is skipped, since it holds the columns' units" in notes_on(content)


@pytest.mark.parametrize("row", ["unknown,Bonn,,a", "unknown,,,", "(none),Bonn,,a", "n/a,,?,"])
def test_a_first_row_with_words_for_numbers_is_still_data(row):
    assert len(read(CLEAN.replace("label\n", f"label\n{row}\n")).frame) == 4
