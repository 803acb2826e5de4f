import pickle

import numpy as np
import pandas as pd
import pytest

from misclass import CostMatrix, MisclassError
from misclass.costs.describe import in_words
from misclass.costs.formula import Formula
from misclass.studies.networks.random_costs import random_costs
from tests.helpers import COSTS


def test_costs_are_matched_by_name_in_any_order_and_case():
    costs = CostMatrix({"Fraud ": {"LEGIT": 5}, "legit": {"fraud": 1, "legit": -2}})
    assert costs.to_array(["fraud", "legit"]).tolist() == [[[0, 5], [1, -2]]]
    assert costs.to_array(["legit", "fraud"]).tolist() == [[[-2, 1], [5, 0]]]


@pytest.mark.parametrize(
    ("names", "labels"), [(("1", "2"), [1, 2]), ((1, 2), ["1.0", "2"]), (("TRUE", "false"), [True, False])]
)
def test_numbers_and_booleans_match_their_spellings(names, labels):
    first, second = names
    assert CostMatrix({first: {second: 3}, second: {first: 7}}).to_array(labels).tolist() == [[[0, 3], [7, 0]]]


def test_every_form_gives_the_same_matrix():
    frame = pd.DataFrame([[0, 1], [5, None]], index=["legit", "fraud"], columns=["legit", "fraud"])
    expected = CostMatrix(COSTS)
    assert CostMatrix(frame) == CostMatrix([[0, 1], [5, 0]], ["legit", "fraud"]) == expected
    assert CostMatrix(frame.T.rename_axis("Predicted")) == CostMatrix(frame.reset_index(names="actual")) == expected
    assert expected["fraud"]["legit"] == 5


def test_one_error_lists_every_misspelt_class_and_suggests_the_match():
    costs = CostMatrix({"fruad": {"legti": 5}, "legti": {"fruad": 1}})
    with pytest.raises(MisclassError) as caught:
        costs.to_array(["fraud", "legit"])
    assert "'fruad' (did you mean 'fraud'?)" in str(caught.value)
    assert "'legti' (did you mean 'legit'?)" in str(caught.value)


@pytest.mark.parametrize(
    ("costs", "message"),
    [
        ({"a": {"b": 1}, "b": {}}, "answering 'a' when it is 'b' has no cost"),
        ({"a": {"b": 1}}, "'b' is an answer but has no row"),
        ({"a": {"b": float("nan")}, "b": {"a": 1}}, "finite number"),
        ({"a": {"b": "inf"}, "b": {"a": 1}}, "finite number"),
        ({"a": {"b": "1/0"}, "b": {"a": 1}}, "finite number"),
        ({"a": {"b": [1]}, "b": {"a": 1}}, "finite number"),
        ({}, "at least two"),
        ([[0, 1], [5, 0]], "must name their classes"),
    ],
)
def test_malformed_costs_are_refused(costs, message):
    with pytest.raises(MisclassError, match=message):
        CostMatrix(costs)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("0.75 * amount", [15, 1500]),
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


def test_a_row_without_its_amount_is_named():
    costs = CostMatrix({"a": {"b": "amount"}, "b": {"a": 1}})
    with pytest.raises(MisclassError, match="first in row 1"):
        costs.to_array(["a", "b"], pd.DataFrame({"amount": [1, None]}))


def test_the_dearest_mistake_is_said_back():
    costs, classes = CostMatrix(COSTS), np.array(["legit", "fraud"])
    sentence = in_words(costs, classes, costs.to_array(classes)[0])[0]
    assert sentence == "The dearest mistake is answering 'legit' when the truth is 'fraud': it costs 5."


@pytest.mark.parametrize("seed", range(20))
def test_random_costs_follow_their_types(seed):
    rng, off = np.random.default_rng(seed), ~np.eye(4, dtype=bool)
    (a, cost_a), (b, cost_b), (c, cost_c) = (random_costs(kind, 4, rng) for kind in "abc")
    for matrix in (a, b, c):
        assert set(matrix[off]) <= set(range(1, 11))
        assert (matrix[off].min(), np.trace(matrix)) == (1, 0)
    [column] = set(np.nonzero(a > 1)[1])
    assert cost_a.tolist() == [1 if i == column else a[i, column] for i in range(4)]
    assert (b == cost_b[:, None] * off).all()
    assert (cost_c == c.sum(axis=1)).all()
