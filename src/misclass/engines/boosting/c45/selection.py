"""C4.5's choice of a node's test: the best gain ratio among the tests of at least average gain.

Each column has one candidate test. Categories get a branch each. Numbers get the threshold with the greatest gain,
and that gain is lowered by the logarithm of the number of thresholds that were tried (the MDL correction).

As in `splits.py`, a gain is the weight times the entropy that a test removes, here among the rows whose value is
known. The *split information* is the weight times the entropy of the branches, with the missing values as one more.
"""

import math
from typing import NamedTuple

from numpy import uint64

from misclass._utils.arrays import Array
from misclass._utils.jit import kernel
from misclass.engines.boosting.bins import MISSING
from misclass.engines.boosting.histograms import (
    NEGATIVE,
    POSITIVE,
    BinnedRows,
    Totals,
    clear_column,
    fill_column,
    list_occupied,
    weight_of,
)
from misclass.engines.boosting.splits import NO_SPLIT, SplitWorkspace, impurity_of, xlogx_of

# Each side of a threshold needs 5% of the cases, but at least `CaseCounting.fewest`. The 5% are capped at 25 cases.
_SIDE_SHARE = 0.05
_MOST_CASES_NEEDED = 25
_MANY_CATEGORIES_PER_ROW = 0.3

_AVERAGE_TOLERANCE = 1e-3 * math.log(2)  # a gain this far below the average, per weight, still counts as average
_GAIN_ROUNDING = 1e-6 * math.log(2)  # per weight
_ROUNDING = 1e-6  # of ratios, and of numbers of cases


class CandidateTest(NamedTuple):
    """The best test on one column."""

    column: int  # `NO_SPLIT` for none
    gain: float
    split_information: float
    first_right: int  # for numbers, the first bin above the threshold
    right_is_heavier: bool


class CaseCounting(NamedTuple):
    """How the rows' weights count as cases."""

    weight_of_one: float
    fewest: int  # at least two of a test's branches need so many


def mark_averaged_columns(n_bins: Array, nominal: Array, n_rows: int) -> Array:
    """Mark the columns whose gains are averaged: not those of very many categories, unless there are no others."""
    n_categories = n_bins - 1  # the last bin is for unseen ones
    has_many = nominal & (n_categories >= _MANY_CATEGORIES_PER_ROW * n_rows)
    return ~has_many | has_many.all()


@kernel(error_model="numpy")
def find_best_test(
    training: BinnedRows,
    rows: Array,
    totals: Totals,
    cases: CaseCounting,
    in_average: Array,
    workspace: SplitWorkspace,
    has_histogram: bool,
) -> CandidateTest:
    """Choose a node's test.

    Parameters
    ----------
    training : BinnedRows
        All the rows.
    rows : ndarray
        The numbers of the node's rows.
    totals : Totals
        Of the node's rows.
    cases : CaseCounting
        What a branch needs.
    in_average : ndarray of shape (n_columns,)
        From `mark_averaged_columns`.
    workspace : SplitWorkspace
        From `splits.make_workspace`.
    has_histogram : bool
        Whether the workspace's first histogram is this node's. If not, the node's rows are read for each column.

    Returns
    -------
    CandidateTest
        Its column is `NO_SPLIT` if no test gains anything.
    """
    histograms, spare_column_histogram, occupied, xlogx, _, _ = workspace
    histogram = histograms[0]
    candidates = []
    summed_gain = 0.0
    n_averaged = 0
    for column in range(len(training.n_bins)):
        column_histogram = histogram[column] if has_histogram else spare_column_histogram
        if has_histogram:
            n_occupied = list_occupied(column_histogram, training.n_bins[column], occupied)
        else:
            n_occupied = fill_column(column_histogram, training, column, rows, occupied)

        if training.nominal[column]:
            candidate = _categories_test(column, column_histogram, occupied[:n_occupied], totals, cases, xlogx)
        else:
            candidate = _threshold_test(column, column_histogram, occupied[:n_occupied], totals, cases, xlogx)
        if candidate.column != NO_SPLIT:
            candidates.append(candidate)
            if in_average[column]:
                summed_gain += candidate.gain
                n_averaged += 1

        if not has_histogram:
            clear_column(column_histogram, occupied, n_occupied)

    best = _no_test()
    if n_averaged == 0:
        return best

    least_gain = summed_gain / n_averaged - _AVERAGE_TOLERANCE * weight_of(totals.negative + totals.positive)
    best_ratio = 0.0
    for candidate in candidates:
        ratio = candidate.gain / candidate.split_information
        if candidate.gain >= least_gain and ratio > best_ratio + _ROUNDING:
            best = candidate
            best_ratio = ratio
    return best


@kernel(inline="always")
def _no_test() -> CandidateTest:
    return CandidateTest(NO_SPLIT, 0.0, 0.0, 0, False)


@kernel(inline="always")
def _categories_test(
    column: int, column_histogram: Array, occupied: Array, totals: Totals, cases: CaseCounting, xlogx: Array
) -> CandidateTest:
    known = _known_totals(column_histogram, totals)
    gain = impurity_of(weight_of(known.negative), weight_of(known.positive), xlogx)
    split_information = _information_before_branches(totals, known, xlogx)
    least_weight = (cases.fewest - _ROUNDING) * cases.weight_of_one

    n_large_branches = 0
    for bin_number in occupied:
        negative = weight_of(column_histogram[bin_number, NEGATIVE])
        positive = weight_of(column_histogram[bin_number, POSITIVE])
        gain -= impurity_of(negative, positive, xlogx)
        split_information -= xlogx_of(negative + positive, xlogx)
        n_large_branches += negative + positive >= least_weight

    if n_large_branches < 2:
        return _no_test()
    return CandidateTest(column, gain, split_information, 0, False)


@kernel(inline="always")
def _threshold_test(
    column: int, column_histogram: Array, occupied: Array, totals: Totals, cases: CaseCounting, xlogx: Array
) -> CandidateTest:
    known = _known_totals(column_histogram, totals)
    negative = weight_of(known.negative)
    positive = weight_of(known.positive)
    weight = negative + positive
    impurity = impurity_of(negative, positive, xlogx)
    rounding = _GAIN_ROUNDING * weight_of(totals.negative + totals.positive)

    cases_needed = max(float(cases.fewest), min(_SIDE_SHARE * weight / cases.weight_of_one, _MOST_CASES_NEEDED))
    least_weight = math.ceil((cases_needed - _ROUNDING) * cases.weight_of_one)

    n_thresholds = 0
    best_gain = 0.0
    best_last_left = 0
    best_left_weight = 0
    scaled_best_gain = 0.0  # for the bound by chi-squared, which `splits.py` explains
    left_negative = 0
    left_positive = 0
    for position in range(len(occupied) - 1):
        bin_number = uint64(occupied[uint64(position)])
        left_negative += weight_of(column_histogram[bin_number, NEGATIVE])
        left_positive += weight_of(column_histogram[bin_number, POSITIVE])
        left_weight = left_negative + left_positive
        if min(left_weight, weight - left_weight) < least_weight:
            continue

        n_thresholds += 1
        determinant = float(left_negative) * positive - float(left_positive) * negative
        if determinant * determinant > scaled_best_gain * left_weight * (weight - left_weight):
            left_impurity = impurity_of(left_negative, left_positive, xlogx)
            right_impurity = impurity_of(negative - left_negative, positive - left_positive, xlogx)
            gain = impurity - left_impurity - right_impurity
            if gain > best_gain + rounding:
                best_gain = gain
                best_last_left = position
                best_left_weight = left_weight
                scaled_best_gain = gain * negative * positive / weight

    gain = best_gain - cases.weight_of_one * math.log(max(n_thresholds, 1))
    if gain <= rounding:
        return _no_test()

    best_right_weight = weight - best_left_weight
    branch_information = xlogx_of(best_left_weight, xlogx) + xlogx_of(best_right_weight, xlogx)
    split_information = _information_before_branches(totals, known, xlogx) - branch_information
    first_right = (occupied[best_last_left] + occupied[best_last_left + 1] + 1) // 2
    return CandidateTest(column, gain, split_information, first_right, best_right_weight > best_left_weight)


@kernel(inline="always")
def _known_totals(column_histogram: Array, totals: Totals) -> Totals:
    """The totals of the rows whose value is not missing."""
    negative = totals.negative - column_histogram[MISSING, NEGATIVE]
    positive = totals.positive - column_histogram[MISSING, POSITIVE]
    return Totals(negative, positive)


@kernel(inline="always")
def _information_before_branches(totals: Totals, known: Totals, xlogx: Array) -> float:
    """The split information's terms for the node and its missing values. The caller subtracts each branch's x ln x."""
    weight = weight_of(totals.negative + totals.positive)
    missing_weight = weight - weight_of(known.negative + known.positive)
    return xlogx_of(weight, xlogx) - xlogx_of(missing_weight, xlogx)
