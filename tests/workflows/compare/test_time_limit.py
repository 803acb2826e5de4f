import json
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.dummy import DummyClassifier

from misclass import compare, load
from misclass._utils.deadlines import Deadline
from misclass.workflows.compare.time_limit import warn_of_overrun
from tests.helpers import refusal, succeeds

COSTS = {"bad": {"good": 5}, "good": {"bad": 1}}


class Endless(DummyClassifier):
    def fit(self, X, y):
        time.sleep(3600)


def table(n_rows):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(n_rows, 2)), columns=["a", "b"])
    return X, np.where(X.a + rng.normal(size=n_rows) > 1, "bad", "good")


def test_without_time_the_first_method_learns_from_a_sample_and_the_others_are_given_up():
    X, y = table(6000)
    methods = {"min-risk-logistic": None, "endless": Endless()}
    result = compare(X, y, COSTS, methods=methods, folds=5, jobs=1, time_limit=0.001)
    assert set(result.leaderboard.method) == {"min-risk-logistic", "constant", "cost-blind"}
    assert result.summary["skipped"] == {"endless": "The time limit came before it had finished. Give it more time."}
    assert result.verdict == (
        "min-risk-logistic is the clear winner among those on the board: "
        "it costs significantly less than constant, cost-blind."
    )
    assert "at most 2,000 of the 6,000 rows" in result.summary["warnings"][0]
    assert "worth was not measured" in result.summary["warnings"][1]
    assert "at most 2,000 of the 6,000 rows" in result.files()["report.html"].decode()

    new, truth = table(50_000)
    paid = np.mean(np.where(truth == "bad", 5, 1) * (result.model.predict(new) != truth))
    low, high = result.summary["winner_interval"]
    assert low < paid < high


def test_the_folds_are_repeated_only_if_there_is_time_for_all_methods_that_finished():
    X, y = table(300)
    methods = {"min-risk-logistic": None, "endless": Endless(), "another": Endless()}
    hurried = compare(X, y, COSTS, methods=methods, folds=2, repeats=2, jobs=1, time_limit=0.001)
    once = compare(X, y, COSTS, methods=["min-risk-logistic"], folds=2, repeats=1, jobs=1)

    pd.testing.assert_frame_equal(hurried.leaderboard, once.leaderboard)
    assert hurried.summary["validation"] == once.summary["validation"]
    assert "was not repeated" in hurried.summary["warnings"][0]
    assert "endless, another are not on the board" in str(hurried)


@pytest.mark.slow
def test_a_limit_that_is_never_reached_changes_nothing():
    X, y = table(200)
    X.assign(outcome=y).to_csv("rows.csv", index=False)
    Path("costs.csv").write_text("actual,good,bad\ngood,0,1\nbad,5,0\n")
    command = ["compare", "rows.csv", "--target", "outcome", "--costs", "costs.csv", "--no-track", "--jobs", "1"]
    command += ["--methods", "min-risk-logistic,min-risk-gbdt", "--folds", "2", "--repeats", "1"]
    succeeds(*command, "--out", "free")
    succeeds(*command, "--out", "limited", "--time-limit", "100000")

    free, limited = (json.loads(Path(out, "summary.json").read_text()) for out in ("free", "limited"))
    assert limited == free
    np.testing.assert_array_equal(load("limited/model").predict_proba(X), load("free/model").predict_proba(X))
    assert "--time-limit is 0.0" in refusal(*command, "--out", "none", "--time-limit", "0")


@pytest.mark.parametrize(("seconds_late", "warnings"), [(-100, []), (7, ["The time limit was overrun by 7 s"])])
def test_an_overrun_is_said(seconds_late, warnings, recwarn):
    with warn_of_overrun(Deadline(time.monotonic() - seconds_late)):
        pass
    assert [str(said.message).partition(". ")[0] for said in recwarn] == warnings
