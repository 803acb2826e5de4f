"""Small array helpers that several layers share."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def normalised(values: Array) -> Array:
    """Rows divided by their sums; a row of zeros becomes uniform."""
    sums = values.sum(axis=1, keepdims=True, dtype=np.float64)
    return np.divide(values, sums, out=np.full(values.shape, 1 / values.shape[1]), where=sums > 0)


def softmax(scores: Array) -> Array:
    """Probabilities proportional to the exponentials of each row."""
    powers = np.exp(scores - scores.max(axis=1, keepdims=True), dtype=np.float64)
    return powers / powers.sum(axis=1, keepdims=True)


def in_blocks(function: Callable[[Array], Array], rows: Array, size: int = 16_384) -> Array:
    """Apply a row-wise function a block at a time, which bounds its working memory."""
    if len(rows) <= size:
        return function(rows)
    return np.concatenate([function(rows[start : start + size]) for start in range(0, len(rows), size)])


def distinct_rows(rows: Array) -> tuple[Array, Array]:
    """The first index of each distinct row, in order of appearance, and each row's place in that list."""
    packed = np.ascontiguousarray(rows).view(f"V{rows.shape[1] * rows.itemsize}").ravel()
    _, first, inverse = np.unique(packed, return_index=True, return_inverse=True)
    order = np.argsort(first)
    return first[order], np.argsort(order)[inverse]


def stratified_bootstrap(labels: Array, rng: np.random.Generator) -> Array:
    """Row numbers drawn with replacement within each class, so that no class is lost."""
    members = [np.flatnonzero(labels == label) for label in np.unique(labels)]
    return np.concatenate([rng.choice(own, len(own)) for own in members])
