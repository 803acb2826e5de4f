import gzip
import io
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from misclass import MisclassError, size_limits
from misclass.features.design import Design
from misclass.features.encoder import Encoder
from misclass.features.leakage import suspect_columns
from misclass.reading import grid
from misclass.reading.tables import read_table
from misclass.reading.type_inference import Notation
from misclass.writing import csv_text
from tests.helpers import payments, rows_of

CLEAN = "amount,town,day,label\n1234.5,Köln,2024-01-31,a\n,Zürich,2024-02-01,b\n-0.25,,2023-12-05,a\n"
TRUTH = pd.DataFrame(
    {
        "amount": [1234.5, np.nan, -0.25],
        "town": pd.Categorical(["Köln", "Zürich", None]),
        "day": pd.to_datetime(["2024-01-31", "2024-02-01", "2023-12-05"]),
        "label": ["a", "b", "a"],
    }
)


def dated(first, second, third):
    return CLEAN.replace("2024-01-31", first).replace("2024-02-01", second).replace("2023-12-05", third)


SAVED = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "declared": "sep=;\n" + CLEAN.replace(",", ";"),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "thousands": CLEAN.replace("1234.5", '"1,234.50"'),
    "spaced thousands": CLEAN.replace(",", ";").replace(".", ",").replace("1234", "1\u00a0234"),
    "full-width digits": CLEAN.replace("1234.5", "１２３４．５"),
    "currency": CLEAN.replace("1234.5", "$1234.50").replace("-0.25", "($0.25)"),
    "percent": CLEAN.replace("1234.5", "123450%").replace("-0.25", "-25 %"),
    "title": "Loans, all branches\n\n" + CLEAN,
    "padded title": "Loans,,,\n,,,\n" + CLEAN,
    "empty rows": CLEAN.replace("\n", "\n\n,,,\n"),
    "empty columns": "".join(f",{line},,\n" for line in CLEAN.splitlines()),
    "spaces": CLEAN.replace(",", " , "),
    "markers": CLEAN.replace("\n,", "\n?,").replace(",,", ",n/a,"),
    "NA": CLEAN.replace("\n,", "\nNA,").replace(",,", ",NA,"),
    "day first": dated("31/01/2024", "1/2/24", "05/12/2023"),
    "month first": dated("1/31/2024", "2/1/2024", "12/5/2023"),
    "named months": dated("31 Jan 2024", '"February 1, 2024"', "5-Dec-23"),
    "times": dated("2024-01-31T01:00:00+01:00", "2024/02/01 00:00", "05.12.2023 0:00"),
}  # fmt: skip


def read(content, **notation):
    Path("t").write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_table(Path("t"), ["LABEL"], Notation(**notation))


def assert_true_to_the_clean_file(frame):
    pd.testing.assert_frame_equal(frame, TRUTH, check_dtype=False, check_categorical=False)


@pytest.mark.parametrize("form", SAVED)
def test_files_as_people_save_them(form):
    assert_true_to_the_clean_file(read(SAVED[form]).frame)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"])
def test_encodings(encoding):
    assert_true_to_the_clean_file(read(CLEAN.encode(encoding)).frame)


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize("form", ["csv", "xlsx", "parquet", "arff"])
def test_formats_are_told_by_their_content(form, pack):
    buffer = io.BytesIO()
    if form == "xlsx":
        with pd.ExcelWriter(buffer) as book:
            pd.DataFrame({"about": ["loans"]}).to_excel(book, sheet_name="cover")
            TRUTH.to_excel(book, sheet_name="data", index=False, startrow=2, startcol=1)
    elif form == "parquet":
        TRUTH.set_axis([7, 3, 9]).to_parquet(buffer)
    elif form == "arff":
        head = "% c\n@RELATION r\n@attribute amount numeric\n@attribute town {Köln,Zürich}\n"
        head += "@attribute day date 'yyyy-MM-dd'\n@attribute label {a,b}\n@data\n"
        buffer.write((head + SAVED["markers"].replace("n/a", "?").split("\n", 1)[1]).encode())
    else:
        buffer.write(CLEAN.encode())
    assert_true_to_the_clean_file(read(pack(buffer.getvalue())).frame)


def test_quoted_separators_and_line_breaks_stay_in_their_cell():
    assert list(read('note,label\r\n"a, b\r\nc",x\r\n"say ""hi""",y\r\n').frame.note) == ["a, b\nc", 'say "hi"']


def test_types_do_not_depend_on_the_chunks(monkeypatch):
    monkeypatch.setattr(grid, "CHUNK_CELLS", 4)
    assert_true_to_the_clean_file(read(SAVED["day first"]).frame)


@pytest.mark.parametrize(
    ("content", "option", "value"),
    [
        ("x;label\n1.234;a\n", {"decimal": ","}, 1234),
        ("x;label\n1,234;a\n", {"decimal": ","}, 1.234),
        ("x,label\n01/02/2024,a\n", {"dates": "day-first"}, pd.Timestamp("2024-02-01")),
    ],
)
def test_what_is_ambiguous_is_asked_and_never_guessed(content, option, value):
    with pytest.raises(MisclassError, match=f"column 'x'.*--{next(iter(option))}"):
        read(content)
    assert read(content, **option).frame.x[0] == value


def test_another_column_settles_the_decimal_mark():
    assert read("x;z;label\n1.234;0,5;a\n").frame.x[0] == 1234


@pytest.mark.parametrize(
    ("content", "note"),
    [
        (SAVED["title"], "header is on line 3"),
        (SAVED["empty rows"], "Empty rows skipped: 6"),
        (SAVED["percent"], "12% is 0.12"),
        (CLEAN + "5,Bonn\n", "shorter than the header"),
        (CLEAN + CLEAN, "Repeats of the header"),
        ("zip,label\n01234,a\n98765,b\n", "leading zeros"),
        ("x,label\n" + "1,a\n" * 30 + "ten,b\n", "1 values that are not numbers ('ten')"),
        ("x,label\n1,a\n2,a\nten,b\n", "mixes numbers or dates with other text ('ten')"),
    ],
)
def test_nothing_is_dropped_or_retyped_without_a_word(content, note):
    assert note in " ".join(read(content).notes)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "empty"),
        ("x,label\n", "no rows"),
        ("x,x,label\n1,2,a\n", "'x' more than once"),
        (CLEAN + "1,2,3,4,5\n", "Line 5 has 5 values"),
        (CLEAN + '1,"open,3,a\n2,b,3,a\n', "quote on line 5"),
        ("x,lable\n1,a\n", "did you mean 'lable'"),
        ("x;label\n1.5;a\n2,5;b\n", "mixes decimal points and decimal commas"),
        (gzip.compress(CLEAN.encode(), mtime=0)[:-12], "damaged or cut short"),
        (b"PK\x03\x04 broken", "damaged"),
        (b"PAR1 broken", "damaged"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)), "not a table"),
        ('[{"x": 1}]', "JSON"),
        (",".join(map(str, range(10_001))) + "\n", "limit is 10,000"),
    ],
    ids=lambda value: repr(value)[:20],
)
def test_a_file_that_cannot_be_read_says_why(content, message):
    with pytest.raises(MisclassError, match=message):
        read(content)


def test_a_small_archive_of_a_huge_file_is_refused(monkeypatch):
    monkeypatch.setattr(size_limits, "BYTES", 1_000_000)
    with pytest.raises(MisclassError, match="Too many bytes"):
        read(gzip.compress(b"x,label\n" + b"1,a\n" * 1_000_000))


def test_text_stays_text_in_a_spreadsheet():
    frame = pd.DataFrame({"=name": ["=1+1", "@a", "-2+3", "-1", "+", "a", None], "n": -1.5})
    expected = ["'=name,n", *(f"{text},-1.5" for text in ["'=1+1", "'@a", "'-2+3", "-1", "+", "a", ""])]
    assert csv_text(frame).splitlines() == expected


def test_the_design_is_learned_from_the_training_rows_alone():
    train = pd.DataFrame({"x": [1.0, 3.0, np.nan, 2.0], "c": ["u", "u", "v", None], "same": 7})
    new = pd.DataFrame({"c": ["v", "never seen", None], "same": 9, "x": [np.nan, 2 + np.sqrt(2 / 3), 2]})
    matrix = Design.of(rows_of(train, [0, 1, 0, 1])).matrix(Encoder.learn(train).encode(new))
    np.testing.assert_allclose(matrix, [[0, 0, 0, 1], [1, 0, 0, 0], [0, 0, 1, 0]], atol=1e-6)


def test_identifiers_and_leaks_are_named_and_ordinary_columns_are_not():
    X, y = payments(300)
    fraud = (y == "fraud").to_numpy()
    assert suspect_columns(X, fraud) == []
    X = X.assign(row=range(300), ref=[f"r{i}" for i in range(300)], refund=np.where(fraud, X.amount, np.nan))
    found = [warning.split(".")[0] for warning in suspect_columns(X, fraud)]
    identifiers = [f"Column {name!r} looks like an identifier" for name in ("row", "ref")]
    assert found == [*identifiers, "Column 'refund' alone gives the label away"]
