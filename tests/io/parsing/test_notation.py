import pandas as pd
import pytest

from misclass import MisclassError
from misclass.io.parsing.notation import Notation
from tests.io.examples import notes_on, read

FIRST_OF_FEBRUARY = pd.Timestamp("2024-02-01")
SECOND_OF_JANUARY = pd.Timestamp("2024-01-02")


def first_value(content, **notation):
    return read(content, **notation).frame["x"].iloc[0]


@pytest.mark.parametrize(
    ("content", "option", "choice", "value"),
    [
        ("x;label\n1.234;a\n", "decimal", ",", 1234),
        ("x;label\n1,234;a\n", "decimal", ",", 1.234),
        ("x\tlabel\n1,234\ta\n", "decimal", ".", 1234),
        ("x,label\n01/02/2024,a\n", "dates", "day-first", FIRST_OF_FEBRUARY),
    ],
)
def test_what_is_ambiguous_is_asked_and_never_guessed(content, option, choice, value):
    with pytest.raises(MisclassError, match=f"column 'x'.*--{option}"):
        read(content)
    assert first_value(content, **{option: choice}) == value


def test_another_column_settles_the_notation():
    assert first_value("x;z;label\n1.234;0,5;a\n") == 1234
    assert first_value("x,z,label\n01/02/2024,31/01/2024,a\n") == FIRST_OF_FEBRUARY


def test_the_user_outweighs_the_other_columns():
    assert first_value("x;z;label\n1.234;0,5;a\n", decimal=".") == 1.234
    assert first_value("x,z,label\n01/02/2024,31/01/2024,a\n", dates="month-first") == SECOND_OF_JANUARY


def test_the_column_itself_outweighs_the_user():
    assert first_value("x;label\n1.234;a\n0,5;b\n", decimal=".") == 1234
    assert first_value("x,label\n01/02/2024,a\n31/01/2024,b\n", dates="month-first") == FIRST_OF_FEBRUARY


@pytest.mark.parametrize(
    ("content", "note"),
    [
        ("x;label\n1,5;a\n", "read with a decimal comma"),
        ('x,label\n"1,234",a\n', "read with commas between thousands"),
        ("x\tlabel\n1.234\ta\n", "column 'x' (such as '1.234') are read with a decimal point"),
        ("x,label\n31/01/2024,a\n", "read day-first"),
    ],
)
def test_the_notation_is_said(content, note):
    assert note in notes_on(content)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("x;label\n1.5;a\n2,5;b\n", "mixes decimal points and decimal commas"),
        ("x,label\n31/01/2024,a\n01/31/2024,b\n", "day first in some dates and the month in others"),
    ],
)
def test_a_column_that_contradicts_itself_is_refused(content, message):
    with pytest.raises(MisclassError, match=message):
        read(content)


def test_an_unknown_notation_is_refused():
    with pytest.raises(MisclassError, match="did you mean 'day-first'"):
        Notation(dates="dayfirst")
