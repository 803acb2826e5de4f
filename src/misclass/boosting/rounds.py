"""The compiled steps of a boosting round. Classes and votes are 0 (negative) and 1 (positive)."""

import numpy as np

from misclass.arrays import Array
from misclass.boosting.rules import N_KINDS, RIGHT_NEGATIVE, RIGHT_POSITIVE, WRONG_NEGATIVE, WRONG_POSITIVE, Terms
from misclass.compiling import kernel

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
        The round's say in the ensemble; 0 where r <= 0.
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
    for row in range(len(y)):
        weights[row] = max(weights[row] * multipliers[_kind(y[row], votes[row])], _LEAST_WEIGHT)
    return alpha, faultless


def draw(weights: Array, rng: np.random.Generator) -> Array:
    """Count how often each row occurs in a sample of as many rows, drawn by weight with replacement.

    The rows lie end to end on a line, each as long as its weight, and a row is drawn once for each random point that
    falls on it. The points come sorted, so one pass along the line counts them all.
    """
    return _count_points(weights, rng.standard_exponential(len(weights) + 1))


@kernel
def _count_points(weights: Array, gaps: Array) -> Array:
    n_rows = len(weights)

    # The running sums of n + 1 exponential gaps are n sorted uniform points on a line that ends at the last sum.
    points = np.cumsum(gaps)
    line_length = points[n_rows]
    points[n_rows] = np.inf  # stops the pass

    counts = np.empty(n_rows)
    length_per_weight = line_length / weights.sum()
    row_end = 0.0
    next_point = 0
    for row in range(n_rows):
        row_end += weights[row] * length_per_weight
        first_point = next_point
        while points[np.uint64(next_point)] < row_end:
            next_point += 1
        counts[row] = next_point - first_point
    counts[n_rows - 1] += n_rows - next_point  # the points that rounding left beyond the last row
    return counts
