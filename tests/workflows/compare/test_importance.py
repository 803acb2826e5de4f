import numpy as np
import pandas as pd
import pytest
from sklearn.naive_bayes import GaussianNB

from misclass import Limit, MisclassError, compare
from misclass.workflows.compare import importance
from tests.causes import CAUSES, COSTS, NOISE, applications

QUICK = {"folds": 2, "repeats": 1, "effort": "low", "jobs": 1}
INSPECTION_COSTS = {"sound": {"pass": 0, "inspect": 1}, "faulty": {"pass": 20, "inspect": 1}}


def parts(n_rows=2000):
    """A fifth of the parts are cracked, and two in five of those are faulty.

    Inspecting the cracked ones costs 0.2 a row. Without that column, inspecting all costs 1 and passing all 1.6.
    """
    numbers = np.arange(n_rows)
    X = pd.DataFrame({"noise": np.random.default_rng(0).normal(size=n_rows), "cracked": numbers % 5 == 0})
    return X, np.where(np.isin(numbers % 25, [0, 5]), "faulty", "sound")


def test_causes_and_amounts_are_worth_money_and_noise_is_not_even_to_a_forest():
    result = compare(*applications(4000), COSTS, methods="min-risk-forest", drop="amount", **QUICK)
    worth = pd.Series(result.summary["importance"])

    assert result.winner == "min-risk-forest"
    assert worth.is_monotonic_decreasing
    assert set(worth.index[:5]) == {*CAUSES, "amount"}
    assert worth[NOISE].abs().max() < 0.05 * worth.max()
    assert "What each column is worth" in result.files()["report.html"].decode()


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, 1 - 0.2),
        ({"sample_weight": np.where(np.arange(2000) % 5 == 0, 8 / 3, 1)}, 1 - 0.4),
        ({"base_rates": {"faulty": 0.02}}, 0.02 * 20 - (0.02 + 0.98 * 12 / 92)),
        # Knowing: a fifth is inspected. Not knowing: a quarter at random or, if all are tied, none.
        ({"limits": [Limit("inspect", share=0.25)]}, 0.25 + 0.75 * 1.6 - 0.2),
    ],
    ids=["plain", "weights", "base rates", "limit"],
)
def test_a_column_is_worth_what_deciding_without_it_would_cost_more(options, expected):
    result = compare(*parts(), INSPECTION_COSTS, methods="min-risk-logistic", **QUICK, **options)
    assert result.summary["importance"]["cracked"] == pytest.approx(expected, rel=0.2)
    assert result.summary["importance"]["noise"] == pytest.approx(0, abs=0.02)


def test_a_sample_with_more_of_the_rare_class_gives_the_same_worth_and_so_does_a_rerun(monkeypatch):
    monkeypatch.setattr(importance, "_MOST_VARIANTS", 1)
    first, second = (compare(*parts(), INSPECTION_COSTS, methods="min-risk-logistic", **QUICK) for _ in range(2))
    assert first.summary["importance"]["cracked"] == pytest.approx(0.8, rel=0.15)
    assert first.summary["importance"] == second.summary["importance"]


def test_the_columns_of_a_user_s_estimator_have_a_worth():
    X, y = applications(1000)
    numbers = X[["noise", "late_payments"]]
    result = compare(numbers, y, methods={"mine": GaussianNB()}, **QUICK)
    assert next(iter(result.summary["importance"])) == "late_payments"


def test_a_comparison_goes_on_if_the_winner_cannot_be_fitted_on_half_of_the_rows(monkeypatch):
    def refuse(*_):
        raise MisclassError("Too few rows.")

    monkeypatch.setattr(importance, "fit_task", refuse)
    result = compare(*parts(200), INSPECTION_COSTS, methods="min-risk-logistic", **QUICK)
    assert result.summary["importance"] == {}
    assert "What each column is worth" not in result.files()["report.html"].decode()
