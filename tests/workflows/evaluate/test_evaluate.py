import copy
import json
import re
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.naive_bayes import GaussianNB

from misclass import MisclassError, MisclassWarning, compare, evaluate, load, save
from misclass.decision.costs.describe import amount, percent
from misclass.estimators.promise import Promise
from misclass.stats.intervals import Estimate
from misclass.workflows.evaluate.promise_check import exceeds
from misclass.workflows.evaluate.rivals import is_loss
from tests.helpers import COSTS, ROOT, cli, light, payments, refusal, succeeds
from tests.loans import ACTION_COSTS, expected_costs, loans, paid, sampled

pytestmark = pytest.mark.filterwarnings("error::misclass.MisclassWarning")

SAMPLES = ROOT / "tests" / "samples"
PAST, PAST_OUTCOMES = loans(1500)
X, y = loans(2000, seed=1)
DAYS = pd.Series(pd.Timestamp("2025-01-01") + pd.to_timedelta(X.index * 181 // 2000, unit="D"))
WORSE = y.mask(X.index % 5 == 0, "bad")


@pytest.fixture(scope="module")
def comparison():
    options = {"methods": "min-risk-logistic", "folds": 3, "repeats": 1, "effort": "low", "jobs": 1, "currency": "EUR"}
    return compare(PAST, PAST_OUTCOMES, ACTION_COSTS, ids=PAST.index + 10_000, **options)


@pytest.fixture
def model(comparison):
    return comparison.model


@pytest.fixture
def files(model):
    save(model, "model")
    X.assign(outcome=y, worse=WORSE, day=DAYS).to_csv("new.csv", index=False)


def with_promise(model, cost, **others):
    promising = copy.copy(model)
    promising.promise_ = Promise(cost, cost, cost, **{"expected_cost": 1000, "actions": {}} | others)
    return promising


def written_summary():
    return json.loads(Path("out/summary.json").read_text())


def test_the_figures_are_those_of_the_answers_that_predict_gives(comparison, model):
    summary = evaluate(model, X, y).summary
    decisions = model.decide(X)
    assert summary["cost"] == pytest.approx(paid(X, y, decisions.prediction).mean())
    assert summary["interval"][0] < summary["cost"] < summary["interval"][1]
    assert summary["expected_cost"] == pytest.approx(decisions.expected_cost.mean())
    assert summary["promised_cost"] == comparison.winner_cost
    assert summary["rivals"]["constant"]["cost"] == pytest.approx(expected_costs(X, y == "bad").mean().min())
    assert (summary["verdict"], summary["rows"], summary["drifted"]) == ("keep", 2000, [])


def test_other_outcomes_for_the_same_rows_break_the_promise_without_any_drift(model):
    summary = evaluate(model, X, WORSE).summary
    assert (summary["verdict"], summary["promise"]["broken"], summary["drifted"]) == ("retrain", True, [])


@pytest.mark.parametrize(
    ("cost", "promised", "expected"),
    [
        ((112, 111, 113), (100, 99, 101), True),
        ((109, 108, 110), (100, 99, 101), False),  # sure, but slight
        ((140, 110, 170), (100, 70, 130), False),  # each value is outside the other's interval, but 30² + 30² > 40²
        ((140, 116, 900), (100, 0, 130), True),  # only the facing sides count
        ((-85, -86, -84), (-100, -101, -99), True),  # a gain that has shrunk
        ((-95, -96, -94), (-100, -101, -99), False),
    ],
)
def test_a_promise_is_broken_beyond_a_tenth_and_beyond_the_margins_of_both(cost, promised, expected):
    assert exceeds(Estimate(*cost), Estimate(*promised)) == expected


@pytest.mark.parametrize(
    ("z", "n_rivals", "expected"), [(2.0, 1, True), (2.2, 2, False), (2.3, 2, True), (2.3, 3, False)]
)
def test_more_rivals_need_a_clearer_loss(z, n_rivals, expected):
    """The normal quantiles of 2.5%, 1.25% and 0.83% are 1.96, 2.24 and 2.39."""
    assert is_loss(Estimate(-z, -z - 1.96, -z + 1.96), n_rivals) == expected


def with_vague_promise(model, cost):
    promising = with_promise(model, cost)
    promising.promise_.low, promising.promise_.high = 0, 10 * cost
    return promising


def test_twice_a_vague_promise_is_neither_broken_nor_kept(model):
    cost = evaluate(model, X, y).summary["cost"]
    evaluation = evaluate(with_vague_promise(model, cost / 2), X, y)
    assert evaluation.verdict == "unknown"
    assert "leave room for a cost of up to" in evaluation.summary["reasons"][0]


def test_a_model_that_is_not_shown_to_be_as_cheap_as_a_rival_is_not_kept(model):
    today = np.where(X.risk > 0.5, "review", "approve")
    evaluation = evaluate(with_promise(model, 1000), X[:100], y[:100], baseline=today[:100])
    assert evaluation.verdict == "unknown"
    assert "It may cost up to" in evaluation.summary["reasons"][1]


def test_a_handful_of_labels_keep_no_model():
    model = light("constant", ACTION_COSTS).fit(PAST, PAST_OUTCOMES)
    assert "known for only 10 rows" in evaluate(model, X[:10], y[:10]).summary["reasons"][0]


def test_unchanged_tables_of_a_few_hundred_rows_keep_a_sound_model():
    model = compare(*payments(1000), COSTS, methods="min-risk-logistic", effort="low", folds=2, repeats=1, jobs=1).model
    with warnings.catch_warnings(action="ignore"):  # of chance, among so many tables
        verdicts = [evaluate(model, *payments(300, seed)).verdict for seed in range(1, 21)]
    assert verdicts.count("keep") >= 17


def test_a_change_in_the_outcomes_and_each_rivals_cost_come_with_the_verdict(model):
    evaluation = evaluate(with_vague_promise(model, 30), X, WORSE, baseline=["approve"] * 2000)
    before, now = (percent((outcomes == "bad").mean()) for outcomes in (PAST_OUTCOMES, WORSE))
    assert f"the share of 'bad' has gone from {before} to {now}" in evaluation.summary["reasons"][-1]
    assert f"Cost of today's rule: {amount(paid(X, WORSE, ['approve'] * 2000).mean())} per row" in repr(evaluation)
    assert "Cost of always answering" in repr(evaluation)


def test_without_labels_the_expected_cost_is_set_against_the_expected_cost(model):
    evaluation = evaluate(with_promise(model, 777, expected_cost=555), X, time=DAYS)
    first_screen = evaluation.files()["report.html"].decode().partition("By period")[0].partition("<body")[2]
    for shown in (repr(evaluation), first_screen):
        assert "555" in shown
        assert "777" not in shown


def test_a_refit_promises_nothing_and_is_still_held_to_its_rivals(model):
    refitted = copy.deepcopy(model).fit(PAST, PAST_OUTCOMES)
    summary = evaluate(refitted, X, y).summary
    assert (summary["verdict"], summary["promised_cost"]) == ("keep", None)
    assert "promises no cost" in summary["notes"][-1]

    assert evaluate(refitted, X.assign(risk=-X.risk), y).verdict == "retrain"
    against_oracle = evaluate(refitted, X, y, baseline=np.where(y == "bad", "decline", "approve"))
    assert against_oracle.verdict == "retrain"
    assert "Until then, today's rule is cheaper." in repr(against_oracle)


def test_an_action_that_a_limit_forbids_for_all_is_no_rival_and_overuse_is_named():
    limited = light("min-risk-logistic", ACTION_COSTS, limits="review=5%", effort="low").fit(PAST, PAST_OUTCOMES)
    assert expected_costs(X, y == "bad").mean().idxmin() == "review"
    assert evaluate(limited, X, y).summary["rivals"]["constant"]["action"] == "decline"
    with pytest.warns(MisclassWarning, match="At most 5% of the rows get 'review'"):
        evaluate(limited, X.assign(amount=X.amount * 3))


def test_without_labels_riskier_rows_show_in_the_expected_cost_and_the_drift(model):
    with pytest.warns(MisclassWarning, match="harder or dearer"):
        summary = evaluate(model, X.assign(amount=X.amount * 2)).summary
    assert (summary["verdict"], summary["cost"], summary["interval"]) == ("unknown", None, None)
    assert summary["drifted"] == ["amount"]


def test_late_labels_give_the_cost_of_the_early_periods_and_the_expected_cost_of_all(model):
    is_early = DAYS < "2025-05-01"
    summary = evaluate(model, X, y.where(is_early), time=DAYS).summary
    decisions = model.decide(X)
    costs = pd.Series(paid(X, y, decisions.prediction))
    periods = pd.DataFrame(summary["periods"])

    assert (summary["rows"], summary["labelled_rows"]) == (2000, is_early.sum())
    assert summary["cost"] == pytest.approx(costs[is_early].mean())
    assert list(periods.period) == [f"2025-0{month}" for month in range(1, 7)]
    np.testing.assert_allclose(periods.cost, costs.where(is_early).groupby(DAYS.dt.month).mean())
    np.testing.assert_allclose(periods.expected_cost, decisions.expected_cost.groupby(DAYS.dt.month).mean())


def test_a_rise_in_the_latest_period_alone_keeps_no_model(model):
    outcomes = y.mask((DAYS >= "2025-06-01") & (X.index % 5 == 0), "bad")
    result = evaluate(with_promise(model, 27), X, outcomes, time=DAYS)
    assert result.verdict != "keep"
    assert "In the latest period with labels, 2025-06" in result.summary["reasons"][0]


def test_labels_that_depend_on_an_action_or_on_the_outcome_give_no_verdict(model):
    today = np.where(X.noise > 1, "decline", "approve")
    evaluations = {
        "0% of the rows that get 'review' have one": evaluate(model, X, y.mask(model.predict(X) == "review")),
        "0% of the rows that get 'decline' have one": evaluate(model, X, y.mask(today == "decline"), baseline=today),
        "The only rows with a label are 'bad'": evaluate(model, X[:40], WORSE[:40].where(WORSE == "bad")),
    }
    for reason, evaluation in evaluations.items():
        assert (evaluation.verdict, evaluation.summary["cost"]) == ("unknown", None)
        assert reason in evaluation.summary["reasons"][0]


def test_a_table_without_the_rows_of_one_action_is_noticed(model):
    approved = model.predict(X) != "review"
    with pytest.warns(MisclassWarning, match="No row gets 'review'"):
        evaluate(model, X[approved], y[approved])


def test_an_action_that_has_become_much_rarer_is_named_without_labels(model):
    shares = evaluate(model, X).summary["actions"]
    rare, _, common = sorted(shares, key=shares.get)
    before = shares | {rare: shares[rare] + 0.2, common: shares[common] - 0.2}
    with pytest.warns(MisclassWarning, match=f"of these rows get '{rare}', against"):
        evaluate(with_promise(model, 1000, actions=before), X)


def test_training_rows_are_left_out_by_their_ids(model):
    both = pd.concat([PAST.assign(id=PAST.index + 10_000), X.assign(id=X.index)])
    summary = evaluate(model, both, pd.concat([PAST_OUTCOMES, y]), ids="id").summary
    assert (summary["rows"], summary["cost"]) == (2000, evaluate(model, X, y).summary["cost"])
    with pytest.raises(MisclassError, match="trained on every row"):
        evaluate(model, both[:1500], ids="id")


def test_weights_count_as_copies_of_rows_and_neither_is_more_evidence(model):
    weight = X.index[:600] % 3 * 2
    repeated = X.index[:600].repeat(weight)
    weighted = evaluate(model, X[:600], y[:600], sample_weight=weight).summary
    as_rows = evaluate(model, X.loc[repeated], y[repeated]).summary

    assert weighted["rows"] == 400
    for key in ("cost", "expected_cost", "drift"):
        assert weighted[key] == pytest.approx(as_rows[key], rel=1e-5)
    assert as_rows["interval"] == pytest.approx(weighted["interval"], rel=0.1)


def test_a_customer_who_defaults_on_all_loans_is_one_piece_of_evidence(model):
    customers = np.where(y == "bad", X.index % 5, X.index + 5)
    as_rows, as_groups = (evaluate(model, X, y, groups=groups).summary["interval"] for groups in (None, customers))
    assert np.ptp(as_groups) > 2 * np.ptp(as_rows)


def test_a_sampled_table_is_weighted_to_its_base_rates_and_noticed_without_them():
    rate = {"bad": (y == "bad").mean()}
    export = sampled(PAST_OUTCOMES)
    model = light("min-risk-logistic", ACTION_COSTS, base_rates=rate, effort="low")
    model.fit(PAST[export], PAST_OUTCOMES[export])
    rows, outcomes = X[sampled(y)], y[sampled(y)]
    by_class = pd.Series(paid(rows, outcomes, model.predict(rows))).groupby(outcomes.to_numpy()).mean()

    summary = evaluate(model, rows, outcomes, base_rates=rate).summary
    assert summary["cost"] == pytest.approx(rate["bad"] * by_class["bad"] + (1 - rate["bad"]) * by_class["good"])
    assert summary["drifted"] == evaluate(model, X).summary["drifted"] == []
    with pytest.warns(MisclassWarning, match="give base_rates="):
        evaluate(model, rows, outcomes)


def test_under_other_costs_the_promise_is_checked_in_its_own(model):
    cents = {label: {action: f"100 * ({cost})" for action, cost in row.items()} for label, row in ACTION_COSTS.items()}
    in_euros = evaluate(model, X, y).summary
    in_cents = evaluate(model, X, y, cents).summary
    assert in_cents["cost"] == pytest.approx(100 * in_euros["cost"])
    assert (in_cents["verdict"], in_cents["promised_cost"], in_cents["currency"]) == ("keep", None, None)
    assert in_cents["promise"] == in_euros["promise"]
    assert evaluate(model, X, WORSE, cents).summary["promise"]["broken"]


def test_a_model_that_learned_from_its_costs_keeps_its_answers_under_others():
    rows, labels = payments(300, seed=1)
    model = light("rescale", COSTS, estimator=GaussianNB()).fit(*payments())
    summary = evaluate(model, rows, labels, {"legit": {"fraud": 1}, "fraud": {"legit": 1}}).summary
    assert summary["cost"] == pytest.approx((model.predict(rows) != labels).mean())
    assert "only price its answers" in summary["notes"][-1]
    assert "not calibrated" in summary["notes"][-2]


def test_a_class_that_training_lacked_is_priced_by_the_costs():
    costs = ACTION_COSTS | {"fraud": {"approve": 1000, "decline": 0, "review": 8}}
    model = light("constant", costs).fit(PAST, PAST_OUTCOMES)
    with pytest.warns(MisclassWarning, match="'fraud', which the model never saw"):
        summary = evaluate(model, X[:2], ["good", "Fraud"]).summary
    assert summary["cost"] == 8


def test_a_released_model_gets_its_cost_and_a_note():
    model = load(SAMPLES / "v1" / "model")
    rows, labels = payments(100, seed=2)
    with pytest.warns(UserWarning, match="cannot tell which rows are new"):
        summary = evaluate(SAMPLES / "v1" / "model", rows, labels).summary
    table = np.broadcast_to(model.costs_.to_array(model.classes_, rows), (100, 2, 2))
    cost = table[np.arange(100), (labels == "legit").astype(int), (model.predict(rows) == "legit").astype(int)].mean()
    assert summary["cost"] == pytest.approx(cost)
    assert (summary["promised_cost"], summary["drift"]) == (None, {})
    assert "knows neither its training distributions" in summary["notes"][0]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"y": y.replace("good", "godo")}, r"'godo' \(did you mean 'good'\?\)"),
        ({"y": y[:5]}, "one label for each row"),
        ({"X": X[:0]}, "has no rows"),
        ({"base_rates": {"bda": 0.1}}, "did you mean 'bad'"),
        ({"y": ["good"] * 2000, "base_rates": {"bad": 0.1}}, "No row is of the class 'bad'"),
        ({"time": y}, "dates or numbers"),
        ({"model": GaussianNB()}, "not a GaussianNB"),
        ({"model": light("constant")}, "not fitted"),
    ],
)
def test_bad_input_is_explained(model, arguments, message):
    with pytest.raises(MisclassError, match=message):
        evaluate(**{"model": model, "X": X} | arguments)


def test_the_command_writes_what_python_gives_and_checks(model, files):
    options = ["--out", "out", "--check", "--time", "Day"]
    assert "Verdict: keep." in succeeds("evaluate", "model", "new.csv", "--target", "outcome", *options).out
    assert written_summary() | {"notes": []} == evaluate(model, X, y, time=DAYS).summary | {"notes": []}
    assert cli("evaluate", "model", "new.csv", "--target", "worse", *options[:3]).code == 3


def test_a_file_as_a_spreadsheet_saves_it_gives_the_same(model, files):
    outcomes = y[:300].where(DAYS[:300] < DAYS[250])
    table = X[:300].assign(outcome=outcomes.str.upper().fillna("?"), day=DAYS.dt.strftime("%d.%m.%Y"), weight=1.5)
    lines = table.to_csv(sep=";", decimal=",", index=False).splitlines()
    Path("export.csv").write_text("\n".join(["Loans;;;;;", *lines[:9], ";;;;;", *lines[9:]]))
    succeeds("evaluate", "model", "export.csv", "--target=outcome", "--time=day", "--weight=weight", "--out=out")

    clean = evaluate(model, X[:300], outcomes, time=DAYS[:300]).summary
    for key in ("rows", "labelled_rows", "cost", "expected_cost", "drift"):
        assert written_summary()[key] == pytest.approx(clean[key])
    assert written_summary()["periods"][-1]["period"] == clean["periods"][-1]["period"]


def test_the_command_names_a_wrong_column_and_spares_a_comparisons_report(files):
    command = ["evaluate", "model", "new.csv", "--out", "out"]
    assert "(did you mean 'outcome'?), needed by the options given" in refusal(*command, "--target", "outcom")
    assert "named in another option" in refusal(*command, "--target", "outcome", "--baseline", "outcome")
    Path("out").mkdir()
    Path("out/leaderboard.csv").touch()
    assert "holds the report of a comparison" in refusal(*command)


def test_todays_summary_has_all_that_the_first_version_had(model):
    def keys_of(value):
        if isinstance(value, list):
            return keys_of(value[0]) if value else set()
        is_record = isinstance(value, dict) and ("cost" in value or "constant" in value)
        return {f"{key}.{inner}" for key in value for inner in keys_of(value[key]) | {""}} if is_record else set()

    sample = json.loads((SAMPLES / "evaluation-v1.json").read_text())
    summary = evaluate(model, X, y, time=DAYS.dt.quarter).summary
    assert summary["version"] == sample["version"]
    assert "periods.expected_cost." in keys_of(sample)
    assert keys_of(sample) <= keys_of(summary)


def test_on_a_phone_the_first_screen_says_what_to_do_and_names_stay_text(page):
    name = "<img src=x>" + "long" * 20
    model = light("min-risk-logistic", ACTION_COSTS, effort="low").fit(
        PAST.rename(columns={"noise": name}), PAST_OUTCOMES
    )
    later = X.assign(noise=X.noise + 1).rename(columns={"noise": name})
    evaluate(with_promise(model, 20), later, WORSE, time=DAYS, out="out")

    page.set_viewport_size({"width": 390, "height": 844})
    page.goto(Path("out/report.html").absolute().as_uri())
    for words in ("Retrain the model.", "Run compare", "paid per row"):
        assert page.get_by_text(re.compile(words)).first.bounding_box()["y"] < 800
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    assert page.get_by_text(f"{name}: above").count() == 1
