"""Today's rule declines every late payer, of whom most are bad. A hard rule then forbids declining members."""

import numpy as np
import pandas as pd
import pytest

from misclass import compare, evaluate

QUICK = {"methods": "min-risk-logistic", "folds": 2, "repeats": 1, "effort": "low", "jobs": 1}
COSTS = {"good": {"approve": 0, "decline": 100}, "bad": {"approve": 500, "decline": 0}}
MEMBERS = "decline if member = 'yes'"
LOG = {"taken": "taken", "propensity": "chance"}


def applicants(seed, n_rows=2000):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame({"x": rng.normal(size=n_rows), "late": rng.random(n_rows) < 0.3})
    X = X.assign(member=rng.choice(["yes", "no"], n_rows), today=np.where(X.late, "decline", "approve"))
    risk = np.where(X.late, 0.7, 1 / (1 + np.exp(2.2 - 1.3 * X.x)))
    return X, pd.Series(np.where(rng.random(n_rows) < risk, "bad", "good"))


PAST, PAST_y = applicants(0)
NEW, NEW_y = applicants(1)
IS_REOPENED = PAST.late & (PAST.member == "yes")


def compared(costs=COSTS, never=MEMBERS, is_seen=~PAST.late, **options):
    return compare(PAST, PAST_y.where(is_seen), costs, baseline="today", never=never, **QUICK, **options)


def paid(actions):
    return np.array([COSTS[label][action] for label, action in zip(NEW_y, actions, strict=True)])


def shares(actions):
    return pd.Series(actions).value_counts(normalize=True).to_dict()


def explored_log(model):
    decisions = model.decide(NEW, explore="20%", seed=0)
    log = NEW.assign(taken=decisions.prediction, chance=decisions.propensity)
    return log, NEW_y.where(log.taken == "approve")


@pytest.fixture(scope="module")
def result():
    return compared(audit="member", require="share(approve)>=75%")


def test_the_advice_is_withheld_and_the_rule_holds(result):
    [doubt] = result.summary["doubts"]
    assert (doubt["kind"], result.summary["worth_using"]) == ("hidden_outcomes", False)
    assert f"{MEMBERS!r} forbids today's action in {IS_REOPENED.sum()} rows" in doubt["text"]
    assert f"it loses {500 * IS_REOPENED.mean():.4g} per row" in doubt["text"]
    assert set(result.model.predict(NEW[NEW.member == "yes"])) == {"approve"}


def test_no_figure_gives_the_forbidden_action_but_those_of_todays_rule(result):
    summary, [required] = result.summary, result.summary["require"]
    assert shares(result.model.predict(PAST))["approve"] == pytest.approx(0.75, abs=0.01)
    assert summary["actions"]["approve"] == pytest.approx(0.75, abs=0.04)
    assert summary["current_actions"] == pytest.approx(shares(PAST.today))
    assert summary["kept_actions"] == pytest.approx({"decline": (PAST.late & ~IS_REOPENED).mean()})
    assert required["reached"] == pytest.approx(summary["actions"]["approve"])
    assert required["reached_today"] == pytest.approx(1 - PAST.late.mean())

    members = summary["audit"][1]
    assert members["actions"]["decline"] == 0
    assert members["current_actions"]["decline"] == pytest.approx(PAST.late[PAST.member == "yes"].mean())


def test_among_several_allowed_actions_the_saved_models_count():
    costs = {"good": COSTS["good"] | {"review": 20}, "bad": COSTS["bad"] | {"review": 200}}
    result = compared(costs, limits="review=10%")
    assert result.summary["actions"] == pytest.approx(shares(result.model.predict(PAST)), abs=0.012)
    assert any("prices of limits and requirements do not allow" in risk for risk in result.summary["risks"])


def test_accepting_the_doubt_keeps_the_other_declines_and_warns_of_the_saving(result):
    assert "hidden_outcomes:member" in result.summary["doubts"][0]["text"]
    accepted = compared(accept="hidden_outcomes:member")
    assert (len(accepted.summary["doubts"]), len(accepted.summary["accepted"])) == (0, 1)
    assert set(accepted.model.predict(NEW[NEW.late & (NEW.member == "no")])) == {"decline"}
    assert any("may cost more than today's rule" in warning for warning in accepted.summary["warnings"])


def test_a_rule_that_is_narrowed_raises_no_doubt():
    assert compared(never=f"{MEMBERS} and late = false").summary["doubts"] == []


def test_an_export_of_the_approved_raises_the_doubt_too():
    summary = compare(PAST[~PAST.late], PAST_y[~PAST.late], COSTS, baseline="today", never=MEMBERS, **QUICK).summary
    assert [doubt["column"] for doubt in summary["doubts"]] == ["member"]


def test_once_those_rows_have_outcomes_they_are_compared_like_the_others():
    result = compared(is_seen=~PAST.late | IS_REOPENED)
    low, high = result.summary["saving"]["interval"]
    assert result.summary["doubts"] == []
    assert low < (paid(NEW.today) - paid(result.model.predict(NEW))).mean() < high < 0
    assert set(result.model.predict(NEW[NEW.late & (NEW.member == "no")])) == {"decline"}


def test_evaluate_gives_no_verdict_without_their_outcomes(result):
    summary = evaluate(result.model, NEW, NEW_y.where(~NEW.late), audit="member").summary
    assert (summary["verdict"], summary["model_cost"], summary["rivals"]) == ("unknown", None, {})
    assert "member = " in summary["reasons"][0]
    assert summary["audit"][1]["actions"]["decline"] == 0


def test_evaluate_shows_the_loss_with_their_outcomes(result):
    is_decided = ~NEW.late | (NEW.member == "yes")
    summary = evaluate(result.model, NEW, NEW_y.where(is_decided), baseline="today").summary
    saved = paid(NEW.today) - paid(result.model.predict(NEW))
    assert summary["verdict"] == "retrain"
    assert summary["rivals"]["current"]["saving"] == pytest.approx(saved[is_decided].mean())


@pytest.mark.parametrize(("bound", "checks_promise"), [(2, True), (1, False)])
def test_rows_that_a_rule_bars_from_exploring_do_not_void_an_explored_log(bound, checks_promise):
    model = compared(never=f"approve if x > {bound}").model
    summary = evaluate(model, *explored_log(model), **LOG).summary
    low, high = summary["model_interval"]
    assert low < paid(model.predict(NEW))[~NEW.late & (NEW.x <= bound)].mean() < high
    assert (summary["promise"]["paid"] is not None) == checks_promise
    assert any(f"leave out {(~NEW.late & (NEW.x > bound)).sum()} rows" in note for note in summary["notes"])


def test_compare_says_that_barred_rows_do_not_show_what_the_baseline_costs():
    log, outcomes = explored_log(compared(never="approve if x > 2").model)
    result = compare(log, outcomes, COSTS, baseline="today", never="approve if x > 2", **LOG, **QUICK)
    assert set(result.model.predict(NEW[NEW.x > 2])) == {"decline"}
    assert result.summary["warnings"][0].startswith(f"In {(~NEW.late & (NEW.x > 2)).sum()} rows that could not be")
