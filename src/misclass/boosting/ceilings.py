"""The most that any cut of a column can gain, found without logarithms or branches, for several bins at once.

Each class on each side of a cut has an observed weight o, and would be expected to have e if the side did not matter.
All four differ by the same excess d. With t = o / e - 1, Topsøe's ln(1 + t) <= t (6 + t) / (6 + 4 t) gives

    gain = sum(o ln(o / e)) <= d ** 2 * sum((2 e + o) / (e (2 e + 4 o)))

which is close unless a side has several times what is expected of a class.
"""

from typing import NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import leading_zeros
from numpy import float32, int32, uint64

from misclass.arrays import Array
from misclass.boosting.bins import N_BINS
from misclass.boosting.histograms import NEGATIVE, POSITIVE, Totals, weight_of
from misclass.boosting.nodes import WORD_BITS
from misclass.compiling import kernel

FEWEST_BINS = 12  # a column with fewer is searched as quickly as its ceiling is found
_BIN_BITS = N_BINS - 1
_KEPT_BITS = 30  # of a node's weight
_BINS_AT_ONCE = 16

# More than the dropped bits and the 32-bit floats can take off a bound.
_ROUNDING_OF_BOUND = 1e-3
_ROUNDING_OF_WEIGHT = 1e-6
_NOT_ZERO = float32(1e-30)


class Ceiling(NamedTuple):
    """The highest bound among a column's cuts, and the last bin that its cut sends left."""

    gain: float
    last_left: int


def room_for_running_weights() -> Array:
    """Make what `ceiling_of` works in."""
    return np.empty((2, N_BINS), int32)


@kernel(error_model="numpy", allocates=False, fastmath={"contract"})
def ceiling_of(column_histogram: Array, n_bins: int, totals: Totals, running: Array) -> Ceiling:
    """Bound the gains of a column of numbers without gaps."""
    weight = weight_of(totals.negative + totals.positive)
    n_dropped = max(WORD_BITS - leading_zeros(weight) - _KEPT_BITS, 0)
    negative = int32(weight_of(totals.negative) >> n_dropped)
    positive = int32(weight_of(totals.positive) >> n_dropped)
    n_cuts = uint64(n_bins + -n_bins % _BINS_AT_ONCE)  # the bins past the last are empty

    negative_tally = positive_tally = 0
    for bin_number in range(n_cuts):
        negative_tally += column_histogram[bin_number, NEGATIVE]
        positive_tally += column_histogram[bin_number, POSITIVE]
        running[NEGATIVE, bin_number] = weight_of(negative_tally) >> n_dropped
        running[POSITIVE, bin_number] = weight_of(positive_tally) >> n_dropped

    # Floats from zero up rise with their bits. With the bin in the last eight, one maximum finds bound and bin.
    highest = int32(0)
    for bin_number in range(n_cuts):
        bound = _bound(running[NEGATIVE, bin_number], running[POSITIVE, bin_number], negative, positive)
        highest = max(highest, int32((float32(bound).view(int32) & ~_BIN_BITS) | int32(bin_number)))

    gain = float(int32(highest).view(float32)) * (1 << n_dropped)
    return Ceiling(gain * (1 + _ROUNDING_OF_BOUND) + weight * _ROUNDING_OF_WEIGHT, int(highest & _BIN_BITS))


@kernel(inline="always")
def _bound(negative_before: int32, positive_before: int32, negative: int32, positive: int32) -> float32:
    left_negative = float32(negative_before)
    left_positive = float32(positive_before)
    right_negative = float32(int32(negative - negative_before))
    right_positive = float32(int32(positive - positive_before))

    per_weight = float32(1) / float32(negative + positive)
    shares = float32(negative) * per_weight, float32(positive) * per_weight
    excess = (left_negative * right_positive - left_positive * right_negative) * per_weight
    return (
        excess
        * excess
        * (_terms(left_negative, left_positive, shares) + _terms(right_negative, right_positive, shares))
    )


@kernel(inline="always")
def _terms(negative: float32, positive: float32, shares: tuple[float32, float32]) -> float32:
    """The two terms of the sum for one side, with one division."""
    above_negative, below_negative = _fraction(negative, (negative + positive) * shares[NEGATIVE])
    above_positive, below_positive = _fraction(positive, (negative + positive) * shares[POSITIVE])
    above = above_negative * below_positive + above_positive * below_negative
    return above / (below_negative * below_positive + _NOT_ZERO)


@kernel(inline="always")
def _fraction(observed: float32, expected: float32) -> tuple[float32, float32]:
    twice_expected = expected + expected
    return twice_expected + observed, expected * (twice_expected + float32(4) * observed)
