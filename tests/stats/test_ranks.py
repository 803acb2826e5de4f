import numpy as np
import pandas as pd
import pytest
from scipy import stats

from misclass.stats.ranks import Ranking, friedman

NEMENYI_Q_OF_FOUR_METHODS = 2.569  # from Demšar's table


def test_friedman_equals_scipys_with_ties():
    handicaps = np.array([0, 0, 1, 2])
    losses = pd.DataFrame(np.random.default_rng(0).integers(4, size=(14, 4)) + handicaps)

    ranking = friedman(losses)

    assert ranking.p_value == pytest.approx(stats.friedmanchisquare(*losses.T.to_numpy()).pvalue)
    assert ranking.critical_difference == pytest.approx(NEMENYI_Q_OF_FOUR_METHODS * np.sqrt(4 * 5 / (6 * 14)), abs=1e-3)


def test_the_lowest_loss_ranks_first():
    ranking = friedman(pd.DataFrame({"dear": [5, 5, 5, 1], "cheap": [1, 1, 1, 1]}))
    assert list(ranking.ranks.items()) == [("cheap", 1.125), ("dear", 1.875)]


def test_methods_that_always_tie_do_not_differ():
    assert friedman(pd.DataFrame(np.ones((5, 3)))).p_value == 1


@pytest.mark.parametrize(("ranks", "cliques"), [([1, 1.5, 2.2, 4], [(0, 1), (1, 2)]), ([1, 1.5, 1.8, 4], [(0, 2)])])
def test_cliques_are_the_longest_runs_within_the_critical_difference(ranks, cliques):
    assert Ranking(pd.Series(ranks), p_value=0, critical_difference=1, datasets=9).cliques() == cliques
