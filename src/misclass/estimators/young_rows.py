"""Leaving out the latest rows where their outcomes have all but stopped.

A loan counts as good until it defaults, so the youngest loans all look good. A model that is calibrated on them, or
stops early on them, approves everyone. The models that were validated on earlier periods did not.
"""

from dataclasses import replace

import numpy as np

from misclass._utils.arrays import Array
from misclass._utils.names import text_of
from misclass.data.rows import Rows
from misclass.estimators.training_data import TrainingData

# An event is a row of any class but the one that is commonest at the end.
_LAST_SHARE = 0.05  # of the rows; the end of the table has at least so many
_EXPECTED_EVENTS = 15  # and enough rows to expect so many events, so that chance cannot explain their absence
_FEW_EVENTS = 0.2  # of those expected
_LATE_FALL = 0.55  # of the rows come before the events fall below their mean. In a steady fall, about half do.
_MATURE = 0.9  # of the events' share before the fall
_LEAST_KEPT = 0.8  # of the rows before the fall, since few events place its start only roughly


def without_young_rows(training: TrainingData) -> TrainingData:
    """Give the training data to learn from, which is made once for all the methods."""

    def select() -> TrainingData:
        is_young = find_young_rows(training.rows, training.data.sampling_weight)
        if not is_young.any():
            return training
        kept = np.flatnonzero(~is_young)
        data, frame, rows = training.data.take(kept), training.frame.iloc[kept], training.rows.take(kept)
        return replace(training, data=data, frame=frame, rows=rows)

    return training if training.rows.time is None else training.rows.remember("without young rows", select)


def describe_young_rows(training: TrainingData) -> list[str]:
    """Give a warning if any rows are left out."""
    n_young = len(training.rows) - len(without_young_rows(training).rows)
    if not n_young:
        return []
    is_young = find_young_rows(training.rows, training.data.sampling_weight)
    commonest = training.classes[np.bincount(training.rows.y, training.data.table_weight * is_young).argmax()]
    return [
        f"Nearly all of the latest rows are {text_of(commonest)!r}, as when outcomes take time to show. So the model "
        f"did not learn from the last {n_young:,} of the {len(training.rows):,} rows. If their outcomes are final, "
        "fit on the rows since the change."
    ]


def find_young_rows(rows: Rows, sampling_weight: Array | None = None) -> Array:
    """Mark the rows since the events began to fall, if they all but vanish at the end.

    A steady fall that leaves some events is drift, which the calibration should follow, so it marks no rows.
    """
    assert rows.time is not None
    order = np.argsort(rows.time, kind="stable")
    time, y = rows.time[order], rows.y[order]
    weight = np.ones(len(rows)) if sampling_weight is None else sampling_weight[order]
    from_end = np.cumsum(weight[::-1]) / weight.sum()  # the share of the table that the last 1, 2, ... rows make up
    no_rows = np.zeros(len(rows), bool)

    n_last = int(np.sum(from_end <= _LAST_SHARE)) + 1
    is_event = y != np.bincount(y, weight * (time >= time[-n_last])).argmax()
    event_share = np.average(is_event, weights=weight)
    n_last = max(n_last, int(np.sum(from_end <= _EXPECTED_EVENTS / max(is_event.sum(), 1))))
    if from_end[n_last - 1] > 1 / 2:
        return no_rows
    last_share = np.average(is_event, weights=weight * (time >= time[-n_last]))  # equal times stay together
    if last_share >= _FEW_EVENTS * event_share:
        return no_rows

    n_before_fall = _count_until_below(event_share, is_event, time, weight)
    if last_share > 0 and weight[:n_before_fall].sum() < _LATE_FALL * weight.sum():
        return no_rows
    mature_share = _MATURE * np.average(is_event[:n_before_fall], weights=weight[:n_before_fall])
    n_mature = _count_until_below(mature_share, is_event, time, weight, fewest=_LEAST_KEPT * n_before_fall)
    loses_a_class = not np.isin(y[n_mature:], y[:n_mature]).all()
    return no_rows if loses_a_class else rows.time >= time[n_mature]


def _count_until_below(share: float, is_event: Array, time: Array, weight: Array, fewest: float = 0) -> int:
    """Count the rows before the CUSUM change point, where the events are furthest ahead of this share."""
    moment_starts = np.flatnonzero(np.diff(time)) + 1
    moment_starts = moment_starts[moment_starts >= fewest]
    return int(moment_starts[np.cumsum(weight * (is_event - share))[moment_starts - 1].argmax()])
