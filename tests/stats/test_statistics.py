import numpy as np
import pandas as pd
import pytest
from imblearn.metrics import geometric_mean_score, make_index_balanced_accuracy
from scipy import stats
from scipy.spatial.distance import pdist
from sklearn import metrics

from misclass.metrics.curves import miss_cost, normalised_cost
from misclass.metrics.scores import cost_scores, q_statistic, two_class_scores
from misclass.stats.ranks import Ranking, friedman
from misclass.stats.scaling import plane
from misclass.stats.significance import holm, margin, paired_p

FIRST, SECOND = np.random.default_rng(0).normal(size=(2, 20))


def test_cost_scores_of_a_worked_example():
    table = np.array([[[0, 2, 7], [2, 1, 3], [2, 2, 0.0]]])
    found = cost_scores(table, np.array([0, 0, 1, 1, 2]), np.array([2, 1, 1, 2, 2]))
    assert found == {"cost": 13, "high_cost_errors": 2, "errors": 3, "rows": 5}


def test_two_class_scores_equal_the_libraries():
    rng = np.random.default_rng(0)
    actual = rng.random(200) < 0.3
    score = (actual + rng.normal(size=200)).round()
    found = two_class_scores(actual, score > 0, score)
    assert found["tpr"] == pytest.approx(metrics.recall_score(actual, score > 0))
    assert found["f_measure"] == pytest.approx(metrics.f1_score(actual, score > 0))
    assert found["auc"] == pytest.approx(metrics.roc_auc_score(actual, score))
    assert found["g_mean"] == pytest.approx(geometric_mean_score(actual, score > 0))
    assert found["iba"] == pytest.approx(
        make_index_balanced_accuracy()(geometric_mean_score)(actual, score > 0, average="binary")
    )


def test_q_statistic():
    first, second = np.repeat([[1, 0, 1, 0], [1, 0, 0, 1]], [6, 2, 1, 3], axis=1).astype(bool)
    assert q_statistic(first, second) == pytest.approx((12 - 3) / (12 + 3))
    assert np.isnan(q_statistic(np.ones(5, bool), np.ones(5, bool)))


def test_the_normalised_cost_is_the_expected_cost_over_the_worst():
    miss = miss_cost(0.8, 0.1)
    expected = (0.1 * 0.3 * miss + 0.9 * 0.2) / (0.1 * miss + 0.9)
    assert normalised_cost(0.8, 0.7, 0.8) == pytest.approx(expected)


def test_the_t_tests_equal_scipys_and_the_formula():
    assert paired_p(FIRST, SECOND) == pytest.approx(stats.ttest_rel(FIRST, SECOND).pvalue)
    t = (FIRST - SECOND).mean() / np.sqrt((1 / 20 + 1 / 9) * (FIRST - SECOND).var(ddof=1))
    assert paired_p(FIRST, SECOND, 1 / 9) == pytest.approx(2 * stats.t.sf(abs(t), 19))
    assert FIRST.mean() + margin(FIRST, 0) == pytest.approx(stats.ttest_1samp(FIRST, 0).confidence_interval().high)


def test_constant_differences_have_no_nan():
    assert paired_p(np.ones(5), np.full(5, 2.0), 0.25) == 0
    assert paired_p(np.ones(5), np.ones(5), 0.25) == paired_p(np.zeros(5), np.zeros(5)) == 1


def test_holm_on_a_worked_example():
    assert holm(np.array([0.04, 0.01, 0.03, 0.005])) == pytest.approx([0.06, 0.03, 0.06, 0.02])


def test_friedman_equals_scipys_with_ties():
    losses = pd.DataFrame(np.random.default_rng(0).integers(4, size=(14, 4)) + np.array([0, 0, 1, 2]))
    ranking = friedman(losses)
    assert ranking.p_value == pytest.approx(stats.friedmanchisquare(*losses.T.to_numpy()).pvalue)
    assert ranking.critical_difference == pytest.approx(2.569 * np.sqrt(4 * 5 / (6 * 14)), abs=1e-3)
    assert Ranking(pd.Series([1, 1.5, 2.2, 4]), 0, 1, 9).cliques() == [(0, 1), (1, 2)]


def test_scaling_keeps_the_distances_of_points_in_a_plane():
    rng = np.random.default_rng(0)
    points = rng.normal(size=(9, 2)) @ rng.normal(size=(2, 6)) + 3
    np.testing.assert_allclose(pdist(plane(points)), pdist(points))
