import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from misclass import MisclassError, MisclassWarning, study
from tests.helpers import payments, three_classes, write_problem
from tests.papers.helpers import run_study_command

SMALL = {"repeats": 1, "folds": 3, "jobs": 1}


def test_a_table_in_memory_scores_as_its_file_does_and_nothing_is_written():
    X, y = payments(60)
    result = study("networks", {"table": (X, y), "hepatitis": None}, ["bp", "smote"], curve_points=0, seed=3, **SMALL)
    assert os.listdir() == []
    assert result.report is None
    assert result.tracked.run_ids == {}

    X.assign(label=y).to_parquet("table.parquet")
    options = ["--methods", "bp,smote", "--repeats", 1, "--folds", 3, "--curve-points", 0, "--seed", 3]
    command = run_study_command("networks", "out", "--datasets", "table.parquet:label,hepatitis", *options)

    pd.testing.assert_frame_equal(result.scores, command.scores)
    pd.testing.assert_frame_equal(result.tables["two_class_c_cost"], command.table("two_class_c_cost"))
    assert command.printed.startswith(repr(result))


@pytest.mark.parametrize("labels", [(False, True), (7, 2), (1.0, 0.0)])
def test_labels_need_not_be_text(labels):
    X, y = payments(60)
    common, rare = labels
    renamed = np.where(y == "fraud", rare, common)

    def scores(y):
        return study("boosting", {"mine": (X, y)}, "adac2", negative_costs=[0.3], rounds=3, **SMALL).scores

    assert list(scores(renamed).tpr) == list(scores(y).tpr)


def test_arrays_with_numbered_classes_go_through_the_network_study_into_out():
    X, y = three_classes(60)
    numbers, _ = pd.factorize(y)
    datasets = {"2024": (X, numbers), "NA": (X, numbers == 0)}

    result = study("networks", datasets, ["bp", "threshold-moving"], curve_points=1, epochs=5, out="out", **SMALL)

    assert list(result.tables["datasets"].dataset) == ["2024", "NA"]
    assert result.report == Path("out/report.html")
    assert "epochs: 5" in result.report.read_text()


def test_a_doubt_is_a_warning_in_pythons_words_at_the_callers_line():
    X, y = write_problem(rows=60)
    datasets = {"mine": (X.assign(row_id=range(60)), y)}
    with pytest.warns(MisclassWarning, match="mine: Column 'row_id' .* drop=") as caught:
        study("boosting", datasets, "adac2", negative_costs=[1], rounds=1, **SMALL)
    assert caught.pop(MisclassWarning).filename == __file__


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"name": "network"}, "did you mean 'networks'"),
        ({"epoch": 3}, "did you mean 'epochs'"),
        ({"profile": "fast"}, "profile is 'fast'"),
        ({"datasets": {}}, "datasets is"),
        ({"datasets": {"mine": None}}, "Unknown data set: 'mine'"),
        ({"datasets": {"german": payments()}}, "clashes with that of a built-in data set"),
        ({"datasets": {" ": payments()}}, "not blank"),
        ({"datasets": {"mine": pd.DataFrame({"x": [1, 2]})}}, r"'mine' must be a pair \(X, y\)"),
        ({"datasets": [payments()]}, "Give your own in a dict"),
        ({"datasets": {"mine": ([[1], [2]], ["a"])}}, "Cannot use the data set 'mine'. y needs one label for each"),
        ({"datasets": {"mine": ([[1], [2]], ["a", None])}}, "y contains NaN"),
        ({"datasets": {"mine": ([[1], [2]], [0.5, 1.5])}}, "y is continuous"),
    ],
)
def test_bad_arguments_get_one_error_and_leave_nothing(arguments, message):
    with pytest.raises(MisclassError, match=message):
        study(**{"name": "networks", "out": "out"} | arguments)
    assert os.listdir() == []
