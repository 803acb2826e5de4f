"""Solving one kernel ridge regression, with its leave-one-out scores."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.linalg import cholesky, lapack, solve_triangular

from misclass.arrays import Array, squared_lengths
from misclass.deadlines import checkpoint
from misclass.features.rows import Rows

FAR = 40  # further out, 32-bit products turn denormal and slow
_FAR_TO_FACTORISE = 20.7  # a similarity of 1e-9; smaller ones turn denormal in the factorisation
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

    def similarities(self, points: Array, power: float, farthest: float = FAR) -> Array:
        """Give exp(-distance ** power), where the exponent goes no lower than minus `farthest`."""
        exponents = self.minus_squared_distances(points)
        exponents.clip(-(farthest ** (2 / power)), 0, out=exponents)
        if power == 1:
            np.negative(np.sqrt(np.negative(exponents, out=exponents), out=exponents), out=exponents)
        return np.exp(exponents, out=exponents)


class Regression(NamedTuple):
    """The solution of (similarities + ridge / weight) @ coefficients = targets."""

    shape: Shape
    targets: Array
    coefficients: Array
    inverse_root: Array  # of the matrix on the left: the inverse of its Cholesky factor

    def leave_one_out(self) -> Array:
        """Give each row's scores by the regression on all the others."""
        inverse_diagonal = np.einsum("ij,ij->j", self.inverse_root, self.inverse_root)
        return (self.targets - self.coefficients / inverse_diagonal[:, None]).astype(np.float64)


def regress(points: Array, rows: Rows, shape: Shape) -> Regression:
    """Regress the one-hot classes, less their shares. A heavier row has less ridge, as if it were repeated."""
    checkpoint()
    weight = rows.relative_weight()
    gram = Landmarks(points).similarities(points, shape.power, _FAR_TO_FACTORISE)
    np.fill_diagonal(gram, 1 + shape.ridge / weight)
    factor, failed = lapack.spotrf(gram.T, lower=True, overwrite_a=True)
    if failed:  # rounding made the matrix indefinite
        return regress(points, rows, replace(shape, ridge=shape.ridge * 10))

    inverse_root, _ = lapack.strtri(factor, lower=True, overwrite_c=True)
    targets = _targets(rows).astype(np.float32)
    return Regression(shape, targets, inverse_root.T @ (inverse_root @ targets), inverse_root)


class Thinned(NamedTuple):
    """A regression on few centres: what each adds, and each row's scores by the regression on all other rows."""

    coefficients: Array
    leave_one_out: Array


def regress_on_few(points: Array, centres: Array, rows: Rows, shape: Shape) -> Thinned:
    """Fit all the rows as `regress` does, but with coefficients for these centres only (Nyström's method)."""
    checkpoint()
    weight = rows.relative_weight()[:, None]
    landmarks = Landmarks(centres.astype(np.float64))
    features = landmarks.similarities(points.astype(np.float64), shape.power)
    penalty = shape.ridge * landmarks.similarities(centres.astype(np.float64), shape.power)
    normal = features.T @ (features * weight) + penalty
    factor = cholesky(normal + _JITTER * normal.diagonal().mean() * np.eye(len(centres)), lower=True)

    whitened = solve_triangular(factor, features.T, lower=True).T
    targets = _targets(rows)
    projected = whitened.T @ (targets * weight)
    leverage = weight * np.square(whitened).sum(axis=1, keepdims=True)
    left_out = (whitened @ projected - leverage * targets) / (1 - leverage)
    return Thinned(solve_triangular(factor.T, projected), left_out)


def _targets(rows: Rows) -> Array:
    return np.eye(rows.n_classes)[rows.y] - rows.priors()
