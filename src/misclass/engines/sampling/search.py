"""The nearest points by Euclidean distance."""

import numpy as np

from misclass._utils.arrays import Array, squared_lengths
from misclass._utils.jit import kernel

# A search of more pairs is approximate, so that its time grows only with the rows.
_EXACT_PAIRS = 2_000_000_000
_CELL_POINTS = 8_000

# A block of so many points, and so many pairs of query and point, stays in the processor's cache.
_BLOCK_POINTS = 512
_BLOCK_PAIRS = 100_000


def find_nearest_points(queries: Array, points: Array, count: int) -> Array:
    """Give the numbers of each query's `count` nearest points, nearest first. Ties go to the lower number."""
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
    """Compare each query q with each point p by the score |p|^2 - 2 q.p, which is their squared distance less |q|^2."""
    nearest = np.zeros((len(queries), count), np.int64)
    scores = np.full((len(queries), count), np.inf)
    for first_point in range(0, len(points), _BLOCK_POINTS):
        some_points = points[first_point : first_point + _BLOCK_POINTS]
        lengths = squared_lengths(some_points)
        minus_twice_points = -2 * some_points.T
        queries_per_block = _BLOCK_PAIRS // len(some_points)
        for first_query in range(0, len(queries), queries_per_block):
            block = slice(first_query, first_query + queries_per_block)
            _insert_nearer(queries[block] @ minus_twice_points, lengths, first_point, scores[block], nearest[block])
    return nearest


@kernel
def _insert_nearer(products: Array, lengths: Array, first_point: int, scores: Array, nearest: Array) -> None:
    """Insert each point into a query's sorted list, if its score `products[query, point] + lengths[point]` belongs."""
    last_rank = scores.shape[1] - 1
    for query in range(len(products)):
        score_to_beat = scores[query, last_rank]
        for point in range(len(lengths)):
            score = products[query, point] + lengths[point]
            if score >= score_to_beat:
                continue
            rank = last_rank
            while rank > 0 and score < scores[query, rank - 1]:
                scores[query, rank] = scores[query, rank - 1]
                nearest[query, rank] = nearest[query, rank - 1]
                rank -= 1
            scores[query, rank] = score
            nearest[query, rank] = first_point + point
            score_to_beat = scores[query, last_rank]
