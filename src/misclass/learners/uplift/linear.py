"""Effects that differ along the columns: a little along many of them, or much along a few.

Both members are Bayesian regressions on terms of the form action × column. They work from the terms' sums of
products, so that a fold costs only a subtraction.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from misclass._utils.arrays import Array
from misclass._utils.deadlines import checkpoint
from misclass._utils.storable import storable
from misclass.data.features.design import Design
from misclass.data.features.splines import LinearSplines
from misclass.learners.uplift.residuals import Member, Residuals

_MOST_TERMS = 900
_ROWS_AT_ONCE = 8192
_NUMBER_SCALE = 0.5  # two standard deviations of a number then count like a category against the rest

# Priors, in log odds.
_DENSE_SIZES = np.geomspace(0.05, 3, 14)  # the length of the vector of all coefficients
_SPARSE_SIZES = np.array([0.3, 0.6, 1.2])  # of one coefficient
_MOST_SPARSE_TERMS = 8
_SWEEPS = 6


@storable("linear effects")
@dataclass
class LinearEffects:
    """Deviations that are linear in some columns of a design.

    Attributes
    ----------
    design : Design or LinearSplines
        Makes the matrix.
    columns, means : ndarray of shape (n_columns,)
        The matrix's columns that are used, and what they are centred by.
    coefficients : ndarray of shape (n_columns, n_outputs, n_contrasts)
        Of the centred columns.
    """

    design: Design | LinearSplines
    columns: Array
    means: Array
    coefficients: Array

    def deviations(self, features: Array) -> Array:
        """Give the deviations as `[row, output, contrast]`."""
        return np.tensordot(self.design.matrix(features)[:, self.columns] - self.means, self.coefficients, axes=1)


class _Sums(NamedTuple):
    """The normal equations of a weighted least-squares fit."""

    information: Array  # [output, term, term]
    scores: Array  # [output, term]


def fit_linear(residuals: Residuals) -> Member:
    """Fit a ridge regression, averaged over its penalties by their evidence."""
    return _fit(residuals, Design.of(residuals.rows, robust=True), _ridge)


def fit_sparse(residuals: Residuals) -> Member:
    """Fit a sum of single effects (Wang et al. 2020), each of which may be a slope, a category or a soft step."""
    rows = residuals.rows
    design = LinearSplines.of(rows) if LinearSplines.suit(rows) else Design.of(rows, robust=True)
    return _fit(residuals, design, _sum_of_single_effects)


def _fit(residuals: Residuals, design: Design | LinearSplines, solve: Callable[[Array, Array], Array]) -> Member:
    rows, n_contrasts = residuals.rows, residuals.contrasts.shape[1]
    matrix = design.matrix(rows.x)
    means = np.average(matrix, 0, rows.weight)
    matrix -= means.astype(np.float32)
    columns = _most_telling(matrix, rows.x[:, -1], max(1, _MOST_TERMS // n_contrasts))
    matrix = matrix[:, columns]
    scales = np.where(columns < np.sum(rows.levels == 0), _NUMBER_SCALE, 1).astype(np.float32)

    def coefficients(sums: _Sums) -> Array:
        checkpoint()
        by_output = np.array([solve(*of_output) for of_output in zip(*sums, strict=True)])
        return by_output.reshape(len(by_output), len(columns), n_contrasts).transpose(1, 0, 2) * scales[:, None, None]

    by_fold = [_sum_up(residuals, matrix, scales, split.test) for split in residuals.splits]
    total = _Sums(*(np.sum(parts, axis=0) for parts in zip(*by_fold, strict=True)))
    validated = [
        np.tensordot(matrix[split.test], coefficients(_Sums(*map(np.subtract, total, of_fold))), axes=1)
        for split, of_fold in zip(residuals.splits, by_fold, strict=True)
    ]
    model = LinearEffects(design, columns, means[columns], coefficients(total))
    return Member(model, residuals.folds.in_row_order(validated))


def _most_telling(centred: Array, risk: Array, count: int) -> Array:
    """Pick the columns that go most with the risk, if there are too many. That takes no look at the effects."""
    if centred.shape[1] <= count:
        return np.arange(centred.shape[1])
    strengths = np.abs(risk.astype(np.float32) @ centred) / (np.linalg.norm(centred, axis=0) + 1e-9)
    return np.sort(np.argsort(-strengths, kind="stable")[:count])


def _sum_up(residuals: Residuals, matrix: Array, scales: Array, numbers: Array) -> _Sums:
    """Add up the normal equations of some rows."""
    n_outputs, n_terms = residuals.values.shape[1], matrix.shape[1] * residuals.contrasts.shape[1]
    information, scores = np.zeros((n_outputs, n_terms, n_terms)), np.zeros((n_outputs, n_terms))
    for block in np.array_split(numbers, 1 + len(numbers) // _ROWS_AT_ONCE):
        contrasts, weight = residuals.contrasts[block].astype(np.float32), residuals.rows.weight[block]
        terms = ((matrix[block] * scales)[:, :, None] * contrasts[:, None]).reshape(len(block), n_terms)
        for output in range(n_outputs):
            weighted = terms * np.sqrt(weight * residuals.variances[block, output], dtype=np.float32)[:, None]
            information[output] += weighted.T @ weighted
            scores[output] += (weight * residuals.values[block, output]).astype(np.float32) @ terms
    return _Sums(information, scores)


def _ridge(information: Array, scores: Array) -> Array:
    eigenvalues, eigenvectors = np.linalg.eigh(information)
    along = scores @ eigenvectors
    prior_variances = _DENSE_SIZES[:, None] ** 2 / len(scores)
    means, log_evidence = _posterior(eigenvalues.clip(0), along, prior_variances)
    return eigenvectors @ (softmax(log_evidence.sum(axis=1)) @ means)


def _sum_of_single_effects(information: Array, scores: Array) -> Array:
    """Let each effect in turn explain what the others leave. Beforehand it is as likely to be absent as present."""
    effects = np.zeros((_MOST_SPARSE_TERMS, len(scores)))
    left, diagonal = scores.copy(), information.diagonal().clip(0)
    for _ in range(_SWEEPS):
        for effect in effects:
            left += information @ effect
            means, log_evidence = _posterior(diagonal, left, _SPARSE_SIZES[:, None] ** 2)
            probabilities = softmax(np.append(log_evidence - np.log(log_evidence.size), 0))[:-1]
            effect[:] = (probabilities.reshape(means.shape) * means).sum(axis=0)
            left -= information @ effect
    return effects.sum(axis=0)


def _posterior(information: Array, scores: Array, prior_variances: Array) -> tuple[Array, Array]:
    """Give the means of independent coefficients under normal priors, and their log Bayes factors against 0."""
    means = scores * prior_variances / (1 + prior_variances * information)
    return means, (means * scores - np.log1p(prior_variances * information)) / 2
