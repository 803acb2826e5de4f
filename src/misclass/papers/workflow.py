"""A whole study in one call: preparing, training and evaluating."""

from contextlib import AbstractContextManager
from pathlib import Path
from typing import NamedTuple

from misclass._utils.messages import warn
from misclass._utils.stored_folders import RESULT_FILES, output_folder
from misclass.papers.data import prepare_variants, warnings_of
from misclass.papers.evaluation import evaluate, require_replaceable
from misclass.papers.manifest import Manifest
from misclass.papers.mlflow_runs import log_report
from misclass.papers.options import StudyRequest
from misclass.papers.outcome import Summary
from misclass.papers.registry.plans import planner_for
from misclass.papers.training import train_and_track
from misclass.papers.variants import variants_of
from misclass.runner.scheduler import Spread
from misclass.tracking.runs import Tracked

RESULTS_FOLDER = "results"
# All that a study looks at in its folder. In an object store, nothing else is fetched or touched.
_FILES = ("report.html", "scores.csv", "tables/*", "figures/*", f"{RESULTS_FOLDER}/plan.json", RESULT_FILES)


class StudyRun(NamedTuple):
    """The main figures of a study, and where its runs are in MLflow."""

    summary: Summary
    tracked: Tracked


def study_folder(out: str | Path) -> AbstractContextManager[Path]:
    """Give the folder for `run_study`. For an address it is a copy, which is uploaded when the block ends."""

    def require_ours(folder: Path) -> None:
        require_replaceable(folder)
        Manifest.require_replaceable(folder / RESULTS_FOLDER)

    return output_folder(out, _FILES, require_ours)


def run_study(
    request: StudyRequest,
    out: Path,
    spread: Spread | None = None,
    results_folder: Path | None = None,
) -> StudyRun:
    """Prepare, train and evaluate a study.

    Parameters
    ----------
    request : StudyRequest
        What is asked of the study.
    out : Path
        Gets the report, and the results in `results/`. The same call resumes in it.
    spread : callable, optional
        Hands the units to the workers. The flows have one that makes each unit a Prefect task.
    results_folder : Path, optional
        Gets the results in place of `out`.

    Returns
    -------
    StudyRun
        The summary and the MLflow runs.
    """
    results_folder = results_folder or out / RESULTS_FOLDER

    # A wrong folder or method is refused before any data is fetched.
    require_replaceable(out)
    Manifest.require_replaceable(results_folder)
    for variant in variants_of(request):
        planner_for(variant.request).methods()

    data = prepare_variants(request)
    warn(warnings_of(data))

    with train_and_track(request, data, results_folder, spread) as execution:
        summary = evaluate(results_folder, out)
        if execution is not None:
            log_report(execution, out, summary)
    return StudyRun(summary, execution.tracked if execution else Tracked())
