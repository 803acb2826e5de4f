"""Setting aside the rows that keep today's action, which a model on top of today's rule does not decide."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from misclass._utils.arrays import Array
from misclass._utils.names import find_columns
from misclass._utils.spelling import option_name
from misclass.data.dataset import Dataset
from misclass.decision.todays_rule import OPEN
from misclass.estimators.base import CostClassifier
from misclass.estimators.query import query_for
from misclass.workflows.evaluate.labels import ReopenedGap
from misclass.workflows.evaluate.rows.left_out import LeftOut
from misclass.workflows.reopened_rows import lack_outcomes, reopening_rules

_MOST_TESTED = 200_000  # rows on each side, of the test whether the reopened ones lack outcomes


class Parted(NamedTuple):
    """A batch in two parts.

    Attributes
    ----------
    decided : Dataset
        The rows that the model decides.
    is_reopened : ndarray of bool
        Those of them that it decides only because a hard rule forbids today's action.
    kept : Dataset
        The rows that keep today's action, which is their `baseline`. They have only the audited columns.
    n_decided_before : ndarray of int
        For each of those, how many decided rows come before it in the batch.
    lost_weight : float
        Of the rows in neither part: open ones that lack both an outcome and a role's value.
    """

    decided: Dataset
    is_reopened: Array
    kept: Dataset
    n_decided_before: Array
    lost_weight: float = 0.0


class KeptRows:
    """Parts a table's batches, and counts the rows in which a hard rule forbids today's action."""

    def __init__(self, model: CostClassifier, audited: Sequence[str]) -> None:
        self._model = model
        self._audited = audited
        self._open_rows = np.zeros((2, 2), int)  # by whether they are reopened, and whether they have an outcome
        self._is_reopening = np.zeros(len(model.never_), bool)

    def part(self, data: Dataset, left_out: LeftOut) -> Parted:
        """Take in the next batch."""
        model = self._model
        audited = data.X.iloc[:, find_columns(self._audited, data.X.columns, f"by {option_name('audit')}")]
        if model.todays_rule_ is None:
            none = np.zeros(0, int)
            return Parted(data, np.zeros(len(data), bool), replace(data, X=audited).take(none), none)

        frame = query_for(model, data.X).frame
        actions = model.todays_rule_.kept_actions(frame, model.actions_)
        by_rule = reopening_rules(model.never_, frame, actions, model.actions_)
        is_reopened = np.asarray(by_rule.any(axis=1))
        is_open = is_reopened | (actions == OPEN)
        self._is_reopening |= by_rule.any(axis=0)
        self._open_rows += np.bincount((2 * is_reopened + data.has_outcome)[is_open], minlength=4).reshape(2, 2)

        left_out.add((~is_open).sum(), "they keep today's action")
        is_decided = is_open.copy()
        for values, what in [(data.taken, "an action"), (data.propensity, "a propensity"), (data.time, "a time")]:
            if values is not None:
                is_lacking = is_decided & np.asarray(pd.isna(values))
                left_out.add(is_lacking.sum(), f"they have neither an outcome nor {what}")
                is_decided &= ~is_lacking

        kept = replace(data, X=audited, baseline=pd.Series(model.actions_[actions])).take(~is_open)
        lost_weight = weight_of(data)[is_open & ~is_decided].sum()
        return Parted(
            data.take(is_decided), is_reopened[is_decided], kept, np.cumsum(is_decided)[~is_open], lost_weight
        )

    @property
    def has_open_rows(self) -> bool:
        """Whether there are any rows that do not keep today's action."""
        return self._model.todays_rule_ is None or bool(self._open_rows.any())

    def reopened_gap(self) -> ReopenedGap | None:
        """Describe the reopened rows of all the batches, if they lack outcomes."""
        counts = self._open_rows
        fewer = np.ceil(counts / np.maximum(counts.sum(axis=1, keepdims=True) / _MOST_TESTED, 1)).astype(int)
        is_reopened, has_outcome = np.indices((2, 2)).reshape(2, -1).repeat(fewer.ravel(), axis=1) == 1
        if not has_outcome.any() or not lack_outcomes(is_reopened, np.full(len(has_outcome), OPEN), has_outcome):
            return None
        rules = [self._model.never_[index].text for index in np.flatnonzero(self._is_reopening)]
        return ReopenedGap(rules, int(counts[1].sum()), int(counts[1, 1]))


def weight_of(data: Dataset) -> Array:
    """Give how much each row counts."""
    return np.ones(len(data)) if data.weight is None else data.weight
