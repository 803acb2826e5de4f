import pandas as pd
import pytest

from misclass.data.checks.identifiers import find_identifiers
from misclass.data.features.kinds.categorical import CategoricalColumn
from misclass.data.features.kinds.registry import learn_column

NOTES = pd.Series([f"parcel {number} came late" for number in range(60)], name="note")


@pytest.mark.parametrize(
    ("values", "kind"),
    [
        (NOTES, "text"),
        (NOTES.astype("category"), "text"),
        (NOTES.reindex(range(1000)), "text"),
        (NOTES.str.replace(" ", "-"), "categorical"),
        (NOTES.head(10), "categorical"),
        (NOTES.repeat(10), "categorical"),
    ],
    ids=["sentences", "held as categories", "mostly empty", "single words", "few", "a list of stock answers"],
)
def test_many_values_of_several_words_are_text(values, kind):
    assert learn_column(values).kind == kind


def test_the_papers_methods_see_a_text_as_a_category():
    notes = NOTES.repeat(2)
    assert (learn_column(notes).encode(notes) == CategoricalColumn.learn(notes).encode(notes)).all()


def test_free_text_is_not_taken_for_an_identifier():
    assert find_identifiers(NOTES.to_frame()) == []
