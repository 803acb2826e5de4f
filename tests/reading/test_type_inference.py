import pandas as pd
import pytest

from misclass import MisclassError
from misclass.reading.type_inference import Interpreter
from tests.reading.examples import notes_on, read


def column_with_one_stray(rows):
    return "x,label\n" + "1,a\n" * (rows - 1) + "ten,b\n"


@pytest.mark.parametrize(
    ("content", "note"),
    [
        ("x,label\n12%,a\n", "12% is 0.12"),
        ("zip,label\n01234,a\n98765,b\n", "leading zeros"),
        (column_with_one_stray(rows=31), "1 values that are not numbers ('ten')"),
        ("x,label\n1,a\n2,a\nten,b\n", "mixes numbers or dates with other text ('ten')"),
    ],
)
def test_nothing_is_retyped_without_a_word(content, note):
    assert note in notes_on(content)


@pytest.mark.parametrize(("rows", "dtype"), [(20, "float64"), (19, "category")])
def test_a_column_is_numeric_with_up_to_five_percent_of_other_text(rows, dtype):
    assert read(column_with_one_stray(rows)).frame["x"].dtype == dtype


def test_codes_keep_their_leading_zeros():
    assert read("zip,label\n01234,a\n98765,b\n").frame["zip"].tolist() == ["01234", "98765"]


def test_strays_in_a_numeric_column_add_up_over_the_chunks():
    interpreter = Interpreter(kinds={"x": "numeric"})
    interpreter.typed(pd.DataFrame({"x": ["1"] * 38 + ["ten"] * 2}))
    with pytest.raises(MisclassError, match="3 values that are not numbers"):
        interpreter.typed(pd.DataFrame({"x": ["ten"]}))


def test_true_and_false_are_one_and_zero_in_a_numeric_column():
    typed = Interpreter(kinds={"x": "numeric"}).typed(pd.DataFrame({"x": ["TRUE", "false"]}))
    assert typed["x"].tolist() == [1, 0]
