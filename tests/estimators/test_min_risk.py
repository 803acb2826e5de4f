import numpy as np
import pandas as pd
import pytest
from lightgbm import LGBMClassifier
from scipy.special import expit
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.frozen import FrozenEstimator
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.svm import LinearSVC
from xgboost import XGBClassifier

from misclass import CostMatrix, MinimumRiskClassifier, MisclassError
from tests.helpers import COSTS, payments, three_classes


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


@pytest.mark.parametrize(
    "estimator",
    [
        XGBClassifier(n_estimators=5),
        make_pipeline(make_column_transformer(("passthrough", ["risk"])), XGBClassifier(n_estimators=5)),
    ],
)
def test_xgboost_takes_text_labels_as_it_takes_numbers(estimator):
    X, y = payments()
    by_text, by_number = (
        MinimumRiskClassifier(estimator, calibration="sigmoid", random_state=0).fit(X, labels)
        for labels in (y, (y == "legit").astype(int))
    )
    np.testing.assert_array_equal(by_text.predict_proba(X), by_number.predict_proba(X))


def test_a_frozen_model_gets_its_own_columns_and_is_never_refitted():
    X, y = payments()
    encoder = make_column_transformer((OneHotEncoder(), ["channel"]), ("passthrough", ["risk"]))
    fitted = make_pipeline(encoder, GaussianNB()).fit(X[["channel", "risk"]], y)
    before = fitted.predict_proba(X[["channel", "risk"]])

    model = MinimumRiskClassifier(FrozenEstimator(fitted), costs=COSTS).fit(*payments(seed=1))
    np.testing.assert_array_equal(model.predict_proba(X), before)
    assert list(model.predict(X) == "fraud") == list(before[:, 0] > 1 / 6)


@pytest.mark.parametrize("estimator", [XGBClassifier(n_estimators=5), LGBMClassifier(n_estimators=5, verbose=-1)])
@pytest.mark.parametrize("as_fitted", [pd.DataFrame, np.asarray])
def test_a_frozen_model_may_know_numbered_labels(estimator, as_fitted):
    X, y = payments()
    numbers = X[["risk", "age"]].rename(columns={"risk": "risk score"})
    fitted = clone(estimator).fit(as_fitted(numbers), (y == "legit").astype(int))
    model = MinimumRiskClassifier(FrozenEstimator(fitted)).fit(numbers, y)
    np.testing.assert_array_equal(model.predict_proba(numbers), fitted.predict_proba(as_fitted(numbers)))


def test_a_frozen_model_is_calibrated_on_the_given_rows():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(4000, 1))
    y = rng.random(4000) < expit(x[:, 0])
    copies = np.repeat(x, 8, axis=1)
    overconfident = FrozenEstimator(GaussianNB().fit(copies[:2000], y[:2000]))
    model = MinimumRiskClassifier(overconfident, calibration="isotonic").fit(copies[2000:], y[2000:])
    assert np.abs(model.predict_proba(copies)[:, 1] - expit(x[:, 0])).mean() < 0.04


def test_a_frozen_model_that_does_not_match_the_table_is_refused():
    X, y = payments()
    risk = X[["risk"]]
    mismatches = {
        "worse than chance": GaussianNB().fit(risk, (y == "fraud").astype(int)),
        "knows the classes 'bad', 'good'": GaussianNB().fit(risk, np.where(y == "fraud", "bad", "good")),
        "no column 'risks' .did you mean 'risk'": GaussianNB().fit(risk.add_suffix("s"), y),
        "fitted on 1 column, but the table has 7": GaussianNB().fit(risk.to_numpy(), y),
        "not fitted": GaussianNB(),
    }
    for message, fitted in mismatches.items():
        with pytest.raises(MisclassError, match=message):
            MinimumRiskClassifier(FrozenEstimator(fitted)).fit(X, y)
