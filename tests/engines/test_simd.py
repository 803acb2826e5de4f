import numpy as np
from numba import njit
from scipy.special import expit

from misclass.engines.simd import LANES, exp, load, logistic, rough_log2, store

WHOLE_RANGE = np.linspace(-80, 80, 1000 * LANES, dtype=np.float32)


def applied(function, values):
    @njit  # not cached, since the cache would not notice a change of `function`
    def apply(values):
        results = np.empty_like(values)
        for offset in range(0, len(values), LANES):
            store(results, offset, function(load(values, offset)))
        return results

    return apply(values)


def test_exp_equals_numpys_over_its_whole_range():
    np.testing.assert_allclose(applied(exp, WHOLE_RANGE), np.exp(WHOLE_RANGE, dtype=np.float64), rtol=1e-6)


def test_the_logistic_function_equals_scipys_even_in_its_tail():
    np.testing.assert_allclose(applied(logistic, WHOLE_RANGE), expit(WHOLE_RANGE.astype(np.float64)), rtol=2e-6)


def test_the_rough_logarithm_is_as_close_as_it_says():
    values = np.geomspace(1e-30, 1e30, 1000 * LANES, dtype=np.float32)
    np.testing.assert_allclose(applied(rough_log2, values), np.log2(values, dtype=np.float64), atol=2e-4, rtol=0)
