import numpy as np
import pytest
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.compose import make_column_transformer
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC
from xgboost import XGBClassifier

from misclass import MisclassError, compare, load
from misclass.estimators.external.classifier import ForeignClassifier, unwrap
from tests.helpers import COSTS, light, payments, three_classes

X, y = payments()


class Nearest(ClassifierMixin, BaseEstimator):
    """Written for arrays, and so fails on a DataFrame, but only when it predicts."""

    def fit(self, X, y):
        self.rows_ = X
        self.labels_ = y
        return self

    def predict(self, X):
        return self.labels_[np.abs(X[:, :1] - self.rows_[:, 0]).argmin(axis=1)]


class Recorder(ClassifierMixin, BaseEstimator):
    def fit(self, X, y):
        self.table_ = X
        self.labels_ = y
        return self

    def predict(self, X):
        return np.full(len(X), self.labels_[0])


@pytest.mark.parametrize(
    "estimator",
    [GaussianNB(), XGBClassifier(n_estimators=5), make_pipeline(StandardScaler(), LinearSVC()), Nearest()],
)
def test_any_classifier_works_on_text_dates_and_gaps(estimator):
    new_X, new_y = payments(seed=1, signal=4)
    model = ForeignClassifier(estimator).fit(*payments(signal=4))
    assert model.score(new_X, new_y) > 0.9
    assert unwrap(model) is model


def test_an_estimator_that_takes_the_table_gets_it_as_it_is():
    recorder = unwrap(ForeignClassifier(Recorder(), drop="amount").fit(X, y))
    assert recorder.table_.equals(X.drop(columns="amount"))
    assert list(recorder.labels_) == list(y)


def test_the_answers_are_the_estimators_own_whatever_the_costs():
    numbers = X[["risk", "amount"]]
    model = ForeignClassifier(GaussianNB(), costs={"legit": {"fraud": 1}, "fraud": {"legit": 99}}).fit(numbers, y)
    assert list(model.predict(numbers)) == list(GaussianNB().fit(numbers, y).predict(numbers))


def test_a_gap_that_training_did_not_have_takes_the_mean():
    rows, labels = three_classes()
    model = ForeignClassifier(GaussianNB()).fit(rows, labels)
    expected = GaussianNB().fit(rows, labels).predict_proba([[rows[:, 0].mean(), 1, 0]])
    np.testing.assert_allclose(model.predict_proba([[np.nan, 1, 0]]), expected)


def test_an_estimator_that_never_fits_says_why():
    with pytest.raises(MisclassError, match=r"LogisticRegression could not be fitted .* 'C' parameter"):
        ForeignClassifier(LogisticRegression(C=-1)).fit(X, y)


def test_a_pipeline_that_picks_columns_by_position_is_never_given_other_ones():
    channel = X.columns.get_loc("channel")
    scales_text = make_pipeline(make_column_transformer((StandardScaler(), [channel])), GaussianNB())
    with pytest.raises(MisclassError, match="could not convert string"):
        ForeignClassifier(scales_text).fit(X, y)


def test_compare_gives_back_the_users_own_winner():
    table, labels = payments(60, signal=3)
    options = {"methods": {"mine": GaussianNB()}, "folds": 3, "repeats": 1, "jobs": 1}
    numbers = table[["risk"]]
    assert type(compare(numbers, labels, COSTS, **options).model) is GaussianNB


def test_xgboost_inside_metacost_copes_with_a_class_that_relabelling_removes():
    never_b = {"a": {"b": 99, "c": 1}, "b": {"a": 0.1, "c": 0.1}, "c": {"a": 1, "b": 99}}
    rows, labels = three_classes()
    model = light("metacost", never_b, estimator=XGBClassifier(n_estimators=3)).fit(rows, labels)
    assert list(model.predict([[4, 0, 0], [0, 0, 4]])) == ["a", "c"]


def test_a_method_that_must_refit_refuses_a_frozen_model():
    rows, labels = three_classes()
    with pytest.raises(MisclassError, match="cannot be frozen"):
        light("metacost", estimator=FrozenEstimator(GaussianNB().fit(rows, labels))).fit(rows, labels)


def test_compare_takes_a_bare_frozen_model_and_saves_it():
    past, past_labels = payments(seed=1, signal=3)
    table, labels = payments(60, signal=3)
    fitted = GaussianNB().fit(past[["risk"]], past_labels)
    result = compare(table, labels, COSTS, methods={"mine": FrozenEstimator(fitted)}, folds=3, jobs=1, out="out")
    assert result.winner == "mine"
    assert list(load("out").predict(table)) == list(fitted.predict(table[["risk"]]))
