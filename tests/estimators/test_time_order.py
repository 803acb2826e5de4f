"""The model that is fitted on all rows acts like those that were validated on earlier ones."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from misclass import Limit, MisclassWarning, make_classifier
from misclass.data.rows import Rows
from misclass.estimators.young_rows import find_young_rows

COSTS = {"good": {"bad": 1}, "bad": {"good": 5}}


def loans(n_rows, seed=0, intercept=-2.0, trend=0.0, span=(0, 1)):
    """Over a time from 0 to 1, the log odds of a bad loan change by `trend`."""
    rng = np.random.default_rng(seed)
    time = np.linspace(*span, n_rows)
    X = pd.DataFrame(rng.normal(size=(n_rows, 2)), columns=["score", "noise"])
    return X, rng.random(n_rows) < expit(intercept + 2 * X.score.to_numpy() + trend * (time - 0.5)), time


def as_seen_today(is_bad, time):
    """The table spans two years, and a default shows after 3 to 12 months."""
    return is_bad & (np.random.default_rng(1).uniform(3, 12, len(time)) < 24 * (1 - time))


def fitted(X, is_bad, time, name="min-risk-gbdt", costs=COSTS, **params):
    params |= {"effort": "low"} if name.startswith("min-risk") else {}
    return make_classifier(name, costs, 0, **params).fit(X, np.where(is_bad, "bad", "good"), time=time)


def declined(model, X):
    return np.mean(model.predict(X) == "bad")


def young(labels, time):
    return find_young_rows(Rows.of_labels(labels.astype(int), time=time))


@pytest.mark.parametrize("name", ["min-risk-gbdt", "min-risk-logistic", "adamec"])
def test_young_loans_do_not_make_the_model_approve_everyone(name):
    X, is_bad, time = loans(4000)
    with pytest.warns(MisclassWarning, match="latest rows are 'good'.*did not learn from the last"):
        model = fitted(X, as_seen_today(is_bad, time), time, name)
    tolerance = 0.2 if name == "adamec" else 0.08  # it is calibrated on one short period
    assert declined(model, X) == pytest.approx(np.mean(expit(-2 + 2 * X.score) > 1 / 6), abs=tolerance)


def test_nor_does_a_column_that_tells_their_age():
    X, is_bad, time = loans(4000)
    with pytest.warns(MisclassWarning, match="latest rows"):
        model = fitted(X.assign(number=time), as_seen_today(is_bad, time), time)
    assert declined(model, X.assign(number=1.1)) > 0.25


def test_the_rows_after_a_sudden_fall_are_found_in_any_order():
    _, is_bad, time = loans(3000)
    order = np.random.default_rng(0).permutation(3000)
    is_young = young((is_bad & (time < 0.8))[order], time[order])
    assert np.mean(is_young == (time[order] >= 0.8)) > 0.98


def test_the_rows_of_one_month_stay_together():
    _, is_bad, time = loans(3000)
    month = np.floor(time * 11.999)
    np.testing.assert_array_equal(young(is_bad & (month < 10), month), month >= 10)


@pytest.mark.parametrize(("intercept", "trend"), [(-2, 0), (-6, 0), (-2, 4), (-2, -3)])
def test_steady_drift_and_chance_leave_out_no_rows(intercept, trend):
    assert not any(young(*loans(3000, seed, intercept, trend)[1:]).any() for seed in range(20))


def test_one_class_of_several_may_come_to_an_end():
    time = np.arange(3000)
    assert not young(np.where(time < 2400, time % 3, time % 2), time).any()


def test_no_class_is_lost_with_the_latest_rows():
    time = np.arange(3000)
    assert not young(np.where(time < 2400, time % 2, 2), time).any()


def test_a_last_period_without_the_rare_class_is_not_the_only_judge():
    X, is_bad, time = loans(8000, intercept=-7.5)
    model = fitted(X, is_bad & (time < 0.75), time, "min-risk-logistic", {"good": {"bad": 1}, "bad": {"good": 200}})
    assert declined(model, X) > 0.04  # the true risks decline 13%


@pytest.mark.parametrize("trend", [-2, 2])
def test_under_drift_a_limit_holds_on_the_next_rows(trend):
    model = fitted(*loans(3000, trend=trend), "min-risk-logistic", limits=[Limit("bad", share=0.1)])
    assert declined(model, loans(5000, seed=1)[0]) == pytest.approx(0.1, abs=0.02)
