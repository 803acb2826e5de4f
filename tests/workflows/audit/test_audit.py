"""The audit's figures are held to sums over the rows, worked out here."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from misclass import MisclassError, compare, evaluate, make_classifier, save
from tests.helpers import refusal, succeeds
from tests.loans import ACTION_COST_FILE, ACTION_COSTS, ACTIONS, loans, paid

QUICK = {"methods": "min-risk-logistic", "folds": 2, "repeats": 1, "effort": "low", "jobs": 1}


def applicants(n_rows, seed):
    """The young are riskier, and the sex says nothing."""
    X, y = loans(n_rows, seed)
    rng = np.random.default_rng([seed, 1])
    return X.assign(
        age=np.clip(45 - 10 * X.risk + rng.normal(0, 8, n_rows), 18, 80).astype(int),
        sex=rng.choice(["F", "<b>M</b>"], n_rows),
        w=rng.integers(1, 4, n_rows),
        today=np.where(X.noise > 1, "decline", "approve"),
    ), y


X, y = applicants(2000, 0)
NEW, NEW_y = applicants(2000, 1)


@pytest.fixture(scope="module")
def model():
    return make_classifier("min-risk-logistic", ACTION_COSTS, 0, effort="low", drop=["sex", "w", "today"]).fit(X, y)


def shares(actions, weight):
    return {action: np.average(np.asarray(actions) == action, weights=weight) for action in ACTIONS}


def records(result, column):
    return {record["group"]: record for record in result.summary["audit"] if record["column"] == column}


@pytest.mark.parametrize("prefix", ["", "current_"])
def test_a_groups_figures_follow_the_weights_and_the_base_rates(model, prefix):
    rates = {"bad": 0.03, "good": 0.97}
    result = evaluate(model, NEW, NEW_y, audit="sex", baseline="today", sample_weight="w", base_rates=rates)
    actions = NEW.today if prefix else model.decide(NEW, base_rates=rates).prediction
    weight = NEW.w * NEW_y.map(rates) / NEW.w.groupby(NEW_y).transform("sum")
    rows = NEW.sex == "F"
    good = rows & (NEW_y == "good")

    record = records(result, "sex")["F"]
    assert (record["rows"], record["class_rows"]["good"]) == (rows.sum(), good.sum())
    assert record[f"{prefix}actions"] == pytest.approx(shares(actions[rows], weight[rows]))
    assert record[f"{prefix}class_actions"]["good"] == pytest.approx(shares(actions[good], weight[good]))
    assert record[f"{prefix}cost"] == pytest.approx(np.average(paid(NEW, NEW_y, actions)[rows], weights=weight[rows]))


def test_only_a_marked_difference_is_put_into_a_sentence(model):
    result = evaluate(model, NEW, NEW_y, audit=["sex", "age"])
    assert result.summary["audit_findings"][0].startswith("No group by sex is shown to be treated markedly otherwise")
    approved = (model.predict(NEW) == "approve") & (NEW_y == "good")
    young, old = (approved[rows & (NEW_y == "good")].mean() for rows in (NEW.age < 35, NEW.age >= 55))
    assert result.summary["audit_findings"][1] == (
        f"'good' rows where age is 55 or more get 'approve' {round(old / young, -1):g} times as often as those "
        f"where it is under 35: {100 * old:.3g}% against {100 * young:.3g}%."
    )
    assert result.summary["audit_findings"][1] in repr(result)


def test_columns_of_pure_chance_are_seldom_marked(model):
    rng = np.random.default_rng(0)
    columns = {f"lot {number}": rng.choice(list("abcde"), 1000) for number in range(20)}
    result = evaluate(model, NEW[:1000].assign(**columns), NEW_y[:1000], audit=list(columns))
    assert sum(finding.startswith("No group") for finding in result.summary["audit_findings"]) >= 18


def test_a_customers_rows_are_one_piece_of_evidence(model):
    once = NEW[:400].assign(customer=range(400))
    tables = once, pd.concat([once] * 4, ignore_index=True)
    alone, repeated = (records(evaluate(model, table, audit="sex", groups="customer"), "sex")["F"] for table in tables)
    assert repeated["action_intervals"]["review"] == pytest.approx(alone["action_intervals"]["review"], abs=0.002)


def test_without_outcomes_there_are_only_actions(model):
    record = records(evaluate(model, NEW, audit="sex"), "sex")["F"]
    assert record["actions"] == pytest.approx(shares(model.predict(NEW[NEW.sex == "F"]), None))
    assert (record["cost"], record["class_actions"], record["current_actions"]) == (None, None, None)


def test_compare_audits_dropped_columns_and_keeps_their_text_as_text():
    X.assign(outcome=y, sex=X.sex.mask(X.index < 3, "Zanzibari")).to_csv("past.csv", index=False)
    Path("costs.csv").write_text(ACTION_COST_FILE)
    options = "--baseline today --weight w --drop sex,age --audit sex,AGE --methods min-risk-logistic --effort low"
    command = f"compare past.csv --target outcome --costs costs.csv {options} --folds 2 --repeats 1 --jobs 1"
    succeeds(*command.split(), "--no-track", "--out", "out")
    text, page = Path("out/summary.json").read_text(), Path("out/report.html").read_text()

    young = next(record for record in json.loads(text)["audit"] if record["column"] == "age")
    rows = X.age < 35
    assert (young["group"], young["rows"]) == ("under 35", rows.sum())
    assert young["current_cost"] == pytest.approx(np.average(paid(X, y, X.today)[rows], weights=X.w[rows]))
    assert "Zanzibari" not in text + page
    assert "&lt;b&gt;M&lt;/b&gt;" in page
    assert "<b>M" not in page


def test_evaluate_reads_an_audited_column_that_the_model_does_not(model):
    save(model, "model")
    NEW.assign(outcome=NEW_y, children=NEW.w - 1).to_csv("new.csv", index=False)
    result = evaluate("model", "new.csv", "outcome", audit="children")
    assert {name: record["rows"] for name, record in records(result, "children").items()} == {
        str(w - 1): size for w, size in NEW.w.value_counts().items()
    }


def test_rows_that_keep_todays_action_count_among_a_groups_actions():
    """Today's rule declines only women, and their outcomes are not known."""
    past, new = (table.assign(today=table.today.where(table.sex == "F", "approve")) for table in (X, NEW))
    result = compare(past, y.where(past.today == "approve"), ACTION_COSTS, baseline="today", audit="sex", **QUICK)
    women, men = records(result, "sex")["F"], records(result, "sex")["<b>M</b>"]
    assert women["current_actions"] == pytest.approx(shares(past.today[past.sex == "F"], None))
    assert women["current_class_actions"] is None
    declined = sum(group["rows"] * group["actions"]["decline"] for group in (women, men)) / len(past)
    assert declined == pytest.approx(result.summary["actions"]["decline"])
    assert any(line.startswith("Rows where sex is F get 'decline'") for line in result.findings)

    later = evaluate(result.model, new, NEW_y.where(new.today == "approve"), audit="sex")
    expected = shares(result.model.predict(new[new.sex == "F"]), None)
    assert records(later, "sex")["F"]["actions"] == pytest.approx(expected)


def test_in_time_order_a_group_has_the_rows_of_the_tested_periods_and_a_share_of_0_is_sure():
    past, never = X.assign(day=range(len(X))), "review if sex = 'F'"
    options = {"baseline": "today", "time": "day", "never": never, "audit": "sex"}
    result = compare(past, y.where(past.today == "approve"), ACTION_COSTS, **options, **QUICK)
    women, men = records(result, "sex")["F"], records(result, "sex")["<b>M</b>"]
    n_tested = sum(women["class_rows"].values()) + sum(men["class_rows"].values())
    first_day = past.day[past.today == "approve"].iloc[-n_tested]
    assert women["rows"] == ((past.sex == "F") & (past.day >= first_day)).sum()
    assert women["action_intervals"]["review"][1] < 0.03


def test_an_unknown_column_is_refused_before_any_training():
    with pytest.raises(MisclassError, match=r"no column 'agee' \(did you mean 'age'\?\), needed by audit"):
        compare(X, y, ACTION_COSTS, audit="agee", out="out", **QUICK)
    assert not Path("out").exists()


@pytest.mark.parametrize(("column", "message"), [("sexx", "did you mean 'sex'"), ("outcome", "names the target")])
def test_evaluate_refuses_what_it_cannot_audit(model, column, message):
    save(model, "model")
    NEW.assign(outcome=NEW_y).to_csv("new.csv", index=False)
    assert message in refusal("evaluate", "model", "new.csv", "--target", "outcome", "--audit", column, "--out", "out")
