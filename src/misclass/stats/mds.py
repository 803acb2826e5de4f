"""Classical multidimensional scaling."""

import numpy as np

from misclass._utils.arrays import Array

_NEGLIGIBLE_VARIANCE = 1e-12  # as a share of the first axis's


def classical_mds(points: Array) -> Array:
    """Give each point two coordinates that keep the Euclidean distances as well as a projection can.

    Parameters
    ----------
    points : ndarray of shape (n_points, n_dimensions)
        Any number of either.

    Returns
    -------
    ndarray of shape (n_points, 2)
        Each axis is turned so that the last point lies on its positive side. An axis that the points do not need,
        such as the second for points on a line, is all zeros.
    """
    from sklearn.manifold import ClassicalMDS  # slow to load

    n_points, n_dimensions = points.shape
    if n_points < 2 or n_dimensions == 0:
        return np.zeros((n_points, 2))

    # The eigenvalue of an axis that is not needed is zero but for rounding, so its square root is noise or NaN.
    scaling = ClassicalMDS(n_components=2)
    with np.errstate(invalid="ignore"):
        coordinates = scaling.fit_transform(points - points.mean(axis=0))  # distances are more exact near the origin
    needed = scaling.eigenvalues_ > _NEGLIGIBLE_VARIANCE * scaling.eigenvalues_.max()
    coordinates[:, ~needed] = 0

    return coordinates * np.where(coordinates[-1] < 0, -1, 1)
