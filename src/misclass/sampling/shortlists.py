"""The compiled step of the neighbour search."""

from misclass.arrays import Array
from misclass.compiling import kernel


@kernel
def update_shortlists(
    products: Array, squared_lengths: Array, first_point: int, best_scores: Array, best_points: Array
) -> None:
    """Merge a block of points into each query's list of the points with the lowest scores so far.

    Parameters
    ----------
    products : ndarray of shape (n_queries, n_points)
        A point's score for a query is this plus its squared length.
    squared_lengths : ndarray of shape (n_points,)
        Of the block's points.
    first_point : int
        The number of the block's first point.
    best_scores, best_points : ndarray of shape (n_queries, count)
        The lists, lowest score first, which are updated in place. Of equal scores the earlier one stays ahead.
    """
    last_rank = best_scores.shape[1] - 1
    for query in range(len(products)):
        score_to_beat = best_scores[query, last_rank]
        for point in range(len(squared_lengths)):
            score = products[query, point] + squared_lengths[point]
            if score < score_to_beat:
                rank = last_rank
                while rank > 0 and score < best_scores[query, rank - 1]:
                    best_scores[query, rank] = best_scores[query, rank - 1]
                    best_points[query, rank] = best_points[query, rank - 1]
                    rank -= 1
                best_scores[query, rank] = score
                best_points[query, rank] = first_point + point
                score_to_beat = best_scores[query, last_rank]
