import numpy as np
import pandas as pd
import pytest

from misclass.data.features.design import Design, design_matrix
from misclass.data.features.encoder import Encoder
from tests.helpers import rows_of


def test_the_design_is_learned_from_the_training_rows_alone():
    train = pd.DataFrame({"x": [1.0, 3.0, np.nan, 2.0], "c": ["u", "u", "v", None], "same": 7})
    new = pd.DataFrame({"c": ["v", "never seen", None], "same": 9, "x": [np.nan, 2 + np.sqrt(2 / 3), 2]})
    matrix = Design.of(rows_of(train, [0, 1, 0, 1])).matrix(Encoder.learn(train).encode(new))
    np.testing.assert_allclose(matrix, [[0, 0, 0, 1], [1, 0, 0, 0], [0, 0, 1, 0]], atol=1e-6)


def test_the_robust_design_marks_missing_values():
    rows = rows_of(pd.DataFrame({"x": [1.0, 3.0, np.nan], "c": ["u", None, "v"]}), [0, 1, 0])
    expected = [[-1, 1, 0, 0, 0], [1, 0, 0, 0, 1], [0, 0, 1, 1, 0]]
    np.testing.assert_allclose(design_matrix(rows, robust=True), expected, atol=1e-6)


@pytest.mark.parametrize(
    ("scaling", "expected"), [("unit", [0, 1, 0.375, -0.5, 1e4]), ("none", [10, 50, 25, -10, 2e6])]
)
def test_numbers_are_scaled_to_the_training_range_or_not_at_all_and_gaps_take_the_mean(scaling, expected):
    design = Design.of(rows_of(pd.DataFrame({"x": [10, 15, 50, np.nan]}), [0, 1, 0, 1]), scaling=scaling)
    new = np.array([[10], [50], [np.nan], [-10], [2e6]])
    np.testing.assert_allclose(design.matrix(new).ravel(), expected)


@pytest.mark.parametrize("layout", ["C", "F"])
def test_a_long_table_has_the_matrix_of_its_single_rows(layout):
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"x": rng.normal(size=2500), "c": rng.choice(["u", "v", "w"], 2500)})
    rows = rows_of(table.mask(rng.random(table.shape) < 0.1), rng.integers(2, size=2500))
    design = Design.of(rows, robust=True)
    expected = np.vstack([design.matrix(row[None]) for row in rows.x])
    np.testing.assert_array_equal(design.matrix(np.array(rows.x, order=layout)), expected)


@pytest.mark.parametrize(("code", "share", "is_special"), [(999, 0.1, True), (999, 0.002, False), (0, 0.1, False)])
def test_only_a_far_and_common_value_is_a_special_code(code, share, is_special):
    ages = np.where(np.arange(1000) < 1000 * share, code, 18 + np.arange(1000) % 70)
    assert bool(Design.of(rows_of(ages[:, None], np.arange(1000) % 2), robust=True).cutoffs) == is_special


def test_a_long_tail_is_no_special_code():
    amounts = np.random.default_rng(0).lognormal(0, 3, (1000, 5))
    assert not Design.of(rows_of(amounts, np.arange(1000) % 2), robust=True).cutoffs


def test_a_special_code_and_a_gap_are_marked_apart():
    x = np.concatenate([np.arange(80), np.full(10, -9999), np.full(10, np.nan)])[:, None]
    matrix = Design.of(rows_of(x, np.arange(100) % 2), robust=True).matrix(np.array([[-9999], [np.nan]]))
    np.testing.assert_allclose(matrix, [[0, 1, 0], [0, 0, 1]], atol=1e-6)
