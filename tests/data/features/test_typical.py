import numpy as np
import pandas as pd
import pytest

from misclass.data.features.typical import KEEP, Replacer, TypicalValues
from tests.helpers import training_data


def learned(frame, weight=None, drop=None, formula_columns=()):
    training = training_data(frame, np.arange(len(frame)) % 2, weight, drop)
    return training.encoder, TypicalValues.learn(training.encoder, training.rows, training.frame, formula_columns)


def test_typical_values_are_the_middles_of_the_eighths_by_weight():
    values = np.arange(1600.0)
    frame = pd.DataFrame({"falling": -values, "amount": values})

    _, typical = learned(frame, np.where(values < 800, 3, 1), drop="amount", formula_columns=["amount"])

    expected = np.quantile(np.r_[np.repeat(values[:800], 3), values[800:]], np.arange(1, 16, 2) / 16)
    np.testing.assert_allclose(typical.in_formulas["amount"], expected, atol=10)
    np.testing.assert_allclose(typical.learned[:, 0], -expected[::-1], atol=10)


@pytest.mark.parametrize(
    "cells",
    [
        pd.Series([3, 7]),
        pd.Series([3, 7], dtype="Int64"),
        pd.Series([False, True]),
        pd.Series(["a", "b"]),
        pd.Series(["a", "b"], dtype="category"),
        pd.Series([10, 20], dtype="category"),
        pd.Series(pd.to_datetime(["2024-01-02 03:04:05", "2024-06-07 00:00:00"])),
        pd.Series(pd.to_datetime(["2024-01-02", "2024-06-07"])).dt.tz_localize("Asia/Tokyo"),
        pd.Series(pd.period_range("2024-01", periods=2, freq="M")),
        pd.Series(pd.to_timedelta([1, 36], unit="h")),
    ],
    ids=lambda cells: str(cells.dtype),
)
def test_a_replaced_cell_is_one_that_the_table_could_hold(cells):
    frame = pd.DataFrame({"column": cells.repeat(8).array})
    encoder, typical = learned(frame)
    replacer = Replacer(frame.head(1), encoder, typical, formula_columns=[])

    variants = replacer.variants(np.zeros(3, int), {0: np.array([KEEP, 0, 7])})

    assert variants.column.tolist() == cells[[0, 0, 1]].tolist()


def test_a_rare_number_is_rounded_and_a_common_one_is_not():
    amounts = np.append(np.random.default_rng(0).uniform(1000, 9000, 200), [19.99] * 200)
    _, typical = learned(pd.DataFrame({"amount": amounts}))
    assert typical.learned[:4, 0].tolist() == [19.99] * 4
    assert (typical.learned[4:, 0] % 10 == 0).all()


def test_a_formula_gets_no_typical_gap():
    frame = pd.DataFrame({"amount": [5.0] * 8 + [np.nan] * 8})
    encoder, typical = learned(frame)
    replacer = Replacer(frame.head(1), encoder, typical, formula_columns=["amount"])
    assert replacer.variants(np.zeros(8, int), {0: np.arange(8)}).amount.tolist() == [5] * 8
