import numpy as np
import pandas as pd
import pytest

from misclass._utils.hashes import is_hidden
from misclass._utils.names import positions
from misclass.data.features.kinds.categorical import CategoricalColumn


def learned(**counts):
    return CategoricalColumn.learn(pd.Series([name for name, count in counts.items() for _ in range(count)]))


def named(column):
    return [name for name in column.categories if not is_hidden(name)]


@pytest.mark.parametrize(
    ("counts", "expected"),
    [
        ({"web": 20, "shop": 5, "fax": 4}, ["web", "shop"]),
        ({"web": 500, "shop": 20, "ann": 12}, ["web", "shop"]),
        ({f"customer {number}": 30 for number in range(101)}, []),
        ({"EU": 500, "NA": 1, "True": 1}, ["EU", "NA", "True"]),
    ],
    ids=["a small table", "one customer's dozen rows", "many values", "nobody's words"],
)
def test_only_common_values_of_a_column_with_few_are_named(counts, expected):
    assert named(learned(**counts)) == expected


def test_hidden_categories_are_found_as_named_ones_would_be():
    counts = {"web": 50, "Web": 6, "Fax": 5, "7": 4, "Ann": 3, "ann": 2}
    new = ["web", "Web", "Fax", " FAX ", "7.0", "Ann", "ann", "new"]
    assert learned(**counts).codes_of(new) == [code % 7 for code in positions(new, counts)]


def test_hidden_categories_that_were_written_as_bytes_are_known_as_text():
    assert learned(**{"b'red'": 3, "b'blue'": 2}).codes_of(["blue", "red", "green"]) == [1, 0, 2]


def test_new_rows_show_the_names_that_they_have():
    column = learned(web=50, fax=3, post=2)
    assert column.names_by(pd.Series(["WEB", "post", np.nan])) == ["web", column.categories[1], "post"]
