import json
import os
import re
import shutil
import signal
import sys
from pathlib import Path

import pandas as pd
import pytest
import yaml

from misclass.papers.data import prepare
from misclass.params import Params
from misclass.tracking.store import TrackingStore
from tests.helpers import (
    ROOT,
    all_gone,
    descendants,
    eventually,
    free_port,
    mlflow_runs,
    run,
    snapshot,
    started,
    write_problem,
)
from tests.papers.helpers import CHEAPEST, stored_results
from tests.user_modules import write_module

pytestmark = pytest.mark.system


def repro(*targets):
    """The stages that ran, apart from the data stages, which always do."""
    printed = run("dvc", "repro", *targets)
    assert printed.lower().count("starting a temporary") <= 1
    assert "Traceback" not in printed
    stages = re.findall(r"Running stage '(.*)'", printed)
    return {stage for stage in stages if "fetch" not in stage}


def edit_params(old, new):
    text = Path("params.yaml").read_text()
    assert old in text
    Path("params.yaml").write_text(text.replace(old, new))


def test_the_pipeline_runs_once_and_a_rerun_does_nothing(project, monkeypatch):
    studies = {"train@networks", "evaluate@networks", "train@boosting", "evaluate@boosting"}
    with monkeypatch.context() as patch:
        patch.setenv("http_proxy", f"http://127.0.0.1:{free_port()}")  # which nothing may try to use
        assert repro() == {"prepare", "compare", *studies}
    assert [len(mlflow_runs(name)) for name in ("networks", "boosting", "compare")] == [2, 2, 3]
    executions = {run.data.tags["misclass.kind"]: run for run in mlflow_runs("executions")}
    assert len(mlflow_runs("executions")) == len(executions) == 3
    for run_of_execution in executions.values():
        assert "report.html" in [
            file.path for file in TrackingStore().client.list_artifacts(run_of_execution.info.run_id)
        ]
    tags = executions["networks"].data.tags
    assert tags["mlflow.source.name"] == "python -m flows.train networks"
    assert f"/runs/flow-run/{tags['prefect.flow_run_id']}" in tags["mlflow.note.content"]
    eventually(lambda: not list(Path(".prefect").glob("api-url*")))  # the temporary server has seen DVC end
    assert "smote.two_class_c" in run("dvc", "metrics", "show")
    winner = pd.read_csv("outputs/compare/leaderboard.csv").method[0]
    metrics, summary = (
        json.loads(Path("outputs", name).read_text()) for name in ("compare.json", "compare/summary.json")
    )
    assert (metrics["winner"], metrics["winner_cost"]) == (winner, summary["winner_cost"])
    assert metrics["savings"] == summary["saving"]["per_row"]
    assert repro() == set()


@pytest.mark.slow
def test_the_pipeline_reruns_only_what_changed_and_is_shared_through_a_remote(project, monkeypatch):
    repro()
    edit_params("rounds: 20", "rounds: 3")
    edit_params("jobs: 1", "jobs: 2")
    assert repro() == {"train@boosting", "evaluate@boosting"}
    assert pd.read_csv("outputs/boosting/report/scores.csv").rounds.max() == 3

    run("dvc", "remote", "add", "--default", "team", project.parent / "remote")
    run("dvc", "push")
    run("git", "add", ".")
    run("git", "commit", "--quiet", "-m", "Results")
    run("git", "clone", "--quiet", project, project.parent / "clone")
    monkeypatch.chdir(project.parent / "clone")
    run("dvc", "pull")
    assert repro() == set()
    assert snapshot("outputs") == snapshot(project / "outputs")


@pytest.mark.slow
def test_params_can_vary_a_study_and_leave_out_the_comparison(project):
    params = yaml.safe_load(Path("params.yaml").read_text())
    params["boosting"]["vary"] = {"max_depth": [1, None], "datasets": ["hepatitis", "vehicle"]}
    params["run"]["track"] = False
    Path("params.yaml").write_text(yaml.safe_dump(params | {"compare": None}, sort_keys=False))

    assert repro("evaluate@boosting", "compare") == {"prepare", "train@boosting", "evaluate@boosting", "compare"}
    scores = pd.read_csv("outputs/boosting/report/scores.csv")
    assert set(scores.variant[scores.dataset == "vehicle"]) == {
        "max_depth=1 datasets=vehicle",
        "max_depth=none datasets=vehicle",
    }
    assert json.loads(Path("outputs/compare.json").read_text()) == {}


@pytest.mark.slow
def test_the_sweep_is_a_pipeline_of_its_own_and_logs_a_run_for_each_reading(project):
    small = {"datasets": ["hepatitis"], "repeats": 1, "folds": 2}
    grids = {
        "networks": {"settings": small | {"methods": ["bp"], "curve_points": 0}, "readings": [{"epochs": [1, 2]}]},
        "boosting": {
            "settings": small | {"methods": ["csb2"], "negative_costs": [0.5, 0.7]},
            "readings": [{"rounds": [1, 2]}, {"max_depth": [1]}],
            "experiments": [{"tuning_folds": [2]}],
        },
    }
    Path("sweep").mkdir()
    shutil.copy(ROOT / "sweep/dvc.yaml", "sweep")
    Path("sweep/params.yaml").write_text(yaml.safe_dump(grids))

    assert repro("sweep/dvc.yaml") == {"sweep/dvc.yaml:sweep@networks", "sweep/dvc.yaml:sweep@boosting"}
    assert [len(mlflow_runs(name)) for name in ("boosting", "boosting variants", "executions")] == [0, 3, 2]
    assert Path("outputs/sweep/boosting/report/tables/tuned_costs.csv").exists()
    assert "sweep" not in run("dvc", "stage", "list")


@pytest.mark.slow
def test_an_edit_to_the_users_file_or_class_reruns_its_stages_and_recomputes_only_its_results(project):
    write_problem("data", rows=60)
    write_module("lab/models.py", CHEAPEST)
    params = yaml.safe_load(Path("params.yaml").read_text())
    params["networks"]["datasets"].append("data/table.csv:label")
    params["networks"]["methods"] = ["constant", "lab.models:Cheapest"]  # neither has a kernel to compile
    Path("params.yaml").write_text(yaml.safe_dump(params))

    def recomputed(earlier_results):
        return {cell for cell, files in stored_results("outputs/networks").items() if files != earlier_results[cell]}

    assert repro("train@networks") == {"prepare", "train@networks"}
    assert len(mlflow_runs("networks")) == 4
    first_results = stored_results("outputs/networks")

    write_module("lab/models.py", CHEAPEST.replace("argmin", "argmax"))
    assert repro("train@networks") == {"train@networks"}
    assert recomputed(first_results) == {("hepatitis", "Cheapest"), ("table", "Cheapest")}
    second_results = stored_results("outputs/networks")

    write_problem("data", rows=70)
    assert repro("train@networks") == {"prepare", "train@networks"}
    assert recomputed(second_results) == {("table", "constant"), ("table", "Cheapest")}


@pytest.mark.slow
def test_ctrl_c_ends_a_flow_and_its_temporary_server(project):
    edit_params("repeats: 2", "repeats: 100")
    prepare(Params.read(Path("params.yaml")).request("networks")).write(Path("outputs/networks/data"))
    with started(sys.executable, "-m", "flows.train", "networks") as process:
        eventually(lambda: any(Path("outputs/networks/results").glob("*.npz")))
        family = descendants(process)
        os.killpg(process.pid, signal.SIGINT)
        assert process.wait(30) == 130
        assert all_gone(family)


def test_the_stages_that_always_run_load_nothing_heavy():
    loaded = run(sys.executable, "-c", "import sys, flows.fetch; print(*sys.modules)", cwd=ROOT).split()
    assert not {"pandas", "sklearn", "prefect", "mlflow"} & set(loaded)


def test_all_mistakes_in_params_are_named_in_one_error(project):
    edit_params("epochs: 200", "epoch: 200")
    edit_params("weight_decay: 0.0", "weight_decay: 1e-3")  # YAML reads this as text, and it is no mistake
    edit_params("profile: quick", "profile: fast")
    output = run(sys.executable, "-m", "flows.fetch", "uci", code=2)
    assert "networks.epoch is not a setting (did you mean 'epochs'?)" in output
    assert "profile is 'fast'" in output
    assert "weight_decay" not in output
    assert not Path("outputs").exists()
