import io
from datetime import datetime
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from misclass import MisclassError
from misclass._utils import size_limits
from misclass._utils.files import sha256
from misclass.io.formats import chunks, parquet
from misclass.io.formats.detection import open_table
from misclass.io.parsing.cells import as_text
from misclass.io.tables import read_table
from tests.io.examples import read, saved

FOLDER = Path("export")


def as_parquet(column, **options):
    buffer = io.BytesIO()
    pq.write_table(pa.table({"x": column, "label": pa.repeat("a", len(column))}), buffer, **options)
    return buffer.getvalue()


def write_part(name, **columns):
    (FOLDER / name).parent.mkdir(parents=True, exist_ok=True)
    pq.write_table(pa.table(columns), FOLDER / name)


def repeated(text, rows):
    return pa.DictionaryArray.from_arrays(np.zeros(rows, np.int32), [text])


@pytest.mark.parametrize(
    ("column", "expected"),
    [
        (pa.array(["Köln".encode(), None]), ["Köln", ""]),
        (pa.array([b"ab", b"ab"]).dictionary_encode(), ["ab", "ab"]),
        (pa.array([b"a\xff"], pa.binary(2)), [r"a\xff"]),
        (pa.array([2**62 + 1, None]), [str(2**62 + 1), ""]),
        (pa.array([["p", "q"], None]), ['["p", "q"]', ""]),
        (pa.array([[("k", 1)]], pa.map_(pa.string(), pa.int8())), ['[["k", 1]]']),
        (pa.array([{"on": [0]}], pa.struct({"on": pa.list_(pa.date32())})), ['{"on": ["1970-01-01"]}']),
        (pa.array([1_000_000_001], pa.time64("ns")), ["00:00:01"]),
    ],
)
def test_no_stored_type_is_garbled(column, expected):
    with open_table(saved(as_parquet(column))) as source:
        assert as_text(next(source.chunks)["x"]).fillna("").tolist() == expected


def test_a_record_with_a_date_that_python_cannot_hold_is_text():
    table = read(as_parquet(pa.array([{"at": 1608822900000000000}], pa.struct({"at": pa.timestamp("us")}))))
    assert "Columns of lists or records are read as their text: 'x'." in table.notes


def test_sparks_times_reach_from_the_year_1_to_9999():
    times = [datetime(1, 1, 1), datetime(9999, 12, 31)]
    content = as_parquet(pa.array(times), use_deprecated_int96_timestamps=True, store_schema=False)
    assert read(content).frame["x"].tolist() == times


def test_a_folder_of_parts_is_one_table_with_the_columns_that_its_folders_name():
    write_part("town=New%20York/part-10.parquet", x=[3.5])
    write_part("town=New%20York/part-2.parquet", x=[2], late=["new"])
    write_part("town=Bonn/part-0.parquet", x=[1])
    write_part("town=__HIVE_DEFAULT_PARTITION__/part-0.parquet", x=[4])
    (FOLDER / "_SUCCESS").touch()
    (FOLDER / "town=Bonn/.part-0.parquet.crc").write_text("crc")

    table = read_table(FOLDER)

    assert table.frame["x"].tolist() == [1, 2, 3.5, 4]
    assert as_text(table.frame["town"]).fillna("").tolist() == ["Bonn", "New York", "New York", ""]
    assert table.frame["late"].notna().tolist() == [False, True, False, False]
    assert "Some parts lack 'late'" in " ".join(table.notes)


def test_a_folders_hash_follows_its_parts():
    write_part("a/part-0.parquet", x=[1])
    before = sha256(FOLDER)
    write_part("a/part-0.parquet", x=[2])
    assert sha256(FOLDER) != before


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda: (FOLDER / "costs.csv").write_text("a,b"), "costs.csv in it is not Parquet"),
        (lambda: (FOLDER / "_delta_log").mkdir(), "deleted rows"),
        (lambda: write_part("part-1.parquet", x=["one"]), "disagree on a column's type"),
        (lambda: (FOLDER / "part-0.parquet").unlink(), "without Parquet files"),
    ],
)
def test_a_folder_that_is_no_table_says_why(spoil, message):
    write_part("part-0.parquet", x=[1])
    spoil()
    with pytest.raises(MisclassError, match=message):
        read_table(FOLDER)


@pytest.mark.parametrize(
    ("column", "limit", "message"),
    [
        (pa.repeat(0, 2000), "ROWS", "rows"),
        (pa.array([[0] * 2000]), "CELLS", "cells"),
        (repeated("x" * 1000, rows=2000), "BYTES", "bytes"),
        (pa.array([["x" * 1000] * 2000]), "BYTES", "bytes"),
    ],
)
def test_a_small_file_that_expands_past_a_limit_is_refused_unexpanded(column, limit, message, monkeypatch):
    monkeypatch.setattr(size_limits, limit, 1_000_000 if limit == "BYTES" else 1000)
    monkeypatch.delattr(parquet, "as_series")
    with pytest.raises(MisclassError, match=f"Too many {message}"):
        read(as_parquet(column, store_schema=False))


def test_long_texts_come_in_short_chunks(monkeypatch):
    monkeypatch.setattr(chunks, "CHUNK_BYTES", 10_000)
    with open_table(saved(as_parquet(repeated("x" * 1000, rows=50), store_schema=False))) as source:
        lengths = pd.Series([len(chunk) for chunk in source.chunks])
    assert lengths.sum() == 50
    assert lengths.max() <= 10


@pytest.mark.parametrize("name", ["loan", None])
def test_an_index_that_only_the_metadata_holds_is_a_column_if_it_has_a_name(name, monkeypatch):
    monkeypatch.setattr(chunks, "CHUNK_CELLS", 4)
    table = pd.DataFrame({"label": list("abc")}, pd.RangeIndex(1000, 1006, 2, name=name))
    assert read(table.to_parquet()).frame.to_dict("list") == table.reset_index(drop=not name).to_dict("list")


@pytest.mark.parametrize("second", [pa.array(["b"]), pa.array(["b"], pa.large_string()), pa.nulls(1).cast(pa.string())])
def test_parts_may_store_a_column_as_a_category_and_as_text(second):
    write_part("part-0.parquet", x=pa.array(["a"]).dictionary_encode())
    write_part("part-1.parquet", x=second)
    assert read_table(FOLDER).frame["x"].dropna().tolist() == ["a", *second.drop_null().to_pylist()]
