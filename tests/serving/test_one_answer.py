"""One row gets one answer: alone or in a batch, from Python, the command, MLflow or a request, and in any format."""

import contextlib
import contextvars
import io
import json
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from misclass import MisclassWarning, compare, load, save
from misclass.serving.answers import ServedModel, answer_request
from misclass.tracking.loader import _load_pyfunc
from tests.helpers import COST_FILE, COSTS, light, refusal, succeeds

N_ROWS = 120
QUICKLY = ["--methods", "min-risk-logistic", "--jobs", 1, "--no-track", "--folds", 2, "--repeats", 1, "--effort", "low"]


def typed_rows():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(
        {
            "income": rng.integers(1001, 9999, N_ROWS).astype(float),
            "born": pd.Timestamp("1940-01-01") + pd.to_timedelta(rng.integers(0, 21000, N_ROWS), unit="D"),
            "branch": rng.choice([7, 30, 100], N_ROWS),
            "town": rng.choice(["Bonn", "Köln"], N_ROWS),
        }
    )
    X.loc[0] = [7002, pd.Timestamp("1955-02-01"), 30, "Köln"]
    X.loc[1, ["income", "town"]] = np.nan
    risk = (X.income.fillna(5000) - 5000) / 1500 + (X.born.dt.year - 1970) / 10 + 2 * (X.branch == 30)
    return X, np.where(risk + rng.logistic(size=N_ROWS) > 1, "fraud", "legit")


TYPED, LABELS = typed_rows()
WRITTEN = pd.DataFrame(
    {
        "income": TYPED.income.map(lambda income: f"{income / 1000:.3f}", na_action="ignore").fillna("unknown"),
        "born": TYPED.born.dt.strftime("%d/%m/%y"),
        "branch": TYPED.branch.astype(str),
        "town": TYPED.town.fillna("?"),
    }
)


@pytest.fixture(scope="module")
def compared(tmp_path_factory):
    """The folder of a comparison on the written table, with thousands points and two-digit years."""
    folder = tmp_path_factory.mktemp("compared")
    with contextlib.chdir(folder):
        WRITTEN.assign(label=LABELS).to_csv("table.csv", sep=";", index=False)
        Path("costs.csv").write_text(COST_FILE)
        options = ["--target", "label", "--costs", "costs.csv", "--out", ".", "--decimal", ","]
        succeeds("compare", "table.csv", *options, "--type", "Branch=categorical", *QUICKLY)
    return folder


def by_command(folder, write, name="new"):
    write(name)
    return pd.read_csv(io.StringIO(succeeds("predict", folder, name).out))


def by_request(folder, rows):
    served, body = ServedModel(load(folder), "v1"), rows.to_csv(index=False).encode()
    answer = contextvars.copy_context().run(answer_request, served, "text/csv", body)
    return pd.DataFrame(json.loads(answer.body)["predictions"])


WAYS = {
    "a DataFrame": lambda folder, rows: load(folder).decide(rows),
    "an Arrow table": lambda folder, rows: load(folder).decide(pa.table(rows)),
    "MLflow's loader": lambda folder, rows: _load_pyfunc(folder).predict(rows.to_dict("records")),
    "a request in CSV": by_request,
    "CSV": lambda folder, rows: by_command(folder, lambda path: rows.to_csv(path, index=False)),
    "semicolons": lambda folder, rows: by_command(folder, lambda path: rows.to_csv(path, sep=";", index=False)),
    "Parquet": lambda folder, rows: by_command(folder, rows.to_parquet),
}


@pytest.mark.parametrize("way", WAYS)
def test_a_row_gets_the_answer_of_its_meaning_alone_and_in_a_batch(compared, way):
    expected = load(compared).predict_proba(TYPED)[:, 0]
    assert np.ptp(expected) > 0.5

    for rows in ([0], [1], slice(None)):
        np.testing.assert_allclose(WAYS[way](compared, WRITTEN.iloc[rows]).probability_fraud, expected[rows], atol=1e-6)


def test_the_summary_has_the_stated_type_and_says_the_century(compared):
    summary = json.loads((compared / "summary.json").read_text())
    assert summary["columns"] == {"income": "numeric", "born": "date", "branch": "categorical", "town": "categorical"}
    assert "Two-digit years in column 'born' are read as 1940 to 1997" in " ".join(summary["notes"])


def test_a_model_of_typed_dates_puts_two_digit_years_among_them():
    model = light("min-risk-logistic", COSTS, effort="low").fit(TYPED, LABELS)
    short = TYPED.assign(born=TYPED.born.dt.strftime("%d-%b-%y"))
    np.testing.assert_array_equal(model.predict_proba(short), model.predict_proba(TYPED))


def test_a_frame_of_text_gives_the_model_of_the_typed_frame_and_its_formulas_keep_their_notation():
    costs = {"legit": {"fraud": 1}, "fraud": {"legit": "fee / 1000"}}
    typed = TYPED.assign(fee=np.resize([7002, 1234.5], N_ROWS))
    texts = typed.astype("str").assign(fee=np.resize(["7.002", "1.234,5"], N_ROWS))
    model = light("min-risk-logistic", costs, effort="low", drop="fee", types={"branch": "categorical"})
    expected = model.fit(typed, LABELS).decide(typed)

    with pytest.warns(MisclassWarning, match="'income' holds numbers as text"):
        save(model.fit(texts, LABELS), "model")
    pd.testing.assert_frame_equal(load("model").decide(texts), expected)
    pd.testing.assert_frame_equal(load("model").decide(texts[:1]), expected[:1], atol=1e-6)


def test_compare_types_a_frame_once_for_all_folds_and_ignores_dropped_lists():
    X = TYPED.assign(income=TYPED.income.astype("str"), code=WRITTEN.branch, tags=[["a"]] * N_ROWS)
    types = {"code": "categorical", "town": "text"}
    with warnings.catch_warnings(record=True, action="always") as caught:
        result = compare(X, LABELS, COSTS, methods="bp", drop="tags", types=types, jobs=1, folds=2, repeats=1)

    assert result.summary["columns"] == result.model.schema_.types | {"tags": "dropped"}
    assert result.model.schema_.types == {"income": "numeric", "born": "date", "branch": "numeric"} | types
    assert sum("as text" in str(warning.message) for warning in caught) == 1


@pytest.mark.parametrize("as_categories", [{"types": {"born": "categorical"}}, {}], ids=["stated", "by dtype"])
def test_dates_that_are_categories_are_recognised_in_any_form(as_categories):
    days = pd.DataFrame({"born": np.where(LABELS == "fraud", TYPED.born[0], TYPED.born[2])}).astype("datetime64[us]")
    training = days if as_categories else days.astype("category")
    model = light("min-risk-logistic", COSTS, effort="low", **as_categories).fit(training, LABELS)
    assert list(model.predict(days)) == list(model.predict(days.astype("str"))) == list(LABELS)


@pytest.mark.parametrize("n_texts", [1, 60])
def test_text_in_a_files_weights_is_named(n_texts):
    TYPED.assign(label=LABELS, w=["1"] * (N_ROWS - n_texts) + ["heavy"] * n_texts).to_csv("table.csv", index=False)
    Path("costs.csv").write_text(COST_FILE)
    said = refusal("compare", "table.csv", "--target", "label", "--costs", "costs.csv", "--out", "out", "--weight", "w")
    assert f"('heavy'), first in row {N_ROWS - n_texts + 1}" in said
