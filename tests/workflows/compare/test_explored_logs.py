"""Today's rule declines every late payer, although those with one late payment are good. A few were explored."""

import numpy as np
import pandas as pd
import pytest

from misclass import compare, evaluate
from tests.loans import ACTION_COSTS, ACTIONS, loans, paid

QUICK = {"methods": "min-risk-gbdt", "folds": 3, "repeats": 1, "effort": "low", "jobs": 1}
ROLES = {"taken": "taken", "propensity": "chance"}
COSTS = {actual: {action: row[action] for action in ("approve", "decline")} for actual, row in ACTION_COSTS.items()}


def applicants(n_rows, seed):
    X, y = loans(n_rows, seed)
    rng = np.random.default_rng([seed, 7])
    X["late"] = rng.choice([0, 1, 2], n_rows, p=[0.55, 0.3, 0.15])
    return X, y.mask((X.late == 2) & (rng.random(n_rows) < 0.6), "bad"), np.where(X.late > 0, "decline", "approve")


def log_of(X, y, usual, share, actions=("approve", "decline")):
    rng = np.random.default_rng(0)
    taken = np.where(rng.random(len(X)) < share, rng.choice(actions, len(X)), usual)
    chance = (1 - share) * (taken == usual) + share / len(actions)
    return X.assign(taken=taken, chance=chance, outcome=y.where(taken != "decline"))


PAST = applicants(8000, 0)
NEW, NEW_OUTCOMES, NEW_TODAY = applicants(30_000, 1)


def approved_by_lateness(result):
    return pd.Series(result.model.predict(NEW) != "decline").groupby(NEW.late).mean()


@pytest.mark.parametrize(("costs", "actions"), [(COSTS, ACTIONS[:2]), (ACTION_COSTS, ACTIONS)])
def test_explored_rows_lift_the_restriction_and_the_saving_comes_true(costs, actions):
    result = compare(log_of(*PAST, 0.3, actions), "outcome", costs, **ROLES, **QUICK)
    saved = paid(NEW, NEW_OUTCOMES, NEW_TODAY) - paid(NEW, NEW_OUTCOMES, result.model.predict(NEW))
    low, high = result.summary["saving"]["interval"]
    assert (result.summary["doubts"], result.summary["kept_actions"]) == ([], None)
    assert 0 < low < saved.mean() < high
    assert approved_by_lateness(result)[1] > 0.5 > approved_by_lateness(result)[2]


def test_the_explored_rows_also_stand_for_those_from_before_exploring_began():
    log = log_of(*PAST, np.where(np.arange(8000) < 4000, 0, 0.4))
    summary = compare(log, "outcome", COSTS, **ROLES, **QUICK).summary
    assert summary["kept_actions"] is None
    assert summary["current_actions"]["decline"] == pytest.approx(0.45, abs=0.03)


def test_rows_of_a_kind_that_is_never_explored_stay_declined():
    log = log_of(*PAST, np.where(PAST[0].late == 2, 0, 0.3))
    result = compare(log, "outcome", COSTS, audit="late", **ROLES, **QUICK)
    never_explored = result.summary["audit"][2]
    assert (never_explored["actions"]["decline"], never_explored["cost"]) == (1, None)
    assert approved_by_lateness(result)[1] > 0.5
    assert approved_by_lateness(result)[2] == 0


def test_a_handful_of_explored_rows_do_not_vouch_for_a_model_that_approves_the_bad():
    log = log_of(*PAST, 0.002)
    assert not compare(log[log.outcome.isna() | (log.late < 2)], "outcome", COSTS, **ROLES, **QUICK).summary[
        "worth_using"
    ]


def test_without_an_explored_outcome_the_restriction_stays():
    result = compare(log_of(*PAST, 0), "outcome", COSTS, **ROLES, **QUICK)
    assert approved_by_lateness(result)[[1, 2]].tolist() == [0, 0]
    assert "was explored" in result.summary["warnings"][0]


def test_evaluate_needs_the_explored_rows_and_then_prices_what_was_done():
    model = compare(*PAST[:2], COSTS, **QUICK).model
    decisions = model.decide(NEW, explore="20%", seed=0)
    log = NEW.assign(taken=decisions.prediction, chance=decisions.propensity)
    outcomes = NEW_OUTCOMES.where(log.taken == "approve")
    assert evaluate(model, log, outcomes, taken="taken").verdict == "unknown"

    summary = evaluate(model, log, outcomes, **ROLES).summary
    assert summary["verdict"] == "keep"
    assert summary["cost"] == pytest.approx(paid(NEW, NEW_OUTCOMES, log.taken).mean(), rel=0.04)
    assert summary["model_cost"] == pytest.approx(paid(NEW, NEW_OUTCOMES, model.predict(NEW)).mean(), rel=0.04)
