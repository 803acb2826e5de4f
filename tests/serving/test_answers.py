"""What the server makes of a request's body. These need no server."""

import contextvars
import itertools
import json
import warnings

import numpy as np
import pandas as pd
import pytest

from misclass import MisclassError
from misclass.serving import answers
from misclass.serving.bodies import TooLargeError
from tests.helpers import COSTS, light, payments

JSON, CSV, PARQUET = "application/json", "text/csv", "application/vnd.apache.parquet"
ROWS = [{"risk": 0.5, "age": 30, "channel": "web"}, {"risk": 2.5, "age": 60, "channel": "köln"}]
AS_CSV = "risk,age,channel\n0.5,30,web\n2.5,60,köln\n"


@pytest.fixture(scope="module")
def model():
    X, y = payments()
    return light("min-risk-logistic", COSTS, effort="low").fit(X[list(ROWS[0])].replace("shop", "köln"), y)


def ask(model, body, content_type=JSON, id_column=None):
    text = body if isinstance(body, str | bytes) else json.dumps(body)
    content = text.encode() if isinstance(text, str) else text
    with warnings.catch_warnings():
        answers.redirect_warnings()
        served = answers.ServedModel(model, "v1", id_column=id_column)
        answer = contextvars.copy_context().run(answers.answer_request, served, content_type, content)
    return json.loads(answer.body, parse_constant=pytest.fail)


def records(*rows, **more):
    return {"dataframe_records": list(rows), **more}


def with_risk(literal):
    return json.dumps(records(ROWS[0])).replace("0.5", literal)


SPELLINGS = {
    "a closing comma": ("risk,age,channel\n0.5,30,web,\n2.5,60,köln,\n", CSV),
    "semicolons and decimal commas": ("Risk;Age;Channel\r\n0,5;30;web\r\n2,5;60;köln\r\n", CSV),
    "a byte order mark": (AS_CSV.encode("utf-8-sig"), CSV),
    "a stated charset": (AS_CSV.encode("cp1252"), 'Text/CSV; header=present; charset="Windows-1252"'),
    "Parquet": (pd.DataFrame(ROWS).to_parquet(), PARQUET),
    "another letter case in one row": (records(ROWS[0], {"RISK": 2.5, " Age": 60, "channel": "köln"}), JSON),
    "other keys in each instance": ({"instances": [ROWS[0] | {"a": [1]}, {"b": 1} | ROWS[1]]}, JSON),
    "values by position": ({"inputs": [list(row.values()) for row in ROWS]}, JSON),
    "a split without names": ({"dataframe_split": {"data": [list(row.values()) for row in ROWS]}}, JSON),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_rows_get_the_answer_of_decide_however_they_are_written(model, spelling):
    answer = ask(model, *SPELLINGS[spelling])
    pd.testing.assert_frame_equal(pd.DataFrame(answer["predictions"]), model.decide(pd.DataFrame(ROWS)))
    assert answer["warnings"] == []


BAD = {
    "no Content-Type": (records(*ROWS), "", "no Content-Type"),
    "a form": (records(*ROWS), "application/x-www-form-urlencoded", "Give one of"),
    "no body": ("", JSON, "not valid JSON"),
    "no CSV": ("", CSV, "empty"),
    "deep nesting": ("[" * 100_000, JSON, "nested too deeply"),
    "a huge whole number": (with_risk("1" + "0" * 400), JSON, "'risk' holds a number that is too large"),
    "a huge exponent": (with_risk("-1e400"), JSON, "'risk' holds a number that is too large"),
    "a huge exponent in CSV": (AS_CSV.replace("0.5", "1e400"), CSV, "'risk'"),
    "NaN": (with_risk("NaN"), JSON, "write null"),
    "a list in a cell": (with_risk("[1]"), JSON, "'risk' holds a list"),
    "a word for a number": (with_risk('"high"'), JSON, "'high'"),
    "half a character": (json.dumps(records(ROWS[0])).replace("web", r"\ud800"), JSON, "'channel' holds half"),
    "a key twice": (with_risk('1, "risk": 2'), JSON, "'risk' more than once"),
    "a key twice in other cases": (with_risk('1, "Risk": 2'), JSON, "'risk' twice"),
    "a name twice": ({"dataframe_split": {"columns": ["age", "age"], "data": [[1, 2]]}}, JSON, "share a name"),
    "a short row": ({"dataframe_split": {"columns": list(ROWS[0]), "data": [[1, 2]]}}, JSON, "Row 1 is neither"),
    "a value too many": (AS_CSV + "1,5,30,web\n", CSV, "Line 4 has 4 values"),
    "uneven columns": ({"inputs": {"risk": [1, 2], "age": [1]}}, JSON, "different lengths"),
    "a mistyped column": (records({"rsk": 1, "age": 2, "channel": "web"}), JSON, "did you mean 'rsk'"),
    "two forms": (records(*ROWS, inputs=ROWS), JSON, "exactly one"),
    "a bare list": (ROWS, JSON, "exactly one"),
    "no rows": (records(), JSON, "at least one row"),
    "a mistyped parameter": (records(*ROWS, params={"reason": 1}), JSON, "did you mean 'reasons'"),
    "reasons as text": (records(*ROWS, params={"reasons": "2"}), JSON, "whole number"),
    "reasons as true": (records(*ROWS, params={"reasons": True}), JSON, "whole number"),
    "an unstated charset": (AS_CSV.encode("cp1252"), CSV, "Send UTF-8"),
    "an unknown charset": (AS_CSV, "text/csv; charset=zip", "'zip'"),
    "CSV as Parquet": (AS_CSV, PARQUET, "not Parquet"),
    "Parquet cut short": (pd.DataFrame(ROWS).to_parquet()[:-9], PARQUET, "damaged"),
}


@pytest.mark.parametrize("fault", BAD)
def test_bad_input_is_refused_with_its_cause(model, fault):
    body, content_type, cause = BAD[fault]
    with pytest.raises(MisclassError, match=cause):
        ask(model, body, content_type)


def test_a_key_that_one_row_lacks_is_a_missing_value_and_is_warned_of(model):
    answer = ask(model, {"instances": [ROWS[0], {"risk": 2.5, "agee": 60, "channel": "köln"}]})
    assert answer["predictions"] == ask(model, records(ROWS[0], ROWS[1] | {"age": None}))["predictions"]
    assert "Some rows lack 'age'" in answer["warnings"][0]


@pytest.mark.parametrize("form", [JSON, CSV])
def test_the_readers_warning_comes_with_each_answer_that_it_concerns(model, form):
    def warnings_for(age):
        rows = pd.DataFrame([*[ROWS[0]] * 40, ROWS[1] | {"age": age}])
        body = rows.to_csv(index=False) if form == CSV else records(*rows.to_dict("records"))
        return [warning.split("(")[0] for warning in ask(model, body, form)["warnings"]]

    expected = ["Column 'age' has 1 value that is not a number "]
    assert [warnings_for(age) for age in ("old", 60, "old")] == [expected, [], expected]


def test_a_row_of_totals_keeps_its_place_and_gets_no_action(model):
    answer = ask(model, "channel,risk,age\nweb,1.5,30\nweb,2.5,60\nweb,0.5,40\nTotal,4.5,130\n", CSV)
    assert [row["prediction"] is None for row in answer["predictions"]] == [False, False, False, True]


WITH_IDS = {
    "JSON": (records(ROWS[0] | {"Nr": "L1"}, ROWS[1], ROWS[0] | {"nr": 2**60 + 1}), JSON, ["L1", None, 2**60 + 1]),
    "CSV with totals": (
        "channel,risk,age,nr\nweb,1.5,30,007\nweb,2.5,60,L2\nweb,0.5,40,L3\nTotal,4.5,130,\n",
        CSV,
        ["007", "L2", "L3", None],
    ),
    "Parquet": (pd.DataFrame(ROWS).assign(nr=pd.array([2**60 + 1, None])).to_parquet(), PARQUET, [2**60 + 1, None]),
}


@pytest.mark.parametrize("form", WITH_IDS)
def test_an_answer_has_each_rows_id_as_it_was_given_and_the_version(model, form, monkeypatch):
    monkeypatch.setattr(answers, "_ROWS_AT_ONCE", 2)
    body, content_type, ids = WITH_IDS[form]
    answer = ask(model, body, content_type, id_column="nr")
    assert (answer["ids"], answer["model"]) == (ids, "v1")
    assert answer["predictions"] == ask(model, body, content_type)["predictions"]


@pytest.mark.parametrize(("body", "content_type"), [(records(*ROWS), JSON), (AS_CSV, CSV)])
def test_a_request_without_the_stated_id_is_refused(model, body, content_type):
    with pytest.raises(MisclassError, match=r"no column 'nr'.* Its columns are 'risk'"):
        ask(model, body, content_type, id_column="nr")


def test_the_answers_do_not_depend_on_the_chunks(model, monkeypatch):
    body = records(*ROWS * 4, params={"reasons": 1})
    whole = pd.DataFrame(ask(model, body)["predictions"])
    monkeypatch.setattr(answers, "_ROWS_AT_ONCE", 3 * 24)
    pd.testing.assert_frame_equal(pd.DataFrame(ask(model, body)["predictions"]), whole)


def test_a_model_of_unnamed_columns_takes_them_in_order_and_answers_with_numbers():
    X = np.random.default_rng(0).normal(size=(60, 2))
    model = light("min-risk-logistic", effort="low").fit(X, (X[:, 0] > 0).astype(int))
    for rows in ([[3, -3]], [{"a": 3, "b": -3}], [{"1": -3, "0": 3}]):
        assert ask(model, {"inputs": rows})["predictions"][0]["prediction"] == 1


def test_too_many_rows_with_reasons_are_refused_before_any_is_read(model):
    with pytest.raises(TooLargeError, match="with reasons may have at most 100,000 rows"):
        ask(model, {"inputs": [0] * 100_001, "params": {"reasons": 1}})


def test_a_slow_model_is_stopped_as_soon_as_its_pace_shows(model, monkeypatch):
    clock = itertools.count()  # each chunk takes a second
    monkeypatch.setattr(answers, "monotonic", clock.__next__)
    monkeypatch.setattr(answers, "_ROWS_AT_ONCE", 1)
    with pytest.raises(TooLargeError, match="would take about 100 s"):
        ask(model, records(*ROWS * 50))
    assert next(clock) == 4


def test_a_header_alone_has_no_predictions(model):
    assert ask(model, "risk,age,channel\n", CSV)["predictions"] == []
