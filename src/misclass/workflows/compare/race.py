"""The race of the methods: no more work is spent on one that its folds show cannot win.

A fold's winner must be chosen without that fold's rows, or `winner_cost` would flatter it. Taking a method out is a
part of that choice. So a method is beaten only if the other folds show it too, even without the one that speaks most
against it.
"""

from collections.abc import Callable
from dataclasses import replace
from itertools import takewhile
from typing import NamedTuple

import numpy as np

from misclass._utils.arrays import Array
from misclass._utils.spelling import option
from misclass.decision.arithmetic import unit_free
from misclass.decision.costs.describe import amount
from misclass.runner.pools import Pool
from misclass.runner.results import Store
from misclass.runner.scheduler import Spread, run
from misclass.runner.units import Unit, cells
from misclass.workflows.compare.plan import CONSTANT, FAVOURITE, FOLDS_BEFORE_A_DROP, ComparisonPlan


class _Fold(NamedTuple):
    """A method's result on one fold."""

    answers: Array
    money: float  # what they cost in all, at the rows' weights


class Race:
    """Narrows a plan by the results of its first repeat.

    Each decision waits for all the results that it reads, and reads no others. So none depends on the order of the
    work, or on what else the store holds.

    Parameters
    ----------
    plan : ComparisonPlan
        With all the work that may be needed.
    store : Store
        Of the results so far.
    """

    def __init__(self, plan: ComparisonPlan, store: Store) -> None:
        self._plan = plan
        self._store = store
        self._n_folds = plan.splits.n_folds
        self._tests = [split.test for split in plan.splits.outer[: self._n_folds]]
        entries = cells(plan.without_repeats().units())
        self._keys = {cell.method: [entry.key for entry in of_method] for cell, of_method in entries.items()}
        self._folds: dict[str, list[_Fold | None]] = {name: [] for name in plan.tasks}  # None for a failure
        self._verdicts: dict[tuple[str, int], bool] = {}

    def run(
        self, spread: Spread | None = None, pool: Pool | None = None, time_is_up: Callable[[], bool] | None = None
    ) -> None:
        """Compute the results that are needed. The arguments are those of the runner's `run`."""
        plan, store = self._plan, self._store
        run(self.units(), store, plan.options, spread, time_is_up=time_is_up, started_pool=pool, replan=self.units)

    def units(self) -> list[Unit]:
        """Give the units that are needed, as far as the results so far can tell."""
        return self.narrowed().units()

    def narrowed(self) -> ComparisonPlan:
        """Give the plan without the work that the results so far have made needless."""
        plan = self._plan
        if not plan.has_race:
            return plan
        self._read_results()
        if not self._have_finished(self._unraced) or not self._able_to_win(self._unraced):
            return plan

        for n_folds in range(FOLDS_BEFORE_A_DROP, self._n_folds):
            plan = self._drop_beaten(plan, n_folds)
        if not self._have_finished(list(plan.tasks)):
            return plan

        if plan.repeats_only_an_upset and self._cheapest(list(plan.tasks), self._n_folds) == FAVOURITE:
            plan = plan.without_repeats()
        if len(plan.splits.outer) > self._n_folds:
            plan = self._drop_beaten(plan, self._n_folds)
        beaten = [name for name in plan.tasks if None in self._folds[name] or self._is_beaten(name, self._n_folds)]
        return replace(plan, beaten=beaten)

    @property
    def _unraced(self) -> list[str]:
        return [name for name in self._plan.tasks if name not in self._plan.raced]

    def _read_results(self) -> None:
        """Add each method's new results, up to the first fold that it has not finished."""
        for name, folds in self._folds.items():
            for key in takewhile(self._store.__contains__, self._keys[name][len(folds) :]):
                result = self._store[key]
                folds.append(None if result.failure else self._priced(result.arrays["answers"], len(folds)))

    def _priced(self, answers: Array, number: int) -> _Fold:
        ledger = self._plan.case.ledger.take(self._tests[number])
        return _Fold(answers, float(ledger.paid(answers) @ ledger.weight))

    def _have_finished(self, names: list[str]) -> bool:
        return all(len(self._folds[name]) == self._n_folds for name in names)

    def _able_to_win(self, names: list[str]) -> list[str]:
        """Leave out those that failed, and a constant that may have ignored the requirements."""
        unable = [CONSTANT] if self._plan.case.requirements else []
        return [name for name in names if name not in unable and None not in self._folds[name]]

    def _first_folds(self, name: str, n_folds: int) -> list[_Fold]:
        """Give those of them that a method has finished without a failure."""
        return [fold for fold in self._folds[name][:n_folds] if fold is not None]

    def _money(self, name: str, n_folds: int) -> Array:
        return np.array([fold.money for fold in self._first_folds(name, n_folds)])

    def _cheapest(self, names: list[str], n_folds: int) -> str:
        names = self._able_to_win(names)
        return names[unit_free(np.array([self._money(name, n_folds).sum() for name in names])).argmin()]

    def _leader(self, n_folds: int) -> str:
        """Give the method to beat. It is one that is sure to stay on the board."""
        return self._cheapest(self._unraced, n_folds)

    def _is_beaten(self, name: str, n_folds: int) -> bool:
        if len(self._first_folds(name, n_folds)) < n_folds:
            return False
        if (name, n_folds) not in self._verdicts:
            self._verdicts[name, n_folds] = self._is_dearer_without_its_worst_fold(name, n_folds)
        return self._verdicts[name, n_folds]

    def _is_dearer_without_its_worst_fold(self, name: str, n_folds: int) -> bool:
        """Test a method against the leader, by the interval that the leaderboard uses."""
        leader = self._leader(n_folds)
        excess = self._money(name, n_folds) - self._money(leader, n_folds)
        kept = np.delete(np.arange(n_folds), excess.argmax())
        if excess[kept].sum() <= 0:
            return False

        def answers_of(method: str) -> Array:
            folds = self._first_folds(method, n_folds)
            return np.concatenate([folds[number].answers for number in kept])

        ledger = self._plan.case.ledger.take(np.concatenate([self._tests[number] for number in kept]))
        return ledger.cross_validated().saving(answers_of(leader), answers_of(name)).low > 0

    def _drop_beaten(self, plan: ComparisonPlan, n_folds: int) -> ComparisonPlan:
        beaten = [name for name in plan.tasks if name in plan.raced and self._is_beaten(name, n_folds)]
        return plan.without({name: self._reason(name, n_folds) for name in beaten})

    def _reason(self, name: str, n_folds: int) -> str:
        leader = self._leader(n_folds)
        weight = self._plan.case.ledger.weight[np.concatenate(self._tests[:n_folds])].sum()
        its_cost, leaders_cost = (amount(self._money(method, n_folds).sum() / weight) for method in (name, leader))
        return (
            f"It was dropped after {n_folds} folds, on which it cost significantly more than {leader}: {its_cost} per "
            f"row against {leaders_cost}. To test it to the end, give {option('methods', 'all')}."
        )
