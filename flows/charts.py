"""The monitor's charts in MLflow, which get a point only when there is something new to show."""

from misclass._utils.hashes import digest
from misclass.runner.progress import log
from misclass.tracking.runs import Tracked, Tracker
from misclass.tracking.store import EXECUTIONS, TrackingStore
from misclass.workflows.evaluate.history import EXPERIMENT, log_evaluation
from misclass.workflows.evaluate.result import Evaluation
from misclass.workflows.options import EvaluateOptions

# Of the watched model's run: a hash of the monitor's latest point, and the execution that added it.
_POINT_TAG = "misclass.monitor.point"
_EXECUTION_TAG = "misclass.monitor.execution"


def add_point_if_new(
    evaluation: Evaluation, options: EvaluateOptions, name: str, started: float, model_version: str | None
) -> Tracked:
    """Do as `log_evaluation`, unless the latest point has the same model, rows and figures. Then give its runs."""
    data_hash = evaluation.performance.case.data.key
    point = digest(name, model_version, data_hash, evaluation.files()["summary.json"].decode())

    store = TrackingStore()
    with store.session():
        charts = Tracker(store, EXPERIMENT)
        if runs := store.client.search_runs([charts.experiment], f"tags.`{_POINT_TAG}` = '{point}'"):
            log.info("Neither the rows nor the model have changed since the last run, so the charts get no new point.")
            execution = runs[0].data.tags[_EXECUTION_TAG]
            return Tracked(charts.experiment, {name: runs[0].info.run_id}, execution, store.experiment(EXECUTIONS))

    tracked = log_evaluation(evaluation, options, name, started, model_version)
    charts.update(tracked.run_ids[name], tags={_POINT_TAG: point, _EXECUTION_TAG: str(tracked.execution)})
    return tracked
