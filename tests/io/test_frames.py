from datetime import date
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from misclass import MisclassError
from misclass.io.frames import as_frame, as_numbers, kind_of


@pytest.mark.parametrize("table", [[[1, "a"]], pa.table({"x": [1], "y": ["a"]})], ids=["list", "arrow"])
def test_numbers_beside_text_stay_numbers(table):
    assert as_frame(table).iloc[0].tolist() == [1, "a"]


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ([1, 2], "Reshape your data"),
        ({"x": 1}, "give pandas.DataFrame"),
        (pd.DataFrame([[1, 2]], columns=["x", "x"]), "share a name: 'x'"),
    ],
)
def test_what_is_no_table_is_refused(table, message):
    with pytest.raises(MisclassError, match=message):
        as_frame(table)


@pytest.mark.parametrize(
    ("column", "kind", "numbers"),
    [
        (pd.Series([1, None], dtype="Int64"), "numeric", [1, np.nan]),
        (pd.Series([Decimal("1.5"), None]), "numeric", [1.5, np.nan]),
        (pd.Series([pd.Timedelta(hours=36)]), "numeric", [1.5]),
        (pd.Series([date(1970, 1, 11), None]), "date", [10, np.nan]),
        (pd.Series([pd.Timestamp("1970-01-02 12:00+12:00")]), "date", [1]),
        (pd.Series([pd.Period("1970-02")]), "date", [31]),
    ],
)
def test_numbers_and_dates_become_floats_and_days(column, kind, numbers):
    assert kind_of(column) == kind
    np.testing.assert_array_equal(as_numbers(column, kind), numbers)


def test_text_is_categorical_but_can_be_parsed():
    column = pd.Series(["1,234", "12%"])
    assert kind_of(column) == "categorical"
    assert as_numbers(column).tolist() == [1234, 0.12]


@pytest.mark.parametrize(
    ("value", "kind", "message"),
    [(1, "date", "must hold dates"), (date(2024, 1, 31), "numeric", "must hold numbers"), (np.inf, "numeric", "inf")],
)
def test_a_column_of_another_kind_is_refused(value, kind, message):
    with pytest.raises(MisclassError, match=f"'x'.*{message}"):
        as_numbers(pd.Series([value], name="x"), kind)
