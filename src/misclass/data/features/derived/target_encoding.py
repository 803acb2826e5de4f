"""Target encoding, as a ridge regression of the class on a cell's terms. For whole values it is a smoothed mean."""

import numpy as np
from scipy import sparse

from misclass._utils.arrays import Array
from misclass.data.features.derived.evidence import sums_by
from misclass.data.features.derived.terms import Bags
from misclass.data.rows import Rows, Split

_LEAST_SHARE = 1e-4  # of the rows; terms that are rarer are all about equally unfamiliar
_MOST_STEPS = 30
_TOLERANCE = 1e-3  # of the squared residual at the start; the learners need only a rough solution


def centred_classes(rows: Rows) -> Array:
    """Give the one-hot classes minus their shares. With two classes only the second column is needed."""
    centred = np.eye(rows.n_classes)[rows.y] - rows.priors()
    return centred[:, 1:] if rows.n_classes == 2 else centred


def fit_terms(bags: Bags, rows: Rows, ridge: float) -> Array:
    """Learn what each term adds to each class's encoding, and how common it is.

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
    ndarray of shape (n_terms, n_targets + 1)
        The coefficients, and then the log of how common the term is.
    """
    n_values = bags.matrix.shape[0]
    weight = rows.weight / rows.weight.mean()
    value_weight = np.bincount(bags.value_of_row, weight, n_values)
    sums = sums_by(bags.value_of_row, centred_classes(rows), weight, n_values)
    coefficients = _solve(bags.matrix, value_weight, sums, ridge)
    shares = bags.matrix.T @ value_weight / len(rows)  # unlike counts, they mean the same in a fold as in all rows
    return np.column_stack([coefficients, np.log1p(shares / _LEAST_SHARE)])


def encode_bags(bags: Bags, coefficients: Array) -> Array:
    """Sum the coefficients of each row's terms."""
    return (bags.matrix @ coefficients)[bags.value_of_row]


def cross_fit(bags: Bags, rows: Rows, ridge: float, splits: list[Split]) -> Array:
    """Encode each row by a fit on others. A row that no split tests, such as the earliest, gets zeros."""
    encoded = np.zeros((len(rows), centred_classes(rows).shape[1] + 1))
    for train, test in splits:
        if len(train):
            encoded[test] = encode_bags(bags.take(test), fit_terms(bags.take(train), rows.take(train), ridge))
    return encoded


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
