"""Canaries: rows and values are planted in a table, and the saved files are searched for them."""

import io
import json
import re
import warnings
import zipfile
from dataclasses import fields, is_dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from xgboost import XGBClassifier

from misclass import Limit, MinimumRiskClassifier, MisclassWarning, compare, evaluate, load, save
from misclass.data.features.design import Design
from misclass.estimators.external.classifier import ForeignClassifier
from misclass.estimators.registry import METHODS
from misclass.persistence.storage import types_to_trust
from tests.helpers import light

pytestmark = pytest.mark.filterwarnings("ignore:.*are duplicates of others")

COSTS = {"good": {"bad": 100}, "bad": {"good": "amount"}}
NUMBERS = ["income", "debt", "amount"]


def canaries(n_rows=300):
    """Every number is one row's alone, and every private text has the word "canary"."""
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.lognormal(5, 0.5, (n_rows, 3)), columns=NUMBERS)
    X["email"] = pd.Categorical([f"canary{number}@example.com" for number in rng.integers(150, size=n_rows)])
    X["phone"] = [f"canary {number}" for number in np.arange(n_rows) // 12]
    X["job"] = ["canary keeper"] * 3 + ["clerk", "nurse", "baker"] * (n_rows // 3 - 1)
    X["note"] = [f"rang about the canary of number {number}" for number in np.arange(n_rows) // 3]
    is_bad = np.log(X.income / X.debt) + rng.logistic(0, 0.3, n_rows) > 0.3
    return X, np.where(is_bad, "bad", "good")


X, y = canaries()


def saved_arrays(model):
    save(model, "model")
    return dict(np.load("model/arrays.npz"))


def saved_text(model):
    """All that the files hold, unpacked, as text."""
    content = b""
    for name, array in saved_arrays(model).items():
        content += array.tobytes()
        if name.startswith("foreign"):
            archive = zipfile.ZipFile(io.BytesIO(array.tobytes()))
            content += b"".join(map(archive.read, archive.namelist()))
    return Path("model/model.json").read_text() + content.decode("latin-1")


def numbers_in(packed, arrays, left_out):
    """Yield the numbers of a stored value, whether they are in JSON, in an array or in a long text."""
    match packed:
        case {"part": tag, "fields": values}:
            for name, value in values.items():
                if (tag, name) not in left_out:
                    yield from numbers_in(value, arrays, left_out)
        case {"array": dtype, "start": start, "shape": shape}:
            array = arrays[dtype][start : start + int(np.prod(shape))]
            yield from numbers_in(array.tobytes().decode("latin-1"), {}, ()) if dtype == "uint8" else array
        case dict() | list():
            for value in packed.values() if isinstance(packed, dict) else packed:
                yield from numbers_in(value, arrays, left_out)
        case str():
            yield from map(float, re.findall(r"\d+\.\d+", packed))
        case float():
            yield packed


def parts_of(value):
    """Yield everything that a fitted model holds."""
    yield value
    if is_dataclass(value):
        inner = [getattr(value, field.name) for field in fields(value)]
    else:
        inner = value if isinstance(value, list) else []
    for part in inner:
        yield from parts_of(part)


@pytest.fixture(scope="module", params=METHODS)
def model(request):
    params = {"learners": ["gbdt", "splines", "forest", "kernel"]} if request.param == "auto" else {}
    limits = [Limit("bad", share=0.2)] if request.param in ("auto", "min-risk-logistic", "constant") else None
    return light(request.param, COSTS, limits=limits, drop="amount", **params).fit(X, y)


def test_no_private_text_is_saved(model):
    assert "canary" not in saved_text(model)


def test_no_number_of_one_row_is_saved(model):
    left_out = [
        ("design", "scaling"),  # Zhou & Liu's networks scale by each column's least value, as docs/privacy.md says
    ]
    arrays = saved_arrays(model)
    stored = np.fromiter(numbers_in(json.loads(Path("model/model.json").read_text()), arrays, left_out), float)
    cells = X[NUMBERS].to_numpy(np.float32)
    cells = cells[cells != cells.round(2)]  # one that happens to be round may equal a rounded quantile
    assert len(stored) > 20
    assert not np.isin(cells, stored.astype(np.float32)).any()


def test_no_row_is_saved_rescaled(model):
    """Whatever is as wide as a rescaled row has too few lines to be the rows, or to give their classes."""
    parts = list(parts_of(model.model_))
    tables = [part for part in parts if isinstance(part, np.ndarray) and part.ndim == 2 and part.dtype.kind == "f"]
    for design in (part for part in parts if isinstance(part, Design)):
        assert not [table.shape for table in tables if len(table) > len(X) / 5 and table.shape[1] == design.width]


def test_boosted_stumps_are_saved_with_only_the_edges_that_they_split_at():
    model = light("adaboost", n_estimators=5, max_depth=1).fit(X[NUMBERS], y)
    save(model, "model")
    edges = load("model").model_.inputs.edges
    assert len(np.unique(edges[np.isfinite(edges)])) <= 5
    np.testing.assert_array_equal(load("model").predict_proba(X), model.predict_proba(X))


@pytest.mark.filterwarnings("ignore:Column 'debt'")
def test_a_stray_text_among_numbers_is_not_saved_and_still_marks_a_gap():
    table = X[NUMBERS].astype({"debt": str})
    table.loc[0, "debt"] = "Canary@example.com"
    model = light("min-risk-logistic").fit(table, y)
    assert "canary" not in saved_text(model)
    np.testing.assert_array_equal(load("model").predict_proba(table[:2]), model.predict_proba(table[:2]))


@pytest.mark.filterwarnings("ignore::misclass.MisclassWarning")
def test_reports_quote_no_private_text_though_the_terminal_does(caplog):
    table = X.assign(outcome=y, debt=["ask the canary's (wife)", *X.debt[1:]])
    table.to_csv("old.csv", index=False)
    new_X, new_y = canaries(330)
    new_X.assign(outcome=new_y, debt=["canary, too", *new_X.debt[1:]], job="clerk").to_csv("new.csv", index=False)

    with caplog.at_level("INFO", "misclass"):
        compare(
            "old.csv", "outcome", COSTS, methods="min-risk-logistic", folds=2, repeats=1, jobs=1, out="out/compared"
        )
    evaluate("out/compared", "new.csv", "outcome", out="out/evaluated")

    assert "ask the canary" in caplog.text
    for folder in ("out/compared", "out/evaluated"):
        assert "1 value that is not a number;" in Path(folder, "summary.json").read_text()
    assert not [file for file in Path("out").rglob("*") if file.is_file() and b"canary" in file.read_bytes()]


def test_hidden_values_still_get_their_own_answers_and_reasons():
    is_bad = np.arange(len(X)) // 12 % 2 == 1
    save(light("min-risk-logistic").fit(X[["phone"]], is_bad), "model")
    decisions = load("model").decide(X[["phone"]].map(str.upper), reasons=1)
    assert (decisions.prediction == is_bad).all()
    assert decisions.reason_1[0].startswith("phone = CANARY 0 (+")


def around(*steps):
    return MinimumRiskClassifier(make_pipeline(*steps), random_state=0).fit(X, y)


def test_a_column_that_the_users_pipeline_ignores_is_not_saved_and_nothing_is_said():
    model = around(make_column_transformer((StandardScaler(), NUMBERS)), LogisticRegression())
    with warnings.catch_warnings(action="error", category=MisclassWarning):
        assert "canary" not in saved_text(model)


def test_saving_says_that_the_users_estimator_keeps_rows():
    model = around(make_column_transformer((StandardScaler(), NUMBERS)), KNeighborsClassifier(algorithm="brute"))
    with pytest.warns(MisclassWarning, match="keeps training rows"):
        save(model, "model")


def test_saving_names_the_columns_whose_rare_values_the_users_estimator_keeps():
    model = around(make_column_transformer((OneHotEncoder(handle_unknown="ignore"), ["email"])), LogisticRegression())
    with pytest.warns(MisclassWarning, match="rare values of 'email' in clear"):
        save(model, "model")


@pytest.mark.filterwarnings("ignore:Your estimator keeps")
@pytest.mark.parametrize("reader", [XGBClassifier(n_estimators=3, enable_categorical=True), None], ids=["xgb", "1-hot"])
def test_a_users_estimator_still_gets_the_rare_categories_that_it_knows(reader):
    table = X[["email", "income"]]
    labels = X.email.cat.codes % 2
    reader = reader or make_pipeline(make_column_transformer((OneHotEncoder(), ["email"])), LogisticRegression())
    save(ForeignClassifier(reader).fit(table, labels), "model")
    new = table.head(20).astype({"email": str})
    expected = reader.fit(table, labels).predict_proba(table.head(20))
    np.testing.assert_allclose(load("model", types_to_trust("model")).predict_proba(new), expected, atol=1e-6)
