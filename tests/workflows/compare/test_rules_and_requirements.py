"""Hard rules and requirements in a comparison, and then in `evaluate` and against a champion."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from misclass import MisclassError, compare, evaluate
from misclass.workflows.champion.duel import find_breach
from tests.helpers import light
from tests.loans import loans

pytestmark = pytest.mark.filterwarnings("ignore::misclass.MisclassWarning")

COSTS = {"good": {"approve": 0, "decline": 1}, "bad": {"approve": 5, "decline": 0}}
MINORS = "approve if age < 18"
RECALL = "recall(bad:decline)>=80%"


def applicants(n_rows, seed=0):
    X, y = loans(n_rows, seed)
    return X.assign(age=15 + X.index % 30, outcome=y, today=np.where(X.risk > 1.1, "decline", "approve"))


TABLE = applicants(2500)


def compared(table=TABLE, costs=COSTS, methods="min-risk-logistic", **options):
    options = {"baseline": "today", "drop": "age", "folds": 3, "volume": 10_000} | options
    return compare(table, "outcome", costs, methods=methods, effort="low", jobs=1, track=False, **options)


@cache
def with_terms():
    return compared(never=MINORS, require=[RECALL, "share(approve)>=30%"])


def paid(answers, outcomes):
    return np.where(answers == "approve", 5 * (outcomes == "bad"), outcomes == "good")


def test_a_rule_binds_every_method_and_the_constant_but_not_todays_rule():
    validation = with_terms().evidence.validation
    is_minor = TABLE.age.to_numpy()[validation.tested.rows] < 18
    approve_minors = [name for name in validation.mean_costs.index if (validation.answers(name)[is_minor] == 0).any()]
    assert approve_minors == ["current"]


def test_the_report_counts_the_rows_that_a_rule_binds_and_those_in_which_todays_rule_breaks_it():
    summary, minors = with_terms().summary, TABLE[TABLE.age < 18]
    n_broken = (minors.today == "approve").sum()
    assert summary["never"] == [{"rule": MINORS, "rows": len(minors), "broken_today": n_broken}]
    assert any(f"Today's rule breaks it in {n_broken} rows" in line for line in summary["rule"])


def test_the_report_gives_what_the_test_rows_reached():
    comparison = with_terms()
    validation, (recall, _) = comparison.evidence.validation, comparison.summary["require"]
    is_bad = TABLE.outcome.to_numpy()[validation.judged.rows] == "bad"
    assert recall["reached"] == pytest.approx((validation.judged_answers()[is_bad] == 1).mean())
    assert recall["reached_today"] == pytest.approx((TABLE.today[TABLE.outcome == "bad"] == "decline").mean())
    low, high = recall["interval"]
    assert low < 0.8 < high
    assert (high - low) / 2 == pytest.approx(2 * np.sqrt(0.8 * 0.2 / is_bad.sum()), rel=0.35)


def test_a_requirement_costs_what_new_rows_save_without_it():
    recall, share = with_terms().summary["require"]
    new = applicants(40_000, seed=1)
    free = light("min-risk-logistic", COSTS, never=MINORS, drop=["age", "today"])
    free.fit(TABLE.drop(columns="outcome"), TABLE.outcome)
    costs = [paid(model.predict(new), new.outcome).mean() for model in (with_terms().model, free)]
    low, high = recall["cost_interval_per_year"]
    assert low < 10_000 * (costs[0] - costs[1]) < high
    assert recall["cost_per_year"] == 10_000 * recall["cost_per_row"] > 0
    assert share["cost_per_year"] == 0


def test_a_constant_that_misses_the_requirements_cannot_win_and_no_rival_that_breaks_them_is_advised():
    comparison = with_terms()
    assert comparison.evidence.validation.mean_costs.index[0] == "current"
    assert "cannot win" in comparison.summary["remarks"]["constant"]
    assert "constant" not in [comparison.winner, *comparison.summary["tied_with_winner"]]
    assert b"Check the rules." in comparison.files()["report.html"]


def test_a_clear_winner_is_not_said_to_beat_a_constant_that_cannot_win(monkeypatch):
    comparison = with_terms()
    monkeypatch.setattr(type(comparison.evidence), "tied", [])
    monkeypatch.setattr(type(comparison.evidence), "todays_rule_is_best", False)
    assert comparison.verdict.endswith("less than every other method that meets the requirements.")


def test_evaluate_holds_the_model_and_the_constant_to_the_rule():
    new = applicants(600, seed=2)
    model = light("min-risk-logistic", COSTS, never=MINORS, drop=["age", "today"])
    model.fit(TABLE.drop(columns="outcome"), TABLE.outcome)
    performance = evaluate(model, new, "outcome").performance
    constant = paid(np.where(new.age < 18, "decline", "approve"), new.outcome).mean()
    assert performance.cost.value == pytest.approx(paid(model.predict(new), new.outcome).mean())
    assert performance.rivals["constant"].cost == pytest.approx(constant)


def test_evaluate_has_no_constant_rival_that_misses_the_requirements():
    assert "constant" not in evaluate(with_terms().model, applicants(600, seed=2), "outcome").performance.rivals


def test_a_champion_may_not_stay_if_it_lacks_a_rule_or_misses_a_requirement():
    case, rows = with_terms().evidence.case, np.arange(len(TABLE))
    champion = light("min-risk-logistic", COSTS, never="approve IF age<18", drop=["age", "today"])
    champion.fit(case.data.X, case.data.y)
    assert find_breach(champion, replace(case, requirements=()), rows) is None
    assert f"misses today's requirement {RECALL!r}" in find_breach(champion, case, rows)
    champion.never_ = ()
    assert f"lacks today's rule {MINORS!r}" in find_breach(champion, case, rows)


def test_a_rule_binds_a_users_estimators_on_the_tables_own_values():
    table = TABLE.head(400).drop(columns="today")
    methods = {
        "bare": LogisticRegression(),
        "scaled": make_pipeline(StandardScaler(), light("min-risk-logistic")),
        "with its own": light("min-risk-logistic", never="bad if age > 99"),
    }
    options = {"baseline": None, "drop": [], "folds": 2, "repeats": 1}
    validation = compared(table, None, methods, never="good if age < 18", **options).evidence.validation
    is_minor = table.age.to_numpy()[validation.tested.rows] < 18
    for name in methods:
        is_good = validation.case.actions[validation.answers(name)] == "good"
        assert not is_good[is_minor].any(), name
        assert is_good[~is_minor].mean() > 0.8, name


def test_requirements_that_no_method_meets_are_refused():
    with pytest.raises(MisclassError, match=r"No method meets the requirements\. With min-risk-logistic"):
        compared(TABLE.head(600), require=["share(approve)>=88%", "recall(bad:decline)>=95%"], folds=2, repeats=1)
