import pandas as pd
import pytest

from misclass import CostMatrix, MisclassError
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


def test_actions_keep_the_order_and_the_spelling_in_which_they_first_came():
    costs = CostMatrix({"b": {"Stop": 1, "go": 2}, "a": {"GO ": 4, "stop": 3}})
    assert costs.actions == ["Stop", "go"]
    assert costs.to_array(["a", "b"]).tolist() == [[[3, 4], [1, 2]]]
    with_classes = CostMatrix({"b": {"ask": 1, "a": 2}, "a": {"b": 4, "ask": 3}})
    assert with_classes.to_array(["a", "b"]).tolist() == [[[0, 4, 3], [2, 0, 1]]]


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
        ({"legit": {"legit": 0, "fruad": 1}, "fraud": {"legit": 5, "fruad": 0}}, "'fruad' .did you mean 'fraud'"),
        ({"a": {"go": 0, "stop": 1}, "b": {"go": 5}}, "answering 'stop' when it is 'b' has no cost"),
        ({"a": {"b": 1, "ask": 1}, "b": {"a": 5}}, "answering 'ask' when it is 'b' has no cost"),
        ({"a": {"go": 0}, "b": {"go": 5}}, "two answers"),
        ([[0, 1], [5, 0]], "must name their classes"),
    ],
)
def test_malformed_costs_are_refused(costs, message):
    with pytest.raises(MisclassError, match=message):
        CostMatrix(costs)


def test_a_row_without_its_amount_is_named():
    costs = CostMatrix({"a": {"b": "amount"}, "b": {"a": 1}})
    with pytest.raises(MisclassError, match="first in row 1"):
        costs.to_array(["a", "b"], pd.DataFrame({"amount": [1, None]}))
