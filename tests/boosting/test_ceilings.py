import numpy as np
import pytest
from scipy.special import xlogy

from misclass.boosting.bins import N_BINS
from misclass.boosting.ceilings import ceiling_of
from misclass.boosting.histograms import Totals, tally_of


def impurity(weights):
    return xlogy(weights.sum(), weights.sum()) - xlogy(weights, weights).sum()


def ceiling_and_gains(weights):
    """The ceiling of a column with `weights[bin, class]`, and each cut's gain by the formula."""
    tallies = np.array([[tally_of(weight, 1) for weight in of_bin] for of_bin in weights.tolist()])
    ceiling = ceiling_of(tallies, len(tallies), Totals(*tallies.sum(axis=0)), np.empty((2, N_BINS), np.int64))
    total = weights.sum(axis=0)
    gains = [impurity(total) - impurity(left) - impurity(total - left) for left in weights.cumsum(axis=0)]
    return ceiling, np.array(gains)


@pytest.mark.parametrize("heaviest", [3, 2**28])
@pytest.mark.parametrize("share_of_bins_with_positives", [0.02, 0.3, 1])
@pytest.mark.parametrize("seed", range(5))
def test_no_cut_gains_more_than_the_ceiling(seed, share_of_bins_with_positives, heaviest):
    rng = np.random.default_rng(seed)
    weights = rng.integers(heaviest, size=(rng.integers(2, N_BINS), 2))
    weights[rng.random(len(weights)) > share_of_bins_with_positives, 1] = 0
    weights[rng.integers(len(weights))] += 1

    ceiling, gains = ceiling_and_gains(weights)
    assert ceiling.gain >= gains.max()


def test_the_ceiling_of_a_weak_signal_is_close_and_marks_its_cut():
    weights = np.array([[1000, 990]] * 70 + [[1000, 1010]] * 130)

    ceiling, gains = ceiling_and_gains(weights)
    assert ceiling.gain == pytest.approx(gains.max(), rel=0.01)
    assert ceiling.left == (tally_of(70 * 1000, 70), tally_of(70 * 990, 70))
