"""What stands around a cost matrix: headings that say which way round it is, and totals."""

import gzip
import os
from pathlib import Path

import openpyxl
import pandas as pd
import pytest

from misclass import CostMatrix, MisclassError

EXPECTED = CostMatrix({"good": {"bad": 1}, "bad": {"good": 5}})
TURNED = {
    "above the columns": ",Actual,\n,good,bad\ngood,0,5\nbad,1,0\n",
    "a short line": ",True class\n,good,bad\ngood,0,5\nbad,1,0\n",
    "above each column": ",Reference,Reference\n,good,bad\ngood,0,5\nbad,1,0\n",
    "under a title": "Costs 2024\n\n,Ground truth,\nPrediction,good,bad\ngood,0,5\nbad,1,0\n",
    "beside a title": "Costs,Actual,\n,good,bad\ngood,0,5\nbad,1,0\n",
    "on both sides": ",,Actual,\n,,good,bad\nPredicted,good,0,5\n,bad,1,0\n",
    "beside each row": ",,good,bad\nPredicted,good,0,5\nPredicted,bad,1,0\n",
    "beside the last row": ",,good,bad\n,good,,5\nDecision,bad,1,\n",
    "as pandas prints it": "Actual,good,bad\nPredicted,,\ngood,0,5\nbad,1,0\n",
    "in a sentence": "Columns are the actual class\n,good,bad\ngood,0,5\nbad,1,0\n",
    "in the corner": "Actual (columns),good,bad\ngood,0,5\nbad,1,0\n",
    "by arrows": "Predicted ↓ Actual →,good,bad\ngood,0,5\nbad,1,0\n",
    "in a footnote": ",good,bad\ngood,0,5\nbad,1,0\nRows: predicted\n",
}
UPRIGHT = {
    "above the columns": ",Predicted,\n,good,bad\ngood,0,1\nbad,5,0\n",
    "with a corner": ",Predicted label,\nTrue label,good,bad\ngood,0,1\nbad,5,0\n",
    "on both sides": ",,Predicted,\n,,good,bad\nActual,good,0,1\n,bad,5,0\n",
    "as pandas prints it": "Predicted,good,bad\nActual,,\ngood,0,1\nbad,5,0\n",
}


def read(content, name="c.csv"):
    if name.endswith("xlsx"):
        workbook = openpyxl.Workbook()
        for line in content.splitlines():
            workbook.active.append([int(cell) if cell.isdigit() else cell or None for cell in line.split(",")])
        workbook.save(name)
    else:
        Path(name).write_bytes(gzip.compress(content.encode()) if name.endswith("gz") else content.encode())
    return CostMatrix.read(name)


@pytest.mark.parametrize("name", ["c.csv", "c.xlsx"])
@pytest.mark.parametrize("layout", TURNED)
def test_a_heading_can_put_the_actual_classes_in_the_columns(layout, name):
    costs = read(TURNED[layout], name)
    assert costs == EXPECTED
    assert "the columns are the actual classes" in " ".join(costs.notes)


@pytest.mark.parametrize("name", ["c.csv", "c.xlsx"])
@pytest.mark.parametrize("layout", UPRIGHT)
def test_a_heading_can_confirm_that_they_are_in_the_rows(layout, name):
    costs = read(UPRIGHT[layout], name)
    assert costs == EXPECTED
    assert "the rows are the actual classes" in " ".join(costs.notes)


def test_a_heading_beside_the_middle_of_three_rows_with_equal_costs():
    costs = read(",,Predicted,,\n,,a,b,c\n,a,0,1,1\nActual,b,2,0,2\n,c,3,3,0\n")
    assert costs.to_array(["a", "b", "c"]).tolist() == [[[0, 1, 1], [2, 0, 2], [3, 3, 0]]]


def test_a_packed_file_keeps_its_heading():
    assert read(TURNED["a short line"], "c.csv.gz") == EXPECTED


def test_a_pipe_keeps_its_heading():
    reading_end, writing_end = os.pipe()
    os.write(writing_end, TURNED["a short line"].encode())
    os.close(writing_end)
    with os.fdopen(reading_end):
        assert CostMatrix.read(f"/dev/fd/{reading_end}") == EXPECTED


def test_a_word_at_the_left_edge_heads_the_columns_with_a_warning():
    costs = read("Actual\n,good,bad\ngood,0,5\nbad,1,0\n")
    assert costs == EXPECTED
    assert "move it into the corner" in costs.warnings[0]


def test_headings_that_contradict_each_other_are_refused():
    with pytest.raises(MisclassError, match="the rows and the columns are both the same"):
        read(",Actual,\nactual,good,bad\ngood,0,5\nbad,1,0\n")


def test_classes_called_true_and_false_are_no_headings():
    assert read(",true,false\ntrue,0,1\nfalse,5,0\n").to_array([True, False]).tolist() == [[[0, 1], [5, 0]]]


def test_a_dataframes_columns_may_be_named_as_the_actual_classes():
    frame = pd.DataFrame([[0, 5], [1, 0]], ["good", "bad"], pd.Index(["good", "bad"], name="Actual"))
    assert CostMatrix(frame) == EXPECTED


@pytest.mark.parametrize(
    "content",
    [
        "actual,good,bad,Total\ngood,0,1,1\nbad,5,0,5\nTotal,5,1,6\n",
        "actual,good,bad,Sum\ngood,0,1,1\nbad,5,0,5\n",
        "actual,good,bad\ngood,,1\nbad,5,\nGrand total,5,1\n",
        "actual,good,bad,All\ngood,0,1,1\nbad,5,0,5\nAll,5,1,6\n",
    ],
)
def test_totals_are_no_class_and_no_action(content):
    costs = read(content)
    assert costs == EXPECTED
    assert "Totals are skipped" in " ".join(costs.notes)


def test_a_class_may_be_called_total():
    costs = read("actual,none,partial,total\nnone,0,1,2\npartial,3,0,1\ntotal,9,4,0\n")
    assert costs.classes == costs.actions == ["none", "partial", "total"]
