import numpy as np
import pytest

from misclass import MisclassError, compare, evaluate
from misclass.decision.costs.describe import amount
from tests.helpers import light
from tests.loans import ACTION_COSTS, loans, paid
from tests.trials import OFFER_COSTS, QUICK, keeps_the_keen, trial

NEW = trial(3000, seed=1)


@pytest.fixture(scope="module")
def model():
    return compare(trial(3000).table, "outcome", OFFER_COSTS, methods="uplift", **QUICK).model


def really_paid(table):
    return (10 * (table.sent == "offer") + table.value * (table.outcome == "leaves")).mean()


def test_on_a_new_trial_the_actions_taken_are_priced_and_the_model_is_judged(model):
    summary = evaluate(model, NEW.table, "outcome").summary  # it remembers the column of the actions
    low, high = summary["model_interval"]
    assert summary["cost"] == pytest.approx(really_paid(NEW.table))
    assert low < NEW.cost(model.predict(NEW.X)) < high < summary["cost"]
    assert summary["verdict"] == "keep"


def test_the_groups_of_a_trial_cost_what_the_models_actions_do_and_have_no_classes(model):
    summary = evaluate(model, NEW.table, "outcome", audit="region").summary
    assert sum(group["cost"] * group["rows"] for group in summary["audit"]) / 3000 == pytest.approx(
        summary["model_cost"]
    )
    assert {group["class_actions"] for group in summary["audit"]} == {None}


def test_without_exploring_the_promise_is_checked_and_no_rival_is_invented(model):
    table = NEW.acted_on(model.predict(NEW.X))
    summary = evaluate(model, table, "outcome").summary
    assert summary["cost"] == summary["model_cost"] == pytest.approx(really_paid(table))
    assert (summary["verdict"], summary["rivals"]) == ("keep", {})


def test_an_explored_log_shows_that_the_offer_has_turned_harmful(model):
    changed = trial(3000, seed=1, effect=lambda X: -keeps_the_keen(X) / 2)
    decisions = model.decide(changed.X, explore="20%", seed=0)
    table = changed.acted_on(decisions.prediction).assign(chance=decisions.propensity)
    table.to_csv("log.csv", index=False)
    summary = evaluate(model, "log.csv", "outcome", propensity="chance", taken="sent", out="out").summary
    assert summary["verdict"] == "retrain"
    assert summary["rivals"]["constant"]["interval"][1] < 0
    low, high = summary["rivals"]["constant"]["interval"]
    assert f"(95% interval {amount(-high)} to {amount(-low)})." in " ".join(summary["reasons"])


def test_a_saving_against_a_rival_comes_with_its_interval(model):
    summary = evaluate(model, NEW.table, "outcome").summary
    low, high = next(iter(summary["rivals"].values()))["interval"]
    [saves] = [reason for reason in summary["reasons"] if reason.startswith("It saves")]
    assert saves.endswith(f"(95% interval {amount(low)} to {amount(high)}).")


def test_a_log_that_never_took_the_models_actions_gives_no_verdict(model):
    result = evaluate(model, NEW.acted_on(np.full(3000, "none")), "outcome", out="out")
    assert (result.verdict, result.summary["model_cost"]) == ("unknown", None)
    assert "hardly ever taken" in result.summary["reasons"][0]


def test_outcomes_without_their_actions_are_refused(model):
    with pytest.raises(MisclassError, match="Name that with taken="):
        evaluate(model, NEW.X, NEW.table.outcome)


def test_without_outcomes_there_is_an_expected_cost(model):
    assert evaluate(model, NEW.X).summary["expected_cost"] == pytest.approx(model.decide(NEW.X).expected_cost.mean())


def test_without_uplift_the_actions_taken_are_priced_in_place_of_a_replay():
    model, (X, y) = light("min-risk-logistic", ACTION_COSTS).fit(*loans(1000)), loans(1000, seed=1)
    taken = np.where(model.predict(X) == "review", "approve", model.predict(X))
    summary = evaluate(model, X, y, taken=taken).summary
    assert summary["cost"] == pytest.approx(paid(X, y, taken).mean())
    assert summary["model_cost"] == pytest.approx(paid(X, y, model.predict(X)).mean())
