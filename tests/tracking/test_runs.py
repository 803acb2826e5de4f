import math

import pytest

from misclass.tracking.runs import Run, Tracker
from misclass.tracking.store import TrackingError
from tests.helpers import COSTS, light, mlflow_runs, payments


def plain_run():
    return Run("plain", params={}, metrics={}, fold_costs=[])


def test_a_run_is_logged_whole_although_mlflow_limits_batches_and_parameters(store):
    fold_costs = [float(fold) for fold in range(1100)]
    run = Run("big", {"long": "x" * 7000}, {"cost": 2.5, "auc": math.nan}, fold_costs, {"folder/file.txt": b"content"})
    run.seconds = 90
    run_id = Tracker(store, "trials").log("key", lambda: run)

    [logged] = mlflow_runs("trials")
    assert logged.data.params == {"long": "x" * 6000}
    assert logged.data.metrics == {"cost": 2.5, "fold_cost": 1099}
    assert logged.info.end_time - logged.info.start_time == pytest.approx(90_000, abs=1)
    history = store.client.get_metric_history(run_id, "fold_cost")
    assert {metric.step: metric.value for metric in history} == dict(enumerate(fold_costs))
    assert store.download(f"runs:/{run_id}/folder/file.txt", "copy").read_bytes() == b"content"


def test_a_finished_run_is_found_by_its_key_and_not_built_again(store):
    tracker = Tracker(store, "trials")
    run_id = tracker.log("key", plain_run)
    assert tracker.log("key", lambda: pytest.fail("it was built again")) == run_id
    assert tracker.log("another key", plain_run) != run_id


def test_an_unfinished_run_is_replaced_along_with_its_model(store, monkeypatch):
    tracker = Tracker(store, "trials")
    run = plain_run()
    run.model = light("constant", COSTS).fit(*payments())

    def crash(*_, **__):
        raise OSError("a crash")

    with monkeypatch.context() as patch:
        patch.setattr(store.client, "set_terminated", crash)
        with pytest.raises(TrackingError):
            tracker.log("key", lambda: run)
    run_id = tracker.log("key", lambda: run)

    assert [logged.info.status for logged in mlflow_runs("trials")] == ["FINISHED"]
    assert [model.source_run_id for model in store.client.search_logged_models([tracker.experiment])] == [run_id]
