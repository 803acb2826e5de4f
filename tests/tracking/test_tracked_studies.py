"""What a real study leaves in MLflow, seen from a store that has since been moved."""

import json
import os
import re
import shutil
import signal
from pathlib import Path

import pandas as pd
import pytest

from misclass import CostMatrix, load_folds
from misclass.tracking.links import plan_filter
from misclass.tracking.runs import Tracker
from misclass.tracking.store import TrackingStore
from tests.helpers import (
    MISCLASS,
    all_gone,
    descendants,
    eventually,
    free_port,
    mlflow_runs,
    payments,
    refusal,
    started,
    succeeds,
)

pytestmark = pytest.mark.system


def study(methods="bp,soft-ensemble", datasets="hepatitis", out="out"):
    """The arguments of a small study."""
    small = ["--repeats", 2, "--curve-points", 0, "--jobs", 1]
    return ["study", "networks", "--datasets", datasets, "--methods", methods, "--out", out, *small]


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("finished")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        succeeds(*study())
    return folder


@pytest.fixture
def moved(finished, monkeypatch):
    """The finished study in another place, with an awkward name."""
    monkeypatch.chdir(shutil.copytree(finished, "it's 100% moved"))


def runs_by_method():
    return {run.data.params["method"]: run for run in mlflow_runs("networks")}


@pytest.fixture
def original_gone(finished, moved):
    hidden = finished.rename(f"{finished}-gone")
    yield
    hidden.rename(finished)


def test_a_run_has_its_parameters_and_its_origin(moved):
    run = runs_by_method()["soft-ensemble"]
    [dataset] = run.inputs.dataset_inputs
    assert {"dataset": "hepatitis", "setting": "c", "epochs": "200", "repeats": "2"}.items() <= run.data.params.items()
    assert (dataset.dataset.name, dataset.dataset.digest) == ("hepatitis", run.data.params["data_hash"])
    assert run.data.tags["mlflow.source.name"].startswith("misclass study networks --datasets hepatitis")


def test_a_runs_costs_are_those_of_the_scores(moved):
    run = runs_by_method()["soft-ensemble"]
    costs = pd.read_csv("out/scores.csv").query("method == 'soft-ensemble'").cost
    history = TrackingStore().client.get_metric_history(run.info.run_id, "fold_cost")
    assert run.data.metrics["cost"] == pytest.approx(costs.mean())
    assert [metric.value for metric in sorted(history, key=lambda metric: metric.step)] == list(costs)


def test_a_run_and_its_execution_have_the_cost_ratio(moved):
    repeat_costs = pd.read_csv("out/scores.csv").pivot_table("cost", "repeat", "method")
    ratio = (repeat_costs["soft-ensemble"] / repeat_costs["bp"]).mean()
    [execution] = mlflow_runs("executions")
    assert runs_by_method()["soft-ensemble"].data.metrics["cost_ratio_to_bp"] == pytest.approx(ratio)
    assert execution.data.metrics["soft-ensemble.two_class_c"] == pytest.approx(ratio)


def test_a_run_has_every_folds_network(moved, original_gone):
    store = TrackingStore()
    run = runs_by_method()["soft-ensemble"]
    files = Path(store.client.download_artifacts(run.info.run_id, ""))
    networks = load_folds(files / "folds/repeat-1.zip")
    assert len(networks) == 10
    costs_of_repeat = json.loads((files / "costs.json").read_text())
    assert networks[0].costs_ == CostMatrix(costs_of_repeat["1"]["costs"])


def test_a_runs_model_gives_its_logged_answers_and_names_the_moved_wheel(moved, original_gone):
    import mlflow

    store = TrackingStore()
    run = runs_by_method()["soft-ensemble"]
    files = Path(store.client.download_artifacts(run.info.run_id, ""))
    logged = pd.read_csv(files / "predictions.csv")
    with store.as_default():
        for address in (run.data.tags["misclass.model_uri"], f"runs:/{run.info.run_id}/model"):
            assert list(mlflow.pyfunc.load_model(address).predict(logged).prediction) == list(logged.prediction)

    model_folder = store.download(run.data.tags["misclass.model_uri"], Path("model"))
    for folder in (model_folder, files / "model"):
        *_, wheel_url = (folder / "requirements.txt").read_text().splitlines()
        assert wheel_url == next(Path("mlruns").absolute().rglob("*.whl")).as_uri()


def test_a_new_run_is_not_written_to_where_the_store_used_to_be(moved, finished, original_gone):
    succeeds(*study("smote"))
    assert not finished.exists()


def test_no_artifact_holds_a_row_of_a_users_table(moved):
    X, y = payments(60)
    X.assign(label=y).to_csv("mine.csv", index=False)
    succeeds(*study("bp", "mine.csv:label", "mine"))

    [run] = [run for run in mlflow_runs("networks") if run.data.params["dataset"] == "mine"]
    files = {file.path for file in TrackingStore().client.list_artifacts(run.info.run_id)}
    assert files == {"scores.csv", "costs.json", "folds", "model"}


def test_a_cell_is_logged_once_even_after_a_crash_in_the_middle_of_its_run(moved, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(Tracker, "_log_model", lambda *_, **__: os.stat("a crash"))
        assert "Finished work is kept" in refusal(*study("bp,smote"))
    assert runs_by_method()["smote"].info.status == "RUNNING"
    succeeds(*study("bp,smote"))
    succeeds(*study(out="another"))
    assert [run.info.status for run in mlflow_runs("networks")] == ["FINISHED"] * 3

    store = TrackingStore()
    again, with_smote, crashed, first = mlflow_runs("executions")
    assert crashed.info.status == "FAILED"
    for execution, methods in [(with_smote, {"bp", "smote"}), (again, {"bp", "soft-ensemble"})]:
        search = plan_filter(execution.data.tags["misclass.plan"])
        cell_runs = store.client.search_runs([store.experiment("networks")], search)
        assert {run.data.params["method"] for run in cell_runs} == methods
        for run in cell_runs:
            assert f"{execution.info.run_id}/artifacts/report.html" in run.data.tags["mlflow.note.content"]
        report = store.download(f"runs:/{execution.info.run_id}/report.html", Path(execution.info.run_id))
        assert ("soft-ensemble</" in report.read_text()) == ("soft-ensemble" in methods)
    assert runs_by_method()["bp"].data.tags["misclass.execution"] == first.info.run_id


def test_a_boosting_run_has_one_ensemble_even_if_its_experiment_was_deleted(moved):
    store = TrackingStore()
    store.client.delete_experiment(store.experiment("boosting"))
    succeeds("study", "boosting", "--datasets", "hepatitis", "--methods", "adac2", "--jobs", 1, "--out", "b")
    runs = {run.data.params["setting"]: run for run in mlflow_runs("boosting")}
    files = Path(store.client.download_artifacts(runs["0.3"].info.run_id, ""))
    assert len(runs) == 10
    assert all(run.data.metrics["C_N"] == float(setting) for setting, run in runs.items())
    assert len({run.data.params["costs_hash"] for run in runs.values()}) == 10
    assert len(pd.read_csv(files / "scores.csv")) == 20
    assert [model.negative_cost_ for model in load_folds(files / "folds/repeat-0.zip")] == [0.3]


@pytest.mark.slow
def test_two_runs_can_be_compared_in_the_ui(moved, page):
    with started(*MISCLASS, "ui", "--port", free_port()) as ui:
        printed = eventually(lambda: re.search(r"MLflow: (?P<link>\S+)", Path("process.log").read_text()))
        page.goto(printed["link"])
        page.get_by_role("link", name=re.compile("^networks 2")).click()
        page.goto(page.get_by_role("link", name="Its runs: 2").evaluate("link => link.href"))
        page.get_by_text("hepatitis soft-ensemble c").first.wait_for()  # its model has the same name
        page.locator(".ag-header-select-all input").first.check(force=True)
        page.get_by_role("button", name="Compare").first.click()
        page.get_by_text("Comparing 2 Runs").first.wait_for()
        page.get_by_text("high_cost_errors").first.wait_for()
        page.screenshot(path="compared.png", full_page=True)

        family = descendants(ui)
        ui.send_signal(signal.SIGINT)
        assert all_gone(family)


def test_each_variants_runs_carry_its_settings():
    small = ["--datasets", "hepatitis", "--methods", "csb2", "--negative-costs", 0.5, "--repeats", 1, "--folds", 2]
    for _ in range(2):  # the second time adds no run
        succeeds(
            "study",
            "boosting",
            *small,
            "--vary",
            "rounds=1,3",
            "--vary",
            "max_depth=1,none",
            "--out",
            "out",
            "--jobs",
            1,
        )
    scores = pd.read_csv("out/scores.csv").groupby("variant")

    for experiment, metric in [("boosting", "g_mean"), ("boosting variants", "csb2.low_g_mean")]:
        runs = [run.data for run in mlflow_runs(experiment)]
        logged = {
            f"rounds={run.params['rounds']} max_depth={run.params['max_depth']}": run.metrics[metric] for run in runs
        }
        assert len(runs) == 4
        assert logged == pytest.approx(scores.g_mean.mean().to_dict())
