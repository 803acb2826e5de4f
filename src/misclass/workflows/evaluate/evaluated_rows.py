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
from misclass.workflows.evaluate.stages import LOGGED, REPLAY, TAKEN
from misclass.workflows.evaluate.taken_actions import ledger_as_taken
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
    audited : Audited
        For the sample.
    reopened_gap : ReopenedGap or None
        Given if the rows lack outcomes in which a hard rule forbids today's action.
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
    audited: Audited
    reopened_gap: ReopenedGap | None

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
        return ledger_as_taken(self.case)

    def cost(self, stage: str, period: int | None = None) -> Estimate:
        """Estimate what the `REPLAY` or the actions `TAKEN` cost per row, from the rows with an outcome."""
        rows = self.case.is_labelled if period is None else self.case.is_labelled & (self.lines[PERIOD] == period)
        ledger, answers = self.case.seen(rows), self.chosen[rows]
        if stage == TAKEN:
            ledger, answers = self.as_taken.take(rows), np.zeros_like(answers)
        if period is not None and self.groups is None:  # a period has too few stretches of time to resample
            ledger = replace(ledger, blocks=ledger.rows)
        return moved(ledger.cost(answers), self.correction(stage, lambda totals: totals.in_period(period)))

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


def moved(estimate: Estimate, by: float) -> Estimate:
    """Add to an estimate and to the ends of its interval."""
    return Estimate(*(end + by for end in estimate))
