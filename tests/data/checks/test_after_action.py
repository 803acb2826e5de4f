import numpy as np
import pytest
from scipy.special import expit

from misclass.data.checks.after_action import check_balance
from misclass.data.dataset import Dataset, Vocabulary
from misclass.data.roles import Roles
from tests.trials import trial

RANDOMISED = trial(4000)
CONFOUNDED = trial(4000, chance=lambda X: 0.1 + 0.8 * expit(2 * X.risk))
NOISE = np.random.default_rng(1).normal(size=4000)


def check(log, is_recorded=False, **columns):
    roles = Roles("outcome", taken="sent", propensity=log.propensity if is_recorded else None)
    data = Dataset.of(log.table.assign(**columns), roles, vocabulary=Vocabulary(None, ["none", "offer"]))
    return check_balance(data, (log.table.sent == "offer").to_numpy(int), np.array(["none", "offer"]), np.array([0]))


AFTER = {
    "only the offer can be opened": lambda t: np.where((t.sent == "offer") & (NOISE > 0.5), "yes", "no"),
    "an empty date": lambda t: np.where((t.sent == "offer") & (NOISE > 0), 20260105, np.nan),
    "a part of the outcome": lambda t: 1 * ((t.outcome == "leaves") & (np.where(t.sent == "offer", 1.5, 0.5) < NOISE)),
    "a later measure of an earlier column": lambda t: t.risk + 0.5 * NOISE + 0.8 * (t.sent == "offer"),
}


@pytest.mark.parametrize("kind", AFTER)
def test_a_column_from_after_the_action_is_named_without_propensities(kind):
    [doubt] = check(RANDOMISED, later=AFTER[kind]).doubts
    assert (doubt.kind, doubt.column) == ("leak", "later")


@pytest.mark.parametrize("log", [RANDOMISED, CONFOUNDED])
def test_with_propensities_any_column_that_the_action_moves_is_named(log):
    doubts = check(log, is_recorded=True, later=lambda t: NOISE + 0.4 * (t.sent == "offer")).doubts
    assert [doubt.column for doubt in doubts] == ["later"]


def test_the_columns_that_the_old_rule_looked_at_are_listed_and_not_doubted():
    assert check(CONFOUNDED, echo=lambda t: t.risk + NOISE) == (["risk", "echo"], [])


def test_a_rule_on_the_difference_of_two_related_columns_is_not_doubted():
    log = trial(4000, chance=lambda X: expit(2 * X.risk))
    table = log.table.assign(a=log.table.keen + log.table.risk / 2, b=log.table.keen - log.table.risk / 2)
    assert check(log._replace(table=table.drop(columns="risk"))).doubts == []


def test_a_flag_that_rules_the_offer_out_is_not_doubted():
    log = trial(4000, chance=lambda X: 0.5 * (X.region != "east"))
    assert check(log, opted_out=lambda t: t.region == "east").doubts == []
