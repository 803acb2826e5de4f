"""How a tree is stored, in memory and in saved models.

A tree is an integer array with a row for each node, the root first. A row holds:

- at `COLUMN`, the column that the node splits;
- at `LEFT_CHILD`, the number of its left child, which the right one follows;
- at `VOTE`, the class that has most of its weight, 1 on a tie;
- from `RIGHT_BINS` on, the set of bins that go right, as four words of 64 bits.

A leaf is its own left child and sends no bin right, so a row that has reached it stays there.
"""

import numpy as np
from numpy import uint64

from misclass._utils.arrays import Array
from misclass._utils.jit import kernel
from misclass.engines.boosting.bins import N_BINS

WORD_BITS = 64
N_WORDS = N_BINS // WORD_BITS

COLUMN = 0
LEFT_CHILD = 1
VOTE = 2
RIGHT_BINS = 3
NODE_SIZE = RIGHT_BINS + N_WORDS

_ALL_BITS = -1


@kernel(inline="always")
def goes_right(tree: Array, node: uint64, bins: Array, row: uint64) -> int:
    """Give 1 if the node sends this row right, and else 0."""
    return sends_right(tree, node, bins[row, uint64(tree[node, COLUMN])])


@kernel(inline="always")
def sends_right(tree: Array, node: uint64, bin_number: int) -> int:
    """Give 1 if the node sends this bin right, and else 0."""
    word = tree[node, uint64(RIGHT_BINS + bin_number // WORD_BITS)]
    return (word >> (bin_number % WORD_BITS)) & 1


@kernel(inline="always")
def send_bin(right_bins: Array, bin_number: int, right: bool) -> None:
    """Put one bin into a node's set of bins that go right, or take it out."""
    word = bin_number // WORD_BITS
    bit = bin_number % WORD_BITS
    without_bin = right_bins[word] & ~(1 << bit)
    right_bins[word] = without_bin | (np.int64(right) << bit)


@kernel(inline="always")
def send_right_from(right_bins: Array, first_right: int) -> None:
    """Make a node's set of bins that go right hold just `range(first_right, N_BINS)`."""
    for word in range(N_WORDS):
        n_left_bits = max(first_right - word * WORD_BITS, 0)
        right_bins[word] = _ALL_BITS << n_left_bits if n_left_bits < WORD_BITS else 0
