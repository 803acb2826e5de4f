"""Dealing rows into folds. Only `Rows` calls these, so no validation can overlook groups or time."""

import numpy as np

from misclass._utils.arrays import Array
from misclass.errors import MisclassError


def stratified_folds(labels: Array, count: int, rng: np.random.Generator) -> Array:
    """Deal the rows out class by class, which also works for classes smaller than `count`.

    Returns
    -------
    ndarray of shape (n_rows,)
        Each row's fold.
    """
    shuffled = rng.permutation(len(labels))
    by_class = shuffled[np.argsort(labels[shuffled], kind="stable")]
    folds = np.empty(len(labels), dtype=np.int64)
    folds[by_class] = np.arange(len(labels)) % count
    return folds


def grouped_folds(labels: Array, groups: Array, count: int, rng: np.random.Generator) -> Array:
    """Deal whole groups out, by their rarest class and then by size, so that rare classes are spread.

    Returns
    -------
    ndarray of shape (n_rows,)
        Each row's fold.
    """
    _, group_of_row, group_sizes = np.unique(groups, return_inverse=True, return_counts=True)
    n_groups = len(group_sizes)
    if n_groups < count:
        raise MisclassError(f"There are {n_groups} groups, too few for {count} folds. Ask for fewer folds.")

    # The fraction keeps apart classes of equal size.
    class_size_of_row = np.bincount(labels)[labels] + labels / (labels.max() + 1)
    rarest_class_size = np.full(n_groups, np.inf)
    np.minimum.at(rarest_class_size, group_of_row, class_size_of_row)

    dealing_order = np.lexsort((rng.random(n_groups), -group_sizes, rarest_class_size))
    fold_of_group = np.empty(n_groups, np.int64)
    fold_of_group[dealing_order] = np.arange(n_groups) % count
    return fold_of_group[group_of_row]


def periods(time: Array, count: int) -> Array:
    """Cut time into `count` + 1 periods with about equal numbers of rows. Equal times stay together.

    Returns
    -------
    ndarray of shape (n_rows,)
        Each row's period, from 0 for the earliest.
    """
    _, moment_of_row, moment_sizes = np.unique(time, return_inverse=True, return_counts=True)
    n_moments = len(moment_sizes)
    if n_moments <= count:
        raise MisclassError(f"There are {n_moments} distinct times, too few for {count} folds. Ask for fewer folds.")

    later_periods = np.arange(1, count + 1)
    rows_before = np.cumsum(moment_sizes) - moment_sizes
    even_starts = np.searchsorted(rows_before, later_periods * len(time) / (count + 1))

    # Each period needs a moment of its own; only the moments beyond those are free to be shared out.
    spare_moments = np.maximum.accumulate(even_starts - later_periods)
    starts = later_periods + np.clip(spare_moments, 0, n_moments - 1 - count)
    return np.searchsorted(starts, moment_of_row, "right")
