"""Samples of as many rows as there are, drawn by weight with replacement.

The rows lie end to end on a line, each as long as its weight, and a row is drawn once for each random point that falls
on it. The points do not depend on the weights, so ensembles with the same seed can share them.
"""

from collections.abc import Iterator
from copy import copy
from itertools import tee
from typing import NamedTuple

import numpy as np
from numpy import uint64

from misclass._utils.arrays import Array
from misclass._utils.jit import kernel
from misclass._utils.seeds import generator
from misclass.data.rows import Rows

_MOST_SHARED_POINTS = 1_000_000
_USUAL_POINTS = 3  # an interval of length 1 seldom holds more points


class Points(NamedTuple):
    """Uniform random points on a line as long as their number."""

    places: Array  # sorted, and padded with a few infinities
    n_before: Array  # how many lie before each whole number


def draw_points_for_rounds(rows: Rows, rounds: int, seed: int) -> Iterator[Points]:
    """Give each round's points. Unless they are very many, they are made once for all that train on these rows."""

    def points() -> Iterator[Points]:
        return draw_points(len(rows), generator(seed, "resample"))

    if len(rows) * rounds > _MOST_SHARED_POINTS:
        return points()
    return copy(rows.remember(("points", seed), lambda: tee(points(), 1)[0]))  # each copy of a tee starts afresh


def draw_points(n_rows: int, rng: np.random.Generator) -> Iterator[Points]:
    """Give the points of one sample after another."""
    while True:
        yield Points(*_points_with_gaps(rng.standard_exponential(n_rows + 1)))


@kernel
def _points_with_gaps(gaps: Array) -> tuple[Array, Array]:
    """The running sums of n + 1 exponential gaps are n sorted uniform points on a line that ends at the last sum."""
    n_points = len(gaps) - 1
    sums = np.cumsum(gaps)
    scale = n_points / sums[n_points]

    places = np.full(n_points + _USUAL_POINTS, np.inf)
    n_before = np.zeros(n_points + 2, np.uint32)
    for point in range(n_points):
        places[point] = sums[point] * scale
        n_before[uint64(places[point] + 1)] = point + 1
    highest = n_before[0]
    for whole in range(len(n_before)):
        n_before[whole] = highest = max(highest, n_before[whole])
    return places, n_before


@kernel
def draw(weights: Array, places: Array, n_before: Array) -> Array:
    """Count how often each row is drawn by some `Points`, under weights that sum to 1."""
    n_rows = len(weights)
    counts = np.empty(n_rows)
    row_end = 0.0
    n_counted = np.int64(0)
    for row in range(n_rows):
        row_end += weights[row] * n_rows
        nearby = n_before[uint64(min(int(row_end), n_rows))]
        n_passed = np.int64(nearby)
        for i in range(_USUAL_POINTS):  # without a branch
            n_passed += places[uint64(nearby + i)] < row_end
        while places[uint64(n_passed)] < row_end:
            n_passed += 1
        counts[row] = n_passed - n_counted
        n_counted = n_passed
    counts[n_rows - 1] += n_rows - n_counted  # the points that rounding left beyond the last row
    return counts
