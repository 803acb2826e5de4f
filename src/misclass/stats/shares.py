"""95% intervals for the shares of weighted rows that may come in blocks. They take no resampling."""

import numpy as np
from scipy.special import betaincinv as beta_quantile
from scipy.special import stdtrit as student_quantile

from misclass._utils.arrays import Array
from misclass.stats.intervals import Estimate, effective_size
from misclass.stats.significance import LEVEL


def estimate_shares(
    kinds: Array, weight: Array, blocks: Array, n_kinds: int, stretch: float = 1.0, in_periods: bool = False
) -> list[Estimate]:
    """Estimate the share of each kind of row.

    Each interval is Clopper and Pearson's, for the number of independent rows that would give the same variance.
    That number is never taken to be larger than the weights alone allow.

    Parameters
    ----------
    kinds : ndarray of shape (n_rows,)
        Each row's kind, as a number below `n_kinds`.
    weight : ndarray of shape (n_rows,)
        Positive.
    blocks : ndarray of shape (n_rows,)
        Rows with the same number are one piece of evidence.
    n_kinds : int
        How many kinds there are.
    stretch : float, default=1.0
        A factor on the standard errors.
    in_periods : bool, default=False
        Whether the blocks are a few periods of time. Their rows are not copies of each other, as a customer's may be.
        So where the blocks show no variance, the rows count and not the blocks.

    Returns
    -------
    list of Estimate
        One for each kind.
    """
    numbers = np.unique(blocks, return_inverse=True)[1]
    block_weights = np.bincount(numbers, weight)
    t_of_rows, t_of_blocks = (
        student_quantile(max(len(units) - 1, 1), 1 - LEVEL / 2) for units in (weight, block_weights)
    )

    estimates = []
    for kind in range(n_kinds):
        totals = np.bincount(numbers, weight * (kinds == kind))
        share = float(totals.sum() / block_weights.sum())
        n_rows = effective_size(weight if in_periods else block_weights)
        if 0 < share < 1 and len(block_weights) > 1:
            variance = np.square(totals - share * block_weights).sum() / block_weights.sum() ** 2
            n_rows = share * (1 - share) / max(variance, share * (1 - share) / effective_size(weight))
            n_rows *= (t_of_rows / t_of_blocks) ** 2
        estimates.append(_clopper_pearson(share, n_rows / stretch**2))
    return estimates


def _clopper_pearson(share: float, n_rows: float) -> Estimate:
    hits, misses = share * n_rows, (1 - share) * n_rows
    low = beta_quantile(hits, misses + 1, LEVEL / 2) if hits else 0.0
    high = beta_quantile(hits + 1, misses, 1 - LEVEL / 2) if misses else 1.0
    return Estimate(share, float(low), float(high))
