import io
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from misclass import save
from misclass.reading import grid
from tests.helpers import COSTS, light, payments, refusal, succeeds

PER_ROW = {"legit": {"fraud": 100}, "fraud": {"legit": "0.75 * amount", "fraud": 100}}
NEW = payments(90, seed=1)[0]


@pytest.fixture
def model():
    fitted = light("min-risk-logistic", PER_ROW, drop=["amount"]).fit(*payments())
    save(fitted, "model")
    NEW.to_csv("new.csv", index=False)
    return fitted


def predicted(*options):
    return pd.read_csv(io.StringIO(succeeds("predict", "model", "new.csv", *options).out), dtype={"id": str})


def test_a_file_is_streamed_and_gives_the_models_answers(model, monkeypatch):
    monkeypatch.setattr(grid, "CHUNK_CELLS", 100)
    new = NEW.iloc[:, ::-1].assign(id=[f"{i:03}" for i in range(90)], channel=NEW.channel.replace("shop", "drone"))
    new.rename(columns=str.upper).rename(columns={"ID": "id"}).to_csv("new.csv", sep=";", decimal=",", index=False)
    table = predicted("--keep", "id", "--decimal", ",")
    assert list(table) == ["id", "prediction", "expected_cost", "probability_fraud", "probability_legit"]
    assert list(table.id) == list(new.id)
    assert list(table.prediction) == list(model.predict(new))
    np.testing.assert_allclose(table.iloc[:, 3:], model.predict_proba(new))
    np.testing.assert_allclose(table.expected_cost, model.expected_costs(new).min(axis=1))


def test_new_costs_need_no_refit_where_the_method_allows_it(model):
    Path("other.yaml").write_text("legit: {fraud: 1}\nfraud: {legit: 9}\n")
    NEW.drop(columns="amount").to_csv("new.csv", index=False)
    assert list(predicted("--costs", "other.yaml").prediction == "fraud") == list(model.predict_proba(NEW)[:, 0] > 0.1)
    save(light("smote", COSTS).fit(*payments()), "model")
    assert "needs a refit" in refusal("predict", "model", "new.csv", "--costs", "other.yaml")


def test_a_header_alone_and_a_row_of_gaps(model):
    NEW.iloc[:0].to_csv("new.csv", index=False)
    assert predicted().shape == (0, 4)
    Path("new.csv").write_text(",".join(NEW) + "\n,0,,,,,\n")
    assert list(predicted().prediction) == ["legit"]


def test_a_failure_late_in_the_file_leaves_the_old_output(model, monkeypatch):
    monkeypatch.setattr(grid, "CHUNK_CELLS", 100)
    NEW.assign(amount=NEW.amount.mask(NEW.index == 80)).to_csv("new.csv", index=False)
    Path("answers.csv").write_text("old")
    assert "first in row 81" in refusal("predict", "model", "new.csv", "--out", "answers.csv")
    assert Path("answers.csv").read_text() == "old"


def test_missing_columns_are_named_and_the_input_is_never_overwritten(model):
    assert "overwrite the input" in refusal("predict", "model", "new.csv", "--out", "new.csv")
    NEW.drop(columns=["age", "amount"]).to_csv("new.csv", index=False)
    assert "no column 'age', 'amount'" in refusal("predict", "model", "new.csv")
    assert "no saved model" in refusal("predict", "nowhere", "new.csv")


def test_a_category_called_na_and_a_boolean_in_a_formula_mean_what_they_meant_in_training():
    table = pd.DataFrame({"region": ["NA", "EU", None] * 30, "vip": [True, False] * 45})
    costs = {"legit": {"fraud": "1 + 9 * vip"}, "fraud": {"legit": 5}}
    fitted = light("min-risk-logistic", costs, drop="vip").fit(table, ["fraud", "legit", "legit"] * 30)
    save(fitted, "model")
    table.to_csv("new.csv", index=False)
    np.testing.assert_allclose(predicted().expected_cost, fitted.expected_costs(table).min(axis=1))
