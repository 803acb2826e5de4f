"""A study's execution in MLflow: its plan, its report, and a run for each variant."""

from pathlib import Path

import pandas as pd

from misclass._utils.hashes import digest
from misclass.papers.manifest import Manifest
from misclass.papers.outcome import Outcome, Summary
from misclass.papers.variants import variant_name
from misclass.tracking.executions import ExecutionRun, track_execution
from misclass.tracking.runs import Run, Tracked, Tracker

_REPORT_FILES = ("report.html", "scores.csv", "tables/*")  # the page has the figures in it


def plan_hash(manifest: Manifest) -> str:
    """A hash of the cells of a study's variants, and of their results."""
    return digest([(variant.varied, variant.results["scores"]) for variant in manifest.variants])


def log_plan(execution: ExecutionRun, manifest: Manifest, logs_cells: bool = True) -> None:
    """Log a study's settings, and link to its cells. A setting that is varied has all its values."""
    values = pd.DataFrame([reading.varied for reading in manifest.readings])
    execution.describe(manifest.settings | {setting: list(column.unique()) for setting, column in values.items()})

    if logs_cells:
        execution.plan(plan_hash(manifest), sum(map(_count_cells, manifest.variants)))


def _count_cells(manifest: Manifest) -> int:
    return len({(entry.dataset, entry.method, entry.setting) for entry in manifest.results["scores"]})


def log_report(execution: ExecutionRun, out: Path, summary: Summary) -> None:
    """Keep a study's report, and log each figure of its summary as `METHOD.COLUMN`, as DVC names it."""
    paths = [path for pattern in _REPORT_FILES for path in out.glob(pattern) if path.is_file()]
    files = {path.relative_to(out).as_posix(): path.read_bytes() for path in paths}
    execution.report(files, _as_metrics(summary.table))
    for reading in summary.readings:
        _log_reading(execution, reading)


def _log_reading(execution: ExecutionRun, reading: Outcome) -> None:
    """Log a variant's summary and its tally of verdicts, with its settings as parameters to chart them against."""
    manifest = reading.manifest
    verdicts = {f"verdicts.{verdict.replace(' ', '_')}": count for verdict, count in reading.tally.items()}
    settings = {name: value for name, value in manifest.settings.items() if value not in (None, [])}
    run = Run(variant_name(manifest.varied), settings | manifest.varied, _as_metrics(reading.table) | verdicts, [])

    tracker = Tracker(execution.store, f"{manifest.study} variants", execution.cells.origin)
    tracker.log(digest(plan_hash(manifest), run.metrics), lambda: run)


def _as_metrics(table: pd.DataFrame) -> dict[str, float]:
    # A user's method may have any name, and a metric may not.
    methods = table.index.str.replace(r"[^\w-]", "_", regex=True).str[:100]
    return {".".join(names): value for names, value in table.set_axis(methods).stack().items()}


def log_later_report(results_folder: Path, out: Path, summary: Summary) -> Tracked:
    """Keep a report that was written apart from the training: with that execution, or else as one of its own."""
    manifest = Manifest.read(results_folder)
    with track_execution(manifest.study, trained_plan=plan_hash(manifest)) as execution:
        if execution.tracked.plan is None:
            log_plan(execution, manifest)
        log_report(execution, out, summary)
    return execution.tracked
