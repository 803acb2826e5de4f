"""More of a monotone column never makes its class less likely, on tables that reward every way around that."""

from functools import cache

import numpy as np
import pandas as pd
import pytest
from sklearn.dummy import DummyClassifier

from misclass import MinimumRiskClassifier, MisclassError, load, make_classifier, save
from misclass.estimators import auto
from tests.helpers import light

pytestmark = pytest.mark.filterwarnings("ignore::misclass.MisclassWarning")  # of values unlike those in training

ROUNDING = 1e-12
START = pd.Timestamp("2024-01-01")
MONOTONE = {"late": "bad", "income": "good", "branch": "bad", "opened": "bad"}
GRIDS = {
    "late": [-1e300, -20_000, -9999, -5000, -4000, *np.linspace(-4, 4, 17), 1e300],
    "income": np.linspace(-4, 4, 17),
    "branch": np.arange(-1, 32),
    "opened": START + pd.to_timedelta([-900, *range(40, 56), 100, 200, 300, 900], unit="D"),
}


def tempting_table(seed, n_rows=900):
    """Each monotone column has a trend in its direction, and beside it something that goes against it."""
    rng = np.random.default_rng(seed)
    late, income = rng.normal(size=(2, n_rows))
    spending = income + 0.3 * rng.normal(size=n_rows)  # its gaps would be filled from income
    is_coded = rng.random(n_rows) < 0.05
    branch, shop = rng.integers(30, size=(2, n_rows))
    days, wait = rng.integers(300, size=n_rows), rng.integers(100, size=n_rows)
    log_odds = np.where(is_coded, 3, late + 1.5 * np.sin(3 * late)) - income + 2 * spending
    log_odds += branch / 20 + 2 * (branch % 2) + 2 * (shop % 2) + days / 150 + 2 * (days % 7 < 2) + wait / 40 - 5
    X = pd.DataFrame(
        {
            "constant": 1.0,  # it is left out, so that the derived features have other numbers than the plain ones
            "shop": [f"shop {number}" for number in shop],
            "late": np.where(rng.random(n_rows) < 0.06, np.nan, np.where(is_coded, -9999, late)),
            "income": income,
            "spending": spending,
            "branch": branch,
            "opened": START + pd.to_timedelta(days, unit="D"),
            "closed": START + pd.to_timedelta(days + wait, unit="D"),
        }
    )
    return X, np.where(rng.logistic(size=n_rows) < log_odds, "bad", "good")


def steps(model, rows, column, label, grid=None):
    """How the label's probability changes as the column goes through a grid, as `[row, step]`."""
    grid = GRIDS[column] if grid is None else grid
    varied = rows.loc[rows.index.repeat(len(grid))].assign(**{column: np.tile(grid, len(rows))})
    probabilities = model.predict_proba(varied)[:, model.classes_.tolist().index(label)]
    return np.diff(probabilities.reshape(len(rows), -1))


def probes(X):
    """Rows as in training, and with one gap or several in columns that had none."""
    return pd.concat([X[:12], X[12:16].assign(spending=np.nan), X[16:17].assign(spending=np.nan, shop=None)])


def worst_steps(model, X):
    return {column: steps(model, probes(X), column, label).min() for column, label in MONOTONE.items()}


def assert_is_monotone(model, X):
    assert {column: step for column, step in worst_steps(model, X).items() if step < -ROUNDING} == {}


@cache
def fitted(name, seed):
    X, y = tempting_table(seed)
    return light(name, monotone=MONOTONE).fit(X, y), X


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("name", ["auto", "min-risk-gbdt", "min-risk-logistic", "scorecard", "cost-blind"])
def test_more_of_a_column_never_makes_its_class_less_likely(name, seed):
    model, X = fitted(name, seed)
    assert_is_monotone(model, X)


def test_a_free_model_goes_the_wrong_way_in_each_of_these_columns():
    X, y = tempting_table(0)
    assert max(worst_steps(light("auto", learners=["gbdt", "splines"]).fit(X, y), X).values()) < -0.02


@pytest.mark.parametrize("name", ["auto", "min-risk-gbdt", "min-risk-logistic"])
def test_a_monotone_column_still_counts(name):
    model, X = fitted(name, 0)
    assert steps(model, X[:50], "branch", "bad").sum(axis=1).mean() > 0.05


@pytest.mark.parametrize(
    ("params", "roles"),
    [
        ({"calibration": "isotonic", "base_rates": {"bad": 0.05}}, {"sample_weight": np.arange(900) % 3 + 1}),
        ({"estimator": "splines"}, {"time": np.arange(900)}),
    ],
)
def test_it_holds_under_other_calibrations_weights_and_folds(params, roles):
    X, y = tempting_table(2)
    assert_is_monotone(light("min-risk-gbdt", monotone=MONOTONE, **params).fit(X, y, **roles), X)


def test_it_holds_on_the_sample_that_a_time_limit_leaves(monkeypatch):
    monkeypatch.setattr(auto, "affordable_rows", lambda *_: 500)
    X, y = tempting_table(3)
    assert_is_monotone(light("auto", monotone=MONOTONE, time_limit=600).fit(X, y), X)


def test_it_holds_on_a_table_so_large_that_one_fold_is_validated():
    X, y = tempting_table(4, n_rows=6000)
    assert_is_monotone(light("auto", monotone=MONOTONE, effort="low").fit(X, y), X)


@pytest.mark.parametrize("closed", ["bad", "good"])
def test_it_holds_for_both_dates_of_a_gap(closed):
    X, y = tempting_table(5)
    model = light("min-risk-logistic", monotone={"opened": "bad", "closed": closed}).fit(X, y)
    assert steps(model, X[:10], "opened", "bad").min() >= -ROUNDING
    assert steps(model, X[:10], "closed", closed, GRIDS["opened"]).min() >= -ROUNDING


def test_duplicate_rows_are_not_looked_up():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(150, 3)), columns=["late", "a", "b"]).iloc[np.arange(450) % 150]
    y = rng.choice(["bad", "good"], 150)[np.arange(450) % 150]

    assert light("auto", learners="logistic").fit(X, y).recall_ is not None
    assert light("auto", learners="logistic", monotone="late:bad").fit(X, y).recall_ is None


def test_a_saved_model_keeps_its_monotone_columns():
    model, X = fitted("auto", 0)
    save(model, "model")
    loaded = load("model")

    assert loaded.monotone == MONOTONE
    assert_is_monotone(loaded, X)


def test_auto_blends_only_learners_that_give_the_guarantee():
    model, _ = fitted("auto", 0)
    assert {name for name, weight in model.weights_.items() if weight} == {"gbdt", "splines"}
    assert model.skipped_ == {}


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (make_classifier("min-risk-forest", monotone="late:bad"), "'forest' cannot keep.*Choose from 'gbdt'"),
        (make_classifier("auto", learners=["gbdt", "kernel"], monotone="late:bad"), "'kernel' cannot keep"),
        (MinimumRiskClassifier(DummyClassifier(), monotone="late:bad"), "in your own estimator"),
        (make_classifier("auto", monotone="lates:bad"), "did you mean 'late'"),
        (make_classifier("min-risk-gbdt", monotone="shop:bad"), "holds categories"),
    ],
)
def test_a_guarantee_that_cannot_be_given_is_refused(model, message):
    with pytest.raises(MisclassError, match=message):
        model.fit(*tempting_table(0, n_rows=100))
