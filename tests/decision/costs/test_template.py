import re
from pathlib import Path

import pandas as pd
import pytest

from misclass import CostMatrix, MisclassError
from misclass._utils import size_limits
from misclass.decision.costs.template import make_template, read_labels, write_template
from misclass.io.formats import chunks
from misclass.io.formats.source import Layout
from tests.helpers import cli

LABELS = pd.Series(["bad", "good", "good", "Good", "?", ""], name="y", dtype="str")


def test_the_command_writes_a_row_for_each_class():
    Path("d.csv").write_text("when;Outcome\n01/02/2024;bad\n02/03/2024;good\n03/04/2024;good\n;Open\n")
    assert cli("costs", "d.csv", "--target", "outcome", "--unknown", "open", "--out", "c.csv").code == 0
    assert Path("c.csv").read_text() == "actual,good,bad\ngood,0,\nbad,,0\n"


def test_labels_are_counted_over_all_the_chunks_of_a_table_that_is_too_long_to_hold(monkeypatch):
    monkeypatch.setattr(chunks, "CHUNK_CELLS", 4)
    monkeypatch.setattr(size_limits, "ROWS", 3)
    Path("d.csv").write_text("x,y\n1,bad\n2,bad\n3,good\n4, good\n5,NA\n6,good\n7,Bad\n8,odd\n")
    assert read_labels(Path("d.csv"), "Y", Layout()).tolist() == ["good", "bad", "Bad", "odd"]


def test_an_id_is_refused_as_the_target():
    pd.DataFrame({"id": range(300), "y": "good"}).to_parquet("d.parquet")
    with pytest.raises(MisclassError, match="Too many classes"):
        read_labels(Path("d.parquet"), "id", Layout())


def test_missing_labels_and_other_spellings_are_no_classes():
    assert make_template(LABELS, ["go", "stop"]) == {name: {"go": None, "stop": None} for name in ("good", "bad")}


@pytest.mark.parametrize("name", ["c.csv", "c.yaml", "c.json"])
@pytest.mark.parametrize(("actions", "answer"), [([], "good"), (["go", "stop"], "stop")])
def test_an_unfilled_template_is_refused_with_its_empty_cells(name, actions, answer):
    write_template(make_template(LABELS, actions), Path(name))
    with pytest.raises(MisclassError, match=f"answering '{answer}' when it is 'bad' has no cost"):
        CostMatrix.read(name)


def test_a_row_that_was_left_empty_is_no_footnote():
    Path("c.csv").write_text("actual,go,stop\ngood,0,1\nbad,,\n")
    with pytest.raises(MisclassError, match="answering 'go' when it is 'bad' has no cost"):
        CostMatrix.read("c.csv")


def test_labels_that_a_spreadsheet_would_run_are_guarded_and_read_back():
    labels = ["=1+1", "@home", "-x", "zły, 'tak'"]
    write_template(make_template(pd.Series(labels, dtype="str")), Path("c.csv"))
    template = Path("c.csv").read_text()
    Path("c.csv").write_text(re.sub(r",(?=[,\n])", ",7", template))

    assert not re.search(r"(?m)(^|,)[=@-]", template)
    assert CostMatrix.read("c.csv").classes == labels


def test_a_file_that_exists_is_left_as_it_is():
    Path("c.csv").write_text("mine")
    with pytest.raises(MisclassError, match="exists already"):
        write_template(make_template(LABELS), Path("c.csv"))
    assert Path("c.csv").read_text() == "mine"


@pytest.mark.parametrize(
    ("actions", "message"), [(["go"], "at least two"), (["go", "Go"], "once"), (["good", "ask"], "all of the classes")]
)
def test_actions_that_make_no_matrix_are_refused(actions, message):
    with pytest.raises(MisclassError, match=message):
        make_template(LABELS, actions)
