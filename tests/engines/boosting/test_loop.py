import numpy as np
import pytest

from misclass import CostBoostClassifier
from misclass.estimators.batches import fit_many
from tests.engines.boosting.helpers import booster, noisy_problem
from tests.helpers import training_data


def test_a_first_round_without_an_edge_is_used_alone():
    model = booster("adacost", 1).fit(*noisy_problem())
    assert model.stop_reason_ == "no-edge-first"
    assert len(model.estimators_) == 1
    assert "first round" in model.stop_message_


def test_a_later_round_without_an_edge_is_discarded():
    _, y = noisy_problem()
    constant_column = np.zeros((len(y), 1))
    model = booster("adaboost", 1, resample=False).fit(constant_column, y)
    assert model.stop_reason_ == "no-edge"
    assert len(model.estimators_) == 1


def test_a_faultless_round_is_the_last_and_has_a_finite_alpha():
    _, y = noisy_problem()
    model = booster("adac2", 0.5, resample=False).fit(y[:, None], y)
    assert model.stop_reason_ == "faultless"
    assert model.estimator_weights_ == pytest.approx([np.arctanh(1 - 1e-10)])


def test_a_weight_of_two_is_the_row_twice():
    x, y = noisy_problem(n_rows=100)
    weight = np.random.default_rng(0).integers(1, 4, len(y))
    stumps = {"resample": False, "max_depth": 1, "min_samples_leaf": 1, "n_estimators": 5}

    weighted = booster("adac2", 0.7, **stumps).fit(x, y, sample_weight=weight)
    repeated = booster("adac2", 0.7, **stumps).fit(x.repeat(weight, axis=0), y.repeat(weight))

    np.testing.assert_allclose(weighted.estimator_weights_, repeated.estimator_weights_)


def test_ensembles_that_share_their_rows_are_those_that_are_fitted_alone():
    x, y = noisy_problem()
    usual = {"rule": "adac2", "costs": {1: {-1: 2}, -1: {1: 1}}, "n_estimators": 4, "random_state": 0}
    changes = [
        {},
        {"costs": {1: {-1: 1}, -1: {1: 2}}},
        {"negative_cost": 1},
        {"negative_cost": 1, "rule": "adac3"},
        {"negative_cost": 1, "rule": "csb1"},
        {"n_estimators": 6},
        {"random_state": 1},
        {"max_depth": 2},
        {"min_samples_leaf": 9},
        {"tree": "c45"},
        {"resample": False},
    ]
    together = [CostBoostClassifier(**usual | change) for change in changes]
    training = training_data(x, y)
    fit_many([(model, training) for model in together])

    for change, model in zip(changes, together, strict=True):
        alone = CostBoostClassifier(**usual | change).fit(x, y)
        np.testing.assert_array_equal(model.decision_function(x), alone.decision_function(x))
    assert together[2].estimators_ is together[3].estimators_
