"""`predict --log`: every answer is in the log before it leaves, and a run that fails logs nothing."""

import io
import json
import os
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from misclass import save
from misclass.io.decision_log.writing import DecisionLog
from misclass.io.formats import chunks
from misclass.tracking.model_versions import folder_version
from tests.helpers import cli, light, payments, refusal, succeeds
from tests.servers import PASSWORD, execute

COSTS = {
    "legit": {"legit": 0, "fraud": 100, "review": 40},
    "fraud": {"legit": "0.75 * amount", "fraud": 0, "review": 40},
}
NEW = payments(90, seed=1)[0].assign(id=[f"{row:03}" for row in range(90)], note="=1+1")
PREDICT = ["predict", "model", "new.csv"]
LOGGED = [*PREDICT, "--id", "id", "--log", "log.db"]


@pytest.fixture(scope="module")
def fitted():
    return light("min-risk-logistic", COSTS, effort="low", drop=["amount", "age"], limits="review=15%").fit(*payments())


@pytest.fixture(autouse=True)
def model(fitted, monkeypatch):
    monkeypatch.setattr(chunks, "CHUNK_CELLS", 300)
    save(fitted, "model")
    NEW.to_csv("new.csv", index=False)
    return fitted


def logged(address="sqlite:///log.db"):
    names = ["id", "row", "model", "action", "propensity", "expected_cost", "planned_action", "own_action"]
    columns = ", ".join(f'"{name}"' for name in names)
    return pd.DataFrame(execute(address, f"SELECT {columns} FROM decisions ORDER BY serial"), columns=names)


def answers(*options):
    return pd.read_csv(io.StringIO(succeeds(*PREDICT, *options).out), dtype={"id": str})


def test_the_log_has_each_answer_with_the_whole_row_as_given():
    table = answers("--id", "id", "--log", "log.db", "--explore", "30%")
    log = logged()
    assert list(table)[:2] == ["id", "prediction"]
    for name, in_output in {"id": "id", "action": "prediction", "propensity": "propensity"}.items():
        assert list(log[name]) == list(table[in_output])
    np.testing.assert_allclose(log.expected_cost, table.expected_cost)
    assert set(log.model) == {folder_version(Path("model"))}
    assert list(map(json.loads, log.row)) == pd.read_csv("new.csv", dtype=str, na_filter=False).to_dict("records")


@pytest.mark.parametrize(
    "terms", [[], ["--limit", "review=4"], ["--limit", "none"], ["--base-rate", "fraud=5%"], ["--costs", "other.yaml"]]
)
def test_planned_and_own_actions_are_those_of_runs_without_exploring_and_without_other_terms(model, terms):
    Path("other.yaml").write_text("legit: {fraud: 1}\nfraud: {legit: 2}\n")
    succeeds(*LOGGED, *terms, "--explore", "10%", "--seed", 0)
    log = logged()
    assert list(log.own_action) == list(model.predict(NEW))
    assert list(log.planned_action) == list(answers(*terms).prediction)
    assert (log.action != log.planned_action).any()
    assert (log.planned_action != log.own_action).any() == bool(terms)


def test_a_row_of_totals_is_not_logged_and_a_missing_id_is_told():
    total = pd.DataFrame({"note": ["Total"], "amount": [NEW.amount[:20].sum()]})
    pd.concat([NEW[:20], total]).to_csv("new.csv", index=False)
    assert "no id for 20 rows" in succeeds(*PREDICT, "--log", "log.db").err
    assert len(logged()) == 20


@pytest.mark.parametrize("out", [[], ["--out", "p.csv"]])
def test_a_run_that_fails_late_logs_nothing_and_answers_nothing(out):
    NEW.assign(amount=NEW.amount.mask(NEW.index == 80)).to_csv("new.csv", index=False)
    outcome = cli(*LOGGED, *out)
    assert "first in row 81" in outcome.err
    assert outcome.out == ""
    assert logged().empty
    assert not Path("p.csv").exists()


@pytest.mark.parametrize("out", [[], ["--out", "pipe"], ["--out", "p.csv"], ["--out", "memory://p.csv"]])
def test_no_answer_leaves_if_the_log_refuses_the_last_record(out):
    import fsspec

    DecisionLog("log.db").close()
    refusing = "BEFORE INSERT ON decisions WHEN new.id = '089' BEGIN SELECT RAISE(ABORT, 'full'); END"
    execute("sqlite:///log.db", f"CREATE TRIGGER refusing {refusing}")
    os.mkfifo("pipe")
    with open(os.open("pipe", os.O_RDONLY | os.O_NONBLOCK)) as pipe:
        outcome = cli(*LOGGED, *out)
        assert pipe.read() == ""
    assert "Cannot write to the decision log" in outcome.err
    assert outcome.out == ""
    assert logged().empty
    assert not Path("p.csv").exists()
    assert not fsspec.filesystem("memory").glob("/*p.csv") + fsspec.filesystem("memory").glob("/.misclass*")


def test_a_database_that_goes_away_while_the_log_is_written_leaves_no_output(postgresql, postgresql_line):
    DecisionLog(postgresql).close()
    postgresql_line.cut_after(sent=20_000)
    outcome = cli(*PREDICT, "--log", postgresql)
    postgresql_line.mend()
    assert "Cannot write to the decision log" in outcome.err
    assert PASSWORD not in outcome.err
    assert outcome.out == ""
    assert logged(postgresql).empty


def test_an_output_that_fails_after_the_commit_says_that_the_log_has_the_run(monkeypatch):
    def refuse(*_):
        raise PermissionError("read-only")

    monkeypatch.setattr(sys.modules["misclass._utils.files"], "_move_into_place", refuse)
    assert "are in the log already" in refusal(*LOGGED, "--out", "p.csv")
    assert len(logged()) == len(NEW)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--log", "p", "--out", "p"], "would overwrite the log"),
        (["--log", "new.csv"], "--log would overwrite the input"),
        (["--log", "model/log.db"], "folder of a saved model"),
        (["--id", "number"], "no column 'number'"),
    ],
)
def test_mistakes_are_refused(options, cause):
    assert cause in refusal(*PREDICT, *options)
    assert sorted(os.listdir()) == ["model", "new.csv"]


@pytest.mark.parametrize("limit", [[], ["--limit", "review=2"]])
def test_rows_that_the_log_has_can_be_left_out(limit):
    NEW[10:70].to_csv("first.csv", index=False)
    succeeds("predict", "model", "first.csv", "--id", "id", "--log", "log.db")

    again = ["--id", "id", "--log", "log.db", "--skip-logged", *limit]
    assert list(answers(*again).id) == [*NEW.id[:10], *NEW.id[70:]]
    assert answers(*again).empty
    assert sorted(logged().id) == list(NEW.id)


def test_a_row_without_an_id_cannot_be_told_from_those_in_the_log():
    NEW.assign(id=NEW.id.mask(NEW.index == 4)).to_csv("new.csv", index=False)
    assert "row 5 has no 'id'" in refusal(*LOGGED, "--skip-logged")
    assert "needs --log" in refusal(*PREDICT, "--skip-logged")
