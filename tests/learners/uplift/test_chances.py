from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit

from misclass.learners.cross_fitting import CrossFitting
from misclass.learners.uplift.chances import estimate_chances
from tests.helpers import rows_of
from tests.trials import trial


def chances_of(log, **roles):
    rows = replace(rows_of(log.X, log.table.outcome), **roles)
    return estimate_chances(rows, (log.table.sent == "offer").to_numpy(int), n_actions=3, seed=0)


def test_a_randomised_trial_gets_the_actions_shares():
    log = trial(1500, chance=lambda X: np.full(len(X), 0.3))
    share = (log.table.sent == "offer").mean()
    np.testing.assert_allclose(chances_of(log), np.tile([1 - share, share, 0], (1500, 1)))


def test_the_old_rule_is_found():
    log = trial(3000, chance=lambda X: expit(X.risk + (X.region == "east")))
    truth = np.where(log.table.sent == "offer", log.propensity, 1 - log.propensity)
    assert np.abs(chances_of(log)[:, 1] - truth).mean() < 0.05


def test_a_rule_that_changed_over_time_is_found():
    log = trial(1500, chance=lambda X: np.where(X.index < 750, 0.2, 0.8))
    chances = chances_of(log, time=np.arange(1500.0))[:, 1]
    assert (chances[:750].mean(), chances[750:].mean()) == pytest.approx((0.2, 0.8), abs=0.05)


@pytest.mark.parametrize("role", ["groups", "time"])
def test_cross_fitting_tests_every_row_once_and_parts_no_group_or_moment(role):
    log, values = trial(300), np.arange(300) // 6
    folds = CrossFitting(replace(rows_of(log.X, log.table.outcome), **{role: values}), effort=1.0, seed=0)
    assert np.array_equal(folds.in_row_order([split.test for split in folds.splits]), np.arange(300))
    assert not any(set(values[train]) & set(values[test]) for train, test in folds.splits)
