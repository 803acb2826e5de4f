"""A two-class entropy tree on binned rows.

A tree is an integer array with a row for each node: its column, its left child (the right one is next), its
vote, and four words whose bits say which bins go right. A leaf is its own child and has no bits set.
"""

from functools import cache

import numpy as np
from numba import njit
from scipy.special import xlogy

from misclass.arrays import Array
from misclass.boosting.bins import MISSING, Bins
from misclass.boosting.splits import COUNT_BITS, COUNT_MASK, best_split
from misclass.features.rows import Rows
from misclass.size_limits import require_at_most

COLUMN, CHILD, VOTE, BITS = range(4)
_WEIGHT_SCALE = 2.0**38  # weights that sum to 1 become integers
_SLOT = 260  # bins a column; not 256, which would put every column in the same cache sets
_u = np.uint64


@cache
def _xlogx_table() -> Array:
    whole = np.arange(1 << 16)
    return xlogy(whole, whole)


class TreeLearner:
    """Grows trees on one set of rows, which is binned once."""

    def __init__(self, rows: Rows, y: Array, max_depth: int | None, min_leaf: int, counted: bool) -> None:
        require_at_most(len(rows), COUNT_MASK, "rows for the built-in tree", "Use a sample.")
        self.inputs = rows.remember("bins", lambda: Bins.learn(rows))
        binned = rows.remember("binned", lambda: self.inputs.of(rows.x))
        sizes = self.inputs.sizes()
        self._data = (binned, y, np.empty(len(y), np.int64), sizes, rows.levels > 0, _xlogx_table())
        self._histogram = np.zeros((len(sizes) + 1, _SLOT, 2), np.int64)
        self._settings = (max_depth or len(rows), min_leaf, counted)

    def __call__(self, weights: Array) -> tuple[Array, Array]:
        """A tree for these counts (if `counted`) or weights, and its votes on all the rows."""
        tree = _grow(self._data, weights, self._histogram, *self._settings)
        return tree, votes(tree, self._data[0])


@njit(inline="always")
def _goes_right(tree: Array, node: np.uint64, bins: Array, row: np.uint64) -> int:
    place = bins[row, _u(tree[node, COLUMN])]
    return tree[node, _u(BITS + (place >> 6))] >> (place & 63) & 1


@njit(inline="always")
def _step(tree: Array, node: np.uint64, bins: Array, row: int) -> np.uint64:
    return _u(tree[node, CHILD] + _goes_right(tree, node, bins, _u(row)))


@njit(cache=True, nogil=True)
def votes(tree: Array, bins: Array) -> Array:
    """The tree's vote on each row. All unfinished rows take one step at a time, which needs no branches."""
    out = np.empty(len(bins), np.uint8)
    rows, nodes = np.empty(1024, np.uint64), np.empty(1024, np.uint64)
    for top in range(0, len(bins), 1024):
        active = min(1024, len(bins) - top)
        for i in range(active):
            rows[i], nodes[i] = top + i, 0
        while active:
            count = _u(0)
            for i in range(active):
                row = rows[i]
                node = _step(tree, nodes[i], bins, row)
                out[row], rows[count], nodes[count] = tree[node, VOTE], row, node
                count += _u(_u(tree[node, CHILD]) != node)
            active = int(np.int64(count))
    return out


@njit(cache=True, nogil=True)
def _add(histogram: Array, data: tuple, rows: Array, sign: int) -> None:
    bins, y, cell = data[0], data[1], data[2]
    flat = histogram.reshape(-1)
    columns, step = bins.shape[1], _u(2 * _SLOT)
    for row in rows:
        value, at = sign * cell[row], _u(y[row])
        for first in range(0, columns - 3, 4):  # the compiler unrolls only a loop of fixed length
            for k in range(4):
                flat[at + _u(k) * step + _u(2) * _u(bins[row, _u(first + k)])] += value
            at += _u(4) * step
        for column in range(columns - columns % 4, columns):
            flat[at + _u(2) * _u(bins[row, _u(column)])] += value
            at += step


@njit(cache=True, nogil=True)
def _refill(histogram: Array, data: tuple, rows: Array) -> None:
    for column, size in enumerate(data[3]):
        cells = histogram[column].reshape(-1)
        for at in range(2 * size):
            cells[at] = 0
        cells[2 * MISSING] = cells[2 * MISSING + 1] = 0
    _add(histogram, data, rows, 1)


@njit(inline="always")
def _partition(tree: Array, node: int, data: tuple, rows: Array, spare: Array) -> tuple[int, int, int]:
    """Move the rows that go left to the front. Returns their number and their totals by class."""
    bins, y, cell = data[0], data[1], data[2]
    left = right = both = positive = 0
    for i in range(len(rows)):
        row = rows[i]
        side = _goes_right(tree, _u(node), bins, row)
        rows[_u(left)] = spare[_u(right)] = row
        left, right, value = left + 1 - side, right + side, cell[row] * (1 - side)
        both, positive = both + value, positive + value * y[row]
    for i in range(right):
        rows[_u(left + i)] = spare[i]
    return left, both - positive, positive


@njit(cache=True, nogil=True)
def _grow(data: tuple, weights: Array, histogram: Array, max_depth: int, least: int, counted: bool) -> Array:
    y, cell, sizes = data[1], data[2], data[3]
    rows, count, both, positive = np.empty(len(y), np.uint32), 0, 0, 0
    for row in range(len(y)):
        whole = int(weights[row] if counted else weights[row] * _WEIGHT_SCALE + 0.5)
        cell[row] = value = (whole << COUNT_BITS) + (whole if counted else 1) if counted or weights[row] else 0
        rows[_u(count)] = row
        count, both, positive = count + (value != 0), both + value, positive + value * y[row]
    spare, order = np.empty(count + 1, np.uint32), np.empty(MISSING + 1, np.int64)
    tree = np.empty((2 * min(count, 1 << min(max_depth, 40)) + 1, BITS + 4), np.int64)
    few = sizes.mean() / 3  # below this many rows, visiting only their bins beats a whole histogram
    # The larger child comes next and inherits the histogram, less the smaller child's rows.
    stack, nodes = [(0, 0, count, 0, both - positive, positive, False)], 1
    while stack:
        node, start, end, depth, negative, positive, filled = stack.pop()
        n, p, own = negative >> COUNT_BITS, positive >> COUNT_BITS, rows[start:end]
        tree[node] = 0
        tree[node, CHILD], tree[node, VOTE] = node, p >= n
        if _is_leaf(negative, positive, depth, max_depth, least):
            continue
        if len(own) >= few and not filled:
            _refill(histogram, data, own)
        column = best_split(
            data, own, (negative, positive), histogram, len(own) >= few, order, least, tree[node, BITS:]
        )
        if column < 0:
            continue
        tree[node, COLUMN], tree[node, CHILD] = column, nodes
        size, left_negative, left_positive = _partition(tree, node, data, own, spare)
        small = (nodes, start, start + size, depth + 1, left_negative, left_positive)
        large = (nodes + 1, start + size, end, depth + 1, negative - left_negative, positive - left_positive)
        if 2 * size > len(own):
            small, large = large, small
        inherits = large[2] - large[1] >= few and not _is_leaf(large[4], large[5], depth + 1, max_depth, least)
        if inherits:
            _add(histogram, data, rows[small[1] : small[2]], -1)
        stack.append(small + (False,))  # noqa: RUF005  (numba cannot unpack here)
        stack.append(large + (inherits,))  # noqa: RUF005
        nodes += 2
    return tree[:nodes].copy()


@njit(inline="always")
def _is_leaf(negative: int, positive: int, depth: int, max_depth: int, least: int) -> bool:
    pure = min(negative, positive) >> COUNT_BITS == 0
    return pure or depth >= max_depth or (negative + positive) & COUNT_MASK < 2 * least
