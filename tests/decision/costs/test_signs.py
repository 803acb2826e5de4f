"""Gains that say so are negated, and gains that do not are refused or warned of."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from misclass import CostMatrix, MisclassError, compare, make_classifier
from misclass.decision.costs.describe import in_words
from misclass.decision.costs.matrix import as_costs

X = pd.DataFrame({"amount": np.linspace(100, 4000, 40)})
Y = ["good", "bad"] * 20
GAINS = {"good": {"approve": "0.1 * amount", "decline": 0}, "bad": {"approve": "-0.7 * amount - 5", "decline": -2}}
COSTS = {"good": {"approve": "-0.1 * amount", "decline": 0}, "bad": {"approve": "0.7 * amount + 5", "decline": 2}}
ROWS = "good,0.1 * amount,0\nbad,-0.7 * amount - 5,-2\n"
LIST = "good,approve,0.1 * amount\ngood,decline,0\nbad,approve,-0.7 * amount - 5\nbad,decline,-2\n"
ITEMS = [{"actual": actual, "action": name, "gain": gain} for actual in GAINS for name, gain in GAINS[actual].items()]
FILES = {
    "corner.csv": f"profit,approve,decline\n{ROWS}",
    "unit.csv": f"Net GAINS (EUR),approve,decline\n{ROWS}",
    "names last.csv": "approve,decline,profit\n0.1 * amount,0,good\n-0.7 * amount - 5,-2,bad\n",
    "title.csv": f"Benefit matrix 2024\nactual,approve,decline\n{ROWS}",
    "above.csv": f",Profit per loan,\nactual,approve,decline\n{ROWS}",
    "list.csv": f"actual,action,profit_eur\n{LIST}",
    "key.yaml": f"version: 1\nprofit: {GAINS}",
    "items.json": str(ITEMS).replace("'", '"'),
}


def table_of(costs):
    return CostMatrix(costs).to_array(["good", "bad"], X)


def read(name, content):
    Path(name).write_text(content)
    return CostMatrix.read(name)


@pytest.mark.parametrize("name", FILES)
def test_a_file_of_gains_is_negated_and_says_so(name):
    costs = read(name, FILES[name])
    assert table_of(costs) == pytest.approx(table_of(COSTS))
    assert "the values are gains" in " ".join(costs.notes)
    assert costs.warnings == []


@pytest.mark.parametrize(
    "gains",
    [pd.DataFrame(GAINS).T.rename_axis("Profit"), pd.DataFrame(GAINS).T.reset_index(names="gain"), {"benefit": GAINS}],
)
def test_gains_in_python_are_negated(gains):
    assert table_of(gains) == pytest.approx(table_of(COSTS))


@pytest.mark.parametrize("title", ["Benefit fraud", "Lost profit", "Cost-benefit matrix", "Costs (negative = gain)"])
def test_a_title_that_only_mentions_gains_leaves_the_signs(title):
    assert read("c.csv", f"{title}\nactual,a,b\na,0,1\nb,5,0\n")["b"]["a"] == 5


def test_an_action_may_be_called_reward():
    assert read("c.csv", "class,wait,reward\na,0,1\nb,5,0\n")["b"] == {"wait": 5, "reward": 0}


def test_a_title_of_gains_above_a_column_of_costs_is_refused():
    with pytest.raises(MisclassError, match="'Profit' says that it holds gains, and 'cost'"):
        read("c.csv", f"Profit\nactual,action,cost\n{LIST}")


def test_gains_are_said_back_as_gains():
    costs = CostMatrix({"profit": GAINS})
    sentences = in_words(costs, np.array(["good", "bad"]), table_of(costs).mean(axis=0))
    assert "Answering 'approve' when the truth is 'good' gains 0.1 * amount, on average 205." in sentences
    assert "given as gains" in sentences[-1]


REVERSED = {
    "negative mistakes": {"good": {"bad": -1}, "bad": {"good": -5}},
    "positive right answers": {"good": {"good": 3, "bad": 0}, "bad": {"good": 0, "bad": 1}},
    "one free mistake": {"good": {"bad": 0}, "bad": {"good": -5}},
    "formulas": {"good": {"bad": "-0.1 * amount"}, "bad": {"good": "-amount"}},
    "a further action": {"good": {"bad": -1, "review": -0.5}, "bad": {"good": -5, "review": -0.5}},
    "three classes": CostMatrix(np.eye(3), ["good", "bad", "ugly"]),
    "actions whose names tell": GAINS,
}


@pytest.mark.parametrize("kind", REVERSED)
def test_fit_refuses_costs_under_which_every_mistake_pays(kind):
    with pytest.raises(MisclassError, match=r"no mistake costs more than the right answer.*write profit"):
        make_classifier("min-risk-logistic", REVERSED[kind]).fit(X, Y)


def test_compare_refuses_them_before_it_trains():
    with pytest.raises(MisclassError, match="no mistake costs more"):
        compare(X, Y, costs=GAINS, track=False)


def test_costs_that_are_headed_as_gains_are_refused_with_that_cause():
    with pytest.raises(MisclassError, match="headed as gains"):
        as_costs({"profit": {"good": {"bad": 1}, "bad": {"good": 5}}}, ["good", "bad"])


@pytest.mark.parametrize(
    "costs",
    [
        COSTS,
        {"good": {"good": -3, "bad": 0}, "bad": {"good": 0, "bad": -1}},
        {"good": {"approve": -3, "decline": 0}, "bad": {"approve": 0, "decline": -1}},
        {"good": {"bad": 10}, "bad": {"good": "0.75 * amount", "bad": 10}},
        {"good": {"mail": -20, "wait": 0}, "bad": {"mail": 1, "wait": 0}},
    ],
)
def test_sound_costs_may_be_negative(costs):
    assert as_costs(costs, ["good", "bad"], X).warnings == []


@pytest.mark.parametrize(
    ("costs", "sign"),
    [
        ({"0": {"go": 0, "stop": -1}, "1": {"go": -5, "stop": 0}}, "No cost is positive"),
        ({"0": GAINS["good"], "1": GAINS["bad"]}, "'approve' gains more on one class"),
        (CostMatrix([[0, -1, -1], [-1, 0, -1], [-1, 1, 0]], ["a", "b", "c"]), "Most mistakes cost less"),
    ],
)
def test_what_may_be_gains_is_warned_of(costs, sign):
    [warning] = as_costs(costs, [], X).warnings
    assert sign in warning
