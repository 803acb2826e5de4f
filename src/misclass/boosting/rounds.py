"""The compiled steps of a boosting round. Classes and votes are 0 (negative) and 1 (positive)."""

import numpy as np
from numba import njit

from misclass.arrays import Array

LARGEST_R = 1 - 1e-10
_NO_EDGE = 1e-12  # an r that is zero but for rounding
_LEAST_WEIGHT = 1e-250


@njit(cache=True, nogil=True)
def reweigh(weights: Array, y: Array, votes: Array, terms: Array) -> tuple[float, bool]:
    """Update the weights in place. Returns alpha (0 where r <= 0) and whether the votes were faultless."""
    mass = np.zeros((4, 4))  # four running sums a kind, so that additions need not wait for each other
    for i in range(len(y)):
        mass[i & 3, np.uint64(2 * y[i] + (y[i] ^ votes[i]))] += weights[i]
    kinds, m = mass.sum(axis=0), np.array([1.0, -1.0, 1.0, -1.0])
    r = (terms[0] * kinds * m).sum() / (terms[1] * kinds).sum()
    faultless = kinds[1] + kinds[3] == 0
    if r <= _NO_EDGE:
        return 0.0, faultless
    alpha = np.arctanh(min(r, LARGEST_R))
    change = terms[2] * np.exp(-(alpha * terms[3] + terms[4]) * m)
    change /= (change * kinds).sum()
    for i in range(len(y)):
        weights[i] = max(weights[i] * change[np.uint64(2 * y[i] + (y[i] ^ votes[i]))], _LEAST_WEIGHT)
    return alpha, faultless


@njit(cache=True, nogil=True)
def draw(weights: Array, rng: np.random.Generator) -> Array:
    """How often each row occurs in a sample of as many rows, drawn by weight with replacement."""
    rows = len(weights)
    marks = np.empty(rows + 1)  # running sums of exponential gaps are sorted uniform numbers
    reach = 0.0
    for i in range(rows + 1):
        reach += rng.standard_exponential()
        marks[i] = reach
    marks[rows] = np.inf
    counts, scale = np.empty(rows), reach / weights.sum()
    edge, mark = 0.0, 0
    for row in range(rows):
        edge += weights[row] * scale
        first = mark
        while marks[mark] < edge:
            mark += 1
        counts[row] = mark - first
    counts[rows - 1] += rows - mark
    return counts
