"""A tree's votes on binned rows.

Following one row down a tree takes branches that cannot be predicted, so there are two ways without them. A small tree
*sweeps* all rows once for each split, many rows to an instruction. In a large tree all rows *walk*, a step at a time.
"""

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros
from numpy import uint8, uint64

from misclass.arrays import Array
from misclass.boosting.nodes import COLUMN, LEFT_CHILD, N_WORDS, RIGHT_BINS, VOTE, WORD_BITS, sends_right
from misclass.compiling import kernel

_ROOT = 0
_BLOCK_ROWS = 1024
_NO_RUN = np.int64(-1)

# A row's mark is its vote, or from here on its node's place in a stack. Only a node with two splits below it makes the
# stack higher, so the marks of a tree with so many nodes fit into a byte.
_FIRST_WAITING = 2
_MOST_SWEPT_NODES = 1000

# About the processor's cycles for each.
_WORK_OF_STEP = 5.0
_WORK_OF_SWEEP = 100.0
_WORK_OF_ROW_IN_RUN = 0.05
_WORK_OF_ROW_IN_SET = 2.0


@kernel
def votes(tree: Array, bins: Array) -> Array:
    """Give the vote of the leaf that each row reaches.

    Parameters
    ----------
    tree : ndarray
        From a `TreeLearner`.
    bins : ndarray of shape (n_features, n_rows)
        From that learner's `inputs.of`.

    Returns
    -------
    ndarray of shape (n_rows,)
        1 for positive and 0 for negative.
    """
    return swept(tree, bins) if _sweeping_is_quicker(tree, bins.shape[1]) else walked(tree, bins)


@kernel
def summed_votes(nodes: Array, ends: Array, terms: Array, bins: Array) -> Array:
    """Sum `terms[tree, vote]` for each row, over trees whose `nodes` lie end to end."""
    sums = np.zeros(bins.shape[1])
    start = 0
    for number, end in enumerate(ends):
        if_negative, if_positive = terms[number]
        for row, vote in enumerate(votes(nodes[start:end], bins)):
            sums[row] += if_positive if vote else if_negative
        start = end
    return sums


@kernel(inline="always")
def _sweeping_is_quicker(tree: Array, n_rows: int) -> bool:
    spare_work = n_rows * _WORK_OF_STEP * np.log2(len(tree)) - len(tree) // 2 * _WORK_OF_SWEEP
    if spare_work <= 0 or len(tree) > _MOST_SWEPT_NODES:
        return False
    for node in range(len(tree)):
        if tree[node, LEFT_CHILD] != node:
            first, _ = _run_of_right_bins(tree, node)
            spare_work -= n_rows * (_WORK_OF_ROW_IN_SET if first == _NO_RUN else _WORK_OF_ROW_IN_RUN)
    return spare_work > 0


@kernel
def swept(tree: Array, bins: Array) -> Array:
    """Give the `votes` of a tree that has a split, and no more than a thousand nodes."""
    marks = np.full(bins.shape[1], _FIRST_WAITING, uint8)
    waiting = [_ROOT]
    while waiting:
        node = waiting.pop()
        own_mark = _FIRST_WAITING + len(waiting)
        left = tree[node, LEFT_CHILD]
        left_mark = _mark_of(tree, left, waiting)
        right_mark = _mark_of(tree, left + 1, waiting)
        _sweep(marks, bins[tree[node, COLUMN]], tree, node, uint8(own_mark), uint8(left_mark), uint8(right_mark))
    return marks


@kernel(inline="always")
def _mark_of(tree: Array, child: int, waiting: list[int]) -> int:
    """Give a leaf's vote, or let a split wait."""
    if tree[child, LEFT_CHILD] == child:
        return tree[child, VOTE]
    waiting.append(child)
    return _FIRST_WAITING + len(waiting) - 1


@kernel(allocates=False)
def _sweep(marks: Array, column: Array, tree: Array, node: int, own: uint8, left: uint8, right: uint8) -> None:
    """Give the rows with the node's own mark that of their side."""
    first, last = _run_of_right_bins(tree, node)
    if first == _NO_RUN:
        for row in range(len(marks)):
            side = right if sends_right(tree, uint64(node), column[row]) else left
            marks[row] = side if marks[row] == own else marks[row]
    else:
        for row in range(len(marks)):
            side = right if uint8(column[row] - first) <= uint8(last - first) else left
            marks[row] = side if marks[row] == own else marks[row]


@kernel(allocates=False)
def _run_of_right_bins(tree: Array, node: int) -> tuple[np.int64, np.int64]:
    """The first and the last bin that go right, if all between do. A run may pass from the last bin to bin 0."""
    first = last = _NO_RUN
    bit_before = uint64(tree[node, RIGHT_BINS + N_WORDS - 1]) >> uint64(WORD_BITS - 1)
    for word_number in range(N_WORDS):
        word = uint64(tree[node, RIGHT_BINS + word_number])
        shifted = (word << uint64(1)) | bit_before
        bit_before = word >> uint64(WORD_BITS - 1)

        starts = word & ~shifted
        if starts:
            if first != _NO_RUN or starts & (starts - uint64(1)) != 0:
                return _NO_RUN, _NO_RUN
            first = word_number * WORD_BITS + np.int64(trailing_zeros(starts))
        after_ends = shifted & ~word
        if after_ends:
            last = word_number * WORD_BITS + np.int64(trailing_zeros(after_ends)) - 1
    return first, last


@kernel
def walked(tree: Array, bins: Array) -> Array:
    """Give the `votes` of any tree. The rows of a block that are not yet in a leaf stay at the front of a list."""
    n_rows = bins.shape[1]
    row_votes = np.empty(n_rows, uint8)
    walking_rows = np.empty(_BLOCK_ROWS, uint64)
    their_nodes = np.empty(_BLOCK_ROWS, uint64)
    for first_row in range(0, n_rows, _BLOCK_ROWS):
        n_walking = min(_BLOCK_ROWS, n_rows - first_row)
        for i in range(n_walking):
            walking_rows[i] = first_row + i
            their_nodes[i] = _ROOT

        while n_walking:
            n_still_walking = 0
            for i in range(n_walking):
                row = walking_rows[i]
                node = their_nodes[i]
                child = uint64(tree[node, LEFT_CHILD] + sends_right(tree, node, bins[uint64(tree[node, COLUMN]), row]))
                row_votes[row] = tree[child, VOTE]

                walking_rows[uint64(n_still_walking)] = row
                their_nodes[uint64(n_still_walking)] = child
                n_still_walking += uint64(tree[child, LEFT_CHILD]) != child
            n_walking = n_still_walking
    return row_votes
