import pickle

import numpy as np
import pandas as pd
import pytest

from misclass import CostMatrix, MisclassError
from misclass.decision.costs.formula import Formula


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("0.75 * amount", [15, 1500]),
        ("0.75\N{NO-BREAK SPACE}*\N{NARROW NO-BREAK SPACE}amount", [15, 1500]),
        ("=0,75*amount", [15, 1500]),
        ("75% * amount + €2", [17, 1502]),
        ("-min(amount, 100) / `unit price`", [-10, -25]),
        ("[unit price]^2 + 1e1", [14, 26]),
        ("class + sqrt(abs(-4))", [3, 3]),
    ],
)
def test_formulas_are_arithmetic_on_columns(text, expected):
    X = pd.DataFrame({"Amount": [20, 2000], "unit price": [2, 4], "class": [1, 1]})
    costs = pickle.loads(pickle.dumps(CostMatrix({"a": {"b": text}, "b": {"a": 1}})))
    assert costs.to_array(["a", "b"], X)[:, 0, 1] == pytest.approx(expected)


@pytest.mark.parametrize(
    "text",
    ["open('x', 'w')", "amount.real", "amount[0]", "1 if a else 2", "lambda: 1", "(" * 400, "1,500 * a", "2 # a"],
)
def test_anything_but_arithmetic_is_refused(text):
    with pytest.raises(MisclassError, match="Cannot read the cost"):
        Formula(text)


def test_formulas_are_bounded():
    assert Formula("9 ** 9 ** 9 ** 9")({}) == np.inf
    with pytest.raises(MisclassError, match="limit is 1,000"):
        Formula("1+" * 600 + "1")
