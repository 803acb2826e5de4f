"""Whether a model costs what its comparison promised."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from misclass.stats.intervals import Estimate
from misclass.workflows.case import Case
from misclass.workflows.evaluate.evaluated_rows import EvaluatedRows, by_class, moved
from misclass.workflows.evaluate.label_evidence import LabelEvidence
from misclass.workflows.evaluate.totals import AS_PROMISED

TOLERANCE = 0.1  # of the promise; an excess within it is not worth a new model
_FAR_ABOVE = 0.5  # of the promise, for the cost paid; twice as much for the top of its interval
_SHARE_OF_SAVING = 0.25  # that stands in for a promise near 0, beside which any mistake is far above


def exceeds(cost: Estimate, promised: Estimate) -> bool:
    """Say whether a cost is significantly and more than a tenth above a promise, which is an estimate too.

    The two come from different rows, so the margins on their facing sides add in squares.
    """
    margin = np.hypot(cost.value - cost.low, promised.high - promised.value)
    return bool(cost.value - promised.value > max(margin, TOLERANCE * abs(promised.value)))


class PromiseCheck:
    """A model's promise, and what its own answers cost now.

    Attributes
    ----------
    promised : Estimate or None
        What the comparison said that the model would cost, under its own costs.
    has_own_costs : bool
        Whether those are the costs of the evaluation.
    """

    def __init__(self, rows: EvaluatedRows, labels: LabelEvidence, model_cost: Estimate | None) -> None:
        self._rows = rows
        self._labels = labels
        self._model_cost = model_cost
        promise = rows.model.promise_
        self.promised = None if promise is None else Estimate(promise.cost, promise.low, promise.high)
        self.has_own_costs = rows.case.costs == rows.model.costs_

    @property
    def comparable(self) -> Estimate | None:
        """The promise, if it may stand beside the other figures because it is in the same costs, and of such rows."""
        return self.promised if self.has_own_costs and self._labels.cover_promised_rows else None

    @cached_property
    def own_case(self) -> Case | None:
        """The rows under the model's own costs, unless they lack a column or have a class beyond those."""
        case, own_costs = self._rows.case, self._rows.model.costs_
        if self.has_own_costs:
            return case
        if AS_PROMISED not in self._rows.lines or (case.log is not None and case.costs.actions != own_costs.actions):
            return None
        return replace(case, costs=own_costs)

    @cached_property
    def cost(self) -> Estimate | None:
        """The cost per row under the costs that the promise was made in, if there is one to check."""
        if not (self.promised and self._model_cost and self.own_case and self._labels.cover_promised_rows):
            return None
        if self.has_own_costs:
            return self._model_cost
        case, answers = self.own_case, self._rows.lines[AS_PROMISED]
        cost = moved(case.seen().cost(answers[case.is_labelled]), self._rows.correction(AS_PROMISED))
        return self._rows.allow_for_lost_rows(cost, by_class(case.table, answers))

    @property
    def is_broken(self) -> bool:
        """Whether the cost `exceeds` the promise."""
        return bool(self.cost and self.promised and exceeds(self.cost, self.promised))

    @property
    def looks_exceeded(self) -> bool:
        """Whether the cost is more than a tenth above the promise, be that by chance or not."""
        cost, promised = self.cost, self.promised
        return bool(cost and promised and cost.value - promised.value > TOLERANCE * abs(promised.value))

    @cached_property
    def may_be_broken(self) -> bool:
        """Whether the rows leave room for a cost far above the promise, although they do not prove it."""
        cost, promised = self.cost, self.promised
        if cost is None or promised is None or self.own_case is None:
            return False
        if self._labels.shift and self.looks_exceeded:  # then it has a cause other than chance
            return True

        ledger = self.own_case.seen()
        constant_cost = np.average(ledger.costs, axis=0, weights=ledger.weight).min()
        far = _FAR_ABOVE * max(abs(promised.value), _SHARE_OF_SAVING * (constant_cost - promised.value))
        return bool(cost.value - promised.value > far or cost.high - promised.value > 2 * far)

    @property
    def expected_then(self) -> Estimate | None:
        """What the model expected of its comparison's rows, if that is in the same costs.

        The margins are those of the cost paid then, which varies more.
        """
        promise = self._rows.model.promise_
        if promise is None or self.promised is None or not self.has_own_costs:
            return None
        return moved(self.promised, promise.expected_cost - promise.cost)
