"""The pairwise form of the first paper's methods, held to their direct form on two classes."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest

from misclass import MisclassError, load, make_classifier, save
from misclass.estimators.registry import METHODS, NETWORKS
from tests.helpers import COSTS, payments, three_classes

PAPERS_METHODS = [name for name, method in METHODS.items() if method.family == NETWORKS]
THREE_CLASS_COSTS = {"a": {"b": 1, "c": 2}, "b": {"a": 9, "c": 3}, "c": {"a": 1, "b": 4}}
FROM_THE_COSTLIEST = ["b", "c", "a"]
NEW_ROWS, _ = three_classes(600, seed=1)


def pairwise(method, costs=THREE_CLASS_COSTS):
    return make_classifier(method, costs, random_state=0, epochs=30, multiclass="pairwise")


@pytest.mark.parametrize("method", PAPERS_METHODS)
def test_the_answer_is_the_vote_of_a_two_class_model_for_each_pair(method):
    X, y = three_classes()
    votes = pd.DataFrame(0, index=range(len(NEW_ROWS)), columns=FROM_THE_COSTLIEST)
    for first, second in combinations("abc", 2):
        costs = {first: {second: THREE_CLASS_COSTS[first][second]}, second: {first: THREE_CLASS_COSTS[second][first]}}
        rows = np.isin(y, [first, second])
        answers = make_classifier(method, costs, random_state=0, epochs=30).fit(X[rows], y[rows]).predict(NEW_ROWS)
        votes[first] += answers == first
        votes[second] += answers == second

    assert list(pairwise(method).fit(X, y).predict(NEW_ROWS)) == list(votes.idxmax(axis=1))


@pytest.mark.parametrize("method", PAPERS_METHODS)
def test_with_two_classes_both_forms_answer_alike(method):
    X, y = payments()
    direct = pairwise(method, COSTS).set_params(multiclass="direct")
    assert np.array_equal(pairwise(method, COSTS).fit(X, y).predict(X), direct.fit(X, y).predict(X))


def test_a_pairwise_ensemble_is_saved(tmp_path):
    model = pairwise("hard-ensemble").fit(*three_classes())
    save(model, tmp_path / "model")
    assert np.array_equal(load(tmp_path / "model").predict_proba(NEW_ROWS), model.predict_proba(NEW_ROWS))


def test_thresholds_that_were_moved_within_the_pairs_refuse_other_costs():
    model = pairwise("threshold-moving").fit(*three_classes())
    with pytest.raises(MisclassError, match="costs"):
        model.predict(NEW_ROWS, costs=THREE_CLASS_COSTS | {"a": {"b": 20, "c": 20}})


def test_the_vote_has_no_torch_module():
    with pytest.raises(MisclassError, match='multiclass="direct"'):
        pairwise("bp").fit(*three_classes()).to_torch()
