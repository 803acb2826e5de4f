"""What the winner would save if one limit or one cost were different. No model is fitted again."""

from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from misclass._utils.arrays import Array
from misclass.decision.choosing import Rule
from misclass.decision.costs.describe import CellIndex
from misclass.decision.limits import Limit, with_rate
from misclass.decision.policy import Policy
from misclass.stats.intervals import Estimate
from misclass.workflows.case import Case
from misclass.workflows.compare.plan import CONSTANT
from misclass.workflows.compare.replay import Replay, Scenario, deciding_rule
from misclass.workflows.compare.savings import Savings
from misclass.workflows.compare.validation import CrossValidation

LIMIT_FACTORS = (0.5, 2.0, None)  # None lifts the limit
COST_FACTORS = (0.7, 1.3)
_MOST_COSTS = 100  # all those of ten classes; 26 classes have 650, which would take minutes
_COSTS_WHEN_LATE = 6  # are changed although the time limit has passed


class WhatIf(NamedTuple):
    """A limit or a cost times a factor, and the saving per row then. That is None if the limits cannot hold."""

    subject: Limit | CellIndex
    factor: float | None
    saving: Estimate | None


class Room(NamedTuple):
    """What one more row or one more unit of budget saves, on average up to twice a limit; None if none is used."""

    limit: Limit
    worth: Estimate | None


@dataclass(frozen=True)
class WhatIfs:
    """The winner's saving under each change, always against the rival of the stated saving.

    Attributes
    ----------
    limits : list of WhatIf
        Each limit at each of the `LIMIT_FACTORS`.
    costs : list of WhatIf
        Each cost that is not 0 at each of the `COST_FACTORS`, those with most money at stake first.
    rooms : list of Room
        One for each limit.
    n_unchanged_costs : int
        The costs that were left out, because there are too many or the time is up.
    needs_refit : bool
        Whether some rows keep their answers under other costs, because their method was trained on the stated ones.
    """

    limits: list[WhatIf]
    costs: list[WhatIf]
    rooms: list[Room]
    n_unchanged_costs: int
    needs_refit: bool

    @classmethod
    def of(cls, validation: CrossValidation, savings: Savings, policy: Policy) -> Self:
        """Decide the judged rows again for each change, and read the savings from their ledger."""
        case, rows = validation.case, _JudgedRows(validation, savings, policy)
        limits, rooms = [], []
        for index, limit in enumerate(case.limits):
            limits += [WhatIf(limit, by, rows.saving(_scale_limit(case, index, by))) for by in LIMIT_FACTORS]
            rooms.append(Room(limit, rows.worth_of_room(index)))

        cells, costs = _rank_costs(validation), []
        for rank, cell in enumerate(cells[:_MOST_COSTS]):
            if rank >= _COSTS_WHEN_LATE and validation.plan.deadline.seconds_left <= 0:
                break
            costs += [WhatIf(cell, by, rows.saving(_scale_cost(case, cell, by))) for by in COST_FACTORS]
        return cls(limits, costs, rooms, len(cells) - len(costs) // len(COST_FACTORS), rows.needs_refit)


class _JudgedRows:
    """The rows behind the stated saving. Each is decided again by the method that answered it there."""

    def __init__(self, validation: CrossValidation, savings: Savings, policy: Policy) -> None:
        self._case, self._ledger, self._unseen_loss = validation.case, validation.judged, savings.unseen_loss
        self._rival_answers = validation.judged_answers(savings.rival)
        probabilities, answers = validation.of_choices("probabilities"), validation.judged_answers()
        self._stated_answers = answers
        self._parts = [
            (rows, Replay.of(validation, policy, name, self._ledger.take(rows), probabilities[rows], answers[rows]))
            for name, rows in _pool_alike_methods(validation)
        ]
        self.needs_refit = any(replay.needs_refit for _, replay in self._parts)

    @cached_property
    def _unchanged_answers(self) -> Array | None:
        return self._decide(Scenario(self._case, self._case.table, self._case.limits))

    def _pricing_gap(self, scenario: Scenario, answers: Array) -> float:
        """Give what the rows cost more when they are decided again with nothing changed.

        Each fold found the prices of its limits and requirements on other rows. That gap would drown the effect of a
        small change. It is gone only where other limits free the `answers` of every price.
        """
        if (unchanged := self._unchanged_answers) is None:
            return 0.0
        if scenario.table is self._case.table and not np.array_equal(answers, unchanged) and self._are_free(answers):
            return 0.0
        return self._ledger.mean(unchanged) - self._ledger.mean(self._stated_answers)

    def _are_free(self, answers: Array) -> bool:
        """Tell whether these are the answers that no limit and no requirement binds."""
        unlimited = Scenario(self._case, self._case.table, ())
        for rows, replay in self._parts:
            policy = replace(replay.policy, requirements=(), requirement_prices=None)
            free = replace(replay, policy=policy).decide(unlimited)
            if free is None or not np.array_equal(free, answers[rows]):
                return False
        return True

    def saving(self, scenario: Scenario) -> Estimate | None:
        """Estimate the saving per row of the table as it was given."""
        if (answers := self._decide(scenario)) is None:
            return None
        gap = self._pricing_gap(scenario, answers)
        saving = scenario.reprice(self._ledger).saving(answers, self._rival_answers)
        value, low, high = ((end + gap) * self._case.open_share for end in saving)
        return Estimate(value, low - self._unseen_loss, high)

    def worth_of_room(self, index: int) -> Estimate | None:
        """Divide what doubling a limit saves by how much more of it is then used."""
        case, ledger = self._case, self._ledger
        now, doubled = (self._decide(_scale_limit(case, index, factor)) for factor in (1, 2))
        if now is None or doubled is None:
            return None
        use = ledger.with_figures(case.use_of(case.limits[index])[ledger.rows])
        more = use.mean(doubled) - use.mean(now)
        return ledger.saving(doubled, now).times(1 / more) if more > 0 else None

    def _decide(self, scenario: Scenario) -> Array | None:
        answers = np.empty(len(self._ledger.rows), int)
        for rows, replay in self._parts:
            if (of_part := replay.decide(scenario)) is None:
                return None
            answers[rows] = of_part
        return answers


def _pool_alike_methods(validation: CrossValidation) -> list[tuple[str, Array]]:
    """Mark the judged rows of the methods that decide alike, and so share their prices. Name one of those methods."""
    if validation.winner == CONSTANT:
        return [(CONSTANT, np.ones(len(validation.judged.rows), bool))]
    alike: dict[tuple[Rule, Rule], list[str]] = defaultdict(list)
    for name in validation.choices.values():
        alike[validation.rule(name), deciding_rule(validation, name)].append(name)
    sizes = [len(validation.plan.splits.outer[fold].test) for fold in validation.choices]
    chosen = list(validation.choices.values())
    return [(names[0], np.repeat(np.isin(chosen, names), sizes)) for names in alike.values()]


def _rank_costs(validation: CrossValidation) -> list[CellIndex]:
    """List the costs that are not 0, by the money that the answers pay under them, and then by their size."""
    case, paid = validation.case, validation.judged.confusion(validation.judged_answers()).money
    cells = [CellIndex(*cell) for cell in np.argwhere(case.table.any(axis=0)).tolist()]
    return sorted(cells, key=lambda cell: (-abs(paid[cell]), -abs(case.mean_costs[cell])))


def _scale_limit(case: Case, index: int, factor: float | None) -> Scenario:
    limit = case.limits[index]
    scaled = [] if factor is None else [with_rate(limit, factor * (limit.rate or 0))]
    return Scenario(case, case.table, (*case.limits[:index], *scaled, *case.limits[index + 1 :]))


def _scale_cost(case: Case, cell: CellIndex, factor: float) -> Scenario:
    table = case.table.copy()
    table[:, cell.actual, cell.action] *= factor
    return Scenario(case, table, case.limits)
