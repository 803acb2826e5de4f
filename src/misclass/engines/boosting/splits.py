"""The split of a node that leaves the least entropy.

A column's occupied bins are put in order, and a *cut* sends the first so many of them left. Numbers are ordered by
value, and their missing values are tried on either side. Categories, among which a missing value is just another,
are ordered by their share of positives: with two classes, the best of all subsets is a cut of that order.

A node's *impurity* is its weight times its entropy, and a split's *gain* is the impurity that it removes.
"""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy import uint64
from scipy.special import xlogy

from misclass._utils.arrays import Array
from misclass._utils.jit import kernel
from misclass.engines.boosting.bins import MISSING, N_BINS
from misclass.engines.boosting.gain_bounds import BoundBuffers, bound_gains, make_bound_buffers
from misclass.engines.boosting.histograms import (
    NEGATIVE,
    POSITIVE,
    BinnedRows,
    Totals,
    clear_column,
    count_of,
    fill_column,
    list_occupied,
    make_histograms,
    weight_of,
)
from misclass.engines.boosting.nodes import send_bin, send_right_from

NO_SPLIT = -1
_NO_CUT = -1
_RELATIVE_ROUNDING = 1e-12
_TABULATED_WEIGHTS = 1 << 16


class SplitWorkspace(NamedTuple):
    """The arrays that the search reuses from node to node and from tree to tree."""

    histograms: Array  # a stack, each of all columns
    column_histogram: Array  # for small nodes, which fill it for one column at a time; empty between them
    order: Array  # one column's occupied bins
    xlogx: Array  # x ln x of small whole numbers
    upper_bounds: Array  # on each column's gain
    bound_buffers: BoundBuffers


def make_workspace(n_columns: int, n_histograms: int) -> SplitWorkspace:
    """Make the workspace for rows with so many columns."""
    [[column_histogram]] = make_histograms(1, 1)
    histograms = make_histograms(n_histograms, n_columns)
    order = np.empty(N_BINS, np.int64)
    return SplitWorkspace(
        histograms, column_histogram, order, _xlogx_table(), np.empty(n_columns), make_bound_buffers(n_columns)
    )


@cache
def _xlogx_table() -> Array:
    x = np.arange(_TABULATED_WEIGHTS)
    return xlogy(x, x)


class _Parent(NamedTuple):
    """The node that is being split."""

    totals: Totals
    impurity: float
    rounding: float  # gains that differ by less are equal, and the first one found wins
    min_leaf: int  # the fewest rows for each child


class _Cut(NamedTuple):
    gain: float
    last_left: int  # a position in the order of the bins, or `_NO_CUT`


@kernel(error_model="numpy", allocates=False)
def find_best_split(
    training: BinnedRows,
    rows: Array,
    totals: Totals,
    min_leaf: int,
    workspace: SplitWorkspace,
    histogram: Array,
    has_histogram: bool,
    right_bins: Array,
) -> int:
    """Find the split of a node with the greatest gain.

    Parameters
    ----------
    training : BinnedRows
        All the rows.
    rows : ndarray
        The numbers of the node's rows.
    totals : Totals
        Of the node's rows.
    min_leaf : int
        The fewest rows for each child.
    workspace : SplitWorkspace
        From `make_workspace`.
    histogram : ndarray
        One of the workspace's.
    has_histogram : bool
        Whether it is this node's. If not, the node's rows are read for each column.
    right_bins : ndarray
        Receives the set of bins that go right.

    Returns
    -------
    int
        The column to split, or `NO_SPLIT` if no split gains anything.
    """
    xlogx = workspace.xlogx
    weight = weight_of(totals.negative) + weight_of(totals.positive)
    impurity = impurity_of(weight_of(totals.negative), weight_of(totals.positive), xlogx)
    parent = _Parent(totals, impurity, _RELATIVE_ROUNDING * xlogx_of(weight, xlogx), min_leaf)

    # Only a node without a histogram is small enough for `bound_gains`.
    if has_histogram:
        workspace.upper_bounds[:] = np.inf
        lower_bound = 0.0
    else:
        lower_bound = bound_gains(training, rows, totals, impurity, workspace.bound_buffers, workspace.upper_bounds)
    column = _find_best_column(training, rows, parent, workspace, histogram, has_histogram, lower_bound, right_bins)
    if column == NO_SPLIT and lower_bound > 0:  # the cut that gave this bound leaves too few rows on one side
        return _find_best_column(training, rows, parent, workspace, histogram, has_histogram, np.float64(0), right_bins)
    return column


@kernel(error_model="numpy", allocates=False)
def _find_best_column(
    training: BinnedRows,
    rows: Array,
    parent: _Parent,
    workspace: SplitWorkspace,
    histogram: Array,
    has_histogram: bool,
    best_gain: float,
    right_bins: Array,
) -> int:
    """Do what `find_best_split` does, among the splits that beat `best_gain`."""
    _, spare_column_histogram, order, xlogx, upper_bounds, _ = workspace
    weight = weight_of(parent.totals.negative) + weight_of(parent.totals.positive)
    best_column = NO_SPLIT
    for column in range(len(training.n_bins)):
        if upper_bounds[column] <= best_gain:
            continue

        column_histogram = histogram[column] if has_histogram else spare_column_histogram
        if has_histogram:
            n_occupied = list_occupied(column_histogram, training.n_bins[column], order)
        else:
            n_occupied = fill_column(column_histogram, training, column, rows, order)

        missing = Totals(column_histogram[MISSING, NEGATIVE], column_histogram[MISSING, POSITIVE])
        has_missing = missing.negative + missing.positive != 0
        nominal = training.nominal[column]
        if nominal:
            if has_missing:
                order[n_occupied] = MISSING
                n_occupied += 1
            _sort_by_positive_share(column_histogram, order, n_occupied)

        n_sides_for_missing = 2 if has_missing and not nominal else 1
        for side in range(n_sides_for_missing):
            missing_left = side == 1
            already_left = missing if missing_left else Totals(0, 0)
            cut = _find_best_cut(column_histogram, order, n_occupied, already_left, parent, best_gain, xlogx)
            if cut.last_left != _NO_CUT:
                best_gain = cut.gain
                best_column = column
                _write_split(right_bins, column_histogram, order[:n_occupied], cut, nominal, missing_left, weight)

        if not has_histogram:
            clear_column(column_histogram, order, n_occupied)
        if best_gain >= parent.impurity:
            break
    return best_column


@kernel(inline="always")
def _gain(left: Totals, parent: _Parent, xlogx: Array) -> float:
    """The gain of sending these rows left; 0 if a child would have too few."""
    right = Totals(parent.totals.negative - left.negative, parent.totals.positive - left.positive)
    if min(count_of(left.negative + left.positive), count_of(right.negative + right.positive)) < parent.min_leaf:
        return 0.0
    left_impurity = impurity_of(weight_of(left.negative), weight_of(left.positive), xlogx)
    right_impurity = impurity_of(weight_of(right.negative), weight_of(right.positive), xlogx)
    return parent.impurity - left_impurity - right_impurity


@kernel(inline="always")
def _find_best_cut(
    column_histogram: Array,
    order: Array,
    n_occupied: int,
    already_left: Totals,
    parent: _Parent,
    gain_to_beat: float,
    xlogx: Array,
) -> _Cut:
    """The cut with the greatest gain, if one beats `gain_to_beat`. The rows `already_left` go left in every cut."""
    negative = weight_of(parent.totals.negative)
    positive = weight_of(parent.totals.positive)
    weight = negative + positive

    # Two upper bounds rule out most cuts without a logarithm or a division. A cut's gain is at most its chi-squared
    # statistic. It is also at most (1 + u) / 2 times that, where u is the largest relative shortfall of a class on a
    # side against its expected weight.
    scaled_gain_to_beat = gain_to_beat * negative * positive / weight
    rarer = float(min(negative, positive))

    last_left = _NO_CUT
    left_negative_tally, left_positive_tally = already_left
    for position in range(n_occupied):
        bin_number = uint64(order[uint64(position)])
        left_negative_tally += column_histogram[bin_number, NEGATIVE]
        left_positive_tally += column_histogram[bin_number, POSITIVE]
        left_negative = weight_of(left_negative_tally)
        left_positive = weight_of(left_positive_tally)
        left_weight = left_negative + left_positive

        determinant = float(left_negative) * positive - float(left_positive) * negative
        to_beat = scaled_gain_to_beat * left_weight * (weight - left_weight)
        if determinant * determinant <= to_beat:
            continue
        least_expected = rarer * min(left_weight, weight - left_weight)  # times the weight, as the determinant is
        if determinant * determinant * (least_expected + abs(determinant)) > 2 * least_expected * to_beat:
            gain = _gain(Totals(left_negative_tally, left_positive_tally), parent, xlogx)
            if gain > gain_to_beat + parent.rounding:
                last_left = position
                gain_to_beat = gain
                scaled_gain_to_beat = gain * negative * positive / weight
    return _Cut(gain_to_beat, last_left)


@kernel(inline="always")
def impurity_of(negative: int, positive: int, xlogx: Array) -> float:
    """Give the total weight times the entropy of two classes with these weights."""
    return xlogx_of(negative + positive, xlogx) - xlogx_of(negative, xlogx) - xlogx_of(positive, xlogx)


@kernel(inline="always")
def xlogx_of(x: int, table: Array) -> float:
    """Give x ln x, from the workspace's table if it reaches so far."""
    return table[uint64(x)] if x < len(table) else x * np.log(x)


@kernel(allocates=False)
def _sort_by_positive_share(column_histogram: Array, order: Array, n_occupied: int) -> None:
    """Sort the first `n_occupied` bins of `order` by insertion, so that equal ones keep their order."""
    for n_sorted in range(1, n_occupied):
        new_bin = order[n_sorted]
        negative = weight_of(column_histogram[new_bin, NEGATIVE])
        positive = weight_of(column_histogram[new_bin, POSITIVE])

        position = n_sorted
        while position > 0:
            earlier_bin = order[position - 1]
            earlier_negative = weight_of(column_histogram[earlier_bin, NEGATIVE])
            earlier_positive = weight_of(column_histogram[earlier_bin, POSITIVE])
            # The odds are compared without dividing, and as floats because the products overflow integers.
            if float(earlier_positive) * negative <= float(positive) * earlier_negative:
                break
            order[position] = earlier_bin
            position -= 1
        order[position] = new_bin


@kernel(allocates=False)
def _write_split(
    right_bins: Array, column_histogram: Array, order: Array, cut: _Cut, nominal: bool, missing_left: bool, weight: int
) -> None:
    """Turn a cut into the set of bins that go right, and decide also for the bins where the node has no rows.

    An unseen number goes to the nearer side. An unseen category or missing value follows the greater weight.
    """
    left_weight = 0
    for bin_number in order[: cut.last_left + 1]:
        left_weight += weight_of(column_histogram[bin_number, NEGATIVE] + column_histogram[bin_number, POSITIVE])
    right_is_heavier = 2 * left_weight < weight

    if nominal:
        send_right_from(right_bins, 0 if right_is_heavier else N_BINS)
        for position, bin_number in enumerate(order):
            send_bin(right_bins, bin_number, position > cut.last_left)
        return

    all_values_go_left = cut.last_left == len(order) - 1
    first_right = MISSING if all_values_go_left else (order[cut.last_left] + order[cut.last_left + 1] + 1) // 2
    send_right_from(right_bins, first_right)

    has_missing = column_histogram[MISSING, NEGATIVE] + column_histogram[MISSING, POSITIVE] != 0
    missing_right = not missing_left if has_missing else right_is_heavier
    send_bin(right_bins, MISSING, missing_right)
