"""Leaving out all decisions of the period that a model was trained on, so that the rest are a fair sample.

A model learns only from the rows that had an outcome. The others of that period were declined, or their outcomes were
slow to come. They are new to the model, but no fair sample of the decisions.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from misclass._utils.arrays import Array
from misclass.data.dataset import Dataset
from misclass.workflows.evaluate.known_rows import Traces

# The share of the rows after the period that may pass for training rows: as repeated requests, or by their values.
_STRAYS_BY_ID = 0.01
_STRAYS_BY_VALUES = 0.1
_SURELY_SOME = 10  # training rows that are expected after the period, of which none turning up is no chance
_GOLDEN_RATIO = (1 + 5**0.5) / 2  # whose multiples' fractions are spread evenly over any selection of rows

MarkedBatches = Callable[[], Iterator[tuple[Dataset, Traces, Array]]]


class TrainingPeriod(NamedTuple):
    """The decisions that were there when a model was trained.

    Attributes
    ----------
    end : float
        The time or the position of the last.
    is_by_time : bool
        Which of the two.
    old_share : float or None
        Given if old and new rows are mixed, so that there is no such end: the training rows' share of those with an
        outcome. The same share of the rows without one is taken for old.
    """

    end: float
    is_by_time: bool
    old_share: float | None = None

    def mark(self, data: Dataset, traces: Traces) -> Array:
        """Mark a batch's rows that belong to it."""
        if self.old_share is None:
            return _order(data, traces, self.is_by_time) <= self.end
        return ~data.has_outcome & (_order(data, traces, False) * _GOLDEN_RATIO % 1 < self.old_share)


def find_training_period(batches: MarkedBatches, is_log: bool) -> TrainingPeriod | None:
    """Find where the training rows end in a table of decisions. Give None if they are only strays.

    Parameters
    ----------
    batches : callable
        Goes through the table, and gives each batch with its traces and with a mask of its training rows.
    is_log : bool
        Whether the rows are surely in the order of their decisions.
    """
    has_ids = any(traces.has_known_id.any() for _, traces, _ in batches())
    is_by_time = not is_log and all(data.time is not None for data, _, _ in batches())
    known = [
        _order(data, traces, is_by_time)[traces.has_known_id if has_ids else is_known]
        for data, traces, is_known in batches()
    ]
    ends, n_known = np.unique(np.concatenate(known), return_counts=True)

    n_rows, n_new_outcomes = np.zeros((2, len(ends) + 1))  # up to each possible end, and after the last
    for data, traces, is_known in batches():
        stretches = np.searchsorted(ends, _order(data, traces, is_by_time))
        np.add.at(n_rows, stretches, 1)
        np.add.at(n_new_outcomes, stretches, data.has_outcome & ~is_known)

    surplus = np.cumsum(n_known - (_STRAYS_BY_ID if has_ids else _STRAYS_BY_VALUES) * n_rows[:-1])  # as in a CUSUM
    last = int(surplus.argmax())
    if surplus[last] <= 0:
        return None
    n_old, n_within, n_later = n_known.sum(), n_new_outcomes[: last + 1].sum(), n_new_outcomes[last + 1 :].sum()
    is_mixed = not is_log and n_within > 0 and n_later * n_old / (n_old + n_within) < _SURELY_SOME
    return TrainingPeriod(ends[last], is_by_time, n_old / (n_old + n_within + n_later) if is_mixed else None)


def _order(data: Dataset, traces: Traces, is_by_time: bool) -> Array:
    return data.time if is_by_time and data.time is not None else traces.start + np.arange(len(data))
