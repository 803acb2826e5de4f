"""The short cut for one row gives what the usual way gives, or leaves the row to it."""

import warnings
from datetime import date, datetime

import numpy as np
import pandas as pd
import pytest

from misclass import make_classifier
from misclass.data.features.single_row import read_single_row
from misclass.estimators.query import input_schema, query_for
from misclass.io.typed_frames import read_frame

pytestmark = pytest.mark.filterwarnings("ignore::misclass.MisclassWarning")

USUAL = {"amount": 12.5, "region": "north", "code": "7", "day": "2024-03-04"}
VALUES = {
    "amount": [3, -0.5, np.float32(0.1), np.nan, None, True, "1,5", "7", np.inf, 2**63 - 1, pd.Timedelta(days=2)],
    "region": ["south", " south", "SOUTH", "west", "NA", "", "n/a", None, np.nan, 3, 3.0, True, b"south", pd.NA],
    "code": ["7", 7, 7.0, "007", "x", 8.5, np.inf],
    "day": [
        *["2024-02-30", "03/04/2024", "13/04/2024", "04/13/2024", "3.4.24", "03-04-24", "4 Mar 24", "Mar 2024", "soon"],
        *["2024-03-04T10:20:30.5+02:00", " 2024-03-04 ", "20240304", "0000-00-00", "", None, 20240304, 45322.0],
        *[datetime(2024, 3, 4, 5), date(2024, 3, 4), pd.Timestamp("2024-03-04 01:02:03.000000004"), pd.NaT],
        *[pd.Timestamp("2024-03-04", tz="Asia/Tokyo"), np.datetime64("2024-03-04"), "0001-01-01 00:00+05:00"],
    ],
}


def fitted(date_format, regions):
    days = pd.date_range("2020-01-01", periods=60, freq="11D")
    X = pd.DataFrame(
        {
            "amount": np.arange(60.0),
            "region": np.resize(regions, 60),
            "code": np.resize(["7", "x", "8"], 60),
            "day": days.strftime(date_format) if date_format else days,
        }
    )
    return make_classifier("constant").fit(X, np.arange(60) % 2)


@pytest.mark.parametrize("regions", [["north", "south"], ["north", "south", "NA", ""]])
@pytest.mark.parametrize("date_format", [None, "%d/%m/%Y", "%m/%d/%y"])
def test_the_short_cut_changes_nothing(date_format, regions):
    model = fitted(date_format, regions)
    schema = input_schema(model)
    n_taken = 0
    for name, values in VALUES.items():
        for value in values:
            frame = pd.DataFrame([USUAL | {name: value}], index=[5])
            untouched = frame.copy()
            if short := read_single_row(frame, schema, model.encoder_):
                with warnings.catch_warnings(action="error"):
                    usual = read_frame(frame, schema)
                pd.testing.assert_frame_equal(short[0], usual)
                np.testing.assert_array_equal(short[1], model.encoder_.encode(usual), repr(value))
                n_taken += 1
            pd.testing.assert_frame_equal(frame, untouched)
    assert n_taken >= 25


def test_a_column_that_is_spelled_otherwise_is_left_to_the_usual_way():
    model = fitted(None, ["north", "south"])
    frame = pd.DataFrame([USUAL]).rename(columns={"day": "Day"})
    assert read_single_row(frame, input_schema(model), model.encoder_) is None
    assert len(model.predict(frame)) == 1


def test_floats_of_32_bits_are_the_same_categories_alone_and_in_a_batch():
    X = pd.DataFrame({"rate": np.float32([0.1, 0.2, 0.3] * 20)})
    model = make_classifier("cost-blind", types={"rate": "categorical"}).fit(X, X.rate > 0.25)
    assert model.predict(X.head(3)).tolist() == [False, False, True]
    assert model.predict(X.iloc[[2]]).tolist() == [True]


@pytest.mark.parametrize("n_rows", [1, 2])
def test_a_category_of_numbers_has_no_notation(n_rows):
    model = make_classifier("constant").fit(pd.DataFrame({"amount": ["1.250,5", "2,75"] * 5}), [0, 1] * 5)
    rows = pd.DataFrame({"amount": [4.375] * n_rows}, dtype="category")
    assert query_for(model, rows).x.tolist() == [[4.375]] * n_rows
