"""A comparison in MLflow: its runs, and its winner in the registry."""

from collections.abc import Sequence
from functools import partial

from misclass.comparison.evidence import Evidence
from misclass.comparison.plan import CURRENT
from misclass.comparison.result import Comparison
from misclass.monitoring.champion import Challenge, challenge
from misclass.monitoring.duel import Challenger
from misclass.monitoring.new_rows import SEEN_ROWS, seen_rows
from misclass.runner.fingerprints import digest
from misclass.runner.results import Store
from misclass.runner.units import Entry, Unit, cells
from misclass.tracking import registry
from misclass.tracking.cells import cell_key, cell_run
from misclass.tracking.runs import Run, Tracked, Tracker


def log_runs(tracker: Tracker, comparison: Comparison, units: list[Unit], store: Store, seed: int) -> Tracked:
    """Log a run for each method on the board. No run gets the table's rows."""
    board = comparison.leaderboard.set_index("method").drop(columns="p_value")
    entries_by_method = {cell.method: entries for cell, entries in cells(units).items()}

    def describe(method: str, entries: list[Entry]) -> Run:
        run = cell_run(entries, store, seed)
        run.name = f"{entries[0].unit.data.name} {method}"
        run.metrics |= board.loc[method].to_dict() | {"cost_per_row": board.cost[method]}
        return run

    run_ids = {}
    current = board.cost.get(CURRENT)  # a run's savings depend on it
    seen_ids = comparison.deployed_model.seen_ids_  # and its model on these
    for method in board.index.intersection(list(entries_by_method), sort=False):  # today's decisions are no run
        entries = entries_by_method[method]
        key = digest(cell_key(entries), current, seen_ids)
        run_ids[method] = tracker.log(key, partial(describe, method, entries))
    return Tracked(tracker.experiment, run_ids)


def register_winner(
    tracker: Tracker, comparison: Comparison, evidence: Evidence, name: str, trust: Sequence[str] = ()
) -> Challenge:
    """Add the winner to the registry, and let it challenge the champion."""
    intake = evidence.intake
    run_id = comparison.tracked.run_ids[comparison.winner]
    tracker.add_files(run_id, {SEEN_ROWS: seen_rows(comparison.deployed_model, intake.data.X)})
    version = registry.register(tracker.store, name, run_id, tracker.model_uri(run_id, comparison.deployed_model))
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
    return challenge(tracker.store, name, version, challenger, trust)
