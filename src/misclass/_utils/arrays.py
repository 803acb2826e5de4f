"""Small array helpers that several layers share."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

_BLOCK_ROWS = 16_384
_FEW_COLUMNS = 8  # below this, NumPy sums rows much faster in Fortran order, with the same result


class DistinctRows(NamedTuple):
    """The distinct rows of a matrix, in order of appearance.

    Attributes
    ----------
    first_indices : ndarray of int
        Where each distinct row first stands in the matrix.
    inverse : ndarray of int
        For each row of the matrix, which distinct row it is: ``rows[first_indices][inverse]`` equals ``rows``.
    """

    first_indices: Array
    inverse: Array


def normalise(values: Array) -> Array:
    """Divide each row by its sum. A row of zeros becomes uniform."""
    row_sums = values.sum(axis=1, keepdims=True, dtype=np.float64)
    uniform = np.full(values.shape, 1 / values.shape[1])
    return np.divide(values, row_sums, out=uniform, where=row_sums > 0)


def softmax(scores: Array) -> Array:
    """Turn each row of scores into probabilities that are proportional to their exponentials.

    Unlike SciPy's, it gives double precision for scores in single precision, so that each row sums to 1 closely.
    """
    if scores.shape[1] < _FEW_COLUMNS:
        scores = np.asfortranarray(scores)
    shifted = scores - scores.max(axis=1, keepdims=True)  # this keeps the exponentials from overflowing
    exponentials = np.exp(shifted, dtype=np.float64)
    return np.ascontiguousarray(exponentials / exponentials.sum(axis=1, keepdims=True))


def whole_numbers(counts: Array) -> Array:
    """Round counts so that their sum is kept: those with the largest fractions go up.

    Examples
    --------
    >>> whole_numbers(np.array([0.5, 1.7, 1.8]))
    array([0, 2, 2])
    """
    rounded = np.floor(counts).astype(np.int64)
    largest_fractions_first = np.argsort(rounded - counts, axis=None, kind="stable")
    rounded.flat[largest_fractions_first[: round(counts.sum()) - rounded.sum()]] += 1
    return rounded


def squared_lengths(points: Array) -> Array:
    """Give each row's sum of squares."""
    return np.einsum("ij,ij->i", points, points)


def in_blocks(function: Callable[[Array], Array], rows: Array, size: int = _BLOCK_ROWS) -> Array:
    """Apply a row-wise function to `size` rows at a time, which bounds its working memory."""
    if len(rows) <= size:
        return function(rows)

    results = [function(rows[start : start + size]) for start in range(0, len(rows), size)]
    return np.concatenate(results)


def distinct_rows(rows: Array) -> DistinctRows:
    """Find the distinct rows of a matrix. Rows are equal if their bytes are, so NaN equals NaN.

    Examples
    --------
    >>> distinct_rows(np.array([[5, 5], [1, 2], [5, 5]]))
    DistinctRows(first_indices=array([0, 1]), inverse=array([0, 1, 0]))
    """
    row_of_bytes = np.dtype((np.void, rows.shape[1] * rows.itemsize))
    packed_rows = np.ascontiguousarray(rows).view(row_of_bytes).ravel()
    _, first_indices, inverse = np.unique(packed_rows, return_index=True, return_inverse=True)

    # NumPy numbers the distinct rows in sorted order. Number them in order of appearance instead.
    by_appearance = np.argsort(first_indices)
    new_numbers = np.argsort(by_appearance)
    return DistinctRows(first_indices[by_appearance], new_numbers[inverse])


def stratified_bootstrap(labels: Array, rng: np.random.Generator) -> Array:
    """Draw row numbers with replacement within each class, so that every class keeps its size."""
    draws = []
    for label in np.unique(labels):
        class_rows = np.flatnonzero(labels == label)
        draws.append(rng.choice(class_rows, size=len(class_rows)))
    return np.concatenate(draws)
