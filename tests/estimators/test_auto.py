import threading
import time

import numpy as np
import pytest
from scipy.special import expit
from sklearn.metrics import log_loss

from misclass import AutoClassifier, Limit, MisclassError, MisclassWarning
from misclass._utils.deadlines import checkpoint
from misclass.learners.base import Learner
from misclass.learners.registry import LEARNERS
from tests.helpers import light, payments


def test_auto_comes_near_the_true_probabilities_and_follows_the_learner_that_is_ahead():
    rng = np.random.default_rng(0)
    x = rng.uniform(-1, 1, (6000, 5))
    truth = np.where((x[:, 0] > 0.3) ^ (x[:, 1] > -0.2), 0.9, 0.05)
    y = rng.random(6000) < truth
    model = AutoClassifier(random_state=0).fit(x[:2000], y[:2000])
    assert log_loss(y[2000:], model.predict_proba(x[2000:])) < 1.15 * log_loss(y[2000:], truth[2000:])
    assert model.weights_["gbdt"] > 0.5
    assert model.weights_["logistic"] < 0.05


def customers(count, seed):
    """Five nearly equal rows of each, and a linear signal."""
    rng = np.random.default_rng(seed)
    traits = rng.normal(size=(count, 6))
    labels = rng.random(count) < expit(1.2 * traits[:, 0] - 0.8 * traits[:, 1] - 1.3)
    customer = np.repeat(np.arange(count), 5)
    return traits[customer] + 0.05 * rng.normal(size=(len(customer), 6)), labels[customer], customer


def test_with_groups_auto_costs_about_what_the_right_model_does():
    X, y, customer = customers(250, seed=0)
    new, truth, _ = customers(1000, seed=1)

    def cost(name, **arguments):
        model = light(name, {True: {False: 8}, False: {True: 1}}).fit(X, y, **arguments)
        return np.mean(np.where(truth, 8, 1) * (model.predict(new) != truth))

    assert cost("auto", groups=customer) < 1.15 * cost("min-risk-logistic", groups=customer) < cost("auto")


class Broken(Learner):
    def fit(self, validation):
        raise ZeroDivisionError("by zero")


class Choosy(Broken):
    def reason_to_skip(self, rows):
        return "It needs a million rows."


def test_a_learner_that_fails_or_does_not_apply_is_skipped_with_its_reason(monkeypatch):
    monkeypatch.setitem(LEARNERS, "broken", Broken())
    monkeypatch.setitem(LEARNERS, "choosy", Choosy())
    X, y = payments()
    with pytest.warns(MisclassWarning, match="goes on without") as caught:
        model = light("auto", learners=["broken", "logistic", "choosy"]).fit(X, y)
    assert {warning.filename for warning in caught} == {__file__}
    assert model.weights_ == {"broken": 0, "logistic": 1, "choosy": 0}
    assert "ZeroDivisionError: by zero" in model.skipped_["broken"]
    assert "needs a million rows" in model.skipped_["choosy"]
    with pytest.raises(MisclassError, match=r"No learner could be fitted.*million rows"):
        light("auto", learners="choosy").fit(X, y)


def test_splines_follow_a_curve_that_bends_again_and_again():
    rng = np.random.default_rng(0)
    x = rng.uniform(0, 6, (4000, 8))
    truth = expit(np.interp(x, range(7), [-1, 1, -1, 1, -1, 1, -1]).sum(axis=1))
    y = rng.random(4000) < truth
    model = light("auto", learners="splines").fit(x[:2000], y[:2000])
    assert log_loss(y[2000:], model.predict_proba(x[2000:])) < 1.12 * log_loss(y[2000:], truth[2000:])


class Endless(Learner):
    def __init__(self):
        self.has_ended = threading.Event()

    def fit(self, validation):
        try:
            while True:
                checkpoint()
                time.sleep(0.01)
        finally:
            self.has_ended.set()


def test_at_the_time_limit_a_learner_is_given_up_and_those_before_it_are_blended(monkeypatch):
    monkeypatch.setitem(LEARNERS, "endless", Endless())
    X, y = payments()
    alone = light("auto", learners="gbdt").fit(X, y)
    with pytest.warns(MisclassWarning, match="time limit came before the learner"):
        model = light("auto", learners=["gbdt", "endless", "logistic"], time_limit=2).fit(X, y)
    assert list(model.skipped_) == ["endless", "logistic"]
    np.testing.assert_array_equal(model.predict_proba(X), alone.predict_proba(X))
    assert LEARNERS["endless"].has_ended.wait(60)


def test_a_time_limit_that_is_never_reached_changes_nothing():
    X, y = payments()
    limited, free = (light("auto", time_limit=limit).fit(X, y) for limit in (1e6, None))
    np.testing.assert_array_equal(limited.predict_proba(X), free.predict_proba(X))


def test_without_time_auto_learns_from_a_sample_that_has_the_rarest_class_and_keeps_its_limit():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(9000, 3))
    y = np.where(x[:, 0] + rng.normal(size=9000) > 1, "bad", "good")
    y[0] = "odd"
    with pytest.warns(MisclassWarning) as caught:
        model = light("auto", time_limit=1e-6, limits=[Limit("bad", share=0.05)]).fit(x, y)
    assert "learned from 2,000 of the 9,000 rows" in str(caught[-1].message)
    assert model.weights_["gbdt"] == 1
    assert np.mean(model.predict(x) == "bad") == pytest.approx(0.05, abs=0.02)
    assert np.mean(y[model.predict(x) == "bad"] == "bad") > 0.6


@pytest.mark.parametrize("limit", [0, -1, "60", np.nan, True])
def test_a_time_limit_that_is_no_number_of_seconds_is_refused(limit):
    with pytest.raises(MisclassError, match="time limit must be a number of seconds"):
        light("auto", time_limit=limit).fit(*payments())
