"""Microaggregation: small groups of similar rows, whose means a model can keep in place of the rows."""

import numpy as np

from misclass._utils.arrays import Array, squared_lengths


def group_similar(points: Array, size: int) -> list[Array]:
    """Divide points into groups that lie close together: the outermost that is left takes its nearest neighbours.

    Parameters
    ----------
    points : ndarray of shape (n_points, n_columns)
        Without gaps.
    size : int
        Of each group. The last also takes the points that are left over, and fewer points make one group.

    Returns
    -------
    list of ndarray
        The numbers of each group's points.

    Examples
    --------
    >>> groups = group_similar(np.array([[0.0], [10], [1], [11]]), size=2)
    >>> sorted(sorted(group.tolist()) for group in groups)
    [[0, 2], [1, 3]]
    """
    centred = np.asfortranarray(points - points.mean(axis=0))
    lengths = squared_lengths(centred)  # infinite once a point has its group
    outermost_first = (point for point in np.argsort(-lengths, kind="stable") if np.isfinite(lengths[point]))
    groups = []
    for _ in range(len(points) // size - 1):
        distances = lengths - centred @ (2 * centred[next(outermost_first)])  # squared, and less a constant
        groups.append(np.argpartition(distances, size)[:size].copy())
        lengths[groups[-1]] = np.inf
    return [*groups, np.flatnonzero(np.isfinite(lengths))]
