"""Allowing for the rows that are too young to have an outcome."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pandas as pd

from misclass._utils.arrays import Array
from misclass._utils.spelling import option
from misclass.data.checks.calendar_columns import calendar_columns
from misclass.data.checks.young_outcomes import find_young_outcomes
from misclass.data.dataset import Dataset
from misclass.data.maturity import as_days, leave_out_young_rows, mark_younger_rows
from misclass.errors import row_count
from misclass.estimators.base import CostClassifier
from misclass.io.parsing.notation import Notation
from misclass.workflows.evaluate.rows.left_out import LeftOut
from misclass.workflows.options import EvaluateOptions


class YoungRows:
    """Leaves them out if that was asked for. If only the comparison was told how long outcomes take, ignores theirs."""

    def __init__(self, batches: Iterable[Dataset], model: CostClassifier, options: EvaluateOptions) -> None:
        self._matures = options.matures or model.matures_
        self._is_asked_for = options.matures is not None
        self._as_of = options.as_of
        self._notation = Notation(options.decimal, options.dates)
        self._n_ignored = 0
        self._are_final = self._matures is not None and as_days(self._matures) == 0
        if self._are_final and options.as_of is None:  # then the rows need no time
            self._matures = None
        if self._matures is None and options.as_of is None:
            return
        self._extremes = _find_extremes(batches)
        if self._is_asked_for or self._matures is None:
            leave_out_young_rows(self._extremes, options.matures, options.as_of, self._notation)  # for its checks

    def allow_for(self, data: Dataset, left_out: LeftOut) -> Dataset:
        """Take in the next batch."""
        if self._matures is None or data.time is None:
            return data
        is_young = self._mark(data.time, self._matures)
        if self._is_asked_for:
            return left_out.without(data, is_young, f"they are younger than {self._matures}")
        self._n_ignored += int((data.has_outcome & is_young).sum())
        return replace(data, is_labelled=data.has_outcome & ~is_young)

    def _mark(self, time: Array, matures: str) -> Array:
        assert self._extremes.time is not None
        beside_extremes = replace(self._extremes, time=np.append(time, self._extremes.time))
        return mark_younger_rows(beside_extremes, matures, self._as_of, self._notation)[0][: len(time)]

    def warnings(self) -> list[str]:
        """Say what was assumed of all the batches."""
        if not self._n_ignored:
            return []
        return [
            f"The model's comparison had {option('matures', self._matures)}, so the outcomes of "
            f"{row_count(self._n_ignored)} count as not known yet. If the table was exported long after its latest "
            f"row, give that day with {option('as_of')}."
        ]

    def find_signs(self, sample: Dataset, counts: Array) -> list[str]:
        """Say why the judged rows may still have outcomes that are not final. Each stands for so many `counts`."""
        if self._are_final or not sample.has_outcome.any():
            return []
        if self._matures is None:
            return _look_at_latest_rows(replace(sample, sampling_weight=counts))
        if sample.time is None:
            stated = f"The model's comparison had {option('matures', self._matures)}"
            return [f"{stated}, but these rows have no time to tell the young ones by. Give {option('time')}."]
        return []


def _look_at_latest_rows(data: Dataset) -> list[str]:
    """Look for the signs that `compare` does. A class that swells is none here, since a downturn looks the same."""
    times = calendar_columns(data.X).items() if data.time is None else [(None, data.time)]
    for column, time in times:
        is_waiting = time > np.fmax.reduce(time[data.has_outcome])  # such rows bias nothing, since none of them counts
        for doubt in find_young_outcomes(replace(data, time=time, is_whole_log=True).take(~is_waiting), column):
            return [f"{doubt.cause} If some outcomes come sooner than others, the cost is off. {doubt.remedy}"]
    return []


def _find_extremes(batches: Iterable[Dataset]) -> Dataset:
    """Give three rows that stand for all: the earliest, the latest, and the earliest with an outcome."""
    time, has_outcome = np.full(3, np.nan), False
    for data in batches:
        has_outcome |= bool(data.has_outcome.any())
        if data.time is not None:
            time[0] = np.fmin.reduce(data.time, initial=time[0])
            time[1] = np.fmax.reduce(data.time, initial=time[1])
            time[2] = np.fmin.reduce(data.time[data.has_outcome], initial=time[2])
    extremes = Dataset(data.name, pd.DataFrame(index=range(3)), np.zeros(3), time_is_date=data.time_is_date)
    return replace(
        extremes, is_labelled=np.array([False, False, has_outcome]), time=None if data.time is None else time
    )
