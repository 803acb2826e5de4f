import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit

from misclass import Limit, MisclassError, load, save
from tests.cards import applications, points_by_hand
from tests.fuzzing import fuzz
from tests.helpers import complaints, light, three_classes
from tests.loans import ACTION_COSTS, sampled

COSTS = {"good": {"approve": 0, "decline": 1}, "bad": {"approve": 4, "decline": 0}}
X, y, _ = applications(6000)
NEW, NEW_OUTCOMES, NEW_RISKS = applications(6000, seed=1)
FEW = NEW.head(150).assign(home=lambda rows: rows.home.mask(rows.index % 9 == 0, "boat").mask(rows.index % 11 == 0))

pytestmark = pytest.mark.filterwarnings("ignore:.*(are duplicates of others|than in training|in training)")


@pytest.fixture(scope="module")
def model():
    return light("scorecard", COSTS).fit(X, y)


def test_the_printed_card_gives_the_probabilities(model):
    totals = points_by_hand(model.points_, FEW).sum(axis=1)
    by_hand = 1 / (1 + 2 ** ((model.offsets_["bad"] - totals) / 20))
    np.testing.assert_allclose(model.decide(FEW).probability_bad, by_hand)


def test_the_probabilities_are_close_to_the_true_risks(model):
    assert np.abs(model.predict_proba(NEW)[:, 0] - NEW_RISKS).mean() < 0.025


def test_the_columns_that_matter_are_chosen_and_no_others(model):
    assert set(model.points_.column) == {"late", "income", "home", "insured", "opened"}


def test_a_wide_table_gives_15_columns_of_a_few_bands_with_whole_points():
    rng = np.random.default_rng(0)
    wide = rng.normal(size=(2000, 70))
    card = light("scorecard").fit(wide, rng.random(2000) < expit(wide[:, -20:].sum(axis=1) / 2)).points_
    assert list(card) == ["column", "band", "points"]
    assert card.column.nunique() == 15
    assert card.column.astype(int).min() >= 50
    assert card.groupby("column").size().max() <= 7
    assert card.points.dtype.kind == "i"


def test_a_missing_value_has_learned_points_or_else_average_ones(model):
    points = model.points_.set_index(["column", "band"]).points
    assert points["income", "missing"] > points["income"].median() + 15
    assert points["late", "missing"] == pytest.approx(points_by_hand(model.points_, X.head(500)).late.mean(), abs=2)


def test_the_cutoffs_are_where_the_costs_break_even(model):
    most_approved = int(model.offsets_["bad"] + 20 * np.log2(1 / 4))
    highest = model.points_.groupby("column").points.max().sum()
    assert model.cutoffs().to_numpy().tolist() == [
        ["approve", 0, most_approved],
        ["decline", most_approved + 1, highest],
    ]


def test_the_cutoffs_give_the_actions_under_formulas_limits_and_base_rates():
    limited = light("scorecard", ACTION_COSTS, limits="review=5%", base_rates={"bad": 0.05}).fit(X, y)
    rows = FEW.head(40)
    totals = points_by_hand(limited.points_, rows).sum(axis=1)
    by_hand = [
        limited.cutoffs(rows.iloc[[row]]).query("least <= @total <= most").action.item()
        for row, total in totals.items()
    ]
    assert by_hand == limited.predict(rows).tolist()
    assert len(set(by_hand)) == 3
    with pytest.raises(MisclassError, match="one row, with the columns 'amount'"):
        limited.cutoffs()


def test_a_limit_holds_on_new_rows():
    limited = light("scorecard", ACTION_COSTS, limits=[Limit("review", share=0.1)]).fit(X, y)
    assert (limited.predict(NEW) == "review").mean() == pytest.approx(0.1, abs=0.015)


def test_base_rates_and_weights_both_undo_sampling():
    kept = sampled(y)
    corrected = light("scorecard", base_rates={"bad": NEW_RISKS.mean()}).fit(X[kept], y[kept])
    weighted = light("scorecard").fit(X[kept], y[kept], np.where(y[kept] == "bad", 1, 10))
    for fitted in (corrected, weighted):
        assert np.abs(fitted.predict_proba(NEW)[:, 0] - NEW_RISKS).mean() < 0.04
    [(label, offset)] = corrected.offsets_.items()
    by_hand = 1 / (1 + 2 ** ((offset - points_by_hand(corrected.points_, FEW).sum(axis=1)) / 20))
    np.testing.assert_allclose(corrected.decide(FEW)[f"probability_{label}"], by_hand)


def test_the_reasons_are_the_points_on_the_card(model):
    decided, points = model.decide(FEW, reasons=7), points_by_hand(model.points_, FEW)
    lacking = points - model.points_.groupby("column").points.max()
    assert set(decided.prediction) == {"approve", "decline"}
    for row, decision in decided.iterrows():
        expected = (points if decision.prediction == "decline" else lacking).loc[row]
        reasons = [
            re.fullmatch(r"(\w+) .*\(([-+]\d+) points?\)", text) for text in decision.filter(like="reason") if text
        ]
        figures = {reason[1]: int(reason[2]) for reason in reasons}
        assert figures == expected[expected != 0].to_dict()
        assert list(figures.values()) == sorted(figures.values(), key=abs, reverse=True)


def test_each_of_three_classes_has_its_points():
    table, labels = three_classes(900)
    table = pd.DataFrame(table, columns=["of_a", "of_b", "of_c"])
    fitted = light("scorecard").fit(table, labels)
    totals = {label: points_by_hand(card, table).sum(axis=1) for label, card in fitted.points_.groupby("class")}
    odds = 2 ** ((pd.DataFrame(totals) - pd.Series(fitted.offsets_)) / 20)
    np.testing.assert_allclose(fitted.predict_proba(table), odds.div(odds.sum(axis=1), axis=0))
    assert fitted.score(*three_classes(900, seed=1)) > 0.72  # the best possible is 0.77
    assert (
        fitted.decide(pd.DataFrame({"of_a": [0], "of_b": [3], "of_c": [0]}), reasons=1).reason_1[0].startswith("of_b")
    )
    with pytest.raises(MisclassError, match="Cut-offs need two classes"):
        fitted.cutoffs()


def test_noise_gives_an_empty_card_and_the_classes_shares():
    fitted = light("scorecard", COSTS).fit(X[["noise", "amount"]], y)
    assert fitted.points_.empty
    np.testing.assert_allclose(fitted.predict_proba(FEW)[:, 0], (y == "bad").mean())
    assert set(fitted.decide(FEW, reasons=1).reason_1) == {""}


def test_no_rare_category_and_no_text_is_on_the_card():
    table, labels = complaints(600)
    table["shop"] = table.shop.mask((labels == "refund") & (table.index < 30), "Jane Doe's")
    card = light("scorecard").fit(table, labels).points_
    named = {name for band in card.band for name in re.findall('"(.*?)"', band)}
    assert named
    assert min(table.shop.value_counts()[name] for name in named) >= 20
    assert "note" not in set(card.column)


def test_a_saved_model_has_the_same_card():
    fitted = light("scorecard", COSTS, monotone={"late": "bad"}).fit(X[:1000], y[:1000])
    save(fitted, "model")
    pd.testing.assert_frame_equal(load("model").points_, fitted.points_)
    pd.testing.assert_frame_equal(load("model").decide(FEW, reasons=2), fitted.decide(FEW, reasons=2))


def wavy(seed):
    """A table whose risk rises and falls with `x`, so that a free card is not monotone."""
    rng = np.random.default_rng(seed)
    x = rng.normal(size=600).round(rng.integers(3))
    table = pd.DataFrame({"x": x, "like_x": x + rng.normal(size=600), "other": rng.choice(list("abc"), 600)})
    risk = expit(2 * np.sin(3 * x + seed) + rng.normal() * x + (table.other == "a"))
    table["x"] = table.x.mask(rng.random(600) < 0.1)
    return table, np.where(rng.random(600) < risk, "bad", "good"), rng.uniform(0.2, 5, 600)


def steps_of(fitted, table, label):
    """How the probability of a class changes as `x` grows, in each of some rows."""
    grid = np.linspace(-5, 5, 101)
    rows = table.head(5).loc[np.arange(5).repeat(len(grid))].assign(x=np.tile(grid, 5))
    return np.diff(fitted.predict_proba(rows)[:, list(fitted.classes_).index(label)].reshape(5, -1))


@fuzz(25)
@given(st.integers(0, 10_000), st.sampled_from(["bad", "good"]), st.sampled_from([None, {"bad": 0.02}]))
def test_more_of_a_monotone_column_never_makes_its_class_less_likely(seed, label, base_rates):
    table, labels, weight = wavy(seed)
    fitted = light("scorecard", monotone={"x": label}, base_rates=base_rates).fit(table, labels, weight)
    assert steps_of(fitted, table, label).min() >= 0


def test_a_free_column_rises_and_falls_and_a_monotone_one_still_rises():
    table, labels, _ = wavy(0)
    assert steps_of(light("scorecard").fit(table, labels), table, "bad").min() < -0.1
    assert steps_of(light("scorecard", monotone="x:bad").fit(table, labels), table, "bad").max() > 0.1


def test_a_true_direction_costs_nothing_and_a_false_one_leaves_the_column_out():
    fitted = light("scorecard", monotone=["income:good", "opened:bad"]).fit(X, y)
    assert np.abs(fitted.predict_proba(NEW)[:, 0] - NEW_RISKS).mean() < 0.025
    assert "late" not in set(light("scorecard", monotone="late:good").fit(X, y).points_.column)
