import pandas as pd
import pytest

from misclass import MisclassError
from misclass.io.parsing.notation import Notation
from misclass.io.tables import read_table
from misclass.io.type_inference import TypeInferrer
from tests.io.examples import notes_on, read, saved


def column_with_one_stray(rows):
    return "x,label\n" + "1,a\n" * (rows - 1) + "ten,b\n"


@pytest.mark.parametrize(
    ("content", "note"),
    [
        ("x,label\n12%,a\n", "12% is 0.12"),
        ("zip,label\n01234,a\n98765,b\n", "leading zeros"),
        ("x,label\n20240131,a\n", "If they are dates (such as '20240131'), give --type x=date"),
        ("my x,label\n1.2.10,a\n", "If they are dates (such as '1.2.10'), give --type 'my x=date'"),
        (column_with_one_stray(rows=31), "1 value that is not a number (such as 'ten')"),
        ("x,label\n1,a\n2,a\nten,b\n", "mixes numbers or dates with other text (such as 'ten')"),
    ],
)
def test_nothing_is_retyped_without_a_word(content, note):
    assert note in notes_on(content)


@pytest.mark.parametrize(("rows", "dtype"), [(20, "float64"), (19, "category")])
def test_a_column_is_numeric_with_up_to_five_percent_of_other_text(rows, dtype):
    assert read(column_with_one_stray(rows)).frame["x"].dtype == dtype


def test_codes_keep_their_leading_zeros():
    assert read("zip,label\n01234,a\n98765,b\n").frame["zip"].tolist() == ["01234", "98765"]


def typed_as(kind, *texts):
    content = "x,label\n" + "".join(f"{text},a\n" for text in texts)
    return read_table(saved(content), types={"X": kind})


@pytest.mark.parametrize(
    ("kind", "texts", "values"),
    [
        ("categorical", ["10", "1e1"], ["10", "1e1"]),
        ("categorical", ["01/02/2024"], ["01/02/2024"]),
        ("text", ["12%"], ["12%"]),
        ("numeric", ["007", "010"], [7, 10]),
        ("date", ["20240131", "45322", "45322.5"], ["2024-01-31", "2024-01-31", "2024-01-31 12:00"]),
        ("date", ["1.2.10", "1.3.11"], ["2010-02-01", "2011-03-01"]),
    ],
)
def test_a_stated_type_replaces_a_guess(kind, texts, values):
    expected = list(map(pd.Timestamp, values)) if kind == "date" else values
    assert typed_as(kind, *texts).frame.x.tolist() == expected


def test_a_stated_type_makes_any_share_of_other_text_missing_but_not_all_of_it():
    table = typed_as("numeric", "1", "ten", "ten")
    assert table.frame.x.isna().tolist() == [False, True, True]
    assert "2 values that are not numbers (such as 'ten'); such values count as missing" in " ".join(table.notes)
    with pytest.raises(MisclassError, match=r"1 value that is not a date .* and no other values"):
        typed_as("date", "ten")


def test_true_and_false_are_one_and_zero_in_a_numeric_column():
    typed = TypeInferrer(kinds={"x": "numeric"}).typed(pd.DataFrame({"x": ["TRUE", "false"]}))
    assert typed["x"].tolist() == [1, 0]


def outcome_of(content, notation):
    try:
        table = read_table(saved(content), notation=notation)
    except MisclassError as error:
        return str(error)
    return table.frame.to_csv(), table.frame.dtypes.tolist(), table.notes, table.schema


@pytest.mark.parametrize("decimal", [None, ","])
@pytest.mark.parametrize("first", ["0.25", "-1.5e3", "1.234e2", "1.234", "7", ""])
@pytest.mark.parametrize("last", ["1.234", "007", "", "NA", "nan", "inf", "1e999", "1.2.3", "2,5", "12%"])
def test_the_short_cut_for_plain_numbers_changes_nothing(decimal, first, last, monkeypatch):
    column = [first, *["3"] * 20, last]
    content = "x;in doubt;label\n" + "".join(f"{text};1.500;a\n" for text in column)
    with_short_cut = outcome_of(content, Notation(decimal=decimal))

    monkeypatch.setattr("misclass.io.parsing.numbers._parse_plain", lambda texts: None)

    assert with_short_cut == outcome_of(content, Notation(decimal=decimal))
