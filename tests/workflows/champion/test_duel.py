import numpy as np
import pytest

from misclass import CostMatrix, make_classifier
from misclass.data.dataset import Dataset
from misclass.stats.intervals import blocks_of
from misclass.workflows.case import Case
from misclass.workflows.champion.duel import Challenger, duel, find_lacking_guarantee
from tests.helpers import light, payments
from tests.loans import loans

N_ROWS = 400
ROWS = np.arange(N_ROWS)
ALL_NEW = np.ones(N_ROWS, bool)
ACTUAL = ROWS % 2
EQUAL_COSTS = CostMatrix({"a": {"b": 1}, "b": {"a": 1}})
X, _ = loans(N_ROWS)
y = np.array(["a", "b"])[ACTUAL]
ALWAYS_A = light("constant", EQUAL_COSTS).fit(X[:3], ["a", "a", "b"])


def case_of(data, costs, *decision):
    return Case(data, costs, data.classes, data.actual, blocks_of(data.groups, data.time), *decision)


def duel_with(answers, chosen_answers=None, is_new=ALL_NEW, **per_row):
    """The champion is wrong on every second row."""
    chosen_answers = answers if chosen_answers is None else chosen_answers
    challenger = Challenger(case_of(Dataset("table", X, y, **per_row), EQUAL_COSTS), ROWS, answers, chosen_answers)
    return duel(ALWAYS_A, challenger, is_new)


def test_a_challenger_that_is_clearly_cheaper_wins_and_one_that_is_cheaper_by_luck_does_not():
    clear = duel_with(np.where(ROWS < 200, ACTUAL, 0))
    assert clear.challenger_wins
    assert (clear.challenger_cost, clear.champion_cost, clear.saving.value) == pytest.approx((0.25, 0.5, 0.25))

    lucky = duel_with(np.where(ROWS < 10, ACTUAL, 1))
    assert lucky.challenger_cost < lucky.champion_cost
    assert not lucky.challenger_wins


def test_both_the_winners_answers_and_those_of_each_folds_choice_must_be_cheaper():
    no_better = np.ones(N_ROWS, int)
    assert not duel_with(ACTUAL, no_better).challenger_wins
    assert not duel_with(no_better, ACTUAL).challenger_wins


def test_only_new_rows_count_each_by_its_weight():
    answers = np.where(ROWS < 200, ACTUAL, 0)
    assert duel_with(answers, is_new=ROWS >= 200).saving.value == 0
    assert duel_with(answers, test_weight=np.where(ROWS < 200, 1.5, 0.5)).saving.value == pytest.approx(0.375)


@pytest.mark.parametrize("per_row", [{"groups": ROWS // 40}, {"time": ROWS}])
def test_a_saving_within_one_group_or_period_is_one_piece_of_evidence(per_row):
    answers = np.where(ROWS < 40, ACTUAL, 0)
    assert duel_with(answers).challenger_wins
    assert not duel_with(answers, **per_row).challenger_wins


@pytest.mark.parametrize(
    ("params", "lacks_it"),
    [({}, True), ({"monotone": "risk:legit"}, True), ({"monotone": "risk:fraud"}, False), ({"drop": "risk"}, False)],
)
def test_a_champion_must_keep_todays_monotone_columns(params, lacks_it):
    champion = make_classifier("scorecard", random_state=0, **params).fit(*payments())
    challenger = Challenger(None, None, None, None, monotone={"risk": "fraud"})
    assert bool(find_lacking_guarantee(champion, challenger)) == lacks_it
