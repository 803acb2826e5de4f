"""A table's rows after they went through the model: exact totals, and a sample that gives them their intervals."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from misclass._utils.arrays import Array
from misclass.decision.ledger import Ledger
from misclass.decision.policy import Policy
from misclass.estimators.base import CostClassifier
from misclass.estimators.query import Query
from misclass.stats.intervals import Estimate, blocks_of
from misclass.workflows.audit.columns import Audited
from misclass.workflows.case import Case
from misclass.workflows.evaluate.labels import ReopenedGap
from misclass.workflows.evaluate.periods import cut_into_blocks
from misclass.workflows.evaluate.stages import LOGGED, REPLAY, TAKEN
from misclass.workflows.evaluate.taken_actions import find_drawn_stage, ledger_as_taken
from misclass.workflows.evaluate.totals import AS_PROMISED, PERIOD, Totals


@dataclass(frozen=True, eq=False)
class EvaluatedRows:
    """All that an evaluation's figures are read from.

    Attributes
    ----------
    model : classifier
        Fitted.
    policy : Policy
        What chose its answers.
    keeps_own : list of str
        What the model was given but cannot decide by without a refit: costs, base rates or both.
    totals : Totals
        Of the whole table.
    case : Case
        The sample, under the costs of the evaluation. Unless the table is long, that is all of it.
    query : Query
        The same rows, encoded.
    lines : Totals
        A line for each of them, which has its actions.
    is_blind : ndarray of bool
        Those of them that were drawn whatever their outcomes.
    period_names : list of str
        Empty without times.
    are_new : bool
        False if the model was trained on all of the table.
    may_be_young : bool
        Whether there is a sign that some outcomes are not final.
    audited : Audited
        For the sample.
    reopened_gap : ReopenedGap or None
        Given if the rows lack outcomes in which a hard rule forbids today's action.
    has_times_of_log : bool
        Whether the times are those at which a log recorded the decisions.
    """

    model: CostClassifier
    policy: Policy
    keeps_own: list[str]
    totals: Totals
    case: Case
    query: Query
    lines: Totals
    is_blind: Array
    period_names: list[str]
    are_new: bool
    may_be_young: bool
    audited: Audited
    reopened_gap: ReopenedGap | None
    has_times_of_log: bool

    @property
    def is_sampled(self) -> bool:
        """Whether the sample is less than the table."""
        return len(self.case.actual) < self.totals.n_rows

    @property
    def is_log(self) -> bool:
        """Whether the rows come from a decision log."""
        return LOGGED in self.totals

    @property
    def chosen(self) -> Array:
        """The model's answer to each row of the sample."""
        return self.lines[REPLAY]

    @cached_property
    def groups(self) -> Array | None:
        """Each sampled row's group, if any rows share one."""
        return blocks_of(self.case.data.groups, None)

    @cached_property
    def as_taken(self) -> Ledger:
        """The sample's ledger whose one answer, 0, is whatever was done."""
        return ledger_as_taken(self.case, self.lines[find_drawn_stage(self.lines)])

    def in_period(self, period: int | range | None) -> Array:
        """Mark the sampled rows of a period or of several, or with None all."""
        return np.ones(len(self.chosen), bool) if period is None else np.isin(self.lines[PERIOD], period)

    def cost(self, stage: str, period: int | range | None = None) -> Estimate:
        """Estimate what the `REPLAY` or the actions `TAKEN` cost per row, from the rows with an outcome."""
        rows, time = self.case.is_labelled & self.in_period(period), self.case.data.time
        ledger, table, answers = self.case.seen(rows), self.case.table, self.chosen
        if stage == TAKEN:
            ledger, table, answers = self.as_taken.take(rows), self.as_taken.table, np.zeros_like(answers)
        if period is not None and self.groups is None and time is not None:
            blocks = cut_into_blocks(time[rows])  # of the table's own, a period has too few to resample
            ledger = replace(ledger, blocks=ledger.rows if blocks is None else blocks)
        cost = moved(ledger.cost(answers[rows]), self.correction(stage, lambda totals: totals.in_period(period)))
        return self.allow_for_lost_rows(cost, by_class(table, answers), period)

    @cached_property
    def is_lost(self) -> Array:
        """Mark the sampled rows of an explored log that would have shown their outcome, but for an override."""
        case, stands_for = self.case, self.case.data.stands_for
        if stands_for is None or not self.is_log:
            return np.zeros(len(self.chosen), bool)
        return (stands_for > 0) & ~case.is_labelled & np.isin(case.taken, self.lines[LOGGED][stands_for == 0])

    def allow_for_lost_rows(self, estimate: Estimate, values: Array, period: int | range | None = None) -> Estimate:
        """Widen the interval of a mean of `values[row, class]`, so that the lost rows may be of any class.

        People override for reasons that the table may not hold. These are Manski's bounds, which assume nothing.
        """
        rows = self.in_period(period)
        is_lost, stands_for = self.is_lost & rows, self.case.data.stands_for
        if stands_for is None or not is_lost.any():
            return estimate
        weight = self.case.weight * stands_for
        shares, is_seen = weight / weight[rows].sum(), self.case.is_labelled & rows
        seen = values[is_seen, self.case.actual[is_seen]]
        of_rest = np.average(seen, weights=weight[is_seen]) * (1 - shares[is_lost].sum())
        least, most = (of_rest + shares[is_lost] @ end(values[is_lost], axis=1) for end in (np.min, np.max))
        value, low, high = estimate
        return Estimate(value, float(low + min(least - value, 0)), float(high + max(most - value, 0)))

    def correction(self, figure: str, select: Callable[[Totals], Totals] = lambda totals: totals) -> float:
        """Give what makes the sample's mean of a cost that of the table, among the selected rows with an outcome.

        Where explored rows stand for others, the totals have nothing to add. With uplift they know only what was paid,
        so all other costs move with that.
        """
        if not self.is_sampled or self.case.seen_weight is not None or figure not in self.totals.sums:
            return 0.0
        if self.case.log is not None:
            if figure == AS_PROMISED:
                return 0.0
            figure = TAKEN
        return select(self.totals).labelled().mean(figure) - select(self.lines).labelled().mean(figure)

    def centred(self, estimate: Estimate, exact: float) -> Estimate:
        """Move the sample's estimate to the value that the totals give."""
        return moved(estimate, exact - estimate.value) if self.is_sampled else estimate


def by_class(table: Array, answers: Array) -> Array:
    """Give, as `[row, class]`, what each answer costs by a table of `[row, class, action]`."""
    return np.broadcast_to(table, (len(answers), *table.shape[1:]))[np.arange(len(answers)), :, answers]


def moved(estimate: Estimate, by: float) -> Estimate:
    """Add to an estimate and to the ends of its interval."""
    return Estimate(*(end + by for end in estimate))
