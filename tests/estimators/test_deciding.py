"""Actions, limits and base rates, through the estimators."""

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import linprog
from scipy.special import expit
from sklearn.base import clone
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.tree import DecisionTreeClassifier

from misclass import Limit, MinimumRiskClassifier, MisclassError, MisclassWarning, load, save
from misclass.decision.choosing import Rule
from misclass.estimators.registry import METHODS
from tests.helpers import COSTS, light, payments
from tests.loans import ACTION_COSTS, ACTIONS, expected_costs, loans, sampled

X, y = loans(3000)
NEW, _ = loans(4000, seed=1)
REVIEWS = Limit("review", share=0.05)


@pytest.fixture(scope="module")
def model():
    return light("min-risk-logistic", ACTION_COSTS).fit(X, y)


@pytest.fixture(scope="module")
def limited():
    return light("min-risk-logistic", ACTION_COSTS, limits=[REVIEWS]).fit(X, y)


def share_of(action, answers):
    return np.mean(np.asarray(answers) == action)


def test_decide_gives_the_cheapest_action_with_its_figures(model):
    new = NEW.set_axis(NEW.index + 7)
    table = model.decide(new)
    costs = expected_costs(new, table.probability_bad)
    assert list(model.actions_) == ACTIONS
    assert list(table) == [
        *["prediction", "expected_cost", "probability_bad", "probability_good"],
        *["cost_approve", "cost_decline", "cost_review", "gain"],
    ]
    assert table.index.equals(new.index)
    assert list(table.prediction) == list(costs.idxmin(axis=1)) == list(model.predict(new))
    assert set(table.prediction) == set(ACTIONS)
    np.testing.assert_allclose(table.filter(like="cost_"), costs)
    np.testing.assert_allclose(model.expected_costs(new), costs)
    least, next_least, _ = np.sort(costs, axis=1).T
    np.testing.assert_allclose(table[["expected_cost", "gain"]].T, [least, next_least - least], atol=1e-9)


def test_the_classes_and_one_more_action():
    costs = {0: {1: 1, "ask": 0.3}, 1: {0: 1, "ask": 0.3}}
    model = light("min-risk-logistic", costs).fit(X, (X.risk + X.noise > 0).astype(int).to_numpy())
    likelier = model.predict_proba(NEW[["risk", "amount", "noise"]] / 50)
    expected = [int(p.argmax()) if p.max() > 0.7 else "ask" for p in likelier]
    assert list(model.predict(NEW[["risk", "amount", "noise"]] / 50)) == expected
    assert list(model.actions_) == [0, 1, "ask"]
    assert set(expected) == {0, 1, "ask"}


@pytest.mark.parametrize("name", METHODS)
def test_a_method_takes_other_actions_or_says_that_it_cannot(name):
    unfitted = light(name, ACTION_COSTS)
    if METHODS[name].rule in (Rule.TRAINED, Rule.MOVED):
        with pytest.raises(MisclassError, match=r"only answer with classes.*'approve'.*Use auto"):
            unfitted.fit(X.head(300), y.head(300))
        return
    table = unfitted.fit(X.head(300), y.head(300)).decide(NEW)
    if METHODS[name].rule is Rule.BLIND:
        assert list(table.prediction) == list(np.where(table.probability_bad >= 0.5, "decline", "approve"))
    elif name != "constant":
        assert list(table.prediction) == list(expected_costs(NEW, table.probability_bad).idxmin(axis=1))
    with pytest.raises(MisclassError, match="cost_scorer"):
        unfitted.score(X, y)


def test_a_model_of_classes_takes_actions_later_in_any_order(model):
    turned = {actual: dict(reversed(row.items())) for actual, row in ACTION_COSTS.items()}
    assert list(light("min-risk-logistic").fit(X, y).predict(NEW, costs=turned)) == list(model.predict(NEW))
    turned["good"]["review"] = 9
    assert (model.expected_costs(NEW, turned)[:, 0] == model.expected_costs(NEW)[:, 0]).all()


def test_several_limits_are_never_exceeded_and_cost_what_a_linear_program_does(model):
    new = NEW.head(600)
    limits = [Limit("review", count=25), Limit("decline", budget=3000, spend="0.05 * amount")]
    table = model.decide(new, limits=limits)
    spend = 0.05 * new.amount.to_numpy()
    assert (table.prediction == "review").sum() == 25
    assert 2700 < spend[table.prediction == "decline"].sum() <= 3000
    assert (table.gain < 0).any()

    costs = model.expected_costs(new)
    uses = [np.outer(np.ones(600), [0, 0, 1]).ravel(), np.outer(spend, [0, 1, 0]).ravel()]
    bound = linprog(costs.ravel(), uses, [25, 3000], np.kron(np.eye(600), np.ones(3)), np.ones(600)).fun
    assert bound - 1e-6 <= table.expected_cost.sum() <= 1.01 * bound


def test_a_stored_limit_holds_on_average(model, limited):
    assert share_of("review", model.predict(NEW)) > 0.3
    assert share_of("review", limited.predict(NEW)) == pytest.approx(0.05, rel=0.2)


def test_under_a_stored_limit_each_row_is_decided_alone(limited):
    assert [limited.predict(NEW.iloc[[row]])[0] for row in range(60)] == list(limited.predict(NEW)[:60])


def test_expected_costs_leave_out_the_price_of_a_limit(model, limited):
    assert (limited.expected_costs(NEW) == model.expected_costs(NEW)).all()


def test_a_stored_limit_is_saved_with_the_model(limited):
    answers = limited.predict(NEW)
    save(limited, "model")
    assert list(load("model").predict(NEW)) == list(answers)
    assert load("model").limits == [REVIEWS]


def test_a_given_limit_replaces_the_stored_one_on_its_action_alone(model, limited):
    assert share_of("review", limited.decide(NEW, limits="review=10%").prediction) == 0.1
    assert share_of("review", limited.decide(NEW, limits="decline=1%").prediction) == 0.05
    assert list(limited.decide(NEW, limits=[]).prediction) == list(model.predict(NEW))


def test_stored_limits_are_priced_again_for_new_costs_and_base_rates(limited):
    in_cents = {actual: {name: f"100 * ({cost})" for name, cost in row.items()} for actual, row in ACTION_COSTS.items()}
    assert list(limited.predict(NEW, costs=in_cents)) == list(limited.predict(NEW))
    refitted = clone(limited).set_params(base_rates={"bad": 0.3}).fit(X, y)
    assert limited.decide(NEW, base_rates={"bad": 0.3}).equals(refitted.decide(NEW))
    with pytest.raises(MisclassError, match="priced without 'noise'"):
        limited.predict(NEW, costs=ACTION_COSTS | {"good": {"approve": "noise", "decline": 1, "review": 1}})


@pytest.mark.parametrize("name", ["auto", "cost-blind", "threshold-moving", "hard-ensemble", "adac2", "adamec"])
def test_a_limit_binds_every_kind_of_method(name):
    (table, labels), (new, _) = payments(900), payments(2000, seed=1)
    model = light(name, COSTS, limits=[Limit("fraud", share=0.15)]).fit(table, labels)
    assert share_of("fraud", model.predict(new)) < 0.2
    assert share_of("fraud", model.decide(new, limits="fraud=100").prediction) == 0.05


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("estimator", ["logistic", DecisionTreeClassifier(max_depth=2)])
def test_a_block_of_equal_rows_that_does_not_fit_never_slips_under_the_price(estimator, seed):
    grades = pd.DataFrame({"grade": pd.qcut(X.risk, 4, labels=list("ABCD"))})
    costs = {"good": {"bad": 1}, "bad": {"good": 30}}

    def flagged(limit):
        model = MinimumRiskClassifier(estimator, costs=costs, limits=limit, random_state=seed).fit(grades, y)
        return share_of("bad", model.predict(grades))

    assert (flagged("bad=15%"), flagged("bad=40%")) == (0, 0.25)


def test_a_forest_that_knows_its_rows_by_heart_is_priced_out_of_fold():
    model = MinimumRiskClassifier(ExtraTreesClassifier(40), costs=ACTION_COSTS, limits=[REVIEWS], random_state=0)
    assert share_of("review", model.fit(X, y).predict(NEW)) == pytest.approx(0.05, rel=0.3)


def test_a_limit_of_zero_needs_no_rows_and_one_on_an_action_that_is_gone_is_dropped(model, limited):
    without_review = {actual: {name: row[name] for name in ACTIONS[:2]} for actual, row in ACTION_COSTS.items()}
    expected = list(model.predict(NEW, costs=without_review))
    assert list(limited.predict(NEW, costs=without_review)) == expected
    assert list(clone(model).set_params(limits="review=0").fit(X, y).predict(NEW)) == expected


def test_a_frozen_model_must_be_calibrated_to_take_base_rates():
    frozen = FrozenEstimator(LogisticRegression().fit(X[["risk"]], y))
    model = MinimumRiskClassifier(frozen, base_rates={"bad": np.mean(y == "bad")})
    export = (X[["risk"]][sampled(y)], y[sampled(y)])
    with pytest.raises(MisclassError, match="Add calibration"):
        model.fit(*export)
    probabilities = model.set_params(calibration="sigmoid").fit(*export).predict_proba(NEW[["risk"]])
    assert probabilities[:, 0].mean() == pytest.approx(np.mean(y == "bad"), rel=0.25)


def test_the_constant_is_the_cheapest_action_that_all_rows_may_get():
    def answers(limit):
        model = light("constant", ACTION_COSTS, limits=limit).fit(X, y)
        return set(model.predict(NEW))

    by_cost = list(expected_costs(X, y == "bad").mean().sort_values().index)
    assert by_cost[0] == "review"
    assert answers("review=100%") == {"review"}
    assert answers("review=99%") == answers("review=1000/1000:0.001 * amount") == {by_cost[1]}


def test_in_a_batch_the_constant_fills_a_limit_with_the_rows_that_gain_most():
    decided = light("constant", ACTION_COSTS).fit(X, y).decide(NEW[:100], limits="review=10")

    without_review = decided[["cost_approve", "cost_decline"]].min(axis=1)
    best_savings = (without_review - decided.cost_review).nlargest(10)
    assert (decided.prediction == "review").sum() == 10
    assert decided.expected_cost.sum() == pytest.approx(without_review.sum() - best_savings.sum())


@pytest.mark.parametrize("estimator", ["logistic", LogisticRegression()])
def test_base_rates_undo_the_sampling_in_probabilities_and_in_prices(estimator):
    table, labels = loans(20_000)
    export = sampled(labels)
    base_rates = {"bad": np.mean(labels == "bad")}
    model = MinimumRiskClassifier(estimator, costs=ACTION_COSTS, drop="amount", limits=[REVIEWS], base_rates=base_rates)
    decided = model.set_params(random_state=0).fit(table[export], labels[export]).decide(NEW)
    assert np.abs(decided.probability_bad - expit(1.5 * NEW.risk - 3.2)).mean() < 0.012
    assert share_of("review", decided.prediction) == pytest.approx(0.05, rel=0.2)


def test_a_method_that_is_trained_on_the_costs_gets_the_base_rates_as_weights():
    table, labels = payments()
    weight = np.where(labels == "fraud", 0.1 / np.mean(labels == "fraud"), 0.9 / np.mean(labels == "legit"))
    model = light("rescale", COSTS, base_rates={"fraud": 0.1}).fit(table, labels)
    weighted = light("rescale", COSTS).fit(table, labels, weight)
    np.testing.assert_allclose(model.predict_proba(table), weighted.predict_proba(table), atol=1e-6)
    with pytest.raises(MisclassError, match="needs a refit for these base rates"):
        model.decide(table, base_rates={"fraud": 0.2})


def test_refunds_are_warned_of_when_fitting_and_when_deciding(model):
    refunds = X.assign(amount=X.amount.mask(X.index < 3, -500))
    for use in (model.predict, model.decide, lambda rows: light("constant", ACTION_COSTS).fit(rows, y)):
        with pytest.warns(MisclassWarning, match="In 3 rows.*'amount'"):
            use(refunds)


@pytest.mark.parametrize(
    ("limits", "message"),
    [
        (["reveiw=3%"], "unknown action 'reveiw' .did you mean 'review'"),
        (["approve=50%", "decline=10%", "review=3%"], "cannot all hold.*leave one action without"),
        ([0.03], "takes a list such as"),
    ],
)
def test_bad_limits_are_refused_when_fitting_and_when_deciding(model, limits, message):
    with pytest.raises(MisclassError, match=message):
        model.decide(NEW, limits=limits)
    with pytest.raises(MisclassError, match=message):
        clone(model).set_params(limits=limits).fit(X, y)


def test_a_price_needs_to_know_for_how_many_rows_a_count_is(model):
    with pytest.raises(MisclassError, match="review=200/5000"):
        clone(model).set_params(limits="review=200").fit(X, y)


def test_no_rows_get_no_actions(limited):
    assert limited.decide(NEW.head(0)).shape == limited.decide(NEW.head(0), limits="review=1").shape == (0, 8)
    assert isinstance(limited.decide(NEW.head(1).to_numpy()), pd.DataFrame)


def test_a_torch_module_has_the_base_rates_too():
    model = light("bp", base_rates={"bad": 0.01}, epochs=5).fit(X, y)
    module = model.to_torch()
    np.testing.assert_allclose(module(module.encode(NEW)).detach(), model.predict_proba(NEW), atol=1e-6)
