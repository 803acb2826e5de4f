"""A comparison in MLflow: its runs, and its winner in the registry."""

from collections.abc import Sequence
from functools import partial
from textwrap import shorten
from typing import Any

from misclass.comparison.evidence import Evidence
from misclass.comparison.intake import Intake
from misclass.comparison.plan import CURRENT, ComparisonPlan
from misclass.comparison.result import Comparison
from misclass.comparison.settings import TableComparison
from misclass.monitoring.champion import Challenge, challenge
from misclass.monitoring.duel import Challenger
from misclass.monitoring.new_rows import SEEN_ROWS, seen_rows
from misclass.runner.fingerprints import code_hash, digest
from misclass.runner.results import Store
from misclass.runner.units import Unit, cells
from misclass.tracking import registry
from misclass.tracking.cells import cell_key, cell_run
from misclass.tracking.executions import ExecutionRun
from misclass.tracking.lineage import COMMIT_TAG, cost_parameters, dataset_input
from misclass.tracking.links import escaped
from misclass.tracking.runs import Run, Tracked

WINNER_TAG = "misclass.winner"
_CHARACTERS_OF_COSTS = 500  # in a version's description


def log_settings(execution: ExecutionRun, plan: ComparisonPlan) -> None:
    """Log what a comparison was asked, before it starts."""
    data = plan.intake.data
    settings = plan.settings.model_dump()
    settings["cost_file"] = settings.pop("costs", None)
    hashes = {"seed": plan.seed, "data_hash": data.key, "code_hash": code_hash()}
    execution.describe(settings | hashes | cost_parameters([plan.intake.costs]), [dataset_input(data, _file(plan))])


def log_runs(
    execution: ExecutionRun, comparison: Comparison, plan: ComparisonPlan, units: list[Unit], store: Store
) -> Tracked:
    """Log a run for each method on the board. No run gets the table's rows."""
    board = comparison.leaderboard.set_index("method").drop(columns="p_value")
    entries_by_method = {cell.method: entries for cell, entries in cells(units).items()}

    def describe(method: str) -> Run:
        run = cell_run(entries_by_method[method], store, plan.seed, _file(plan))
        run.name = f"{plan.intake.data.name} {method}"
        run.metrics |= board.loc[method].to_dict() | {"cost_per_row": board.cost[method]}
        return run

    current = board.cost.get(CURRENT)  # a run's savings depend on it
    seen_ids = comparison.deployed_model.seen_ids_  # and its model on these
    methods = board.index.intersection(list(entries_by_method), sort=False)  # today's decisions are no run
    keys = {method: digest(cell_key(entries_by_method[method]), current, seen_ids) for method in methods}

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


def _file(plan: ComparisonPlan) -> str | None:
    return plan.settings.table if isinstance(plan.settings, TableComparison) else None


def _honest_figures(summary: dict[str, Any]) -> dict[str, float]:
    """The winner's figures on rows that took no part in choosing it. Those of the leaderboard flatter it."""
    saving = summary["saving"]
    figures = {name: summary[name] for name in ("winner_cost", "worth_using")} | {"saving": saving["per_row"]}
    figures["winner_cost_low"], figures["winner_cost_high"] = summary["winner_interval"]
    figures["saving_low"], figures["saving_high"] = saving["interval"]
    if "per_year" in saving:
        figures["saving_per_year"] = saving["per_year"]
    return figures


def _describe_version(execution: ExecutionRun, comparison: Comparison, intake: Intake, name: str, version: str) -> None:
    costs = cost_parameters([intake.costs])
    paragraphs = [
        f"{comparison.winner}, trained on {comparison.summary['rows']:,} rows of {intake.data.name}.",
        comparison.headline,
        f"Costs: {shorten(costs['costs'], _CHARACTERS_OF_COSTS)}.",
    ]
    tags = {
        "method": comparison.winner,
        "dataset": intake.data.name,
        "data_hash": intake.data.key,
        "costs_hash": costs["costs_hash"],
        "commit": execution.cells.origin.get(COMMIT_TAG),
        "execution": execution.run_id,
    }
    text = "\n\n".join([*map(escaped, paragraphs), execution.report_link])
    registry.describe(execution.store, name, version, tags, text)


def register_winner(
    execution: ExecutionRun, comparison: Comparison, evidence: Evidence, name: str, trust: Sequence[str] = ()
) -> Challenge:
    """Add the winner to the registry, and let it challenge the champion."""
    intake = evidence.intake
    run_id = comparison.tracked.run_ids[comparison.winner]
    execution.cells.add_files(run_id, {SEEN_ROWS: seen_rows(comparison.deployed_model, intake.data.X)})
    model_uri = execution.cells.model_uri(run_id, comparison.deployed_model)
    version = registry.register(execution.store, name, run_id, model_uri)
    _describe_version(execution, comparison, intake, name, version)
    challenger = Challenger(
        intake.data,
        intake.costs,
        intake.limits,
        intake.base_rates,
        tested=evidence.judged,
        answers=evidence.judged_answers(comparison.winner),
        chosen_answers=evidence.judged_answers(),
        ids=intake.ids,
        time=intake.given_time,
    )
    return challenge(execution.store, name, version, challenger, trust)
