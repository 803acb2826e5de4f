import pandas as pd
import pytest

from misclass.reading.cells import as_text
from tests.reading.examples import CLEAN, assert_reads_as_the_clean_file, read


@pytest.mark.parametrize(("no_amount", "no_town"), [("?", "n/a"), ("NA", "NA"), ("-", "null")])
def test_markers_are_missing_values(no_amount, no_town):
    assert_reads_as_the_clean_file(CLEAN.replace("\n,", f"\n{no_amount},").replace(",,", f",{no_town},"))


def test_none_is_a_category_among_words():
    assert read("x,label\nsome,a\nnone,b\n").frame["x"].tolist() == ["some", "none"]


def test_any_value_becomes_trimmed_text():
    texts = as_text(pd.Series([1.0, 2.5, " a\N{NO-BREAK SPACE}", None]))
    assert texts.dropna().tolist() == ["1", "2.5", "a"]
