"""Whether the rows that have a label can stand for the others."""

from functools import reduce
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import signal, stats

from misclass._utils.arrays import Array

_LEVEL = 0.01  # stricter than usual, since a false alarm here withholds the verdict
_TOLERANCE = 0.1  # of the labels that an action's rows should have


class LabelGap(NamedTuple):
    """An action whose rows have a label more or less often than the others."""

    action: int
    share_labelled: float
    share_of_others: float


class ReopenedGap(NamedTuple):
    """Rows that mostly lack a label, and that the model decides only because some `rules` forbid today's action."""

    rules: list[str]
    n_rows: int
    n_labelled: int


def find_label_gap(is_labelled: Array, actions: Array, periods: Array, groups: Array | None) -> LabelGap | None:
    """Find the action on which having a label depends most, if it does on any, beyond chance and by over a tenth.

    Parameters
    ----------
    is_labelled : ndarray of bool of shape (n_rows,)
        Which rows have a label.
    actions : ndarray of shape (n_rows,)
        Each row's action, as a number.
    periods : ndarray of shape (n_rows,)
        Rows are set only against those of their own period, since the latest are still waiting for their labels.
    groups : ndarray of shape (n_rows,) or None
        A group's rows with one action count once, since their labels may arrive together.

    Returns
    -------
    LabelGap or None
        The action with the smallest share of labels, of those that stand out.
    """
    if is_labelled.all() or not is_labelled.any():
        return None
    rows = pd.DataFrame({"labelled": is_labelled, "action": actions, "period": periods})
    if groups is not None:
        rows = rows[~rows.assign(group=groups).duplicated(["group", "action"])]

    taken = np.unique(actions)
    gaps = [
        LabelGap(int(action), is_labelled[actions == action].mean(), is_labelled[actions != action].mean())
        for action in taken
        if _stands_out(rows, action, _LEVEL / len(taken))
    ]
    return min(gaps, key=lambda gap: gap.share_labelled, default=None)


def _stands_out(rows: pd.DataFrame, action: int, level: float) -> bool:
    """Make Fisher's exact test, summed over the periods, of how many of an action's rows have a label."""
    has_action = rows.action == action
    observed = (rows.labelled & has_action).sum()
    by_period = rows.assign(rows=1, chosen=has_action).groupby("period")[["rows", "labelled", "chosen"]].sum()
    expected = (by_period.labelled * by_period.chosen / by_period.rows).sum()
    if abs(observed - expected) <= _TOLERANCE * expected:
        return False

    chances = [
        np.exp(stats.hypergeom.logpmf(np.arange(chosen + 1), size, labelled, chosen))
        for size, labelled, chosen in by_period.to_numpy()
    ]
    of_sum = reduce(signal.convolve, chances)
    return 2 * min(of_sum[: observed + 1].sum(), of_sum[observed:].sum()) < level
