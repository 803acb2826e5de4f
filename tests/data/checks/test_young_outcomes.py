import numpy as np
import pandas as pd
import pytest

from misclass.data.checks.young_outcomes import find_young_outcomes
from misclass.data.dataset import Dataset, Vocabulary
from misclass.data.roles import Roles

RNG = np.random.default_rng(0)
AGE = RNG.uniform(0, 36, 6000)  # in months
START = pd.Series(pd.Timestamp("2026-01-01") - pd.to_timedelta((AGE * 30.4).round(), "D"))
FINAL = np.where(RNG.random(6000) < 0.2, "bad", "good").astype(object)
HAS_SHOWN = RNG.uniform(3, 12, 6000) < AGE


def doubts_of(y, start=START, name="start", **roles):
    data = Dataset.of(pd.DataFrame({name: start}), Roles(y, **roles), vocabulary=Vocabulary())
    return find_young_outcomes(data, roles.get("time"))


@pytest.mark.parametrize(
    ("y", "sign"),
    [
        pytest.param(np.where(HAS_SHOWN, FINAL, "good"), "are 'bad'", id="young loans count as good"),
        pytest.param(np.where(HAS_SHOWN, FINAL, None), "have an outcome", id="young loans are blank"),
        pytest.param(np.where((AGE < 4) & (RNG.random(6000) < 0.5), "bad", FINAL), "are 'bad'", id="a class swells"),
    ],
)
def test_a_change_towards_the_latest_dates_is_a_doubt(y, sign):
    [doubt] = doubts_of(y, time="start")
    assert (doubt.kind, doubt.column) == ("young_outcomes", "start")
    assert sign in doubt.cause


@pytest.mark.parametrize(
    "start",
    [START, START.dt.strftime("%d.%m.%Y"), START.dt.year * 100 + START.dt.month, 46_023 - AGE * 30.4],
    ids=["date", "text", "202401", "45322"],
)
def test_without_a_time_any_column_of_dates_shows_it(start):
    [doubt] = doubts_of(np.where(HAS_SHOWN, FINAL, "good"), start, "start_month")
    assert 'time="start_month"' in doubt.remedy


def test_an_age_shows_it_too():
    [doubt] = doubts_of(np.where(HAS_SHOWN, FINAL, "good"), AGE.astype(int), "months_on_book")
    assert 'drop="months_on_book"' in doubt.remedy


def test_final_outcomes_raise_none():
    assert doubts_of(FINAL) == []


def test_a_season_that_came_before_raises_none():
    assert doubts_of(np.where(AGE % 12 < 4, "good", FINAL)) == []


def test_dates_of_birth_raise_none():
    born = pd.Timestamp("2005-01-01") - pd.to_timedelta(AGE * 500, "D")
    assert doubts_of(np.where(HAS_SHOWN, FINAL, "good"), born) == []
