"""What `CostBoostClassifier` adds to the boosting loop."""

import numpy as np
import pytest
from sklearn.neighbors import KNeighborsClassifier

from misclass import CostBoostClassifier, MisclassError, load, save
from misclass.engines.boosting.nodes import NODE_SIZE, VOTE
from misclass.engines.boosting.rules import RULES
from misclass.estimators.batches import fit_many
from tests.helpers import COSTS, payments, three_classes, training_data


def tree_that_always_votes(vote):
    tree = np.zeros((1, NODE_SIZE), np.int64)
    tree[0, VOTE] = vote
    return tree


@pytest.mark.parametrize(("costly", "cheap"), [("a", "b"), ("b", "a")])
def test_a_tied_vote_goes_to_the_costlier_class(costly, cheap):
    model = CostBoostClassifier(costs={costly: {cheap: 2}, cheap: {costly: 1}}).fit([[0], [1]] * 9, ["a", "b"] * 9)
    model.model_.members = [tree_that_always_votes(0), tree_that_always_votes(1)]
    model.model_.alphas = np.array([0.3, 0.3])

    assert model.positive_class_ == costly
    assert list(model.predict([[0]])) == [costly]


def test_any_classifier_can_be_the_learner_even_when_a_sample_has_one_class():
    X, y = payments()
    X = X[["risk", "channel"]]
    extreme_costs = {"legit": {"fraud": 1}, "fraud": {"legit": 1e6}}

    model = CostBoostClassifier(costs=extreme_costs, estimator=KNeighborsClassifier(3), random_state=0).fit(X, y)

    assert 1 in model.estimators_  # the member for a sample of only positives is their class
    assert (model.predict(X) == "fraud").mean() > 0.9


def test_a_learner_that_takes_no_weights_needs_resampling():
    model = CostBoostClassifier(costs=COSTS, estimator=KNeighborsClassifier(3), resample=False)
    with pytest.raises(MisclassError, match="resample=True"):
        model.fit(*payments())


def test_more_classes_are_pointed_to_other_methods():
    with pytest.raises(MisclassError, match=r"3 classes.*auto.*gbse"):
        CostBoostClassifier().fit(*three_classes())


def test_inner_cross_validation_finds_a_cheaper_negative_cost():
    X, y = payments(1500)
    new_X, new_y = payments(4000, seed=1)
    cost_of_mistake = np.where(new_y == "fraud", 5, 1)

    def cost_with(negative_cost):
        model = CostBoostClassifier(costs=COSTS, max_depth=2, negative_cost=negative_cost, random_state=0).fit(X, y)
        return cost_of_mistake @ (model.predict(new_X) != new_y)

    assert cost_with("cv") < 0.9 * min(cost_with(None), cost_with(1.0))


@pytest.mark.parametrize("resample", [True, False])
@pytest.mark.parametrize("max_depth", [1, None])
def test_ensembles_that_are_fitted_together_equal_those_fitted_alone(max_depth, resample):
    X, y = payments(80)
    settings = [
        {"rule": rule, "start": start, "n_estimators": rounds, "max_depth": max_depth, "resample": resample}
        for rule in RULES
        for start in ("uniform", "costs")
        for rounds in (3, 8, 5, 4, 2, 1)
    ]
    together = [CostBoostClassifier(costs=COSTS, random_state=0, **params) for params in settings]
    training = training_data(X, y)
    fit_many([(model, training) for model in together])

    assert len({model.stop_reason_ for model in together}) > 1
    for shared, params in zip(together, settings, strict=True):
        alone = CostBoostClassifier(costs=COSTS, random_state=0, **params)
        fit_many([(alone, training_data(X, y))])
        assert (shared.stop_reason_, list(shared.estimator_weights_)) == (
            alone.stop_reason_,
            list(alone.estimator_weights_),
        )


def test_a_long_ensemble_gives_its_trees_to_a_shorter_one_with_another_vote():
    long = CostBoostClassifier(costs=COSTS, random_state=0, n_estimators=9)
    short = CostBoostClassifier(costs=COSTS, random_state=0, n_estimators=4, vote="min-cost")
    training = training_data(*payments())
    fit_many([(long, training), (short, training)])
    assert short.estimators_[3] is long.estimators_[3]


def test_a_min_cost_vote_is_saved(tmp_path):
    X, y = payments()
    model = CostBoostClassifier(costs=COSTS, random_state=0, max_depth=2, start="costs", vote="min-cost").fit(X, y)
    save(model, tmp_path / "model")
    assert np.array_equal(load(tmp_path / "model").decision_function(X), model.decision_function(X))
