import pytest

from misclass import MisclassError
from tests.io.examples import CLEAN, assert_reads_as_the_clean_file, read


@pytest.mark.parametrize("delimiter", [",", ";", "\t", "|", " , "])
def test_the_delimiter_is_detected(delimiter):
    assert_reads_as_the_clean_file(CLEAN.replace(",", delimiter))


@pytest.mark.parametrize("delimiter", [";", "~"])
def test_a_declared_delimiter_is_used(delimiter):
    assert_reads_as_the_clean_file(f"sep={delimiter}\n" + CLEAN.replace(",", delimiter))


def test_quoted_separators_and_line_breaks_stay_in_their_cell():
    table = read('note,label\r\n"a, b\r\nc",x\r\n"say ""hi""",y\r\n')
    assert list(table.frame["note"]) == ["a, b\nc", 'say "hi"']


def test_a_quote_that_is_never_closed_is_refused_with_its_line():
    with pytest.raises(MisclassError, match="quote on line 5"):
        read(CLEAN + '1,"open,3,a\n2,b,3,a\n')


# As R 4.2 writes one table with `write.table` and these arguments.
BY_R = {
    "no arguments": '"x" "town" "label"\n"1" 1.5 "New York, \\"NY\\"" "a"\n"2" NA "Köln" "b"\n',
    "row.names=FALSE": '"x" "town" "label"\n1.5 "New York, \\"NY\\"" "a"\nNA "Köln" "b"\n',
    "dec=','": '"x" "town" "label"\n"1" 1,5 "New York, \\"NY\\"" "a"\n"2" NA "Köln" "b"\n',
    "na=''": '"x" "town" "label"\n"1" 1.5 "New York, \\"NY\\"" "a"\n"2"  "Köln" "b"\n',
    "sep=','": '"x","town","label"\n"1",1.5,"New York, \\"NY\\"","a"\n"2",NA,"Köln","b"\n',
    "sep='\\t', quote=FALSE": 'x\ttown\tlabel\n1\t1.5\tNew York, "NY"\ta\n2\tNA\tKöln\tb\n',
}


@pytest.mark.parametrize("arguments", BY_R)
def test_what_r_writes_is_read(arguments):
    frame = read(BY_R[arguments]).frame
    assert frame["x"].fillna(0).tolist() == [1.5, 0]
    assert frame["town"].tolist() == ['New York, "NY"', "Köln"]
    assert frame["label"].tolist() == ["a", "b"]


@pytest.mark.parametrize(
    "content",
    [
        pytest.param("x y label \n1 20 a \n300 4 b \n", id="trailing spaces"),
        pytest.param("    x   y  label\n    1  20  a\n  300   4  b\n", id="aligned"),
        pytest.param('x    y label\n1    20\t"a"\n300  4\t"b"\n', id="spaces and a tab"),
        pytest.param("x\ty\tlabel\n1\t\t20\ta\n300\t4\tb\n", id="a doubled tab"),
    ],
)
def test_ucis_ways_with_white_space_are_read(content):
    assert read(content).frame.to_dict("list") == {"x": [1, 300], "y": [20, 4], "label": ["a", "b"]}


@pytest.mark.parametrize(
    ("content", "labels"),
    [
        pytest.param("label\nNew York\nLos Angeles\n", ["New York", "Los Angeles"], id="one column"),
        pytest.param("Loans of 2024\nx, y, label\n1, 2, a\n", ["a"], id="spaces after commas"),
        pytest.param("full name\tlabel\nAnn Lee\ta\nBo Ng\tb\n", ["a", "b"], id="two words in each row"),
        pytest.param("Report\nx\tlabel\n1\ta\n2\tb\n", ["a", "b"], id="a title one cell short"),
        pytest.param('x,label\n1,"C:\\"\n2,"a\\""b"\n', ["C:\\", 'a\\"b'], id="a backslash in proper CSV"),
    ],
)
def test_an_ordinary_file_is_not_taken_for_one_of_r_or_uci(content, labels):
    assert read(content).frame["label"].tolist() == labels


def test_a_decimal_comma_in_every_row_is_not_taken_for_row_names():
    with pytest.raises(MisclassError, match="Line 2 has 3 values"):
        read("x,label\n1,5,a\n2,5,b\n")


@pytest.mark.parametrize("line", ["SEP=;", '"sep=;"', "sep=;;;;"])
def test_the_declaration_may_have_gone_through_a_spreadsheet(line):
    assert_reads_as_the_clean_file(f"{line}\n" + CLEAN.replace(",", ";"))


@pytest.mark.parametrize("padded", ["\t,", ",\t"])
def test_a_tab_beside_each_delimiter_is_padding(padded):
    assert_reads_as_the_clean_file(CLEAN.replace(",", padded))
