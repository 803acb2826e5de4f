"""What is expected here is what Weka's own loader gives for the same text, apart from KEEL's additions."""

import pandas as pd
import pytest

from misclass import MisclassError
from tests.io.examples import read


def arff(declaration, *rows, more=""):
    return f"@relation r\n@attribute {declaration}\n@attribute label {{a,b}}\n{more}@data\n" + "\n".join(rows)


def first_column(content):
    column = read(content).frame.iloc[:, 0]
    return [None if pd.isna(value) else value for value in column]


@pytest.mark.parametrize(
    ("declaration", "rows", "expected"),
    [
        ("x INTEGER [0,9]", ["1.5,a", "?,b"], [1.5, None]),
        ("x\treal % in metres", ["1e2 a", "2\tb % a comment", "% a line of it", "", " 3 , a"], [100, 2, 3]),
        ("'the x' numeric", ["'7',a", "NaN,b"], [7, None]),
        ("x{p q}% no commas", ["q,a", "p,b"], ["q", "p"]),
        (
            "x { 'p, q' , \"50%\", '?', NA}",
            ["'p, q',a", "'50%',a", "'?',b", "?,b", "NA,a"],
            ["p, q", "50%", "?", None, "NA"],
        ),
        ("x string", [r"'it\'s',a", r"'p\tq\\\%',a", r"'\101{}',b"], ["it's", "p\tq\\%", "A{}"]),
        ("x numeric", ["{0 5, 1 b}", "{1 a}", "{}", "{0 ?}"], [5, 0, 0, None]),
        ("x {p,q}", ["{1 b}", "{0 q}"], ["p", "q"]),
    ],
)
def test_values_are_read_as_weka_reads_them(declaration, rows, expected):
    assert first_column(arff(declaration, *rows)) == expected


@pytest.mark.parametrize(
    ("declared", "written", "expected"),
    [
        ("", "2020-02-01T10:30:00", "2020-02-01 10:30"),
        ("yy-MM-dd", "20-02-01", "2020-02-01"),
        ("yy-MM-dd", "65-02-01", "1965-02-01"),
        ("dd/MM/yyyy", "01/02/2020", "2020-02-01"),
        ("MM/dd/yyyy", "1/2/2020", "2020-01-02"),
        ("yyyyMMdd", "20200201", "2020-02-01"),
        ("\"EEE, d MMM yyyy 'at' h:mm a\"", "'Sat, 1 Feb 2020 at 3:05 PM'", "2020-02-01 15:05"),
        ("'yyyy-MM-dd HH:mm Z'", "'2020-02-01 10:30 +0100'", "2020-02-01 09:30"),
    ],
)
def test_a_date_is_read_in_its_declared_format(declared, written, expected):
    assert first_column(arff(f"x date {declared}", f"{written},a")) == [pd.Timestamp(expected)]


def test_the_century_of_a_two_digit_year_is_said():
    assert "century" in " ".join(read(arff("x date yy-MM-dd", "20-02-01,a")).notes)


def test_weights_are_not_values_and_are_said_to_be_unused():
    table = read(arff("x numeric", "1,a,{2}", "{0 2, 1 b}, {0.5}", "3,a"))
    assert table.frame.to_dict("list") == {"x": [1, 2, 3], "label": ["a", "b", "a"]}
    assert "weights in braces are not used" in " ".join(table.notes)


@pytest.mark.parametrize(
    ("declaration", "rows", "expected"),
    [("x real[0.0,9.0]", ["1.0, a", "<null>, b"], [1, None]), ("x {very low, high}", ["very low, a"], ["very low"])],
)
def test_keel_is_read(declaration, rows, expected):
    assert first_column(arff(declaration, *rows, more="@inputs x\n@outputs label\n")) == expected


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (arff("x numeric", "1,c"), "line 5.*'label' is 'c'.*declares"),
        (arff("x numeric", "one,a"), "line 5.*'one'.*not a number"),
        (arff("x numeric", "1,a", "2"), "Line 6 has 1 value but"),
        (arff("x numeric", "{2 1}"), "indices from 0 to 1"),
        (arff("x date yyyy-MM-dd", "soon,a"), "not a date in its format"),
        (arff("x relational"), "type 'relational'"),
        (arff("x {p,q"), "closing brace"),
        ("@relation r\n@attribute x numeric\n", "without a line @data"),
        pytest.param(arff("x string", "'" + "\\\\ " * 20_000), "Line 5 has 1 value but", id="endless quote"),
    ],
)
def test_a_mistake_is_refused_with_its_place(content, message):
    with pytest.raises(MisclassError, match=message):
        read(content)
