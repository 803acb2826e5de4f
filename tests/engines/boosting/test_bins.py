import numpy as np
import pytest

from misclass.engines.boosting.bins import MISSING, Bins
from tests.helpers import rows_of


def bins_of(column):
    return Bins.learn(rows_of(column[:, None], np.arange(len(column)) % 2))


def test_a_column_with_more_values_than_bins_is_cut_evenly():
    column = np.random.default_rng(0).lognormal(size=255 * 20)

    bin_numbers = bins_of(column).of(column[:, None])[0].astype(int)

    assert set(np.bincount(bin_numbers)) == {20}
    assert (np.diff(bin_numbers[column.argsort()]) >= 0).all()


def test_few_values_get_a_bin_each_and_new_ones_go_to_the_nearest():
    bins = bins_of(np.array([1.0] * 1000 + [2.0, 10.0, np.nan]))
    new_values = np.array([-5, 1.4, 1.6, 5.9, 6.1, 99, np.nan])
    assert list(bins.of(new_values[:, None])[0]) == [0, 0, 1, 1, 2, 2, MISSING]


@pytest.mark.parametrize("n_values", [1, 2, 254, 255, 256, 257])
def test_every_value_has_its_own_bin_while_there_is_room(n_values):
    rng = np.random.default_rng(n_values)
    values = np.sort(np.append(0.0, rng.normal(size=n_values - 1)))
    few = rng.permutation(np.append(np.repeat(values, 5), [-0.0, np.nan]))
    x = np.column_stack([rng.normal(size=len(few)), few, rng.normal(size=len(few)) + 100])

    bins = Bins.learn(rows_of(x, np.arange(len(x)) % 2))

    assert bins.sizes().tolist() == [min(len(np.unique(column[~np.isnan(column)])), 255) for column in x.T]
    assert [len(set(of_column) - {MISSING}) for of_column in bins.of(x).tolist()] == bins.sizes().tolist()
