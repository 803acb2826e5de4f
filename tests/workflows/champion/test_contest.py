from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from misclass import CostMatrix, Limit
from misclass.data.dataset import Dataset
from misclass.data.roles import Roles
from misclass.workflows.case import Case
from misclass.workflows.champion.contest import hold_contest
from misclass.workflows.champion.duel import Challenger
from misclass.workflows.evaluate.known_rows import find_known_rows, remember
from tests.helpers import COSTS, light, payments

NUMBERS = np.arange(600)
X, y = payments(600, signal=2)
TABLE = Dataset("table", X, y.to_numpy())
WITH_ROLES = replace(TABLE, ids=pd.Series(NUMBERS.astype(str)), time=NUMBERS * 1.0)
OLD, NEW = slice(0, 300), slice(300, 600)
REVERSED_COSTS = {"legit": {"fraud": 5}, "fraud": {"legit": 1}}


def champion_of(data, method="constant", costs=COSTS, **options):
    model = light(method, costs, **options).fit(data.X, data.y)
    remember(model, data, Roles())
    return model


def contest(champion, data, answers=None, costs=COSTS, known_earlier=(), **terms):
    """By default the challenger is always right."""
    case = Case(data, CostMatrix(costs), data.classes, data.actual, None, **terms)
    answers = pd.Index(case.actions).get_indexer(data.y if answers is None else answers)
    challenger = Challenger(case, np.arange(len(data)), answers, answers)
    return hold_contest(champion, challenger, find_known_rows(champion, data), known_earlier)


@pytest.mark.parametrize(
    ("roles", "told_by"), [({}, "id"), ({"ids": None}, "time"), ({"ids": None, "time": None}, "values")]
)
def test_ids_go_before_times_and_times_before_values(roles, told_by):
    result = contest(champion_of(WITH_ROLES.take(OLD)), replace(WITH_ROLES, **roles))
    assert (result.outcome, result.new_rows, result.told_by, result.doubt) == ("won", 300, told_by, None)


def test_with_ids_an_earlier_row_whose_label_came_late_is_new():
    assert contest(champion_of(WITH_ROLES.take(NUMBERS % 2 == 1)), WITH_ROLES).new_rows == 300


def test_edited_rows_look_new_which_is_said():
    result = contest(champion_of(TABLE.take(OLD)), replace(TABLE, X=X.assign(risk=X.risk + 0.001)))
    assert result.new_rows == 600
    assert "If old rows were edited" in result.doubt


@pytest.mark.parametrize("roles", [{}, {"ids": None}], ids=["ids and times", "times"])
def test_a_table_that_ends_before_the_champions_has_no_new_rows(roles):
    table = replace(WITH_ROLES, **roles)
    assert contest(champion_of(table.take(NEW)), table.take(OLD)).outcome == "too_few_new_rows"


def test_rows_that_an_earlier_model_knew_cannot_unseat_the_champion():
    result = contest(champion_of(TABLE.take(NEW)), TABLE.take(OLD), known_earlier=[NUMBERS[OLD] < 280])
    assert (result.outcome, result.new_rows) == ("too_few_new_rows", 20)


@pytest.mark.parametrize("rows", [OLD, NEW], ids=["on its own table", "on new rows"])
@pytest.mark.parametrize("terms", [{"costs": REVERSED_COSTS}, {"base_rates": {"fraud": 0.02}}])
def test_a_champion_that_decides_by_old_terms_loses_to_its_own_model_under_the_new(rows, terms):
    champion, table = champion_of(TABLE.take(OLD), "min-risk-logistic", effort="low"), TABLE.take(rows)
    if "base_rates" in terms:
        table = replace(table, test_weight=np.where(table.y == "fraud", 0.02 / 0.35, 0.98 / 0.65))
    assert contest(champion, table, champion.decide(table.X, **terms).prediction, **terms).outcome == "won"


def test_other_costs_on_an_older_part_of_the_champions_table_change_nothing():
    assert contest(champion_of(TABLE), TABLE.take(OLD), costs=REVERSED_COSTS).outcome == "too_few_new_rows"


def test_under_the_same_terms_the_champions_own_rows_never_count():
    assert contest(champion_of(TABLE), TABLE).outcome == "too_few_new_rows"


@pytest.mark.parametrize(("share", "outcome"), [(0.1, "won"), (0.9, "not_cheaper")])
def test_a_cheaper_champion_stays_only_if_it_keeps_a_new_limit(share, outcome):
    champion = champion_of(TABLE.take(OLD), "min-risk-logistic", effort="low")
    assert contest(champion, TABLE, ["legit"] * 600, limits=(Limit("fraud", share=share),)).outcome == outcome


def test_a_champion_whose_action_is_gone_does_not_stay():
    with_review = {"legit": {"legit": 0, "fraud": 1, "review": 0.1}, "fraud": {"legit": 5, "fraud": 0, "review": 0.1}}
    result = contest(champion_of(TABLE.take(OLD), costs=with_review), TABLE, ["legit"] * 600)
    assert (result.outcome, result.duel) == ("won", None)
