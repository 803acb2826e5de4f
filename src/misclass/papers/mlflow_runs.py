"""A study's execution in MLflow: its plan and its report."""

from pathlib import Path

import pandas as pd

from misclass._utils.hashes import digest
from misclass.papers.manifest import Manifest
from misclass.tracking.executions import ExecutionRun, track_execution
from misclass.tracking.runs import Tracked

_REPORT_FILES = ("report.html", "scores.csv", "tables/*")  # the page has the figures in it


def plan_hash(manifest: Manifest) -> str:
    """A hash of the cells of a study, and of their results."""
    return digest(manifest.results["scores"])


def log_plan(execution: ExecutionRun, manifest: Manifest) -> None:
    """Log a study's settings, and link to its cells."""
    cells = {(entry.dataset, entry.method, entry.setting) for entry in manifest.results["scores"]}
    execution.describe(manifest.settings)
    execution.plan(plan_hash(manifest), len(cells))


def log_report(execution: ExecutionRun, out: Path, summary: pd.DataFrame) -> None:
    """Keep a study's report, and log each figure of its summary as `METHOD.COLUMN`, as DVC names it."""
    paths = [path for pattern in _REPORT_FILES for path in out.glob(pattern) if path.is_file()]
    files = {path.relative_to(out).as_posix(): path.read_bytes() for path in paths}
    # A user's method may have any name, and a metric may not.
    methods = summary.index.str.replace(r"[^\w-]", "_", regex=True).str[:100]
    figures = summary.set_axis(methods).stack()
    execution.report(files, {".".join(names): value for names, value in figures.items()})


def log_later_report(results_folder: Path, out: Path, summary: pd.DataFrame) -> Tracked:
    """Keep a report that was written apart from the training: with that execution, or else as one of its own."""
    manifest = Manifest.read(results_folder)
    with track_execution(manifest.study, trained_plan=plan_hash(manifest)) as execution:
        if execution.tracked.plan is None:
            log_plan(execution, manifest)
        log_report(execution, out, summary)
    return execution.tracked
