"""How often `compare` names a clear winner, and how often its intervals hold, in simulation."""

from dataclasses import replace

import numpy as np
import pytest

from benchmarks import coverage
from misclass.workflows.compare.inputs import read_inputs
from misclass.workflows.compare.plan import plan_comparison
from misclass.workflows.compare.validation import CrossValidation
from misclass.workflows.options import CompareOptions


def nearest_mean(X, y, split):
    """Answer a split's test rows with the class whose training rows lie nearest on average."""
    means = np.array([X[split.train][y[split.train] == label].mean(axis=0) for label in (0, 1)])
    return np.linalg.norm(X[split.test, None] - means, axis=2).argmin(axis=1)


def clear_winner(seed, strengths):
    """Two learners, each on two columns of its own. Gives the number of the one that clearly beats the other."""
    y = np.arange(200) % 2
    X = np.random.default_rng(seed).normal(size=(200, 4)) + np.outer(y, np.repeat(strengths, 2))
    options = CompareOptions.from_python(table=X, target=y, costs={0: {1: 1}, 1: {0: 2}}, methods="constant", seed=seed)
    plan = replace(plan_comparison(read_inputs(options), options), tasks={})
    answers = [np.concatenate([nearest_mean(own, y, split) for split in plan.splits.outer]) for own in np.hsplit(X, 2)]
    saving = CrossValidation(plan, units=[], store={}).tested.saving(*answers)
    return None if saving.p_value >= 0.05 else int(saving.value < 0)


def test_between_equals_a_clear_winner_is_named_in_at_most_five_percent_of_runs():
    assert np.mean([clear_winner(seed, [1, 1]) is not None for seed in range(100)]) <= 0.05


def test_a_clearly_better_learner_is_found():
    assert np.mean([clear_winner(seed, [0.6, 2]) == 1 for seed in range(20)]) >= 0.9


@pytest.mark.parametrize("case", ["No signal, at break-even", "About ten positives that cost 200"])
def test_the_intervals_hold_the_truth_where_those_of_the_folds_did_not(case, monkeypatch):
    """The folds' held in 36% and 75% of the runs. The benchmark has more runs and cases."""
    monkeypatch.setattr(coverage, "NEW_ROWS", 20_000)
    runs = [coverage.run(case, ["min-risk-logistic"], seed) for seed in range(6)]
    assert all(0 <= run.cost.low < run.true_cost < run.cost.high < run.true_cost + 1 for run in runs)
