"""What the person who decides is told, and that it is one story."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator, ClassifierMixin

from misclass import compare
from tests.helpers import three_classes
from tests.loans import ACTION_COSTS, loans

QUICK = {"folds": 3, "repeats": 1, "jobs": 1}
COSTS = {"bad": {"good": 5}, "good": {"bad": 1}}
LABELS = np.where(np.arange(120) % 4 == 0, "bad", "good")


class Scripted(ClassifierMixin, BaseEstimator):
    """Gives each row, which it knows by its number, the answer from a list."""

    def __init__(self, answers):
        self.answers = answers

    def fit(self, X, y):
        self.classes_ = np.unique(y)
        return self

    def predict(self, X):
        return self.answers[X.row.to_numpy().astype(int)]


def erring(n_false_alarms, n_misses=0):
    answers = LABELS.copy()
    answers[np.flatnonzero(LABELS == "good")[:n_false_alarms]] = "bad"
    answers[np.flatnonzero(LABELS == "bad")[:n_misses]] = "good"
    return answers


def comparison_of(answers, **options):
    """Flagging every row costs 90 in all."""
    table = pd.DataFrame({"row": np.arange(120) + 0.5})
    return compare(table, LABELS, COSTS, methods={"mine": Scripted(answers)}, **QUICK | options)


@pytest.fixture(scope="module")
def lending():
    X, y = loans(1500)
    today = np.where(X.risk > 3, "decline", "approve")
    options = {"limits": "review=10%", "baseline": today, "volume": 10_000, "currency": "EUR"}
    weight = np.random.default_rng(0).uniform(1, 2, len(X))
    methods = ["min-risk-logistic", "min-risk-forest"]
    return compare(X, y, ACTION_COSTS, methods=methods, effort="low", sample_weight=weight, **options, **QUICK), X


def test_the_page_opens_with_the_advice_and_tells_one_story(lending, page):
    result, X = lending
    summary, saving = result.summary, result.summary["saving"]
    result.summary["registry"] = "It is now the champion."
    result.save("out")
    page.set_viewport_size({"width": 390, "height": 844})
    page.goto(Path("out/report.html").absolute().as_uri())

    assert page.inner_text("main").startswith("Use it.")
    cards = page.locator(".cards b").all_inner_texts()
    stated = [float(card.removesuffix(" EUR").replace(",", "")) for card in cards]
    assert stated == pytest.approx([saving["per_year"], saving["per_row"], summary["winner_cost"]], rel=1e-3)
    assert saving["interval_per_year"] == pytest.approx([10_000 * end for end in saving["interval"]])
    assert all(card in repr(result) for card in cards)
    last_card = page.locator(".cards").bounding_box()
    assert last_card["y"] + last_card["height"] < 844
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    assert page.eval_on_selector_all("img", "images => images.every(image => image.width <= 390)")

    first_screen, _, statistics = page.inner_text("main").partition("The costs")
    assert all(line in first_screen for line in [*summary["rule"], *summary["risks"], "It is now the champion."])
    actions, _, confusion, _ = page.locator("tbody").all()
    assert sum(int(text.replace(",", "")) for text in actions.locator("td:nth-child(4)").all_inner_texts()) == 10_000
    counts = re.findall(r"\(([\d,]+) rows?\)", confusion.inner_text())
    assert sum(int(count.replace(",", "")) for count in counts) == len(X)
    assert f"or {cards[-1]} per row" in statistics


def test_the_stated_thresholds_are_where_the_saved_model_changes_its_action(lending):
    result, X = lending
    examples = re.findall(r"Where amount is ([\d,.]+), answer 'approve' below ([\d.]+)%", "\n".join(result.findings))
    assert len(examples) > 1
    for amount, percent in examples:
        rows = X.assign(amount=float(amount.replace(",", "")))
        risk = result.model.predict_proba(rows)[:, 0] / (float(percent) / 100)
        is_clear = np.abs(risk - 1) > 0.01
        assert list((result.model.predict(rows) == "approve")[is_clear]) == list((risk < 1)[is_clear])


def test_a_few_dear_mistakes_are_called_luck():
    """Ten false alarms with eight misses cost 10 + 8 × 5."""
    result = comparison_of(erring(10, 8))
    assert "Half of what the mistakes cost comes from 5 rows, so luck plays a large part." in result.findings


@pytest.mark.parametrize(
    ("answers", "today", "advice"),
    [
        (erring(90, 5), None, "Do not use a model. Nothing beats the constant answer"),
        (erring(90, 5), erring(90, 30), "answering 'bad' for every row. But today's rule costs significantly more"),
        (erring(85), None, "Do not rely on it yet. mine looks cheaper than answering 'bad' for every row"),
        (erring(10), erring(11), "Do not rely on it yet. mine looks cheaper than today's rule, but"),
        (erring(10), erring(5), "Keep today's rule."),
    ],
)
def test_the_advice_says_when_not_to_use_the_winner(answers, today, advice):
    result = comparison_of(answers, baseline=today)
    assert advice in result.findings[0]
    assert not result.summary["worth_using"]


def test_where_the_constant_wins_its_rule_and_actions_say_so():
    result = comparison_of(erring(90, 5))
    assert result.summary["rule"] == ["Answer 'bad' for every row."]
    assert result.summary["actions"] == {"bad": 1, "good": 0}
    assert "is free of that" not in result.files()["report.html"].decode()  # the cost is the leaderboard's own
    low, high = result.summary["winner_interval"]
    assert 0.6 < low < 0.7 < 0.8 < high < 0.95  # every fold costs the same, but the class shares are a sample's


def test_with_three_classes_the_rule_has_no_threshold():
    result = compare(*three_classes(), methods="min-risk-logistic", **QUICK)
    assert "%" not in " ".join(result.summary["rule"])


@pytest.mark.parametrize("n_false_alarms", range(70, 90, 3))
def test_the_advice_and_the_verdict_agree_on_the_constant(n_false_alarms):
    result = comparison_of(erring(n_false_alarms))
    assert ("constant" in result.tied_with_winner) == (not result.summary["worth_using"])


def test_where_todays_rule_is_best_no_model_is_called_the_winner_and_nothing_is_saved():
    result = comparison_of(erring(30), baseline=erring(5), volume=1200)
    assert "winner" not in repr(result) + result.files()["report.html"].decode()
    assert "250 would be lost a year against today's rule" in repr(result)


def test_a_constant_winner_is_promised_what_its_one_action_costs():
    """The earlier rows favour the other answer, which the constant of each fold then gives."""
    labels = np.where(np.where(np.arange(120) > 70, np.arange(120) % 3 != 0, np.arange(120) % 15 == 0), "bad", "good")
    result = compare(
        pd.DataFrame({"x": np.zeros(120)}), labels, COSTS, methods="constant", time=np.arange(120), **QUICK
    )
    assert result.summary["actions"] == {"bad": 1, "good": 0}
    assert result.winner_cost == pytest.approx(np.mean(labels[60:] == "good"))
