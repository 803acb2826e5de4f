import gzip
import io

import pandas as pd
import pytest

from misclass import MisclassError
from misclass._utils import size_limits
from misclass.io.formats import chunks
from tests.io.examples import CLEAN, TRUTH, assert_reads_as_the_clean_file, read

ARFF = """\
% A comment
@RELATION loans
@attribute amount numeric
@attribute town {Köln,Zürich}
@attribute day date 'yyyy-MM-dd'
@attribute label {a,b}
@data
1234.5,Köln,2024-01-31,a
?,Zürich,2024-02-01,b
-0.25,?,2023-12-05,a
"""


def as_csv():
    return CLEAN.encode()


def as_arff():
    return ARFF.encode()


def as_parquet():
    return TRUTH.set_axis([7, 3, 9]).to_parquet()  # the index is stored too, but is no column of the table


def as_xlsx():
    buffer = io.BytesIO()
    with pd.ExcelWriter(buffer) as workbook:
        pd.DataFrame({"about": ["loans"]}).to_excel(workbook, sheet_name="cover")
        TRUTH.to_excel(workbook, sheet_name="data", index=False, startrow=2, startcol=1)
    return buffer.getvalue()


WRITERS = [as_csv, as_xlsx, as_parquet, as_arff]


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize("write", WRITERS)
def test_formats_are_told_by_their_content(write, pack):
    assert_reads_as_the_clean_file(pack(write()))


@pytest.mark.parametrize("write", WRITERS)
def test_no_row_is_lost_between_chunks(write, monkeypatch):
    monkeypatch.setattr(chunks, "CHUNK_CELLS", 4)
    assert_reads_as_the_clean_file(write())


@pytest.mark.parametrize(
    ("content", "message"),
    [
        pytest.param(gzip.compress(CLEAN.encode())[:-12], "damaged or cut short", id="gzip"),
        pytest.param(b"PK\x03\x04 broken", "damaged", id="xlsx"),
        pytest.param(b"PAR1 broken", "damaged", id="parquet"),
        pytest.param(b"\xd0\xcf\x11\xe0 and so on", "damaged or protected by a password", id="xls"),
        pytest.param('[{"x": 1}]', "JSON", id="json"),
        pytest.param("<!DOCTYPE html>\n<p>Not found</p>", "web page", id="html"),
    ],
)
def test_a_file_that_cannot_be_read_says_why(content, message):
    with pytest.raises(MisclassError, match=f"Cannot read table.*{message}"):
        read(content)


def test_a_small_archive_of_a_huge_file_is_refused(monkeypatch):
    monkeypatch.setattr(size_limits, "BYTES", 1_000_000)
    with pytest.raises(MisclassError, match="Too many bytes"):
        read(gzip.compress(b"x,label\n" + b"1,a\n" * 1_000_000))
