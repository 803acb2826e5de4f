import numpy as np
import pytest

from misclass.engines.boosting.histograms import WEIGHT_SCALE
from misclass.engines.boosting.root_histogram import choose_scale, make_empty_root
from misclass.engines.boosting.rounds import reweigh
from misclass.engines.boosting.rules import RULES, compute_terms
from misclass.engines.boosting.trees import TreeLearner
from tests.helpers import rows_of

N_ROWS = 600


@pytest.mark.parametrize("rule", RULES)
def test_each_rounds_tree_votes_as_one_that_is_grown_afresh(rule):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(N_ROWS, 4))
    y = (x[:, 0] * x[:, 1] + x[:, 2] + rng.normal(size=N_ROWS) > 0.5).astype(np.uint8)
    x[rng.random(x.shape) < 0.1] = np.nan
    rows = rows_of(x, y)
    weights = rng.dirichlet(np.full(N_ROWS, 5))

    def new_learner():
        return TreeLearner(rows, y, max_depth=2, min_leaf=5, counted=False)

    learner = new_learner()
    for _ in range(25):
        _, votes = learner(weights)
        _, fresh_votes = new_learner()(weights)
        np.testing.assert_array_equal(votes, fresh_votes)
        reweigh(weights, y, votes, compute_terms(rule, 0.8))


def test_the_rows_that_a_round_got_right_keep_their_tallies():
    rng = np.random.default_rng(0)
    root = make_empty_root(N_ROWS, n_columns=1)
    before = rng.dirichlet(np.ones(N_ROWS))
    is_wrong = rng.random(N_ROWS) < 0.2
    after = before * np.where(is_wrong, 4, 1)
    after /= after.sum()

    first_tallies, second_tallies = (np.round(weights * choose_scale(root, weights)) for weights in (before, after))

    np.testing.assert_array_equal(first_tallies != second_tallies, is_wrong)


@pytest.mark.parametrize("factor", [0.5, 2.0])
def test_the_scale_stays_where_tallies_neither_overflow_nor_lose_their_digits(factor):
    root = make_empty_root(N_ROWS, n_columns=1)
    scales = [choose_scale(root, np.full(N_ROWS, factor**number)) for number in range(30)]
    assert WEIGHT_SCALE / 64 <= min(scales) < max(scales) <= WEIGHT_SCALE
