"""The compiled step of a boosting round: new weights. Classes and votes are 0 (negative) and 1 (positive)."""

import numpy as np

from misclass._utils.arrays import Array
from misclass._utils.jit import kernel
from misclass.engines.boosting.rules import (
    N_KINDS,
    RIGHT_NEGATIVE,
    RIGHT_POSITIVE,
    WRONG_NEGATIVE,
    WRONG_POSITIVE,
    Terms,
)

_LARGEST_R = 1 - 1e-10  # keeps alpha finite
_NO_EDGE = 1e-12  # an r that is zero but for rounding
_LEAST_WEIGHT = 1e-250  # keeps the weights from becoming denormal floats or zero
_N_PARTIAL_SUMS = 4


@kernel(inline="always")
def _kind(actual: int, vote: int) -> np.uint64:
    wrong = actual ^ vote
    return np.uint64(2 * actual + wrong)


@kernel
def reweigh(weights: Array, y: Array, votes: Array, terms: Terms) -> tuple[float, bool]:
    """Apply the formulas of `rules.py` to one round's votes.

    Parameters
    ----------
    weights : ndarray of shape (n_rows,)
        Updated in place, to a sum of 1, unless r <= 0.
    y, votes : ndarray of shape (n_rows,)
        The classes, and the round's votes.
    terms : Terms
        The rule.

    Returns
    -------
    alpha : float
        The round's weight in the ensemble; 0 where r <= 0.
    faultless : bool
        Whether all votes were right.
    """
    # Successive rows add to different sums, so that no addition has to wait for the one before.
    partial_sums = np.zeros((_N_PARTIAL_SUMS, N_KINDS))
    for row in range(len(y)):
        partial_sums[row % _N_PARTIAL_SUMS, _kind(y[row], votes[row])] += weights[row]
    weight_by_kind = partial_sums.sum(axis=0)
    faultless = weight_by_kind[WRONG_NEGATIVE] + weight_by_kind[WRONG_POSITIVE] == 0

    m = np.empty(N_KINDS)
    m[RIGHT_NEGATIVE] = m[RIGHT_POSITIVE] = 1
    m[WRONG_NEGATIVE] = m[WRONG_POSITIVE] = -1
    r = (terms.above * weight_by_kind * m).sum() / (terms.below * weight_by_kind).sum()
    if r <= _NO_EDGE:
        return 0.0, faultless
    alpha = np.arctanh(min(r, _LARGEST_R))

    multipliers = terms.factor * np.exp(-(alpha * terms.rate + terms.fixed_rate) * m)
    multipliers /= (multipliers * weight_by_kind).sum()
    right_negative, wrong_negative, right_positive, wrong_positive = multipliers
    for row in range(len(y)):
        if_negative = wrong_negative if votes[row] else right_negative
        if_positive = right_positive if votes[row] else wrong_positive
        weights[row] = max(weights[row] * (if_positive if y[row] else if_negative), _LEAST_WEIGHT)
    return alpha, faultless
