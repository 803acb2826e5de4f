import numpy as np
import pandas as pd

from misclass.writing import csv_text


def test_text_stays_text_in_a_spreadsheet():
    frame = pd.DataFrame({"=name": ["=1+1", "@a", "-2+3", "-1", "+", "a", None], "n": -1.5})
    cells = ["'=1+1", "'@a", "'-2+3", "-1", "+", "a", ""]
    assert csv_text(frame).splitlines() == ["'=name,n", *(f"{cell},-1.5" for cell in cells)]


def test_raw_text_is_left_as_it_is():
    assert csv_text(pd.DataFrame({"=name": ["=1+1"]}), raw=True) == "=name\n=1+1\n"


def test_the_floats_of_a_long_frame_are_written_as_pandas_writes_them():
    rng = np.random.default_rng(0)
    values = rng.normal(size=3000) * 10.0 ** rng.integers(-12, 20, 3000)
    values[:9] = [0, -0.0, 1, 1e-4, 1e9, 0.1 + 0.2, np.nan, np.inf, -np.inf]
    frame = pd.DataFrame({"a": values, "b": values.round(2), "c": values.astype(np.float32), "d": "x,y"})
    assert csv_text(frame) == frame.to_csv(index=False, lineterminator="\n")


def test_bytes_are_written_as_text():
    assert csv_text(pd.DataFrame({"key": [b"A1"], "n": 1})) == "key,n\nA1,1\n"
