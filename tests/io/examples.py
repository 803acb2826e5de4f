"""One small table, as a clean file and as the frame that every other way of writing it must give."""

from pathlib import Path

import numpy as np
import pandas as pd

from misclass.io.formats.source import Layout
from misclass.io.parsing.notation import Notation
from misclass.io.tables import read_table, stream_table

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
    return read_table(saved(content), as_written=["LABEL"], notation=Notation(**notation), layout=Layout())


def notes_on(content):
    return " ".join(read(content).notes)


def assert_reads_as_the_clean_file(content):
    pd.testing.assert_frame_equal(read(content).frame, TRUTH, check_dtype=False, check_categorical=False)


def file_of(*texts):
    """A file whose column `x` holds these texts."""
    return "x,label\n" + "".join('"{}",a\n'.format(text.replace('"', '""')) for text in texts)


def column_of(*texts):
    return read(file_of(*texts)).frame["x"]


def stream(schema, content, notes=None, **options):
    """The typed rows of a new file."""
    chunks = stream_table(saved(content), schema, [], Notation(), [] if notes is None else notes, **options)
    return pd.concat(chunk.typed for chunk in chunks)
