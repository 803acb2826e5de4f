"""The most that any cut of a small node can gain, found from its rows without sorting them, for many columns at once.

The gain is convex along a run of rows of one class, so the best cut lies just below or just above a row of the class
that has fewer. Each such cut is found by comparing that row with all others, and its gain is worked out roughly.
"""

from typing import NamedTuple

import numpy as np
from numpy import uint64

from misclass.arrays import Array
from misclass.boosting.bins import MISSING
from misclass.boosting.histograms import NEGATIVE, POSITIVE, BinnedRows, Totals, count_of, weight_of
from misclass.compiling import kernel
from misclass.simd import (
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
ROUGHNESS = 1e-3  # of a gain, over the node's weight: the error of the logarithms, and of summing so many 32-bit floats

# In the time that it takes to compare two rows in one vector of columns. They change no tree, only its speed.
_WORK_OF_BIN = 2
_WORK_OF_COLUMN = 30
_WORK_OF_ROW = 10
_WORK_OF_ROW_VECTOR = 5
_WORK_OF_CATEGORY = 6
_WORK_OF_GAINS = 20


class RowRoom(NamedTuple):
    """Room for a node's rows as floats, each class in its own list."""

    bins: Array  # [class, position, column], with columns up to a whole number of vectors
    shares: Array  # [class, position]: of the node's weight
    least_impurity: Array  # [column]: what the best cut leaves, in bits
    highest_bin: Array  # [column]


def row_room(n_columns: int) -> RowRoom:
    """Make the room for rows with so many columns."""
    width = n_columns + -n_columns % LANES
    least_impurity, highest_bin = np.empty((2, width), np.float32)
    shares = np.empty((2, MOST_ROWS), np.float32)
    return RowRoom(np.zeros((2, MOST_ROWS, width), np.float32), shares, least_impurity, highest_bin)


class Workload(NamedTuple):
    """What the search of a node takes, with a histogram and without."""

    of_histogram: int
    per_row: int  # without a histogram
    n_vectors: int


@kernel(allocates=False)
def workload_of(training: BinnedRows) -> Workload:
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
def screen_rows(
    training: BinnedRows, rows: Array, totals: Totals, impurity: float, room: RowRoom, ceilings: Array
) -> float:
    """Write for each column a gain that no cut exceeds. Give one that some cut beats, if leaves may be small; or 0.

    A column with gaps, or with more than two categories, has an infinite ceiling.
    """
    weight = weight_of(totals.negative) + weight_of(totals.positive)
    n_negative, n_positive = _copy_rows(training, rows, weight, room)
    rare = POSITIVE if n_positive < n_negative else NEGATIVE
    for first_column in range(0, len(ceilings), LANES):
        _try_cuts(room, first_column, rare, min(n_negative, n_positive), max(n_negative, n_positive))

    highest = 0.0
    for column in range(len(ceilings)):
        unordered = (room.highest_bin[column] == MISSING) | _is_unordered(training, column)
        ceiling = impurity + weight * (ROUGHNESS - np.log(2) * room.least_impurity[column])
        ceilings[column] = np.inf if unordered else ceiling
        highest = highest if unordered else max(highest, ceiling)
    return max(highest - 2 * ROUGHNESS * weight, 0.0)


@kernel(inline="always")
def _copy_rows(training: BinnedRows, rows: Array, weight: int, room: RowRoom) -> tuple[int, int]:
    """Fill the room's lists, and give their lengths."""
    n_positive = 0
    for i, row in enumerate(rows):
        y = training.y[row]
        position = uint64(n_positive if y else i - n_positive)
        n_positive += y
        room.shares[y, position] = weight_of(training.tallies[row]) / weight
        for column in range(training.bins.shape[1]):
            room.bins[y, position, column] = training.bins[row, column]
    return len(rows) - n_positive, n_positive


@kernel(inline="always")
def _try_cuts(room: RowRoom, first_column: int, rare: int, n_rare: int, n_common: int) -> None:
    """Fill in `least_impurity` and `highest_bin` for one vector of columns."""
    rare_bins, rare_shares = room.bins[rare], room.shares[rare, :n_rare]
    common_bins, common_shares = room.bins[1 - rare], room.shares[1 - rare, :n_common]
    all_rare, highest_rare = _total(rare_bins, rare_shares, first_column)
    all_common, highest_common = _total(common_bins, common_shares, first_column)

    least = broadcast(1.0)
    for position in range(n_rare):
        threshold = load(rare_bins, position * rare_bins.shape[1] + first_column)
        rare_below, rare_above = _below_and_above(rare_bins, rare_shares, first_column, threshold)
        common_below, common_above = _below_and_above(common_bins, common_shares, first_column, threshold)
        just_below = _impurity(rare_below, common_below) + _impurity(all_rare - rare_below, all_common - common_below)
        just_above = _impurity(rare_above, common_above) + _impurity(all_rare - rare_above, all_common - common_above)
        least = minimum(least, minimum(just_below, just_above))
    store(room.least_impurity, first_column, least)
    store(room.highest_bin, first_column, maximum(highest_rare, highest_common))


@kernel(inline="always")
def _total(bins: Array, shares: Array, first_column: int) -> tuple[Vector, Vector]:
    """The sum of the shares, which no sum of some of them exceeds even by rounding, and the highest bins."""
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
