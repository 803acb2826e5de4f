"""A model's evaluations in MLflow: one run, with a step for each, so that each figure over time is a chart."""

import time
from typing import Any

from misclass._utils.hashes import digest
from misclass.tracking.executions import track_execution
from misclass.tracking.lineage import cost_parameters, dataset_input
from misclass.tracking.runs import KEY_TAG, Tracked, Tracker
from misclass.workflows.evaluate.result import Evaluation
from misclass.workflows.options import EvaluateOptions, EvaluateSection

EXPERIMENT = "evaluate"
VERDICT_TAG = "misclass.verdict"


def log_evaluation(
    evaluation: Evaluation, options: EvaluateOptions, name: str, started: float, model_version: str | None = None
) -> Tracked:
    """Add an evaluation to the run of a name, which is started if there is none, and give it an execution's run.

    Parameters
    ----------
    evaluation : Evaluation
        Its figures become the metrics' next step, and its files go to the artifacts' folder of that number.
    options : EvaluateOptions
        What was asked for.
    name : str
        What is watched, such as a registered model, whose versions then share a chart.
    started : float
        The `time.time()` at which the evaluation began.
    model_version : str, optional
        Its number in the registry.

    Returns
    -------
    Tracked
        The experiments and the runs.
    """
    figures = _name_metrics(evaluation.summary) | {"model_version": model_version}
    metrics = {key: float(value) for key, value in figures.items() if value is not None}
    tags = {VERDICT_TAG: evaluation.verdict}

    case = evaluation.performance.case
    params: dict[str, object] = dict(options.as_text(EvaluateSection))
    params["cost_file"] = params.pop("costs", None) if isinstance(options.costs, str) else None
    dataset = dataset_input(case.data, evaluation.location, context="evaluation")

    with track_execution(EXPERIMENT, name, started=started) as execution:
        execution.describe(params | {"data_hash": case.data.key} | cost_parameters([case.costs]), [dataset])
        execution.report(evaluation.files(), metrics, tags)
        run_id = _add_step(execution.cells, name, evaluation.files(), metrics, tags)
        execution.include(run_id)
        execution.link(f"The charts of {name}", run_id)
    execution.tracked.run_ids[name] = run_id
    return execution.tracked


def _add_step(
    tracker: Tracker, name: str, files: dict[str, bytes], metrics: dict[str, float], tags: dict[str, str]
) -> str:
    from mlflow.entities import Metric, RunTag

    client = tracker.store.client
    with tracker.store.session():
        run_id = _find_or_start_run(tracker, name)
        step = len(client.get_metric_history(run_id, "rows"))
        tracker.add_files(run_id, {f"step-{step:04}/{file}": content for file, content in files.items()})

        now_ms = int(time.time() * 1000)
        points = [Metric(key, value, now_ms, step) for key, value in metrics.items()]
        client.log_batch(run_id, points, tags=[RunTag(*tag) for tag in tags.items()])
        client.set_terminated(run_id)
    return run_id


def _find_or_start_run(tracker: Tracker, name: str) -> str:
    key = digest(name)
    if runs := tracker.store.client.search_runs([tracker.experiment], f"tags.`{KEY_TAG}` = '{key}'"):
        return runs[0].info.run_id
    return tracker.start(name, {KEY_TAG: key}).run_id


def _name_metrics(summary: dict[str, Any]) -> dict[str, Any]:
    """Name the metrics. Those that start alike stand together among MLflow's charts."""
    low, high = summary["interval"] or (None, None)
    return {
        "cost": summary["cost"],
        "cost_low": low,
        "cost_high": high,
        "cost_model": summary["model_cost"] if summary["departures"] else None,
        "cost_expected": summary["expected_cost"],
        "cost_promised": summary["promised_cost"],
        "drifted_columns": len(summary["drifted"]) if summary["drift"] else None,
        "largest_psi": max(summary["drift"].values(), default=None),
        "retrain": None if summary["verdict"] == "unknown" else summary["verdict"] == "retrain",
        "rows": summary["rows"],
        "rows_labelled": summary["labelled_rows"],
    }
