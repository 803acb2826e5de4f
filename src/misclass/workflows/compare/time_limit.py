"""Keeping a comparison to a time limit: fewer training rows if need be, and the methods in the order of their use."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace

import numpy as np

from misclass._utils.deadlines import Deadline, affordable_rows
from misclass._utils.messages import warn
from misclass._utils.spelling import option
from misclass._utils.threads import cores
from misclass.runner.pools import Pool
from misclass.runner.results import Store
from misclass.runner.scheduler import Spread
from misclass.runner.worker import fit_task
from misclass.workflows.compare.plan import BASELINES, ComparisonPlan
from misclass.workflows.compare.race import Race

_ESSENTIAL_SHARE = 0.6  # of the time, at most
_OTHER_FITS = 3  # beside those of the splits: the timed ones, and the winner's
_REFIT = 1.5  # the winner's fit on all rows, over the longest on a split
# What follows the refit, in seconds.
_REPORT = 2.5
_REPORT_PER_ANSWER = 3e-6
_LOGGING = 3.0


def run_in_time(plan: ComparisonPlan, store: Store, spread: Spread | None, started_pool: Pool | None) -> ComparisonPlan:
    """Race as much of a plan as leaves time to conclude it, and give the plan of what was finished.

    The baselines and the first other method always finish their first repeat, since there is no result without.
    """
    if not plan.deadline.exists:
        race = Race(plan, store)
        race.run(spread, started_pool)
        return race.narrowed()

    others = [name for name in plan.in_order_of_use() if name not in (*BASELINES, *plan.members)]
    essential = [*(name for name in BASELINES if name in plan.tasks), *others[:1]]
    plan = _on_affordable_rows(plan, essential)
    units = plan.units()
    once = plan.without_repeats().units()
    needed = [unit for unit in once if any(task.method in essential for task in unit.work.tasks)]
    keys = [key for unit in needed for key in unit.keys]

    def time_is_up() -> bool:
        longest = max(sum(store.seconds.get(key, 0) for key in unit.keys) for unit in units)
        reserve = _REFIT * longest + seconds_to_conclude(plan)
        return plan.deadline.seconds_left < reserve and all(key in store for key in keys)

    Race(plan, store).run(spread, started_pool, time_is_up)
    return _finished_part(plan, store)


@contextmanager
def warn_of_overrun(deadline: Deadline) -> Iterator[None]:
    """Warn if the block ends late."""
    yield
    if (overrun := -deadline.seconds_left) >= 1:
        overran = (
            f"The time limit was overrun by {overrun:.0f} s. Reading the table, testing the first methods and writing "
            f"the report are never left out. They are quicker with fewer folds, or with {option('effort', 'low')}."
        )
        warn([overran])


def seconds_to_conclude(plan: ComparisonPlan) -> float:
    """Estimate the time for the statistics, the report and MLflow."""
    n_answers = len(plan.tasks) * sum(len(split.test) for split in plan.splits.outer)
    return _REPORT + _REPORT_PER_ANSWER * n_answers + _LOGGING * plan.options.track


def _on_affordable_rows(plan: ComparisonPlan, essential: list[str]) -> ComparisonPlan:
    """Train on only as many rows as let the essential methods finish in good time."""
    all_rows = np.arange(len(plan.case.data))
    n_splits = plan.splits.n_folds + len(plan.splits.inner)
    n_fits = n_splits / min(plan.options.jobs or cores(), n_splits) + _OTHER_FITS
    seconds = _ESSENTIAL_SHARE * (plan.deadline.seconds_left - seconds_to_conclude(plan))

    def fit_on(size: int) -> None:
        for name in essential:
            sample = plan.case.data.take(replace(plan, most_rows=size).sample(all_rows))
            with warnings.catch_warnings(action="ignore"), suppress(Exception):  # its units will say both
                fit_task(plan.on_cpu().tasks[name], plan.options.seed, sample)

    n_rows = affordable_rows(len(all_rows), seconds / n_fits, fit_on)
    if n_rows == len(all_rows):
        return plan

    plan.warn(f"To keep to the time limit, each model learned from at most {n_rows:,} of the {len(all_rows):,} rows.")
    return replace(plan, most_rows=n_rows)


def _finished_part(plan: ComparisonPlan, store: Store) -> ComparisonPlan:
    """Leave out the methods that the time limit cut off, judge the race among the others, and repeat all or none."""
    narrowed = Race(plan, store).narrowed()
    if unfinished := _unfinished(narrowed.without_repeats(), store):
        reason = "The time limit came before it had finished. Give it more time."
        return _finished_part(plan.without(dict.fromkeys(unfinished, reason)), store)
    if _unfinished(narrowed, store):
        plan.warn("To keep to the time limit, the cross-validation was not repeated.")
        return Race(plan.without_repeats(), store).narrowed()
    return narrowed


def _unfinished(plan: ComparisonPlan, store: Store) -> list[str]:
    entries = [pair for unit in plan.units() for pair in zip(unit.work.tasks, unit.keys, strict=True)]
    return [task.method for task, key in entries if key not in store]
