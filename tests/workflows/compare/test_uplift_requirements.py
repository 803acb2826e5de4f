"""With a requirement, targeting is held to a random mix of actions, and the cheaper model is saved."""

import numpy as np
import pytest

from misclass import compare
from misclass.workflows.compare.uplift.mix import cheapest_shares, spread
from tests.trials import QUICK, no_effect, trial

COSTS = {"stays": {"none": 0, "offer": 30}, "leaves": {"none": "value", "offer": "30 + value"}}
USELESS, NEW = trial(600, effect=no_effect), trial(5000, seed=1, effect=no_effect)


def offers(past=USELESS, **terms):
    options = QUICK | {"methods": "uplift-linear", "folds": 2, "propensity": past.propensity}
    return compare(past.table, "outcome", COSTS, **options, **terms)


def cost_of(result, method):
    return result.leaderboard.set_index("method").cost[method]


@pytest.fixture(scope="module")
def floor():
    return offers(require="share(offer)>=30%")


@pytest.fixture(scope="module")
def floor_and_limit():
    return offers(require="share(offer)>=30%", limits="offer=90%")


def test_without_an_effect_targeting_does_not_beat_a_random_mix(floor):
    targeting, [effect] = floor.summary["targeting"], floor.summary["effects"]
    cost_of_mix = cost_of(floor, "constant") + 0.7 * effect["saving"]
    assert targeting["per_row"] == pytest.approx(cost_of_mix - cost_of(floor, "uplift-linear"))
    assert targeting["mix"] == pytest.approx({"none": 0.7, "offer": 0.3})
    assert targeting["interval"][0] < 0 < targeting["interval"][1]
    assert not floor.summary["worth_using"]
    assert "Targeting does not beat a random mix" in floor.findings[0]


def test_the_cheaper_model_is_saved_although_it_is_not_significantly_so():
    result = offers(require="share(offer)>=80%")
    assert result.winner == "uplift-linear"
    assert result.leaderboard.set_index("method").p_value["constant"] > 0.05
    assert (result.model.predict(NEW.X) == "offer").mean() == pytest.approx(0.8, abs=0.1)


def test_real_targeting_beats_the_mix():
    result = offers(trial(900, effect=lambda X: np.where(X.keen > 0, -4.0, 3.0)), require="share(offer)>=30%")
    assert result.findings[0].startswith("Use it.")
    assert "Targeting beats a random mix" in result.findings[0]


def test_a_requirement_that_the_best_action_meets_changes_nothing():
    result = offers(require="share(offer)<=30%")
    assert (result.winner, result.summary["targeting"]["mix"]) == ("constant", None)


def test_a_winner_that_costs_more_than_the_single_action_is_not_said_to_cost_less(floor_and_limit):
    page = floor_and_limit.files()["report.html"].decode()
    assert floor_and_limit.summary["saving_vs_constant"] < 0
    assert "significantly less than the best single action" not in page
    assert "since no single action meets the requirements" in page
    assert not [line for line in floor_and_limit.findings if line.startswith("-")]
    assert "Targeting does not beat a random mix" in floor_and_limit.findings[0]


def test_lifting_a_limit_that_does_not_bind_changes_no_saving(floor_and_limit):
    summary = floor_and_limit.summary
    savings = [record["saving"] for record in summary["what_if"] if record["kind"] == "limit"]
    assert savings == pytest.approx([summary["saving"]["per_row"]] * 3)


def test_exploring_under_a_floor_gives_no_more_offers_and_so_costs_next_to_nothing(floor):
    """Without the floor's price, 2% of the rows would seem to get 20 points more offers, at 30 each."""
    assert abs(floor.summary["exploring"]["cost_per_row"]) < 0.5 * 0.02 * 0.2 * 30


def test_exploring_that_gains_is_said_to():
    """The offer helps everybody, but the limit keeps it from the single action."""
    result = offers(trial(300, effect=lambda X: np.full(len(X), -6.0)), limits="offer=5%")
    assert (result.winner, result.summary["exploring"]["cost_per_row"] < 0) == ("constant", True)
    assert "is expected to save" in result.summary["risks"][1]


def test_a_mix_keeps_to_the_rules_and_is_otherwise_even():
    """The cheapest action is forbidden in a fifth of the rows, and the dearest must go to a tenth."""
    allowed, sizes = np.array([[True, True, True], [False, True, True]]), np.array([0.8, 0.2])
    shares = cheapest_shares(np.array([1.0, 2, 3]), allowed, sizes, np.array([[0, 0, -1.0]]), np.array([-0.1]))
    assert shares == pytest.approx([0.8, 0.1, 0.1])
    assert spread(shares, allowed, sizes) == pytest.approx(np.array([[1, 0, 0], [0, 0.5, 0.5]]), abs=1e-3)
    assert spread(np.array([0, 0.7, 0.3]), allowed, sizes) == pytest.approx(np.array([[0, 0.7, 0.3]] * 2))
