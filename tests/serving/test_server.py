"""One real server, whose model depends on every column that it is sent."""

import itertools
import json
import os
import select
import signal
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import requests
from scipy.special import expit

from misclass import MinimumRiskClassifier, MisclassError, make_classifier, save
from misclass.serving.options import ServeOptions
from misclass.serving.server import check_access
from misclass.tracking.model_versions import folder_version
from misclass.tracking.servers import is_healthy
from tests.helpers import MISCLASS, activated, all_gone, descendants, eventually, free_port, refusal, started
from tests.logs import read_whole
from tests.serving.apps import metric

pytestmark = pytest.mark.system

REVIEW_COSTS = {"legit": {"fraud": 10}, "fraud": {"legit": "amount", "fraud": 10}}
TOKEN = "sesame-1"
AUTHORISED = {"Authorization": f"Bearer {TOKEN}"}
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


@contextmanager
def serving(model, folder, workers, *options):
    """Run `misclass serve`, and give its process and its port."""
    save(model, folder / "my model")
    port = free_port()
    command = [*MISCLASS, "serve", "my model", "--port", port, "--workers", workers, *options]
    environment = activated(MISCLASS_TOKEN=TOKEN, TMPDIR=str(folder))  # a killed server leaves its temporary files
    with started(*command, cwd=folder, log=folder / "server.log", env=environment) as process:
        eventually(lambda: is_healthy(f"http://127.0.0.1:{port}/ping") or process.poll())
        yield process, port


@pytest.fixture(scope="module")
def port(model, tmp_path_factory):
    with serving(model, tmp_path_factory.mktemp("served"), workers=1) as (_, server_port):
        yield server_port


def post(port, headers=None, **request):
    url = f"http://127.0.0.1:{port}/invocations"
    return requests.post(url, headers=AUTHORISED | (headers or {}), timeout=60, **request)


def get(port, path, headers=None):
    return requests.get(f"http://127.0.0.1:{port}{path}", headers=headers, timeout=30)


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


def test_a_request_without_a_content_type_gets_an_error_with_mlflows_keys(port):
    reply = post(port, data=b"{}")
    assert reply.status_code == 400
    assert list(reply.json()) == ["error_code", "message"]


def test_warnings_come_with_the_answer(port):
    rows = pd.concat([NEW.head(1)] * 30, ignore_index=True).astype({"day": str}).assign(age=[*[30] * 29, "old"])
    reply = post(port, json={"dataframe_records": rows.to_dict("records")})
    assert "'old'" in reply.json()["warnings"][0]


@pytest.mark.parametrize("authorization", [None, "Bearer", f"Bearer {TOKEN}1", f"Basic {TOKEN}", TOKEN, "Bearer é"])
def test_a_missing_or_wrong_token_is_refused_and_not_repeated(port, authorization):
    reply = post(port, json={}, headers={"Authorization": authorization})
    assert (reply.status_code, reply.headers["WWW-Authenticate"]) == (401, "Bearer")
    assert TOKEN not in reply.text


def test_only_the_health_checks_need_no_token(port):
    assert [get(port, path).status_code for path in ("/ping", "/health", "/version", "/metrics")] == [
        200,
        200,
        401,
        401,
    ]


def test_the_version_is_mlflows(port):
    import mlflow

    assert get(port, "/version", AUTHORISED).text == mlflow.__version__


@pytest.mark.parametrize(
    ("host", "status"),
    [
        *((host, 200) for host in ["localhost", "LOCALHOST:80", "127.0.0.1:5001", "[::1]:5001"]),
        *((host, 400) for host in ["other.invalid", "localhost.other.invalid", "127.0.0.1.other.invalid:80", "[::1"]),
    ],
)
def test_on_loopback_a_foreign_host_header_is_refused(port, host, status):
    assert get(port, "/ping", {"Host": host}).status_code == status


def test_clients_that_stall_or_trickle_are_dropped(port):
    head = f"POST /invocations HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {TOKEN}\r\n".encode()
    starts = [b"", head + b"X-Slow: ", head + b"Content-Length: 100000\r\n\r\n"]
    with ExitStack() as stack:
        clients = [stack.enter_context(socket.create_connection(("127.0.0.1", port))) for _ in starts]
        for client, start in zip(clients, starts, strict=True):
            client.sendall(start)

        def are_all_dropped():
            for client in clients[1:]:
                with suppress(ConnectionError):
                    client.send(b"x")
            readable, _, _ = select.select(clients, [], [], 0)
            return len(readable) == len(clients)

        assert not are_all_dropped()
        eventually(are_all_dropped, seconds=60)


def test_a_bad_log_is_refused_at_the_start(model):
    save(model, "model")
    assert "not a database" in refusal("serve", "model", "--port", free_port(), "--log", "model/model.json")


def test_two_workers_follow_their_folder_and_every_answer_is_logged_although_they_are_killed(model, tmp_path):
    [row] = json.loads(NEW.head(1).to_json(orient="records", date_format="iso"))
    numbers, answers = itertools.count(), []

    def ask_until_killed(port):
        with suppress(requests.RequestException):
            while True:
                answers.append(post(port, json={"dataframe_records": [row | {"nr": next(numbers)}]}).json())

    def measure(port, name, **labels):
        return metric(get(port, "/metrics", AUTHORISED).text, name, **labels)

    options = ["--log", "log.db", "--id", "nr", "--reload-seconds", 0.2]
    with ThreadPoolExecutor() as pool, serving(model, tmp_path, 2, *options) as (process, port):
        first = folder_version(Path("my model"))
        eventually(lambda: measure(port, "workers", model=first) == 2)
        for _ in range(10):  # each on a connection of its own, to either worker
            post(port, json={})
        assert {measure(port, "requests_total", status="400") for _ in range(6)} == {10}

        clients = [pool.submit(ask_until_killed, port) for _ in range(3)]
        eventually(lambda: answers)
        save(make_classifier("constant", REVIEW_COSTS).fit(*training_rows(50)), "my model")
        second = folder_version(Path("my model"))
        eventually(lambda: measure(port, "workers", model=second) == 2 and answers[-1]["model"] == second)
        assert not any(client.done() for client in clients)

        processes = descendants(process)
        os.killpg(process.pid, signal.SIGKILL)
        all_gone(processes)

    logged = read_whole("log.db").decisions.set_index("id")
    sent = {str(answer["ids"][0]): [answer["model"], answer["predictions"][0]["expected_cost"]] for answer in answers}
    assert logged.loc[list(sent), ["model", "expected_cost"]].values.tolist() == list(sent.values())
    assert logged.groupby("model").expected_cost.nunique().to_dict() == {first: 1, second: 1}


ENDLESS = """
import pathlib
import time

from sklearn.dummy import DummyClassifier


class Endless(DummyClassifier):
    def predict_proba(self, X):
        if (X["x"] > 100).any():
            pathlib.Path("busy").touch()
            time.sleep(3600)
        return super().predict_proba(X)
"""


@pytest.mark.parametrize("workers", [1, pytest.param(2, marks=pytest.mark.slow)])
def test_an_endless_request_blocks_neither_the_health_check_nor_sigterm(workers, mylab, tmp_path, monkeypatch):
    mylab.write_text(ENDLESS)
    monkeypatch.syspath_prepend(tmp_path)
    from mylab import Endless

    model = MinimumRiskClassifier(Endless(), calibration=None).fit(pd.DataFrame({"x": range(40)}), ["a", "b"] * 20)

    with ThreadPoolExecutor() as pool, serving(model, tmp_path, workers, "--trust", "mylab.Endless") as (process, port):
        reply = pool.submit(post, port, json={"inputs": {"x": [101]}})
        eventually(lambda: Path("busy").exists() or reply.done())
        assert get(port, "/ping").ok

        processes = descendants(process)
        process.terminate()
        assert process.wait(timeout=60) == 0
        all_gone(processes)
        assert reply.result().status_code == 503
    assert "Traceback" not in Path("server.log").read_text()


@pytest.mark.parametrize("host", ["127.0.0.1", "::1", "localhost"])
def test_loopback_needs_no_token(host, monkeypatch):
    monkeypatch.delenv("MISCLASS_TOKEN", raising=False)
    assert check_access(ServeOptions(model="model", host=host)) == []


@pytest.mark.parametrize("host", ["0.0.0.0", "::"])
def test_other_addresses_need_a_token_or_the_users_word(host, monkeypatch):
    monkeypatch.setenv("MISCLASS_TOKEN", " ")
    with pytest.raises(MisclassError, match="Set MISCLASS_TOKEN"):
        check_access(ServeOptions(model="model", host=host))
    assert "no authentication" in check_access(ServeOptions(model="model", host=host, no_auth=True))[0]

    monkeypatch.setenv("MISCLASS_TOKEN", TOKEN)
    assert "no encryption" in check_access(ServeOptions(model="model", host=host))[0]


def test_a_host_with_a_port_is_refused():
    assert "no IP address" in refusal("serve", "model", "--host", "127.0.0.1:80")
