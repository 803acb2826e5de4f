import io

import numpy as np
import pandas as pd
import pytest

from misclass.monitoring.new_rows import new_rows, seen_rows
from misclass.monitoring.seen import remember
from misclass.runner.units import Data
from tests.helpers import light, payments

NUMBERS = np.arange(600)
PAYMENTS = payments(600)[0].assign(label=payments(600)[1])
CATEGORIES = PAYMENTS[["channel", "abroad", "tier", "label"]]
INDICATORS = pd.get_dummies(CATEGORIES, columns=["channel", "tier"])


def found_in(later, trained_on, ids=None, time=None, remembered=(None, None)):
    X = trained_on.drop(columns="label")
    model = light("constant").fit(X, trained_on.label)
    remember(model, *remembered)
    seen = np.load(io.BytesIO(seen_rows(model, X)))
    data = Data("later", later.drop(columns="label"), later.label.to_numpy())
    return new_rows(model, data, ids, time, lambda: seen)


def test_varied_rows_are_known_in_any_order_and_beside_a_new_column():
    later = PAYMENTS.assign(added=NUMBERS / 7).iloc[::-1, ::-1]
    found = found_in(later, PAYMENTS[:300])
    np.testing.assert_array_equal(found.is_new, later.index >= 300)
    assert (found.told_by, found.doubt) == ("values", None)


@pytest.mark.parametrize(
    ("trained_on", "later"),
    [(NUMBERS[:300], NUMBERS.repeat(3)), (NUMBERS[:300].repeat(3), NUMBERS)],
    ids=["now", "then"],
)
def test_copies_are_not_taken_for_a_table_of_categories(trained_on, later):
    found = found_in(PAYMENTS.iloc[later], PAYMENTS.iloc[trained_on])
    np.testing.assert_array_equal(found.is_new, later >= 300)
    assert found.doubt is None


def test_edited_rows_look_new_which_is_said():
    found = found_in(PAYMENTS.assign(risk=PAYMENTS.risk + 1e-6), PAYMENTS[:300])
    assert "If old rows were edited" in found.doubt
    assert "--id" in found.doubt


@pytest.mark.parametrize("table", [CATEGORIES, INDICATORS], ids=["categories", "indicators"])
@pytest.mark.parametrize("later", [slice(200, 400), slice(0, 600), slice(300, 600), slice(0, 300), slice(400, 600)])
def test_rows_of_categories_are_known_by_their_order_and_a_fresh_table_is_all_new(table, later):
    found = found_in(table[later], table[200:400])
    np.testing.assert_array_equal(found.is_new, ~np.isin(NUMBERS[later], range(200, 400)))
    assert "cannot be trusted" in found.doubt


def test_in_another_order_as_many_are_new_as_were_added_and_not_those_of_one_class():
    later = CATEGORIES.sort_values("label")
    is_new = found_in(later, CATEGORIES[:400]).is_new
    assert is_new.sum() == 200
    assert (later.label[is_new] == "fraud").mean() == pytest.approx((later.label == "fraud").mean(), abs=0.1)


@pytest.mark.parametrize(
    ("remembered", "told_by", "first_new"),
    [((NUMBERS[:300], NUMBERS[:250]), "id", 300), ((None, NUMBERS[:250]), "time", 250)],
)
def test_ids_go_before_times_and_times_before_values(remembered, told_by, first_new):
    later = CATEGORIES.sample(frac=1, random_state=0)
    found = found_in(later, CATEGORIES[:300], pd.Series(later.index * 1.0), later.index.to_numpy(), remembered)
    np.testing.assert_array_equal(found.is_new, later.index >= first_new)
    assert (found.told_by, found.doubt) == (told_by, None)


def test_a_copy_of_an_old_row_is_old_under_a_new_id():
    later = PAYMENTS.iloc[[*range(500), *range(100)]]
    found = found_in(later, PAYMENTS[:300], pd.Series(NUMBERS), remembered=(NUMBERS[:300], None))
    np.testing.assert_array_equal(found.is_new, later.index >= 300)
