import getpass
import json
import sys
from pathlib import Path

import pytest

from misclass import CostMatrix
from misclass.data.dataset import Dataset
from misclass.tracking.executions import track_execution
from misclass.tracking.flow_run import FlowRun, enter_flow_run
from misclass.tracking.lineage import cost_parameters, dataset_input, origin_tags
from tests.helpers import COSTS, mlflow_runs, payments, run


def commit(*files):
    for file in files:
        Path(file).write_text("1")
    run("git", "init", "--quiet", "--initial-branch", "trial")
    run("git", "remote", "add", "origin", "https://ann:secret@example.invalid/risk.git")
    run("git", "add", ".")
    run("git", "-c", "user.name=test", "-c", "user.email=test@example.invalid", "commit", "-m", "Start")


def test_the_commit_is_the_working_folders_and_its_remote_has_no_login():
    assert not [tag for tag in origin_tags() if "git" in tag]
    commit("costs.csv")

    tags = origin_tags()
    assert tags["mlflow.user"] == getpass.getuser()
    assert tags["mlflow.source.git.commit"] == Path(".git/refs/heads/trial").read_text().strip()
    assert tags["mlflow.source.git.repoURL"] == "https://example.invalid/risk.git"
    assert (tags["mlflow.source.git.branch"], tags["mlflow.source.git.dirty"]) == ("trial", "false")
    Path("costs.csv").write_text("2")
    assert origin_tags()["mlflow.source.git.dirty"] == "true"


def test_an_execution_names_the_edited_files_where_the_ui_shows_it(store):
    commit("my costs é.csv", "dvc.lock")
    Path("dvc.lock").write_text("2")
    assert "misclass.edited_files" not in origin_tags()

    Path("my costs é.csv").write_text("2")
    with track_execution("trials"):
        pass
    [execution] = mlflow_runs("executions")
    assert execution.data.tags["misclass.edited_files"] == "my costs é.csv"
    assert "Run from edited files" in execution.data.tags["mlflow.note.content"]


@pytest.mark.parametrize(
    ("arguments", "logged"),
    [
        (["/bin/misclass", "--cluster", "tls://ann:s/e@cret@host:1"], "misclass --cluster 'tls://ann:***@host:1'"),
        (["misclass", "--cluster=ann:secret@host:1"], "misclass '--cluster=ann:***@host:1'"),
        (["misclass", "https://secret@host/a?token=secret"], "misclass 'https://***@host/a?***'"),
        (["/src/misclass/__main__.py", "models:/a@champion", "a b.csv:y"], "misclass models:/a@champion 'a b.csv:y'"),
        (["nightly.py", "--password", "secret"], "nightly.py"),
    ],
)
def test_a_command_is_logged_without_its_secrets(monkeypatch, arguments, logged):
    monkeypatch.setattr(sys, "argv", arguments)
    monkeypatch.setenv("MLFLOW_TRACKING_PASSWORD", "secret")
    assert origin_tags()["mlflow.source.name"] == logged
    assert "cret" not in str(origin_tags())


def test_a_flow_run_is_named_only_inside_it():
    with enter_flow_run(FlowRun("7", "wise-auk", None, "python -m flows.compare")):
        tags = origin_tags()
    assert (tags["prefect.flow_run_id"], tags["mlflow.source.name"]) == ("7", "python -m flows.compare")
    assert "prefect.flow_run_id" not in origin_tags()


def test_the_hash_of_the_costs_ignores_their_order_and_nothing_else():
    def described(costs):
        return cost_parameters([CostMatrix(costs)])

    by_amount = described(COSTS | {"fraud": {"legit": "0.5 * amount"}})
    assert by_amount["costs"] == "legit → fraud: 1; fraud → legit: 0.5 * amount"
    assert described(COSTS)["costs_hash"] == described(dict(reversed(COSTS.items())))["costs_hash"]
    assert described(COSTS)["costs_hash"] != by_amount["costs_hash"]


def test_mlflow_reads_a_tables_source_and_columns():
    import mlflow.data

    X, y = payments()
    dataset = dataset_input(Dataset("payments", X, y.to_numpy()), "table.csv").dataset
    assert mlflow.data.get_source(dataset).uri == str(Path("table.csv").absolute())
    schema = mlflow.types.Schema.from_json(json.dumps(json.loads(dataset.schema)["mlflow_colspec"]))
    assert schema.input_names() == list(X)
