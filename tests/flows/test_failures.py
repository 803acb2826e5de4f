from pathlib import Path

import pytest

from misclass import MisclassError
from misclass._utils.options import RunOptions
from misclass.params import Params
from misclass.tracking.executions import track_execution
from misclass.workflows.options import CompareSection
from tests.helpers import free_port, mlflow_runs

UNTRACKED = RunOptions.checked(track=False)


@pytest.fixture
def track_failure(import_flows):
    return import_flows("failures").track_failure


def test_a_flow_that_fails_on_its_input_leaves_a_failed_execution_without_the_tables_cells(store, track_failure):
    settings = CompareSection.checked(table="loans.csv", target="label", costs="costs.csv")
    parameters = {"settings": settings, "run": RunOptions.checked(), "seed": 3}
    with pytest.raises(MisclassError, match="Ann"), track_failure("compare", parameters):
        raise MisclassError("Column 'age' has text (such as 'ask Ann').")

    [run] = mlflow_runs("executions")
    assert (run.info.status, run.data.tags["misclass.error"]) == ("FAILED", "Column 'age' has text.")
    assert run.data.params.items() >= {"table": "loans.csv", "seed": "3"}.items()
    assert store.client.get_experiment_by_name("compare") is None


def test_one_error_fails_one_execution_however_many_flows_it_ends(store, track_failure):
    with pytest.raises(KeyError), track_failure("monitor", {}), track_failure("compare", {}), track_execution("trials"):
        raise KeyError("a bug")
    assert [run.data.tags["misclass.kind"] for run in mlflow_runs("executions")] == ["trials"]


@pytest.mark.parametrize("parameters", [{"run": UNTRACKED}, {"params": Params(run=UNTRACKED)}, {"track": False}])
def test_without_tracking_a_failure_is_not_logged(track_failure, parameters):
    with pytest.raises(MisclassError), track_failure("train", parameters):
        raise MisclassError("A typo.")
    assert not Path("mlruns").exists()


def test_an_absent_mlflow_does_not_hide_the_flows_own_error(track_failure, monkeypatch):
    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"http://127.0.0.1:{free_port()}")
    monkeypatch.setenv("MLFLOW_HTTP_REQUEST_MAX_RETRIES", "0")
    with pytest.raises(MisclassError, match="A typo"), track_failure("compare", {}):
        raise MisclassError("A typo.")
