from pathlib import Path

import numpy as np
import pytest

from misclass import CostMatrix, MisclassError, MisclassWarning, make_classifier
from misclass.costs.formula import Formula

AMOUNT = {"amount": np.float64(30)}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("max(0,100-amount)", 70),
        ("min(5,500*amount)", 5),
        ("MAX (amount-1,500)", 500),
        ("min(max(0,100-amount),250)", 70),
        ("max(1000,500,amount)", 1000),
        ("max(0;100-amount)", 70),
        ("max(0,5*amount; 2,5)", 15),
        ("0,5*max(amount,10)", 15),
        ("max(abs(-0,5),0)", 0.5),
        ("100 \N{EN DASH} amount \N{DIVISION SIGN} 2", 85),
        (".5% * amount", 0.15),
    ],
)
def test_a_comma_means_the_only_thing_that_it_can(text, expected):
    assert Formula(text)(AMOUNT) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("min(amount,1,500)", "several meanings"),
        ("min(1,500, amount)", "several meanings"),
        ("max(amount-1,000)", "several meanings"),
        ("max(0; 1,500)", "several meanings"),
        ("20\N{EN DASH}50", "range"),
        ("$20 to $50", "range"),
        ("2024-10-12", "date"),
        ("10/12/2024", "date"),
        ("max(0", "quotes around a formula"),
    ],
)
def test_what_is_no_arithmetic_is_refused_as_what_it_is(text, cause):
    with pytest.raises(MisclassError, match=cause):
        Formula(text)


@pytest.mark.parametrize(
    ("text", "doubt"),
    [
        ("20-50", "range"),
        ("$20 - $50", "range"),
        ("0,5-1,5", "range"),
        ("10-20% * amount", "range"),
        ("(0.1 - 0.2) * amount", "range"),
        ("20+-5", "range"),
        ("amount + 10%", "plain fraction"),
        ("max(10, 0,5*amount)", "separating arguments"),
    ],
)
def test_arithmetic_that_looks_like_something_else_is_doubted(text, doubt):
    [said] = Formula(text).doubts
    assert doubt in said


@pytest.mark.parametrize(
    "text",
    [
        "50-20",
        "(1-0.3)*amount",
        "5 - 10 * amount",
        "amount*2-5",
        "amount * (1 + 19%)",
        "5 + 2% * amount",
        "`age 20-50`",
    ],
)
def test_ordinary_arithmetic_is_not_doubted(text):
    assert Formula(text).doubts == []


def test_a_range_keeps_its_value_and_is_warned_of_when_fitting():
    Path("c.csv").write_text("actual,a,b\na,0,1\nb,20-50,0\n")
    costs = CostMatrix.read("c.csv")

    assert costs["b"]["a"] == -30
    with pytest.warns(MisclassWarning, match="answering 'a' when it is 'b', '20-50', looks like a range.*-30"):
        make_classifier("cost-blind", costs).fit(np.arange(40.0)[:, None], ["a", "b"] * 20)
