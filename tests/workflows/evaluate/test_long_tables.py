"""With small bounds patched in, a table of 3,000 rows is a long one. Its figures are held to a loop over its rows."""

from collections import Counter, defaultdict

import numpy as np
import pandas as pd
import pytest

from misclass import MisclassError, compare, evaluate, make_classifier
from misclass.io.formats import chunks
from misclass.workflows.evaluate.rows import bounds
from tests.helpers import light
from tests.loans import ACTION_COSTS, ACTIONS, loans, paid
from tests.trials import OFFER_COSTS, trial

PAST, PAST_OUTCOMES = loans(1000)
X, y = loans(3000, seed=1)
DAYS = pd.Timestamp("2025-01-01") + pd.to_timedelta(X.index * 150 // 3000, unit="D")
QUICK = {"methods": "min-risk-logistic", "folds": 2, "repeats": 1, "effort": "low", "jobs": 1}


@pytest.fixture(autouse=True)
def small_bounds(monkeypatch):
    monkeypatch.setattr(bounds, "MOST_SAMPLED", 1200)


@pytest.fixture(scope="module")
def model():
    options = {"require": "recall(bad:review)>=50%", "effort": "low"}
    return light("min-risk-logistic", ACTION_COSTS, **options).fit(PAST, PAST_OUTCOMES)


@pytest.fixture(scope="module")
def table(model):
    """The first days cannot tell the day from the month, the latest outcomes are open, and some weights are 0."""
    own = model.predict(X)
    return X.assign(
        outcome=y.where(DAYS < "2025-05-01"),
        day=DAYS.strftime("%d/%m/%Y").where(X.index >= 400, "01/01/2025"),
        w=(X.index % 4) * (X.index // 300 != 2),
        today=np.where(X.risk > 1, "decline", "approve"),
        taken=np.where((own == "review") & (X.index % 3 == 0), "approve", own),
    )


ROLES = {"time": "day", "sample_weight": "w", "baseline": "today", "taken": "taken"}


def test_costs_shares_and_counts_are_those_of_a_loop_over_all_rows(model, table):
    decisions = model.decide(X)
    rows = table.assign(own=decisions.prediction, expected=decisions.expected_cost, month=table.day.str[3:5])
    for name in ("own", "taken", "today"):
        rows[f"{name}_cost"] = paid(X, y, rows[name])
    sums = defaultdict(Counter)
    for row in rows[rows.w > 0].itertuples():
        for part in (sums["all"], sums[f"2025-{row.month}"]):
            part.update({"rows": 1, "w": row.w, row.own: row.w, "expected": row.w * row.expected})
            part["changed"] += row.own != row.taken
            if isinstance(row.outcome, str):
                part.update({"labelled": 1, "labelled w": row.w, row.outcome: row.w})
                part.update({name: row.w * getattr(row, f"{name}_cost") for name in ("own", "taken", "today")})
                part["reviewed bad"] += row.w * (row.outcome == "bad") * (row.own == "review")

    summary, whole = evaluate(model, table, "outcome", **ROLES).summary, sums["all"]
    assert summary["sampled_rows"] < 1200 < summary["rows"]
    assert [period["period"] for period in summary["periods"]] == sorted(sums)[:-1]
    for figures, part in [(summary, whole), *((period, sums[period["period"]]) for period in summary["periods"])]:
        assert (figures["rows"], figures["labelled_rows"]) == (part["rows"], part["labelled"])
        assert figures["expected_cost"] == pytest.approx(part["expected"] / part["w"])
        if part["labelled"]:
            costs = [part[name] / part["labelled w"] for name in ("taken", "own")]
            assert [figures["cost"], figures["model_cost"]] == pytest.approx(costs)
    assert summary["actions"] == pytest.approx({action: whole[action] / whole["w"] for action in ACTIONS})
    assert summary["class_shares"]["bad"] == pytest.approx(whole["bad"] / whole["labelled w"])
    assert summary["rivals"]["current"]["saving"] == pytest.approx(
        (whole["today"] - whole["own"]) / whole["labelled w"]
    )
    assert summary["requirements"][0]["reached"] == pytest.approx(whole["reviewed bad"] / whole["bad"])
    [step] = summary["departures"]
    assert (step["rows"], step["cost"]) == (whole["changed"], pytest.approx(summary["cost"] - summary["model_cost"]))
    assert f"Rows left out because their weight is 0: {(table.w == 0).sum()}." in summary["notes"]
    assert any("rest on a weighted sample" in note for note in summary["notes"])


def test_nothing_depends_on_where_a_files_chunks_end_or_on_its_being_a_file(model, table, monkeypatch):
    table.to_parquet("table.parquet")
    monkeypatch.setattr(chunks, "CHUNK_CELLS", 8 * 431)
    from_file, from_frame = (evaluate(model, source, "outcome", **ROLES).summary for source in ("table.parquet", table))
    assert from_file == from_frame


def test_the_sample_keeps_a_rare_class_and_a_costly_row_and_its_interval_is_a_little_wider(model, monkeypatch):
    rows = X.assign(amount=X.amount.mask(X.index == 1234, 500_000))
    sampled = evaluate(model, rows, y.where(X.index % 5 == 0, "good"), base_rates={"bad": 0.05})
    monkeypatch.undo()
    whole = evaluate(model, rows, y.where(X.index % 5 == 0, "good"), base_rates={"bad": 0.05}).summary

    data = sampled.performance.case.data
    assert {1234, *X.index[(y == "bad") & (X.index % 5 == 0)]} <= set(data.X.index)
    assert (sampled.summary["cost"], whole["sampled_rows"]) == (pytest.approx(whole["cost"]), None)
    assert sampled.summary["rivals"]["constant"]["cost"] == pytest.approx(whole["rivals"]["constant"]["cost"])
    assert 0.95 < np.ptp(sampled.summary["interval"]) / np.ptp(whole["interval"]) < 2


def test_favouring_costly_rows_feigns_neither_drift_nor_a_gap_in_the_labels(model):
    summary = evaluate(model, X, y.where(X.index % 3 == 0)).summary
    assert (summary["drifted"], summary["cost"] is None) == ([], False)
    assert "Having a label depends" in evaluate(model, X, y.mask(model.predict(X) == "review")).summary["reasons"][0]


def test_a_group_is_one_piece_of_evidence_across_batches(model):
    case = evaluate(model, X, y, groups=[f"shop {number % 7}" for number in X.index]).performance.case
    assert pd.Series(case.blocks).groupby(case.data.X.index % 7).nunique().eq(1).all()
    assert case.blocks.max() == 6


def test_an_audit_estimates_its_groups_sizes_and_costs(model):
    table = X.assign(size=np.where(X.amount > 3000, "large", "small"))
    large = evaluate(model, table, y, audit="size").summary["audit"][0]
    assert large["rows"] == pytest.approx((X.amount > 3000).sum(), rel=0.12)
    assert large["interval"][0] < paid(X, y, model.predict(X))[X.amount > 3000].mean() < large["interval"][1]


def test_ranges_of_a_number_are_named_for_all_their_rows(model):
    for period in evaluate(model, X, time=X.index[::-1]).summary["periods"]:
        first, last = map(int, period["period"].split(" to "))
        assert period["rows"] == last - first + 1


@pytest.mark.parametrize("order", [slice(None), slice(None, None, -1)], ids=["as trained", "reversed"])
def test_training_rows_are_found_across_batches(model, order, monkeypatch):
    both = pd.concat([X[:700], PAST[order], X[700:1500]])
    n_rows = evaluate(model, both).summary["rows"]
    monkeypatch.undo()
    assert 1450 < n_rows == evaluate(model, both).summary["rows"] <= 1500


def test_rows_are_young_beside_the_latest_of_the_whole_table(model):
    summary = evaluate(model, X, y, time=DAYS, matures="30d").summary
    assert summary["rows"] == (DAYS.max() - pd.Timedelta(days=30) >= DAYS).sum()


def test_an_error_says_which_rows_it_counted(model):
    with pytest.raises(MisclassError, match=r"In 1 row the outcome is none .* from 600 to 899 were counted"):
        evaluate(model, X, y.mask(X.index == 777, "godo"))


def test_with_uplift_the_cost_paid_is_exact_and_the_models_is_estimated():
    past, new = trial(1500), trial(3000, seed=1)
    model = make_classifier("uplift", OFFER_COSTS, 0, effort="low")
    model.fit(past.X, past.table.outcome, taken=past.table.sent)
    summary = evaluate(model, new.table, "outcome", taken="sent").summary
    really = 10 * (new.table.sent == "offer") + new.table.value * (new.table.outcome == "leaves")
    assert summary["cost"] == pytest.approx(really.mean())
    assert summary["model_interval"][0] < new.cost(model.predict(new.X)) < summary["model_interval"][1]
    assert summary["cost"] - summary["model_cost"] == pytest.approx(summary["departures"][0]["cost"])


def test_explored_rows_stand_for_the_declined_in_a_sample_too(model):
    usual, rng = np.where(X.risk > 0.8, "decline", "approve"), np.random.default_rng(0)
    taken = np.where(rng.random(3000) < 0.4, rng.choice(["approve", "decline"], 3000), usual)
    roles = {"taken": taken, "propensity": np.where(taken == usual, 0.8, 0.2)}
    summary = evaluate(model, X, y.mask(taken == "decline"), **roles).summary
    assert summary["labelled_rows"] == (taken == "approve").sum()
    assert summary["interval"][0] < paid(X, y, taken).mean() < summary["interval"][1]
    assert summary["model_interval"][0] < paid(X, y, model.predict(X)).mean() < summary["model_interval"][1]


def test_the_audit_leaves_out_the_kept_rows_of_the_training_period():
    """Today's rule declined rows of one branch during training, and of the other since."""
    past, new = PAST.assign(branch="old"), X[:1000].assign(branch="new")
    past, new = (rows.assign(today=np.where(rows.noise > 0.5, "decline", "approve")) for rows in (past, new))
    known = PAST_OUTCOMES.where(past.today == "approve")
    model = compare(past, known, ACTION_COSTS, baseline="today", drop="branch", **QUICK).model

    outcomes = pd.concat([known, y[:1000].where(new.today == "approve")])
    both = evaluate(model, pd.concat([past, new]), outcomes, audit="branch").summary
    [group] = both["audit"]
    assert group["rows"] == pytest.approx(1000, abs=3)
    assert group["actions"]["decline"] == pytest.approx((model.predict(new) == "decline").mean(), abs=0.003)
