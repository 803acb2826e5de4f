import numpy as np
import pandas as pd
import pytest

from misclass import MisclassError, compare, evaluate, load, save
from misclass.data.dataset import Dataset
from misclass.data.identifiers import as_ids, hash_ids
from misclass.workflows.evaluate.known_rows import find_known_rows, find_later_rows
from tests.helpers import COSTS, ROOT, light, payments, succeeds, write_problem

ALL, LABELS = payments(600)
X, y = ALL[:60], LABELS[:60]
NUMBERS = np.arange(600)
QUICK = {"methods": "constant", "folds": 2, "repeats": 1, "jobs": 1}
WITH_ROLES = ALL.assign(key=NUMBERS + 1000, month=NUMBERS // 50)


def known_by_id(model, ids):
    rows = ALL[-len(ids) :]
    return find_known_rows(model, Dataset("later", rows, LABELS[rows.index], ids=as_ids(pd.Series(ids)))).is_known


@pytest.fixture(scope="module")
def with_roles():
    return compare(WITH_ROLES[:300], LABELS[:300], COSTS, ids="key", time="month", **QUICK).model


def test_the_saved_model_knows_the_ids_of_its_file_as_written_and_does_not_learn_from_them():
    write_problem(rows=60)
    ids = ["007", "8.0", str(2**62 + 1), *range(100, 157)]
    X.assign(Loan=ids, label=y).to_csv("table.csv", index=False)
    inputs = ["table.csv", "--target", "label", "--costs", "costs.csv", "--id", "loan"]
    succeeds("compare", *inputs, "--methods", "constant", "--repeats", 1, "--jobs", 1, "--no-track", "--out", "out")

    model = load("out")
    assert known_by_id(model, ["007", 8, 2**62 + 1, 100.0]).all()
    assert not known_by_id(model, ["7", 2**62, 157]).any()
    assert "Loan" not in [column.name for column in model.encoder_.used]


def test_the_model_knows_only_rows_that_had_weight_and_forgets_their_ids_when_it_is_refitted():
    day = np.arange(60)
    model = compare(X, y, COSTS, ids=day + 1, time=day, sample_weight=1.0 * (day < 58), **QUICK).model
    assert known_by_id(model, [58, 59]).tolist() == [True, False]
    assert find_later_rows(model, Dataset("later", X[:2], y[:2], time=np.array([57.0, 58.0]))).tolist() == [False, True]
    assert not known_by_id(model.fit(X, y), [58]).any()


def test_a_released_model_knows_no_rows():
    assert not find_known_rows(load(ROOT / "tests/samples/v1/model"), Dataset("later", X, y)).is_sure


def test_the_stored_hash_is_blake2b_of_the_text():
    assert hash_ids([7]).tobytes().hex() == "e75017cace788f82"  # printf 7 | b2sum -l 64


@pytest.mark.parametrize("as_file", [False, True])
def test_the_comparisons_ids_and_times_are_used_unasked(with_roles, as_file):
    edited = WITH_ROLES.assign(risk=ALL.risk + 0.001, label=LABELS)
    edited.to_csv("edited.csv", index=False)
    summary = evaluate(with_roles, "edited.csv" if as_file else edited, "label").summary
    assert summary["rows"] == 300
    assert [period["period"] for period in summary["periods"]] == ["6", "7", "8", "9", "10", "11"]


def test_remembered_dates_are_read_in_the_files_own_notation():
    model = compare(ALL[:300], LABELS[:300], COSTS, time="day", **QUICK).model
    ALL[300:].to_csv("later.csv", index=False, date_format="%d/%m/%Y")
    from_file, from_frame = (evaluate(model, table).summary["periods"] for table in ("later.csv", ALL[300:]))
    assert from_file == from_frame != []


def test_the_comparisons_groups_are_used_unasked():
    table = ALL.assign(customer=NUMBERS // 20).assign(customer=lambda rows: rows.customer * 2 + (LABELS == "fraud"))
    model = compare(table[:300], LABELS[:300], COSTS, groups="customer", **QUICK).model
    unasked, asked = (evaluate(model, table[300:], LABELS[300:], groups=groups) for groups in (None, "customer"))
    as_rows = evaluate(model, ALL[300:], LABELS[300:])
    assert unasked.summary["interval"] == asked.summary["interval"] != as_rows.summary["interval"]


def test_a_remembered_column_with_gaps_is_passed_over_with_a_note(with_roles):
    summary = evaluate(with_roles, WITH_ROLES.assign(key=WITH_ROLES.key.mask(NUMBERS == 400)), LABELS).summary
    assert summary["rows"] == 300
    assert "'key' is missing in 1 row" in summary["notes"][0]


def test_a_copy_of_a_training_row_is_known_under_a_new_id(with_roles):
    renumbered = pd.concat([WITH_ROLES, WITH_ROLES[:5].assign(key=range(5))])
    assert evaluate(with_roles, renumbered, pd.concat([LABELS, LABELS[:5]])).summary["rows"] == 300


def test_times_tell_where_rows_vary_too_little():
    table = WITH_ROLES[["tier", "abroad", "month"]]
    model = compare(table[:300], LABELS[:300], COSTS, time="month", **QUICK).model
    assert evaluate(model, table[100:], LABELS[100:]).summary["rows"] == 300


def test_training_rows_alone_give_no_verdict_and_are_refused_if_ids_were_asked_for(with_roles):
    evaluation = evaluate(with_roles, WITH_ROLES[:300], LABELS[:300])
    assert evaluation.verdict == "unknown"
    assert "trained on every row" in evaluation.summary["reasons"][0]
    with pytest.raises(MisclassError, match="trained on every row"):
        evaluate(with_roles, WITH_ROLES[:300], ids="key")


@pytest.mark.parametrize("file", ["rows.csv", "spreadsheet.csv", "rows.parquet", "rows.xlsx"])
def test_a_plain_fit_knows_some_of_its_rows_in_any_order_and_format(file):
    table = ALL.assign(risk=ALL.risk / 3)
    save(light("constant", COSTS).fit(table, LABELS), "model")
    rows = table.assign(label=LABELS, added=1).sample(200, random_state=0).iloc[:, ::-1]
    rows.to_csv("rows.csv", index=False)
    rows.to_csv("spreadsheet.csv", index=False, sep=";", decimal=",", date_format="%d.%m.%Y")
    rows.astype({"risk": np.float32}).to_parquet("rows.parquet")
    rows.to_excel("rows.xlsx", index=False)
    assert "trained on every row" in evaluate("model", file, "label").summary["reasons"][0]


def test_a_model_without_fingerprints_knows_its_table_by_the_histograms_and_warns_of_others():
    model = light("min-risk-logistic", COSTS).fit(ALL, LABELS)
    model.fingerprints_ = None
    evaluation = evaluate(model, ALL[::-1], LABELS[::-1])
    assert evaluation.verdict == "unknown"
    assert "trained on every row" in repr(evaluation)
    assert "cannot tell which rows are new" in evaluate(model, ALL[:400], LABELS[:400]).summary["warnings"][0]
