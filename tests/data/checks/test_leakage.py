import numpy as np
import pandas as pd
import pytest

from misclass.data.checks.leakage import find_giveaways
from tests.helpers import payments

X, LABELS = payments(1000)
IS_FRAUD = (LABELS == "fraud").to_numpy()
DRAW = np.random.default_rng(1).random(1000)
MOST_FRAUD = IS_FRAUD & (DRAW < 0.7)


def marked_by(values, actual=IS_FRAUD):
    found = list(find_giveaways(pd.DataFrame({"column": values}), actual.astype(int)))
    return found[0].marks == 1 if found else None


@pytest.mark.parametrize(
    "values",
    [
        pytest.param(35 * MOST_FRAUD, id="a fee"),
        pytest.param(X.amount * MOST_FRAUD, id="an amount that is else 0"),
        pytest.param(X.amount.where(MOST_FRAUD), id="being filled in"),
        pytest.param(X.day.where(MOST_FRAUD), id="a date that is filled in"),
        pytest.param(X.amount.mask(MOST_FRAUD), id="being empty"),
        pytest.param(X.channel.mask(MOST_FRAUD, "blocked"), id="a category"),
        pytest.param(DRAW + 2 * MOST_FRAUD, id="a range"),
        pytest.param(
            [f"case {row} {'chargeback' if late else ''}" for row, late in enumerate(MOST_FRAUD)], id="a word"
        ),
    ],
)
def test_a_column_that_marks_most_of_the_rarer_class_is_found_with_those_rows(values):
    assert np.mean(marked_by(values) == MOST_FRAUD) > 0.99


def test_a_few_marked_rows_of_other_classes_do_not_hide_it():
    assert marked_by(MOST_FRAUD | (DRAW > 0.99)) is not None


@pytest.mark.parametrize(
    "values",
    [
        pytest.param(IS_FRAUD & (DRAW < 0.4), id="under half of the class"),
        pytest.param(MOST_FRAUD | (DRAW > 0.9), id="many other rows"),
        pytest.param(~IS_FRAUD & (DRAW < 0.7), id="the commonest class"),
        pytest.param([f"row{row}x" for row in range(1000)], id="an identifier"),
    ],
)
def test_other_columns_give_nothing_away(values):
    assert marked_by(values) is None


def test_good_predictors_give_nothing_away():
    assert list(find_giveaways(X, IS_FRAUD.astype(int))) == []


def test_durations_are_paired_like_other_numbers():
    term = np.random.default_rng(2).uniform(10, 1000, 1000)
    days = pd.DataFrame({"term": term, "served": np.where(IS_FRAUD, 0.5, 1) * term})
    [giveaway] = find_giveaways(days.apply(pd.to_timedelta, unit="D"), IS_FRAUD.astype(int))
    assert {giveaway.column, *giveaway.partners} == {"term", "served"}
