"""How much of each class a node of a tree has in each bin.

A *tally* is one integer that holds a weight in its high bits and a number of rows in its low 24, so one addition
adds both. Sums of integers are exact, which lets a child's histogram be had from its parent's by subtraction.

`histogram[column, bin, class]` is a tally. Kernels cast their indices to `uint64` in hot loops, which spares numba's
check for a negative index.
"""

from typing import NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros
from numpy import uint64

from misclass._utils.arrays import Array
from misclass._utils.jit import kernel
from misclass.engines.boosting.bins import MISSING, N_BINS
from misclass.engines.boosting.nodes import WORD_BITS

NEGATIVE = 0
POSITIVE = 1
_N_CLASSES = 2

_COUNT_BITS = 24
MOST_ROWS = (1 << _COUNT_BITS) - 1
WEIGHT_SCALE = 2.0**38  # weights that sum to 1 become whole numbers whose sum fits into a tally

_PADDED_BINS = N_BINS + 4  # exactly 256 would put every column in the same sets of the processor's cache
_UNROLLED_COLUMNS = 4

# For each plain Python integer, numba would compile another copy of `add_rows`.
ADD = np.int64(1)
SUBTRACT = np.int64(-1)


class BinnedRows(NamedTuple):
    """The training rows of a tree."""

    bins: Array  # [row, column]
    y: Array  # `NEGATIVE` or `POSITIVE`
    tallies: Array  # each row's tally for the tree that is growing
    n_bins: Array  # each column's number of bins of values
    nominal: Array  # whether each column holds categories


class Totals(NamedTuple):
    """The tally of each class among some rows."""

    negative: int
    positive: int


@kernel
def tally_of(weight: int, n_rows: int) -> int:
    """Pack a whole weight and a number of rows."""
    return (weight << _COUNT_BITS) + n_rows


@kernel
def weight_of(tally: int) -> int:
    """Unpack the weight."""
    return tally >> _COUNT_BITS


@kernel
def count_of(tally: int) -> int:
    """Unpack the number of rows."""
    return tally & MOST_ROWS


def make_histograms(count: int, n_columns: int) -> Array:
    """Make a stack of histograms of no rows."""
    return np.zeros((count, n_columns, _PADDED_BINS, _N_CLASSES), np.int64)


@kernel(allocates=False)
def add_rows(histogram: Array, training: BinnedRows, rows: Array, sign: np.int64) -> None:
    """Add `sign * tallies[row]` to `histogram[column, bins[row, column], y[row]]`, for these rows and all columns."""
    bins = training.bins
    n_columns = bins.shape[1]
    n_unrolled = n_columns - n_columns % _UNROLLED_COLUMNS

    flat = histogram.reshape(-1)
    bin_stride = uint64(_N_CLASSES)
    column_stride = uint64(_PADDED_BINS * _N_CLASSES)

    for row in rows:
        tally = sign * training.tallies[row]
        offset = uint64(training.y[row])
        for first_column in range(0, n_unrolled, _UNROLLED_COLUMNS):
            for i in range(_UNROLLED_COLUMNS):  # the compiler unrolls only a loop of fixed length
                bin_number = uint64(bins[row, uint64(first_column + i)])
                flat[offset + uint64(i) * column_stride + bin_number * bin_stride] += tally
            offset += uint64(_UNROLLED_COLUMNS) * column_stride
        for column in range(n_unrolled, n_columns):
            bin_number = uint64(bins[row, uint64(column)])
            flat[offset + bin_number * bin_stride] += tally
            offset += column_stride


@kernel(allocates=False)
def fill(histogram: Array, training: BinnedRows, rows: Array) -> None:
    """Clear a histogram, and add these rows."""
    flat = histogram.reshape(-1)
    for column, n_bins in enumerate(training.n_bins):
        for i in _cells(column, n_bins):
            flat[i] = 0
        histogram[column, MISSING, NEGATIVE] = 0
        histogram[column, MISSING, POSITIVE] = 0
    add_rows(histogram, training, rows, ADD)


@kernel(allocates=False)
def subtract(histogram: Array, part: Array, n_bins: Array) -> None:
    """Take the histogram of some rows out of one that has them."""
    flat = histogram.reshape(-1)
    flat_part = part.reshape(-1)
    for column in range(len(n_bins)):
        for i in _cells(column, n_bins[column]):
            flat[i] -= flat_part[i]
        histogram[column, MISSING, NEGATIVE] -= part[column, MISSING, NEGATIVE]
        histogram[column, MISSING, POSITIVE] -= part[column, MISSING, POSITIVE]


@kernel(inline="always")
def _cells(column: int, n_bins: int) -> range:
    """Say where a column's bins of values lie in a flattened histogram."""
    start = column * _PADDED_BINS * _N_CLASSES
    return range(uint64(start), uint64(start + n_bins * _N_CLASSES))


@kernel(inline="always")
def list_occupied(column_histogram: Array, n_bins: int, occupied: Array) -> int:
    """Write the bins of values that hold rows into `occupied`, in rising order, and return their number."""
    n_occupied = 0
    for bin_number in range(n_bins):
        # Every bin is written, and the next overwrites an empty one. That is faster than a branch.
        occupied[uint64(n_occupied)] = bin_number
        either_class = column_histogram[uint64(bin_number), NEGATIVE] | column_histogram[uint64(bin_number), POSITIVE]
        n_occupied += either_class != 0
    return n_occupied


@kernel(inline="always")
def fill_column(column_histogram: Array, training: BinnedRows, column: int, rows: Array, occupied: Array) -> int:
    """Fill one column's empty histogram from a few rows, and do what `list_occupied` does without visiting all bins."""
    # The set of occupied bins, as four words of bits. Unlike an array, four variables stay in registers.
    word0 = word1 = word2 = word3 = uint64(0)
    for row in rows:
        bin_number = training.bins[row, uint64(column)]
        column_histogram[bin_number, training.y[row]] += training.tallies[row]

        word_number = bin_number // WORD_BITS
        bit = uint64(1) << uint64(bin_number % WORD_BITS)
        word0 |= bit * uint64(word_number == 0)
        word1 |= bit * uint64(word_number == 1)
        word2 |= bit * uint64(word_number == 2)
        word3 |= bit * uint64(word_number == 3)
    word3 &= ~(uint64(1) << uint64(MISSING % WORD_BITS))

    n_occupied = 0
    for word_number, word in enumerate((word0, word1, word2, word3)):
        while word:
            occupied[uint64(n_occupied)] = word_number * WORD_BITS + np.int64(trailing_zeros(word))
            n_occupied += 1
            word &= word - uint64(1)  # clears the lowest bit that is set
    return n_occupied


@kernel(inline="always")
def clear_column(column_histogram: Array, occupied: Array, n_occupied: int) -> None:
    """Undo `fill_column`."""
    for i in range(n_occupied):
        column_histogram[uint64(occupied[i]), NEGATIVE] = 0
        column_histogram[uint64(occupied[i]), POSITIVE] = 0
    column_histogram[MISSING, NEGATIVE] = 0
    column_histogram[MISSING, POSITIVE] = 0
