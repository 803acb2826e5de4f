import numpy as np
import pytest
from sklearn.ensemble import AdaBoostClassifier
from sklearn.tree import DecisionTreeClassifier

from misclass.engines.boosting.rules import RULES
from tests.engines.boosting.helpers import booster, noisy_problem, small_tree


def boost_by_a_plain_loop(rule, x, y, negative_cost, rounds, start="uniform"):
    """The alphas and each row's score, from the table of rules and in its symbols."""
    c = np.where(y == 1, 1, negative_cost)
    D = c / c.sum() if start == "costs" else np.full(len(y), 1 / len(y))
    alphas = []
    score = np.zeros(len(y))

    for _ in range(rounds):
        h = small_tree().fit(x, y, D).predict(x)
        m = y * h
        beta = np.where(m > 0, (1 - c) / 2, (1 + c) / 2)
        k = np.where((y == 1) & (m < 0), 1, negative_cost)

        r = {
            "adaboost": sum(D * m),
            "adacost": sum(beta * D * m),
            "csb1": sum(D * m),
            "csb2": sum(D * m),
            "adac1": sum(c * D * m),
            "adac2": sum(c * D * m) / sum(c * D),
            "adac3": sum(c**2 * D * m) / sum(c * D),
        }[rule]
        if r <= 1e-12:
            return (alphas, score) if alphas else ([1.0], h)

        alpha = np.log((1 + r) / (1 - r)) / 2
        alphas.append(alpha)
        score += alpha * h

        D *= {
            "adaboost": np.exp(-alpha * m),
            "adacost": np.exp(-alpha * beta * m),
            "csb1": k * np.exp(-m),
            "csb2": k * np.exp(-alpha * m),
            "adac1": np.exp(-alpha * c * m),
            "adac2": c * np.exp(-alpha * m),
            "adac3": c * np.exp(-alpha * c * m),
        }[rule]
        D /= D.sum()
    return alphas, score


@pytest.mark.parametrize("negative_cost", [0.3, 0.8, 1.0])
@pytest.mark.parametrize("rule", RULES)
def test_each_rule_equals_a_plain_loop(rule, negative_cost):
    x, y = noisy_problem()
    model = booster(rule, negative_cost, estimator=small_tree(), resample=False, n_estimators=8).fit(x, y)

    alphas, score = boost_by_a_plain_loop(rule, x, y, negative_cost, rounds=8)
    np.testing.assert_allclose(model.estimator_weights_, alphas, rtol=1e-8)
    np.testing.assert_allclose(model.decision_function(x), score, atol=1e-8)
    assert (model.predict(x) == np.where(score >= 0, 1, -1)).all()


@pytest.mark.parametrize("rule", RULES)
def test_a_start_from_the_costs_equals_a_plain_loop(rule):
    x, y = noisy_problem()
    model = booster(rule, 0.3, estimator=small_tree(), resample=False, n_estimators=8, start="costs").fit(x, y)

    _, score = boost_by_a_plain_loop(rule, x, y, 0.3, rounds=8, start="costs")
    np.testing.assert_allclose(model.decision_function(x), score, atol=1e-8)


@pytest.mark.parametrize("positive", [1, -1])
@pytest.mark.parametrize("rule", ["adaboost", "csb2"])
def test_the_min_cost_vote_weighs_each_classs_alphas_by_its_cost(rule, positive):
    x, y = noisy_problem()
    costs = {positive: {-positive: 1}, -positive: {positive: 0.3}}
    model = booster(rule, 0.3, estimator=small_tree(), vote="min-cost").set_params(costs=costs).fit(x, y)

    votes_for_positive = np.array([member.predict(x) for member in model.estimators_])
    for_positive = model.estimator_weights_ @ votes_for_positive
    for_negative = 0.3 * (model.estimator_weights_ @ (1 - votes_for_positive))
    answers = np.where(for_positive > for_negative, positive, -positive)

    assert (answers != np.where(0.3 * for_positive > for_negative, positive, -positive)).any()
    assert (model.predict(x) == answers).all()
    assert (list(model.staged_predict(x))[-1] == answers).all()
    np.testing.assert_allclose(model.decision_function(x), positive * (for_positive - for_negative), atol=1e-9)
    np.testing.assert_allclose(
        model.predict_proba(x)[:, int(positive == 1)], for_positive / (for_positive + for_negative), atol=1e-9
    )


@pytest.mark.parametrize(
    ("our_learner", "their_learner"),
    [(small_tree(), small_tree()), (None, DecisionTreeClassifier(criterion="entropy", max_depth=1))],
    ids=["foreign tree", "built-in stump"],
)
def test_adaboost_equals_scikit_learns(our_learner, their_learner):
    x, y = noisy_problem(n_rows=200)
    ours = booster(
        "adaboost", 1, estimator=our_learner, resample=False, n_estimators=15, max_depth=1, min_samples_leaf=1
    ).fit(x, y)
    theirs = AdaBoostClassifier(their_learner, n_estimators=15, random_state=0).fit(x, y)

    np.testing.assert_allclose(ours.estimator_weights_ * 2, theirs.estimator_weights_, rtol=1e-6)
    assert np.array_equal(list(ours.staged_predict(x)), list(theirs.staged_predict(x)))


@pytest.mark.parametrize("resample", [True, False])
def test_at_equal_costs_only_adacost_and_csb1_differ_from_adaboost(resample):
    def alphas_of(rule):
        return list(booster(rule, 1, resample=resample, max_depth=3).fit(*noisy_problem()).estimator_weights_)

    adaboosts_alphas = alphas_of("adaboost")
    assert [rule for rule in RULES if alphas_of(rule) != adaboosts_alphas] == ["adacost", "csb1"]
