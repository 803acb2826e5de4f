"""The steps of a comparison, from its options to its files and runs."""

import tempfile
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from pathlib import Path

import numpy as np

from misclass._utils.deadlines import Deadline
from misclass._utils.files import publish_entries
from misclass._utils.messages import note, warn
from misclass._utils.spelling import option
from misclass.data.roles import Roles
from misclass.decision.costs.describe import in_words, limit_in_words
from misclass.engines.networks.engine import require_device
from misclass.errors import MisclassError, MisclassWarning
from misclass.estimators.base import CostClassifier
from misclass.io.schema import as_types
from misclass.persistence.storage import types_to_trust
from misclass.runner.progress import log
from misclass.runner.results import Store
from misclass.runner.scheduler import Spread, start_workers_early
from misclass.runner.units import Unit
from misclass.runner.worker import fit_task
from misclass.tracking import registry
from misclass.tracking.executions import ExecutionRun, track_execution
from misclass.workflows.audit.audit import Audit
from misclass.workflows.audit.columns import Audited, read_audited, refuse_target
from misclass.workflows.compare.doubts import find_doubts
from misclass.workflows.compare.evidence import Evidence, promise_of
from misclass.workflows.compare.importance import measure_importance
from misclass.workflows.compare.inputs import read_inputs
from misclass.workflows.compare.kept_rows import decide_kept_rows
from misclass.workflows.compare.mlflow_runs import log_options, log_report, log_runs, register_winner
from misclass.workflows.compare.old_rows import remember_whole_table
from misclass.workflows.compare.overlap import find_unexplored
from misclass.workflows.compare.plan import CONSTANT, FAVOURITE, ComparisonPlan, plan_comparison
from misclass.workflows.compare.race import Race
from misclass.workflows.compare.readability import Readability
from misclass.workflows.compare.result import Comparison, comparison_folder, publish
from misclass.workflows.compare.savings import Savings
from misclass.workflows.compare.time_limit import run_in_time, seconds_to_conclude, warn_of_overrun
from misclass.workflows.compare.uplift.validation import UpliftValidation
from misclass.workflows.compare.validation import CrossValidation
from misclass.workflows.evaluate.known_rows import remember
from misclass.workflows.log_join.joining import join_log
from misclass.workflows.options import CompareOptions
from misclass.workflows.output import write_files

_SAVING_LEAVES_OUT = (
    "The saving leaves out the rows in which a rule forbids today's action. With them, the model may cost more than "
    "today's rule."
)
_NOT_YET_REGISTERED = (
    "The command stopped before it had registered the winner as {!r} and challenged the champion. Run it again."
)


def run_comparison(options: CompareOptions, spread: Spread | None = None, seconds_spent: float = 0) -> Comparison:
    """Compare methods on a table, refit the winner, and write and log what was found.

    Parameters
    ----------
    options : CompareOptions
        What is asked for.
    spread : Spread, optional
        Hands the units to the pool; by default on threads.
    seconds_spent : float, default=0
        Of the time limit, before this call.
    """
    deadline = Deadline.after(options.time_limit).earlier(seconds_spent)
    _require_possible(options)
    with join_log(options) as joined:
        plan = _read_and_plan(joined, deadline)
    audited = _read_audited(plan)

    tracking = track_execution("compare", plan.case.data.name) if options.track else nullcontext()
    with (
        warn_of_overrun(deadline),
        _working_folder(options.out) as folder,
        start_workers_early(Race(plan, store := Store(folder / "results")).units(), store, options) as pool,
        tracking as execution,
    ):
        if execution is not None:
            log_options(execution, plan)
        _announce(plan)
        plan = run_in_time(plan, store, spread, pool)
        units = plan.units()
        validate = UpliftValidation if options.uplift else CrossValidation
        comparison = _conclude(validate(plan.on_cpu() if options.cluster else plan, units, store), audited)
        if options.out is None and execution is None:
            return comparison

        # The files are written before MLflow is asked, so that they are there, and true, if it fails.
        if options.register_as:
            comparison.summary["registry"] = _NOT_YET_REGISTERED.format(options.register_as)
        model_is_saved = publish(comparison, folder)
        if model_is_saved and (foreign_types := types_to_trust(folder / "model")):
            log.info("To use the saved model, add: %s", option("trust", ",".join(foreign_types)))
        if execution is not None:
            _track(execution, comparison, units, store, folder, model_is_saved)
    return comparison


def _require_possible(options: CompareOptions) -> None:
    refuse_target(options.audit, options.target)
    if not options.cluster:  # whose workers are asked instead
        require_device(options.device)
    if options.register_as:
        registry.require_name(options.register_as)
        if not options.track:
            raise MisclassError(f"Registering the winner needs MLflow. Leave out {option('track', False)}.")


def _read_and_plan(options: CompareOptions, deadline: Deadline) -> ComparisonPlan:
    """Say first how the table and the costs were understood."""
    inputs = read_inputs(options)
    case = inputs.case
    note(
        [
            *case.data.notes,
            *in_words(case.costs, case.classes, case.mean_costs, most=3, is_uplift=options.uplift),
            *map(limit_in_words, case.limits),
        ]
    )
    warn(case.data.warnings)
    return plan_comparison(inputs, options, deadline)


def _announce(plan: ComparisonPlan) -> None:
    once = plan.without_repeats().splits
    if plan.has_race and plan.repeats_only_an_upset and len(plan.splits.outer) > once.n_folds:
        log.info(
            "Comparing %d methods on %s The folds are then drawn once more, unless %s leads.",
            len(plan.tasks),
            once.description,
            FAVOURITE,
        )
    else:
        log.info("Comparing %d methods on %s", len(plan.tasks), plan.splits.description)


def _read_audited(plan: ComparisonPlan) -> Audited:
    data, options = plan.case.data, plan.options
    types = data.schema.types | as_types(options.types)
    return read_audited(data, plan.inputs.past.kept, options.audit, data.schema, options.notation, types)


@contextmanager
def _working_folder(out: str | None) -> Iterator[Path]:
    if out is None:
        with tempfile.TemporaryDirectory() as temporary:
            yield Path(temporary)
        return
    with comparison_folder(out) as folder:
        yield folder


def _conclude(validation: CrossValidation, audited: Audited) -> Comparison:
    plan, savings = validation.plan, Savings.of(validation)
    model = _refit_winner(validation)
    unexplored = find_unexplored(validation, model)
    savings = savings.allowing_for(unexplored.worst_loss)
    doubts = [*plan.inputs.doubts, *unexplored.doubts, *find_doubts(validation, savings, model)]
    if kept := decide_kept_rows(validation.case, plan.inputs.past, model):
        doubts += kept.doubts
        audited = audited._replace(kept_answers=kept.answers)
        if any(plan.inputs.accepted.settle(doubt.kind, doubt.column) for doubt in kept.doubts):
            plan.warn(_SAVING_LEAVES_OUT)
    model.promise_ = promise_of(validation, savings)
    model.todays_rule_ = plan.inputs.past.rule
    importance = measure_importance(validation, plan.deadline.earlier(seconds_to_conclude(plan)))
    audit = Audit.of(validation.case, audited, validation.judged, validation.judged_answers(), seen=validation.judged)
    evidence = Evidence(
        validation, savings, model.policy_, importance, doubts, audit, Readability.of(validation, model), kept
    )
    warn(doubt.text for doubt in evidence.doubts)
    return Comparison.of(evidence, model)


def _refit_winner(validation: CrossValidation) -> CostClassifier:
    plan, data = validation.plan, validation.case.data
    rows = plan.sample(np.arange(len(data))) if plan.most_rows and validation.winner != CONSTANT else slice(None)
    every_row = "all sampled" if plan.inputs.whole_table else "all"
    log.info("Refitting %s on %s rows.", validation.winner, every_row if isinstance(rows, slice) else f"{len(rows):,}")
    with warnings.catch_warnings(record=True, action="always", category=MisclassWarning) as caught:
        model = fit_task(plan.tasks[validation.winner], plan.options.seed, data.take(rows))
    for warning in caught:
        if warning.category is MisclassWarning:
            plan.warn(str(warning.message))
    remember(model, replace(data, time=plan.inputs.stated_time), Roles.among(plan.options))
    model.matures_ = plan.options.matures
    if plan.inputs.whole_table:
        for sentence in remember_whole_table(model, plan.inputs.whole_table):
            plan.warn(sentence)
    return model


def _track(
    execution: ExecutionRun, comparison: Comparison, units: list[Unit], store: Store, folder: Path, model_is_saved: bool
) -> None:
    """Log the runs and the report, and register the winner if that was asked for."""
    comparison.tracked = log_runs(execution, comparison, units, store)
    if model_is_saved:
        execution.cells.model_uri(comparison.tracked.run_ids[comparison.winner], comparison.deployed_model)

    name = comparison.evidence.plan.options.register_as
    if name and model_is_saved:
        challenge = register_winner(execution, comparison, name)
        comparison.summary |= {"registry": challenge.in_words(), "challenge": challenge.summary()}
        log.info(comparison.summary["registry"])
    elif name:
        comparison.summary["registry"] = f"Nothing is registered as {name!r}: the winner cannot be saved."
        warn([comparison.summary["registry"]])

    files = comparison.files()
    if name:
        with publish_entries(folder) as draft:
            write_files(draft, {"summary.json": files["summary.json"], "report.html": files["report.html"]})
    log_report(execution, comparison, files)
