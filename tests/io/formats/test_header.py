import pytest

from misclass import MisclassError
from misclass.io.formats.header import LOOKS_LIKE_DATA
from misclass.io.formats.source import Layout
from misclass.io.tables import read_table
from tests.io.examples import CLEAN, TRUTH, saved
from tests.io.writers import WRITERS

ROWS = "0.5,web,3,good\n1.5,shop,4,bad\n2.5,web,5,good\n"


@pytest.mark.parametrize("content", [ROWS, ROWS.replace(",", "  "), "|1x3 Cross validator\n" + ROWS])
def test_without_a_header_the_columns_are_numbered_and_no_row_is_lost(content):
    frame = read_table(saved(content), ["4"], layout=Layout(no_header=True)).frame
    assert list(frame) == ["1", "2", "3", "4"]
    assert frame["1"].tolist() == [0.5, 1.5, 2.5]


def test_a_sheet_may_have_no_header_either():
    frame = read_table(saved(WRITERS["xlsx"](TRUTH)), layout=Layout(no_header=True)).frame
    assert frame["4"].tolist() == ["label", "a", "b", "a"]


def test_a_header_that_looks_like_data_is_said():
    assert LOOKS_LIKE_DATA in " ".join(read_table(saved(ROWS), ["good"]).notes)


@pytest.mark.parametrize("content", [ROWS, "1,1,good\n0,1,bad\n1,0,good\n"], ids=["no such column", "repeated names"])
def test_a_missing_header_is_named_as_the_cause_of_an_error(content):
    with pytest.raises(MisclassError, match="--no-header"):
        read_table(saved(content), ["class"], layout=Layout())


def test_a_caller_without_options_is_told_to_add_the_header():
    with pytest.raises(MisclassError, match="If the file has none, add one"):
        read_table(saved(ROWS), ["class"])


@pytest.mark.parametrize(
    ("content", "target"),
    [
        (CLEAN, "label"),
        ("0,1,2\n5,6,0\n7,8,1\n", "2"),
        ("kind,400.5,401\noak,1,2\noak,3,4\n", "kind"),
        ("town,label\nBonn,a\nKöln,a\ntown,label\n", "label"),
    ],
)
def test_a_true_header_is_not_doubted(content, target):
    assert LOOKS_LIKE_DATA not in " ".join(read_table(saved(content), [target]).notes)
