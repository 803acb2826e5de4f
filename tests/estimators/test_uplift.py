from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.base import clone

from misclass import (
    Limit,
    MisclassError,
    MisclassWarning,
    SingleActionClassifier,
    cost_scorer,
    load,
    make_classifier,
    save,
)
from tests.helpers import light
from tests.persistence.test_privacy import canaries, saved_text
from tests.trials import OFFER_COSTS, no_effect, trial

PAST, NEW = trial(4000), trial(4000, seed=1)
SMALL = trial(300)


def fit(log, name="uplift", costs=OFFER_COSTS, table=None, params=None, **roles):
    table = log.table if table is None else table
    model = light(name, costs, effort="low", **params or {})
    return model.fit(table.drop(columns="outcome"), table.outcome, **{"taken": "sent"} | roles)


def mean_effect(model):
    decisions = model.decide(NEW.X)
    return (decisions.probability_leaves_if_offer - decisions.probability_leaves_if_none).mean()


@pytest.fixture(scope="module")
def model():
    return fit(PAST)


@pytest.mark.parametrize("name", ["uplift", "uplift-linear", "uplift-sparse", "uplift-forest", "uplift-gbdt"])
def test_it_gains_most_of_what_perfect_targeting_gains(name):
    single = min(NEW.cost("none"), NEW.cost("offer"))
    assert single - NEW.cost(fit(PAST, name).predict(NEW.X)) > 0.8 * (single - NEW.perfect_cost())


def test_the_table_has_the_usual_columns_and_then_each_class_under_each_action(model):
    table = model.decide(NEW.X)
    by_action = [f"probability_{label}_if_{action}" for label in ("leaves", "stays") for action in ("none", "offer")]
    usual = [
        "prediction",
        "expected_cost",
        "probability_leaves",
        "probability_stays",
        "cost_none",
        "cost_offer",
        "gain",
    ]
    assert list(table) == usual + by_action
    np.testing.assert_allclose(table.cost_offer, 10 + NEW.X.value * table.probability_leaves_if_offer)
    np.testing.assert_allclose(model.expected_costs(NEW.X), table[["cost_none", "cost_offer"]])


def test_the_plain_probabilities_are_those_under_the_chosen_action(model):
    table = model.decide(NEW.X)
    chosen = table.probability_leaves_if_offer.where(table.prediction == "offer", table.probability_leaves_if_none)
    np.testing.assert_allclose(table.probability_leaves, chosen)
    np.testing.assert_allclose(model.predict_proba(NEW.X)[:, 0], chosen)


def test_without_an_effect_it_acts_on_nobody():
    assert (fit(trial(4000, effect=no_effect)).predict(NEW.X) == "offer").mean() < 0.03


def test_with_a_constant_effect_it_ranks_by_risk():
    table = fit(trial(4000, effect=lambda X: np.full(len(X), -1.0))).decide(NEW.X)
    truth = expit(NEW.X.risk - 0.3) - expit(NEW.X.risk - 1.3)
    assert truth.corr(table.probability_leaves_if_none - table.probability_leaves_if_offer) > 0.75


def test_an_offer_that_went_to_the_risky_is_not_blamed_for_their_leaving():
    log = trial(4000, effect=no_effect, chance=lambda X: 0.1 + 0.8 * expit(2 * X.risk))
    assert np.diff((log.table.outcome == "leaves").groupby(log.table.sent).mean()) > 0.15
    assert abs(mean_effect(fit(log))) < 0.04


def test_recorded_propensities_undo_what_the_table_lacks():
    log = trial(4000, effect=no_effect, chance=lambda X: 0.1 + 0.8 * expit(2 * X.risk))
    assert abs(mean_effect(fit(log, table=log.table.drop(columns="risk"), propensity=log.propensity))) < 0.05


def test_a_fixed_rule_gets_a_warning():
    with pytest.warns(MisclassWarning, match="hardly ever taken on rows like them"):
        fit(trial(300, chance=lambda X: 1.0 * (X.risk > 0)))


def test_three_actions_and_three_classes():
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"kind": rng.choice(["a", "b", "c"], 3000), "noise": rng.normal(size=3000)})
    taken = rng.choice(["for a", "for b", "wait"], 3000)
    y = np.where(
        (taken == "for " + X.kind) & (rng.random(3000) < 0.6), "well", rng.choice(["well", "ill", "dead"], 3000)
    )
    prices = {"for a": 5, "for b": 5, "wait": 0}
    costs = {
        end: {name: price + loss for name, price in prices.items()}
        for end, loss in [("well", 0), ("ill", 30), ("dead", 50)]
    }
    answers = light("uplift", costs, effort="low").fit(X, y, taken=taken).predict(X)
    assert (answers == X.kind.map({"a": "for a", "b": "for b", "c": "wait"})).mean() > 0.95


@pytest.mark.filterwarnings("error::misclass.MisclassWarning")
def test_actions_that_are_called_like_the_classes_are_no_mistakes(model):
    costs = {0: {0: "value", 1: "10 + value"}, 1: {0: 0, 1: 10}}
    table = PAST.table.assign(sent=1 * (PAST.table.sent == "offer"), outcome=1 * (PAST.table.outcome == "stays"))
    assert (fit(PAST, costs=costs, table=table).predict(NEW.X) == (model.predict(NEW.X) == "offer")).mean() > 0.95


def test_a_stored_budget_holds_on_new_rows_also_in_new_costs():
    limited = fit(PAST, params={"limits": Limit("offer", budget=20, per=1, spend="value")})
    for costs in (None, {"stays": {"none": 0, "offer": 1}, "leaves": {"none": 500, "offer": 501}}):
        assert (NEW.X.value * (limited.predict(NEW.X, costs) == "offer")).mean() == pytest.approx(20, rel=0.15)


def test_a_sample_by_class_is_corrected_by_its_base_rate(model):
    is_sampled = (PAST.table.outcome == "leaves") | (PAST.table.index % 3 == 0)
    rate = {"leaves": (PAST.table.outcome == "leaves").mean()}
    sampled = fit(PAST, table=PAST.table[is_sampled], params={"base_rates": rate}).decide(NEW.X)
    assert sampled.probability_leaves_if_none.mean() == pytest.approx(NEW.leaving.none.mean(), abs=0.04)


def test_weights_follow_their_rows():
    """The rows of a second trial, in which the offer does nothing, hardly count."""
    table = pd.concat([PAST.table[:1500], trial(1500, seed=2, effect=no_effect).table], ignore_index=True)
    weighted = fit(PAST, table=table, sample_weight=np.repeat([1, 1e-3], 1500))
    assert mean_effect(weighted) == pytest.approx((NEW.leaving.offer - NEW.leaving.none).mean(), abs=0.035)


def test_the_reason_for_an_offer_is_the_column_that_changes_its_effect(model):
    row = pd.DataFrame({"risk": [0.3], "keen": [1.0], "value": [140], "region": ["north"]})
    assert model.decide(row, reasons=1).reason_1[0].startswith("keen = 1 (+")


def test_a_gap_that_training_never_had_gets_the_mean_over_the_column(model):
    row = NEW.X[:1].assign(risk=0.3)
    of_gap = model.decide(row.assign(keen=np.nan)).probability_leaves_if_offer[0]
    of_all = model.decide(NEW.X.assign(risk=0.3, value=row.value[0], region=row.region[0])).probability_leaves_if_offer
    assert of_gap == pytest.approx(of_all.mean(), abs=0.02)


def test_no_rows_get_no_decisions(model):
    assert model.decide(NEW.X[:0], explore=0.1).shape == (0, 12)


def test_a_saved_model_decides_the_same(model):
    save(model, "model")
    pd.testing.assert_frame_equal(load("model").decide(NEW.X[:50], reasons=2), model.decide(NEW.X[:50], reasons=2))
    assert load("model").get_params() == clone(model).get_params()


def test_no_private_text_or_number_is_saved():
    X, y = canaries(600)
    costs = {"good": {"none": 0, "call": 5}, "bad": {"none": "amount", "call": "5 + amount"}}
    taken = np.resize(["none", "call"], 600)
    model = light("uplift", costs, limits="call=20%").fit(X, np.where(taken == "call", y, "good"), taken=taken)
    assert "canary" not in saved_text(model)
    stored = np.concatenate([array.astype(np.float32) for array in np.load("model/arrays.npz").values()])
    assert not np.isin(X[["income", "debt", "amount"]].to_numpy(np.float32), stored).any()
    assert Path("model/model.json").read_text().count('"part": "forest effects"') == 1


def test_new_costs_may_put_the_actions_in_another_order_or_drop_one():
    costs = {end: row | {"call": 1000} for end, row in OFFER_COSTS.items()}
    model = fit(
        SMALL, costs=costs, table=SMALL.table.assign(sent=SMALL.table.sent.mask(SMALL.table.index % 3 == 0, "call"))
    )
    fewer = model.decide(NEW.X, costs={end: dict(reversed(row.items())) for end, row in OFFER_COSTS.items()})
    pd.testing.assert_frame_equal(fewer.drop(columns="gain"), model.decide(NEW.X)[fewer.columns].drop(columns="gain"))


def test_the_single_action_is_the_truly_cheaper_one_in_a_confounded_log():
    log = trial(3000, effect=lambda X: np.full(len(X), -0.9), chance=lambda X: 0.1 + 0.8 * expit(2 * X.risk))
    model = SingleActionClassifier(costs=OFFER_COSTS, effort="low", random_state=0)
    assert set(model.fit(log.X, log.table.outcome, taken=log.table.sent).predict(NEW.X)) == {"offer"}


def test_the_letter_case_of_an_action_does_not_matter():
    shouted = fit(SMALL, table=SMALL.table.assign(sent=SMALL.table.sent.str.upper()))
    pd.testing.assert_frame_equal(shouted.decide(NEW.X), fit(SMALL).decide(NEW.X))


def test_propensities_may_be_written_with_a_percent_sign():
    as_text, as_numbers = (fit(SMALL, propensity=np.full(300, half)).decide(NEW.X) for half in ("50%", 0.5))
    pd.testing.assert_frame_equal(as_text, as_numbers)


SENT = SMALL.table.sent


@pytest.mark.parametrize(
    ("roles", "message"),
    [
        ({"taken": None}, "the action that each row got"),
        ({"taken": SENT.replace("offer", "ofer")}, "did you mean 'offer'"),
        ({"taken": SENT.replace("none", None)}, "is missing in .* nothing was done"),
        ({"taken": np.full(300, "none")}, "'offer', which was never taken"),
        ({"propensity": np.full(300, 50)}, "above 1 .* percentages"),
        ({"propensity": np.arange(300) / 300}, "0 or less in 1 row"),
        ({"propensity": [None] + [0.5] * 299}, "is missing in 1 row.* Write 1"),
        ({"propensity": np.full(300, 0.2)}, "not the chance of one and the same action"),
        ({"propensity": np.full(300, 0.9)}, "do not match the actions"),
    ],
)
def test_a_bad_log_names_its_cause(roles, message):
    with pytest.raises(MisclassError, match=message):
        fit(SMALL, table=SMALL.table.drop(columns="sent"), **{"taken": SENT} | roles)


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (
            lambda model: model.predict(NEW.X, {end: row | {"call": 3} for end, row in OFFER_COSTS.items()}),
            "never taken",
        ),
        (lambda model: model.score(NEW.X, NEW.table.outcome), "cannot be scored by the classes alone"),
        (lambda model: cost_scorer(OFFER_COSTS)(model, NEW.X, NEW.table.outcome), "cannot be scored"),
        (
            lambda _: make_classifier("uplift", OFFER_COSTS, members="forrest").fit(
                SMALL.X, SMALL.table.outcome, taken=SENT
            ),
            "did you mean 'forest'",
        ),
    ],
)
def test_what_it_cannot_know_is_refused(model, attempt, message):
    with pytest.raises(MisclassError, match=message):
        attempt(model)
