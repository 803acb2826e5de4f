"""The server's log, its metrics, and its following of a model, in this process."""

import json
import os
import shutil
from pathlib import Path

import pandas as pd
import pytest

from misclass import save
from misclass.serving import answers, following
from misclass.serving.metrics import Metrics
from misclass.tracking.model_versions import can_change, folder_version
from tests.helpers import eventually, light, payments
from tests.logs import logged_ids, read_whole
from tests.servers import PASSWORD
from tests.serving.apps import metric, post_rows, served
from tests.tracking.conftest import empty_mlruns, store  # noqa: F401

COSTS = {"legit": {"legit": -2, "fraud": 1}, "fraud": {"legit": 5, "fraud": 1}}
SAFE, RISKY = {"nr": "L1", "risk": -3.5, "age": 30}, {"nr": "L2", "risk": 6.5, "age": 60}
OFTEN = 0.02


@pytest.fixture(scope="module")
def folders(tmp_path_factory):
    """Two models that give every row different figures."""
    folders = [tmp_path_factory.mktemp("models") / name for name in ("old", "new")]
    for seed, folder in enumerate(folders):
        X, y = payments(seed=seed)
        model = light("min-risk-logistic", COSTS, effort="low").fit(X[["risk", "age"]], y)
        model.role_columns_ = {"id": "nr"}
        save(model, folder)
    return folders


@pytest.fixture
def folder(folders):
    return Path(shutil.copytree(folders[0], "model"))


def measure(client, name, **labels):
    return metric(client.get("/metrics").text, name, **labels)


def test_the_log_has_each_row_as_given_with_its_answer(folder):
    rows = [SAFE | {"note": "ö", "age": "1,030"}, RISKY | {"note": None}]
    with served(folder, log="log.db", explore="50%") as client:
        before = pd.Timestamp.now("UTC")
        answer = post_rows(client, *rows).json()
        client.post("/invocations", content="NR;risk;age;x\n7;0,5;40;0,5\n", headers={"Content-Type": "text/csv"})

    logged, decisions = read_whole("log.db")
    figures = ["propensity", "expected_cost"]
    predictions = pd.DataFrame(answer["predictions"])
    assert decisions[["action", *figures]].values[:2].tolist() == predictions[["prediction", *figures]].values.tolist()
    assert decisions.planned_action[:2].tolist() == decisions.own_action[:2].tolist() == ["legit", "fraud"]
    assert decisions["id"].tolist() == ["L1", "L2", "7"]
    assert set(decisions.model) == {answer["model"]} == {folder_version(folder)}
    assert decisions.decided_at.between(before, pd.Timestamp.now("UTC")).all()
    assert logged[["risk", "age"]].values.tolist() == [[-3.5, 1030], [6.5, 60], [0.5, 40]]
    assert read_whole("log.db", as_given=True).rows.loc[1].dropna().to_dict() == rows[0]


def test_a_row_without_an_id_is_answered_and_logged_with_a_warning(folder):
    with served(folder, log="log.db") as client:
        answer = post_rows(client, {"risk": 0.5, "age": 30}).json()
    assert "The log has no id for 1 row" in answer["warnings"][-1]
    assert read_whole("log.db").decisions["id"].isna().tolist() == [True]


@pytest.mark.parametrize("fault", [{"risk": [1]}, {"nr": "a\0"}, {"unread": "\ud800"}])
def test_a_refused_request_logs_and_counts_none_of_its_rows(folder, fault, monkeypatch):
    monkeypatch.setattr(answers, "_ROWS_AT_ONCE", 1)
    body = json.dumps({"dataframe_records": [SAFE, RISKY | fault]})
    with served(folder, log="log.db") as client:
        assert (
            client.post("/invocations", content=body, headers={"Content-Type": "application/json"}).status_code == 400
        )
        assert measure(client, "rows_total") == 0
    assert logged_ids("log.db") == []


def test_without_its_database_the_server_gives_no_answer_and_then_recovers(folder, postgresql, postgresql_line, capsys):
    with served(folder, log=postgresql) as client:
        assert post_rows(client, SAFE).is_success
        postgresql_line.cut_after(sent=100_000)
        refusals = [post_rows(client, *[RISKY] * 2000), post_rows(client, RISKY)]
        postgresql_line.mend()
        assert post_rows(client, SAFE | {"nr": "L3"}).is_success
        assert [measure(client, name) for name in ("log_failures_total", "rows_total")] == [2, 2]

    assert logged_ids(postgresql) == ["L1", "L3"]
    for refusal in refusals:
        assert (refusal.status_code, list(refusal.json())) == (503, ["error_code", "message"])
        assert "Cannot write to the decision log postgresql://tester:***@" in refusal.text
        assert PASSWORD not in refusal.text
    failed, recovered = capsys.readouterr().err.splitlines()
    assert PASSWORD not in failed
    assert "written again" in recovered


def test_a_worker_that_starts_while_the_database_is_away_opens_the_log_later(folder, postgresql, postgresql_line):
    postgresql_line.cut()
    with served(folder, log=postgresql) as client:
        assert post_rows(client, SAFE).status_code == 503
        postgresql_line.mend()
        assert post_rows(client, RISKY).is_success
    assert logged_ids(postgresql) == ["L2"]


def test_the_metrics_sum_up_the_answers(folder):
    with served(folder) as client:
        safe, _, risky = post_rows(client, SAFE, SAFE, RISKY).json()["predictions"]
        post_rows(client, {"risk": 1})
        client.post("/invocations", headers={"Host": "other.invalid"})
        client.get("/ping")
        report = client.get("/metrics").text

    version = folder_version(folder)
    assert [metric(report, "requests_total", status=status) for status in ("200", "400")] == [1, 2]
    assert metric(report, "request_seconds_count") == 3
    assert [metric(report, "rows_total", model=version, action=action) for action in ("legit", "fraud")] == [2, 1]
    assert metric(report, "expected_cost_total") == pytest.approx(risky["expected_cost"])
    assert metric(report, "expected_gain_total", action="legit") == pytest.approx(-2 * safe["expected_cost"])
    assert metric(report, "workers", model=version) == 1


def test_a_dead_worker_serves_no_version(monkeypatch):
    monkeypatch.setenv("PROMETHEUS_MULTIPROC_DIR", "")  # so that it is restored
    metrics = Metrics(Path("metrics").absolute())
    alive, dead = (Path(f"metrics/gauge_livesum_{pid}.db") for pid in (os.getpid(), 2**30))
    for file in (alive, dead):
        file.write_bytes(bytes(4096))
    metrics.report()
    assert (alive.exists(), dead.exists()) == (True, False)


def test_a_damaged_model_is_passed_over_and_a_sound_one_followed(folder, folders, capsys):
    with served(folder, reload_seconds=OFTEN) as client:
        first = post_rows(client, SAFE).json()
        shutil.copy(folders[1] / "model.json", folder)  # as a copy that was cut off leaves it
        eventually(lambda: measure(client, "reload_failures_total") >= 3)
        assert post_rows(client, SAFE).json() == first

        shutil.copy(folders[1] / "arrays.npz", folder)
        eventually(lambda: measure(client, "workers", model=folder_version(folders[1])))
        assert post_rows(client, SAFE).json()["predictions"] != first["predictions"]
        assert measure(client, "workers", model=first["model"]) == 0
    assert capsys.readouterr().err.count("checksum does not match") == 1


def test_a_request_keeps_to_the_version_that_it_started_with(folder, folders, monkeypatch):
    read_body = answers.read_body

    def change_the_model_meanwhile(*arguments):
        monkeypatch.setattr(answers, "read_body", read_body)
        shutil.copytree(folders[1], folder, dirs_exist_ok=True)
        eventually(lambda: measure(client, "workers", model=folder_version(folders[1])))
        return read_body(*arguments)

    with served(folder, log="log.db", reload_seconds=OFTEN) as client:
        before = post_rows(client, SAFE).json()
        monkeypatch.setattr(answers, "read_body", change_the_model_meanwhile)
        assert post_rows(client, SAFE).json() == before
        post_rows(client, SAFE)
    assert read_whole("log.db").decisions.model.tolist() == [folder_version(folders[index]) for index in (0, 0, 1)]


def test_warming_up_takes_rows_through_the_model(folder, monkeypatch):
    totals, answer_request = [], answers.answer_request
    monkeypatch.setattr(answers, "answer_request", lambda *args: totals.append(answer_request(*args).totals[0].sum()))
    with served(folder, id="nr"):
        assert totals == [1, 2]


def test_an_alias_is_followed_and_a_registry_that_is_away_changes_nothing(store, folders, monkeypatch, capsys):  # noqa: F811
    store.client.create_registered_model("loans")
    for folder in folders:
        store.client.create_model_version("loans", folder.as_uri())
    store.client.set_registered_model_alias("loans", "champion", "1")
    monkeypatch.setattr(following, "_MOST_SECONDS_BETWEEN_LOOKS", OFTEN)

    with served("models:/loans@champion", reload_seconds=0.1) as client:
        Path("broken.db").write_text("no database")
        monkeypatch.setenv("MLFLOW_TRACKING_URI", "sqlite:///broken.db")
        eventually(lambda: measure(client, "reload_failures_total"))
        assert post_rows(client, SAFE).json()["model"] == "models:/loans/1"

        store.client.set_registered_model_alias("loans", "champion", "2")
        monkeypatch.delenv("MLFLOW_TRACKING_URI")
        eventually(lambda: measure(client, "workers", model="models:/loans/2"))
        followed = post_rows(client, SAFE).json()
    with served(folders[1]) as client:
        assert followed == post_rows(client, SAFE).json() | {"model": "models:/loans/2"}
    assert "The model in use stays" in capsys.readouterr().err


def test_only_an_alias_or_a_folder_is_looked_at_again():
    sources = ["models:/loans@champion", "loans/model", "models:/loans/3", "runs:/0f/model"]
    assert list(map(can_change, sources)) == [True, True, False, False]
