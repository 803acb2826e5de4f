import numpy as np
import pytest

from benchmarks.limits import linear_bound, loans, missed_gain
from misclass.decision.allocation import Constraint, InfeasibleError, allocate, choose_cheapest
from tests.decision.allocation.helpers import (
    ORDER,
    count,
    gaining,
    holds,
    least_total_by_brute_force,
    random_batch,
    total,
)

KINDS = ["varied", "identical", "proportional"]


@pytest.mark.parametrize("seed", range(60))
def test_a_small_batch_gets_the_best_actions_or_has_none(seed, capfd):
    losses, constraints = random_batch(seed, n_rows=8)
    least = least_total_by_brute_force(losses, constraints)

    if np.isinf(least):
        with pytest.raises(InfeasibleError):
            allocate(losses, constraints, ORDER)
    else:
        actions = allocate(losses, constraints, ORDER)
        assert holds(constraints, actions)
        assert total(losses, actions) == pytest.approx(least)
    assert capfd.readouterr().out == ""


@pytest.mark.parametrize("n_limits", [1, 2, 3])
@pytest.mark.parametrize("kind", KINDS)
def test_a_large_batch_is_within_a_percent_of_the_linear_program_in_any_currency(kind, n_limits):
    losses, constraints = loans(kind, 2_000)
    constraints = constraints[:n_limits]

    actions = allocate(losses, constraints, ORDER)

    assert holds(constraints, actions)
    assert missed_gain(losses, constraints, actions, linear_bound(losses, constraints)) < 0.01
    for rate in (1e-7, 137.3):
        budget = Constraint(constraints[0].action, rate * constraints[0].use, rate * constraints[0].capacity)
        assert np.array_equal(allocate(rate * losses, [budget, *constraints[1:]], ORDER), actions)


def test_limits_with_room_to_spare_change_nothing():
    losses, _ = random_batch(1, n_rows=50)
    order = np.array([2, 0, 1])
    assert np.array_equal(allocate(losses, [count(2, 50, 50)], order), choose_cheapest(losses, order))


def test_a_count_goes_to_the_rows_that_gain_most():
    gains = np.random.default_rng(0).normal(size=5_000)
    actions = allocate(gaining(gains), [count(1, 5_000, 100.7)], ORDER)
    assert set(np.flatnonzero(actions == 1)) == set(np.argsort(-gains)[:100])


def test_identical_rows_are_served_in_order():
    losses = np.tile([10.0, 0.0, 4.0], (5_000, 1))
    actions = allocate(losses, [count(1, 5_000, 70), count(2, 5_000, 1_234)], ORDER)
    assert np.array_equal(actions, np.repeat([1, 2, 0], [70, 1_234, 3_696]))


def test_rows_that_gain_the_same_for_each_unit_are_served_in_order():
    spend = np.random.default_rng(0).uniform(1, 9, 5_000)
    actions = allocate(gaining(0.3 * spend), [Constraint(1, spend, spend[:800].sum())], ORDER)
    assert np.array_equal(np.flatnonzero(actions == 1), np.arange(800))


def test_a_row_that_gains_nothing_takes_no_capacity():
    actions = allocate(gaining([0, 0, 5, 0]), [count(1, 4, 3)], order=np.array([1, 0, 2]))
    assert actions.tolist() == [0, 0, 1, 0]


@pytest.mark.parametrize(("n_rows", "budget", "n_served"), [(5, 0.3, 3), (5, 0.3 - 1e-10, 2), (200_000, 15e3, 150_000)])
def test_a_budget_may_be_spent_exactly_but_no_more(n_rows, budget, n_served):
    actions = allocate(gaining(np.ones(n_rows)), [Constraint(1, np.full(n_rows, 0.1), budget)], ORDER)
    assert (actions == 1).sum() == n_served


def test_a_capacity_of_zero_is_open_only_to_rows_that_use_nothing():
    assert allocate(gaining([5, 5]), [Constraint(1, np.array([1.0, 0.0]), 0)], ORDER).tolist() == [0, 1]


def test_no_rows_get_no_actions():
    assert allocate(np.empty((0, 3)), [count(1, 0, 0)], ORDER).shape == (0,)


@pytest.mark.parametrize("kind", KINDS)
def test_counts_on_every_action_hold_if_they_cover_the_rows(kind):
    losses, _ = loans(kind, 2_000)
    constraints = [count(0, 2_000, 1_500), count(1, 2_000, 433), count(2, 2_000, 67)]

    actions = allocate(losses, constraints, ORDER)

    assert np.bincount(actions).tolist() == [1_500, 433, 67]
    assert total(losses, actions) == pytest.approx(linear_bound(losses, constraints), rel=1e-5)
    with pytest.raises(InfeasibleError):
        allocate(losses, [*constraints, count(2, 2_000, 66.9)], ORDER)
