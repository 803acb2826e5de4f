"""How many rows must stand behind what a model keeps, and summaries of numbers that give no single row away.

`docs/privacy.md` has the rules.
"""

import numpy as np

from misclass._utils.arrays import Array

FEWEST_AVERAGED = 5  # distinct rows or values
_ALWAYS_COMMON = 20  # rows; more than one customer usually has
_COMMON_SHARE = 0.1
_STEPS_IN_A_GAP = 20  # at least; so rounding keeps the quantiles' order, and most dates keep their weekday


def fewest_to_name(n_rows: int) -> float:
    """Give the number of rows that make a value common, so that a model may keep it as it is.

    Examples
    --------
    >>> [fewest_to_name(n_rows) for n_rows in (30, 120, 10_000)]
    [5, 12.0, 20]
    """
    return min(max(_COMMON_SHARE * n_rows, FEWEST_AVERAGED), _ALWAYS_COMMON)


def averaged_quantiles(values: Array, shares: Array) -> Array:
    """Give rising quantiles of values without gaps. One that is rare becomes the mean of the five distinct around it.

    Examples
    --------
    >>> averaged_quantiles(np.array([0.0] * 9 + [1, 2, 3, 4, 90]), np.array([0, 1]))
    array([ 0., 20.])
    """
    distinct, counts = np.unique(values, return_counts=True)
    places = np.searchsorted(np.cumsum(counts), shares * len(values))
    width = min(FEWEST_AVERAGED, len(distinct))
    starts = np.clip(places - width // 2, 0, len(distinct) - width)
    means = (distinct[starts[:, None] + np.arange(width)] / width).sum(axis=1)
    return np.sort(np.where(counts[places] >= fewest_to_name(len(values)), distinct[places], means))


def round_rare(quantiles: Array, sample: Array) -> Array:
    """Round those quantiles that few rows have, to the digits that tell them from their neighbours.

    Unlike a mean, that leaves whole numbers whole.

    Parameters
    ----------
    quantiles : ndarray of shape (n_quantiles, n_columns)
        Values of the sample. Gaps stay gaps.
    sample : ndarray of shape (n_rows, n_columns)
        Rows, each taken once.

    Returns
    -------
    ndarray of shape (n_quantiles, n_columns)
        In the same order.

    Examples
    --------
    >>> incomes = np.array([[31_415.92], [47_182.81], [61_803.39]])
    >>> round_rare(incomes, incomes).ravel()
    array([31400., 47200., 61800.])
    """
    counts = (sample == quantiles[:, None]).sum(axis=1)
    with np.errstate(all="ignore"):
        gaps = np.abs(quantiles - quantiles[:, None])
        nearest = np.where(gaps > 0, gaps, np.inf).min(axis=1)
        nearest = np.where(np.isinf(nearest), np.abs(quantiles), nearest)
        digits = -np.floor(np.log10(nearest / _STEPS_IN_A_GAP))
        # Powers of ten above 1 are exact floats, so only those are used.
        up, down = 10 ** np.maximum(digits, 0), 10 ** np.maximum(-digits, 0)
        rounded = np.round(quantiles * up / down) * down / up
    return np.where((counts < fewest_to_name(len(sample))) & np.isfinite(rounded), rounded, quantiles)
