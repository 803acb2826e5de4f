"""The sizes that the samplers aim at, what they return, and plain over-sampling."""

import math
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from misclass._utils.arrays import Array
from misclass.data.rows import Rows

_SLACK = 1 + Fraction(1, 10**12)  # 0.3 / 0.1 must be 3, as 30 / 10 is
_LARGEST_SIZE = 2**53  # up to here a float holds every whole number


@dataclass
class Synthetic:
    """Rows that SMOTE made.

    Attributes
    ----------
    x : ndarray of shape (n_new_rows, n_features)
        The new rows.
    parents : ndarray of shape (n_new_rows,)
        The training row that each was made from, whose class it has.
    donors : ndarray of shape (n_new_rows, n_nominal_features)
        For each nominal column, the training row whose category it took.
    copies : ndarray of shape (n_new_rows,)
        How many rows each stands for; above 1 only when the cap on rows is reached.
    """

    x: Array
    parents: Array
    donors: Array
    copies: Array


@dataclass
class Sample:
    """What a sampler makes of the training rows.

    Attributes
    ----------
    copies : ndarray of shape (n_rows,)
        How many times each training row is used.
    synthetic : Synthetic, optional
        New rows.
    """

    copies: Array
    synthetic: Synthetic | None = None


def compute_target_sizes(counts: Array, costs: Array, grow: bool) -> Array:
    """Make the classes' sizes proportional to their costs.

    The size of class k is N*_k = floor(Cost[k] / Cost[L] * N_L), where L is the class that keeps its size.

    Parameters
    ----------
    counts : ndarray of shape (n_classes,)
        The number of rows of each class.
    costs : ndarray of shape (n_classes,)
        The cost of each class.
    grow : bool
        Whether the other classes grow, or else shrink.

    Returns
    -------
    ndarray of shape (n_classes,)
        At least 1 for a class that has rows, and 0 for one that has none.
    """
    costs_per_row = [Fraction(cost) / int(count) for cost, count in zip(costs, counts, strict=True) if count]
    kept_cost_per_row = min(costs_per_row) if grow else max(costs_per_row)

    exact_sizes = [math.floor(Fraction(cost) / kept_cost_per_row * _SLACK) for cost in costs]
    sizes = np.array([min(max(size, 1), _LARGEST_SIZE) for size in exact_sizes])
    if grow:
        return np.where(counts > 0, np.maximum(sizes, counts), 0)
    return np.minimum(sizes, counts)


def over_sample(rows: Rows, costs: Array, rng: np.random.Generator) -> Sample:
    """Grow each class to its target size with copies of its rows, drawn with replacement.

    Parameters
    ----------
    rows : Rows
        The training rows.
    costs : ndarray of shape (n_classes,)
        The cost of each class.
    rng : numpy.random.Generator
        Draws the copies.

    Returns
    -------
    Sample
        It uses every row at least once.
    """
    counts = rows.counts()
    quotas = compute_target_sizes(counts, costs, grow=True) - counts

    copies = np.ones(len(rows), np.int64)
    for label in np.flatnonzero(quotas):
        equal_chances = np.full(counts[label], 1 / counts[label])
        copies[rows.y == label] += rng.multinomial(quotas[label], equal_chances)
    return Sample(copies)
