import numpy as np
from numba import njit
from scipy.special import expit

from misclass.simd import LANES, PAIRS_AT_ONCE, exp, load, logistic, rough_log2, store, sum_pairs


@njit
def exp_in_place(values):
    for offset in range(0, len(values), LANES):
        store(values, offset, exp(load(values, offset)))


def test_exp_equals_numpys_over_its_whole_range():
    values = np.linspace(-80, 80, 100 * LANES, dtype=np.float32)
    expected = np.exp(values, dtype=np.float64)
    exp_in_place(values)
    np.testing.assert_allclose(values, expected, rtol=1e-6)


@njit
def logistic_in_place(values):
    for offset in range(0, len(values), LANES):
        store(values, offset, logistic(load(values, offset)))


def test_the_logistic_function_equals_scipys_even_in_its_tail():
    values = np.linspace(-80, 80, 1000 * LANES, dtype=np.float32)
    expected = expit(values.astype(np.float64))
    logistic_in_place(values)
    np.testing.assert_allclose(values, expected, rtol=2e-6)


@njit
def rough_log2_in_place(values):
    for offset in range(0, len(values), LANES):
        store(values, offset, rough_log2(load(values, offset)))


def test_the_rough_logarithm_is_as_close_as_it_says():
    values = np.geomspace(1e-30, 1e30, 1000 * LANES, dtype=np.float32)
    expected = np.log2(values, dtype=np.float64)
    rough_log2_in_place(values)
    np.testing.assert_allclose(values, expected, atol=2e-4, rtol=0)


def test_pairs_are_summed_exactly():
    pairs = np.random.default_rng(0).integers(-(2**59), 2**59, (3 + PAIRS_AT_ONCE + 1, 2))
    sums = njit(lambda pairs: sum_pairs(pairs, 2 * 3))(pairs)
    assert list(sums) == pairs[3:-1].sum(axis=0).tolist()
