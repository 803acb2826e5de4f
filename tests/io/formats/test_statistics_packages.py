from pathlib import Path

import numpy as np
import pandas as pd
import pyreadstat
import pytest

from misclass import MisclassError
from misclass._utils import size_limits
from misclass.io.tables import read_table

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


@pytest.mark.parametrize(
    ("write", "shown_as"),
    [(pyreadstat.write_sav, "TIME8"), (pyreadstat.write_sav, "DTIME11"), (pyreadstat.write_xport, "TIME8.")],
)
def test_a_duration_does_not_wrap_at_a_day(write, shown_as):
    hours = np.array([61, 0.5, np.nan, -2])
    write(pd.DataFrame({"wait": 3600 * hours, "n": 1.0}), "survey", variable_format={"wait": shown_as})
    np.testing.assert_allclose(24 * read_table(Path("survey")).frame["wait"], hours)


@pytest.mark.parametrize(
    ("shown_as", "count", "day"),
    [("%tm", 771, "2024-04-01"), ("%tq", 257, "2024-04-01"), ("%th", -1, "1959-07-01"), ("%tw", 53, "1961-01-08")],
)
def test_statas_periods_are_their_first_days(shown_as, count, day):
    pyreadstat.write_dta(pd.DataFrame({"period": [count, np.nan]}), "survey", variable_format={"period": shown_as})
    assert read_table(Path("survey")).frame["period"].tolist() == [pd.Timestamp(day), pd.NaT]
