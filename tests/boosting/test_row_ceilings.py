import numpy as np
import pytest
from scipy.special import xlogy

from misclass.boosting.bins import MISSING
from misclass.boosting.histograms import BinnedRows, Totals, tally_of
from misclass.boosting.row_ceilings import MOST_ROWS, ROUGHNESS, row_room, screen_rows


def impurity(y, weight):
    by_class = np.bincount(y, weight)
    return xlogy(by_class.sum(), by_class.sum()) - xlogy(by_class, by_class).sum()


def best_gain(column, y, weight):
    sides = (column <= threshold for threshold in np.unique(column))
    left_over = min(impurity(y[left], weight[left]) + impurity(y[~left], weight[~left]) for left in sides)
    return impurity(y, weight) - left_over


def ceilings_of(bins, y, weight, nominal=False):
    n_rows, n_columns = bins.shape
    tallies = np.array([tally_of(whole, 1) for whole in weight.tolist()])
    training = BinnedRows(bins, y, tallies, bins.max(axis=0).astype(int) + 1, np.full(n_columns, nominal))
    totals = Totals(tallies[y == 0].sum(), tallies[y == 1].sum())
    ceilings = np.empty(n_columns)
    rows = np.arange(n_rows, dtype=np.uint32)
    screen_rows(training, rows, totals, impurity(y, weight), row_room(n_columns), ceilings)
    return ceilings


@pytest.mark.parametrize("heaviest_bits", [2, 30])
@pytest.mark.parametrize("positive_share", [0.02, 0.5, 0.9])
@pytest.mark.parametrize("n_rows", [2, 30, MOST_ROWS])
def test_the_ceiling_is_just_above_the_best_cuts_gain(n_rows, positive_share, heaviest_bits):
    rng = np.random.default_rng(n_rows)
    bins = rng.integers(np.linspace(1, MISSING, 19), size=(n_rows, 19)).astype(np.uint8)
    y = np.append([0, 1], rng.random(n_rows - 2) < positive_share).astype(np.uint8)
    weight = (2 ** rng.uniform(0, heaviest_bits, n_rows)).astype(np.int64)

    room = ceilings_of(bins, y, weight) - [best_gain(column, y, weight) for column in bins.T]
    assert (room > 0).all()
    assert (room < 2 * ROUGHNESS * weight.sum()).all()


def test_gaps_and_more_than_two_categories_have_no_ceiling():
    bins = np.array([[0, 0, 0], [1, 1, MISSING], [1, 2, 1]], np.uint8)
    y = np.array([0, 1, 1], np.uint8)
    weight = np.ones(3, int)
    assert np.isinf(ceilings_of(bins, y, weight)).tolist() == [False, False, True]
    assert np.isinf(ceilings_of(bins, y, weight, nominal=True)).tolist() == [False, True, True]
