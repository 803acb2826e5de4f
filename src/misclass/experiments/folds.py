"""The splits of a comparison: stratified, grouped or in time order."""

from itertools import combinations

import numpy as np

from misclass.arrays import Array, stratified_folds
from misclass.errors import MisclassError
from misclass.experiments.plan import Split


def grouped_folds(labels: Array, groups: Array, count: int, rng: np.random.Generator) -> Array:
    """A fold for each row. Whole groups are dealt out by their rarest class, and then by size."""
    sizes = np.bincount(groups)
    if len(sizes) < count:
        raise MisclassError(f"There are {len(sizes)} groups, too few for {count} folds. Ask for fewer folds.")
    rarest = np.full(len(sizes), np.inf)
    np.minimum.at(rarest, groups, np.bincount(labels)[labels] + labels / (labels.max() + 1))
    order = np.lexsort((rng.random(len(sizes)), -sizes, rarest))
    folds = np.empty(len(sizes), np.int64)
    folds[order] = np.arange(len(sizes)) % count
    return folds[groups]


def assign(labels: Array, groups: Array | None, count: int, rng: np.random.Generator) -> Array:
    """A fold for each row."""
    return stratified_folds(labels, count, rng) if groups is None else grouped_folds(labels, groups, count, rng)


def in_time_order(times: Array, count: int) -> list[Split]:
    """Cut time into `count` + 1 periods, and test each but the first on all before it. Equal times stay together."""
    distinct, place, sizes = np.unique(times, return_inverse=True, return_counts=True)
    if len(distinct) <= count:
        raise MisclassError(
            f"There are {len(distinct)} distinct times, too few for {count} folds. Ask for fewer folds."
        )
    steps, before = np.arange(1, count + 1), np.cumsum(sizes) - sizes
    starts = np.searchsorted(before, steps * len(times) / (count + 1))
    starts = np.clip(np.maximum.accumulate(starts - steps), 0, len(distinct) - 1 - count) + steps  # none empty
    period = np.searchsorted(starts, place, "right")
    return [Split.where(period < step, period == step) for step in steps]


def inner_splits(
    folds: Array, labels: Array, groups: Array | None, blocks: int, rng: np.random.Generator
) -> list[Split]:
    """Splits by which a winner can be chosen for each fold without that fold's rows.

    The folds are merged into at most `blocks` blocks. A model trained without two blocks judges, on either,
    the choice for the other; so nested cross-validation needs only one fit for each pair.
    """
    if folds.max() > 1:
        merged = folds % blocks
        pairs = [np.isin(merged, pair) for pair in combinations(np.unique(merged), 2)]
        return [Split.where(~pair, pair) for pair in pairs]
    half = assign(labels * 2 + folds, groups, 2, rng) == 0
    return [Split.where((folds == fold) & half, (folds == fold) & ~half) for fold in (0, 1)]
