"""Joining a decision log to later outcomes, against worked examples and the table that was never split."""

import pickle
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from misclass import MisclassError, MisclassWarning, compare, evaluate
from misclass.io.decision_log import reading
from misclass.io.decision_log.rows import write_row
from misclass.io.decision_log.writing import DecisionLog, Record
from misclass.io.tables import read_table
from misclass.workflows.log_join import joining
from misclass.workflows.log_join.joining import join_log
from misclass.workflows.options import CompareOptions, EvaluateOptions
from tests.helpers import COSTS, light, payments

START = datetime(2026, 1, 1, tzinfo=UTC)


def log(*decisions, days=0):
    """Each decision is a row with its `id`, its action and perhaps its propensity."""
    records = [
        Record(
            row.get("id"),
            write_row(row),
            None,
            START + timedelta(days),
            "m",
            action,
            *(chance or [1]),
            0,
            action,
            action,
        )
        for row, action, *chance in decisions
    ]
    with DecisionLog("log.db") as decision_log:
        decision_log.write(records)


def join(outcomes, **options):
    """Give the joined table with empty text for gaps, and the options that go with it."""
    if isinstance(outcomes, str):
        Path("outcomes.csv").write_text(outcomes)
        outcomes = "outcomes.csv"
    stated = {"model": "m", "decisions": "log.db", "outcomes": outcomes, "id": "id", "target": "status"}
    with join_log(EvaluateOptions.from_python(**stated | options)) as joined:
        return read_table(joined.table, ["id", "status"]).frame.fillna({"id": "", "status": ""}), joined


@pytest.fixture(params=[2, 10_000], ids=["small batches", "one batch"])
def batches(request, monkeypatch):
    monkeypatch.setattr(joining, "read_log", partial(reading.read_log, batch_rows=request.param))


def test_rows_without_a_partner_and_with_several_are_counted(batches):
    log(*(({"id": id_, "x": x}, action) for x, (id_, action) in enumerate(zip("abacdd", "PPRPPP", strict=True))))
    log(({"x": 6}, "P"), ({"id": "e", "x": 7}, "P"))
    table, options = join("id,status\na,bad\nb,good\nb,Good\nc,good\nc,bad\nz,good\n,bad\ne,\ne,bad\n")

    assert table[["id", "x", "logged action", "status"]].to_numpy().tolist() == [
        ["b", 1, "P", "good"],
        ["a", 2, "R", "bad"],
        ["c", 3, "P", ""],
        ["d", 5, "P", ""],
        ["", 6, "P", ""],
        ["e", 7, "P", "bad"],
    ]
    assert options.table.counts.summary() == {
        "decisions": 8,
        "outcomes": 9,
        "matched": 4,
        "decisions_without_partner": 2,
        "outcomes_without_partner": 2,
        "decisions_without_id": 1,
        "ids_with_several_decisions": 2,
        "ids_with_different_actions": 1,
        "ids_with_several_outcomes": 3,
        "ids_with_different_outcomes": 1,
    }


def test_a_label_that_is_not_final_gives_way_to_the_final_one():
    log(({"id": "a"}, "P"), ({"id": "b"}, "P"))
    table, _ = join("id,status\na,open\na,bad\nb,good\nb,Open\n", unknown=["open"])
    assert table.status.tolist() == ["bad", "good"]


@pytest.mark.parametrize(
    "outcomes",
    [
        "Export of May\n\nID;Status\n 7 ;bad\n;\nl8;good\n",
        "id,status\n7.0,bad\nL8,good\n",
        pd.DataFrame({"id": [7, "L8"], "status": ["bad", "good"]}),
    ],
)
def test_ids_pair_however_the_outcomes_were_saved(outcomes):
    log(({"id": 7}, "P"), ({"id": "L8"}, "P"))
    table, options = join(outcomes)
    assert table.status.tolist() == ["bad", "good"]
    assert options.table.counts.outcomes_without_partner == 0


def test_only_columns_with_a_role_come_from_the_outcomes_and_the_logged_row_has_the_others():
    log(({"id": "a", "status": "open", "amount": 5}, "P"))
    table, _ = join("id,status,fee,amount,region\na,bad,35,9,north\n", weight="amount", audit=["region"])
    assert "fee" not in table
    assert table[["status", "amount", "region"]].to_numpy().tolist() == [["bad", 5, "north"]]


def test_an_override_replaces_the_logged_action_and_was_no_matter_of_chance():
    log(*(({"id": id_}, "pass", 0.9) for id_ in "abcd"))
    table, options = join("id,status,done\na,bad,review\nb,good,\nc,good,pass\n", taken="done")
    assert table[options.taken].tolist() == ["review", "pass", "pass", "pass"]
    assert table[options.propensity].tolist() == [1, 0.9, 0.9, 0.9]


def test_a_column_that_came_later_is_missing_in_the_earlier_rows(batches):
    log(*(({"id": id_}, "P") for id_ in "ab"), ({"id": "c", "due": START.replace(tzinfo=None), "rate": 1.125}, "P"))
    table, _ = join("id,status\na,bad\n")
    assert table.rate.fillna(0).tolist() == [0, 0, 1.125]
    assert table.due.dt.year.fillna(0).tolist() == [0, 0, 2026]


def test_decisions_that_are_logged_during_the_work_are_left_for_the_next_time():
    log(({"id": "a", "x": 1}, "P"))
    with join_log(EvaluateOptions.from_python(model="m", decisions="log.db")) as options:
        log(({"id": "b", "x": 2}, "P"))
        assert read_table(options.table).frame.x.tolist() == [1]


def test_outcomes_that_lack_a_named_column_are_refused():
    log(({"id": "a"}, "P"))
    with pytest.raises(MisclassError, match=r"outcomes\.csv.*no column 'status'"):
        join("id,result\na,bad\n")
    with pytest.raises(MisclassError, match="no column 'done'"):
        join("id,status\na,bad\n", taken="done")


def test_a_comparison_learns_the_notation_that_clients_send_and_an_evaluation_reads_what_was_read():
    row, parsed = {"id": "a", "day": "25/01/2026", "fee": "1,5"}, {"day": pd.Timestamp("2026-01-25"), "fee": 1.5}
    with DecisionLog("log.db") as decision_log:
        decision_log.write([Record("a", write_row(row), write_row(parsed), START, "m", "P", 1, 0, "P", "P")])
    outcomes = pd.DataFrame({"id": ["a"], "status": ["bad"]})

    with join_log(
        CompareOptions.from_python(decisions="log.db", outcomes=outcomes, id="id", target="status")
    ) as options:
        columns = read_table(options.table).schema.columns
    assert (columns["day"].date_order, columns["fee"].decimal) == ("day-first", ",")
    assert join(outcomes)[0].loc[0, list(parsed)].to_dict() == parsed


def test_no_column_is_learned_from_that_a_whole_request_lacked(batches):
    log(({"id": "a", "x": 1, "branch": "N", "old": 1}, "P"))
    log(({"id": "b", "x": 1, "old": 1}, "P"), ({"id": "c", "old": 1}, "P"), days=1)
    log(({"id": "d", "branch": "N"}, "P"), ({"id": "e", "x": None, "new": 1}, "P"), days=2)
    stated = {"decisions": "log.db", "id": "id", "target": "y", "outcomes": pd.DataFrame({"id": [*"de"], "y": [0, 1]})}

    with join_log(CompareOptions.from_python(**stated)) as options:
        assert options.drop == ["branch", "old", "new", "decided_at"]
    with join_log(CompareOptions.from_python(**stated, since="2026-01-03")) as options:
        assert options.drop == ["decided_at"]


@pytest.mark.parametrize(("since", "ids"), [("2026-01-01T01:00+01:00", "abc"), ("2026-01-02", "bc"), ("2 weeks", "c")])
def test_since_leaves_out_the_earlier_decisions(since, ids):
    for id_, days in zip("abc", [0, 1, (datetime.now(UTC) - START).days - 10], strict=True):
        log(({"id": id_}, "P"), days=days)
    assert "".join(join("id,status\na,bad\n", since=since)[0].id) == ids
    with pytest.raises(MisclassError, match="Write a date such as"):
        join("id,status\na,bad\n", since="01/02/2026")


@pytest.fixture
def logged():
    """Payments that were all let through, of which the last fifth is fraud far more often."""
    X, y = payments(600, seed=3)
    y = np.where((np.arange(600) >= 480) & (np.arange(600) % 4 > 0), "fraud", y)
    X = X.assign(id=[f"p{number}" for number in range(600)])
    for day in range(10):
        log(*((row, "legit") for row in X[60 * day : 60 * (day + 1)].to_dict("records")), days=day)
    return X, pd.DataFrame({"id": X.id, "status": y})


def test_evaluate_prices_the_logged_actions(logged):
    X, outcomes = logged
    model = light("min-risk-logistic", COSTS, effort="low").fit(*payments(300, seed=1))
    summary = evaluate(model, y="status", decisions="log.db", outcomes=outcomes[:500][::-1], ids="id").summary

    replayed = evaluate(model, X[:500], outcomes.status[:500]).summary["cost"]
    assert summary["cost"] == pytest.approx(COSTS["fraud"]["legit"] * (outcomes.status[:500] == "fraud").mean())
    assert summary["model_cost"] == pytest.approx(replayed)
    assert (summary["join"]["matched"], summary["join"]["decisions_without_partner"]) == (500, 100)


def test_compare_learns_what_it_would_from_the_whole_table_and_needs_no_column_of_the_log(logged):
    X, outcomes = logged
    options = {"methods": "min-risk-logistic", "ids": "id", "repeats": 1, "jobs": 1, "effort": "low"}
    log(*((row | {"id": f"waiting {row['id']}"}, "legit") for row in X[:200].to_dict("records")), days=10)
    result = compare(y="status", costs=COSTS, decisions="log.db", outcomes=outcomes[::-1], **options)

    whole = compare(X, outcomes.status, COSTS, **options)
    assert result.model.predict_proba(X) == pytest.approx(whole.model.predict_proba(X))
    assert result.summary["doubts"] == []
    assert result.summary["current_actions"]["legit"] == 1
    assert pickle.loads(pickle.dumps(result)).summary["join"]["matched"] == 600


def test_ids_that_never_match_are_named(logged):
    outcomes = logged[1].assign(id=range(600))
    with pytest.raises(MisclassError, match=r"No decision has an outcome yet.*'p0'.*'0'"):
        compare(y="status", costs=COSTS, decisions="log.db", outcomes=outcomes, ids="id")
    model = light("min-risk-logistic", COSTS, effort="low").fit(*payments(300, seed=1))
    with pytest.warns(MisclassWarning, match="No id of the log"):
        assert evaluate(model, y="status", decisions="log.db", outcomes=outcomes, ids="id").verdict == "unknown"


def test_outcomes_that_list_only_the_frauds_are_explained(logged):
    with pytest.raises(MisclassError, match="Every outcome is 'fraud'"):
        compare(y="status", costs=COSTS, decisions="log.db", outcomes=logged[1].query("status == 'fraud'"), ids="id")
