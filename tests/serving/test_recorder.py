import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from misclass import MisclassError
from misclass.estimators.query import input_schema
from misclass.io.decision_log.writing import DecisionLog
from misclass.io.parsing.notation import Notation
from misclass.io.tables import stream_table
from misclass.serving.decider import Decider, split_chunks
from misclass.serving.recorder import Recorder, _write_ids, as_given_rows
from tests.helpers import COSTS, light, payments
from tests.logs import read_whole

FILE = "Nr;RISK;day;note\nL1;1,250;01/02/2024;1,5\n007;n/a;03/04/2024;\n;-2,000;05/06/2024;x\n"


@pytest.fixture(scope="module")
def model():
    X, y = payments()
    days = pd.Timestamp("2024-01-01") + pd.to_timedelta(np.random.default_rng(0).integers(0, 200, len(X)), unit="D")
    return light("min-risk-logistic", COSTS, effort="low").fit(X[["risk"]].assign(day=days), y)


def log_file(model, id_column, explore=None):
    Path("rows.csv").write_text(FILE)
    policy = model.policy_.exploring(explore)
    decider, recorder = Decider(model, policy, 0, seed=0), Recorder(model, policy, "v", id_column)
    chunks = stream_table(Path("rows.csv"), input_schema(model), [], Notation(",", "day-first"), [], keep_given=True)
    tables = []
    with DecisionLog("log.db") as log, log.transaction() as add:
        for chunk in split_chunks(chunks, 2):
            assessed = decider.assess(chunk)
            decided = decider.decide(assessed.assessment.stakes)
            add(recorder.records(as_given_rows(chunk.given), assessed.assessment, decided))
            tables.append(decider.tabulate(assessed, decided))
    return pd.concat(tables)


def test_a_row_is_kept_as_given_and_read_as_it_was_then(model):
    log_file(model, "nr")

    rows, decisions = read_whole("log.db")

    np.testing.assert_array_equal(rows.RISK, [1.25, np.nan, -2])
    assert rows.day.tolist() == list(pd.to_datetime(["2024-02-01", "2024-04-03", "2024-06-05"]))
    assert rows.note[1] == "1,5"
    assert read_whole("log.db", as_given=True).rows.loc[1].tolist() == ["L1", "1,250", "01/02/2024", "1,5"]
    assert decisions["id"].fillna("none").tolist() == ["L1", "007", "none"]


@pytest.mark.filterwarnings("ignore:Column .risk. has no value")
def test_the_records_have_the_answers_and_the_choices_before_exploring(model):
    answers = log_file(model, None, explore="100%")
    rows, decisions = read_whole("log.db")
    figures = ["expected_cost", "propensity"]
    assert decisions[["action", *figures]].values.tolist() == answers[["prediction", *figures]].values.tolist()
    assert decisions.planned_action.tolist() == decisions.own_action.tolist() == list(model.predict(rows))
    assert (decisions.action != decisions.planned_action).any()


def test_a_table_without_the_stated_id_is_refused(model):
    with pytest.raises(MisclassError, match="no column 'loan', needed by ids="):
        log_file(model, "loan")


@pytest.mark.parametrize(
    ("given", "written"),
    [("L-7_a", "L-7_a"), ("007", "007"), (2**70, str(2**70)), ("", None), (None, None), (7.0, "7"), (" Ö7", "Ö7")],
)
def test_an_id_is_logged_as_it_was_given(given, written):
    assert _write_ids([given], "id") == [written]


@pytest.mark.parametrize(("given", "cause"), [(1e17, "last digits"), ("a\0", "NUL"), (json.loads(r'"\ud800"'), "half")])
def test_an_id_that_cannot_be_stored_is_refused(given, cause):
    with pytest.raises(MisclassError, match=cause):
        _write_ids([given], "id")
