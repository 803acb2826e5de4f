import numpy as np
import pytest

from misclass.decision.allocation import Constraint, InfeasibleError, choose_at_prices, choose_cheapest
from tests.decision.allocation.helpers import ORDER, count, gaining


def test_rounding_does_not_decide_between_actions():
    losses = np.array([[0.3, 0.1 + 0.2, 1], [0.3, 0.300001, 1]])
    assert choose_cheapest(losses, np.array([1, 0, 2])).tolist() == [1, 0]


def test_a_row_tied_at_the_price_does_not_get_the_limited_action():
    actions = choose_at_prices(
        gaining([0.2, 0.1 + 0.2, 0.4]), [count(1, 3, 0)], np.array([0.3]), order=np.array([1, 0, 2])
    )
    assert actions.tolist() == [0, 0, 1]


def test_an_infinite_price_spares_rows_that_use_nothing():
    constraint = Constraint(1, np.array([1e-9, 0]), 0)
    assert choose_at_prices(gaining([1e9, 1]), [constraint], np.array([np.inf]), ORDER).tolist() == [0, 1]


def test_a_row_cannot_be_shut_out_of_every_action():
    with pytest.raises(InfeasibleError):
        choose_at_prices(gaining([1]), [count(action, 1, 0) for action in ORDER], np.full(3, np.inf), ORDER)
