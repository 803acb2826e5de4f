import numpy as np
import pytest
from scipy import stats

from misclass.stats.intervals import Observation, blocks_of, estimate_mean


def of_values(values, surprises=()):
    return estimate_mean(
        np.asarray(values, float), np.ones(len(values)), [Observation(value, 1) for value in surprises]
    )


@pytest.mark.parametrize("ones", [0, 1, 10, 500])
def test_for_zeros_and_ones_it_is_clopper_and_pearsons(ones):
    estimate = of_values(np.arange(1000) < ones, surprises=[0, 1])
    exact = stats.binomtest(ones, 1000).proportion_ci()
    assert estimate.value == ones / 1000
    assert estimate[1:] == pytest.approx(tuple(exact), abs=0.04 * (exact.high - exact.low))


def test_for_many_normal_values_it_is_students():
    values = np.random.default_rng(0).normal(3, 2, 200_000)
    student = stats.ttest_1samp(values, 0).confidence_interval()
    assert of_values(values)[1:] == pytest.approx(tuple(student), abs=0.03 * (student.high - student.low))


def test_pooling_gives_what_a_draw_for_each_unit_gives():
    rng = np.random.default_rng(0)
    values, weights = rng.lognormal(0, 2, 300), rng.uniform(0.5, 2, 300)
    deviations = weights * (values - np.average(values, weights=weights))
    plain = []
    for extreme, quantile in [(deviations.argmin(), 0.025), (deviations.argmax(), 0.975)]:
        units = np.append(np.arange(300), extreme)
        shares = rng.dirichlet(np.ones(301), 10_000) * weights[units]
        plain.append(np.quantile(shares @ values[units] / shares.sum(axis=1), quantile))
    assert estimate_mean(values * weights, weights, [])[1:] == pytest.approx(plain, rel=0.04)


def test_it_holds_for_five_units_as_often_as_it_says():
    estimates = [of_values(values) for values in np.random.default_rng(0).normal(size=(200, 5))]
    assert np.mean([low < 0 < high for _, low, high in estimates]) >= 0.88


def test_neither_the_order_nor_the_currency_matters():
    values = np.random.default_rng(0).lognormal(size=100)
    assert of_values(1000 * values[::-1]) == pytest.approx(tuple(of_values(values).times(1000)))


def test_equal_values_leave_no_doubt():
    assert of_values([2] * 10) == pytest.approx((2, 2, 2))


def test_periods_follow_time_and_keep_equal_times_together():
    time = np.random.default_rng(0).permutation(np.arange(400) // 4)
    assert list(blocks_of(None, time)) == list(time // 10)
    assert list(blocks_of(None, np.array([5.0, 1, 1, 1]))) == [1, 0, 0, 0]


def test_rows_that_nothing_sets_apart_have_no_blocks():
    assert list(blocks_of(np.array([7, 3, 7]), None)) == [1, 0, 1]
    assert blocks_of(None, None) is blocks_of(np.zeros(5), None) is blocks_of(None, np.zeros(5)) is None
