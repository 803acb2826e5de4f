from types import SimpleNamespace

import pytest

from misclass import MisclassError
from misclass.tracking.executions import track_execution
from misclass.tracking.runs import Run
from tests.helpers import mlflow_runs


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
