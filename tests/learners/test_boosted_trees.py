import lightgbm
import numpy as np
import pytest

from misclass.data.rows import Rows
from misclass.learners.gbdt import Gbdt, fit_gbdt

LEVELS = np.array([0, 0, 0, 0, 5, 90])


def awkward_rows(n_rows, n_classes, seed):
    """Numbers with gaps, without, and mostly zero; few categories and many."""
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(n_rows, 6)).round(1)
    x[:, 3] *= rng.random(n_rows) < 0.3
    x[:, 4] = rng.integers(4, size=n_rows)
    x[:, 5] = rng.integers(89, size=n_rows)
    x[:, [0, 1, 4]] = np.where(rng.random((n_rows, 3)) < 0.2, np.nan, x[:, [0, 1, 4]])
    signal = np.nan_to_num(x, nan=2) @ [1, -1, 1, 2, 0.5, 0] + 2 * (x[:, 5] % 3) + rng.normal(size=n_rows)
    y = signal.argsort().argsort() * n_classes // n_rows
    return Rows(x, y, np.ones(n_rows), LEVELS, n_classes)


@pytest.mark.parametrize("n_classes", [2, 4])
@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"num_leaves": 64, "min_data_in_leaf": 1, "min_data_per_group": 2, "cat_smooth": 1},
        {"min_data_in_leaf": 5000},  # no split at all
    ],
)
def test_the_answers_are_lightgbms(n_classes, settings):
    model = fit_gbdt(awkward_rows(2000, n_classes, seed=0), seed=0, rounds=12, **settings).model
    x = awkward_rows(700, n_classes, seed=1).x
    x[:100:2, [2, 3, 5]] = np.nan  # where training had no gaps
    x[100:150, [4, 5]] = [4, 500]  # categories that it never saw
    x[150:200, 4] = np.repeat([-1, 31, 32, 33, 65], 10)  # around the bits of one word
    on_numbers = np.flatnonzero(np.diff(model.trees.first_words) == 0)[:200]  # splits without a set of categories
    at_thresholds = model.trees.thresholds[on_numbers].round(30)  # LightGBM splits at ±1e-35, and reads that as 0
    x[200 + np.arange(len(on_numbers)), model.trees.features[on_numbers]] = at_thresholds

    expected = lightgbm.Booster(model_str=model.text).predict(x)

    assert "min_data_in_leaf" in settings or np.diff(model.trees.first_words).max() > 1
    assert "num_leaves" not in settings or {1, 3} <= set(np.diff(model.trees.first_words))  # words of a split
    found = model.probabilities(x)
    np.testing.assert_allclose(found[:, 1] if n_classes == 2 else found, expected, rtol=1e-12)
    np.testing.assert_array_equal(model.probabilities(x[:1]), found[:1])


def test_rows_that_are_too_narrow_are_refused():
    rows = awkward_rows(200, 2, seed=0)
    with pytest.raises(ValueError, match="read 6 features"):
        fit_gbdt(rows, seed=0, rounds=2).model.probabilities(rows.x[:, :5])


@pytest.mark.parametrize(
    "damage",
    [("\nsplit_feature=", "\nsplit_feature=9"), ("\nleaf_value=", "\nlost="), ("\ncat_threshold=", "\nlost=")],
)
def test_trees_that_would_be_read_out_of_bounds_are_refused(damage):
    rows = awkward_rows(2000, 2, seed=0)
    damaged = Gbdt(fit_gbdt(rows, seed=0, rounds=12).model.text.replace(*damage))
    with pytest.raises(ValueError, match="do not fit together"):
        damaged.probabilities(rows.x)
