"""The nearest points by Euclidean distance."""

import numpy as np

from misclass.arrays import Array

# A search of more pairs is approximate, so that its time grows only with the rows.
_EXACT_PAIRS = 2_000_000_000
_CELL_POINTS = 8_000

_BOX_POINTS = 512
_SAMPLE_POINTS = 128  # which show along what to halve a box
_ROUNDING = 1e-9  # of a squared distance


def nearest_points(queries: Array, points: Array, count: int) -> Array:
    """Give the numbers of each query's `count` nearest points, nearest first."""
    if len(queries) * len(points) > _EXACT_PAIRS:
        return _search_own_cell(queries, points, count)
    return _search_all(queries, points, count)


def _search_own_cell(queries: Array, points: Array, count: int) -> Array:
    """Halve the points along their main axis until they are few, and search only a query's own cell."""
    if len(points) <= max(_CELL_POINTS, 2 * count):
        return _search_all(queries, points, count)

    sample = points[:: len(points) // _CELL_POINTS]
    main_axis = np.linalg.eigh(np.cov(sample.T)).eigenvectors[:, -1]
    heights = points @ main_axis
    lower_points, upper_points = np.array_split(np.argsort(heights), 2)
    boundary = (heights[lower_points[-1]] + heights[upper_points[0]]) / 2
    is_upper = queries @ main_axis > boundary

    nearest = np.empty((len(queries), count), np.int64)
    nearest[~is_upper] = lower_points[_search_own_cell(queries[~is_upper], points[lower_points], count)]
    nearest[is_upper] = upper_points[_search_own_cell(queries[is_upper], points[upper_points], count)]
    return nearest


def _search_all(queries: Array, points: Array, count: int) -> Array:
    """Search each query's nearest box of points, and then the other boxes that are nearer than its last neighbour."""
    from misclass.sampling.shortlists import Shortlists, squared_gaps  # numba is slow to load

    shortlists = Shortlists(queries, count)
    boxes = _boxes(points, np.arange(len(points)))
    if len(boxes) == 1:
        shortlists.offer(np.arange(len(queries)), boxes[0], points)
        return shortlists.points

    gaps = np.array([squared_gaps(queries, points, box) for box in boxes])
    first_box = gaps.argmin(axis=0)

    for number, box in enumerate(boxes):
        shortlists.offer(np.flatnonzero(first_box == number), box, points[box])
    for number, box in enumerate(boxes):
        may_gain = (first_box != number) & (gaps[number] <= shortlists.reach() + _ROUNDING)
        shortlists.offer(np.flatnonzero(may_gain), box, points[box])
    return shortlists.points


def _boxes(points: Array, numbers: Array) -> list[Array]:
    """Halve some points along the coordinate that varies most, until they are few."""
    if len(numbers) <= _BOX_POINTS:
        return [numbers]
    sample = points[numbers[:: 1 + len(numbers) // _SAMPLE_POINTS]]
    order = np.argsort(points[numbers, sample.var(axis=0).argmax()], kind="stable")
    lower, upper = np.array_split(numbers[order], 2)
    return _boxes(points, lower) + _boxes(points, upper)
