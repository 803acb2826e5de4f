"""Finding the cheapest method for a table."""

import json
import os
import tempfile
import warnings
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import pandas as pd

from misclass.comparison import report as reporting
from misclass.comparison.evidence import Evidence
from misclass.comparison.intake import Intake, from_arrays, from_files
from misclass.comparison.plan import plan_comparison
from misclass.comparison.settings import ComparisonSettings, TableComparison
from misclass.costs.arithmetic import class_means
from misclass.costs.describe import amount, in_words
from misclass.errors import MisclassError, MisclassWarning
from misclass.files import locked, publishing
from misclass.learners.foreign import require_classifier
from misclass.methods.packing import UnsavableError
from misclass.methods.storage import require_replaceable, save
from misclass.methods.training_data import as_names, numbered
from misclass.monitoring.champion import SEEN_ROWS, challenge, seen_rows
from misclass.networks.engine import require_device
from misclass.runner.progress import log
from misclass.runner.results import Store
from misclass.runner.running import Spread, run
from misclass.runner.units import Unit, cells
from misclass.runner.worker import build, fit_alone
from misclass.settings import Execution
from misclass.tracking import registry
from misclass.tracking.cells import cell_key, cell_run
from misclass.tracking.runs import Run, Tracked, Tracker
from misclass.tracking.store import TrackingStore
from misclass.writing import csv_text

SUMMARY_VERSION = 1


@dataclass(repr=False)
class Comparison:
    """What `compare` found.

    leaderboard: a row for each method, cheapest first, as in `leaderboard.csv`.
    model: the winner, refitted on all rows.
    winner, tied_with_winner: it is a clear winner when no method is tied with it.
    winner_cost: the cost per row of the whole choice, on rows that took no part in it.
    summary: the content of `summary.json`, which also has the skipped methods and the warnings.
    """

    leaderboard: pd.DataFrame
    model: Any
    winner: str
    tied_with_winner: list[str]
    winner_cost: float
    summary: dict[str, Any]
    _evidence: Evidence
    _tracked: Tracked = field(default_factory=Tracked)

    def __repr__(self) -> str:
        board = self.leaderboard.to_string(index=False, float_format=amount)
        lines = [f"{name}: {remark}." for name, remark in reporting.remarks(self._evidence).items()]
        lines += [f"{name} is not on the board. {reason}" for name, reason in self.summary["skipped"].items()]
        lines += [
            reporting.verdict(self._evidence),
            f"Expected cost on new rows: {amount(self.winner_cost)} per row.",
        ]
        return "\n".join([board, "", *lines])

    @cached_property
    def _html(self) -> str:
        return reporting.report(self._evidence, self.summary["notes"], self.summary["warnings"]).html()

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write `leaderboard.csv`, `summary.json`, `report.html` and `model/`: all of them, or none."""
        require_replaceable(Path(folder) / "model")
        with locked(Path(folder)):
            self._publish(Path(folder))

    def _files(self) -> dict[str, bytes]:
        summary = json.dumps(self.summary, indent=1, ensure_ascii=False)
        texts = {
            "leaderboard.csv": csv_text(self.leaderboard),
            "summary.json": summary,
            "report.html": self._html,
        }
        return {name: text.encode() for name, text in texts.items()}

    def _publish(self, folder: Path) -> bool:
        """Returns whether the model could be saved."""
        with publishing(folder) as draft:
            for name, content in self._files().items():
                (draft / name).write_bytes(content)
            try:
                save(self.model, draft / "model")
            except UnsavableError as error:
                warnings.warn(f"{folder / 'model'} is left empty. {error}", MisclassWarning, stacklevel=3)
                (draft / "model").mkdir()
                return False
        return True


def compare(
    X: Any,
    y: Any,
    costs: Any = None,
    *,
    methods: Sequence[str] | Mapping[str, Any] | str | None = None,
    folds: int | None = None,
    repeats: int | None = None,
    groups: Any = None,
    time: Any = None,
    drop: Sequence[str] | str | None = None,
    effort: str = "normal",
    seed: int = 0,
    jobs: int | None = None,
    device: str = "cpu",
    cluster: str | None = None,
    out: str | os.PathLike[str] | None = None,
    track: bool = False,
    register_as: str | None = None,
) -> Comparison:
    """Cross-validate methods on the same folds, rank them by cost, and refit the cheapest.

    methods: names, `"all"`, or `{name: estimator}` for your own, where None stands for the built-in method.
    groups, time: a column's name (it is then not learned from), or a value for each row.
    out: a folder for the files and for resuming. Nothing is written without it.
    track, register_as: log to MLflow; register the winner there under this name.
    """
    own = {str(n): m for n, m in methods.items() if m is not None} if isinstance(methods, Mapping) else {}
    for estimator in own.values():
        require_classifier(estimator)
    names = [name for name in methods if str(name) not in own] or None if isinstance(methods, Mapping) else methods
    settings = ComparisonSettings.checked("the arguments", methods=names, folds=folds, repeats=repeats, effort=effort)
    execution = Execution.checked(
        "the arguments", jobs=jobs, device=device, cluster=cluster, track=track or bool(register_as)
    )
    intake = from_arrays(X, y, costs, [str(name) for name in as_names(drop)], groups, time, "your table")
    for warning in intake.warnings:
        warnings.warn(warning.replace("--drop", "drop="), MisclassWarning, stacklevel=2)
    return _compare(intake, settings, execution, seed, None if out is None else Path(out), register_as, own)


def compare_files(
    settings: TableComparison, execution: Execution, seed: int, out: Path, spread: Spread | None = None
) -> Comparison:
    """The same for a table and a cost file."""
    intake = from_files(settings)
    codes, classes = numbered(intake.data.y)
    means = class_means(intake.costs.to_array(classes, intake.data.X), codes)
    for line in [*intake.notes, *in_words(intake.costs, classes, means, most=3)]:
        log.info(line)
    for warning in intake.warnings:
        log.warning("Warning: %s", warning)
    return _compare(intake, settings, execution, seed, out, settings.register_as, {}, spread)


def _compare(
    intake: Intake,
    settings: ComparisonSettings,
    execution: Execution,
    seed: int,
    out: Path | None,
    register_as: str | None,
    own: Mapping[str, Any],
    spread: Spread | None = None,
) -> Comparison:
    settings = settings.model_copy(update={"drop": intake.drop})
    plan = plan_comparison(
        intake.data, intake.costs, settings, seed, execution.device, intake.groups, intake.times, own
    )
    require_device(execution.device)
    if register_as:
        registry.require_name(register_as)
        if not execution.track:
            raise MisclassError("Registering the winner needs MLflow. Leave out --no-track.")
    with ExitStack() as stack:
        folder = out or Path(stack.enter_context(tempfile.TemporaryDirectory()))
        require_replaceable(folder / "model")
        stack.enter_context(locked(folder))
        tracker = Tracker(TrackingStore(), "compare") if execution.track else None
        log.info("Comparing %d methods on %s", len(plan.tasks), plan.description)
        units, store = plan.units(), Store(folder / "results")
        run(units, store, execution, spread)
        result = _conclude(Evidence(plan, units, store), intake)
        saved = bool(out or tracker) and result._publish(folder)
        if tracker:
            _track(result, tracker, units, store, saved, register_as)
    return result


def _conclude(evidence: Evidence, intake: Intake) -> Comparison:
    plan = evidence.plan
    summary = {
        "version": SUMMARY_VERSION,
        "rows": len(plan.data.y),
        "classes": intake.classes,
        "columns": intake.columns,
        "winner": evidence.winner,
        "tied_with_winner": evidence.tied,
        "winner_cost": evidence.winner_cost,
        "winner_range": evidence.steady_range(),
        "validation": plan.description,
        "costs": plan.costs.to_dict(),
        "remarks": reporting.remarks(evidence),
        "skipped": evidence.skipped,
        "notes": intake.notes,
        "warnings": intake.warnings,
    }
    log.info("Refitting %s on all rows.", evidence.winner)
    model = fit_alone(build(plan.tasks[evidence.winner], plan.seed, plan.drop), plan.data, slice(None), plan.drop)
    return Comparison(
        evidence.leaderboard, model, evidence.winner, evidence.tied, evidence.winner_cost, summary, evidence
    )


def _track(
    result: Comparison,
    tracker: Tracker,
    units: list[Unit],
    store: Store,
    saved: bool,
    register_as: str | None,
) -> None:
    """A run for each method on the board. The winner's gets the model and the report, but no run gets rows."""
    evidence, board = result._evidence, result.leaderboard.set_index("method").drop(columns="p_value")
    entries = {method: own for (_, method, _), own in cells(units).items()}

    def describe(method: str) -> Run:
        found = cell_run(entries[method], store, evidence.plan.seed)
        found.name, found.metrics = (
            f"{evidence.plan.data.name} {method}",
            found.metrics | board.loc[method].to_dict(),
        )
        return found

    run_ids = {method: tracker.log(cell_key(entries[method]), partial(describe, method)) for method in board.index}
    result._tracked, best = Tracked(tracker.experiment, run_ids), run_ids[result.winner]
    tracker.add_files(best, result._files())
    if saved:
        uri = tracker.model_uri(best, result.model)
        if register_as:
            tracker.add_files(best, {SEEN_ROWS: seen_rows(result.model, evidence.plan.data.X)})
            version = registry.register(tracker.store, register_as, best, uri)
            result.summary["registry"] = challenge(tracker.store, register_as, version, evidence)
            log.info(result.summary["registry"])
