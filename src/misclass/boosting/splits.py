"""The split of a node with the least entropy, from histograms.

A histogram cell is one integer: the weight in its high bits and the number of rows in its low 24. Sums are
therefore exact, so a child's histogram can be had by subtraction. `histogram[column, bin]` holds one cell for
each class. A split is the set of bins that go right, as 256 bits.
"""

import numpy as np
from numba import njit
from numba.cpython.unsafe.numbers import trailing_zeros

from misclass.arrays import Array
from misclass.boosting.bins import MISSING

COUNT_BITS = 24
COUNT_MASK = (1 << COUNT_BITS) - 1
_u = np.uint64  # unsigned indices need no check for negative ones


@njit(inline="always")
def _xlogx(x: int, table: Array) -> float:
    return table[_u(x)] if x < len(table) else x * np.log(x)


@njit(inline="always")
def _impurity(negative: int, positive: int, table: Array) -> float:
    return _xlogx(negative + positive, table) - _xlogx(negative, table) - _xlogx(positive, table)


@njit(inline="always")
def _occupied(cells: Array, size: int, order: Array) -> int:
    """List the bins of values that hold rows."""
    count = 0
    for place in range(size):
        order[_u(count)] = place
        count += (cells[_u(place), 0] | cells[_u(place), 1]) != 0
    return count


@njit(inline="always")
def _gather(bins: Array, column: int, rows: Array, cell: Array, y: Array, cells: Array, order: Array) -> int:
    """Fill one column's histogram from a few rows, and list its occupied bins without visiting the others."""
    low = second = third = high = _u(0)
    for row in rows:
        place = bins[row, _u(column)]
        cells[place, y[row]] += cell[row]
        bit, word = _u(1) << _u(place & 63), place >> 6
        low |= bit * _u(word == 0)
        second |= bit * _u(word == 1)
        third |= bit * _u(word == 2)
        high |= bit * _u(word == 3)
    count = 0
    for word, bits in enumerate((low, second, third, high & ~(_u(1) << _u(63)))):
        while bits:
            order[_u(count)] = 64 * word + np.int64(trailing_zeros(bits))
            bits &= bits - _u(1)
            count += 1
    return count


@njit(cache=True, nogil=True)
def _by_share(cells: Array, order: Array, count: int) -> None:
    """Sort categories by their share of positives: for two classes the best subset is a prefix of that."""
    for i in range(1, count):
        moving = order[i]
        while i and float(cells[order[i - 1], 1] >> COUNT_BITS) * (cells[moving, 0] >> COUNT_BITS) > float(
            cells[moving, 1] >> COUNT_BITS
        ) * (cells[order[i - 1], 0] >> COUNT_BITS):
            order[i] = order[i - 1]
            i -= 1
        order[i] = moving


@njit(inline="always")
def _scan(
    cells: Array, order: Array, count: int, left: tuple, node: tuple, least: int, table: Array, best: float
) -> tuple[float, int]:
    """The best gain from sending a prefix of `order` left, on top of `left`; -1 if none beats `best`."""
    (negative, positive), (all_negative, all_positive, impurity, slack), cut = left, node, -1
    rows = (all_negative + all_positive) & COUNT_MASK
    n, p = all_negative >> COUNT_BITS, all_positive >> COUNT_BITS
    bar = best * n * p / (n + p)
    for i in range(count):
        negative += cells[_u(order[_u(i)]), 0]
        positive += cells[_u(order[_u(i)]), 1]
        a, b = negative >> COUNT_BITS, positive >> COUNT_BITS
        # The gain is at most chi-squared, which needs no logarithm and rules out most cuts.
        lean = float(a) * p - float(b) * n
        if lean * lean > bar * (a + b) * (n + p - a - b):
            gain = impurity - _impurity(a, b, table) - _impurity(n - a, p - b, table)
            if gain > best + slack and least <= (negative + positive) & COUNT_MASK <= rows - least:
                best, cut, bar = gain, i, gain * n * p / (n + p)
    return best, cut


@njit(cache=True, nogil=True, error_model="numpy")
def best_split(
    data: tuple,
    rows: Array,
    totals: tuple,
    histogram: Array,
    filled: bool,
    order: Array,
    least: int,
    out: Array,
) -> int:
    """The column to split, or -1; `out` gets the bins that go right.

    Unless `filled`, the last slot of `histogram` is used column by column, and left empty.
    """
    bins, y, cell, sizes, nominal, table = data
    n, p = totals[0] >> COUNT_BITS, totals[1] >> COUNT_BITS
    node = (totals[0], totals[1], _impurity(n, p, table), 1e-12 * _xlogx(n + p, table))
    best, chosen = 0.0, -1
    for column in range(len(sizes)):
        cells = histogram[column if filled else len(sizes)]
        count = _occupied(cells, sizes[column], order) if filled else _gather(bins, column, rows, cell, y, cells, order)
        missing = (cells[MISSING, 0], cells[MISSING, 1])
        some_missing = missing[0] + missing[1] != 0
        if nominal[column]:
            order[count] = MISSING
            count += some_missing
            _by_share(cells, order, count)
        for missing_left in range(1 + (some_missing and not nominal[column])):
            left = (missing[0] * missing_left, missing[1] * missing_left)
            best, cut = _scan(cells, order, count, left, node, least, table, best)
            if cut >= 0:
                chosen = column
                _mark(out, cells, order[:count], cut, nominal[column], missing_left, n + p)
        if not filled:
            for i in range(count):
                cells[_u(order[i]), 0] = cells[_u(order[i]), 1] = 0
            cells[MISSING, 0] = cells[MISSING, 1] = 0
    return chosen


@njit(cache=True, nogil=True)
def _mark(out: Array, cells: Array, order: Array, cut: int, nominal: bool, missing_left: int, weight: int) -> None:
    """Write a split as bits. Values that the node never saw follow the greater weight, or the nearer side."""
    left = 0
    for place in order[: cut + 1]:
        left += (cells[place, 0] + cells[place, 1]) >> COUNT_BITS
    heavier_right = 2 * left < weight
    if nominal:
        out[:] = -np.int64(heavier_right)
        for i, place in enumerate(order):
            _set(out, place, i > cut)
        return
    first_right = (order[cut] + order[cut + 1] + 1) // 2 if cut + 1 < len(order) else MISSING
    for word in range(4):
        out[word] = 0 if first_right >= 64 * word + 64 else -1 << max(first_right - 64 * word, 0)
    _set(out, MISSING, not missing_left if cells[MISSING, 0] + cells[MISSING, 1] else heavier_right)


@njit(inline="always")
def _set(bits: Array, place: int, right: bool) -> None:
    bits[place >> 6] = bits[place >> 6] & ~(1 << (place & 63)) | np.int64(right) << (place & 63)
