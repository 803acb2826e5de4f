import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from misclass import MisclassError
from misclass.io.frames import as_frame, kind_of
from misclass.io.parsing.notation import Notation
from misclass.io.schema import as_types
from misclass.io.typed_frames import read_frame, typed_frame

CONTAINERS = {
    "str": lambda texts: pd.DataFrame({"x": texts}),
    "object": lambda texts: pd.DataFrame({"x": texts}, dtype=object),
    "string": lambda texts: pd.DataFrame({"x": texts}, dtype="string[python]"),
    "pandas on Arrow": lambda texts: pd.DataFrame({"x": texts}, dtype=pd.ArrowDtype(pa.string())),
    "Arrow": lambda texts: pa.table({"x": texts}),
    "bytes": lambda texts: pa.table({"x": pa.array(texts, pa.binary())}),
    "rows": lambda texts: [[text] for text in texts],
}


def column_of(*values):
    return pd.DataFrame({"x": values})


def typed_column(container, texts):
    table = typed_frame(as_frame(CONTAINERS[container](texts)))
    return table.frame.iloc[:, 0], " ".join(table.warnings)


@pytest.mark.parametrize("container", CONTAINERS)
def test_numbers_as_text_become_numbers_with_a_warning(container):
    numbers, said = typed_column(container, ["1.5", " ", "$2", None])
    np.testing.assert_array_equal(numbers, [1.5, np.nan, 2, np.nan])
    assert "holds numbers as text" in said


@pytest.mark.parametrize("container", CONTAINERS)
def test_iso_dates_as_text_become_dates_without_a_warning(container):
    dates, said = typed_column(container, ["2024-01-31", "?"])
    assert (dates.tolist(), said) == ([pd.Timestamp("2024-01-31"), pd.NaT], "")


@pytest.mark.parametrize("container", CONTAINERS)
def test_categories_are_trimmed_and_na_is_one_of_them(container):
    categories, said = typed_column(container, [" a", "NA", "", None])
    assert (categories.dropna().tolist(), said) == (["a", "NA"], "")


@pytest.mark.parametrize(("notation", "remedy"), [(None, "Give numbers as numbers"), (Notation(), "--dates day-first")])
def test_an_option_is_suggested_only_to_a_caller_that_has_it(notation, remedy):
    [warning] = typed_frame(column_of("01/02/2024"), notation=notation).warnings
    assert remedy in warning


def test_an_option_settles_the_text_of_a_frame():
    table = typed_frame(column_of("01/02/2024"), notation=Notation(dates="day-first"))
    assert table.frame.x.tolist() == [pd.Timestamp("2024-02-01")]


def test_the_users_frame_is_not_changed_and_keeps_its_index():
    frame = pd.DataFrame({"x": ["1", "2"], 5: [" a", "b"]}, index=[7, 7])
    typed = typed_frame(frame).frame
    assert typed.to_dict("split") == {"index": [7, 7], "columns": ["x", 5], "data": [[1, "a"], [2, "b"]]}
    assert frame.x.tolist() == ["1", "2"]


@pytest.mark.parametrize("values", [pd.Categorical(["1", "2"]), ["007", "010"], [True, False]])
def test_what_is_declared_or_plainly_a_code_stays_categorical_without_a_word(values):
    table = typed_frame(pd.DataFrame({"x": values}))
    assert (kind_of(table.frame.x), table.warnings) == ("categorical", [])


def test_a_column_in_doubt_stays_categorical_unless_its_type_is_stated():
    table = typed_frame(column_of("01/02/2024"))
    assert kind_of(table.frame.x) == "categorical"
    assert "could start with the day or the month, so it is read as categories" in table.warnings[0]
    with pytest.raises(MisclassError, match="could start with the day or the month"):
        typed_frame(column_of("01/02/2024"), {"x": "date"})


def test_a_column_that_is_not_learned_from_stays_as_it_is_but_its_notation_is_remembered():
    table = typed_frame(column_of("1.234,5"), unused=["x"])
    assert (table.frame.x.tolist(), table.warnings) == (["1.234,5"], [])
    assert read_frame(column_of("7.002"), table.schema).x.tolist() == [7002]


def test_a_users_estimator_gets_its_text_as_it_is():
    frame = pd.DataFrame({"zip": ["12345"], "town": [" Bonn"], "price": ["1.5"]})
    table = typed_frame(frame, {"price": "numeric"}, as_it_is=True)
    assert table.frame.iloc[0].tolist() == ["12345", " Bonn", 1.5]
    assert "written as text in 'zip'" in table.warnings[0]


@pytest.mark.parametrize(
    ("types", "message"),
    [
        ({"x": "numerc"}, "did you mean 'numeric'"),
        ({"xx": "date"}, "no column 'xx' .did you mean 'x'"),
        (["x"], "Write COLUMN=TYPE"),
        (["x=date", "x=text"], "two types"),
        (3, "must map columns to types"),
    ],
)
def test_a_mistake_in_the_types_is_named(types, message):
    with pytest.raises(MisclassError, match=message):
        typed_frame(column_of(1), types)


def test_a_columns_name_may_hold_an_equals_sign():
    assert as_types("a=b=date") == {"a=b": "date"}
