"""Kernel ridge regression on the classes, validated by its closed-form leave-one-out predictions."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.linalg import lapack

from misclass.arrays import Array, in_blocks, softmax
from misclass.features.design import Design
from misclass.features.rows import Rows
from misclass.learners.base import Candidate, Validation, log_loss
from misclass.learners.calibration import fit_scores
from misclass.learners.neural import design_matrix
from misclass.seeds import generator


@dataclass
class Kernel:
    """Scores are sums of exp(-distance ** power) to stored training rows."""

    design: Design
    scale: Array  # of each column of the design
    power: float
    centres: Array
    coefficients: Array
    bias: Array

    def probabilities(self, x: Array) -> Array:
        """A row of probabilities for each row."""

        def block(part: Array) -> Array:
            points = self.design.matrix(part).astype(np.float64) * self.scale
            return _similarity(_squared(points, self.centres), self.power) @ self.coefficients

        return softmax(in_blocks(block, x, 256) + self.bias)


def _squared(a: Array, b: Array) -> Array:
    squared = a @ (-2 * b.T)
    squared += np.einsum("ij,ij->i", a, a)[:, None]
    squared += np.einsum("ij,ij->i", b, b, dtype=a.dtype)
    return np.maximum(squared, 0, out=squared)


def _similarity(squared: Array, power: float) -> Array:
    return np.exp(-np.minimum(np.sqrt(squared) if power == 1 else squared, 40))


@dataclass(frozen=True)
class _Choice:
    power: float
    sharpness: float
    ridge: float


@dataclass
class _Fit:
    choice: _Choice
    scale: Array
    coefficients: Array
    bias: Array
    validated: Array
    loss: float


def _solve(x: Array, rows: Rows, relevance: Array, choice: _Choice) -> _Fit:
    spread = np.sqrt(2 * (x * relevance).var(axis=0).sum()) or 1.0
    scale = (relevance * choice.sharpness / spread).astype(np.float32)
    gram = _similarity(_squared(x * scale, x * scale), choice.power)
    np.fill_diagonal(gram, 1 + choice.ridge)
    factor, failed = lapack.spotrf(gram.T, lower=True, overwrite_a=True)
    if failed:  # rounding made the matrix indefinite
        return _solve(x, rows, relevance, replace(choice, ridge=choice.ridge * 10))
    root = lapack.strtri(factor, lower=True, overwrite_c=True)[0]
    targets = (np.eye(rows.n_classes)[rows.y] - rows.counts() / len(rows)).astype(np.float32)
    coefficients = root.T @ (root @ targets)
    left_out = (targets - coefficients / np.einsum("ij,ij->j", root, root)[:, None]).astype(np.float64)
    slope, bias = fit_scores(left_out * 5, rows, pull=0.02, bias_pull=0.1)
    validated = softmax(left_out * 5 * slope + bias)
    return _Fit(choice, scale, coefficients * 5 * slope, bias, validated, log_loss(validated, rows))


def _relevance(x: Array, fit: _Fit) -> Array:
    """How steeply the fitted scores change along each column, in root mean square."""
    points = x * fit.scale
    squared = _squared(points, points)
    slopes = _similarity(squared, fit.choice.power)
    if fit.choice.power == 1:
        slopes = np.divide(slopes, np.sqrt(squared), out=np.zeros_like(slopes), where=squared > 1e-4)
    steepness = np.zeros(x.shape[1])
    for coefficients in fit.coefficients.T.astype(np.float32):
        gradients = slopes @ (points * coefficients[:, None]) - points * (slopes @ coefficients)[:, None]
        steepness += np.square(gradients * fit.scale).mean(axis=0)
    return np.sqrt(steepness / (steepness.mean() or 1.0)) + 1e-3


def kernel(validation: Validation) -> Candidate:
    """The kernel's shape and each column's relevance are chosen on a sample; the model keeps a larger one."""
    rows, rng = validation.rows, generator(validation.seed, "kernel")
    x = design_matrix(rows, True)

    def sample(most: int) -> Array:
        return np.sort(rng.permutation(len(rows))[:most])

    few, many = sample(int(1000 * validation.effort**0.4)), sample(int(4000 * validation.effort**0.5))
    part, even = rows.take(few), np.ones(x.shape[1])
    plain = min(
        (_solve(x[few], part, even, _Choice(1, 0.7, ridge)) for ridge in (0.01, 0.5)),
        key=lambda fit: fit.loss,
    )
    relevance = _relevance(x[few], plain)
    weighted = _solve(x[few], part, relevance, plain.choice)
    # The relevance was learned from the same rows, so it must win clearly.
    best, relevance = (weighted, relevance) if weighted.loss < 0.93 * plain.loss else (plain, even)
    for choice in (_Choice(2, 1.0, 0.1 + best.choice.ridge * 3), _Choice(2, 2.0, 0.02 + best.choice.ridge)):
        best = min(best, _solve(x[few], part, relevance, choice), key=lambda fit: fit.loss)
    if len(many) > len(few):
        best = _solve(x[many], rows.take(many), relevance, best.choice)
    model = Kernel(
        Design.of(rows, True),
        best.scale,
        best.choice.power,
        x[many] * best.scale,
        best.coefficients,
        best.bias,
    )
    kept = np.isin(validation.index, many)
    validated = np.empty((len(kept), rows.n_classes))
    validated[kept] = best.validated[np.searchsorted(many, validation.index[kept])]
    validated[~kept] = model.probabilities(validation.held.x[~kept])
    return Candidate(model, validated)
