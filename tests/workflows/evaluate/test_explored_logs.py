"""A lender whose declined loans have no outcome, and who explores. The truth is worked out from all outcomes."""

import numpy as np
import pandas as pd
import pytest

from misclass import compare, evaluate
from misclass.workflows.evaluate.inputs import NoNewRowsError
from misclass.workflows.log_join.columns import LOGGED_ACTION, OWN_ACTION, PLANNED_ACTION
from tests.loans import ACTIONS, loans, paid
from tests.workflows.evaluate.test_departures import evaluate_log
from tests.workflows.evaluate.test_evaluate import with_promise

pytestmark = pytest.mark.filterwarnings("ignore::misclass.errors.MisclassWarning")

COSTS = {
    "good": {"approve": 0, "decline": "0.05 * amount", "review": 5000},
    "bad": {"approve": "0.75 * amount", "decline": 0, "review": 5000},
}
X, y = loans(6000, seed=3)
N_OLD = 2000


def decided(own, outcomes=y, overridden=0.0):
    """Give a log in which a fifth of the rows got an action at random."""
    rng = np.random.default_rng(0)
    answered = np.where(rng.random(len(X)) < 0.2, rng.choice(ACTIONS[:2], len(X)), own)
    taken = np.where(rng.random(len(X)) < overridden, np.where(answered == "approve", "decline", "approve"), answered)
    stages = {OWN_ACTION: own, PLANNED_ACTION: own, LOGGED_ACTION: answered, "taken": taken}
    chance = np.where(answered == own, 0.9, 0.1)
    return X.assign(loan=X.index, outcome=outcomes.mask(taken == "decline"), chance=chance, **stages)


def train(table, **options):
    options |= {"methods": "min-risk-logistic", "effort": "low", "repeats": 1, "folds": 3, "jobs": 1}
    return compare(table, "outcome", COSTS, **options).model


LOG = decided(np.where(X.risk > 0.3, "decline", "approve"))
TABLE = LOG[[*X, "loan", "outcome", "taken", "chance"]]


@pytest.fixture(scope="module")
def retrained():
    """At the comparison, some of the later good loans were still open."""
    old = TABLE[:N_OLD]
    is_open = (old.outcome == "good") & (old.index % 3 == 0) & old.index.isin(range(1500, 1900))
    return train(old.assign(outcome=old.outcome.mask(is_open)), ids="loan", taken="taken", propensity="chance")


def test_a_retrained_model_is_judged_on_the_later_decisions_alone(retrained):
    start = LOG[:N_OLD].outcome.last_valid_index() + 1
    alone = evaluate(retrained, TABLE[start:], "outcome").summary
    by_time = TABLE.assign(day=TABLE.index).sample(frac=1, random_state=0)
    for result in [
        evaluate_log(retrained, LOG, propensity="chance"),
        evaluate(retrained, TABLE, "outcome"),
        evaluate(retrained, by_time, "outcome", time="day"),
    ]:
        assert result.summary["rows"] == len(X) - start
        assert result.summary["model_cost"] == pytest.approx(alone["model_cost"])


def test_a_repeated_request_does_not_make_the_rows_before_it_old(retrained):
    repeated = LOG.dropna().index[0]
    log = pd.concat([LOG.drop(repeated), LOG.loc[[repeated]]])
    assert evaluate_log(retrained, log, propensity="chance").summary["rows"] >= len(X) - N_OLD


def test_a_log_without_later_decisions_has_no_new_rows(retrained):
    with pytest.raises(NoNewRowsError):
        evaluate_log(retrained, LOG.loc[: LOG[:N_OLD].outcome.last_valid_index()], propensity="chance", id="loan")


def test_in_a_shuffled_table_the_declined_rows_are_thinned_as_the_others_are(retrained):
    summary = evaluate(retrained, TABLE.sample(frac=1, random_state=0), "outcome").summary
    assert summary["taken_actions"]["decline"] == pytest.approx((LOG.taken == "decline").mean(), abs=0.02)
    low, high = summary["model_interval"]
    assert low < paid(X, y, retrained.predict(X))[N_OLD:].mean() < high
    assert "mixed" in " ".join(summary["warnings"])


@pytest.fixture(scope="module")
def model():
    rows, outcomes = loans(6000)
    return train(rows.assign(outcome=outcomes))


def worse(share):
    return y.mask(np.random.default_rng(1).random(len(y)) < share, "bad")


@pytest.mark.parametrize(("outcomes", "verdict"), [(y, "keep"), (worse(0.15), "retrain")])
def test_some_overrides_do_not_stop_the_verdict(model, outcomes, verdict):
    log = decided(model.predict(X), outcomes, overridden=0.03)
    result = evaluate_log(model, log, propensity="chance")
    low, high = result.summary["model_interval"]
    assert result.verdict == verdict
    assert low < paid(X, outcomes, model.predict(X)).mean() < high

    n_unknown = log.outcome[log.taken != log[LOGGED_ACTION]].isna().sum()
    assert f"the outcome is not known for {n_unknown} of them" in repr(result)
    assert "estimated for all 6,000 rows" in repr(result)
    assert "without the overrides" in repr(result)


def test_the_interval_holds_the_truth_although_overrides_pick_the_bad_loans(model):
    outcomes = worse(0.15)
    log = decided(model.predict(X), outcomes)
    is_picked = (outcomes == "bad") & (X.index % 5 > 0)
    log = log.assign(taken=log.taken.mask(is_picked, "decline"), outcome=log.outcome.mask(is_picked))
    result = evaluate_log(model, log, propensity="chance")
    assert result.summary["model_interval"][1] > paid(X, outcomes, model.predict(X)).mean()
    assert result.verdict != "keep"


@pytest.mark.parametrize("is_vetoed", [X.index % 4 == 0, None])
def test_too_many_overrides_are_named_as_the_cause(model, is_vetoed):
    own = model.predict(X)
    log, is_vetoed = decided(own), own == "decline" if is_vetoed is None else is_vetoed
    log = log.assign(taken=log.taken.mask(is_vetoed, "decline"), outcome=log.outcome.mask(is_vetoed))
    result = evaluate_log(model, log, propensity="chance")
    assert result.verdict == "unknown"
    assert "Overrides have hidden too many" in repr(result)
    assert "explore=" not in repr(result)


@pytest.mark.parametrize(("share", "verdict", "is_warned"), [(0, "unknown", False), (0.2, "retrain", True)])
def test_without_exploring_the_loans_with_outcomes_still_speak(model, share, verdict, is_warned):
    own = model.predict(X)
    result = evaluate(model, X, worse(share).mask(own == "decline"), taken=own)
    assert (result.verdict, result.summary["cost"]) == (verdict, None)
    assert ("of those same rows" in " ".join(result.summary["warnings"])) == is_warned
    floor = (paid(X, worse(share), own) * (own != "decline")).mean()
    assert result.performance.partial_evidence.floor.value == pytest.approx(floor)


@pytest.mark.parametrize("also_declined", [False, True])
def test_outcomes_that_list_only_the_bad_rows_are_no_reason_to_explore(model, also_declined):
    is_listed = (y == "bad") | (model.predict(X) == "decline") & also_declined
    assert "must list the good rows too" in evaluate(model, X, y.where(is_listed)).summary["steps"][0]


MONTHS = X.index // 500


def test_a_good_past_does_not_hide_a_bad_last_month(model):
    outcomes = y.mask(MONTHS == 11, worse(0.15))
    on_average = paid(X, outcomes, model.predict(X)).mean()
    result = evaluate(with_promise(model, on_average), X, outcomes, time=MONTHS)
    assert result.verdict == "retrain"
    assert not result.summary["promise"]["broken"]


@pytest.mark.parametrize("has_open_rows", [True, False])
def test_bad_outcomes_that_come_first_are_no_reason_to_retrain(model, has_open_rows):
    outcomes = y.mask((MONTHS == 11) & (y == "good") & (X.index % 10 > 0))
    rows = outcomes.notna() | has_open_rows
    result = evaluate(model, X[rows], outcomes[rows], time=MONTHS[rows])
    assert result.verdict != "retrain"
    assert ("too young" in " ".join(result.summary["warnings"])) == has_open_rows


def test_an_earlier_models_decisions_get_no_advice_against_retraining(model):
    log = decided(np.full(len(X), "approve")).assign(outcome=y, taken="approve", **{LOGGED_ACTION: "approve"})
    reasons = " ".join(evaluate_log(model, log).summary["reasons"])
    assert "Decisions of another model added" in reasons
    assert "Retraining does not mend" not in reasons
