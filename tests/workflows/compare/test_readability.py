import io
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from misclass import MisclassWarning, compare, to_sql
from misclass.workflows.compare.inputs import read_inputs
from misclass.workflows.compare.plan import plan_comparison
from misclass.workflows.options import CompareOptions
from tests.cards import applications
from tests.loans import ACTION_COSTS
from tests.sql.databases import opened

COSTS = {"good": {"bad": 1}, "bad": {"good": 3}}
QUICK = {"folds": 3, "repeats": 1, "effort": "low", "jobs": 1}


@pytest.fixture(scope="module")
def beaten():
    """The risk is mostly in a product of two columns, which no sum of points can hold."""
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"a": rng.normal(size=1200), "b": rng.normal(size=1200), "c": rng.choice(["=1+1", "<b>"], 1200)})
    y = np.where(rng.random(1200) < expit(4 * X.a * X.b + 3 * (X.c == "<b>") - 2.5), "bad", "good")
    X["shop"] = [f"shop {number}" for number in rng.integers(150, size=1200)]
    return compare(X, y, COSTS, methods=["scorecard", "min-risk-gbdt"], volume=1000, currency="EUR", **QUICK)


def test_the_scorecard_is_on_the_default_board():
    X, y, _ = applications(200)
    options = CompareOptions.from_python(table=X, target=y, costs=COSTS)
    assert "scorecard" in plan_comparison(read_inputs(options), options).tasks


def test_what_readability_costs_is_the_gap_on_the_board(beaten):
    cost, found = beaten.leaderboard.set_index("method").cost, beaten.summary["scorecard"]
    assert found["extra_cost"] == pytest.approx(cost["scorecard"] - cost["min-risk-gbdt"])
    assert 0 < found["interval"][0] < found["extra_cost"] < found["interval"][1]
    per_year = re.search(r"That is ([\d.]+) EUR a year", beaten.files()["report.html"].decode())[1]
    assert float(per_year) == pytest.approx(1000 * found["extra_cost"], rel=1e-3)


def test_the_card_is_written_although_it_did_not_win_and_its_text_stays_text(beaten):
    beaten.save("out")
    card, page = pd.read_csv("out/scorecard.csv"), Path("out/report.html").read_text()
    assert list(card) == ["column", "band", "points"]
    assert {'"<b>"', '"=1+1"'} <= set(card.band)
    assert "&#34;&lt;b&gt;&#34;" in page
    assert re.search(r"Answer &#39;good&#39; up to \d+ points, and &#39;bad&#39; from \d+ on", page)


def test_the_report_names_the_columns_that_a_card_cannot_read(beaten):
    assert "cannot read the values of &#39;shop&#39;:" in beaten.files()["report.html"].decode()


def test_a_users_own_file_of_that_name_stays(beaten):
    Path("scorecard.csv").write_text("attribute,score\n")
    with pytest.warns(MisclassWarning, match=r"scorecard\.csv is not written"):
        beaten.save(".")
    assert Path("scorecard.csv").read_text() == "attribute,score\n"


def test_a_comparison_without_a_scorecard_leaves_no_old_card(beaten):
    beaten.save("out")
    X, y, _ = applications(200)
    result = compare(X, y, COSTS, methods="constant", out="out", **QUICK)
    assert result.summary["scorecard"] is None
    assert not Path("out/scorecard.csv").exists()


def test_a_winning_scorecard_on_top_of_todays_rule_is_written_and_exported():
    X, y, _ = applications(2000)
    X = X.drop(columns="opened")
    X["today"] = np.where(X.late > 2, "decline", "approve")
    result = compare(X, y.where(X.late <= 2), ACTION_COSTS, baseline="today", methods="scorecard", **QUICK)
    assert (result.winner, result.summary["scorecard"]["extra_cost"]) == ("scorecard", 0)
    assert result.summary["scorecard"]["cutoffs"][0].startswith("Where amount is")
    pd.testing.assert_frame_equal(pd.read_csv(io.BytesIO(result.files()["scorecard.csv"])), result.model.points_)
    with opened("sqlite") as database:
        database.fill(X.head(300))
        assert database.column(to_sql(result.model), "prediction") == result.model.predict(X.head(300)).tolist()
