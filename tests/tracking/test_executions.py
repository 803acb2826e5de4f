import json
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from misclass import MisclassError
from misclass.tracking.executions import track_execution
from misclass.tracking.links import plan_filter
from misclass.tracking.runs import Run
from misclass.tracking.store import TrackingError
from tests.helpers import eventually, mlflow_runs, started


@pytest.mark.parametrize(
    ("error", "status", "message"),
    [
        (MisclassError("No tcp://ann:secret@host"), "FAILED", "No tcp://ann:***@host"),
        (KeyboardInterrupt(), "KILLED", None),
    ],
)
def test_an_executions_run_ends_as_its_work_does(store, error, status, message):
    with pytest.raises(type(error)), track_execution("trials"):
        raise error
    [run] = mlflow_runs("executions")
    assert (run.info.status, run.data.tags.get("misclass.error")) == (status, message)


AT_WORK = """
import pathlib, time
from misclass.tracking.executions import track_execution
with track_execution("trials"):
    pathlib.Path("started").touch()
    time.sleep(600)
"""


def statuses_after_another_execution():
    with track_execution("others"):
        pass
    return [run.info.status for run in mlflow_runs("executions") if run.data.tags["misclass.kind"] == "trials"]


@pytest.mark.system
def test_the_next_command_ends_an_execution_once_its_process_is_killed(store):
    with started(sys.executable, "-c", AT_WORK) as process:
        eventually(Path("started").exists)
        assert statuses_after_another_execution() == ["RUNNING"]
        process.kill()
        process.wait()
    assert statuses_after_another_execution() == ["KILLED"]
    assert not list(Path("mlruns/mlflow.running").iterdir())


def test_the_next_command_ends_an_execution_that_lost_mlflow(store, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(type(store.client), "set_terminated", lambda *_: Path("no such store").read_bytes())
        with pytest.raises(TrackingError), track_execution("trials"):
            pass
    assert statuses_after_another_execution() == ["KILLED"]


def test_an_execution_on_another_machine_is_left_alone(store):
    store.client.create_run(store.experiment("executions"), tags={"misclass.kind": "trials"})
    assert statuses_after_another_execution() == ["RUNNING"]


def test_the_table_of_an_executions_runs_leads_with_the_cost_per_row(store):
    with track_execution("trials") as execution:
        execution.plan("abc", 1)
    [run] = mlflow_runs("executions")
    assert "viewStateShareKey=abc" in run.data.tags["mlflow.note.content"]
    view = json.loads(store.client.get_experiment_by_name("trials").tags["mlflow.sharedViewState.abc"])
    assert (view["searchFilter"], view["selectedColumns"][0]) == (plan_filter("abc"), "metrics.`cost_per_row`")


def test_a_later_report_joins_the_training_once_and_the_wait_is_no_part_of_the_duration(store, monkeypatch):
    clock = SimpleNamespace(now=1000, time=lambda: clock.now, strftime=lambda _: "today")
    monkeypatch.setattr("misclass.tracking.executions.time", clock)
    with track_execution("trials", started=clock.now) as training:
        training.plan("abc", 1)
        clock.now += 60
    training.awaits_report()
    clock.now += 500

    def reporting(plan):
        with track_execution("trials", trained_plan=plan) as execution:
            clock.now += 5
            return execution.run_id

    assert [reporting(plan) == training.run_id for plan in ("other", "abc", "abc")] == [False, True, False]
    assert store.client.get_run(training.run_id).info.end_time == (1000 + 60 + 5) * 1000


def test_a_reused_run_keeps_its_users_description_and_links_to_its_first_and_latest_reports(store, monkeypatch):
    monkeypatch.setattr("misclass.tracking.executions._MOST_REPORT_LINES", 3)
    executions = []
    for number in range(4):
        with track_execution("trials") as execution:
            execution.plan("abc", 1)
            run_id = execution.log("key", lambda: Run("cell", {}, {}, []), {"ratio": 0.5})
        executions.append(execution.run_id)
        if number == 0:
            note = store.client.get_run(run_id).data.tags["mlflow.note.content"]
            store.client.set_tag(run_id, "mlflow.note.content", f"Mine.\n{note}")

    [run] = mlflow_runs("trials")
    note = run.data.tags["mlflow.note.content"]
    assert note.startswith("Mine.")
    assert [execution in note for execution in executions] == [True, False, True, True]
    assert note.index(executions[3]) < note.index(executions[0])
    assert run.data.tags["misclass.plans"] == "abc"
    assert len(store.client.get_metric_history(run_id, "ratio")) == 1
