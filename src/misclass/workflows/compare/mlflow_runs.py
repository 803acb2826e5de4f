"""A comparison in MLflow: its runs, and its winner in the registry."""

from functools import partial
from textwrap import shorten
from typing import Any

from misclass._utils.hashes import digest
from misclass.persistence.skops_archives import as_type_names
from misclass.runner.fingerprints import code_hash
from misclass.runner.results import Store
from misclass.runner.units import Unit, cells
from misclass.tracking import registry
from misclass.tracking.cells import cell_key, cell_run
from misclass.tracking.executions import ExecutionRun
from misclass.tracking.lineage import COMMIT_TAG, EDITED_TAG, cost_parameters, dataset_input, describe_edits
from misclass.tracking.links import escape_markdown
from misclass.tracking.runs import Run, Tracked
from misclass.tracking.signature import describe_inputs
from misclass.workflows.champion.challenge import Challenge, challenge
from misclass.workflows.champion.duel import Challenger
from misclass.workflows.compare.plan import CURRENT, ComparisonPlan
from misclass.workflows.compare.result import Comparison
from misclass.workflows.options import CompareSection
from misclass.workflows.table_location import locate_rows

WINNER_TAG = "misclass.winner"
_CHARACTERS_OF_COSTS = 500  # in a version's description


def log_options(execution: ExecutionRun, plan: ComparisonPlan) -> None:
    """Log what a comparison was asked, before it starts. A registry that could not take its winner is refused."""
    if plan.options.register_as:
        registry.require_registry(execution.store, plan.options.register_as)
    data = plan.case.data
    params: dict[str, object] = dict(plan.options.as_text(CompareSection))
    params["cost_file"] = params.pop("costs", None) if isinstance(plan.options.costs, str) else None
    params |= {"seed": plan.options.seed, "data_hash": data.key, "code_hash": code_hash()}
    execution.describe(params | cost_parameters([plan.case.costs]), [dataset_input(data, locate_rows(plan.options))])


def log_runs(execution: ExecutionRun, comparison: Comparison, units: list[Unit], store: Store) -> Tracked:
    """Log a run for each method on the board. No run gets the table's rows."""
    plan = comparison.evidence.plan
    board = comparison.leaderboard.set_index("method").drop(columns="p_value")
    entries_by_method = {cell.method: entries for cell, entries in cells(units).items()}

    def describe(method: str) -> Run:
        run = cell_run(entries_by_method[method], store, plan.options.seed, locate_rows(plan.options))
        run.name = f"{plan.case.data.name} {method}"
        run.metrics |= board.loc[method].dropna().to_dict() | {"cost_per_row": board.cost[method]}
        return run

    current = board.cost.get(CURRENT)  # a run's savings depend on it
    model = comparison.deployed_model
    remembered = model.seen_ids_, model.role_columns_, model.matures_  # and its model on these
    methods = board.index.intersection(list(entries_by_method), sort=False)  # today's decisions are no run
    keys = {method: digest(cell_key(entries_by_method[method]), current, *remembered) for method in methods}

    execution.plan(digest(keys), len(keys))
    for method, key in keys.items():
        build = partial(describe, method)
        if method == comparison.winner:
            run_id = execution.log(key, build, _honest_figures(comparison.summary), f"It won. {comparison.headline}")
        else:
            run_id = execution.log(key, build)
        execution.tracked.run_ids[method] = run_id
    return execution.tracked


def log_report(execution: ExecutionRun, comparison: Comparison, files: dict[str, bytes]) -> None:
    """Give the files to the execution's run for good, and to the winner's until it wins again."""
    winners_run = comparison.tracked.run_ids[comparison.winner]
    execution.cells.add_files(winners_run, files)
    execution.link(f"The winner: {comparison.winner}", winners_run)
    execution.note(comparison.headline)
    if "registry" in comparison.summary:
        execution.note(comparison.summary["registry"])
    execution.report(files, _honest_figures(comparison.summary), {WINNER_TAG: comparison.winner})


def _honest_figures(summary: dict[str, Any]) -> dict[str, float]:
    """The winner's figures on rows that took no part in choosing it. Those of the leaderboard flatter it."""
    saving = summary["saving"]
    figures = {name: summary[name] for name in ("winner_cost", "worth_using")} | {"saving": saving["per_row"]}
    figures["winner_cost_low"], figures["winner_cost_high"] = summary["winner_interval"]
    figures["saving_low"], figures["saving_high"] = saving["interval"]
    if "per_year" in saving:
        figures["saving_per_year"] = saving["per_year"]
    return figures


def _describe_version(execution: ExecutionRun, comparison: Comparison, name: str, version: str) -> None:
    case = comparison.evidence.case
    costs = cost_parameters([case.costs])
    paragraphs = [
        f"{comparison.winner}, trained on {comparison.summary['rows']:,} rows of {case.data.name}.",
        comparison.headline,
        f"Costs: {shorten(costs['costs'], _CHARACTERS_OF_COSTS)}.",
        describe_inputs(comparison.deployed_model),
        describe_edits(execution.cells.origin),
    ]
    tags = {
        "method": comparison.winner,
        "dataset": case.data.name,
        "data_hash": case.data.key,
        "costs_hash": costs["costs_hash"],
        "commit": execution.cells.origin.get(COMMIT_TAG),
        "edited_files": execution.cells.origin.get(EDITED_TAG),
        "execution": execution.run_id,
    }
    text = "\n\n".join([*map(escape_markdown, filter(None, paragraphs)), execution.report_link])
    registry.describe(execution.store, name, version, tags, text)


def register_winner(execution: ExecutionRun, comparison: Comparison, name: str) -> Challenge:
    """Add the winner to the registry, and let it challenge the champion."""
    run_id = comparison.tracked.run_ids[comparison.winner]
    model_uri = execution.cells.model_uri(run_id, comparison.deployed_model)
    version = registry.register(execution.store, name, run_id, model_uri)
    _describe_version(execution, comparison, name, version)
    trust = as_type_names(comparison.evidence.plan.options.trust)
    return challenge(execution.store, name, version, as_challenger(comparison), trust)


def as_challenger(comparison: Comparison) -> Challenger:
    """Give the winner's record, with which it challenges the model in use."""
    validation = comparison.evidence.validation
    answers = validation.judged_answers(comparison.winner)
    doubts = [doubt.text for doubt in comparison.evidence.doubts]
    loses = comparison.evidence.todays_rule_is_best and not comparison.evidence.limits_broken_today
    monotone = validation.plan.monotone.classes if validation.plan.monotone else {}
    judged_answers = validation.judged_answers()
    return Challenger(validation.case, validation.judged.rows, answers, judged_answers, doubts, loses, monotone)
