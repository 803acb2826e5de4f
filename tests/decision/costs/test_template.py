import re
from pathlib import Path

import pandas as pd
import pytest

from misclass import CostMatrix, MisclassError
from misclass.decision.costs.template import make_template, write_template
from tests.helpers import cli

LABELS = pd.Series(["bad", "good", "good", "Good", "?", ""], name="y", dtype="str")


def test_the_command_writes_a_row_for_each_class():
    Path("d.csv").write_text("when;Outcome\n01/02/2024;bad\n02/03/2024;good\n03/04/2024;good\n;Open\n")
    assert cli("costs", "d.csv", "--target", "outcome", "--unknown", "open", "--out", "c.csv").code == 0
    assert Path("c.csv").read_text() == "actual,good,bad\ngood,0,\nbad,,0\n"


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
