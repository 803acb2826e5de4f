"""A whole study in one call: preparing, training and evaluating."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from misclass.runner.running import Spread
from misclass.studies.data import log_warning, prepare
from misclass.studies.evaluating import evaluate, require_replaceable
from misclass.studies.mlflow_runs import log_report
from misclass.studies.registry.plans import planner_for
from misclass.studies.report import Summary
from misclass.studies.settings import Request
from misclass.studies.training import trained
from misclass.tracking.runs import Tracked

RESULTS_FOLDER = "results"


class Outcome(NamedTuple):
    """The main figures of a study, and where its runs are in MLflow."""

    summary: Summary
    tracked: Tracked


def run_study(
    request: Request, out: Path, spread: Spread | None = None, warn: Callable[[str], None] = log_warning
) -> Outcome:
    """Prepare, train and evaluate a study.

    Parameters
    ----------
    request : Request
        What is asked of the study.
    out : Path
        Gets the report, and the results in `results/`. The same call resumes in it.
    spread : callable, optional
        Hands the units to the workers. The flows have one that makes each unit a Prefect task.
    warn : callable, optional
        Is told, before any training, of each thing that may be wrong with the user's own tables.

    Returns
    -------
    Outcome
        The summary and the MLflow runs.
    """
    # A wrong folder or method is refused before any data is fetched.
    require_replaceable(out)
    planner_for(request).methods()

    prepared = prepare(request)
    for warning in prepared.warnings:
        warn(warning)

    results_folder = out / RESULTS_FOLDER
    with trained(request, prepared, results_folder, spread) as execution:
        summary = evaluate(results_folder, out)
        if execution is not None:
            log_report(execution, out, summary.table)
    return Outcome(summary, execution.tracked if execution else Tracked())
