"""`never` and `require` as parameters of the estimators, checked on new rows."""

import io
import json
from functools import cache

import numpy as np
import pandas as pd
import pytest

from misclass import MisclassError, load, save
from misclass.decision.todays_rule import TodaysRule
from misclass.serving.answers import ServedModel, answer_request
from tests.helpers import light, succeeds
from tests.loans import ACTION_COSTS, ACTIONS, expected_costs, loans, sampled

pytestmark = pytest.mark.filterwarnings("ignore::misclass.MisclassWarning")

MINORS = "approve if age < 18"
TWO_ACTIONS = {"good": {"approve": 0, "decline": 1}, "bad": {"approve": 5, "decline": 0}}


def people(n_rows, seed=0):
    X, y = loans(n_rows, seed)
    age = np.random.default_rng(seed + 100).integers(10, 60, n_rows).astype(float)
    return X.assign(age=np.where(X.index % 50 == 0, np.nan, age)), y


X, y = people(4000)
NEW, NEW_Y = people(20_000, seed=1)
FEW = NEW.head(400)


def is_bound(rows):
    return ~(rows.age >= 18).to_numpy()


def fitted(costs=ACTION_COSTS, table=X, labels=y, method="min-risk-logistic", **params):
    return light(method, costs, **{"drop": "age"} | params).fit(table, labels)


@cache
def with_rule(limits=None):
    return fitted(never=MINORS, limits=limits)


# Hard rules


def test_a_row_gets_the_cheapest_action_that_is_allowed_and_the_rule_adds_no_cost():
    decided = with_rule().decide(FEW)
    costs = expected_costs(FEW, decided.probability_bad)
    np.testing.assert_allclose(decided[[f"cost_{action}" for action in ACTIONS]], costs)
    allowed = costs.assign(approve=costs.approve.mask(is_bound(FEW)))
    assert decided.prediction.tolist() == allowed.idxmin(axis=1).tolist() != costs.idxmin(axis=1).tolist()


@pytest.mark.parametrize(
    "arguments",
    [
        {},
        {"limits": ["review=5%", "decline=20%"]},
        {"limits": []},
        {"costs": TWO_ACTIONS},
        {"base_rates": {"bad": 0.001}},
        {"explore": "20%"},
        {"explore": "5%", "limits": "review=30%"},
    ],
    ids=str,
)
def test_a_rule_holds_in_every_way_of_deciding(arguments):
    is_approved = (with_rule("review=25%").decide(FEW, **arguments).prediction == "approve").to_numpy()
    assert is_approved.any()
    assert not is_approved[is_bound(FEW)].any()


@pytest.mark.parametrize("method", ["constant", "cost-blind", "hard-ensemble", "adac2", "scorecard"])
def test_a_rule_binds_other_methods_and_changes_no_other_row(method):
    free, bound = (fitted(None, X[:300], y[:300], method, never=never) for never in (None, "good if age < 18"))
    assert bound.predict(FEW).tolist() == np.where(is_bound(FEW), "bad", free.predict(FEW)).tolist()


def test_the_constant_is_chosen_on_the_rows_that_have_a_choice():
    costs = {"good": {"approve": 0, "decline": 1}, "bad": {"approve": 20, "decline": 0}}
    assert set(fitted(costs, method="constant").predict(FEW)) == {"decline"}
    answers = fitted(costs, method="constant", never="approve if risk > 0").predict(FEW)
    assert answers.tolist() == np.where(FEW.risk > 0, "decline", "approve").tolist()


def test_the_constant_falls_back_on_a_limited_action():
    model = fitted(TWO_ACTIONS, method="constant", never=MINORS, limits="decline=30%")
    assert model.predict(FEW).tolist() == np.where(is_bound(FEW), "decline", "approve").tolist()


def test_a_limit_is_priced_with_the_rows_that_a_rule_sends_to_it():
    assert (with_rule("review=25%").predict(NEW) == "review").mean() == pytest.approx(0.25, abs=0.02)


def test_a_propensity_counts_only_the_allowed_actions():
    decided = with_rule().decide(FEW, explore="30%", seed=0)
    is_usual = decided.prediction == with_rule().predict(FEW)
    np.testing.assert_allclose(decided.propensity, 0.7 * is_usual + 0.3 / np.where(is_bound(FEW), 2, 3))


def test_a_row_does_not_keep_an_action_of_today_that_is_forbidden():
    model = fitted(TWO_ACTIONS, never=MINORS)
    model.todays_rule_ = TodaysRule(("decline",), {"approve": 0.5}, "today")
    answers = model.predict(FEW.assign(today="approve"))
    assert answers.tolist() == np.where(is_bound(FEW), "decline", "approve").tolist()


def test_the_reason_is_the_rule_where_that_decided():
    rows = FEW.head(60)
    decided = with_rule().decide(rows, reasons=2)
    is_overruled = is_bound(rows) & (expected_costs(rows, decided.probability_bad).idxmin(axis=1) == "approve")
    assert is_overruled.any()
    assert (decided.reason_1 == f"never {MINORS}").tolist() == is_overruled.tolist()


def test_a_rule_binds_an_uplift_model():
    costs = {"good": {"call": 1, "wait": 0}, "bad": {"call": 101, "wait": 100}}
    taken = np.resize(["call", "wait"], len(X))
    model = light("uplift-risk", costs, never="call if age < 18", require="share(wait)>=60%", effort="low")
    is_called = model.fit(X, y.mask(taken == "call", "good"), taken=taken).predict(NEW) == "call"
    assert not is_called[is_bound(NEW)].any()
    assert is_called.mean() == pytest.approx(0.4, abs=0.03)


def test_a_dropped_column_is_read_as_in_training_in_a_file_a_request_and_a_single_row(tmp_path):
    def written(rows):
        return rows.assign(
            since=np.resize(["31/01/2024", "01/02/2024"], len(rows)),
            land=np.resize(["NA", "DE", "FR"], len(rows)),
            zip=np.resize([101, 202, 303, 404, 505], len(rows)),
        )

    never = "approve if since < 2024-02-01 and land != 'NA' or zip = '202'"
    table, rows = written(X[:300]), written(FEW[:30]).assign(risk=-3.0)
    model = fitted(
        TWO_ACTIONS, table, y[:300], never=never, drop=["since", "land", "zip"], types={"zip": "categorical"}
    )
    expected = np.where((rows.index % 2 == 0) & (rows.land != "NA") | (rows.zip == 202), "decline", "approve").tolist()
    save(model, tmp_path / "model")
    rows.to_csv(tmp_path / "rows.csv", index=False)

    outcome = succeeds("predict", tmp_path / "model", tmp_path / "rows.csv")
    assert pd.read_csv(io.StringIO(outcome.out)).prediction.tolist() == expected
    assert f"binds {expected.count('decline')} rows" in outcome.err
    loaded = load(tmp_path / "model")
    assert [loaded.predict(rows[index : index + 1])[0] for index in range(6)] == expected[:6]
    answer = answer_request(ServedModel(loaded, "v1"), "text/csv", rows.to_csv(index=False).encode()).body
    assert [row["prediction"] for row in json.loads(answer)["predictions"]] == expected


def test_the_pricing_rows_keep_no_value_of_a_rules_column_and_do_not_single_out_a_row():
    model = fitted(table=X.assign(age=np.where(X.index == 7, 11.0, 30.0)), never=MINORS, limits="review=5%")
    assert list(model.pricing_rows_.columns) == ["amount"]
    assert not model.pricing_rows_.binds.any()
    assert model.pricing_rows_._table is None


def test_rows_without_the_rules_column_are_refused():
    with pytest.raises(MisclassError, match=f"'age'.*{MINORS}"):
        with_rule().predict(FEW.drop(columns="age"))


def test_a_row_that_is_left_no_action_is_refused_with_its_rules():
    model = fitted(TWO_ACTIONS, never=[MINORS, "approve if risk > 9", "decline if amount > 9000"])
    with pytest.raises(MisclassError, match=f"row 0.*'{MINORS}' and 'decline if amount > 9000'"):
        model.predict(FEW.assign(amount=10_000))


def test_an_exact_limit_that_the_rules_overfill_is_refused():
    with pytest.raises(MisclassError, match=f"'decline=2%' together with the rule '{MINORS}'"):
        with_rule().decide(FEW, limits=["review=2%", "decline=2%"])


def test_new_costs_may_not_rename_a_forbidden_action():
    renamed = {"good": {"accept": 0, "decline": 1}, "bad": {"accept": 5, "decline": 0}}
    with pytest.raises(MisclassError, match="'accept' but not 'approve'"):
        with_rule().predict(FEW, costs=renamed)


@pytest.mark.parametrize("cost", [np.inf, "inf", "∞", "1 / (0 * amount)"])
def test_an_infinite_cost_points_to_rules(cost):
    with pytest.raises(MisclassError, match=r"To forbid an action.*never"):
        fitted({"good": {"bad": 1}, "bad": {"good": cost}})


# Requirements


def figures(answers):
    is_bad, is_approved = (NEW_Y == "bad").to_numpy(), answers == "approve"
    return {
        "share(approve)": is_approved.mean(),
        "recall(bad:decline)": (answers == "decline")[is_bad].mean(),
        "recall(good:decline)": (answers == "decline")[~is_bad].mean(),
        "precision(good:approve)": 1 - is_bad[is_approved].mean(),
    }


@pytest.mark.parametrize(
    ("figure", "sign", "level", "noise"),
    [
        ("share(approve)", ">=", 0.95, 0.015),
        ("recall(bad:decline)", ">=", 0.8, 0.05),
        ("recall(good:decline)", "<=", 0.02, 0.008),
        ("precision(good:approve)", ">=", 0.98, 0.006),
    ],
)
def test_new_rows_reach_a_requirement_that_binds_and_no_more(figure, sign, level, noise):
    model = fitted(TWO_ACTIONS, require=f"{figure}{sign}{level}")
    assert model.requirement_prices_ > 0
    assert figures(model.predict(NEW))[figure] == pytest.approx(level, abs=noise)


def test_a_requirement_is_met_at_the_base_rates():
    table, labels = people(20_000, seed=2)
    terms = {"require": "share(approve)>=95%", "base_rates": {"bad": (labels == "bad").mean()}}
    model = fitted(TWO_ACTIONS, table[sampled(labels)], labels[sampled(labels)], **terms)
    assert figures(model.predict(NEW))["share(approve)"] == pytest.approx(0.95, abs=0.015)


def test_a_method_without_calibrated_probabilities_reaches_it_too():
    model = fitted(None, method="cost-blind", require="recall(bad)>=70%")
    assert (model.predict(NEW)[NEW_Y == "bad"] == "bad").mean() == pytest.approx(0.7, abs=0.07)


@cache
def with_all_terms():
    return fitted(never=MINORS, limits="review=5%", require="share(approve)>=70%")


@pytest.mark.parametrize(
    "arguments",
    [
        {},
        {"costs": TWO_ACTIONS | {"bad": {"approve": 50, "decline": 0}}},
        {"limits": []},
        {"limits": "review=20%"},
        {"explore": "6%", "seed": 0},
    ],
    ids=str,
)
def test_a_requirement_is_priced_again_for_other_terms(arguments):
    answers = with_all_terms().decide(X, **arguments).prediction.to_numpy()
    assert (answers == "approve").mean() == pytest.approx(0.7, abs=0.01)
    assert not (answers == "approve")[is_bound(X)].any()


def test_exploring_that_no_price_makes_up_for_is_refused():
    with pytest.raises(MisclassError, match=r"cannot explore so many rows.*'review=5%'"):
        with_all_terms().decide(FEW, explore="80%")


def test_a_saved_model_keeps_its_requirements(tmp_path):
    save(with_all_terms(), tmp_path / "model")
    rates = {"bad": 0.2}
    expected = with_all_terms().decide(FEW, base_rates=rates)
    pd.testing.assert_frame_equal(load(tmp_path / "model").decide(FEW, base_rates=rates), expected)


@pytest.mark.parametrize(
    ("terms", "message"),
    [
        ({"never": "aprove if age < 18"}, "did you mean 'approve'"),
        ({"never": "approve if agee < 18"}, "did you mean 'age'"),
        ({"require": "share(aprove)>=90%"}, "did you mean 'approve'"),
        ({"require": "recall(badd:decline)>=90%"}, "did you mean 'bad'"),
        ({"require": "recall(bad)>=90%"}, r"Write recall\(bad:ACTION\)"),
        (
            {"require": ["share(approve)>=90%", "recall(bad:review)>=1%", "share(decline)>=20%"]},
            r"No model can meet the requirements 'share\(approve\)>=90%', 'share\(decline\)>=20%':",
        ),
        ({"require": "share(approve)>=90%", "never": MINORS}, f"together with the rule '{MINORS}'"),
        ({"require": "recall(bad:review)>=90%", "limits": "review=1%"}, "together with the limit 'review=1%'"),
    ],
)
def test_terms_that_do_not_fit_are_refused_before_any_training(terms, message, monkeypatch):
    monkeypatch.delattr("misclass.estimators.min_risk.MinimumRiskClassifier._learn")
    with pytest.raises(MisclassError, match=message):
        fitted(**terms)


def test_requirements_beyond_the_model_are_refused():
    with pytest.raises(MisclassError, match=r"This model cannot meet the requirements 'share"):
        fitted(require=["share(approve)>=88%", "recall(bad:decline)>=90%"])
