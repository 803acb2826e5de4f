"""The first paper's methods, held to their definitions in terms of each other."""

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.preprocessing import MinMaxScaler, StandardScaler

from misclass import BPClassifier, MisclassError, make_classifier
from misclass.data.features.design import Design
from misclass.estimators.batches import fit_many
from misclass.estimators.literature.zhou_liu.base import Sampling
from tests.helpers import COSTS, payments, three_classes, training_data

THREE_CLASS_COSTS = {"a": {"b": 1, "c": 2}, "b": {"a": 9, "c": 3}, "c": {"a": 1, "b": 4}}
CLASSES = np.array(["a", "b", "c"])
CLASS_COSTS = [3, 12, 5]  # the sums of the matrix's rows
COSTLIEST_CLASS = "b"
NEW_ROWS, _ = three_classes(600, seed=1)


def fitted(method):
    return make_classifier(method, THREE_CLASS_COSTS, random_state=0).fit(*three_classes())


def moved_outputs():
    moved = fitted("bp").predict_proba(NEW_ROWS) * CLASS_COSTS
    return moved / moved.sum(axis=1, keepdims=True)


def outputs_of_the_ensembles_members():
    over_sampled = fitted("over-sampling").predict_proba(NEW_ROWS)
    under_sampled = fitted("under-sampling").predict_proba(NEW_ROWS)
    return [over_sampled, under_sampled, moved_outputs()]


def answers_from(outputs):
    return list(CLASSES[outputs.argmax(axis=1)])


def majority(votes):
    if len(set(votes)) == len(votes):
        return COSTLIEST_CLASS
    return max(votes, key=votes.count)


def test_threshold_moving_multiplies_the_plain_networks_outputs_by_the_class_costs():
    model = fitted("threshold-moving")
    assert np.array_equal(model.predict_proba(NEW_ROWS), fitted("bp").predict_proba(NEW_ROWS))
    assert list(model.predict(NEW_ROWS)) == answers_from(moved_outputs())


def test_the_hard_ensemble_votes_and_gives_a_tie_to_the_costliest_class():
    answers_by_member = [answers_from(outputs) for outputs in outputs_of_the_ensembles_members()]
    votes_by_row = list(zip(*answers_by_member, strict=True))

    assert any(len(set(votes)) == 3 for votes in votes_by_row)
    assert list(fitted("hard-ensemble").predict(NEW_ROWS)) == [majority(votes) for votes in votes_by_row]


def test_the_soft_ensemble_adds_its_members_outputs():
    assert list(fitted("soft-ensemble").predict(NEW_ROWS)) == answers_from(sum(outputs_of_the_ensembles_members()))


def test_class_costs_steer_the_samplers():
    X, y = payments()
    by_class_costs = make_classifier("over-sampling", random_state=0, class_costs={"fraud": 5, "legit": 1}).fit(X, y)
    by_matrix = make_classifier("over-sampling", COSTS, random_state=0).fit(X, y)
    assert np.array_equal(by_class_costs.predict_proba(X), by_matrix.predict_proba(X))


@pytest.mark.parametrize("method", ["bp", "smote", "soft-ensemble"])
@pytest.mark.parametrize(("params", "scaler"), [({}, MinMaxScaler()), ({"scaling": "standard"}, StandardScaler())])
def test_scaling_equals_scaling_the_table_beforehand(method, params, scaler):
    X, y = three_classes()
    X = np.asarray(X) * 40 + 7
    scaled = scaler.fit_transform(X)

    ours = make_classifier(method, THREE_CLASS_COSTS, random_state=0, epochs=8, **params).fit(X, y)
    beforehand = make_classifier(method, THREE_CLASS_COSTS, random_state=0, epochs=8, scaling="none").fit(scaled, y)

    np.testing.assert_allclose(ours.predict_proba(X), beforehand.predict_proba(scaled), atol=1e-4)


def test_networks_of_different_scalings_are_not_shared():
    X, y = three_classes()
    training = training_data(X, y)
    together = [make_classifier("bp", random_state=0, scaling=scaling) for scaling in ("unit", "none")]
    fit_many([(model, training) for model in together])

    for model in together:
        assert np.array_equal(model.predict_proba(X), clone(model).fit(X, y).predict_proba(X))


def test_an_unknown_scaling_is_refused():
    with pytest.raises(MisclassError, match="standard"):
        make_classifier("bp", scaling="standardised").fit(*three_classes())


@pytest.mark.parametrize("with_a_number", [False, True])
def test_a_network_is_trained_on_each_of_smotes_rows_with_its_weight(with_a_number):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.choice(["p", "q", "r", None], (200, 4)), columns=list("abcd"))
    X = X.assign(amount=rng.random(200)) if with_a_number else X
    rows = training_data(X, rng.random(200) < 0.2, sample_weight=rng.random(200)).rows
    sampling = Sampling("smote", class_costs=(1, 3), arguments=(5, 300))
    new = sampling.draw(rows, seed=0).synthetic

    def weight_by_row(x, y, weight):
        return pd.Series(weight).groupby([*x.T, y]).sum()

    x, targets, weight = BPClassifier()._job(rows, 0, sampling).examples()
    expected = weight_by_row(
        Design.of(rows, scaling="unit").matrix(np.vstack([rows.x, new.x])),
        np.append(rows.y, rows.y[new.parents]),
        np.append(rows.weight, new.copies * rows.weight[new.parents]),
    )
    pd.testing.assert_series_equal(weight_by_row(x, targets.argmax(axis=1), weight), expected)
