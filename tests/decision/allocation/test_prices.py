import numpy as np
import pytest

from benchmarks.limits import linear_bound, loans, missed_gain
from misclass.decision.allocation import Constraint, InfeasibleError, choose_at_prices, find_prices
from tests.decision.allocation.helpers import ORDER, count, gaining, graded_actions, holds, random_batch, total


@pytest.mark.parametrize("n_limits", [1, 2, 3])
def test_rows_that_choose_alone_come_near_the_weighted_linear_program(n_limits):
    losses, constraints = loans("varied", 4_000)
    constraints = constraints[:n_limits]
    weight = np.random.default_rng(1).choice([0, 0.5, 2.5], len(losses))

    prices = find_prices(losses, constraints, weight, ORDER)
    actions = choose_at_prices(losses, constraints, prices, ORDER)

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

    actions = choose_at_prices(losses, constraints, prices, ORDER)
    assert holds(constraints, actions)
    assert np.array_equal(choose_at_prices(137.3 * losses, constraints, other_prices, ORDER), actions)


def test_the_price_is_the_gain_of_the_first_row_left_out_and_zero_with_room_to_spare():
    constraints = [count(1, 4, 2), count(2, 4, 1), count(1, 4, 3)]
    prices = find_prices(gaining([9, 3, 7, 5]), constraints, np.ones(4), ORDER)
    assert prices.tolist() == [pytest.approx(5), 0, 0]


def test_identical_rows_that_do_not_all_fit_all_go_without():
    losses = np.tile([10.0, 0.0, 4.0], (100, 1))
    constraints = [count(1, 100, 10), count(2, 100, 20)]
    prices = find_prices(losses, constraints, np.ones(100), ORDER)
    assert prices == pytest.approx([10, 6])
    assert not choose_at_prices(losses, constraints, prices, ORDER).any()


def test_a_capacity_of_zero_shuts_out_later_rows_that_gain_more():
    prices = find_prices(gaining([-1]), [count(1, 1, 0)], np.ones(1), ORDER)
    assert choose_at_prices(gaining([1e12]), [count(1, 1, 0)], prices, ORDER).tolist() == [0]


def test_every_action_may_be_limited_unless_the_rows_are_alike():
    constraints = [count(0, 1_000, 700), count(1, 1_000, 250), count(2, 1_000, 50)]
    losses, _ = loans("varied", 1_000)

    prices = find_prices(losses, constraints, np.ones(1_000), ORDER)

    assert np.bincount(choose_at_prices(losses, constraints, prices, ORDER)).tolist() == [700, 250, 50]
    with pytest.raises(InfeasibleError):
        find_prices(loans("identical", 1_000).losses, constraints, np.ones(1_000), ORDER)


@pytest.mark.parametrize("n_limits", [5, 20])
@pytest.mark.parametrize("kind", ["counts", "weighted counts", "budgets"])
def test_many_limits_are_priced_near_the_linear_program(kind, n_limits):
    losses = graded_actions(1_000, n_limits + 2)
    uneven, even = np.random.default_rng(1).uniform(0.3, 1.7, 1_000), np.ones(1_000)
    weight = uneven if kind == "weighted counts" else even
    use = uneven if kind == "budgets" else even
    constraints = [Constraint(action, use, 20.5) for action in range(1, n_limits + 1)]
    order = np.arange(n_limits + 2)

    actions = choose_at_prices(losses, constraints, find_prices(losses, constraints, weight, order), order)

    assert holds(constraints, actions, weight)
    weighted = [constraint._replace(use=weight * use) for constraint in constraints]
    bound = linear_bound(weight[:, None] * losses, weighted)
    assert missed_gain(weight[:, None] * losses, weighted, actions, bound) < 0.05  # one row in each limit of 20


def test_each_of_many_actions_may_have_a_limit():
    losses, order = graded_actions(1_000, 20), np.arange(20)
    constraints = [count(action, 1_000, 55) for action in order]

    actions = choose_at_prices(losses, constraints, find_prices(losses, constraints, np.ones(1_000), order), order)

    assert holds(constraints, actions)
    assert total(losses, actions) == pytest.approx(linear_bound(losses, constraints), rel=1e-4)
