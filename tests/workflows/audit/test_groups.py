import re

import numpy as np
import pandas as pd
import pytest

from misclass.workflows.audit.groups import find_groups

RNG = np.random.default_rng(0)


def sizes_of(values):
    names, numbers = find_groups(pd.Series(values))
    return dict(zip(names, np.bincount(numbers).tolist(), strict=True))


@pytest.mark.parametrize(
    "values",
    [RNG.integers(18, 80, 500), RNG.lognormal(10, 1, 500), RNG.normal(0, 1e-4, 500), RNG.integers(0, 12, 500) / 10],
    ids=["ages", "incomes", "tiny", "tenths"],
)
def test_a_band_holds_just_the_numbers_that_its_name_says(values):
    names, numbers = find_groups(pd.Series(values))
    assert len(names) == 5
    for number, name in enumerate(names):
        ends = [float(end.replace(",", "")) for end in re.findall(r"-?\d[\d,.]*(?:e-\d+)?", name)]
        low = -np.inf if name.startswith("under") else ends[0]
        high = np.inf if name.endswith("or more") else ends[-1]
        assert list(numbers == number) == list((low <= values) & (values < high))


def test_no_cut_is_a_value_that_one_row_has():
    incomes = RNG.lognormal(10, 1, 300).round(2)
    cuts = re.findall(r"\d[\d,.]*", " ".join(find_groups(pd.Series(incomes)).names))
    assert cuts
    assert not {float(cut.replace(",", "")) for cut in cuts} & set(incomes)


@pytest.mark.parametrize(
    ("values", "sizes"),
    [
        ([0] * 30 + [1] * 270, {"0": 30, "1": 270}),
        ([0] * 250 + [1] * 47 + [17] * 3, {"0": 250, "1 or more": 50}),
        ([0] * 260 + list(np.linspace(101.5, 900.5, 40)), {"0": 260, "100 or more": 40}),
        ([1.0] * 150 + [2.0] * 100 + [np.nan] * 50, {"1": 150, "2": 100, "(missing)": 50}),
        (["F"] * 140 + ["f"] * 10 + ["M"] * 150, {"F": 150, "M": 150}),
        (["F"] * 170 + ["M"] * 127 + ["X", "X", None], {"F (and a few others)": 173, "M": 127}),
        (["F"] * 270 + [f"rare {number // 2}" for number in range(30)], {"F": 270, "(other)": 30}),
        ([f"customer {number}" for number in range(300)], {"(other)": 300}),
        ([True] * 100 + [False] * 200, {"False": 200, "True": 100}),
        ([np.nan] * 300, {"(missing)": 300}),
        (
            pd.to_datetime(["1971-03-04"] * 99 + ["1985-06-07"] * 199 + ["1999-01-01"] * 2),
            {"1971-03": 99, "1980-01 or later": 201},
        ),
    ],
)
def test_small_groups_are_merged_and_not_named(values, sizes):
    assert sizes_of(values) == sizes
