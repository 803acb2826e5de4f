"""A lender whose declined loans have no outcome, and who explores. The truth is worked out from all outcomes."""

import numpy as np
import pandas as pd
import pytest

from misclass import compare, evaluate
from misclass.workflows.evaluate.inputs import NoNewRowsError
from misclass.workflows.log_join.columns import LOGGED_ACTION, OWN_ACTION, PLANNED_ACTION
from tests.loans import ACTIONS, loans, paid
from tests.workflows.evaluate.test_departures import evaluate_log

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
    return X.assign(
        loan=X.index, decided_at=X.index // 500, outcome=outcomes.mask(taken == "decline"), chance=chance, **stages
    )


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
