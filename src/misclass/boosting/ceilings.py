"""The most that any cut of a column can gain, found without logarithms or branches, for several bins at once.

Each class on each side of a cut has an observed weight o, and would be expected to have e if the side did not matter.
All four differ by the same excess d. With t = o / e - 1, Topsøe's ln(1 + t) <= t (6 + t) / (6 + 4 t) gives

    gain = sum(o ln(o / e)) <= d ** 2 * sum((2 e + o) / (e (2 e + 4 o)))

which is close unless a side has several times what is expected of a class.

Blocks of bins are bounded first. The gain is convex, so no cut in a block gains more than if the block's rows of one
class all went left, and those of the other right. Only the blocks that could then win are bounded cut by cut.
"""

from typing import NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import leading_zeros
from numpy import float32, int32, uint64

from misclass.arrays import Array
from misclass.boosting.bins import MISSING, N_BINS
from misclass.boosting.histograms import NEGATIVE, POSITIVE, BinnedRows, Totals, tally_of, weight_of
from misclass.boosting.nodes import WORD_BITS
from misclass.compiling import kernel
from misclass.simd import PAIRS_AT_ONCE, sum_pairs

_BLOCK_BINS = PAIRS_AT_ONCE
_KEPT_BITS = 30  # of a node's weight

# More than the dropped bits and the 32-bit floats can take off a bound.
_ROUNDING_OF_BOUND = 1e-3
_ROUNDING_OF_WEIGHT = 2e-6
_NOT_ZERO = float32(1e-30)

# A `block_room` has two tables, of blocks and of single cuts, with these lines.
_BLOCKS = 0
_CUTS = 1
_BEFORE = 0  # plus the class: its weight in the bins before the block
_AFTER = 2  # the same with the block, or on the cut's left
_PLACE = 4  # the block's first bin, counted through all columns
_BOUND = 5  # as the bits of a float, which from zero up rise as it does
_N_LINES = 6
_LINE_PADDING = 48  # keeps the lines out of the same sets of the processor's cache


class BinCut(NamedTuple):
    """A column's bins up to the `last_left` go left."""

    column: int
    last_left: int


class _Node(NamedTuple):
    """The weight of each class, without so many of its low bits that it fits into 32."""

    negative: int32
    positive: int32
    n_dropped: int


def block_room(n_columns: int) -> Array:
    """Make what the functions here work in."""
    return np.empty((2, _N_LINES, n_columns * N_BINS + _LINE_PADDING), int32)


@kernel(error_model="numpy", allocates=False, fastmath={"contract"})
def bound_blocks(training: BinnedRows, histogram: Array, totals: Totals, room: Array) -> tuple[int, BinCut]:
    """List the blocks of the columns of numbers with their bounds. Give their number, and a cut that gains much."""
    node = _shortened(totals)
    blocks = room[_BLOCKS]
    n_blocks = uint64(0)
    for column, n_bins in enumerate(training.n_bins):
        if training.nominal[column]:
            continue
        negative = positive = 0
        for first_bin in range(0, n_bins, _BLOCK_BINS):
            blocks[_PLACE, n_blocks] = column * N_BINS + first_bin
            _write(blocks, _BEFORE, n_blocks, negative, positive, node)
            more_negative, more_positive = sum_pairs(histogram[column], 2 * first_bin)  # bins past the last are empty
            negative += more_negative
            positive += more_positive
            _write(blocks, _AFTER, n_blocks, negative, positive, node)
            n_blocks += uint64(1)

    for block in range(n_blocks):
        negative_left = _bound(blocks[_AFTER + NEGATIVE, block], blocks[_BEFORE + POSITIVE, block], node)
        positive_left = _bound(blocks[_BEFORE + NEGATIVE, block], blocks[_AFTER + POSITIVE, block], node)
        blocks[_BOUND, block] = float32(max(negative_left, positive_left)).view(int32)

    bounds_at_ends = room[_CUTS, _BOUND]
    _write_bounds(blocks, n_blocks, node, bounds_at_ends)
    place = blocks[_PLACE, _highest(bounds_at_ends, n_blocks)] + _BLOCK_BINS - 1
    return int(np.int64(n_blocks)), BinCut(place // N_BINS, place % N_BINS)


@kernel(error_model="numpy", allocates=False, fastmath={"contract"})
def write_ceilings(
    training: BinnedRows,
    histogram: Array,
    totals: Totals,
    room: Array,
    n_blocks: int,
    least_gain: float,
    ceilings: Array,
) -> BinCut:
    """Write for each column a gain that no cut exceeds of those that reach `least_gain`; 0 if it surely has none.

    A column of categories, or with gaps, has an infinite ceiling. Gives the cut with the highest bound.
    """
    node = _shortened(totals)
    unit = (1 + _ROUNDING_OF_BOUND) * (1 << node.n_dropped)
    slack = _ROUNDING_OF_WEIGHT * weight_of(totals.negative + totals.positive)
    least_bound = float32((least_gain - slack) / unit).view(int32)

    cuts = room[_CUTS]
    n_cuts = _list_cuts(room[_BLOCKS], n_blocks, least_bound, histogram, node, cuts)
    _write_bounds(cuts, n_cuts, node, cuts[_BOUND])

    for column in range(len(ceilings)):
        has_gaps = histogram[column, MISSING, NEGATIVE] + histogram[column, MISSING, POSITIVE] != 0
        ceilings[column] = np.inf if has_gaps or training.nominal[column] else 0
    for first_cut in range(0, np.int64(n_cuts), _BLOCK_BINS):
        highest = int32(0)
        for offset in range(_BLOCK_BINS):
            highest = max(highest, cuts[_BOUND, uint64(first_cut + offset)])
        column = int(cuts[_PLACE, uint64(first_cut)]) // N_BINS
        ceilings[column] = max(ceilings[column], int32(highest).view(float32) * unit + slack)

    top = _highest(cuts[_BOUND], n_cuts)
    place = cuts[_PLACE, top - top % _BLOCK_BINS] + top % _BLOCK_BINS
    return BinCut(place // N_BINS, place % N_BINS)


@kernel(inline="always")
def _list_cuts(blocks: Array, n_blocks: int, least_bound: int32, histogram: Array, node: _Node, cuts: Array) -> uint64:
    """List and count the cuts in the blocks whose bound is high enough. Only a block's first cut gets its place."""
    n_cuts = uint64(0)
    for block in range(uint64(n_blocks)):
        if blocks[_BOUND, block] < least_bound:
            continue
        cuts[_PLACE, n_cuts] = blocks[_PLACE, block]
        column, first_bin = divmod(uint64(blocks[_PLACE, block]), uint64(N_BINS))
        negative = tally_of(blocks[_BEFORE + NEGATIVE, block] << node.n_dropped, 0)
        positive = tally_of(blocks[_BEFORE + POSITIVE, block] << node.n_dropped, 0)
        for offset in range(_BLOCK_BINS):
            negative += histogram[column, first_bin + uint64(offset), NEGATIVE]
            positive += histogram[column, first_bin + uint64(offset), POSITIVE]
            _write(cuts, _AFTER, n_cuts + uint64(offset), negative, positive, node)
        n_cuts += uint64(_BLOCK_BINS)
    return n_cuts


@kernel(inline="always")
def _shortened(totals: Totals) -> _Node:
    n_dropped = max(WORD_BITS - leading_zeros(weight_of(totals.negative + totals.positive)) - _KEPT_BITS, 0)
    negative = int32(weight_of(totals.negative) >> n_dropped)
    positive = int32(weight_of(totals.positive) >> n_dropped)
    return _Node(negative, positive, n_dropped)


@kernel(inline="always")
def _write(lines: Array, line: int, position: uint64, negative: int, positive: int, node: _Node) -> None:
    lines[line + NEGATIVE, position] = weight_of(negative) >> node.n_dropped
    lines[line + POSITIVE, position] = weight_of(positive) >> node.n_dropped


@kernel(inline="always")
def _write_bounds(lines: Array, count: uint64, node: _Node, bounds: Array) -> None:
    for position in range(count):
        bound = _bound(lines[_AFTER + NEGATIVE, position], lines[_AFTER + POSITIVE, position], node)
        bounds[position] = float32(bound).view(int32)


@kernel(inline="always")
def _highest(bounds: Array, count: uint64) -> int:
    """Do what `np.argmax` does, several at a time."""
    highest = int32(0)
    for position in range(count):
        highest = max(highest, bounds[position])
    for position in range(count):
        if bounds[position] == highest:
            return int(np.int64(position))
    return 0


@kernel(inline="always")
def _bound(negative_before: int32, positive_before: int32, node: _Node) -> float32:
    """The module's bound, for a cut with these weights before it."""
    negative, positive, _ = node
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
