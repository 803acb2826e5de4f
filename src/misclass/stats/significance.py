"""Paired t-tests on cross-validation scores.

The folds of a cross-validation share training rows, so their scores vary less than independent ones would. Nadeau &
Bengio's corrected test allows for that through `overlap`, which is n_test / n_train. With an overlap of 0 it is the
plain test, the only one that scipy has.
"""

import numpy as np
from scipy.special import stdtr as student_cdf

from misclass._utils.arrays import Array

LEVEL = 0.05  # of significance

_RELATIVE_ROUNDING = 1e-12


def paired_p(first: Array, second: Array, overlap: float = 0.0) -> float:
    """Test whether two methods' mean scores differ.

    Parameters
    ----------
    first, second : ndarray of shape (n_folds,)
        The scores on the same folds. A fold where either is NaN is left out.
    overlap : float, default=0
        n_test / n_train for the corrected test.

    Returns
    -------
    float
        The two-sided p-value. It is 1 where the scores are equal, or too few to tell.
    """
    differences = first - second
    differences = differences[~np.isnan(differences)]
    if len(differences) < 2:
        return 1.0
    if np.abs(differences).max() <= _RELATIVE_ROUNDING * np.nanmax(np.abs(first)):
        return 1.0

    standard_error = np.sqrt((1 / len(differences) + overlap) * differences.var(ddof=1))
    if standard_error == 0:
        return 0.0
    t = differences.mean() / standard_error
    return float(2 * student_cdf(len(differences) - 1, -abs(t)))


def verdict(first: Array, second: Array, overlap: float = 0.0) -> int:
    """Give +1 if `paired_p` finds the first scores significantly higher, -1 if lower, and else 0."""
    if paired_p(first, second, overlap) < LEVEL:
        return int(np.sign(np.nanmean(first - second)))
    return 0


def holm(p_values: Array) -> Array:
    """Adjust p-values, by Holm's method, for making all these tests at once."""
    smallest_first = np.argsort(p_values)
    n_tests_left = np.arange(len(p_values), 0, -1)

    adjusted = np.empty(len(p_values))
    adjusted[smallest_first] = np.maximum.accumulate(p_values[smallest_first] * n_tests_left)
    return np.minimum(adjusted, 1)
