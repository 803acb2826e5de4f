"""Merging a column's fine bands into a few, with the least loss of likelihood."""

import numpy as np

from misclass._utils.arrays import Array
from misclass.learners.scorecard.bands import Bands, Ranges

MOST_BANDS = 7  # of one column, with those for a missing value and for any other value
_WORTH_A_BAND = 0.25  # in log likelihood
_TINY = 1e-9


def merge_similar(bands: Bands, effect: Array, curvature: Array) -> Array:
    """Give the new number of each band, from the effect and the likelihood's curvature, both as `[score, band]`."""
    n_free = len(bands) - bands.n_fixed
    effect, curvature = effect[:, :n_free], curvature[:, :n_free] + _TINY
    new_bands = np.zeros(n_free, int)
    if n_free > 1:
        order = np.arange(n_free) if isinstance(bands, Ranges) else _in_order_of_effect(effect, curvature)
        new_bands[order] = _best_runs(effect[:, order], curvature[:, order], MOST_BANDS - bands.n_fixed)
    return _with_fixed(new_bands, bands)


def merge_equal(bands: Bands, points: Array) -> Array:
    """Give the new number of each band, so that neighbours with the same points, as `[score, band]`, become one."""
    free = points[:, : -bands.n_fixed]
    return _with_fixed(np.cumsum(np.diff(free, prepend=free[:, :1]).any(axis=0)), bands)


def _with_fixed(new_bands: Array, bands: Bands) -> Array:
    return np.append(new_bands, new_bands.max(initial=-1) + 1 + np.arange(bands.n_fixed))


def _in_order_of_effect(effect: Array, curvature: Array) -> Array:
    """Sort categories along the first principal component of their effects."""
    directions, _, _ = np.linalg.svd(effect * np.sqrt(curvature.sum(axis=0)), full_matrices=False)
    return np.argsort(directions[:, 0] @ effect, kind="stable")


def _best_runs(values: Array, weights: Array, most: int) -> Array:
    """Cut a sequence into runs with the least squared error, by dynamic programming. Gives each item's run."""
    n_items = values.shape[1]
    gains = np.zeros((n_items + 1, n_items + 1))  # of one run, as [start, end]
    for of_score, weight in zip(values, weights, strict=True):
        sums, sizes = (np.append(0, np.cumsum(terms)) for terms in (of_score * weight, weight))
        gains += np.square(sums - sums[:, None]) / np.maximum(sizes - sizes[:, None], _TINY) / 2
    gains = np.where(np.tri(n_items + 1, dtype=bool), -np.inf, gains - _WORTH_A_BAND)

    best = [gains[0]]  # for each number of runs, by where they end
    for _ in range(most - 1):
        best.append((best[-1][:, None] + gains).max(axis=0))

    runs = np.zeros(n_items, int)
    end = n_items
    for earlier in reversed(best[: np.argmax([gain[-1] for gain in best])]):
        end = int((earlier + gains[:, end]).argmax())
        runs[end:] += 1
    return runs
