import numpy as np
import pytest
from scipy.special import expit
from sklearn.metrics import log_loss

from misclass import AutoClassifier, MisclassError, MisclassWarning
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
    with pytest.warns(MisclassWarning, match="goes on without"):
        model = light("auto", learners=["broken", "logistic", "choosy"]).fit(X, y)
    assert model.weights_ == {"broken": 0, "logistic": 1, "choosy": 0}
    assert "ZeroDivisionError: by zero" in model.skipped_["broken"]
    assert "needs a million rows" in model.skipped_["choosy"]
    with pytest.raises(MisclassError, match=r"No learner could be fitted.*million rows"):
        light("auto", learners="choosy").fit(X, y)
