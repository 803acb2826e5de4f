import numpy as np
import pandas as pd
import pytest

from misclass import CostMatrix
from misclass.decision.costs.reversals import Reversals

ROWS = pd.DataFrame({"amount": [100, -20, 0, -5, 30], "fee": 2})
ANSWERS = {"legit": {"fraud": "fee"}, "fraud": {"legit": "amount"}}
ACTIONS = {"legit": {"pass": 0, "check": "fee"}, "fraud": {"pass": "amount", "check": "fee"}}


def reversals(costs):
    return Reversals(CostMatrix(costs), np.array(["fraud", "legit"]))


@pytest.mark.parametrize("costs", [ANSWERS, ACTIONS])
def test_refunds_are_counted_over_batches_and_their_column_is_named(costs):
    [warning] = reversals(costs).add(ROWS.head(3)).add(ROWS.tail(2)).warnings()
    assert warning.startswith("In 2 rows (first in row 1), the value of 'amount' makes")


@pytest.mark.parametrize("costs", [ANSWERS, ACTIONS])
def test_an_amount_of_zero_and_a_formula_that_bounds_itself_are_no_reversal(costs):
    assert reversals(costs).add(ROWS[ROWS.amount >= 0]).warnings() == []
    bounded = {"legit": costs["legit"], "fraud": costs["fraud"] | {next(iter(costs["fraud"])): "abs(amount)"}}
    assert reversals(bounded).add(ROWS).warnings() == []
