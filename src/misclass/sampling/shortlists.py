"""Each query's nearest points so far, and the compiled steps of the neighbour search."""

import numpy as np

from misclass.arrays import Array, squared_lengths
from misclass.compiling import kernel

_BLOCK_PAIRS = 100_000  # they stay in the processor's cache


class Shortlists:
    """For each query q, the points p with the lowest scores |p|^2 - 2 q.p: their squared distances less |q|^2.

    Attributes
    ----------
    points : ndarray of shape (n_queries, count)
        Their numbers, lowest score first. Of equal scores the lower number is ahead.
    """

    def __init__(self, queries: Array, count: int) -> None:
        self.points = np.zeros((len(queries), count), np.int64)
        self._scores = np.full((len(queries), count), np.inf)
        self._queries = queries
        self._squared_lengths = squared_lengths(queries)

    def reach(self) -> Array:
        """Give the squared distance from each query to the last on its list."""
        return self._scores[:, -1] + self._squared_lengths

    def offer(self, query_numbers: Array, point_numbers: Array, points: Array) -> None:
        """Merge some points into some of the lists."""
        lengths = squared_lengths(points)
        minus_twice_points = -2 * points.T
        queries_per_block = _BLOCK_PAIRS // len(points)
        for start in range(0, len(query_numbers), queries_per_block):
            block = query_numbers[start : start + queries_per_block]
            products = self._queries[block] @ minus_twice_points
            _merge(products, lengths, block, point_numbers, self._scores, self.points)


@kernel(fastmath=True)
def squared_gaps(queries: Array, points: Array, box: Array) -> Array:
    """Give the squared distance from each query to the smallest box around the points with these numbers."""
    lowest, highest = points[box[0]].copy(), points[box[0]].copy()
    for point in box:
        for axis in range(len(lowest)):
            lowest[axis] = min(lowest[axis], points[point, axis])
            highest[axis] = max(highest[axis], points[point, axis])

    gaps = np.empty(len(queries))
    for query in range(len(queries)):
        total = 0.0
        for axis in range(len(lowest)):
            total += max(lowest[axis] - queries[query, axis], queries[query, axis] - highest[axis], 0.0) ** 2
        gaps[query] = total
    return gaps


@kernel
def _merge(products: Array, lengths: Array, queries: Array, points: Array, scores: Array, shortlists: Array) -> None:
    """Insert each of the `points` whose score, `products[query, point] + lengths[point]`, is low enough."""
    last_rank = scores.shape[1] - 1
    for i, query in enumerate(queries):
        score_to_beat = scores[query, last_rank]
        for j in range(len(points)):
            score = products[i, j] + lengths[j]
            if score > score_to_beat:
                continue
            rank = last_rank + 1
            while rank > 0 and (score, points[j]) < (scores[query, rank - 1], shortlists[query, rank - 1]):
                rank -= 1
            if rank <= last_rank:
                for later in range(last_rank, rank, -1):
                    scores[query, later] = scores[query, later - 1]
                    shortlists[query, later] = shortlists[query, later - 1]
                scores[query, rank] = score
                shortlists[query, rank] = points[j]
                score_to_beat = scores[query, last_rank]
