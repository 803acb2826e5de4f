"""The race, mostly among stand-ins whose answers are given, so that it is plain who should win."""

import html
import json
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from misclass import compare
from misclass._utils.deadlines import Deadline
from misclass.runner.results import Result, Store
from misclass.workflows.compare import plan as planning
from misclass.workflows.compare.inputs import read_inputs
from misclass.workflows.compare.race import Race
from misclass.workflows.compare.savings import Savings
from misclass.workflows.compare.time_limit import run_in_time
from misclass.workflows.compare.validation import CrossValidation
from misclass.workflows.options import CompareOptions

N_ROWS = 1000
X = pd.DataFrame({"x": np.random.default_rng(0).normal(size=N_ROWS)})
y = np.arange(N_ROWS) % 2
RACED = "cost-loss-network"


class StandIns:
    """A pool whose methods err on given shares of the rows: 20% unless stated, or one share for each fold."""

    width = 1

    def __init__(self, plan, errors):
        self.fits = Counter()
        self._answers = {}
        for number, name in enumerate(plan.tasks):
            shares = np.broadcast_to(errors.get(name, 0.2), plan.splits.n_folds)
            rng, is_wrong = np.random.default_rng(number), np.zeros(N_ROWS, bool)
            for fold, share in zip(plan.splits.outer, shares, strict=False):
                is_wrong[rng.permutation(fold.test)[: round(share * len(fold.test))]] = True
            self._answers[name] = np.zeros_like(y) if name == "constant" else y ^ is_wrong

    def run(self, work, data):
        [split] = work.splits
        self.fits.update(task.method for task in work.tasks)
        return [Result(arrays={"answers": self._answers[task.method][split.test]}) for task in work.tasks]

    def close(self):
        pass


def plan_for(**stated):
    options = CompareOptions.from_python(table=X, target=y, **stated)
    return planning.plan_comparison(read_inputs(options), options)


def race(errors, store=None, spread=None, **stated):
    """Give the plan that is left, and how often each method was fitted."""
    plan = plan_for(**stated)
    pool = StandIns(plan, errors)
    return run_in_time(plan, {} if store is None else store, spread, pool), pool.fits


def outcome(plan):
    return list(plan.tasks), plan.skipped, plan.beaten, plan.splits.description


def test_a_method_far_behind_is_dropped_after_two_folds_with_both_costs():
    plan, fits = race({RACED: 0.5, "auto": 0.1})
    assert RACED not in plan.tasks
    assert fits[RACED] == 2
    assert (
        "after 2 folds, on which it cost significantly more than auto: 0.5 per row against 0.1" in plan.skipped[RACED]
    )


def test_a_method_that_falls_behind_later_is_dropped_then():
    plan, fits = race({RACED: [0.2, 0.2, 0.6, 0.6, 0.6]})
    assert fits[RACED] == 4
    assert "after 4 folds" in plan.skipped[RACED]


def test_no_single_fold_rules_a_method_out():
    plan, _ = race({RACED: [1.0, 0.2, 0.2, 0.2, 0.2]})
    assert RACED in plan.tasks
    assert RACED not in plan.beaten


def test_a_raced_method_can_win():
    store = {}
    plan, _ = race({RACED: 0.1}, store)
    validation = CrossValidation(plan, plan.units(), store)
    assert (validation.winner, Savings.of(validation).cost.value) == (RACED, pytest.approx(0.1))


@pytest.mark.parametrize("methods", [None, "all", ["auto", "scorecard", RACED]])
def test_baselines_the_scorecard_and_named_methods_stay_on_the_board(methods):
    plan, _ = race(dict.fromkeys(["cost-blind", "scorecard", RACED], 0.6), methods=methods)
    assert list(plan.skipped) == ([] if methods else [RACED])
    assert {"constant", "cost-blind", "scorecard"} <= set(plan.beaten)


def test_nothing_is_ruled_out_in_time_order():
    plan, fits = race({RACED: 0.9}, time=np.arange(N_ROWS))
    assert (plan.skipped, plan.beaten, fits[RACED]) == ({}, [], 5)


def test_with_groups_the_evidence_is_counted_in_groups():
    errors = {RACED: 0.3, "auto": 0.1}
    assert RACED in race(errors)[0].skipped
    assert "after 2 folds" not in race(errors, group=np.arange(N_ROWS) // 200)[0].skipped.get(RACED, "")


def test_only_close_methods_are_fitted_on_the_inner_splits():
    _, fits = race({"scorecard": 0.5}, repeats=1)
    assert (fits["auto"], fits["scorecard"], fits["constant"]) == (5 + 10, 5, 5)


def test_a_method_that_beats_all_others_needs_no_inner_splits():
    _, fits = race({"auto": 0.02}, repeats=1)
    assert max(fits.values()) == 5


@pytest.mark.parametrize(
    ("auto_errs_on", "stated", "n_splits"),
    [(0.19, {}, 5), (0.21, {}, 10), (0.19, {"repeats": 2}, 10), (0.19, {"methods": "auto"}, 10)],
)
def test_the_default_board_is_repeated_only_if_auto_does_not_lead(auto_errs_on, stated, n_splits):
    plan, _ = race({"auto": auto_errs_on}, **stated)
    assert len(plan.splits.outer) == n_splits


@pytest.mark.parametrize("seed", range(3))
def test_each_fold_chooses_as_it_would_without_the_race(seed):
    whole, store = plan_for(repeats=1), {}
    shares = np.random.default_rng(seed).uniform(0.1, 0.3, (len(whole.tasks), 1))
    errors = dict(zip(whole.tasks, shares + np.random.default_rng(seed).uniform(0, 0.1, (len(shares), 5)), strict=True))
    for unit in whole.units():
        store |= zip(unit.keys, StandIns(whole, errors).run(unit.work, unit.data), strict=True)
    narrowed = Race(whole, store).narrowed()

    assert len(narrowed.beaten) > 1
    raced, unraced = (CrossValidation(plan, plan.units(), store) for plan in (narrowed, whole))
    assert (raced.winner, raced.choices) == (unraced.winner, unraced.choices)


def test_the_outcome_depends_neither_on_the_order_nor_on_what_is_stored():
    errors = {RACED: [0.2, 0.5, 0.5, 0.0, 0.0], "scorecard": 0.4}
    expected, _ = race(errors)
    assert "after 3 folds" in expected.skipped[RACED]

    def backwards(compute, names, _):
        return (compute(name) or name for name in reversed(names))

    assert outcome(race(errors, spread=backwards)[0]) == outcome(expected)

    store, whole = {}, plan_for()
    for unit in whole.units():
        store |= zip(unit.keys, StandIns(whole, errors).run(unit.work, unit.data), strict=True)
    assert outcome(race(errors, store)[0]) == outcome(expected)


def test_a_rerun_fits_nothing():
    store = {}
    first, _ = race({RACED: 0.5}, store)
    again, fits = race({RACED: 0.5}, store)
    assert (outcome(again), fits) == (outcome(first), {})


def test_a_time_limit_that_is_never_reached_leaves_the_race_as_it_is():
    errors = {RACED: 0.5, "scorecard": 0.4}
    plan = replace(plan_for(), deadline=Deadline.after(100_000))
    limited = run_in_time(plan, Store(Path("results")), None, StandIns(plan, errors))
    assert outcome(limited) == outcome(race(errors)[0])


def test_a_dropped_method_is_listed_in_the_summary_the_text_and_the_report(monkeypatch):
    monkeypatch.setattr(planning, "_ALWAYS", ["min-risk-logistic"])
    monkeypatch.setattr(planning, "_RACED", ["bp"])  # it ignores the costs
    result = compare(X, y, {0: {1: 1}, 1: {0: 20}}, repeats=1, jobs=1, out="out")

    reason = json.loads(Path("out/summary.json").read_text())["skipped"]["bp"]
    assert reason.startswith("It was dropped after 2 folds")
    assert f"bp is not on the board. {reason}" in str(result)
    assert reason in html.unescape(Path("out/report.html").read_text())
    assert "bp" not in set(result.leaderboard.method)


def test_the_advice_on_a_dropped_method_keeps_the_better_ones_on_the_board():
    plan, *_ = race({RACED: 0.5})
    assert plan.skipped[RACED].endswith('To test it to the end, give methods="all".')
