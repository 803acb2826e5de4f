import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.compose import make_column_transformer
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import ExtraTreesClassifier, HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.svm import LinearSVC

from misclass import AutoClassifier, CostMatrix, MinimumRiskClassifier, MisclassError
from misclass.features.design import Design
from misclass.learners import kernel
from misclass.learners.blend import mixture_weights
from misclass.learners.forest import Forest
from misclass.learners.neural import design_matrix, fit_network
from misclass.networks.model import Settings
from tests.helpers import COSTS, payments, rows_of, three_classes


def with_priors(counts, costs):
    y = np.repeat(list(counts), list(counts.values()))
    return MinimumRiskClassifier(DummyClassifier(), costs=costs).fit(pd.DataFrame({"amount": np.ones(len(y))}), y)


def test_minimum_risk_can_answer_the_least_likely_class():
    model = with_priors({0: 4, 1: 2, 2: 4}, CostMatrix([[0, 1, 2], [1, 0, 1], [2, 1, 0]], [0, 1, 2]))
    assert model.expected_costs([[1]])[0] == pytest.approx([1, 0.8, 1])
    assert model.predict([[1]])[0] == 1


@pytest.mark.parametrize(("percent", "answer"), [(8, 0), (10, 1)])
def test_the_matrix_is_not_transposed(percent, answer):
    assert (
        with_priors({0: 100 - percent, 1: percent}, CostMatrix([[0, 1], [10, 0]], [0, 1])).predict([[1]])[0] == answer
    )


def test_each_row_is_decided_by_its_own_amount():
    model = with_priors({"legit": 90, "fraud": 10}, {"legit": {"fraud": 10}, "fraud": {"legit": "amount", "fraud": 10}})
    assert list(model.predict(pd.DataFrame({"amount": [20, 2000, 0]}))) == ["legit", "fraud", "legit"]


@pytest.mark.parametrize(
    "estimator",
    [
        HistGradientBoostingClassifier(max_iter=20),
        GaussianNB(),
        make_pipeline(make_column_transformer((OneHotEncoder(), ["channel"]), ("passthrough", ["risk"])), GaussianNB()),
    ],
)
def test_a_users_estimator_takes_a_raw_table_with_missing_values(estimator):
    X, y = payments()
    model = MinimumRiskClassifier(estimator, costs=COSTS, calibration="sigmoid", random_state=0).fit(X, y)
    assert (model.predict(X.iloc[:, ::-1])[y == "fraud"] == "fraud").mean() > 0.8
    assert list(model.estimator_.classes_) == ["fraud", "legit"]


def test_missing_values_reach_a_learner_that_accepts_them():
    x = np.r_[np.full(50, np.nan), np.zeros(50)][:, None]
    y = np.isnan(x[:, 0])
    assert MinimumRiskClassifier(HistGradientBoostingClassifier()).fit(x, y).score(x, y) == 1


@pytest.mark.parametrize("calibration", ["sigmoid", "isotonic"])
def test_calibration_mends_an_overconfident_learner(calibration):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(4000, 1))
    y, copies = rng.random(4000) < expit(x[:, 0]), np.repeat(x, 8, axis=1)
    raw, mended = (MinimumRiskClassifier(GaussianNB(), calibration=c).fit(copies, y) for c in (None, calibration))
    assert np.abs(raw.predict_proba(copies)[:, 1] - expit(x[:, 0])).mean() > 0.15
    assert np.abs(mended.predict_proba(copies)[:, 1] - expit(x[:, 0])).mean() < 0.04


def test_an_estimator_without_probabilities_is_refused():
    with pytest.raises(MisclassError, match="with predict_proba"):
        MinimumRiskClassifier(LinearSVC()).fit(*three_classes())


def test_our_logistic_regression_equals_scikit_learns():
    rows = rows_of(*three_classes())
    ours = fit_network(rows, Settings((), loss="cross-entropy", epochs=150, weight_decay=2 / len(rows)), 0)
    x = design_matrix(rows, True)
    theirs = LogisticRegression(C=1 / 2, tol=1e-8).fit(x, rows.y).predict_proba(x)
    np.testing.assert_allclose(ours.probabilities(rows.x), theirs, atol=1e-3)


@pytest.mark.parametrize("leaf", [1, 5])
def test_an_exported_forest_predicts_like_scikit_learns(leaf):
    rows, new = rows_of(*three_classes()), three_classes(seed=1)[0]
    design = Design.of(rows, True)
    forest = ExtraTreesClassifier(20, min_samples_leaf=leaf, random_state=0).fit(design.matrix(rows.x), rows.y)
    exported = Forest.export(design, forest, 3).probabilities(new)
    np.testing.assert_allclose(exported, forest.predict_proba(design.matrix(new)), atol=1e-6)


def test_the_kernel_learner_validates_by_really_leaving_each_row_out(monkeypatch):
    monkeypatch.setattr(kernel, "fit_scores", lambda *_, **__: (0.2, np.zeros(3)))
    rows = rows_of(*three_classes(30))
    x = design_matrix(rows, True)
    fit = kernel._solve(x, rows, np.ones(3), kernel._Choice(2, 1.0, 0.3))
    gram, targets = np.exp(-(((x[:, None] - x) * fit.scale) ** 2).sum(axis=2)), np.eye(3)[rows.y] - 1 / 3
    for row in range(30):
        others = np.arange(30) != row
        scores = gram[row, others] @ np.linalg.solve(gram[others][:, others] + 0.3 * np.eye(29), targets[others])
        np.testing.assert_allclose(fit.validated[row], np.exp(scores) / np.exp(scores).sum(), atol=1e-4)


def test_blend_weights_follow_strong_evidence_and_stay_even_on_thin():
    def weights(count):
        y = np.arange(count) % 2
        good, poor = (np.where(np.eye(2)[y] == 1, p, 1 - p) for p in (0.8, 0.6))
        return mixture_weights(np.array([good, poor]), rows_of(y[:, None], y))[0]

    assert weights(2) < 2 / 3
    assert weights(2000) > 0.99


def test_auto_comes_near_the_true_probabilities_and_follows_the_learner_that_is_ahead():
    rng = np.random.default_rng(0)
    x = rng.uniform(-1, 1, (6000, 5))
    truth = np.where((x[:, 0] > 0.3) ^ (x[:, 1] > -0.2), 0.9, 0.05)
    y = rng.random(6000) < truth
    model = AutoClassifier(random_state=0).fit(x[:2000], y[:2000])
    assert log_loss(y[2000:], model.predict_proba(x[2000:])) < 1.15 * log_loss(y[2000:], truth[2000:])
    assert model.weights_["gbdt"] > 0.5
    assert model.weights_["logistic"] < 0.05
