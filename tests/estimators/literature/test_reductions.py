"""The methods beyond the papers, each against its definition."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.tree import DecisionTreeClassifier

from misclass import CostMatrix, make_classifier
from misclass._utils.seeds import generator
from misclass.data.rows import Rows
from tests.helpers import three_classes

X, y = three_classes(240)
CODES, NEW = np.unique(y, return_inverse=True)[1], three_classes(200, seed=1)[0]
MATRIX = np.array([[0, 1, 2], [9, 0, 3], [1, 4, 0.0]])


def fitted(name, matrix=MATRIX, **params):
    return make_classifier(name, CostMatrix(matrix, list("abc")), 0, **params).fit(X, y)


def test_metacost_trains_one_model_on_labels_of_minimum_risk():
    class Recording(LogisticRegression):
        def fit(self, x, labels):
            fits.append((self, x, labels))
            return super().fit(x, labels)

    fits = []
    model = fitted("metacost", estimator=Recording(), n_estimators=4)
    *bags, (last, _, labels) = fits
    assert [len(np.unique(x, axis=0)) < len(x) == len(X) for _, x, _ in bags] == [True] * 4
    assert (labels == (np.mean([bag.predict_proba(X) for bag, _, _ in bags], axis=0) @ MATRIX).argmin(axis=1)).all()
    assert (model.predict(NEW) == model.classes_[last.predict(NEW)]).all()


def test_rescale_weights_the_classes_once_when_the_costs_are_consistent():
    weights = np.array([1, 6, 2.0])
    model = fitted("rescale", weights[:, None] * [[0, 1, 5], [1, 0, 2], [5, 2, 0]], estimator=LogisticRegression())
    truth = LogisticRegression().fit(X, y, weights[CODES] / weights[CODES].mean())
    np.testing.assert_allclose(model.class_weights_, weights / 6)
    np.testing.assert_allclose(model.predict_proba(NEW), truth.predict_proba(NEW), atol=1e-6)


def test_rescale_votes_by_pairs_when_they_are_not():
    model, votes = fitted("rescale", estimator=LogisticRegression()), np.zeros((len(NEW), 3))
    for i, j in [(0, 1), (0, 2), (1, 2)]:
        pair = np.isin(CODES, [i, j])
        weight = np.where(CODES[pair] == i, MATRIX[i, j], MATRIX[j, i])
        votes += np.eye(3)[LogisticRegression().fit(X[pair], CODES[pair], weight / weight.mean()).predict(NEW)]
    assert model.class_weights_ is None
    np.testing.assert_allclose(model.predict_proba(NEW), votes / 3)


def test_gbse_equals_a_plain_loop():
    tree = DecisionTreeClassifier(max_depth=4, min_samples_leaf=10, random_state=0)
    model = fitted("gbse", estimator=tree, n_estimators=4)
    pairs, answers = np.array([[*row, *label] for row in X for label in np.eye(3)]), [np.full((len(X), 3), 1 / 3)]
    for _ in range(4):
        savings = np.array(
            [h @ MATRIX[k] - MATRIX[k] for h, k in zip(np.mean(answers, axis=0), CODES, strict=True)]
        ).ravel()
        liking = tree.fit(pairs, savings > 0, np.abs(savings) + 1e-11).predict_proba(pairs)[:, 1].reshape(-1, 3)
        accepted = np.array([row > 0.5 if (row > 0.5).any() else row == row.max() for row in liking])
        answers.append(accepted / accepted.sum(axis=1, keepdims=True))
    np.testing.assert_allclose(model.predict_proba(X), np.mean(answers, axis=0), atol=1e-9)


@pytest.mark.parametrize("name", ["cost-loss-network", "gbse", "metacost"])
def test_training_on_per_row_costs_finds_each_rows_cheapest_answer(name):
    """One row in five is fraud whatever its amount, so a review at 10 pays above an amount of 40."""
    table = pd.DataFrame({"amount": np.repeat([5, 10, 300, 500], 200)})
    labels = np.tile(["fraud", "legit", "legit", "legit", "legit"], 160)
    model = make_classifier(name, {"legit": {"fraud": 10}, "fraud": {"legit": "amount"}}, 0).fit(table, labels)
    assert list(model.predict(table.iloc[::200])) == ["legit", "legit", "fraud", "fraud"]


def test_adamec_is_adaboost_then_platt_scaling_then_the_cost_threshold():
    x, labels = three_classes(3000)
    labels, costs = labels == "a", {True: {False: 7}, False: {True: 3}}
    model = make_classifier("adamec", costs, 0, n_estimators=10).fit(x, labels)
    train, held = Rows.of_labels(labels.astype(int)).splits(4, generator(0, "platt"))[0]
    plain = make_classifier("adaboost", n_estimators=10, max_depth=3, resample=False).fit(x[train], labels[train])
    platt = LogisticRegression(C=1e6).fit(plain.decision_function(x[held])[:, None], labels[held])
    np.testing.assert_allclose(
        model.predict_proba(NEW), platt.predict_proba(plain.decision_function(NEW)[:, None]), atol=0.01
    )
    assert (model.predict(NEW) == (model.predict_proba(NEW)[:, 1] > 3 / (3 + 7))).all()


def test_the_bagged_ensemble_averages_soft_ensembles_of_different_samples():
    model, total = fitted("bagged-ensemble", n_estimators=3), 0
    members = model.model_.members
    for over, under, blind in zip(members[::3], members[1::3], members[2::3], strict=True):
        moved = blind.probabilities(NEW) * MATRIX.sum(axis=1)
        total += over.probabilities(NEW) + under.probabilities(NEW) + moved / moved.sum(axis=1, keepdims=True)
    assert len({member.design.scaling.tobytes() for member in members}) == 3
    assert (model.predict(NEW) == model.classes_[total.argmax(axis=1)]).all()


def test_constant_is_the_cheapest_single_answer():
    assert set(fitted("constant").predict(NEW)) == {"abc"[MATRIX[CODES].sum(axis=0).argmin()]}
