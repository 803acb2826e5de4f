import numpy as np
import pandas as pd
import pytest

from misclass import MisclassError
from misclass.data.identifiers import as_ids
from misclass.data.roles import values_of


def spelled(ids):
    return as_ids(values_of(pd.DataFrame({"loan": ids}), "loan", "id")).tolist()


@pytest.mark.parametrize(
    "ids",
    [
        [0, 7, 2000, 1234567],
        [0.0, 7.0, 2000.0, 1234567.0],
        pd.array([0, 7, 2000, 1234567], "Int64"),
        pd.Categorical([0, 7, 2000, 1234567]),
        [0, "7", 2000.0, " 1234567 "],
        ["0.0", "7.0", "2000.0", "1234567.0"],
        ["0,00", "7,00", "2.000,00", "1.234.567,00"],
        ["0.000", "7.000", "2000.000", "1234567.000"],
        ["0", "7", "2,000", "1,234,567"],
        ["0", "7", "2.000", "1\N{NO-BREAK SPACE}234\N{NO-BREAK SPACE}567"],
    ],
)
def test_whole_numbers_are_the_same_ids_in_every_spelling(ids):
    assert spelled(ids) == ["0", "7", "2000", "1234567"]


def test_ids_that_a_float_would_confuse_keep_their_identity():
    ids = ["7", "07", "007", "1e3", "1000", "1.1", "1.10", str(2**63), str(2**63 + 1)]
    assert spelled(ids) == ids
    assert spelled(np.array([2**62, 2**62 + 1])) == [str(2**62), str(2**62 + 1)]


@pytest.mark.parametrize("ids", [[1.0, 2.0**60], np.float32([1, 2**25]), ["1", "1.23457E+17"]])
def test_ids_that_have_been_rounded_are_refused(ids):
    with pytest.raises(MisclassError, match=r"'loan' holds numbers that have lost their last digits.*as text"):
        spelled(ids)


def test_a_missing_id_is_refused():
    with pytest.raises(MisclassError, match="'loan' is missing in 1 row"):
        spelled(["a", ""])
