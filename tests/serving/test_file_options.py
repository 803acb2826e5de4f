"""What the commands are told about a file, and what they say back about it and about the costs."""

import io
import json

import pandas as pd
import pytest

from misclass import MisclassError, load, save
from tests.helpers import COSTS, light, payments, refusal, succeeds

QUICK = ["--methods", "min-risk-logistic", "--effort", "low", "--folds", 2, "--repeats", 1, "--jobs", 1, "--no-track"]
AS_SAVED = ["--no-header", "--encoding", "windows-1250"]
DOUBTFUL_COST = "is read as a plain fraction"  # 2% among sums of money


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """A comparison on a Polish table without a header: 1 is a risk, 2 an amount and 3 the class."""
    folder = tmp_path_factory.mktemp("polish")
    X, y = payments()
    table = X[["risk", "amount"]].assign(label=pd.Series(y).map({"fraud": "zły", "legit": "dobry"}))
    table.to_csv(folder / "table.zip", header=False, index=False, encoding="cp1250")
    (folder / "costs.csv").write_text("actual,dobry,zły,note\ndobry,0,2%,a lost sale\nzły,900,0,\n", encoding="utf-8")

    files = [folder / "table.zip", "--target", 3, "--costs", folder / "costs.csv", "--out", folder]
    succeeds("compare", *files, *AS_SAVED, "--volume", "50,000", *QUICK)
    return folder


def test_compare_takes_every_row_and_says_how_it_read_the_costs(folder):
    summary = json.loads((folder / "summary.json").read_text())
    assert summary["rows"] == len(payments()[1])
    assert summary["saving"]["per_year"] == pytest.approx(50_000 * summary["saving"]["per_row"])
    assert "In costs.csv: Remarks are skipped: 'note'." in summary["notes"]
    assert sum(DOUBTFUL_COST in warning for warning in summary["warnings"]) == 1


def test_predict_takes_the_same_options_and_warns_of_other_costs(folder):
    printed = succeeds("predict", folder / "model", folder / "table.zip", *AS_SAVED, "--costs", folder / "costs.csv")
    predictions = pd.read_csv(io.StringIO(printed.out)).prediction
    assert len(predictions) == len(payments()[1])
    assert DOUBTFUL_COST in printed.err


def test_predict_names_a_forgotten_option(folder):
    assert "--no-header" in refusal("predict", folder / "model", folder / "table.zip")


def test_a_misspelt_column_in_a_spend_gets_a_suggestion():
    save(light("min-risk-logistic", COSTS).fit(*payments()), "model")
    payments()[0].to_csv("new.csv", index=False)
    limit = "fraud=100:0.1 * amont"
    assert "'amont' (did you mean 'amount'?)" in refusal("predict", "model", "new.csv", "--limit", limit)
    with pytest.raises(MisclassError, match="did you mean 'amount'"):
        load("model").decide(payments()[0], limits=limit)


def test_evaluate_warns_of_other_costs(folder):
    files = [folder / "model", folder / "table.zip", "--target", 3, "--costs", folder / "costs.csv", "--out", "judged"]
    assert DOUBTFUL_COST in succeeds("evaluate", *files, *AS_SAVED).err
