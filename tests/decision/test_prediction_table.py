import numpy as np
import pytest

from tests.helpers import light
from tests.loans import ACTION_COSTS, loans

X, y = loans(600)


def decided(*forbidden, reasons=0):
    never = [f"{action} if amount > 0" for action in forbidden]
    return light("min-risk-logistic", ACTION_COSTS, effort="low", never=never).fit(X, y).decide(X, reasons=reasons)


def test_the_gain_is_measured_against_a_forbidden_action_only_if_that_is_cheaper():
    table = decided("approve")
    is_overruled = table.cost_approve < table.expected_cost
    allowed = table[["cost_review", "cost_decline"]].max(axis=1)
    assert is_overruled.any()
    assert (~is_overruled & (table.cost_approve < allowed)).any()
    expected = np.where(is_overruled, table.cost_approve, allowed) - table.expected_cost
    assert table.gain.tolist() == pytest.approx(expected.tolist())


def test_there_is_no_gain_where_all_other_actions_are_forbidden_and_dearer():
    table = decided("approve", "review", reasons=1)
    is_cheapest = table.cost_decline <= table[["cost_approve", "cost_review"]].min(axis=1)
    assert is_cheapest.any()
    assert table.gain.isna().tolist() == is_cheapest.tolist()
    assert (table.reason_1[is_cheapest] != "").any()
