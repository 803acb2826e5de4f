"""A huge cost that is meant to forbid an action must not blur the differences between the others."""

import numpy as np
import pytest

from benchmarks.limits import linear_bound, loans
from misclass.decision.allocation import allocate, choose_at_prices, choose_cheapest, find_prices
from tests.decision.allocation.helpers import count, holds, total

N_ROWS = 600
ORDER = np.array([3, 2, 1, 0])
NEVER = 3


def decide_at_prices(losses, constraints, order):
    return choose_at_prices(losses, constraints, find_prices(losses, constraints, np.ones(N_ROWS), order), order)


def with_never(losses, cost):
    return np.column_stack([losses, np.full(len(losses), cost)])


@pytest.mark.parametrize("cost", [1e12, 1e99])
def test_a_row_alone_gets_the_cheapest_action(cost):
    losses, _ = loans("varied", N_ROWS)
    assert np.array_equal(choose_cheapest(with_never(losses, cost), ORDER), losses.argmin(axis=1))


@pytest.mark.parametrize("decide", [allocate, decide_at_prices])
@pytest.mark.parametrize("n_limits", [1, 2, 3])
def test_under_limits_a_prohibited_action_changes_nothing(decide, n_limits):
    losses, constraints = loans("varied", N_ROWS)
    without = decide(losses, constraints[:n_limits], ORDER[1:])
    assert np.array_equal(decide(with_never(losses, 1e12), constraints[:n_limits], ORDER), without)


@pytest.mark.parametrize("decide", [allocate, decide_at_prices])
@pytest.mark.parametrize("prohibited", ["the only action without a limit", "approving some rows"])
def test_limits_that_leave_room_to_avoid_it_cost_what_the_linear_program_does(decide, prohibited):
    losses, _ = loans("varied", N_ROWS)
    constraints = [count(1, N_ROWS, 60), count(2, N_ROWS, 30)]
    if prohibited == "approving some rows":
        losses[::20, 0] = np.inf
    else:
        constraints.append(count(0, N_ROWS, 520))
    losses = with_never(losses, np.inf)

    actions = decide(np.minimum(losses, 1e12), constraints, ORDER)

    assert holds(constraints, actions)
    bound = linear_bound(np.minimum(losses, 1e6), constraints)  # high enough to forbid, and low enough for HiGHS
    assert total(losses, actions) == pytest.approx(bound, rel=1e-4)


@pytest.mark.parametrize("decide", [allocate, decide_at_prices])
def test_limits_that_force_it_on_some_rows_are_used_up_first(decide):
    losses, _ = loans("varied", N_ROWS)
    constraints = [count(0, N_ROWS, 400), count(1, N_ROWS, 60), count(2, N_ROWS, 30)]
    actions = decide(with_never(losses, 1e12), constraints, ORDER)
    # At a price, rows whose losses differ only in its 13th digit are tied, and are left out together.
    assert (actions == NEVER).sum() == pytest.approx(110, abs=0 if decide is allocate else 15)
