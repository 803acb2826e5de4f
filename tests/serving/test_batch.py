import csv
import io
import json
import os
from decimal import Decimal
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from misclass import MisclassWarning, load, save
from misclass._utils import size_limits
from misclass.decision.costs import matrix
from misclass.io.formats import chunks
from misclass.serving import stream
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
    printed = succeeds("predict", "model", "new.csv", *options).out
    return pd.read_csv(io.StringIO(printed), dtype={"id": str})


def test_a_file_is_streamed_and_gives_the_models_answers(model, monkeypatch):
    monkeypatch.setattr(chunks, "CHUNK_CELLS", 100)
    new = NEW.assign(channel=NEW.channel.replace("shop", "drone"))
    ids = [f"{row:03}" for row in range(90)]
    reversed_and_shouted = new.iloc[:, ::-1].rename(columns=str.upper)
    reversed_and_shouted.assign(id=ids).to_csv("new.csv", sep=";", decimal=",", index=False)

    table = predicted("--keep", "id", "--decimal", ",")
    assert list(table) == ["id", *model.decide(new)]
    assert list(table.id) == ids
    assert list(table.prediction) == list(model.predict(new))
    np.testing.assert_allclose(table[["probability_fraud", "probability_legit"]], model.predict_proba(new))
    np.testing.assert_allclose(table.expected_cost, model.expected_costs(new).min(axis=1))


def test_limits_hold_over_the_whole_file_whatever_its_chunks_and_base_rates_apply(model, monkeypatch):
    monkeypatch.setattr(chunks, "CHUNK_CELLS", 100)
    new = NEW.assign(id=[f"{row:03}" for row in range(90)], minutes=np.arange(90) % 7 + 1)
    new.to_csv("new.csv", index=False)
    limits = ["fraud=12", "fraud=40:minutes"]
    table = predicted("--limit", limits[0], "--limit", limits[1], "--base-rate", "fraud=20%", "--keep", "id")
    expected = model.decide(new, limits=limits, base_rates={"fraud": 0.2})
    pd.testing.assert_frame_equal(table, pd.concat([new.id, expected], axis=1), check_dtype=False)
    assert 8 < (table.prediction == "fraud").sum() <= 12
    assert new.minutes[table.prediction == "fraud"].sum() <= 40


def test_the_models_own_limit_can_be_lifted(model):
    save(light("min-risk-logistic", PER_ROW, drop=["amount"], limits="fraud=0").fit(*payments()), "model")
    assert set(predicted().prediction) == {"legit"}
    assert list(predicted("--limit", "none").prediction) == list(model.predict(NEW))


def test_negative_gains_are_explained_where_a_limit_can_cause_them(model):
    explanation = "Where gain is negative, a limit kept the row from its cheapest action."
    assert explanation in succeeds("predict", "model", "new.csv", "--limit", "fraud=1").err
    assert (predicted("--limit", "fraud=1").gain < 0).any()
    assert explanation not in succeeds("predict", "model", "new.csv").err


def test_refunds_are_counted_over_the_whole_file(model, monkeypatch):
    monkeypatch.setattr(chunks, "CHUNK_CELLS", 100)
    NEW.assign(amount=np.where(NEW.index.isin([30, 80]), -50, 500)).to_csv("new.csv", index=False)
    assert "In 2 rows (first in row 31), the value of 'amount'" in succeeds("predict", "model", "new.csv").err


def test_new_costs_need_no_refit_where_the_method_allows_it(model):
    Path("other.yaml").write_text("legit: {fraud: 1}\nfraud: {legit: 9}\n")
    NEW.drop(columns="amount").to_csv("new.csv", index=False)
    answers = predicted("--costs", "other.yaml").prediction
    fraud_probability = model.predict_proba(NEW)[:, 0]
    assert list(answers == "fraud") == list(fraud_probability > 1 / (1 + 9))

    save(light("smote", COSTS).fit(*payments()), "model")
    assert "needs a refit" in refusal("predict", "model", "new.csv", "--costs", "other.yaml")


def test_a_header_alone_and_a_row_of_gaps(model):
    NEW.iloc[:0].to_csv("new.csv", index=False)
    assert predicted().shape == (0, 7)
    Path("new.csv").write_text(",".join(NEW) + "\n,0,,,,,\n")
    assert list(predicted().prediction) == ["legit"]


def test_a_failure_late_in_the_file_leaves_the_old_output(model, monkeypatch):
    monkeypatch.setattr(chunks, "CHUNK_CELLS", 100)
    succeeds("predict", "model", "new.csv", "--out", "answers.csv")
    old = Path("answers.csv").read_text()
    NEW.assign(amount=NEW.amount.mask(NEW.index == 80)).to_csv("new.csv", index=False)
    assert "first in row 81" in refusal("predict", "model", "new.csv", "--out", "answers.csv")
    assert Path("answers.csv").read_text() == old


def test_missing_columns_are_named(model):
    NEW.drop(columns=["age", "amount"]).to_csv("new.csv", index=False)
    assert "no column 'age', 'amount'" in refusal("predict", "model", "new.csv")
    assert "no saved model" in refusal("predict", "nowhere", "new.csv")


def test_a_kept_column_gives_way_to_an_output_column_and_cannot_run_in_a_spreadsheet(model):
    NEW.assign(prediction="=1+1").to_csv("new.csv", index=False)
    table = predicted("--keep", "prediction")
    assert list(table.prediction) == list(model.predict(NEW))
    assert set(table["prediction (input)"]) == {"'=1+1"}
    assert set(predicted("--keep", "prediction", "--raw")["prediction (input)"]) == {"=1+1"}


def test_a_pipe_is_written_to_and_not_replaced(model):
    os.mkfifo("pipe")
    reader = os.open("pipe", os.O_RDONLY | os.O_NONBLOCK)
    succeeds("predict", "model", "new.csv", "--out", "pipe")
    with open(reader) as pipe:
        assert len(pipe.readlines()) == 1 + len(NEW)
    assert Path("pipe").is_fifo()


def test_a_category_called_na_and_a_boolean_in_a_formula_mean_what_they_meant_in_training():
    table = pd.DataFrame({"region": ["NA", "EU", None] * 30, "vip": [True, False] * 45})
    costs = {"legit": {"fraud": "1 + 9 * vip"}, "fraud": {"legit": 5}}
    fitted = light("min-risk-logistic", costs, drop="vip").fit(table, ["fraud", "legit", "legit"] * 30)
    save(fitted, "model")
    table.to_csv("new.csv", index=False)
    np.testing.assert_allclose(predicted().expected_cost, fitted.expected_costs(table).min(axis=1))


def test_a_line_of_separators_is_a_row_but_blank_lines_and_the_end_are_not():
    save(light("constant", COSTS).fit(NEW[["risk", "age"]], payments(90)[1]), "model")
    Path("new.csv").write_text("id,risk,age\n1,0.5,30\n,,\n\n3,0.5,30\n,,\n")
    assert predicted("--keep", "id").id.fillna("none").tolist() == ["1", "none", "3"]


def kept_cells(path, *names):
    succeeds("predict", "model", path, "--keep", ",".join(names), "--out", "answers.csv", "--raw")
    with open("answers.csv", newline="", encoding="utf-8") as file:
        return [row[: len(names)] for row in csv.reader(file)][1:]


def test_kept_text_is_copied_exactly_even_if_the_model_reads_it(model):
    ids = ["007", "NA", "1.0", "1e3", " padded ", ' "a", b', "two\nlines", "", "+49 170", "01/02/24", "9" * 20]
    NEW.head(len(ids)).assign(id=ids, risk="1.50").to_csv("new.csv", index=False)
    assert kept_cells("new.csv", "id", "risk") == [[text, "1.50"] for text in ids]
    assert "apostrophe in front, in 'id': \"'+49 170\"" in succeeds("predict", "model", "new.csv", "--keep", "id").err


def test_kept_values_of_stored_types_are_copied_exactly_whatever_the_chunks(model, monkeypatch):
    stored = {
        "id": pd.array([2**62 + 1, None, 3], "Int64"),
        "at": pd.to_datetime(["2024-01-31 00:00", "2024-01-31 09:30", None]),
        "price": [Decimal("1.10"), None, Decimal("2.00")],
        "note": ["a\rb", None, " c"],
    }
    NEW.head(3).assign(**stored).to_parquet("new.parquet")
    expected = [
        [str(2**62 + 1), "2024-01-31", "1.10", "a\rb"],
        ["", "2024-01-31 09:30:00", "", ""],
        ["3", "", "2.00", " c"],
    ]
    assert kept_cells("new.parquet", *stored) == expected
    monkeypatch.setattr(chunks, "CHUNK_CELLS", 1)
    assert kept_cells("new.parquet", *stored) == expected


def test_unfamiliar_values_are_warned_of_by_the_command_and_in_python(model):
    familiar = payments()[0].assign(amount=500)
    familiar.to_csv("new.csv", index=False)
    assert "Warning" not in succeeds("predict", "model", "new.csv").err

    recoded = familiar.assign(channel=familiar.channel.str[0], risk=np.nan)
    recoded.to_csv("new.csv", index=False)
    with pytest.warns(MisclassWarning) as caught:
        model.decide(recoded)

    sentences = [str(warning.message) for warning in caught]
    assert [sentence.split("'")[1] for sentence in sentences] == ["risk", "channel"]
    assert succeeds("predict", "model", "new.csv").err.splitlines()[:2] == [f"Warning: {text}" for text in sentences]


def test_expected_costs_that_are_not_calibrated_say_so():
    NEW.to_csv("new.csv", index=False)
    save(light("min-risk-logistic", COSTS, calibration=None).fit(*payments()), "model")
    assert "expected_cost is not calibrated" in succeeds("predict", "model", "new.csv").err

    trained_on_costs = light("rescale", COSTS).fit(*payments())
    save(trained_on_costs, "model")
    assert "not calibrated" in succeeds("predict", "model", "new.csv").err
    with pytest.warns(MisclassWarning, match="not calibrated"):
        trained_on_costs.decide(NEW.head(1))


def test_more_per_row_costs_than_can_be_held_are_worked_out_in_slices(model, monkeypatch):
    expected = model.decide(NEW)
    monkeypatch.setattr(size_limits, "CELLS", 4 * 20)
    monkeypatch.setattr(matrix, "_COSTS_AT_ONCE", 4 * 20)
    monkeypatch.setattr(stream, "_FIGURES_AT_ONCE", 4 * 50)

    pd.testing.assert_frame_equal(predicted(), expected, check_dtype=False, atol=1e-6)
    assert list(model.predict(NEW)) == list(expected.prediction)
    np.testing.assert_allclose(model.expected_costs(NEW), expected[["cost_fraud", "cost_legit"]])


def test_a_kept_whole_number_of_a_format_that_has_only_floats_gains_no_point():
    save(light("constant", COSTS).fit(NEW[["risk"]], payments(90)[1]), "model")
    Path("new.arff").write_text("@relation r\n@attribute id numeric\n@attribute risk numeric\n@data\n7,1\n2.5,1\n")
    assert kept_cells("new.arff", "id") == [["7"], ["2.5"]]


@pytest.mark.parametrize("chunk_cells", [1, 1000])
def test_a_row_of_totals_keeps_its_place_but_gets_no_action_and_uses_no_limit(model, monkeypatch, chunk_cells):
    monkeypatch.setattr(chunks, "CHUNK_CELLS", chunk_cells)
    rows = NEW.head(20).assign(id=[f"K{row}" for row in range(20)])
    rows.to_csv("new.csv", index=False)
    expected = predicted("--keep", "id", "--limit", "fraud=2")
    total = pd.DataFrame({"id": ["Subtotal"], "amount": [rows.amount[:10].sum()]})
    pd.concat([rows[:10], total, rows[10:]]).to_csv("new.csv", index=False)

    table = predicted("--keep", "id", "--limit", "fraud=2")

    assert table.loc[10].dropna().to_dict() == {"id": "Subtotal"}
    pd.testing.assert_frame_equal(table.drop(10).reset_index(drop=True), expected)


@pytest.fixture
def guarded_output():
    """Write what `predict` makes of the labels +ve and -ve, and of a column that is named like a formula."""
    X, y = payments()
    table = X[["risk"]].rename(columns={"risk": "-risk"}).assign(y=y.map({"fraud": "+ve", "legit": "-ve"}))
    save(light("min-risk-logistic", effort="low").fit(table[["-risk"]], table.y), "model")
    table.to_csv("new.csv", index=False)
    Path("costs.csv").write_text("actual,+ve,-ve\n+ve,0,1\n-ve,1,0\n")
    return succeeds("predict", "model", "new.csv", "--keep=-risk,y", "--out", "p.csv").err


def test_the_guard_says_which_columns_it_changed(guarded_output):
    assert Path("p.csv").read_text().startswith("'-risk,y,prediction")
    assert "apostrophe in front, in '-risk', 'y', 'prediction'" in guarded_output
    assert "--raw" in guarded_output


@pytest.mark.usefixtures("guarded_output")
def test_evaluate_reads_guarded_labels_actions_and_names_back():
    roles = ["--target", "y", "--baseline", "prediction"]
    succeeds("predict", "model", "new.csv", "--keep=-risk,y", "--out", "raw.csv", "--raw")
    summaries = []
    for name in ("p", "raw"):
        succeeds("evaluate", "model", f"{name}.csv", *roles, "--out", name)
        summaries.append(json.loads(Path(name, "summary.json").read_text()) | {"notes": None})
    assert summaries[0] == summaries[1]


@pytest.mark.usefixtures("guarded_output")
def test_compare_learns_guarded_labels_without_their_apostrophes():
    pd.read_csv("p.csv").iloc[:, :3].to_csv("p.csv", index=False)
    roles = ["--target", "y", "--baseline", "prediction", "--costs", "costs.csv", "--out", "out"]
    quickly = ["--methods", "constant", "--effort", "low", "--folds", 2, "--repeats", 1, "--jobs", 1, "--no-track"]
    succeeds("compare", "p.csv", *roles, *quickly)
    assert list(load("out").classes_) == ["+ve", "-ve"]
