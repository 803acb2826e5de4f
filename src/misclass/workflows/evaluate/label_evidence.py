"""What the evaluated rows' labels can show, and whether the classes' shares have changed."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri as normal_quantile

from misclass._utils.arrays import Array
from misclass.data.checks.hidden_outcomes import actions_that_hide
from misclass.decision.action_log import MOST_UNTRIED
from misclass.stats.significance import LEVEL
from misclass.workflows.evaluate.evaluated_rows import EvaluatedRows
from misclass.workflows.evaluate.labels import LabelGap, find_label_gap
from misclass.workflows.evaluate.stages import LOGGED, PLANNED, REPLAY, TAKEN
from misclass.workflows.evaluate.totals import ACTUAL, CURRENT, PERIOD

_SHIFT_STRETCH = 1.5  # on a 95% margin, which gives about three standard errors
_SURELY_SOME = 5  # labels of the commonest class that are expected, of which none turning up is no chance
_LEAST_SHIFT = 0.1  # of the share that the model assumes


class OutcomeShift(NamedTuple):
    """A class whose share differs from the one that the model assumes."""

    label: int
    share: float
    assumed: float


class LabelEvidence:
    """The labels of some evaluated rows.

    Attributes
    ----------
    n_rows : int
        How many rows have one.
    reopened_gap : ReopenedGap or None
        Given if they cannot show what the model costs where a hard rule forbids today's action.
    """

    def __init__(self, rows: EvaluatedRows) -> None:
        self._rows = rows
        self.n_rows = rows.totals.labelled().n_rows
        is_explored = rows.reopened_gap and rows.reopened_gap.n_labelled and rows.case.seen_weight is not None
        self.reopened_gap = None if is_explored else rows.reopened_gap

    @property
    def stand_for_all(self) -> bool:
        """Whether the rows with a label can stand for those without."""
        return bool(self.n_rows) and not (self.gap or self.reopened_gap) and self.lone_class is None

    @property
    def show_the_models_cost(self) -> bool:
        """Whether they also show what the model's own answers do."""
        return self.stand_for_all and self.untried_share <= MOST_UNTRIED

    @cached_property
    def untried_share(self) -> float:
        """The share of the labelled rows on which the log does not show what the model's answer does."""
        case = self._rows.case
        return case.seen().untried_share(self._rows.chosen[case.is_labelled]) if self.n_rows else 0.0

    @cached_property
    def gap(self) -> LabelGap | None:
        """The action on which having a label depends. Either the model's or today's may be the one that was taken."""
        if self._rows.case.seen_weight is not None:  # the explored rows make up for it
            return None
        return self._find_gap(self._rows.is_blind)

    def _find_gap(self, tested: Array) -> LabelGap | None:
        lines, totals = self._rows.lines.take(tested), self._rows.totals
        groups = None if self._rows.groups is None else self._rows.groups[tested]
        for kind in (TAKEN, REPLAY, CURRENT):
            if kind in lines and (gap := find_label_gap(lines[ACTUAL] >= 0, lines[kind], lines[PERIOD], groups)):
                sides = totals.take(totals[kind] == gap.action), totals.take(totals[kind] != gap.action)
                return LabelGap(gap.action, *(side.labelled().n_rows / side.n_rows for side in sides))
        return None

    @cached_property
    def hiding_actions(self) -> list[int] | None:
        """The actions taken without whose rows the labels stand for all. None if there are no such."""
        rows = self._rows
        if self.stand_for_all:
            return []
        if TAKEN not in rows.lines or not self.gap or rows.case.log is not None or self.lone_class is not None:
            return None
        hiding = actions_that_hide(rows.lines[TAKEN][rows.is_blind], rows.case.is_labelled[rows.is_blind])
        return None if self._find_gap(rows.is_blind & ~np.isin(rows.lines[TAKEN], hiding)) else hiding

    @cached_property
    def lone_class(self) -> int | None:
        """The one class that has labels, if it is a rare one and other rows have none: only frauds were recorded."""
        return None if self.n_rows == self._rows.totals.n_rows else self._find_lone_class(self.class_shares)

    @cached_property
    def lone_class_in_gap(self) -> int | None:
        """The same among the rows of the gap's action, as when the frauds and the reviewed rows were recorded."""
        if self.gap is None:
            return None
        labelled = self._rows.totals.labelled()
        labelled = labelled.take(labelled[TAKEN if TAKEN in labelled else REPLAY] == self.gap.action)
        if labelled.n_rows * self.assumed_shares.max() < _SURELY_SOME:
            return None
        return self._find_lone_class(labelled.shares(ACTUAL, len(self._rows.case.classes)))

    def _find_lone_class(self, shares: Array) -> int | None:
        present = np.flatnonzero(shares)
        return int(present[0]) if len(present) == 1 and present[0] != self.assumed_shares.argmax() else None

    @cached_property
    def overrides_hide_much(self) -> bool:
        """Whether overrides undid most of the exploring, or hid the outcomes that stand for over 5% of the rows."""
        rows, totals = self._rows, self._rows.totals
        if (stands_for := rows.case.data.stands_for) is not None:
            return bool(np.average(rows.is_lost, weights=rows.case.weight * stands_for) > MOST_UNTRIED)
        if self.gap is None or not rows.is_log:
            return False
        explored = totals.take((totals[PLANNED] == self.gap.action) & (totals[LOGGED] != self.gap.action))
        return bool(explored.n_rows) and explored.share(explored[TAKEN] == self.gap.action) > 1 / 2

    @cached_property
    def class_shares(self) -> Array:
        """Each class's share of the rows that have a label."""
        case = self._rows.case
        if case.seen_weight is not None:
            return case.class_shares
        return self._rows.totals.labelled().shares(ACTUAL, len(case.classes))

    @property
    def assumed_shares(self) -> Array:
        """The classes' shares as the model takes them to be."""
        model = self._rows.model
        return model.priors_ if model.base_rates_ is None else model.base_rates_

    @property
    def cover_promised_rows(self) -> bool:
        """Whether the hard rules hide so few outcomes that the cost is of the rows that the promise was made for."""
        return self._rows.case.barred_share <= MOST_UNTRIED

    @cached_property
    def shift(self) -> OutcomeShift | None:
        """The class whose share has changed most clearly, if that is beyond chance and by more than a tenth."""
        case, training = self._rows.case, self._rows.model.distributions_.training
        if not self.show_the_models_cost or not training.size or not self.cover_promised_rows:
            return None
        if case.log is not None:  # other actions, other outcomes
            return None
        assumed = self.assumed_shares
        rises = self.class_shares[: len(assumed)] - assumed
        errors_then = np.sqrt(assumed * (1 - assumed) / (training.n_groups or training.size))
        label = int((rises / errors_then).argmax())
        if len(assumed) == 2:  # the rarer class is the one that people speak of, whether it rises or falls
            label = int(assumed.argmin())

        is_of_class = np.eye(len(case.classes))[None]
        share = case.seen().with_table(is_of_class).cost(np.full(case.is_labelled.sum(), label))
        margin_now = share.value - share.low if rises[label] > 0 else share.high - share.value
        margin = _SHIFT_STRETCH * np.hypot(margin_now, -normal_quantile(LEVEL / 2) * errors_then[label])
        has_shifted = abs(rises[label]) > max(margin, _LEAST_SHIFT * assumed[label])
        return OutcomeShift(label, float(self.class_shares[label]), float(assumed[label])) if has_shifted else None
