import numpy as np
import pytest
from scipy import stats

from misclass.stats.significance import holm, paired_p, verdict

N_FOLDS = 20
FIRST, SECOND = np.random.default_rng(0).normal(size=(2, N_FOLDS))


def test_the_plain_test_equals_scipys():
    assert paired_p(FIRST, SECOND) == pytest.approx(stats.ttest_rel(FIRST, SECOND).pvalue)


def test_the_corrected_test_equals_nadeau_and_bengios_formula():
    differences = FIRST - SECOND
    t = differences.mean() / np.sqrt((1 / N_FOLDS + 1 / 9) * differences.var(ddof=1))
    assert paired_p(FIRST, SECOND, overlap=1 / 9) == pytest.approx(2 * stats.t.sf(abs(t), N_FOLDS - 1))


def test_a_fold_without_a_score_is_left_out():
    assert paired_p(np.append(FIRST, np.nan), np.append(SECOND, 9)) == paired_p(FIRST, SECOND)


def test_constant_differences_have_no_nan():
    assert paired_p(np.ones(5), np.full(5, 2.0), overlap=0.25) == 0
    assert paired_p(np.ones(5), np.ones(5), overlap=0.25) == 1
    assert paired_p(np.zeros(5), np.zeros(5)) == 1


def test_the_verdict_says_which_scores_are_significantly_higher():
    assert verdict(FIRST + 2, SECOND) == 1
    assert verdict(FIRST, SECOND + 2) == -1
    assert verdict(FIRST, SECOND) == 0
    assert verdict(FIRST + 2, SECOND, overlap=10) == 0


def test_holm_on_a_worked_example():
    assert holm(np.array([0.04, 0.01, 0.03, 0.005])) == pytest.approx([0.06, 0.03, 0.06, 0.02])
