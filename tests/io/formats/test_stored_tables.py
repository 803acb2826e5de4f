"""Tables and cost files in an object store, held to the same files on this machine."""

import os
import sys
import zipfile
from pathlib import Path

import fsspec
import pandas as pd
import pyreadstat
import pytest

from misclass import CostMatrix, MisclassError
from misclass.io.formats.detection import open_table
from misclass.io.locations import locate_table
from misclass.io.tables import read_table
from tests.helpers import COST_FILE, COSTS

TABLE = pd.DataFrame({"amount": [1.5, 20.0, None], "region": ["north", "south", "north"]})


def upload(s3, *names):
    for name in names:
        fsspec.filesystem("s3").put(name, f"{s3}/{name}", recursive=True)


def test_every_format_is_read_as_it_is_here(s3):
    for name in ["t.csv", "t.csv.gz", "t.zip"]:
        TABLE.to_csv(name, index=False)
    TABLE.to_json("t.jsonl", orient="records", lines=True)
    TABLE.to_excel("t.xlsx", index=False)
    TABLE.to_parquet("t.parquet")
    TABLE.to_parquet("parts", partition_cols=["region"])
    pyreadstat.write_sav(TABLE, "t.sav")
    Path("parts/_SUCCESS").write_text("done")
    with zipfile.ZipFile("small.zip", "w") as archive:
        archive.writestr("t.csv", "a\n1\n")
    names = os.listdir()
    upload(s3, *names)
    fsspec.filesystem("s3").call_s3("put_object", Bucket=s3.removeprefix("s3://"), Key="parts/")  # as a console does

    for name in [*names, "parts/"]:
        there, here = read_table(locate_table(f"{s3}/{name}")), read_table(Path(name))
        pd.testing.assert_frame_equal(there.frame, here.frame)
        assert there.notes == here.notes


def test_cost_files_are_read_too():
    fsspec.filesystem("memory").pipe({"costs/c.csv": COST_FILE.encode(), "costs/c.yaml": str(COSTS).encode()})
    assert CostMatrix.read("memory://costs/c.csv") == CostMatrix.read("memory://costs/c.yaml") == CostMatrix(COSTS)


def test_only_what_is_read_is_fetched_and_a_store_that_goes_away_is_not_taken_for_damage(s3, s3_line):
    pd.DataFrame({"n": range(400_000)}).to_parquet("long.parquet", compression=None, use_dictionary=False)
    upload(s3, "long.parquet")
    location = locate_table(f"{s3}/long.parquet")

    s3_line.cut_after(received=2_500_000)  # of 3.2 MB
    with open_table(location) as source:
        assert source.description == "Parquet"
    with pytest.raises(MisclassError, match=f"Cannot read {s3}/long.parquet. The store failed: "):
        read_table(location)


def test_a_missing_object_and_a_missing_package_are_named(s3, monkeypatch):
    with pytest.raises(MisclassError, match=f"Cannot read {s3}/lons.csv. It is not there"):
        read_table(locate_table(f"{s3}/lons.csv"))

    monkeypatch.setitem(sys.modules, "s3fs", None)
    monkeypatch.delitem(sys.modules["fsspec.registry"]._registry, "s3")
    with pytest.raises(MisclassError, match=r"misclass\[s3\]"):
        read_table(locate_table(f"{s3}/loans.csv"))
