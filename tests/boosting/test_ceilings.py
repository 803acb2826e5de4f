import numpy as np
import pytest
from scipy.special import xlogy

from misclass.boosting.bins import MISSING
from misclass.boosting.ceilings import block_room, bound_blocks, write_ceilings
from misclass.boosting.histograms import BinnedRows, Totals, empty_histograms, tally_of


def impurity(weights):
    return xlogy(weights.sum(), weights.sum()) - xlogy(weights, weights).sum()


def gains_of(weights):
    """Each cut's gain by the formula, for a column with `weights[bin, class]`."""
    total = weights.sum(axis=0)
    return np.array([impurity(total) - impurity(left) - impurity(total - left) for left in weights.cumsum(axis=0)])


def screened(weights, least_gain=0.0, nominal=False):
    """The ceiling of such a column, and the cut with the highest bound."""
    [histogram] = empty_histograms(1, 1)
    histogram[0, : len(weights)] = [[tally_of(weight, 1) for weight in of_bin] for of_bin in weights.tolist()]
    totals = Totals(*histogram[0].sum(axis=0))
    no_rows = np.empty((0, 1), np.uint8), np.empty(0, np.uint8), np.empty(0, np.int64)
    training = BinnedRows(*no_rows, n_bins=np.array([min(len(weights), MISSING)]), nominal=np.array([nominal]))
    room = block_room(1)
    ceilings = np.empty(1)

    n_blocks, _ = bound_blocks(training, histogram, totals, room)
    cut = write_ceilings(training, histogram, totals, room, n_blocks, least_gain, ceilings)
    return ceilings[0], cut


def assert_the_best_cut_stays_under_the_ceiling(weights):
    best_gain = gains_of(weights).max()
    for least_gain in (0.0, best_gain):
        ceiling, _ = screened(weights, least_gain)
        assert ceiling >= best_gain


@pytest.mark.parametrize("heaviest", [3, 2**28])
@pytest.mark.parametrize("share_of_bins_with_positives", [0.02, 0.3, 1])
@pytest.mark.parametrize("seed", range(5))
def test_no_cut_gains_more_than_the_ceiling(seed, share_of_bins_with_positives, heaviest):
    rng = np.random.default_rng(seed)
    weights = rng.integers(heaviest, size=(rng.integers(2, MISSING + 1), 2))
    weights[rng.random(len(weights)) > share_of_bins_with_positives, 1] = 0
    weights[rng.integers(len(weights))] += 1

    assert_the_best_cut_stays_under_the_ceiling(weights)


@pytest.mark.parametrize("seed", range(5))
def test_weights_too_small_for_the_kept_bits_stay_under_the_ceiling(seed):
    rng = np.random.default_rng(seed)
    for _ in range(50):
        largest_exponents = rng.uniform(0, 33, size=2)
        weights = (2 ** rng.uniform(0, largest_exponents, size=(rng.integers(2, 24), 2))).astype(int)
        assert_the_best_cut_stays_under_the_ceiling(weights)


@pytest.mark.parametrize(
    ("left", "right", "excess"), [([1000, 950], [1000, 1050], 0.01), ([900, 100], [200, 800], 0.1)]
)
def test_the_ceiling_is_close_and_marks_its_cut(left, right, excess):
    weights = np.array([left] * 70 + [right] * 130)

    ceiling, cut = screened(weights)
    assert ceiling == pytest.approx(gains_of(weights).max(), rel=excess)
    assert cut == (0, 69)


def test_a_column_that_cannot_win_has_a_ceiling_of_zero():
    weights = np.array([[1000, 950]] * 70 + [[1000, 1050]] * 130)
    ceiling, _ = screened(weights, least_gain=1000 * gains_of(weights).max())
    assert ceiling == 0


def test_categories_and_gaps_have_no_ceiling():
    assert screened(np.ones((5, 2), int), nominal=True)[0] == np.inf
    assert screened(np.ones((MISSING + 1, 2), int))[0] == np.inf
