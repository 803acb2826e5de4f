import io

import numpy as np
import pandas as pd
import pytest

from misclass.io.writing import csv_text


def read_back(text):
    return pd.read_csv(io.StringIO(text), float_precision="round_trip", skip_blank_lines=False)


def test_text_stays_text_in_a_spreadsheet():
    frame = pd.DataFrame({"=name": ["=1+1", "@a", "-2+3", "-1", "+", "a", None], "n": -1.5})
    cells = ["'=1+1", "'@a", "'-2+3", "-1", "+", "a", ""]
    assert csv_text(frame).splitlines() == ["'=name,n", *(f"{cell},-1.5" for cell in cells)]


def test_raw_text_is_left_as_it_is():
    assert csv_text(pd.DataFrame({"=name": ["=1+1"]}), raw=True) == "=name\n=1+1\n"


@pytest.mark.parametrize("header", [True, False])
@pytest.mark.parametrize("other", ["plain", " ü ", "", None, "x,y", 'x"y', "x\ny", 7, True, pd.Timestamp("2020-01-02")])
def test_a_frame_reads_back_as_it_would_from_pandas(other, header):
    rng = np.random.default_rng(0)
    values = rng.normal(size=300) * 10.0 ** rng.integers(-12, 20, 300)
    values[:9] = [0, -0.0, 1, 1e-4, 1e9, 0.1 + 0.2, np.nan, np.inf, -np.inf]
    frame = pd.DataFrame({"a": values, "b": values.round(2), "c,d": other}).set_axis(rng.permutation(300))

    for part in [frame, frame[["a"]], frame[["a", "a"]], frame.astype({"b": np.float32})]:
        expected = part.to_csv(index=False, header=header, lineterminator="\n")
        pd.testing.assert_frame_equal(read_back(csv_text(part, header)), read_back(expected), check_exact=True)


def test_a_whole_float_keeps_its_point():
    assert csv_text(pd.DataFrame({"cost": [-2.0, 0.0, 1e30]})).split() == ["cost", "-2.0", "0.0", "1e+30"]


def test_a_carriage_return_stays_in_its_cell():
    frame = pd.DataFrame({"note": "x\ry", "amount": np.arange(3) + 0.5})
    pd.testing.assert_frame_equal(pd.read_csv(io.StringIO(csv_text(frame), newline="")), frame)


def test_bytes_are_written_as_text():
    assert csv_text(pd.DataFrame({"key": [b"A1"], "n": 1})) == "key,n\nA1,1\n"
