import html
import os
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB

from misclass import CostBoostClassifier, MisclassError, study
from misclass.runner.units import cells
from tests.helpers import free_port, mlflow_runs, payments, refusal, started, write_problem
from tests.papers.helpers import CHEAPEST, planned, run_study_command, stored_results
from tests.user_modules import forget_user_modules, write_module

SMALL = ["--repeats", 1, "--folds", 3]
NETWORKS = [*SMALL, "--curve-points", 0]
BROKEN = """
from sklearn.naive_bayes import GaussianNB


class Broken(GaussianNB):
    def fit(self, X, y):
        if len(X) < 100:
            raise RuntimeError("too few rows")
        return super().fit(X, y)
"""

pytestmark = pytest.mark.usefixtures("mylab")


@pytest.mark.parametrize("name", ["networks", "boosting"])
def test_a_class_from_the_working_folder_gets_each_settings_costs(name):
    write_module("lab/models.py", CHEAPEST)
    write_problem(rows=60)
    datasets = ["table.csv:label", "glass" if name == "networks" else "hepatitis"]
    options = ["--datasets", ",".join(datasets), "--methods", "lab.models:Cheapest", *SMALL]

    scores = run_study_command(name, "out", *options).scores
    costs = scores.set_index(["dataset", scores.setting.astype(str), "fold"]).cost

    units = planned(name, datasets=datasets, methods=["constant"], repeats=1, folds=3)
    for cell, [entry] in cells(units).items():
        labels = entry.unit.data.y
        matrix = entry.task.costs
        for fold, split in enumerate(entry.unit.work.splits):
            totals = {answer: sum(matrix[actual][answer] for actual in labels[split.train]) for answer in set(labels)}
            cheapest = min(sorted(totals), key=totals.get)
            expected = sum(matrix[actual][cheapest] for actual in labels[split.test])
            assert costs[cell.dataset, cell.setting, fold] == pytest.approx(expected)
    assert set(scores.method) == {"Cheapest"}


def test_an_edit_to_a_class_recomputes_its_results_and_no_others(mylab):
    write_problem(rows=60)
    write_module("other.py", CHEAPEST)
    options = ["--datasets", "table.csv:label", "--methods", "bp,mylab:MyModel,other:Cheapest", *NETWORKS]

    def run_anew():
        forget_user_modules()
        return run_study_command("networks", "out", *options).scores.groupby("method").cost.sum()

    first_costs = run_anew()
    before = stored_results("out")
    run_anew()
    assert stored_results("out") == before

    mylab.write_text(mylab.read_text().replace("self.threshold + 0.5", "self.threshold - 5"))
    assert run_anew()["MyModel"] != first_costs["MyModel"]
    after = stored_results("out")
    assert {cell for cell in before if after[cell] != before[cell]} == {("table", "MyModel")}


@pytest.mark.slow
def test_workers_find_the_class_and_give_the_same_scores():
    write_problem(rows=60)
    options = ["--datasets", "table.csv:label", "--methods", "mylab:MyModel", "--repeats", 2, "--folds", 3]
    alone = run_study_command("networks", "alone", *options, "--curve-points", 0)
    on_workers = run_study_command("networks", "workers", *options, "--curve-points", 0, "--jobs", 2)
    pd.testing.assert_frame_equal(on_workers.scores, alone.scores)


@pytest.mark.system
@pytest.mark.slow
def test_a_cluster_that_lacks_the_file_and_the_class_gives_the_same_scores():
    from distributed import Client

    write_problem(rows=60)
    options = ["--datasets", "table.csv:label", "--methods", "mylab:MyModel", *NETWORKS]
    alone = run_study_command("networks", "alone", *options)

    address = f"tcp://127.0.0.1:{free_port()}"
    dask = [sys.executable, "-m", "dask"]
    no_dashboard = ["--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    worker = [*dask, "worker", address, "--host", "127.0.0.1", "--nthreads", 1, "--no-nanny", *no_dashboard]
    Path("elsewhere").mkdir()
    with (
        started(*dask, "scheduler", "--host", address, *no_dashboard, log="scheduler.log", cwd="elsewhere"),
        started(*worker, log="worker.log", cwd="elsewhere"),
        Client(address, timeout=120) as client,
    ):
        client.wait_for_workers(1, timeout=120)
        on_cluster = run_study_command("networks", "cluster", *options, "--cluster", address)

    pd.testing.assert_frame_equal(on_cluster.scores, alone.scores)


def test_a_method_that_raises_is_named_and_all_finished_work_is_kept_and_logged():
    write_module("broken.py", BROKEN)
    write_problem(rows=60)
    options = ["--datasets", "table.csv:label,hepatitis", *NETWORKS]

    error = refusal("study", "networks", *options, "--methods", "broken:Broken,bp", "--jobs", 1, "--out", "out")
    error = error.splitlines()[-1]

    assert error.startswith("Error: Your method 'Broken' did not finish on 'table'.")
    assert "RuntimeError: too few rows" in error
    assert not Path("out/report.html").exists()
    logged = {run.info.run_name for run in mlflow_runs("networks")}
    assert logged == {"table bp c", "hepatitis bp c", "hepatitis Broken c"}
    assert "2 of 2 units are done" in run_study_command("networks", "out", *options, "--methods", "bp").messages


def test_awkward_names_stay_text_in_the_report_and_in_mlflow():
    table = "it's 100% <b>odd & {x}_1 v1.2"
    method = "=my $x^$ <i>#1, or: 2"
    X, y = payments(60)
    X.assign(label=y, actual=X.amount).to_csv(f"{table}.csv", index=False)
    datasets = [f"{table}.csv:label"]
    methods = {"bp": None, method: LogisticRegression(C=0.5)}

    result = study("networks", datasets, methods, repeats=1, folds=3, curve_points=1, jobs=1, out="out", track=True)

    assert set(result.scores.dataset) == {table}
    assert list(result.summary.index) == ["bp", method]
    page = result.report.read_text()
    for name in (table, method):
        assert name not in page
        assert name in html.unescape(page)
    assert f"'{method}" in set(pd.read_csv("out/scores.csv").method)

    [run] = [run for run in mlflow_runs("networks") if run.info.run_id == result.tracked.run_ids[f"{table} {method} c"]]
    assert {"dataset": table, "method": method, "C": "0.5"}.items() <= run.data.params.items()
    assert run.data.metrics["cost"] == pytest.approx(result.scores.cost[result.scores.method == method].mean())


def test_one_of_our_estimators_scores_as_its_built_in_name_does_and_skips_what_that_skips():
    methods = {"adac2": None, "mine": CostBoostClassifier(rule="adac2"), "bayes": GaussianNB()}
    scores = study("networks", ["hepatitis", "glass"], methods, repeats=1, folds=3, curve_points=0, jobs=1).scores

    assert set(scores.method[scores.dataset == "glass"]) == {"bayes"}
    np.testing.assert_array_equal(scores.cost[scores.method == "mine"], scores.cost[scores.method == "adac2"])


@pytest.mark.parametrize(
    ("methods", "message"),
    [
        ("MyModel", "For a class of your own, write module:Name"),
        ("mylab:MyModle", "did you mean 'MyModel'"),
        ("nolab:MyModel", "no module 'nolab'"),
        ("mylab:MyModel,other:MyModel", "more than one of your methods has it"),
        ("other:smote", "'smote' clashes with that of a built-in method"),
    ],
)
def test_a_bad_method_is_refused_before_any_work(methods, message):
    write_module("other.py", "from mylab import MyModel\nsmote = MyModel()")
    assert message in refusal("study", "networks", "--methods", methods, "--out", "out")
    assert "out" not in os.listdir()


@pytest.mark.parametrize(
    ("methods", "message"),
    [
        ({"bp": GaussianNB()}, "clashes with that of a built-in method"),
        ({"dataset": GaussianNB()}, "clashes with a column"),
        ({"mine": "GaussianNB"}, "Cannot use the method 'mine'"),
        ([GaussianNB()], "Give your own in a dict"),
    ],
)
def test_a_bad_estimator_is_refused(methods, message):
    with pytest.raises(MisclassError, match=message):
        study("networks", "hepatitis", methods)
