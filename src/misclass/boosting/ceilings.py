"""The most that any cut of a column can gain, found without logarithms or branches, for several bins at once.

A cut's gain is at most its chi-squared:

    chi-squared = determinant ** 2 / (left weight * right weight) / (negative * positive / weight)

It is also at most (1 + u) / 2 times that, where u is the most by which a side has less of a class than expected, as a
share of what is expected. Late rounds of boosting have a small u everywhere.
"""

from typing import NamedTuple

import numpy as np
from numpy import uint64

from misclass.arrays import Array
from misclass.boosting.bins import N_BINS
from misclass.boosting.histograms import NEGATIVE, POSITIVE, Totals, weight_of
from misclass.compiling import kernel

FEWEST_BINS = 12  # a column with fewer is searched as quickly as its ceiling is found
_BIN_BITS = N_BINS - 1


class Ceiling(NamedTuple):
    """The highest bound among a column's cuts, and the rows that its cut sends left."""

    gain: float
    left: Totals


@kernel(error_model="numpy", allocates=False)
def ceiling_of(column_histogram: Array, n_bins: int, totals: Totals, running: Array) -> Ceiling:
    """Bound the gains of a column of numbers without gaps. `running[class, bin]` is room for the running tallies."""
    negative_tally = positive_tally = 0
    for bin_number in range(uint64(n_bins)):
        negative_tally += column_histogram[bin_number, NEGATIVE]
        positive_tally += column_histogram[bin_number, POSITIVE]
        running[NEGATIVE, bin_number] = negative_tally
        running[POSITIVE, bin_number] = positive_tally

    negative = float(weight_of(totals.negative))
    positive = float(weight_of(totals.positive))

    # Floats from zero up rise with their bits. With the bin in the last eight, one maximum finds bound and bin.
    highest = np.int64(0)
    for bin_number in range(uint64(n_bins)):
        left_negative = float(weight_of(running[NEGATIVE, bin_number]))
        left_positive = float(weight_of(running[POSITIVE, bin_number]))
        bits = np.float64(_unscaled_bound(left_negative, left_positive, negative, positive)).view(np.int64)
        highest = max(highest, (bits & ~_BIN_BITS) | np.int64(bin_number))

    last_left = highest & _BIN_BITS
    rounded_up = np.int64(highest | _BIN_BITS).view(np.float64)
    gain = rounded_up * (negative + positive) / (negative * positive)
    return Ceiling(gain, Totals(running[NEGATIVE, last_left], running[POSITIVE, last_left]))


@kernel(inline="always")
def _unscaled_bound(left_negative: float, left_positive: float, negative: float, positive: float) -> float:
    """The lesser of a cut's two bounds, times negative * positive / weight."""
    left_weight = left_negative + left_positive
    right_weight = negative + positive - left_weight
    determinant = abs(left_negative * positive - left_positive * negative)
    least_expected = min(negative, positive) * min(left_weight, right_weight)  # times the weight, as the determinant is
    above = determinant * determinant * (least_expected + min(least_expected, determinant))
    return above / max(2 * least_expected * left_weight * right_weight, 1.0)
