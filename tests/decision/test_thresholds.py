from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from misclass import Limit
from misclass.decision.choosing import Rule
from misclass.decision.costs.matrix import as_costs
from misclass.decision.policy import Policy
from misclass.decision.thresholds import find_bands

CLASSES = np.array(["bad", "good"])
ROW = pd.DataFrame({"amount": [100.0]})
REVIEWS = {"bad": {"approve": "amount", "decline": 0, "review": 12}, "good": {"approve": 0, "decline": 20, "review": 2}}


def policy_of(costs, rule=Rule.MINIMUM_RISK):
    matrix = as_costs(costs, CLASSES)
    return Policy(rule, matrix, CLASSES, matrix.to_array(CLASSES, ROW)[0], priors=np.array([0.2, 0.8]))


def named(policy, watched_class=0):
    return [(policy.actions[band.action], pytest.approx(band.high)) for band in find_bands(policy, ROW, watched_class)]


@pytest.mark.parametrize("rule", [Rule.MINIMUM_RISK, Rule.MOVED])
def test_two_classes_have_elkans_threshold_whatever_the_base_rates(rule):
    policy = policy_of({"bad": {"good": 5}, "good": {"bad": 1}}, rule).with_base_rates({"bad": 0.01})
    assert named(policy) == [("good", 1 / 6), ("bad", 1)]
    assert named(policy, watched_class=1) == [("bad", 5 / 6), ("good", 1)]


def test_a_cost_blind_model_changes_at_a_half():
    assert named(policy_of(REVIEWS, Rule.BLIND)) == [("approve", 0.5), ("decline", 1)]


def test_a_review_lies_between_and_its_price_narrows_it():
    """100 p = 2 + 10 p + price, and 2 + 10 p + price = 20 - 20 p."""
    policy = policy_of(REVIEWS)
    assert named(policy) == [("approve", 2 / 90), ("review", 18 / 30), ("decline", 1)]
    limited = policy.with_limits([Limit("review", share=0.1)])
    assert named(replace(limited, prices=np.array([3.0]))) == [("approve", 5 / 90), ("review", 0.5), ("decline", 1)]
    assert named(replace(limited, prices=np.array([np.inf]))) == [("approve", 1 / 6), ("decline", 1)]


def test_an_action_that_always_wins_has_one_band():
    assert named(policy_of({"bad": {"wait": 1, "act": 9}, "good": {"wait": 0, "act": 9}})) == [("wait", 1)]


def test_a_prohibited_action_moves_no_threshold():
    costs = {actual: row | {"never": 1e12} for actual, row in REVIEWS.items()}
    assert named(policy_of(costs)) == [("approve", 2 / 90), ("review", 18 / 30), ("decline", 1)]


def test_an_action_that_is_prohibited_for_one_class_keeps_its_narrow_band():
    costs = {"bad": {"approve": 1e12, "decline": 0}, "good": {"approve": 0, "decline": 1}}
    approve, decline = find_bands(policy_of(costs), ROW, 0)
    assert (approve.action, approve.high, decline.action) == (0, pytest.approx(1e-12, rel=1e-6, abs=0), 1)
