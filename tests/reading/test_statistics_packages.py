from pathlib import Path

import numpy as np
import pandas as pd
import pyreadstat
import pytest

from misclass import MisclassError, size_limits
from misclass.reading.tables import read_table

SURVEY = pd.DataFrame({"label": [1.0, 2.0, 3.0], "age": [30.0, 99.0, 41.0]})
LABELS = {"label": {1: "good", 2: "bad"}}


@pytest.mark.parametrize("write", [pyreadstat.write_dta, pyreadstat.write_sav])
def test_a_value_is_read_as_its_label_if_it_has_one(write):
    write(SURVEY, "survey", variable_value_labels=LABELS)
    table = read_table(Path("survey"), ["label"])
    assert table.frame["label"].tolist() == ["good", "bad", "3"]
    assert "Values are read as their labels in 'label'." in table.notes


def test_a_value_that_is_declared_missing_is_missing():
    pyreadstat.write_sav(SURVEY, "survey", missing_ranges={"age": [99]})
    np.testing.assert_array_equal(read_table(Path("survey")).frame["age"], [30, np.nan, 41])


def test_too_many_rows_are_refused(monkeypatch):
    monkeypatch.setattr(size_limits, "ROWS", 2)
    pyreadstat.write_sav(SURVEY, "survey")
    with pytest.raises(MisclassError, match="Too many rows"):
        read_table(Path("survey"))
