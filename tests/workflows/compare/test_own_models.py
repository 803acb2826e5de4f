"""A user's own model on its way from `compare` to `predict`, the server and the registry."""

import io
import json
import sys
from pathlib import Path

import pandas as pd
import pytest
import requests
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

from misclass import MisclassWarning, compare
from misclass.runner.user_estimators import import_estimator
from misclass.tracking.servers import is_healthy
from tests.helpers import COSTS, eventually, free_port, payments, refusal, run, started, succeeds, write_problem
from tests.user_modules import MYLAB, forget_user_modules, write_module

pytestmark = pytest.mark.usefixtures("mylab")

COMPARE = ["compare", "table.csv", "--target", "label", "--costs", "costs.csv", "--folds", 3, "--repeats", 1]
QUICK = [*COMPARE, "--jobs", 1, "--out", "out"]
MINE = ["--methods", "mylab:MyModel"]
TRUST = ["--trust", "mylab.MyModel"]
# Like the installed script, this does not have the working folder on its path.
SCRIPT = [sys.executable, "-P", "-m", "misclass"]


def own_answers(rows):
    _, estimator = import_estimator("mylab:MyModel")
    return list(estimator.predict(rows))


def predictions(*arguments):
    return list(pd.read_csv(io.StringIO(succeeds("predict", *arguments).out)).prediction)


def stored_results():
    return {path.name for path in Path("out/results").iterdir()}


def test_a_named_model_wins_is_saved_and_resumes_until_it_is_edited(mylab):
    X, _ = write_problem(rows=90)
    assert "add: --trust mylab.MyModel" in succeeds(*QUICK, *MINE, "--no-track").err
    assert json.loads(Path("out/summary.json").read_text())["winner"] == "MyModel"
    assert "--trust mylab.MyModel" in refusal("predict", "out", "table.csv")
    assert predictions("out", "table.csv", *TRUST) == own_answers(X)

    first_results = stored_results()
    forget_user_modules()
    succeeds(*QUICK, *MINE, "--no-track")
    assert stored_results() == first_results

    mylab.write_text(MYLAB.replace("0.5", "0.6"))
    forget_user_modules()
    succeeds(*QUICK, *MINE, "--no-track")
    n_methods = 3  # with the two baselines
    assert len(stored_results() - first_results) == len(first_results) / n_methods


@pytest.mark.parametrize("methods", ["mylab:MyModel,other:MyModel", "other:auto"])
def test_a_name_that_clashes_is_refused(methods):
    write_problem(rows=30)
    write_module("other.py", MYLAB + "\nauto = MyModel()\n")
    assert "as another method is" in refusal(*QUICK, "--no-track", "--methods", methods)


def test_a_registered_champion_is_challenged_only_when_its_types_are_trusted():
    X, _ = write_problem(rows=90)
    assert "now the champion" in succeeds(*QUICK, *MINE, "--register", "mine").err
    assert predictions("models:/mine@champion", "table.csv", *TRUST) == own_answers(X)

    write_problem(rows=90, seed=1)
    untrusting = succeeds(*QUICK, *MINE, "--register", "mine").err
    assert "was not challenged" in untrusting
    assert "--trust mylab.MyModel" in untrusting
    assert "on 90 new rows" in succeeds(*QUICK, *MINE, "--register", "mine", *TRUST).err


def test_a_winner_that_cannot_be_stored_keeps_its_report_and_says_that_it_is_not_registered():
    X, y = payments(60, signal=3)
    with_lambda = make_pipeline(FunctionTransformer(lambda table: table[["risk"]]), GaussianNB())
    options = {"folds": 3, "repeats": 1, "jobs": 1, "out": "out", "register_as": "mine"}
    with pytest.warns(MisclassWarning) as caught:
        result = compare(X, y, COSTS, methods={"mine": with_lambda}, **options)

    messages = " ".join(str(warning.message) for warning in caught)
    assert "<lambda>" in messages
    assert "Nothing is registered as 'mine'" in messages
    assert Path("out/report.html").exists()
    assert result.model.score(X, y) > 0.8


@pytest.mark.system
@pytest.mark.slow
def test_the_script_compares_in_workers_and_serves_the_winner():
    write_problem(rows=90)
    methods = "mylab:MyModel,xgboost:XGBClassifier"
    run(*SCRIPT, *COMPARE, "--methods", methods, "--jobs", 2, "--no-track", "--out", "out")
    board = pd.read_csv("out/leaderboard.csv")
    assert set(board.method) == {"MyModel", "XGBClassifier", "constant", "cost-blind"}

    new_rows, _ = payments(20, seed=1)
    records = json.loads(new_rows.to_json(orient="records", date_format="iso"))
    port = free_port()
    with started(*SCRIPT, "serve", "out", "--port", port, *TRUST) as server:
        eventually(lambda: server.poll() is not None or is_healthy(f"http://127.0.0.1:{port}/ping"))
        assert server.poll() is None, Path("process.log").read_text()
        reply = requests.post(f"http://127.0.0.1:{port}/invocations", json={"dataframe_records": records}, timeout=30)
    assert [row["prediction"] for row in reply.json()["predictions"]] == own_answers(new_rows)
