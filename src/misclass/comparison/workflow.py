"""The steps of a comparison, from a checked table to its files and runs."""

import tempfile
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path

import numpy as np

from misclass.comparison.evidence import Evidence
from misclass.comparison.intake import from_files
from misclass.comparison.mlflow_runs import log_report, log_runs, log_settings, register_winner
from misclass.comparison.plan import ComparisonPlan, plan_comparison
from misclass.comparison.result import Comparison, conclude, publish
from misclass.comparison.settings import TableComparison
from misclass.comparison.time_limit import run_in_time, saying_any_overrun, seconds_to_conclude
from misclass.costs.describe import in_words, limit_in_words
from misclass.deadlines import Deadline
from misclass.errors import MisclassError, MisclassWarning
from misclass.files import locked, publishing
from misclass.methods.base import CostClassifier
from misclass.methods.storage import require_replaceable, types_to_trust
from misclass.monitoring.seen import remember
from misclass.networks.engine import require_device
from misclass.runner.progress import log
from misclass.runner.results import Store
from misclass.runner.running import Spread, head_start
from misclass.runner.worker import build, fit_alone
from misclass.settings import Execution
from misclass.tracking import registry
from misclass.tracking.executions import executing

_NOT_YET_REGISTERED = (
    "The command stopped before it had registered the winner as {!r} and challenged the champion. Run it again."
)


def compare_files(
    settings: TableComparison,
    execution: Execution,
    seed: int,
    out: Path,
    spread: Spread | None = None,
    seconds_spent: float = 0,
) -> Comparison:
    """Compare methods on a table and a cost file, and say first how both were understood."""
    deadline = Deadline.after(settings.time_limit).earlier(seconds_spent)
    intake = from_files(settings)
    costs = in_words(intake.costs, intake.classes, intake.mean_costs, most=3)
    for line in [*intake.notes, *costs, *map(limit_in_words, intake.limits)]:
        log.info(line)
    for warning in intake.warnings:
        log.warning("Warning: %s", warning)
    plan = plan_comparison(intake, settings, seed, execution.device)
    plan.deadline = deadline
    return run_comparison(plan, execution, out, settings.register_as, spread, settings.trust)


def run_comparison(
    plan: ComparisonPlan,
    execution: Execution,
    out: Path | None,
    register_as: str | None,
    spread: Spread | None = None,
    trust: Sequence[str] = (),
) -> Comparison:
    """Run a plan, refit its winner, and write and log what was found.

    Parameters
    ----------
    plan : ComparisonPlan
        The methods and the splits.
    execution : Execution
        Where the work runs, and whether it is logged.
    out : Path or None
        The folder for the files and for resuming. Without it, nothing stays on disk.
    register_as : str or None
        The winner's name in MLflow's registry.
    spread : Spread, optional
        Hands the units to the pool; by default on threads.
    trust : sequence of str, optional
        The foreign types that the champion may load.

    Returns
    -------
    Comparison
        With the winner refitted on all rows.
    """
    if not execution.cluster:  # whose workers are asked instead
        require_device(execution.device)
    if register_as:
        registry.require_name(register_as)
        if not execution.track:
            raise MisclassError("Registering the winner needs MLflow. Leave out --no-track.")

    tracking = executing("compare", plan.intake.data.name) if execution.track else nullcontext()
    with (
        saying_any_overrun(plan.deadline),
        _working_folder(out) as folder,
        head_start(plan.units(), store := Store(folder / "results"), execution) as pool,
        tracking as execution_run,
    ):
        if execution_run is not None:
            log_settings(execution_run, plan)
        log.info("Comparing %d methods on %s", len(plan.tasks), plan.splits.description)
        plan, units = run_in_time(plan, store, execution, spread, pool)
        evidence = Evidence(plan.on_cpu() if execution.cluster else plan, units, store)
        winner = _refitted_winner(evidence)
        comparison = conclude(evidence, winner, plan.deadline.earlier(seconds_to_conclude(plan, execution)))
        if out is None and execution_run is None:
            return comparison

        # The files are written before MLflow is asked, so that they are there, and true, if it fails.
        if register_as:
            comparison.summary["registry"] = _NOT_YET_REGISTERED.format(register_as)
        model_is_saved = publish(comparison, folder)
        if model_is_saved and (foreign_types := types_to_trust(folder / "model")):
            log.info("To use the saved model, add: --trust %s", ",".join(foreign_types))
        if execution_run is None:
            return comparison

        comparison.tracked = log_runs(execution_run, comparison, plan, units, store)
        winners_run = comparison.tracked.run_ids[comparison.winner]
        if model_is_saved:
            execution_run.cells.model_uri(winners_run, comparison.deployed_model)
        if model_is_saved and register_as:
            challenge = register_winner(execution_run, comparison, evidence, register_as, trust)
            comparison.summary |= {"registry": challenge.in_words(), "challenge": challenge.summary()}
            log.info(comparison.summary["registry"])
        elif register_as:
            comparison.summary["registry"] = f"Nothing is registered as {register_as!r}: the winner cannot be saved."
            warnings.warn(comparison.summary["registry"], MisclassWarning, stacklevel=3)

        files = comparison.files()
        if register_as:
            _replace_files(folder, files)
        log_report(execution_run, comparison, files)
    return comparison


def _replace_files(folder: Path, files: dict[str, bytes]) -> None:
    with publishing(folder) as draft:
        for name, content in files.items():
            (draft / name).write_bytes(content)


@contextmanager
def _working_folder(out: Path | None) -> Iterator[Path]:
    if out is None:
        with tempfile.TemporaryDirectory() as temporary:
            yield Path(temporary)
        return
    require_replaceable(out / "model")
    with locked(out):
        yield out


def _refitted_winner(evidence: Evidence) -> CostClassifier:
    intake, plan = evidence.intake, evidence.plan
    rows = plan.sampled(np.arange(len(intake.actual))) if plan.most_rows else slice(None)
    log.info("Refitting %s on %s rows.", evidence.winner, f"{plan.most_rows:,}" if plan.most_rows else "all")
    model = build(plan.tasks[evidence.winner], plan.seed, intake.drop)
    with warnings.catch_warnings(record=True, action="always", category=MisclassWarning) as caught:
        fitted = fit_alone(model, intake.data, rows)
    for warning in caught:
        text = str(warning.message)
        if warning.category is MisclassWarning and text not in intake.warnings:
            log.warning("Warning: %s", text)
            intake.warnings.append(text)
    remember(fitted, intake.ids, intake.given_time)
    return fitted
