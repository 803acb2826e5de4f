import pandas as pd

from misclass.writing import csv_text


def test_text_stays_text_in_a_spreadsheet():
    frame = pd.DataFrame({"=name": ["=1+1", "@a", "-2+3", "-1", "+", "a", None], "n": -1.5})
    cells = ["'=1+1", "'@a", "'-2+3", "-1", "+", "a", ""]
    assert csv_text(frame).splitlines() == ["'=name,n", *(f"{cell},-1.5" for cell in cells)]


def test_raw_text_is_left_as_it_is():
    assert csv_text(pd.DataFrame({"=name": ["=1+1"]}), raw=True) == "=name\n=1+1\n"
