import io

import numpy as np
import pandas as pd
import pytest

from misclass import CostMatrix, Limit
from misclass.costs.base_rates import reweighted
from misclass.monitoring.champion import Challenger, _costs_paid, new_rows, seen_rows
from misclass.runner.units import Data
from tests.helpers import light, payments
from tests.loans import ACTION_COSTS, loans, paid


def test_rows_are_known_in_any_order_and_of_equal_ones_only_as_many_as_were_seen():
    X, y = payments(50)
    model = light("constant").fit(X, y)
    seen = np.load(io.BytesIO(seen_rows(model, X)))
    later = pd.concat([X.iloc[::-1, ::-1], X.head(1), payments(3, seed=1)[0]])
    assert list(new_rows(model, later, seen)) == [False] * 50 + [True] * 4


def test_the_champion_is_judged_under_todays_actions_limits_and_base_rates():
    champion = light("min-risk-logistic").fit(*loans(2000))
    X, y = loans(3000, seed=1)
    weight = reweighted(np.ones(3000), (y == "good").to_numpy(int), np.array([0.03, 0.97]))
    data = Data("new", X, y.to_numpy(), test_weight=weight)
    rows = np.arange(3000)

    def costs_paid(limits):
        challenger = Challenger(data, CostMatrix(ACTION_COSTS), limits, {"bad": 0.03}, rows, np.zeros(3000))
        return _costs_paid(champion, challenger, rows)

    unlimited = champion.decide(X, ACTION_COSTS, base_rates={"bad": 0.03}).prediction
    np.testing.assert_allclose(costs_paid([]), paid(X, y, unlimited))
    reviewed = costs_paid([Limit("review", share=0.05)]) == paid(X, y, ["review"] * 3000)
    assert np.average(reviewed, weights=weight) == pytest.approx(0.05, abs=0.002)
