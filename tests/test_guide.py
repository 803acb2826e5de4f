"""The guide's commands, run as they stand, and what it says of them."""

import json
import re
import shutil
import sqlite3
from contextlib import closing

import numpy as np
import pandas as pd
import pytest

from misclass.decision.costs.describe import amount
from tests.guide import CASES, run_shell_blocks
from tests.helpers import ROOT


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("guide")
    shutil.copytree(ROOT / "docs", folder / "docs")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        run_shell_blocks(CASES)
        exec("\n".join(re.findall(r"```python\n(.*?)```", CASES, re.DOTALL)), {})
    return folder


def summary_of(folder, case):
    return json.loads((folder / case / "summary.json").read_text())


def test_the_lenders_first_try_has_the_three_doubts(folder):
    kinds = {doubt["kind"] for doubt in summary_of(folder, "first_try")["doubts"]}
    assert kinds == {"hidden_outcomes", "young_outcomes", "leak"}


def test_the_lender_saves_what_was_stated(folder):
    loans = pd.read_csv(folder / "applications_new.csv")
    is_bad = loans.status == "default"

    def cost(actions):
        costs = [0.75 * loans.amount * is_bad, 0.05 * loans.amount * ~is_bad]
        return np.select([actions == "approve", actions == "decline"], costs, 8 + 0.075 * loans.amount * is_bad).mean()

    summary = summary_of(folder, "lending")
    low, high = summary["saving"]["interval"]
    assert summary["worth_using"]
    assert low < cost(loans.decision) - cost(pd.read_csv(folder / "loan_decisions.csv").prediction) < high


def test_the_lender_keeps_todays_declines_and_the_limit(folder):
    actions = pd.read_csv(folder / "loan_decisions.csv").prediction
    assert set(actions[pd.read_csv(folder / "applications_new.csv").decision == "decline"]) == {"decline"}
    assert (actions == "review").mean() == pytest.approx(0.03, rel=0.25)


@pytest.mark.parametrize("case", ["first_try", "lending", "fraud", "retention"])
def test_the_terminal_the_page_and_the_summary_give_one_verdict(folder, case, page):
    summary, terminal = summary_of(folder, case), (folder / case / "terminal.txt").read_text()
    page.goto((folder / case / "report.html").as_uri())
    saving = amount(abs(summary["saving"]["per_row"]))
    for text in (terminal, page.inner_text("main")):
        assert ("Use it." in text) == summary["worth_using"]
        assert ("Check first." in text) == bool(summary["doubts"])
        assert bool(re.search("cannot tell it from .*constant", text)) == ("constant" in summary["tied_with_winner"])
        assert saving in text
        assert amount(summary["winner_cost"]) in text
    assert not (summary["worth_using"] and "constant" in summary["tied_with_winner"])


@pytest.mark.parametrize("case", ["lending", "fraud", "retention"])
def test_the_page_counts_each_action_alike_at_the_top_and_below(folder, case, page):
    page.goto((folder / case / "report.html").as_uri())
    actions = page.locator("tbody").first
    money = page.locator("tbody", has_text=re.compile(r"\([\d,]+ rows?\)")).first
    at_the_top = [int(text.replace(",", "")) for text in actions.locator("td:nth-child(3)").all_inner_texts()]
    below = [int(count.replace(",", "")) for count in re.findall(r"\(([\d,]+) rows?\)", money.inner_text())]
    assert at_the_top == list(np.reshape(below, (2, -1)).sum(axis=0))


def test_the_committees_terms_hold_on_new_applicants_and_in_the_warehouse(folder):
    applicants = pd.read_csv(folder / "pilot_new.csv")
    actions = pd.read_csv(folder / "card_decisions.csv").prediction
    with closing(sqlite3.connect(":memory:")) as database:
        applicants.to_sql("applicants", database, index=False)
        in_sql = pd.read_sql((folder / "exported.sql").read_text(), database).prediction

    assert set(actions[applicants.age < 18]) == {"decline"}
    assert (actions == "approve").mean() == pytest.approx(0.8, abs=0.02)
    assert list(in_sql) == list(actions)


def test_the_committee_gets_its_audit_and_its_what_ifs(folder):
    summary = summary_of(folder, "committee")
    assert {record["column"] for record in summary["audit"]} == {"sex", "age"}
    assert {record["kind"] for record in summary["what_if"]} == {"limit", "cost"}
    assert (folder / "committee/scorecard.csv").exists()


def test_the_reviews_go_to_the_most_money_at_risk(folder):
    payments = pd.read_csv(folder / "payments_new.csv")
    decisions = pd.read_csv(folder / "payment_decisions.csv")
    reviewed = set(decisions.index[decisions.prediction == "review"])
    assert json.loads((folder / "fraud/summary.json").read_text())["winner"] == "scores"
    assert reviewed == set((decisions.probability_fraud * payments.amount).nlargest(150).index)
    assert reviewed != set(payments.vendor_score.nlargest(150).index)
    assert (decisions.gain < 0).any()


def test_the_budget_is_kept_and_gains_more_than_by_risk(folder):
    customers, offers = pd.read_csv(folder / "customers_new.csv"), pd.read_csv(folder / "offers.csv")
    spend, kept = 25 + 0.05 * customers.value, customers.truth_if_nothing - customers.truth_if_offer
    gain = kept * customers.value - 25 - 0.05 * customers.value * (1 - customers.truth_if_offer)
    likeliest = customers.truth_if_nothing.sort_values(ascending=False).index
    by_risk = likeliest[spend[likeliest].cumsum() <= 30_000]
    assert summary_of(folder, "retention")["worth_using"]
    assert 27_000 < spend[offers.prediction == "offer"].sum() <= 30_000
    assert gain[offers.prediction == "offer"].sum() > 2 * gain[by_risk].sum()


def test_the_readmes_example_takes_three_actions_within_its_limit():
    shutil.copytree(ROOT / "data", "data")
    example = (ROOT / "README.md").read_text(encoding="utf-8").split("## Your own table")[1]
    run_shell_blocks(example.replace("misclass compare", "misclass compare --methods min-risk-logistic"))
    shares = pd.read_csv("decisions.csv").prediction.value_counts(normalize=True)
    assert set(shares.index) == {"approve", "decline", "review"}
    assert shares["review"] == pytest.approx(0.1, rel=0.2)
