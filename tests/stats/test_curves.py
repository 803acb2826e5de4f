import numpy as np
import pytest
from sklearn import calibration

from misclass.stats.curves import calibration_curve, miss_cost, normalised_cost


def test_the_normalised_cost_is_the_expected_cost_over_the_worst():
    positive_share = 0.1
    miss = miss_cost(0.8, positive_share)
    cost_of_missing_all = positive_share * miss
    cost_of_flagging_all = 1 - positive_share

    expected_cost = 0.3 * cost_of_missing_all + 0.2 * cost_of_flagging_all
    worst_cost = cost_of_missing_all + cost_of_flagging_all
    assert normalised_cost(0.8, tpr=0.7, tnr=0.8) == pytest.approx(expected_cost / worst_cost)


def test_the_calibration_curve_equals_scikit_learns_and_counts_its_rows():
    rng = np.random.default_rng(0)
    probability = rng.random(200)
    happened = rng.random(200) < probability**2

    curve = calibration_curve(probability, happened)

    observed, stated = calibration.calibration_curve(happened, probability, n_bins=10, strategy="quantile")
    np.testing.assert_allclose(curve.stated, stated)
    np.testing.assert_allclose(curve.observed, observed)
    assert list(curve.rows) == [20] * 10


def test_equal_probabilities_stay_in_one_group():
    curve = calibration_curve(np.full(8, 0.3), np.arange(8) < 2)
    assert curve.to_dict("records") == [{"stated": 0.3, "observed": 0.25, "rows": 8}]
