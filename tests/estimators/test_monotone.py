import numpy as np
import pandas as pd
import pytest

from misclass import MisclassError
from misclass.data.features.encoder import Encoder
from misclass.estimators.monotone import monotone_directions

TABLE = pd.DataFrame({"Late": [1], "debt:income": [0.5], "home": ["rent"], "id": ["a"], "day": [pd.Timestamp(0)]})
ENCODER = Encoder.learn(TABLE, drop=["id"])


def directions(monotone, classes=("bad", "good")):
    return monotone_directions(monotone, ENCODER, np.array(classes))


@pytest.mark.parametrize(
    ("monotone", "expected"),
    [
        (None, {}),
        ({"late": "BAD", "day": "good"}, {"Late": -1, "day": 1}),
        (" late : bad ", {"Late": -1}),
        (["debt:income:good", "late:bad", "Late:bad"], {"Late": -1, "debt:income": 1}),
        ("id:bad", {}),
    ],
)
def test_columns_and_classes_are_found_however_they_are_written(monotone, expected):
    assert directions(monotone) == expected


def test_a_class_may_be_a_number_a_truth_value_or_hold_a_colon():
    assert directions("late:1", [0, 1]) == directions("late:true", [False, True]) == {"Late": 1}
    assert directions("late:risk:high", ["risk:high", "risk:low"]) == {"Late": -1}


@pytest.mark.parametrize(
    ("monotone", "message"),
    [
        ("late", "as in 'late:bad'"),
        (5, "as in 'late:bad'"),
        ("lates:bad", r"no column 'lates' \(did you mean 'Late'\?\)"),
        ("late:badd", r"'badd' \(did you mean 'bad'\?\), which is no class"),
        (["late:bad", "late:good"], "both classes"),
        ("home:bad", "holds categories"),
    ],
)
def test_a_mistake_is_refused_with_its_cause(monotone, message):
    with pytest.raises(MisclassError, match=message):
        directions(monotone)


def test_three_classes_are_refused():
    with pytest.raises(MisclassError, match="need two classes, and there are 3"):
        directions("late:a", ["a", "b", "c"])
