"""Solving one kernel ridge regression, with its leave-one-out scores."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.linalg import cholesky, solve_triangular

from misclass._utils.arrays import Array, squared_lengths
from misclass._utils.deadlines import checkpoint
from misclass.data.rows import Rows

FAR = 40  # the largest exponent of a similarity; products of far smaller ones turn denormal and slow
_JITTER = 1e-10  # of the mean diagonal, for centres that are equal


@dataclass(frozen=True)
class Shape:
    """Similarity is exp(-distance ** power), after distances are stretched by the sharpness."""

    power: float
    sharpness: float
    ridge: float


class Landmarks:
    """Centres, laid out so that one product of matrices gives the distances to all of them."""

    def __init__(self, centres: Array) -> None:
        ones = np.ones(len(centres), centres.dtype)
        self._factors = np.vstack([2 * centres.T, -ones, -squared_lengths(centres)])

    def minus_squared_distances(self, points: Array) -> Array:
        """Give them as `[point, centre]`."""
        extended = np.column_stack([points, squared_lengths(points), np.ones(len(points), points.dtype)])
        return extended @ self._factors

    def similarities(self, points: Array, power: float) -> Array:
        """Give exp(-distance ** power), where the exponent goes no lower than minus `FAR`."""
        exponents = self.minus_squared_distances(points)
        exponents.clip(-(FAR ** (2 / power)), 0, out=exponents)
        if power == 1:
            np.negative(np.sqrt(np.negative(exponents, out=exponents), out=exponents), out=exponents)
        return np.exp(exponents, out=exponents)


class Regression(NamedTuple):
    """What each centre adds to the scores, and each row's scores by the regression on all other rows."""

    coefficients: Array
    leave_one_out: Array


def regress(points: Array, centres: Array, rows: Rows, shape: Shape) -> Regression:
    """Regress the one-hot classes, less their shares, on the similarities to the centres (Nyström's method)."""
    checkpoint()
    weight = rows.relative_weight()[:, None]
    landmarks = Landmarks(centres)
    features = landmarks.similarities(points, shape.power)
    weighted = features * np.sqrt(weight)
    normal = weighted.T @ weighted + shape.ridge * landmarks.similarities(centres, shape.power)
    factor = cholesky(normal + _JITTER * normal.diagonal().mean() * np.eye(len(centres)), lower=True)

    whitened = solve_triangular(factor, features.T, lower=True, overwrite_b=True, check_finite=False).T
    targets = np.eye(rows.n_classes)[rows.y] - rows.priors()
    projected = whitened.T @ (targets * weight)
    leverage = weight * squared_lengths(whitened)[:, None]
    left_out = (whitened @ projected - leverage * targets) / np.maximum(1 - leverage, _JITTER)
    return Regression(solve_triangular(factor.T, projected), left_out)
