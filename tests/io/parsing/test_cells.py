import re

import pandas as pd
import pytest

from misclass.io.parsing.cells import as_text
from tests.io.examples import CLEAN, assert_reads_as_the_clean_file, column_of, read


@pytest.mark.parametrize(("no_amount", "no_town"), [("?", "n/a"), ("NA", "NA"), ("-", "null")])
def test_markers_are_missing_values(no_amount, no_town):
    assert_reads_as_the_clean_file(CLEAN.replace("\n,", f"\n{no_amount},").replace(",,", f",{no_town},"))


def test_none_is_a_category_among_words():
    assert read("x,label\nsome,a\nnone,b\n").frame["x"].tolist() == ["some", "none"]


def test_any_value_becomes_trimmed_text():
    texts = as_text(pd.Series([1.0, 2.5, " a\N{NO-BREAK SPACE}", None]))
    assert texts.dropna().tolist() == ["1", "2.5", "a"]


@pytest.mark.parametrize("form", ['="{}"', "'{}", "`{}", "\t{}", "{}\t"])
def test_what_an_export_puts_around_a_cell_is_removed(form):
    assert column_of(*map(form.format, ["0012", "0345"])).tolist() == ["0012", "0345"]
    assert column_of(*map(form.format, ["1.5", "-2"])).tolist() == [1.5, -2]


def test_a_word_keeps_its_apostrophe():
    assert column_of("'s-Hertogenbosch", "'90s").tolist() == ["'s-Hertogenbosch", "'90s"]


def test_names_and_cells_may_all_be_formulas_of_text():
    assert_reads_as_the_clean_file(re.sub(r"[^,\n]+", r'="\g<0>"', CLEAN))


@pytest.mark.parametrize(
    "column",
    [
        pd.Series([" a", None, "'=b", " a"], dtype="category"),
        pd.Series([1.0, None, 2.5], dtype="category"),
        pd.Series([2**62 + 1, None, 7], dtype="Int64"),
        pd.Series([True, False, True]),
        pd.to_datetime(pd.Series(["2024-01-31 00:00", None, "2024-01-31 09:30"])),
        pd.Series([None, None], dtype="category"),
        pd.Series([], dtype=int),
    ],
)
def test_values_that_are_written_once_give_the_text_of_each_cell(column):
    pd.testing.assert_series_equal(as_text(column), as_text(column.astype(object)))
