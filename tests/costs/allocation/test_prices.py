import numpy as np
import pytest

from benchmarks.limits import linear_bound, loans
from misclass.costs.allocation import InfeasibleError, at_prices, find_prices
from tests.costs.allocation.helpers import ORDER, count, gaining, holds, random_batch, total


@pytest.mark.parametrize("n_limits", [1, 2, 3])
def test_rows_that_choose_alone_come_near_the_weighted_linear_program(n_limits):
    losses, constraints = loans("varied", 4_000)
    constraints = constraints[:n_limits]
    weight = np.random.default_rng(1).choice([0, 0.5, 2.5], len(losses))

    prices = find_prices(losses, constraints, weight, ORDER)
    actions = at_prices(losses, constraints, prices, ORDER)

    assert holds(constraints, actions, weight)
    # The row at a price is left out whole, so each capacity may fall short by one row.
    weighted = [constraint._replace(use=weight * constraint.use) for constraint in constraints]
    one_row_short = [each._replace(capacity=each.capacity - each.use.max()) for each in weighted]
    assert total(weight[:, None] * losses, actions) <= linear_bound(weight[:, None] * losses, one_row_short)


@pytest.mark.parametrize("seed", range(40))
def test_the_constraints_hold_at_the_prices_in_any_currency(seed):
    losses, constraints = random_batch(seed, n_rows=200)
    constraints = [constraint for constraint in constraints if constraint.action != 0]

    prices = find_prices(losses, constraints, np.ones(200), ORDER)
    other_prices = find_prices(137.3 * losses, constraints, np.ones(200), ORDER)

    actions = at_prices(losses, constraints, prices, ORDER)
    assert holds(constraints, actions)
    assert np.array_equal(at_prices(137.3 * losses, constraints, other_prices, ORDER), actions)


def test_the_price_is_the_gain_of_the_first_row_left_out_and_zero_with_room_to_spare():
    constraints = [count(1, 4, 2), count(2, 4, 1), count(1, 4, 3)]
    prices = find_prices(gaining([9, 3, 7, 5]), constraints, np.ones(4), ORDER)
    assert prices.tolist() == [pytest.approx(5), 0, 0]


def test_identical_rows_that_do_not_all_fit_all_go_without():
    losses = np.tile([10.0, 0.0, 4.0], (100, 1))
    constraints = [count(1, 100, 10), count(2, 100, 20)]
    prices = find_prices(losses, constraints, np.ones(100), ORDER)
    assert prices == pytest.approx([10, 6])
    assert not at_prices(losses, constraints, prices, ORDER).any()


def test_a_capacity_of_zero_shuts_out_later_rows_that_gain_more():
    prices = find_prices(gaining([-1]), [count(1, 1, 0)], np.ones(1), ORDER)
    assert at_prices(gaining([1e12]), [count(1, 1, 0)], prices, ORDER).tolist() == [0]


def test_every_action_may_be_limited_unless_the_rows_are_alike():
    constraints = [count(0, 1_000, 700), count(1, 1_000, 250), count(2, 1_000, 50)]
    losses, _ = loans("varied", 1_000)

    prices = find_prices(losses, constraints, np.ones(1_000), ORDER)

    assert np.bincount(at_prices(losses, constraints, prices, ORDER)).tolist() == [700, 250, 50]
    with pytest.raises(InfeasibleError):
        find_prices(loans("identical", 1_000).losses, constraints, np.ones(1_000), ORDER)
