"""One small table, as a clean file and as the frame that every other way of writing it must give."""

from pathlib import Path

import numpy as np
import pandas as pd

from misclass.reading.notation import Notation
from misclass.reading.tables import read_table

CLEAN = """\
amount,town,day,label
1234.5,Köln,2024-01-31,a
,Zürich,2024-02-01,b
-0.25,,2023-12-05,a
"""
TRUTH = pd.DataFrame(
    {
        "amount": [1234.5, np.nan, -0.25],
        "town": pd.Categorical(["Köln", "Zürich", None]),
        "day": pd.to_datetime(["2024-01-31", "2024-02-01", "2023-12-05"]),
        "label": ["a", "b", "a"],
    }
)


def with_dates(first, second, third):
    return CLEAN.replace("2024-01-31", first).replace("2024-02-01", second).replace("2023-12-05", third)


def saved(content):
    """Write text or bytes to a file whose name says nothing about its format."""
    path = Path("table")
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def read(content, **notation):
    return read_table(saved(content), as_written=["LABEL"], notation=Notation(**notation))


def notes_on(content):
    return " ".join(read(content).notes)


def assert_reads_as_the_clean_file(content):
    pd.testing.assert_frame_equal(read(content).frame, TRUTH, check_dtype=False, check_categorical=False)
