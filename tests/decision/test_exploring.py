from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from misclass import CostMatrix, Limit, MisclassError
from misclass.decision.choosing import Rule
from misclass.decision.exploring_cost import ExploringCost
from misclass.decision.policy import Policy
from misclass.decision.prediction_table import Assessment
from misclass.decision.pricing_rows import PricingRows
from misclass.decision.todays_rule import TodaysRule
from tests.loans import ACTION_COSTS, expected_costs

APPROVE, DECLINE, REVIEW = range(3)
CLASSES = np.array(["good", "bad"])
_rng = np.random.default_rng(1000)
ROWS = pd.DataFrame({"amount": _rng.integers(200, 4000, 20_000), "today": _rng.choice(["approve", "decline"], 20_000)})
BAD = _rng.beta(1, 12, len(ROWS))
SCORES = np.column_stack([1 - BAD, BAD])
POLICY = Policy(Rule.MINIMUM_RISK, CostMatrix(ACTION_COSTS), CLASSES, np.zeros((2, 3)), np.array([0.9, 0.1]))


def decide(policy, explore, n_rows=None, seed=0):
    return policy.exploring(explore).decide(policy.stakes(SCORES[:n_rows], ROWS[:n_rows]), np.random.default_rng(seed))


def priced(limit):
    rows = PricingRows.of(SCORES, np.zeros(len(ROWS), int), np.ones(len(ROWS)), ROWS, ["amount"])
    return POLICY.priced([limit], rows)


def test_the_chances_are_those_of_the_formula():
    decisions = decide(POLICY, "6%")
    assert np.array_equal(decisions.choices, POLICY.choose(SCORES, ROWS))
    np.testing.assert_allclose(decisions.chances, 0.94 * np.eye(3)[decisions.choices] + 0.06 / 3)


def test_each_action_is_drawn_as_often_as_its_chance_says():
    decisions = decide(POLICY, 0.3)
    for choice in range(3):
        of_choice = decisions.choices == choice
        drawn = np.bincount(decisions.actions[of_choice]) / of_choice.sum()
        np.testing.assert_allclose(drawn, decisions.chances[of_choice][0], atol=0.05)


def test_an_exact_limit_is_never_exceeded_and_is_still_explored():
    policy = POLICY.with_limits([Limit("review", count=25)])
    draws = [decide(policy, "2%", 1000, seed) for seed in range(300)]
    assert max((decisions.actions == REVIEW).sum() for decisions in draws) == 25
    assert draws[0].chances[:, REVIEW].min() == pytest.approx(0.02 / 3)


def test_a_stored_limit_still_holds_on_average():
    assert decide(priced(Limit("review", share=0.1)), "12%").chances[:, REVIEW].mean() == pytest.approx(0.1, abs=0.001)


@pytest.mark.parametrize(
    "policy", [priced(Limit("review", share=0.01)), POLICY.with_limits([Limit("review", count=0)])]
)
def test_an_action_without_room_is_not_drawn_and_the_others_share_its_chance(policy):
    decisions = decide(policy, "10%")
    others = decisions.choices != REVIEW
    assert REVIEW not in decisions.actions[others]
    assert set(decisions.chances[others][:, :REVIEW].round(9).ravel()) == {0.05, 0.95}


def test_rows_that_keep_todays_action_are_explored_too():
    decisions = decide(replace(POLICY, todays_rule=TodaysRule(("approve",), {"decline": 0.5}, "today")), "30%")
    is_kept = ROWS.today == "decline"
    assert set(decisions.choices[is_kept]) == {DECLINE}
    assert (decisions.actions[is_kept] == APPROVE).mean() == pytest.approx(0.1, abs=0.01)


def test_the_stated_cost_is_the_share_times_the_mean_regret():
    policy, costs = POLICY.exploring("5%"), expected_costs(ROWS, BAD)
    cost = ExploringCost(policy)
    cost.add(Assessment.of(ROWS, SCORES, SCORES, policy), decide(POLICY, "5%"))
    assert f"expected to cost {0.05 * (costs.mean(axis=1) - costs.min(axis=1)).sum():,.0f} in all" in cost.notes()[0]


@pytest.mark.parametrize("explore", ["2", "1", 2, -0.1, "some", "101%", True, float("nan")])
def test_what_is_no_share_is_refused(explore):
    with pytest.raises(MisclassError, match="from 0% to 100%"):
        POLICY.exploring(explore)
