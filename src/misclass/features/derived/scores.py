"""What a cell's terms say about the class: ridge regression, which for whole values is smoothed target encoding."""

import numpy as np
from scipy import sparse

from misclass.arrays import Array
from misclass.features.derived.evidence import sums_by
from misclass.features.derived.terms import Bags
from misclass.features.rows import Rows, Split

_LEAST_SHARE = 1e-4  # of the rows; terms that are rarer are all about equally unfamiliar
_MOST_STEPS = 30
_TOLERANCE = 1e-3  # of the squared residual at the start; the learners need no more than the gist


def centred_classes(rows: Rows) -> Array:
    """Give the classes one-hot, less their shares. Of two classes the second says it all."""
    centred = np.eye(rows.n_classes)[rows.y] - rows.priors()
    return centred[:, 1:] if rows.n_classes == 2 else centred


def fit_terms(bags: Bags, rows: Rows, ridge: float) -> Array:
    """Learn what each term adds to each class's score, and how familiar it is.

    Parameters
    ----------
    bags : Bags
        The terms of the rows.
    rows : Rows
        Their classes and weights.
    ridge : float
        The penalty, in rows of mean weight: a value seen in that many keeps half of its effect.

    Returns
    -------
    ndarray of shape (n_terms, n_scores + 1)
        The coefficients, and then the log of how common the term is.
    """
    n_values = bags.matrix.shape[0]
    weight = rows.weight / rows.weight.mean()
    value_weight = np.bincount(bags.value_of_row, weight, n_values)
    sums = sums_by(bags.value_of_row, centred_classes(rows), weight, n_values)
    coefficients = _solve(bags.matrix, value_weight, sums, ridge)
    shares = bags.matrix.T @ value_weight / len(rows)  # unlike counts, they mean the same in a fold as in all rows
    return np.column_stack([coefficients, np.log1p(shares / _LEAST_SHARE)])


def scored(bags: Bags, coefficients: Array) -> Array:
    """Sum the coefficients of each row's terms."""
    return (bags.matrix @ coefficients)[bags.value_of_row]


def cross_fitted(bags: Bags, rows: Rows, ridge: float, splits: list[Split]) -> Array:
    """Score each row by a fit on others. A row that no split tests, as the earliest, is like one of new terms."""
    scores = np.zeros((len(rows), centred_classes(rows).shape[1] + 1))
    for train, test in splits:
        if len(train):
            scores[test] = scored(bags.take(test), fit_terms(bags.take(train), rows.take(train), ridge))
    return scores


def _solve(matrix: sparse.csr_array, weight: Array, sums: Array, ridge: float) -> Array:
    """Solve the normal equations of all classes at once, by conjugate gradients with the diagonal as preconditioner."""
    transposed = matrix.T
    diagonal = (transposed.power(2) @ weight + ridge)[:, None]
    residual = transposed @ sums
    solution = np.zeros_like(residual)
    direction = residual / diagonal
    size = first_size = np.vdot(residual, direction)
    for _ in range(_MOST_STEPS):
        if size <= _TOLERANCE * first_size:
            break
        pushed = transposed @ (weight[:, None] * (matrix @ direction)) + ridge * direction
        step = size / np.vdot(direction, pushed)
        solution += step * direction
        residual -= step * pushed
        size, last_size = np.vdot(residual, residual / diagonal), size
        direction = residual / diagonal + size / last_size * direction
    return solution
