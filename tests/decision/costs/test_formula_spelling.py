import numpy as np
import pytest

from misclass import CostMatrix, Limit, MisclassError, MisclassWarning, make_classifier
from misclass.decision.costs.formula import Formula
from misclass.persistence.migrations import migrate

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
        "[5 to 10]",
        "1 - 20%",
        "(1-20%) * amount",
        "amount * (1 - 0.2)",
        "1 - 20% * amount",
        "0 - 0.7 * amount",
        "50 - 2% * amount",
        "50 - (80% * amount)",
        "amount - 100",
        "1e-5 * amount",
        "x1-5",
    ],
)
def test_ordinary_arithmetic_is_not_doubted(text):
    assert Formula(text).doubts == []


RANGES = [
    *("50-80%", "50-80% * amount", "50 - 80% * amount", "50%-80% * amount", "-50-80% * amount", "1-5% * amount"),
    *("amount * 50-80%", "amount * 0.5-0.8", "(0.1 - 0.2) * amount", "0.1 - 0.2 * amount", "10 + 2-5 * amount"),
    *("100 - 200", "$20 - $50", "20 € - 50 €", "0,5-1,5", "0-5", "max(10-20, amount)"),
    *("10\N{EN DASH}20", "10\N{EN DASH}20 * amount", "10 \N{EN DASH} 20", "5 to 10", "5% to 10% * amount"),
    *("$20 to $50", "between 5 and 10", "5..10", "20+-5", "20 ± 5"),
]


@pytest.mark.parametrize("text", RANGES)
def test_a_range_is_refused_as_a_cost(text):
    with pytest.raises(MisclassError, match="a range"):
        CostMatrix({"a": {"b": text}, "b": {"a": 1}})


@pytest.mark.parametrize("spend", ["20-30", "10-20% * value"])
def test_a_range_is_refused_as_a_spend(spend):
    with pytest.raises(MisclassError, match="a range"):
        Limit.parse(f"offer=1000:{spend}")


def test_a_range_in_a_released_model_is_still_subtracted():
    cells = {"a": {"b": "50-80% * amount"}, "b": {"a": 1}}
    stored = {"estimator": "MinRiskClassifier", "params": {}, "fitted": {"costs_": {"costs": cells}}}
    costs = CostMatrix(migrate(stored, version=2)["fitted"]["costs_"]["costs"])
    assert costs.cell("a", "b")(AMOUNT) == 50 - 24


def test_a_doubt_is_warned_of_when_fitting():
    costs = {"a": {"b": 1}, "b": {"a": "50 + 10%"}}
    with pytest.warns(MisclassWarning, match="answering 'a' when it is 'b', '50 . 10%', takes 10% as a plain.*50.1"):
        make_classifier("cost-blind", costs).fit(np.arange(40.0)[:, None], ["a", "b"] * 20)
