"""The steps from the model's actions to those taken are held to costs that are worked out here, row by row."""

from itertools import pairwise

import numpy as np
import pandas as pd
import pytest

from misclass import evaluate, make_classifier
from misclass.workflows.evaluate.measurement import measure_performance
from misclass.workflows.evaluate.result import Evaluation
from misclass.workflows.log_join.columns import LOGGED_ACTION, OWN_ACTION, PLANNED_ACTION
from misclass.workflows.options import EvaluateOptions
from tests.helpers import light
from tests.loans import ACTION_COSTS, ACTIONS, loans, paid
from tests.trials import OFFER_COSTS, trial

X, y = loans(3000, seed=1)
CHAIN = ["replay", OWN_ACTION, PLANNED_ACTION, LOGGED_ACTION, "taken"]


@pytest.fixture(scope="module")
def model():
    return light("min-risk-logistic", ACTION_COSTS, effort="low").fit(*loans(1500))


def logged(model, X=X, y=y, explore=0.1):
    """An earlier model declined the first rows, review had no room for half of its rows, and some were overridden."""
    rng = np.random.default_rng(0)
    replay = pd.Series(model.predict(X))
    own = replay.mask(X.index < 100, "decline")
    planned = own.mask((own == "review") & (X.index % 2 == 0), "approve")
    answered = planned.mask(rng.random(len(X)) < explore, rng.choice(ACTIONS, len(X)))
    taken = answered.mask((answered == "review") & (X.index % 7 == 0), "approve")
    chance = (1 - explore) * (answered == planned) + explore / 3
    stages = dict(zip(CHAIN, [replay, own, planned, answered, taken], strict=True))
    return X.assign(outcome=y, chance=chance, w=1 + X.index % 3, **stages)


def evaluate_log(model, log, **options):
    """Evaluate a table as the join hands it over."""
    log.assign(decided_at=0).to_csv("joined.csv", index=False)
    given = EvaluateOptions.from_python(model=model, table="joined.csv", target="outcome", taken="taken", **options)
    return Evaluation.of(measure_performance(given.model_copy(update={"decisions": "log.db"})))


def steps(result):
    return {step["cause"]: step for step in result.summary["departures"]}


def true_steps(log, outcomes=y, weight=None):
    costs = [np.average(paid(log, outcomes, log[stage]), weights=weight) for stage in CHAIN]
    return dict(zip(["earlier_model", "limits", "exploring", "overrides"], np.diff(costs), strict=True))


def test_each_step_has_its_rows_and_its_cost_and_they_add_up(model):
    log = logged(model)
    result = evaluate_log(model, log, weight="w")
    assert {cause: step["cost"] for cause, step in steps(result).items()} == pytest.approx(true_steps(log, y, log.w))
    assert [step["rows"] for step in steps(result).values()] == [(log[a] != log[b]).sum() for a, b in pairwise(CHAIN)]
    limits = steps(result)["limits"]
    assert limits["changes"] == [{"from": "review", "to": "approve", "rows": limits["rows"]}]
    added = sum(step["cost"] for step in steps(result).values())
    assert result.summary["cost"] == pytest.approx(result.summary["model_cost"] + added)


def test_a_lack_of_reviewers_is_blamed_and_is_no_reason_to_retrain(model):
    result = evaluate(model, X, y, taken=np.where(model.predict(X) == "review", "approve", model.predict(X)))
    [step] = result.summary["departures"]
    assert (result.verdict, step["cause"]) == ("keep", "any")
    assert 0 < step["interval"][0] < step["cost"] < step["interval"][1]
    assert "Departures from the model's actions added" in " ".join(result.summary["reasons"])
    assert "Which action became which" in result.files()["report.html"].decode()


def test_steps_that_changed_no_row_are_left_out(model):
    assert list(steps(evaluate_log(model, logged(model, explore=0)))) == ["earlier_model", "limits", "overrides"]
    assert evaluate(model, X, y, taken=model.predict(X)).summary["departures"] == []


def test_the_periods_and_the_audit_have_what_was_paid_beside_the_models_own(model):
    log = logged(model).assign(month=X.index // 1000, branch=np.where(X.index % 2, "odd", "even"))
    summary = evaluate_log(model, log, time="month", audit="branch").summary
    really, own = (pd.Series(paid(X, y, log[stage])) for stage in ("taken", "replay"))
    periods, groups = pd.DataFrame(summary["periods"]), pd.DataFrame(summary["audit"])
    np.testing.assert_allclose(
        periods[["cost", "model_cost"]].T, [of.groupby(log.month).mean() for of in (really, own)]
    )
    np.testing.assert_allclose(
        groups[["taken_cost", "cost"]].T, [of.groupby(log.branch).mean() for of in (really, own)]
    )
    assert summary["audit_findings"][0].startswith("No group by branch")
    assert summary["audit_findings"][1].startswith("In the actions taken:")


def test_where_declining_hides_outcomes_only_steps_among_the_other_rows_are_priced(model):
    log = logged(model, explore=0)
    result = evaluate_log(model, log.assign(outcome=y.mask(log.taken == "decline")))
    assert (result.summary["cost"], steps(result)["earlier_model"]["cost"]) == (None, None)
    assert steps(result)["limits"]["cost"] == pytest.approx(true_steps(log)["limits"])
    assert "cannot be priced, since the outcome is not known" in repr(result)


def test_explored_rows_price_the_steps_whose_outcomes_are_hidden(model):
    rows, outcomes = loans(12_000, seed=2)
    log = logged(model, rows, outcomes, explore=0.4)
    result = evaluate_log(model, log.assign(outcome=outcomes.mask(log.taken == "decline")), propensity="chance")
    for cause, truth in true_steps(log, outcomes).items():
        low, high = steps(result)[cause]["interval"]
        assert low < truth < high
    added = sum(step["cost"] for step in steps(result).values())
    assert result.summary["cost"] == pytest.approx(result.summary["model_cost"] + added)


def test_with_uplift_the_steps_are_estimated_and_still_add_up():
    past, new, rng = trial(2000), trial(4000, seed=1), np.random.default_rng(0)
    model = make_classifier("uplift", OFFER_COSTS, 0, effort="low").fit(
        past.X, past.table.outcome, taken=past.table.sent
    )
    own = model.predict(new.X)
    planned = np.where(new.X.index % 2, own, "none")
    sent = np.where(rng.random(4000) < 0.5, rng.choice(["none", "offer"], 4000), planned)
    stages = dict(zip(CHAIN[1:], [own, planned, sent, sent], strict=True))
    log = new.acted_on(sent).assign(chance=np.where(sent == planned, 0.75, 0.25), **stages)

    result = evaluate_log(model, log, propensity="chance")
    limits, exploring = steps(result).values()
    assert limits["interval"][0] < new.cost(planned) - new.cost(own) < limits["interval"][1]
    assert result.summary["cost"] == pytest.approx(result.summary["model_cost"] + limits["cost"] + exploring["cost"])
