"""A model's evaluations in MLflow: one run, with a step for each, so that each figure over time is a chart."""

import time
from typing import Any

from misclass import __version__
from misclass.monitoring.result import Evaluation
from misclass.runner.fingerprints import digest
from misclass.tracking.runs import KEY_TAG, VERSION_TAG, Tracked, Tracker
from misclass.tracking.store import TrackingStore

EXPERIMENT = "evaluate"
VERDICT_TAG = "misclass.verdict"


def log_evaluation(evaluation: Evaluation, name: str, model_version: str | None = None) -> Tracked:
    """Add an evaluation to the run of a name, which is started if there is none.

    Parameters
    ----------
    evaluation : Evaluation
        Its figures become the metrics' next step, and its files go to the artifacts' folder of that number.
    name : str
        What is watched, such as a registered model, whose versions then share a chart.
    model_version : str, optional
        Its number in the registry.

    Returns
    -------
    Tracked
        The experiment and the run.
    """
    from mlflow.entities import Metric, RunTag

    store = TrackingStore()
    tracker = Tracker(store, EXPERIMENT)
    figures = _figures(evaluation.summary) | {"model_version": model_version}
    with store.session():
        run_id = _run_of(tracker, name)
        step = len(store.client.get_metric_history(run_id, "rows"))
        tracker.add_files(run_id, {f"step-{step:04}/{file}": content for file, content in evaluation.files().items()})

        now_ms = int(time.time() * 1000)
        metrics = [Metric(key, float(value), now_ms, step) for key, value in figures.items() if value is not None]
        store.client.log_batch(run_id, metrics, tags=[RunTag(VERDICT_TAG, evaluation.verdict)])
        store.client.set_terminated(run_id)
    return Tracked(tracker.experiment, {name: run_id})


def _run_of(tracker: Tracker, name: str) -> str:
    client = tracker.store.client
    key = digest(name)
    if runs := client.search_runs([tracker.experiment], f"tags.`{KEY_TAG}` = '{key}'"):
        return runs[0].info.run_id
    tags = {KEY_TAG: key, VERSION_TAG: __version__}
    return client.create_run(tracker.experiment, tags=tags, run_name=name).info.run_id


def _figures(summary: dict[str, Any]) -> dict[str, Any]:
    """Name the metrics. Those that start alike stand together among MLflow's charts."""
    low, high = summary["interval"] or (None, None)
    return {
        "cost": summary["cost"],
        "cost_low": low,
        "cost_high": high,
        "cost_expected": summary["expected_cost"],
        "cost_promised": summary["promised_cost"],
        "drifted_columns": len(summary["drifted"]) if summary["drift"] else None,
        "largest_psi": max(summary["drift"].values(), default=None),
        "retrain": None if summary["verdict"] == "unknown" else summary["verdict"] == "retrain",
        "rows": summary["rows"],
        "rows_labelled": summary["labelled_rows"],
    }
