"""`compare` with actions, limits, base rates, weights, today's rule and existing scores."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml
from sklearn.naive_bayes import GaussianNB

from misclass import Limit, compare, load
from misclass.params import Params
from misclass.workflows.compare.workflow import run_comparison
from misclass.workflows.options import CompareOptions
from tests.helpers import refusal, succeeds
from tests.loans import ACTION_COST_FILE, ACTION_COSTS, loans, paid, sampled

COMMAND = ["compare", "past.csv", "--target", "outcome", "--costs", "costs.csv", "--out", "out"]
COMMAND += ["--methods", "min-risk-logistic,threshold-moving", "--folds", 3, "--repeats", 1, "--jobs", 1, "--no-track"]
QUICK = {"methods": "min-risk-logistic", "folds": 3, "repeats": 1, "jobs": 1}

EVERYONE, OUTCOMES = loans(12_000)
BAD_SHARE = np.mean(OUTCOMES == "bad")
X = EVERYONE[sampled(OUTCOMES)]
y = OUTCOMES[sampled(OUTCOMES)]
LIVE, LIVE_OUTCOMES = loans(20_000, seed=1)


def todays_rule(rows):
    return np.where(rows.risk > 1.5, "decline", "approve")


def write_files(**columns):
    X.assign(outcome=y, **{"today": todays_rule(X)} | columns).to_csv("past.csv", index=False)
    Path("costs.csv").write_text(ACTION_COST_FILE)


def board_of(result):
    return result.leaderboard.set_index("method")


def test_the_stated_saving_of_a_sampled_table_comes_true(page):
    write_files()
    options = ["--base-rate", f"bad={BAD_SHARE:.2%}", "--limit", "review=10%", "--baseline", "today"]
    printed = succeeds(*COMMAND, *options, "--volume", 50_000, "--currency", "<b>€").out
    summary = json.loads(Path("out/summary.json").read_text())
    actions = load("out").predict(LIVE)
    live_cost = paid(LIVE, LIVE_OUTCOMES, actions).mean()
    live_saving = paid(LIVE, LIVE_OUTCOMES, todays_rule(LIVE)).mean() - live_cost

    assert summary["winner_cost"] == pytest.approx(live_cost, rel=0.15)
    assert summary["winner_interval"][0] < summary["winner_cost"] < summary["winner_interval"][1]
    assert summary["saving"]["per_row"] == pytest.approx(live_saving, rel=0.25)
    assert summary["saving"]["per_year"] == pytest.approx(50_000 * summary["saving"]["per_row"])
    assert (summary["saving"]["against"], summary["worth_using"]) == ("current", True)
    assert [np.mean(actions == "review"), summary["actions"]["review"]] == pytest.approx([0.1, 0.1], rel=0.3)
    assert summary["columns"]["today"] == "dropped"
    assert "only answer with classes" in summary["skipped"]["threshold-moving"]

    page.goto(Path("out/report.html").absolute().as_uri())
    for text in (page.inner_text("main"), printed):
        assert f"class shares 'bad' {BAD_SHARE:.2%}" in text
        assert f"{summary['saving']['per_year']:,.0f} <b>€" in text
    assert "At most 10% of the rows get 'review'" in page.inner_text("main")


def test_the_board_weighs_rows_by_their_weights_and_the_base_rates_and_limits_bind_the_baselines():
    weight = np.random.default_rng(0).integers(0, 4, len(X))
    arguments = {"sample_weight": weight, "base_rates": {"bad": 0.02}, "baseline": todays_rule(X)}
    result = compare(X, y, ACTION_COSTS, limits=[Limit("review", share=0.05)], **arguments, **QUICK)

    def true_mean(costs):
        by_class = {label: np.average(costs[y == label], weights=weight[y == label]) for label in ("bad", "good")}
        return 0.02 * by_class["bad"] + 0.98 * by_class["good"]

    cost = board_of(result).cost
    assert cost["current"] == pytest.approx(true_mean(paid(X, y, todays_rule(X))))
    assert true_mean(paid(X, y, ["review"] * len(X))) < cost["constant"]
    assert cost["constant"] == pytest.approx(true_mean(paid(X, y, ["approve"] * len(X))))
    assert result.summary["rows"] == (weight > 0).sum()
    assert result.summary["class_shares"] == pytest.approx({"bad": 0.02, "good": 0.98})
    assert result.evidence.sweep.loc[1.0].to_dict() == pytest.approx(cost.to_dict())


def test_weights_that_undo_the_sampling_reach_the_training():
    result = compare(X.assign(w=np.where(y == "bad", 1, 10)), y, ACTION_COSTS, sample_weight="w", **QUICK)
    assert result.model.predict_proba(LIVE)[:, 0].mean() == pytest.approx(BAD_SHARE, rel=0.1)
    assert "as in the weighted table" in repr(result)


def test_a_table_is_taken_as_it_is_only_with_a_word():
    assert "as in the table. If it was sampled" in repr(compare(X, y, ACTION_COSTS, **QUICK))


def test_todays_rule_is_never_the_winner_even_where_it_is_cheapest():
    result = compare(X, y, ACTION_COSTS, baseline=np.where(y == "bad", "Decline", "APPROVE"), **QUICK)
    assert (result.leaderboard.method[0], result.winner) == ("current", "min-risk-logistic")
    assert result.summary["saving"]["per_row"] == pytest.approx(-result.winner_cost)
    assert not result.summary["worth_using"]
    assert "No method is shown to cost less than today's rule." in repr(result)


def test_existing_scores_can_win_and_only_their_model_needs_them():
    X.assign(outcome=y, risk=X.noise, **{"bureau: points": 600 - 50 * X.risk}).to_csv("past.csv", index=False)
    Path("costs.csv").write_text(ACTION_COST_FILE)
    succeeds(*COMMAND, "--scores", "bureau: points:good", "--limit", "review=10%")
    cost = pd.read_csv("out/leaderboard.csv").set_index("method").cost
    assert cost["scores"] < 0.9 * cost["min-risk-logistic"]
    assert "no column 'bureau: points'" in refusal("predict", "out", "costs.csv")
    assert len(load("out").predict(pd.DataFrame({"bureau: points": [500], "amount": 900}))) == 1
    assert "Did you mean --scores 'bureau: points:good'" in succeeds(*COMMAND, "--scores", "bureau: points:bad").err


def test_a_users_estimator_lends_its_probabilities_to_the_decision():
    result = compare(X, y, ACTION_COSTS, limits="review=10%", **QUICK | {"methods": {"mine": GaussianNB()}})
    assert result.winner == "mine"
    assert result.summary["actions"]["review"] == pytest.approx(0.1, rel=0.2)
    assert "minimum risk chooses" in result.summary["remarks"]["mine"]


def test_params_yaml_gives_what_the_command_gives():
    write_files(w=np.arange(len(X)) % 3)
    succeeds(*COMMAND, "--limit", "review=10%", "--base-rate", "bad=5%", "--weight", "w", "--baseline", "today")
    section = {"table": "past.csv", "target": "outcome", "costs": "costs.csv", "folds": 3, "repeats": 1}
    section |= {"methods": ["min-risk-logistic"], "limits": ["review=10%"], "base_rates": {"bad": 0.05}}
    section |= {"weight": "w", "baseline": "today"}
    Path("params.yaml").write_text(yaml.safe_dump({"compare": section, "run": {"jobs": 1, "track": False}}))
    params = Params.read(Path("params.yaml"))
    run_comparison(CompareOptions.checked(**dict(params.compare), **dict(params.run), out="again"))
    assert Path("again/leaderboard.csv").read_text() == Path("out/leaderboard.csv").read_text()


def test_refunds_are_warned_of_once():
    write_files(amount=X.amount.mask(np.arange(len(X)) < 4, -900))
    assert succeeds(*COMMAND, "--drop", "today").err.count("In 4 rows (first in row 1), the value of 'amount'") == 1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--limit", "reveiw=3%"], "did you mean 'review'"),
        (["--limit", "review=200"], "review=200/5000"),
        (["--limit", "review=3%", "--limit", "approve=50%", "--limit", "decline=5%"], "cannot all hold"),
        (["--base-rate", "bad=1%", "--base-rate", "good=90%"], "add up to 0.91"),
        (["--limit", "review=10%", "--limit", "approve=80%", "--limit", "decline=40%"], "Leave one action without"),
        (["--baseline", "outcome"], "named in another option too"),
        (["--base-rate", "bda=1%"], "did you mean 'bad'"),
        (["--weight", "noise"], "'noise' is negative in"),
        (["--baseline", "typos"], "no action: 'aprove' (did you mean 'approve'?)"),
        (["--baseline", "gaps"], "'gaps' is missing in"),
        (["--scores", "risk"], "--scores risk:fraud"),
        (["--scores", "risk:worse"], "which is no class"),
        (["--scores", "today:bad"], "not numbers"),
        (["--volume", 0], "greater than 0"),
    ],
)
def test_bad_input_is_named_before_any_work(options, message):
    write_files(typos="aprove", gaps=np.where(X.risk > 0, "approve", ""))
    assert message in refusal(*COMMAND, *options)
    assert not Path("out").exists()
