"""What a model's answers to new rows show, and the verdict that follows."""

from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np
from scipy.special import ndtri as normal_quantile

from misclass.arrays import Array
from misclass.costs import arithmetic
from misclass.costs.limits import Limit
from misclass.errors import MisclassError
from misclass.methods.base import CostClassifier
from misclass.monitoring.answers import Answers
from misclass.monitoring.drift import Drift, measure_drift
from misclass.monitoring.intake import Intake
from misclass.monitoring.labels import LabelGap, label_gap
from misclass.names import NOT_FOUND, positions
from misclass.stats.intervals import Estimate, blocks_of
from misclass.stats.significance import LEVEL

Verdict = Literal["keep", "retrain", "unknown"]
TOLERANCE = 0.1  # of the promise; an excess within it is not worth a new model


class Rival(NamedTuple):
    """What the model must not cost more than: today's decisions, or one `action` for all rows."""

    action: int | None
    cost: float
    saving: Estimate  # of the model against it
    wins: bool  # it is significantly cheaper


class Period(NamedTuple):
    """The rows of one period. `cost` is of those that have a label, and `expected_cost` of all."""

    name: str
    rows: int
    labelled_rows: int
    cost: Estimate | None
    expected_cost: float


def is_loss(saving: Estimate, n_rivals: int) -> bool:
    """Say whether a saving is significantly below 0, with a margin that allows, by Bonferroni, for so many rivals."""
    stretch = normal_quantile(LEVEL / 2 / n_rivals) / normal_quantile(LEVEL / 2)
    return bool(saving.value + stretch * (saving.high - saving.value) < 0)


def exceeds(cost: Estimate, promised: Estimate) -> bool:
    """Say whether a cost is significantly and more than a tenth above a promise, which is an estimate too.

    The two come from different rows, so the margins on their facing sides add in squares.
    """
    margin = np.hypot(cost.value - cost.low, promised.high - promised.value)
    return bool(cost.value - promised.value > max(margin, TOLERANCE * abs(promised.value)))


class Evidence:
    """A model on rows that are new to it.

    Attributes
    ----------
    model : classifier
        Fitted.
    intake : Intake
        The rows.
    answers : Answers
        The model's, under the costs of the evaluation.
    has_own_costs : bool
        Whether those are the costs that the model was fitted with.
    """

    def __init__(self, model: CostClassifier, intake: Intake) -> None:
        self.model = model
        self.intake = intake
        self.answers = Answers.of(model, intake, intake.costs)
        self.has_own_costs = intake.costs == model.costs_

        self._groups = blocks_of(intake.groups, None)
        self._blocks = self._groups
        if self._blocks is None and intake.times is not None:
            self._blocks = intake.times.blocks()
        self._periods = None if intake.times is None else intake.times.periods()

    @cached_property
    def verdict(self) -> Verdict:
        """Whether to keep the model."""
        if self.cost is None:
            return "unknown"
        return "retrain" if self.breaks_promise or any(rival.wins for rival in self.rivals.values()) else "keep"

    # The labels

    @cached_property
    def label_gap(self) -> LabelGap | None:
        """The action on which having a label depends. Either the model's or today's may be the one that was taken."""
        periods = None if self._periods is None else self._periods.numbers
        for actions in (self.answers.chosen, self.intake.current):
            gap = None if actions is None else label_gap(self.intake.is_labelled, actions, periods, self._groups)
            if gap:
                return gap
        return None

    @cached_property
    def lone_class(self) -> int | None:
        """The class of all labels, where others are missing and it is not the usual one: frauds, and no all-clears."""
        present = np.flatnonzero(self.intake.class_shares)
        if self.intake.is_labelled.all() or len(present) != 1:
            return None
        usual_shares = self.model.priors_ if self.model.base_rates_ is None else self.model.base_rates_
        return None if present[0] == usual_shares.argmax() else int(present[0])

    # The cost

    @cached_property
    def cost_of_labelled(self) -> Estimate | None:
        """What the answers to the rows that have a label cost."""
        labelled = self.intake.is_labelled
        return self.answers.paid(labelled, self._blocks) if labelled.any() else None

    @property
    def cost(self) -> Estimate | None:
        """The cost per row, if the rows that have a label can stand for all."""
        return self.cost_of_labelled if self.label_gap is None and self.lone_class is None else None

    @cached_property
    def expected_cost(self) -> Estimate:
        """The model's own estimate for all the rows. Its interval knows nothing of wrong probabilities."""
        return self.answers.mean(self.answers.expected_costs, self._blocks)

    @cached_property
    def periods(self) -> list[Period]:
        """The costs in each period; none without times."""
        if self._periods is None:
            return []
        return [self._period(name, self._periods.numbers == number) for number, name in enumerate(self._periods.names)]

    def _period(self, name: str, rows: Array) -> Period:
        labelled = rows & self.intake.is_labelled
        cost = self.answers.paid(labelled, self._groups) if self.cost and labelled.any() else None
        return Period(name, int(rows.sum()), int(labelled.sum()), cost, self.answers.expected(rows))

    # The promise

    @property
    def promised(self) -> Estimate | None:
        """What the comparison said that the model would cost, under its own costs."""
        promise = self.model.promise_
        return None if promise is None else Estimate(promise.cost, promise.low, promise.high)

    @property
    def comparable_promise(self) -> Estimate | None:
        """The promise, if it may stand beside the other figures because it is in the same costs."""
        return self.promised if self.has_own_costs else None

    @cached_property
    def own_answers(self) -> Answers | None:
        """The answers under the model's own costs, unless the rows lack a column or have a class beyond those."""
        if self.has_own_costs:
            return self.answers
        try:
            return Answers.of(self.model, self.intake, self.model.costs_)
        except MisclassError:
            return None

    @cached_property
    def cost_as_promised(self) -> Estimate | None:
        """The cost per row under the costs that the promise was made in, if there is one to check."""
        if self.promised is None or self.cost is None or self.own_answers is None:
            return None
        return self.cost if self.has_own_costs else self.own_answers.paid(self.intake.is_labelled, self._blocks)

    @property
    def breaks_promise(self) -> bool:
        """Whether the cost `exceeds` the promise."""
        return bool(self.cost_as_promised and self.promised and exceeds(self.cost_as_promised, self.promised))

    @property
    def expects_more(self) -> bool:
        """Whether the model expects these rows to cost clearly more than it expected of those it was compared on."""
        promise = self.model.promise_
        if promise is None or not self.has_own_costs:
            return False
        # The margin of the cost paid then serves for the cost expected then, which varies less.
        expected_then = np.array([promise.cost, promise.low, promise.high]) - promise.cost + promise.expected_cost
        return exceeds(self.expected_cost, Estimate(*expected_then))

    # The rivals

    @cached_property
    def rivals(self) -> dict[str, Rival]:
        """Today's decisions as `current` if they are known, and the cheapest single answer as `constant`."""
        if self.cost is None:
            return {}
        labelled = self.intake.is_labelled
        ledger = self.answers.ledger(labelled, self._blocks)

        constant_costs = self._constant_costs()
        n_rivals = len(constant_costs) + (self.intake.current is not None)

        def rival(action: int | None, answers: Array) -> Rival:
            saving = ledger.saving(self.answers.chosen[labelled], answers)
            return Rival(action, ledger.cost(answers).value, saving, is_loss(saving, n_rivals))

        rivals = {}
        if self.intake.current is not None:
            rivals["current"] = rival(None, self.intake.current[labelled])
        if constant_costs:
            cheapest = min(constant_costs, key=constant_costs.__getitem__)
            rivals["constant"] = rival(cheapest, np.full(labelled.sum(), cheapest))
        return rivals

    def _constant_costs(self) -> dict[int, float]:
        """Give what each action would have cost for all the labelled rows, where the limits allow that."""
        labelled = np.flatnonzero(self.intake.is_labelled)
        costs = arithmetic.given_class(arithmetic.of_rows(self.answers.table, labelled), self.intake.actual[labelled])
        totals = dict(enumerate(self.intake.weight[labelled] @ costs))
        for limit, action in self._limited_actions():
            use_by_all = np.average(limit.use(self.intake.query.frame), weights=self.intake.weight)
            if use_by_all > (limit.rate or 0):
                totals.pop(action, None)
        return totals

    # What needs no labels

    @cached_property
    def drift(self) -> list[Drift]:
        """How far each column has moved; nothing if the model does not know its training rows' distributions."""
        if self.model.distributions_ is None:
            return []
        intake = self.intake
        return measure_drift(self.model.distributions_, self.model.encoder_, intake.query, intake.weight, intake.groups)

    @property
    def drifted(self) -> list[Drift]:
        """The columns that have moved beyond chance."""
        return [drift for drift in self.drift if drift.is_beyond_chance]

    @cached_property
    def limit_use(self) -> list[tuple[Limit, Estimate]]:
        """Give each of the model's limits with how much of it the answers use, per row."""
        return [(limit, self._use(limit, action)) for limit, action in self._limited_actions()]

    def _limited_actions(self) -> list[tuple[Limit, int]]:
        limits = self.answers.policy.limits
        actions = positions([limit.action for limit in limits], self.answers.actions)
        return [(limit, action) for limit, action in zip(limits, actions, strict=True) if action != NOT_FOUND]

    def _use(self, limit: Limit, action: int) -> Estimate:
        is_limited = np.arange(len(self.answers.actions)) == action
        return self.answers.mean(np.outer(limit.use(self.intake.query.frame), is_limited), self._blocks)
