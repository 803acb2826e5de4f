import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from misclass import MisclassError
from misclass.papers.data import Prepared, prepare
from tests.helpers import payments, refusal, succeeds, three_classes, write_problem
from tests.papers.helpers import request_for, run_study_command, stored_results

SMALL = ["--methods", "bp", "--repeats", 1, "--folds", 3, "--curve-points", 0]


def prepared_from(*datasets, **settings):
    return prepare(request_for("networks", datasets=list(datasets), folds=3, **settings))


def write_labels(labels, path="mine.csv"):
    values = np.random.default_rng(0).normal(size=len(labels)).round(4)
    pd.DataFrame({"x": values, "y": list(labels)}).to_csv(path, index=False)


def test_files_of_two_and_of_many_classes_stand_beside_a_public_set():
    write_problem(rows=90)
    X, y = three_classes(60)
    pd.DataFrame(X, columns=["u", "v", "w"]).assign(kind=y).to_parquet("clouds.parquet")

    study = run_study_command("networks", "out", "--datasets", "table.csv:label,hepatitis,clouds.parquet:kind", *SMALL)

    rows_tested = study.scores.groupby(["dataset", "setting"], sort=False).rows.sum()
    assert list(rows_tested.items()) == [
        (("table", "c"), 90),
        (("hepatitis", "c"), 155),
        *((("clouds", cost_type), 60) for cost_type in "abc"),
    ]
    assert list(study.table("datasets").group) == ["two-class", "two-class", "multi-class"]


def test_an_edit_to_a_file_recomputes_its_results_and_no_others():
    options = ["--datasets", "table.csv:label,hepatitis", *SMALL]
    write_problem(rows=60)
    run_study_command("networks", "out", *options)
    before = stored_results("out")

    Path("table.csv").write_bytes(Path("table.csv").read_bytes().replace(b"\n", b"\r\n"))
    run_study_command("networks", "out", *options)
    assert stored_results("out") == before

    write_problem(rows=60, seed=1)
    run_study_command("networks", "out", *options)
    after = stored_results("out")
    assert after["hepatitis", "bp"] == before["hepatitis", "bp"]
    assert after["table", "bp"] != before["table", "bp"]


def test_a_file_gets_the_notes_and_warnings_of_compare():
    X, y = write_problem(rows=60)
    table = X.assign(row_id=range(60), nothing=None, label=y.mask(y.index < 4, "n/a"))
    table.to_csv("table.csv", sep=";", decimal=",", index=False)

    told = run_study_command("networks", "out", "--datasets", "table.csv:Label", *SMALL).messages
    options = ["--target", "Label", "--costs", "costs.csv", "--methods", "constant", "--folds", 2, "--repeats", 1]
    told_by_compare = succeeds("compare", "table.csv", *options, "--out", "c", "--jobs", 1, "--no-track").err

    for start in ["Read 60 rows", "Numbers are", "Rows left out", "Numeric columns", "Date columns", "Dropped because"]:
        [line] = [line for line in told_by_compare.splitlines() if line.startswith(start)]
        assert line in told
    assert "Rows left out because they have no 'label': 4." in told
    assert "Warning: table: Column 'row_id' looks like an identifier. Leave it out with --drop." in told


def test_the_options_that_a_doubt_asks_for_settle_it():
    rows = [f"1.{500 + row};0{1 + row % 9}/02/2024;{'ab'[row % 3 == 0]}" for row in range(12)]
    Path("mine.csv").write_text("\n".join(["amount;day;y", *rows]))

    with pytest.raises(MisclassError, match="decimal="):
        prepared_from("mine.csv:y", dates="day-first")
    with pytest.raises(MisclassError, match="dates="):
        prepared_from("mine.csv:y", decimal=",")

    [dataset] = prepared_from("mine.csv:y", decimal=",", dates="day-first").datasets
    assert dataset.data.X.iloc[0].tolist() == [1500, pd.Timestamp("2024-02-01")]
    [dataset] = prepared_from("mine.csv:y", decimal=".", drop="day").datasets
    assert dataset.data.X.iloc[0].tolist() == [1.5]


def test_each_table_takes_the_dropped_columns_and_the_positive_class_that_it_has():
    X, _ = write_problem(rows=60)
    write_labels("aab" * 5)

    table, mine = prepared_from("table.csv:label", "mine.csv:y", drop="Day,age", positive="LEGIT,a").datasets

    assert list(table.data.X) == list(X.drop(columns=["day", "age"]))
    assert (table.positive, mine.positive) == ("legit", "a")


def test_each_table_takes_the_types_of_the_columns_that_it_has():
    write_problem(rows=60)
    write_labels("aab" * 5)

    table, mine = prepared_from("table.csv:label", "mine.csv:y", types="Amount=categorical").datasets

    assert table.data.schema.types["amount"] == "categorical"
    assert mine.data.schema.types == {"x": "numeric"}
    with pytest.raises(MisclassError, match=r"column 'amont'.*to give a type"):
        prepared_from("table.csv:label", types="amont=date")


@pytest.mark.parametrize(("labels", "positive"), [("aab", "b"), ("bba", "a"), ("ab", "b"), ("ba", "a")])
def test_the_positive_class_never_comes_from_sort_order_and_a_tie_is_said(labels, positive):
    write_labels(labels * 6)
    prepared = prepared_from("mine.csv:y")

    assert prepared.datasets[0].positive == positive
    is_tie = len(labels) == 2
    assert any("Choose with positive=" in warning for warning in prepared.warnings) == is_tie


@pytest.mark.parametrize("twins", [("bad", "Bad"), ("1", "1.0")])
def test_a_class_that_is_spelled_in_two_ways_is_refused(twins):
    write_labels(["good", *twins] * 6)
    with pytest.raises(MisclassError, match=r"mine\.csv\. The data spells one class in several ways"):
        prepared_from("mine.csv:y")


def test_the_stages_hand_a_users_table_on_unchanged():
    X, y = payments(60)
    X.assign(**{"class": X.risk, "class_": X.channel, "label": y}).to_csv("50% of it.v2.csv", index=False)
    prepared = prepared_from("hepatitis", "50% of it.v2.csv:label", positive="legit")

    prepared.write(Path("data"))

    for written, read in zip(prepared.datasets, Prepared.read(Path("data")).datasets, strict=True):
        pd.testing.assert_frame_equal(read.data.X, written.data.X)
        assert (read.name, read.data.key, read.positive) == (written.name, written.data.key, written.positive)
    assert {"class", "class_"} <= set(prepared.datasets[1].data.X)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["absent.csv:y"], "Cannot read absent.csv"),
        (["mine.csv:why"], "no column 'why'"),
        (["mine.csv"], "For a file of your own, write FILE:TARGET"),
        (["german.csv:y"], "'german' clashes with that of a built-in data set"),
        (["mine.csv:y,old/mine.xlsx:y"], "more than one of your data sets has it"),
        (["mine.csv:x"], "Cannot use the data set 'mine'. Fewer than two of its classes have more than one row"),
        (["mine.csv:y", "--folds", 20], "30 rows are too few for 20 folds"),
        (["mine.csv:y", "--drop", "z"], "None of your own tables has a column 'z'"),
        (["mine.csv:y", "--drop", "x"], "Keep a column to learn from"),
        (["mine.csv:y", "--positive", "c"], "None of your own two-class tables has the positive class 'c'"),
        (["mine.csv:y", "--positive", "a,b"], "Name one of them"),
        (["hepatitis", "--positive", "live"], "None of your own two-class tables"),
    ],
)
def test_a_bad_table_gets_one_error_and_leaves_nothing(options, message):
    write_labels("aab" * 10)
    assert message in refusal("study", "networks", "--datasets", *options, "--out", "out")
    assert os.listdir() == ["mine.csv"]


@pytest.mark.parametrize("study", ["networks", "boosting"])
def test_a_class_with_fewer_rows_than_folds_is_warned_of_and_the_report_is_written(study):
    write_labels("a" * 28 + "bb")
    options = ["--datasets", "mine.csv:y", "--methods", "bp,adac2", "--repeats", 2, "--folds", 4]

    finished = run_study_command(study, "out", *options)

    assert "fewer than 4 rows of 'b', so some test folds have none" in finished.messages
    assert "nan" not in finished.printed.lower()
