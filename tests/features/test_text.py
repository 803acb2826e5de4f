import numpy as np
import pandas as pd
import pytest

from misclass.features.kinds.categorical import CategoricalColumn
from misclass.features.kinds.registry import learn_column
from misclass.features.leakage import suspect_columns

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
    assert suspect_columns(NOTES.to_frame(), np.random.default_rng(0).integers(2, size=60)) == []


def test_a_word_that_gives_the_label_away_is_warned_of():
    number = np.arange(200)
    refunded = number % 5 == 0
    notes = pd.DataFrame({"note": [f"parcel {n} was {'refunded' if n % 5 == 0 else 'sent'} today" for n in number]})
    [warning] = suspect_columns(notes, refunded)
    assert warning.startswith("Column 'note' alone gives the label away")
