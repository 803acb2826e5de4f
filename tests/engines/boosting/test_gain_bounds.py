import numpy as np
import pytest
from scipy.special import xlogy

from misclass.engines.boosting.bins import MISSING
from misclass.engines.boosting.gain_bounds import GAIN_TOLERANCE, MOST_ROWS, bound_gains, make_bound_buffers
from misclass.engines.boosting.histograms import BinnedRows, Totals, tally_of


def impurity(y, weight):
    by_class = np.bincount(y, weight)
    return xlogy(by_class.sum(), by_class.sum()) - xlogy(by_class, by_class).sum()


def best_gain(column, y, weight):
    sides = (column <= threshold for threshold in np.unique(column))
    left_over = min(impurity(y[left], weight[left]) + impurity(y[~left], weight[~left]) for left in sides)
    return impurity(y, weight) - left_over


def upper_bounds_of(bins, y, weight, nominal=False):
    n_rows, n_columns = bins.shape
    tallies = np.array([tally_of(whole, 1) for whole in weight.tolist()])
    training = BinnedRows(bins, y, tallies, bins.max(axis=0).astype(int) + 1, np.full(n_columns, nominal))
    totals = Totals(tallies[y == 0].sum(), tallies[y == 1].sum())
    upper_bounds = np.empty(n_columns)
    rows = np.arange(n_rows, dtype=np.uint32)
    bound_gains(training, rows, totals, impurity(y, weight), make_bound_buffers(n_columns), upper_bounds)
    return upper_bounds


@pytest.mark.parametrize("heaviest_bits", [2, 30])
@pytest.mark.parametrize("positive_share", [0.02, 0.5, 0.9])
@pytest.mark.parametrize("n_rows", [2, 30, MOST_ROWS])
def test_the_upper_bound_is_just_above_the_best_cuts_gain(n_rows, positive_share, heaviest_bits):
    rng = np.random.default_rng(n_rows)
    bins = rng.integers(np.linspace(1, MISSING, 19), size=(n_rows, 19)).astype(np.uint8)
    y = np.append([0, 1], rng.random(n_rows - 2) < positive_share).astype(np.uint8)
    weight = (2 ** rng.uniform(0, heaviest_bits, n_rows)).astype(np.int64)

    slack = upper_bounds_of(bins, y, weight) - [best_gain(column, y, weight) for column in bins.T]
    assert (slack > 0).all()
    assert (slack < 2 * GAIN_TOLERANCE * weight.sum()).all()


def test_missing_values_and_more_than_two_categories_have_no_upper_bound():
    bins = np.array([[0, 0, 0], [1, 1, MISSING], [1, 2, 1]], np.uint8)
    y = np.array([0, 1, 1], np.uint8)
    weight = np.ones(3, int)
    assert np.isinf(upper_bounds_of(bins, y, weight)).tolist() == [False, False, True]
    assert np.isinf(upper_bounds_of(bins, y, weight, nominal=True)).tolist() == [False, True, True]
