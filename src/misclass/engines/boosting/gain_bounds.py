"""Upper bounds on the gain of each column's best cut, for a small node.

They are found from the node's rows, without a histogram or sorting, for many columns at once. The exact search then
skips each column whose bound is too low to win, so the tree is the same as that of a full search.

The gain is convex along a run of rows of one class. So the best cut lies just below or just above a row of the rarer
class. Each such cut is tried by comparing that row with all others, and its gain is approximated in 32-bit floats.
"""

from typing import NamedTuple

import numpy as np
from numpy import uint64

from misclass._utils.arrays import Array
from misclass._utils.jit import kernel
from misclass.engines.boosting.bins import MISSING
from misclass.engines.boosting.histograms import NEGATIVE, POSITIVE, BinnedRows, Totals, count_of, weight_of
from misclass.engines.simd import (
    LANES,
    Vector,
    broadcast,
    load,
    load_broadcast,
    maximum,
    minimum,
    multiply_add,
    rough_log2,
    store,
    where_greater,
)

MOST_ROWS = 256
# The most error of an approximate gain, as a share of the node's weight. It comes from the logarithms and the sums.
GAIN_TOLERANCE = 1e-3

# Estimates of time, which choose how a node is searched and never change a tree.
# The unit is one comparison of two rows in a vector of columns.
_WORK_OF_BIN = 2
_WORK_OF_COLUMN = 30
_WORK_OF_ROW = 10
_WORK_OF_ROW_VECTOR = 5
_WORK_OF_CATEGORY = 6
_WORK_OF_GAINS = 20


class BoundBuffers(NamedTuple):
    """The arrays that `bound_gains` reuses. They hold a node's rows as floats, each class in its own list."""

    bins: Array  # [class, position, column], with columns up to a whole number of vectors
    shares: Array  # [class, position]: of the node's weight
    least_impurity: Array  # [column]: what the best cut leaves, in bits
    highest_bin: Array  # [column]


def make_bound_buffers(n_columns: int) -> BoundBuffers:
    """Make the buffers for rows with so many columns."""
    width = n_columns + -n_columns % LANES
    least_impurity, highest_bin = np.empty((2, width), np.float32)
    shares = np.empty((2, MOST_ROWS), np.float32)
    return BoundBuffers(np.zeros((2, MOST_ROWS, width), np.float32), shares, least_impurity, highest_bin)


class Workload(NamedTuple):
    """What the search of a node takes, with a histogram and without."""

    of_histogram: int
    per_row: int  # without a histogram
    n_vectors: int


@kernel(allocates=False)
def estimate_workload(training: BinnedRows) -> Workload:
    """Estimate the work on a table's nodes."""
    n_vectors = -(-len(training.n_bins) // LANES)
    of_histogram = 0
    per_row = _WORK_OF_ROW + n_vectors * _WORK_OF_ROW_VECTOR
    for column, n_bins in enumerate(training.n_bins):
        of_histogram += _WORK_OF_COLUMN + n_bins * _WORK_OF_BIN
        per_row += _WORK_OF_CATEGORY * _is_unordered(training, column)
    return Workload(of_histogram, per_row, n_vectors)


@kernel
def is_quicker_from_rows(n_rows: int, totals: Totals, workload: Workload) -> bool:
    """Say whether a node is better searched without a histogram. If so, all nodes below it are."""
    n_rare = min(count_of(totals.negative), count_of(totals.positive), n_rows // 2)
    work = n_rows * workload.per_row + workload.n_vectors * n_rare * (n_rows + _WORK_OF_GAINS)
    return n_rows <= MOST_ROWS and work <= workload.of_histogram


@kernel(inline="always")
def _is_unordered(training: BinnedRows, column: int) -> bool:
    return training.nominal[column] & (training.n_bins[column] > 2)


@kernel(error_model="numpy", allocates=False)
def bound_gains(
    training: BinnedRows, rows: Array, totals: Totals, impurity: float, buffers: BoundBuffers, upper_bounds: Array
) -> float:
    """Write an upper bound on each column's gain, and return a lower bound on the best gain of all.

    The upper bound is infinite for a column with missing values or with more than two categories.
    The lower bound ignores the least size of a leaf, so the cut that reaches it may turn out not to be allowed.
    """
    weight = weight_of(totals.negative) + weight_of(totals.positive)
    n_negative, n_positive = _copy_rows(training, rows, weight, buffers)
    rare = POSITIVE if n_positive < n_negative else NEGATIVE
    for first_column in range(0, len(upper_bounds), LANES):
        _try_cuts(buffers, first_column, rare, min(n_negative, n_positive), max(n_negative, n_positive))

    highest = 0.0
    for column in range(len(upper_bounds)):
        unordered = (buffers.highest_bin[column] == MISSING) | _is_unordered(training, column)
        upper_bound = impurity + weight * (GAIN_TOLERANCE - np.log(2) * buffers.least_impurity[column])
        upper_bounds[column] = np.inf if unordered else upper_bound
        highest = highest if unordered else max(highest, upper_bound)
    return max(highest - 2 * GAIN_TOLERANCE * weight, 0.0)


@kernel(inline="always")
def _copy_rows(training: BinnedRows, rows: Array, weight: int, buffers: BoundBuffers) -> tuple[int, int]:
    """Fill the buffers' lists, and give their lengths."""
    n_positive = 0
    for i, row in enumerate(rows):
        y = training.y[row]
        position = uint64(n_positive if y else i - n_positive)
        n_positive += y
        buffers.shares[y, position] = weight_of(training.tallies[row]) / weight
        for column in range(training.bins.shape[1]):
            buffers.bins[y, position, column] = training.bins[row, column]
    return len(rows) - n_positive, n_positive


@kernel(inline="always")
def _try_cuts(buffers: BoundBuffers, first_column: int, rare: int, n_rare: int, n_common: int) -> None:
    """Fill in `least_impurity` and `highest_bin` for one vector of columns."""
    rare_bins, rare_shares = buffers.bins[rare], buffers.shares[rare, :n_rare]
    common_bins, common_shares = buffers.bins[1 - rare], buffers.shares[1 - rare, :n_common]
    all_rare, highest_rare = _sum_shares(rare_bins, rare_shares, first_column)
    all_common, highest_common = _sum_shares(common_bins, common_shares, first_column)

    least = broadcast(1.0)
    for position in range(n_rare):
        threshold = load(rare_bins, position * rare_bins.shape[1] + first_column)
        rare_below, rare_above = _below_and_above(rare_bins, rare_shares, first_column, threshold)
        common_below, common_above = _below_and_above(common_bins, common_shares, first_column, threshold)
        just_below = _impurity(rare_below, common_below) + _impurity(all_rare - rare_below, all_common - common_below)
        just_above = _impurity(rare_above, common_above) + _impurity(all_rare - rare_above, all_common - common_above)
        least = minimum(least, minimum(just_below, just_above))
    store(buffers.least_impurity, first_column, least)
    store(buffers.highest_bin, first_column, maximum(highest_rare, highest_common))


@kernel(inline="always")
def _sum_shares(bins: Array, shares: Array, first_column: int) -> tuple[Vector, Vector]:
    """The sum of the shares, and the highest bins. It is summed in order, so no partial sum exceeds it by rounding."""
    total = highest = broadcast(0.0)
    for position in range(len(shares)):
        total = total + load_broadcast(shares, position)
        highest = maximum(highest, load(bins, position * bins.shape[1] + first_column))
    return total, highest


@kernel(inline="always")
def _below_and_above(bins: Array, shares: Array, first_column: int, threshold: Vector) -> tuple[Vector, Vector]:
    below = above = zero = broadcast(0.0)
    for position in range(len(shares)):
        row_bins = load(bins, position * bins.shape[1] + first_column)
        share = load_broadcast(shares, position)
        below = below + where_greater(threshold, row_bins, share, zero)
        above = above + where_greater(row_bins, threshold, share, zero)
    return below, above


@kernel(inline="always")
def _impurity(one: Vector, other: Vector) -> Vector:
    """The sum of two classes' shares times their entropy, in bits."""
    both = one + other
    return both * rough_log2(both) - multiply_add(one, rough_log2(one), other * rough_log2(other))
