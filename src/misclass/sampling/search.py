"""The nearest points by Euclidean distance."""

import numpy as np

from misclass.arrays import Array

# A search of more pairs is approximate, so that its time grows only with the rows.
_EXACT_PAIRS = 2_000_000_000
_CELL_POINTS = 8_000

# The exact search goes by blocks of pairs that stay in the processor's cache.
_BLOCK_PAIRS = 100_000
_BLOCK_POINTS = 512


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
    """Rank the points p for a query q by |p|^2 - 2 q.p, which is their squared distance less the constant |q|^2."""
    from misclass.sampling.shortlists import update_shortlists  # numba is slow to load

    squared_lengths = np.einsum("ij,ij->i", points, points)
    minus_twice_points = -2 * points.T
    best_scores = np.full((len(queries), count), np.inf)
    best_points = np.zeros((len(queries), count), np.int64)

    points_per_block = min(len(points), _BLOCK_POINTS)
    queries_per_block = _BLOCK_PAIRS // points_per_block
    for first_query in range(0, len(queries), queries_per_block):
        query_block = slice(first_query, first_query + queries_per_block)
        for first_point in range(0, len(points), points_per_block):
            point_block = slice(first_point, first_point + points_per_block)
            products = queries[query_block] @ minus_twice_points[:, point_block]
            update_shortlists(
                products, squared_lengths[point_block], first_point, best_scores[query_block], best_points[query_block]
            )
    return best_points
