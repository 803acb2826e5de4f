import contextvars
import json

import numpy as np
import pandas as pd
import pytest

from misclass import SingleActionClassifier, load, save
from misclass.serving.answers import ServedModel, answer_request
from tests.helpers import light, payments, refusal, succeeds
from tests.trials import OFFER_COSTS, trial

NEW = trial(2000, seed=1).X


@pytest.fixture(scope="module")
def model():
    past = trial(1500)
    return light("uplift", OFFER_COSTS, effort="low").fit(past.X, past.table.outcome, taken=past.table.sent)


@pytest.fixture(autouse=True)
def _saved(model, _in_an_empty_folder):
    save(model, "model")
    NEW.to_csv("new.csv", index=False)


def predict(*options):
    said = succeeds("predict", "model", "new.csv", "--out", "out.csv", *options).err
    return pd.read_csv("out.csv"), said


def test_every_row_gets_the_propensity_of_its_action(model):
    table, said = predict("--explore", "10%")
    np.testing.assert_allclose(table.propensity, np.where(table.prediction == model.predict(NEW), 0.95, 0.05))
    assert "It is expected to cost" in said


def test_the_draws_differ_each_time_unless_a_seed_is_given():
    seeded = load("model").decide(NEW, explore=0.1, seed=3).prediction
    assert predict("--explore", "0.1", "--seed", 3)[0].prediction.equals(seeded)
    assert not predict("--explore", "10%")[0].prediction.equals(predict("--explore", "10%")[0].prediction)


def test_a_limit_holds_in_the_file():
    table, _ = predict("--explore", "10%", "--limit", "offer=300", "--seed", 0)
    assert 250 < (table.prediction == "offer").sum() <= 300


def test_an_explored_row_says_so_in_place_of_a_reason(model):
    table = model.decide(NEW[:100], explore="50%", seed=0, reasons=1)
    assert list(table.reason_1 == "exploring") == list(table.prediction != model.predict(NEW[:100]))


def test_the_server_draws_anew_for_each_request_of_one_row(model):
    body, served = NEW[:1].to_csv(index=False).encode(), ServedModel(model, "v1", explore="100%")
    answers = [
        json.loads(contextvars.copy_context().run(answer_request, served, "text/csv", body).body) for _ in range(30)
    ]
    drawn = {(row["prediction"], row["propensity"]) for answer in answers for row in answer["predictions"]}
    assert drawn == {("none", 0.5), ("offer", 0.5)}


@pytest.mark.parametrize("command", [("predict", "model", "new.csv"), ("serve", "model")])
def test_a_share_without_its_sign_is_refused(command):
    assert "as in --explore 2%" in refusal(*command, "--explore", 2)


@pytest.mark.parametrize("terms", [{"limits": "review=10%"}, {"require": "share(approve)>=90%"}])
def test_the_server_logs_the_models_own_actions_although_exploring_raises_its_prices(terms):
    X, y = payments()
    costs = {"legit": {"approve": 0, "decline": 3, "review": 1}, "fraud": {"approve": 10, "decline": 0, "review": 1}}
    priced = light("min-risk-logistic", costs, effort="low", **terms).fit(X, y)
    served, body = ServedModel(priced, "v1", explore="10%"), X.to_csv(index=False).encode()

    records = contextvars.copy_context().run(answer_request, served, "text/csv", body, is_logged=True).records

    own = priced.predict(X).tolist()
    assert [record.own_action for record in records] == [record.planned_action for record in records] == own
    assert any(record.propensity > 0.5 and record.action != record.own_action for record in records)


@pytest.mark.filterwarnings("ignore:Column .value. is far outside")
def test_a_single_action_goes_to_the_rows_that_gain_most_as_far_as_its_limit_allows():
    costs = {"stays": {"nothing": 0, "offer": 15}, "leaves": {"nothing": "value", "offer": "15 + value"}}
    past = pd.DataFrame({"value": [100, 200, 200, 100, 200, 100, 100, 200] * 10})
    outcomes, sent = ["stays", "leaves", "stays", "stays"] * 20, ["offer", "nothing"] * 40
    single = SingleActionClassifier(costs=costs).fit(past, outcomes, taken=sent)
    new = pd.DataFrame({"value": [100, 400, 1, 300, 200]})

    assert single.decide(new, limits="offer=2").prediction.tolist() == ["nothing", "offer"] * 2 + ["nothing"]
    assert single.decide(new, limits="offer=5").prediction.tolist() == single.predict(new).tolist() == ["offer"] * 5
