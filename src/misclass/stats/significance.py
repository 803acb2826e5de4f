"""Paired t-tests on cross-validation scores.

`overlap` is n_test / n_train. With it the test is Nadeau & Bengio's corrected one; with 0 it is the plain one.
"""

import numpy as np
from scipy.special import stdtr, stdtrit

from misclass.arrays import Array

LEVEL = 0.05


def _standard_error(values: Array, overlap: float) -> float:
    return float(np.sqrt((1 / len(values) + overlap) * values.var(ddof=1)))


def paired_p(first: Array, second: Array, overlap: float = 0.0) -> float:
    """The two-sided p-value. It is 1 where the scores are equal, or too few to tell."""
    differences = (first - second)[~np.isnan(first - second)]
    if len(differences) < 2 or np.abs(differences).max() <= 1e-12 * np.nanmax(np.abs(first)):
        return 1.0
    error = _standard_error(differences, overlap)
    return float(2 * stdtr(len(differences) - 1, -abs(differences.mean()) / error)) if error else 0.0


def margin(values: Array, overlap: float) -> float:
    """Half the width of the 95% interval of the mean."""
    return float(stdtrit(len(values) - 1, 1 - LEVEL / 2)) * _standard_error(values, overlap)


def holm(p_values: Array) -> Array:
    """Holm's adjustment for making all these tests at once."""
    order, adjusted = np.argsort(p_values), np.empty(len(p_values))
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1)


def verdict(first: Array, second: Array, overlap: float = 0.0) -> int:
    """+1 if the first scores are significantly higher, -1 if lower, else 0."""
    return int(np.sign(np.nanmean(first - second))) if paired_p(first, second, overlap) < LEVEL else 0
