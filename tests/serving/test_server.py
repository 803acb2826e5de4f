"""One real server, whose model depends on every column that it is sent."""

import json

import numpy as np
import pandas as pd
import pytest
import requests
from scipy.special import expit

from misclass import make_classifier, save
from misclass.serving.server import exposure_warning
from misclass.tracking.servers import is_healthy
from tests.helpers import MISCLASS, eventually, free_port, refusal, started

pytestmark = pytest.mark.system

REVIEW_COSTS = {"legit": {"fraud": 10}, "fraud": {"legit": "amount", "fraud": 10}}
TOLERANCE = 1e-9
# Each row of NEW is about one in ten to be a fraud. The code is a category, although it is sent as a number.
NEW = pd.DataFrame(
    {
        "amount": [20, 2000, 0],
        "risk": [0.7, -1.4, 1.7],
        "age": [41.7, None, 30],
        "channel": ["web", None, "drone"],
        "abroad": [False, True, False],
        "day": pd.to_datetime(["2024-02-03", "2024-03-04", "2024-05-06"]),
        "code": [30, 30, 100],
    }
)
# What a careless server might make of a column.
GARBLED = {
    "a number cut to a whole one": NEW.assign(risk=np.trunc(NEW.risk)),
    "a number beside a gap cut to a whole one": NEW.assign(age=np.trunc(NEW.age)),
    "a gap filled with zero": NEW.assign(age=NEW.age.fillna(0)),
    "a gap filled with the usual value": NEW.assign(age=NEW.age.fillna(45)),
    "a category that is not recognised": NEW.assign(channel=["b'web'", None, "drone"]),
    "a missing category as text": NEW.assign(channel=NEW.channel.fillna("<missing>")),
    "a boolean that is always true": NEW.assign(abroad=True),
    "a date with day and month swapped": NEW.assign(day=pd.to_datetime(["2024-03-02", "2024-04-03", "2024-06-05"])),
    "a code that is not recognised": NEW.assign(code=["30,0", "30,0", "100,0"]),
}


def training_rows(count=4000):
    rng = np.random.default_rng(0)
    days = rng.integers(0, 300, count)
    X = pd.DataFrame(
        {
            "amount": rng.integers(1, 200, count) * 10,
            "risk": rng.normal(size=count),
            "age": np.where(rng.random(count) < 0.2, np.nan, rng.uniform(18, 72, count)),
            "channel": rng.choice(np.array(["web", "shop", None]), count),
            "abroad": rng.random(count) < 0.5,
            "day": pd.Timestamp("2024-01-01") + pd.to_timedelta(days, unit="D"),
            "code": rng.choice(["7", "30", "100"], count),
        }
    )
    log_odds = (
        -4.5
        + 0.8 * X.risk
        + (0.05 * (X.age - 45)).fillna(1.0)
        + X.channel.map({"web": 0.7, "shop": -0.7}).fillna(0.7)
        + 0.7 * X.abroad
        + 0.006 * days
        + X.code.map({"7": 0.0, "30": 1.0, "100": 0.5})
    )
    return X, np.where(rng.random(count) < expit(log_odds), "fraud", "legit")


@pytest.fixture(scope="module")
def model():
    return make_classifier("min-risk-logistic", REVIEW_COSTS, 0, drop="amount", types={"code": "categorical"}).fit(
        *training_rows()
    )


@pytest.fixture(scope="module")
def port(model, tmp_path_factory):
    """The port on which `misclass serve` has the model."""
    folder = tmp_path_factory.mktemp("served")
    save(model, folder / "my model")
    server_port = free_port()
    command = [*MISCLASS, "serve", "my model", "--port", server_port, "--host", "127.0.0.1", "--workers", 2]
    with started(*command, cwd=folder, log=folder / "server.log"):
        eventually(lambda: is_healthy(f"http://127.0.0.1:{server_port}/ping"))
        yield server_port


def post(port, **request):
    return requests.post(f"http://127.0.0.1:{port}/invocations", timeout=30, **request)


def served_answers(port, rows, form="dataframe_records"):
    def as_json(orient):
        return json.loads(rows.to_json(orient=orient, date_format="iso"))

    if form == "csv":
        reply = post(port, data=rows.to_csv(index=False), headers={"Content-Type": "text/csv"})
    elif form == "dataframe_split":
        reply = post(port, json={form: as_json("split")})
    elif form == "columns":
        columns = {name: list(values.values()) for name, values in as_json("columns").items()}
        reply = post(port, json={"inputs": columns})
    else:
        reply = post(port, json={form: as_json("records")})
    assert reply.ok, reply.text
    return pd.DataFrame(reply.json()["predictions"])


def local_fraud_probability(model):
    """From the rows with the types of training, so that no parsing is shared with the server's."""
    return model.predict_proba(NEW.astype({"code": str}))[:, 0]


@pytest.mark.parametrize("form", ["dataframe_records", "dataframe_split", "inputs", "instances", "columns", "csv"])
def test_served_answers_equal_local_ones(model, port, form):
    served = served_answers(port, NEW, form)
    np.testing.assert_allclose(served.probability_fraud, local_fraud_probability(model), rtol=0, atol=TOLERANCE)
    assert list(served.prediction) == list(model.predict(NEW)) == ["legit", "fraud", "legit"]


@pytest.mark.parametrize("garbling", GARBLED)
def test_a_garbled_column_would_be_noticed(model, port, garbling):
    served = served_answers(port, GARBLED[garbling])
    assert np.abs(served.probability_fraud - local_fraud_probability(model)).max() > 1e-3


def test_at_one_in_ten_a_small_amount_passes_and_a_large_one_is_reviewed(port):
    same_row_twice = NEW.iloc[[0, 0]].assign(amount=[20, 2000])
    served = served_answers(port, same_row_twice)
    np.testing.assert_allclose(served.probability_fraud, 0.1, atol=0.03)
    assert list(served.prediction) == ["legit", "fraud"]
    np.testing.assert_allclose(served.expected_cost, [20 * served.probability_fraud[0], 10])


def test_a_row_alone_gets_the_same_answer_although_its_gaps_give_no_type(model, port):
    served = served_answers(port, NEW.iloc[[1]])
    assert served.probability_fraud[0] == pytest.approx(local_fraud_probability(model)[1], abs=TOLERANCE)


def test_a_request_in_csv_is_read_by_the_schema_and_not_by_pandas(model, port):
    rows = NEW.assign(channel=["None", "N/A", "?"])  # to pandas the first two are missing, to us the last two
    served = served_answers(port, rows, "csv")
    np.testing.assert_allclose(served.probability_fraud, model.predict_proba(rows)[:, 0], rtol=0, atol=TOLERANCE)


def test_a_missing_column_is_the_clients_mistake_and_is_named(port):
    reply = post(port, json={"dataframe_records": [{"amount": 5}]})
    assert reply.status_code == 400
    assert "no column 'risk'" in reply.text


def test_a_port_in_use_is_refused(model, port):
    save(model, "model")
    assert f"Port {port} is in use" in refusal("serve", "model", "--port", port)


def test_reasons_are_asked_for_in_params(model, port):
    records = json.loads(NEW.to_json(orient="records", date_format="iso"))

    reply = post(port, json={"dataframe_records": records, "params": {"reasons": 2}})
    refused = post(port, json={"dataframe_records": records, "params": {"reasons": -1}})

    served = pd.DataFrame(reply.json()["predictions"])
    local = model.decide(NEW.astype({"code": str}), reasons=2)
    assert served.reason_1.tolist() == local.reason_1.tolist()
    assert refused.status_code == 400


@pytest.mark.parametrize("send_as", [b"".join, iter], ids=["with its length", "in chunks"])
def test_a_request_past_the_limit_is_refused_and_the_server_goes_on(port, send_as):
    header, *rows = NEW.to_csv(index=False).encode().splitlines(keepends=True)
    as_csv = {"Content-Type": "text/csv"}

    refused = post(port, data=send_as([header, *[rows[0] * 30_000] * 26]), headers=as_csv)
    answered = post(port, data=send_as([header, *rows]), headers=as_csv)

    assert refused.status_code == 413
    assert "the limit is 16 MB" in refused.json()["message"]
    assert len(answered.json()["predictions"]) == len(NEW)


def test_only_an_address_that_others_can_reach_is_warned_of():
    assert [exposure_warning(host) for host in ("127.0.0.1", "::1", "localhost")] == [None] * 3
    assert all("no authentication" in exposure_warning(host) for host in ("0.0.0.0", "::"))
    assert "no IP address" in refusal("serve", "model", "--host", "127.0.0.1:80")
