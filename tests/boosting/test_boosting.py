from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy.special import xlogy
from sklearn.ensemble import AdaBoostClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.tree import DecisionTreeClassifier

from misclass import CostBoostClassifier, MisclassError
from misclass.boosting import trees
from misclass.boosting.rounds import draw
from misclass.boosting.rules import RULES
from tests.helpers import COSTS, payments, rows_of, three_classes

TREE = DecisionTreeClassifier(max_depth=2, min_samples_leaf=15, random_state=0)


def problem(seed=0, rows=300):
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(rows, 4))
    return x, np.where(x[:, 0] + x[:, 1] * x[:, 2] / 2 + rng.normal(size=rows) / 4 > 0.3, 1, -1)


def booster(rule, negative_cost, **params):
    return CostBoostClassifier(rule, costs={1: {-1: 1}, -1: {1: negative_cost}}, random_state=0, **params)


def plain_loop(rule, x, y, negative_cost, rounds):
    """The table of rules, row by row."""
    D, c, alphas, score = np.full(len(y), 1 / len(y)), np.where(y == 1, 1, negative_cost), [], 0
    for _ in range(rounds):
        h = DecisionTreeClassifier(max_depth=2, min_samples_leaf=15, random_state=0).fit(x, y, D).predict(x)
        m = y * h
        beta, k = np.where(m > 0, (1 - c) / 2, (1 + c) / 2), np.where((y == 1) & (m < 0), 1, negative_cost)
        r = {
            "adacost": sum(beta * D * m),
            "adac1": sum(c * D * m),
            "adac2": sum(c * D * m) / sum(c * D),
            "adac3": sum(c**2 * D * m) / sum(c * D),
        }.get(rule, sum(D * m))
        if r <= 1e-12:
            return (alphas, score) if alphas else ([1.0], h)
        a = np.log((1 + r) / (1 - r)) / 2
        D = D * {
            "adaboost": np.exp(-a * m),
            "adacost": np.exp(-a * beta * m),
            "csb1": k * np.exp(-m),
            "csb2": k * np.exp(-a * m),
            "adac1": np.exp(-a * c * m),
            "adac2": c * np.exp(-a * m),
            "adac3": c * np.exp(-a * c * m),
        }[rule]  # fmt: skip
        D, alphas, score = D / D.sum(), [*alphas, a], score + a * h
    return alphas, score


@pytest.mark.parametrize("negative_cost", [0.3, 0.8, 1.0])
@pytest.mark.parametrize("rule", RULES)
def test_each_rule_equals_a_plain_loop(rule, negative_cost):
    x, y = problem()
    model = booster(rule, negative_cost, estimator=TREE, resample=False, n_estimators=8).fit(x, y)
    alphas, score = plain_loop(rule, x, y, negative_cost, 8)
    np.testing.assert_allclose(model.estimator_weights_, alphas, rtol=1e-8)
    np.testing.assert_allclose(model.decision_function(x), score, atol=1e-8)
    assert (model.predict(x) == np.where(score >= 0, 1, -1)).all()


@pytest.mark.parametrize("estimator", [TREE, None])
def test_adaboost_equals_scikit_learns(estimator):
    x, y = problem(rows=200)
    tree = estimator or DecisionTreeClassifier(criterion="entropy", max_depth=1)
    theirs = AdaBoostClassifier(tree, n_estimators=15, random_state=0).fit(x, y)
    ours = booster("adaboost", 1, estimator=estimator, resample=False, n_estimators=15, max_depth=1, min_samples_leaf=1)
    np.testing.assert_allclose(ours.fit(x, y).estimator_weights_ * 2, theirs.estimator_weights_, rtol=1e-6)
    assert np.array_equal(list(ours.staged_predict(x)), list(theirs.staged_predict(x)))


@pytest.mark.parametrize("resample", [True, False])
def test_identities_at_equal_costs(resample):
    x, y = problem()
    alphas = {
        rule: list(booster(rule, 1, resample=resample, max_depth=3).fit(x, y).estimator_weights_) for rule in RULES
    }
    assert [rule for rule in RULES if alphas[rule] != alphas["adaboost"]] == ["adacost", "csb1"]


def entropy(side, y, weight):
    cells = np.array([[weight[(side == s) & (y == k)].sum() for k in (0, 1)] for s in (0, 1)])
    return xlogy(cells.sum(axis=1), cells.sum(axis=1)).sum() - xlogy(cells, cells).sum()


def every_split(X):
    for name, column in X.items():
        if name == "kind":
            values = column.fillna("missing")
            yield from (values.isin(s).to_numpy() for n in range(1, 5) for s in combinations(set(values), n))
        else:
            for threshold in [-np.inf, *column.dropna().unique()]:
                yield from ((column > threshold).to_numpy(), ~(column <= threshold).to_numpy())


@pytest.mark.parametrize("counted", [True, False])
@pytest.mark.parametrize("seed", range(6))
def test_every_node_has_the_best_split_of_an_exhaustive_search(seed, counted):
    rng, size = np.random.default_rng(seed), 90
    X = pd.DataFrame(
        {"few": rng.integers(5, size=size), "many": rng.normal(size=size), "gaps": rng.integers(40, size=size)}
    )
    X = X.assign(gaps=X.gaps.mask(rng.random(size) < 0.2), kind=rng.choice(["p", "q", "r", "s", None], size))
    y = (rng.random(size) < 0.2 + 0.3 * X.kind.isin(["p", "s"]) + 0.3 * X.gaps.isna()).to_numpy(np.uint8)
    weight = rng.integers(3, size=size).astype(float) if counted else rng.dirichlet(np.ones(size))
    rows, copies, splits = rows_of(X, y), weight if counted else np.ones(size), list(every_split(X))
    learner = trees.TreeLearner(rows, y, None, 2, counted)
    (tree, votes), bins = learner(weight), learner.inputs.of(rows.x)

    def check(node, here):
        w, n = weight * here, copies * here
        least = min([entropy(s, y, w) for s in splits if min(n[s].sum(), n[~s].sum()) >= 2], default=np.inf)
        column, child, vote, *words = tree[node].tolist()
        if child == node:
            assert least >= entropy(np.zeros(size), y, w) - 1e-7
            assert vote == (w @ y >= w @ (1 - y))
            assert (votes[here] == vote).all()
            return
        right = np.array([words[place // 64] >> place % 64 & 1 for place in bins[:, column].tolist()], bool)
        assert entropy(right, y, w) == pytest.approx(least, abs=1e-7)
        check(child, here & ~right)
        check(child + 1, here & right)

    check(0, np.ones(size, bool))
    assert len(tree) > 9


def test_a_column_with_more_values_than_bins_is_cut_evenly():
    x = np.random.default_rng(0).lognormal(size=(5100, 1))
    rows = rows_of(x, np.arange(5100) % 2)
    bins = trees.TreeLearner(rows, rows.y, 1, 1, True).inputs.of(x)[:, 0]
    assert set(np.bincount(bins)) == {20}
    assert (np.diff(bins[x[:, 0].argsort()].astype(int)) >= 0).all()


def test_resampling_draws_from_the_weights():
    weights, rng = np.array([0.5, 0.0, 0.1, 0.4]), np.random.default_rng(0)
    counts = np.array([draw(weights, rng) for _ in range(5000)])
    assert (counts.sum(axis=1) == 4).all()
    np.testing.assert_allclose(counts.mean(axis=0), 4 * weights, atol=0.05)
    np.testing.assert_allclose(counts.var(axis=0), 4 * weights * (1 - weights), atol=0.06)


def test_degenerate_rounds_stop_with_their_reason():
    x, y = problem()
    first = booster("adacost", 1).fit(x, y)
    assert (first.stop_reason_, len(first.estimators_)) == ("no-edge-first", 1)
    assert "first round" in first.stop_message_
    perfect = booster("adac2", 0.5, resample=False).fit(y[:, None], y)
    assert perfect.stop_reason_ == "faultless"
    assert perfect.estimator_weights_ == pytest.approx([np.arctanh(1 - 1e-10)])
    useless = booster("adaboost", 1, resample=False).fit(np.zeros((len(y), 1)), y)
    assert (useless.stop_reason_, len(useless.estimators_)) == ("no-edge", 1)


def test_a_tied_vote_goes_to_the_costlier_class():
    for costly, cheap in ("ab", "ba"):
        model = CostBoostClassifier(costs={costly: {cheap: 2}, cheap: {costly: 1}}).fit([[0], [1]] * 9, ["a", "b"] * 9)
        always = [np.array([[0, 0, vote, 0, 0, 0, 0]]) for vote in (0, 1)]
        model.model_.members, model.model_.alphas = always, np.array([0.3, 0.3])
        assert model.predict([[0]])[0] == model.positive_class_ == costly


def test_any_classifier_can_be_the_learner_even_when_a_sample_has_one_class():
    X, y = payments()
    X = X[["risk", "channel"]]
    extreme = {"legit": {"fraud": 1}, "fraud": {"legit": 1e6}}
    model = CostBoostClassifier(costs=extreme, estimator=KNeighborsClassifier(3), random_state=0).fit(X, y)
    assert 1 in model.estimators_
    assert (model.predict(X) == "fraud").mean() > 0.9
    with pytest.raises(MisclassError, match="resample=True"):
        model.set_params(resample=False).fit(X, y)


def test_more_classes_are_pointed_to_other_methods():
    with pytest.raises(MisclassError, match=r"3 classes.*auto.*gbse"):
        CostBoostClassifier().fit(*three_classes())


def test_inner_cross_validation_finds_a_cheaper_negative_cost():
    (X, y), (new, truth) = payments(1500), payments(4000, seed=1)

    def cost(negative_cost):
        model = CostBoostClassifier(costs=COSTS, max_depth=2, negative_cost=negative_cost, random_state=0).fit(X, y)
        return np.where(truth == "fraud", 5, 1) @ (model.predict(new) != truth)

    assert cost("cv") < 0.9 * min(cost(None), cost(1.0))
