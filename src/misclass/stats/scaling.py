"""Classical multidimensional scaling."""

import numpy as np

from misclass.arrays import Array


def plane(points: Array) -> Array:
    """Two coordinates for each point that keep the Euclidean distances as well as a projection can.

    Each axis is turned so that the last point lies on its positive side.
    """
    left, lengths, _ = np.linalg.svd(points - points.mean(axis=0), full_matrices=False)
    found = np.zeros((len(points), 2))
    found[:, : len(lengths[:2])] = (left * lengths)[:, :2]
    return found * np.where(found[-1] < 0, -1, 1)
