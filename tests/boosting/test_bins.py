import numpy as np

from misclass.boosting.bins import MISSING, Bins
from tests.helpers import rows_of


def bins_of(column):
    return Bins.learn(rows_of(column[:, None], np.arange(len(column)) % 2))


def test_a_column_with_more_values_than_bins_is_cut_evenly():
    column = np.random.default_rng(0).lognormal(size=255 * 20)

    bin_numbers = bins_of(column).of(column[:, None])[:, 0].astype(int)

    assert set(np.bincount(bin_numbers)) == {20}
    assert (np.diff(bin_numbers[column.argsort()]) >= 0).all()


def test_few_values_get_a_bin_each_and_new_ones_go_to_the_nearest():
    bins = bins_of(np.array([1.0] * 1000 + [2.0, 10.0, np.nan]))
    new_values = np.array([-5, 1.4, 1.6, 5.9, 6.1, 99, np.nan])
    assert list(bins.of(new_values[:, None])[:, 0]) == [0, 0, 1, 1, 2, 2, MISSING]
