"""The guide's commands, run as they stand, and what it says of them."""

import json
import re
import shlex
import shutil
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from tests.helpers import ROOT, run, succeeds

GUIDE = (ROOT / "docs" / "guide.md").read_text(encoding="utf-8")
FILE = re.compile(r"cat > (?P<name>\S+) <<EOF\n(?P<content>.*?)EOF\n", re.DOTALL)


def run_shell_blocks(markdown):
    """Write the files and run the commands; ours in this process, which spares each its start."""
    script = "".join(re.findall(r"```sh\n(.*?)```", markdown, re.DOTALL))
    for file in FILE.finditer(script):
        Path(file["name"]).write_text(file["content"])
    for line in FILE.sub("", script).replace("\\\n", "").splitlines():
        program, *arguments = shlex.split(line, comments=True)
        if program == "python":
            run(sys.executable, *arguments)
        elif arguments[:1] == ["compare"]:
            succeeds(*arguments, "--jobs", 1, "--no-track")
        elif arguments[:1] == ["predict"]:
            succeeds(*arguments)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("guide")
    shutil.copytree(ROOT / "docs", folder / "docs")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        run_shell_blocks(GUIDE)
        exec("\n".join(re.findall(r"```python\n(.*?)```", GUIDE, re.DOTALL)), {})
    return folder


def test_the_lender_pays_what_was_stated_and_less_than_today(folder):
    loans = pd.read_csv(folder / "loans_new.csv")
    actions = pd.read_csv(folder / "loan_decisions.csv").prediction
    is_bad = loans.outcome == "bad"

    def cost(actions):
        costs = [0.75 * loans.amount * is_bad, 0.05 * loans.amount * ~is_bad]
        return np.select([actions == "approve", actions == "decline"], costs, 8 + 0.075 * loans.amount * is_bad).mean()

    assert is_bad.mean() == pytest.approx(0.02, rel=0.1)
    assert (pd.read_csv(folder / "loans_past.csv").outcome == "bad").mean() == pytest.approx(1 / 6, rel=0.1)
    assert cost(actions) < 0.8 * cost(loans.decision)
    assert json.loads((folder / "lending/summary.json").read_text())["winner_cost"] == pytest.approx(
        cost(actions), 0.25
    )
    assert (actions == "review").mean() == pytest.approx(0.03, rel=0.25)


def test_the_reviews_go_to_the_most_money_at_risk(folder):
    payments = pd.read_csv(folder / "payments_new.csv")
    decisions = pd.read_csv(folder / "payment_decisions.csv")
    reviewed = set(decisions.index[decisions.prediction == "review"])
    assert json.loads((folder / "fraud/summary.json").read_text())["winner"] == "scores"
    assert reviewed == set((decisions.probability_fraud * payments.amount).nlargest(150).index)
    assert reviewed != set(payments.vendor_score.nlargest(150).index)
    assert (decisions.gain < 0).any()


def test_the_budget_is_kept_and_gains_more_than_by_probability(folder):
    spend = 25 + 0.1 * pd.read_csv(folder / "customers_new.csv").value
    offers = pd.read_csv(folder / "offers.csv")
    gain = offers.cost_nothing - offers.cost_offer
    likeliest = offers.probability_leaves.sort_values(ascending=False).index
    by_probability = likeliest[spend[likeliest].cumsum() <= 10_000]
    assert 9900 < spend[offers.prediction == "offer"].sum() <= 10_000
    assert gain[offers.prediction == "offer"].sum() > 1.1 * gain[by_probability].sum()


def test_the_readmes_example_takes_three_actions_within_its_limit():
    shutil.copytree(ROOT / "data", "data")
    example = (ROOT / "README.md").read_text(encoding="utf-8").split("## Your own table")[1]
    run_shell_blocks(example.replace("misclass compare", "misclass compare --methods min-risk-logistic"))
    shares = pd.read_csv("decisions.csv").prediction.value_counts(normalize=True)
    assert set(shares.index) == {"approve", "decline", "review"}
    assert shares["review"] == pytest.approx(0.1, rel=0.2)
