import numpy as np
import pytest
from scipy.special import xlogy

from misclass.boosting.bins import N_BINS
from misclass.boosting.ceilings import ceiling_of, room_for_running_weights
from misclass.boosting.histograms import Totals, tally_of


def impurity(weights):
    return xlogy(weights.sum(), weights.sum()) - xlogy(weights, weights).sum()


def ceiling_and_gains(weights):
    """The ceiling of a column with `weights[bin, class]`, and each cut's gain by the formula."""
    tallies = np.array([[tally_of(weight, 1) for weight in of_bin] for of_bin in weights.tolist()])
    histogram = np.pad(tallies, [(0, N_BINS - len(tallies)), (0, 0)])
    ceiling = ceiling_of(histogram, len(tallies), Totals(*tallies.sum(axis=0)), room_for_running_weights())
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
    weights = np.array([[1000, 950]] * 70 + [[1000, 1050]] * 130)

    ceiling, gains = ceiling_and_gains(weights)
    assert ceiling.gain == pytest.approx(gains.max(), rel=0.01)
    assert ceiling.last_left == 69


def test_the_ceiling_of_a_strong_signal_is_close():
    ceiling, gains = ceiling_and_gains(np.array([[900, 100]] * 20 + [[200, 800]] * 30))
    assert ceiling.gain == pytest.approx(gains.max(), rel=0.1)


@pytest.mark.parametrize("seed", range(5))
def test_weights_too_small_for_the_kept_bits_stay_under_the_ceiling(seed):
    rng = np.random.default_rng(seed)
    for _ in range(50):
        largest_exponents = rng.uniform(0, 33, size=2)
        weights = (2 ** rng.uniform(0, largest_exponents, size=(rng.integers(2, 16), 2))).astype(int)
        ceiling, gains = ceiling_and_gains(weights)
        assert ceiling.gain >= gains.max()
