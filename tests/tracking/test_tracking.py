import json
import os
import re
import shutil
import signal
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
import pytest

from misclass import CostMatrix, compare, load_folds
from misclass.tracking.runs import Tracker
from misclass.tracking.store import TrackingStore
from tests.helpers import (
    COSTS,
    MISCLASS,
    all_gone,
    eventually,
    free_port,
    mlflow_runs,
    payments,
    refusal,
    started,
    succeeds,
)

pytestmark = pytest.mark.system
STUDY = ["study", "networks", "--datasets", "hepatitis", "--methods", "bp,soft-ensemble", "--repeats", 2]
STUDY += ["--curve-points", 0, "--jobs", 1, "--out", "out"]


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("finished")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        succeeds(*STUDY)
    return folder


@pytest.fixture
def moved(finished, monkeypatch):
    """The finished study in another place, with an awkward name."""
    monkeypatch.chdir(shutil.copytree(finished, "it's 100% moved"))


def by_method(experiment="networks"):
    return {run.data.params["method"]: run for run in mlflow_runs(experiment)}


def test_a_run_has_its_parameters_scores_costs_and_networks(moved, finished, request):
    import mlflow

    hidden = finished.rename(f"{finished}-gone")
    request.addfinalizer(lambda: hidden.rename(finished))
    run, store = by_method()["soft-ensemble"], TrackingStore()
    scores = pd.read_csv("out/scores.csv").query("method == 'soft-ensemble'")
    assert {"dataset": "hepatitis", "setting": "c", "epochs": "200", "repeats": "2"}.items() <= run.data.params.items()
    assert len(run.data.params["data_hash"]) == 24
    assert run.data.metrics["cost"] == pytest.approx(scores.cost.mean())
    history = sorted(store.client.get_metric_history(run.info.run_id, "fold_cost"), key=lambda metric: metric.step)
    assert [metric.value for metric in history] == list(scores.cost)

    files = Path(store.client.download_artifacts(run.info.run_id, ""))
    networks, logged = load_folds(files / "folds/repeat-1.zip"), pd.read_csv(files / "predictions.csv")
    assert len(networks) == 10
    assert networks[0].costs_ == CostMatrix(json.loads((files / "costs.json").read_text())["1"]["costs"])
    with store.as_default():
        for address in (run.data.tags["misclass.model_uri"], f"runs:/{run.info.run_id}/model"):
            assert list(mlflow.pyfunc.load_model(address).predict(logged).prediction) == list(logged.prediction)

    succeeds(*STUDY, "--methods", "smote")
    assert not finished.exists()


def test_a_cell_is_logged_once_even_after_a_crash_in_the_middle_of_its_run(moved, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(Tracker, "_log_model", lambda *_: os.stat("a crash"))
        assert "Finished work is kept" in refusal(*STUDY, "--methods", "bp,smote")
    assert by_method()["smote"].info.status == "RUNNING"
    succeeds(*STUDY, "--methods", "bp,smote")
    succeeds(*STUDY, "--out", "another")
    assert [run.info.status for run in mlflow_runs("networks")] == ["FINISHED"] * 3


def test_a_boosting_run_has_one_ensemble_even_if_its_experiment_was_deleted(moved):
    store = TrackingStore()
    store.client.delete_experiment(store.experiment("boosting"))
    succeeds("study", "boosting", "--datasets", "hepatitis", "--methods", "adac2", "--jobs", 1, "--out", "b")
    runs = {run.data.params["setting"]: run for run in mlflow_runs("boosting")}
    files = Path(store.client.download_artifacts(runs["0.3"].info.run_id, ""))
    assert (len(runs), len(pd.read_csv(files / "scores.csv"))) == (10, 20)
    assert [model.negative_cost_ for model in load_folds(files / "folds/repeat-0.zip")] == [0.3]


def test_two_runs_can_be_compared_in_the_ui(moved, page):
    with started(*MISCLASS, "ui", "--port", free_port()) as ui:
        page.goto(eventually(lambda: re.search(r"networks: (\S+)", Path("process.log").read_text()))[1])
        page.get_by_text("hepatitis soft-ensemble c").wait_for()
        page.locator(".ag-header-select-all input").first.check(force=True)
        page.get_by_role("button", name="Compare").first.click()
        page.get_by_text("Comparing 2 Runs").first.wait_for()
        page.get_by_text("high_cost_errors").first.wait_for()
        page.screenshot(path="compared.png", full_page=True)
        family = psutil.Process(ui.pid).children(recursive=True)
        ui.send_signal(signal.SIGINT)
        assert all_gone(family)


def test_the_champion_moves_only_for_a_challenger_that_is_cheaper_on_new_rows(moved):
    def challenge(parts, method):
        X, y = (pd.concat(own, ignore_index=True) for own in zip(*parts, strict=True))
        result = compare(
            X.iloc[::-1], y.iloc[::-1], COSTS, methods=method, repeats=1, jobs=1, register_as="fraud model"
        )
        return result.summary["registry"], str(
            TrackingStore().client.get_registered_model("fraud model").aliases["champion"]
        )

    old, few, (X, y) = payments(300, signal=3), payments(20, seed=1, signal=3), payments(900, seed=2, signal=3)
    drifted, noise = (X.assign(risk=X.risk + 6), y), payments(900, seed=3, signal=0)
    assert challenge([old], "min-risk-logistic")[1] == "1"
    assert "champion already" in challenge([old], "min-risk-logistic")[0]
    message, champion = challenge([old, few], "min-risk-logistic")
    assert ("only 20 tested rows are new" in message, champion) == (True, "1")
    message, champion = challenge([payments(200, seed=4, signal=3)], "bp")
    assert ("on 200 new rows" in message, champion) == (True, "1")
    assert challenge([old, drifted], "min-risk-gbdt")[1] == "4"
    noise[0].to_csv("new.csv", index=False)
    assert len(succeeds("predict", "models:/fraud model@champion", "new.csv").out.splitlines()) == 901
    assert np.isfinite(by_method("compare")["min-risk-gbdt"].data.metrics["savings"])
