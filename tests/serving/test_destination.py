"""What `predict --out` writes, and what it leaves alone."""

import gzip
import io
import os
import sqlite3
import sys
from contextlib import closing
from decimal import Decimal
from pathlib import Path

import fsspec
import pandas as pd
import pytest

from misclass import MisclassError, save
from misclass.cli import main
from misclass.io.formats import chunks
from tests.helpers import COSTS, light, payments, refusal, snapshot, succeeds
from tests.servers import PASSWORD, execute

X, Y = payments(60)
NEW = X[["risk"]]


@pytest.fixture(scope="module")
def fitted():
    return light("min-risk-logistic", COSTS, effort="low").fit(NEW, Y)


@pytest.fixture(autouse=True)
def model(fitted):
    save(fitted, "model")
    NEW.to_csv("new.csv", index=False)
    return fitted


READERS = {
    "p.csv": pd.read_csv,
    "p.2026-01-31": pd.read_csv,
    "p.TSV": lambda name: pd.read_csv(name, sep="\t"),
    "p.csv.gz": lambda name: pd.read_csv(io.BytesIO(gzip.decompress(Path(name).read_bytes()))),
    "p.parquet": pd.read_parquet,
}


@pytest.mark.parametrize("name", READERS)
def test_the_format_follows_the_name_and_an_earlier_output_is_replaced(model, name):
    succeeds("predict", "model", "new.csv", "--out", name, "--keep", "risk", "--reasons", 1)
    succeeds("predict", "model", "new.csv", "--out", name)
    pd.testing.assert_frame_equal(READERS[name](name), model.decide(NEW))


@pytest.mark.parametrize("ending", [".xlsx", ".db", ".json", ".feather", ".zip", ".parquet.gz", ".json.gz", ".zst"])
def test_a_format_that_is_not_written_is_refused_by_its_name(ending):
    assert f"does not write the format {ending}" in refusal("predict", "model", "new.csv", "--out", f"p{ending}")
    assert not Path(f"p{ending}").exists()


@pytest.fixture
def users_files(model):
    with closing(sqlite3.connect("warehouse")) as database:
        database.execute("create table t (a)")
    Path("notes.txt").write_text("A year of my work")
    Path("costs.csv").write_text("actual,legit,fraud\nlegit,0,1\nfraud,5,0\n")
    Path("link.csv").symlink_to("notes.txt")
    NEW.to_parquet("other.parquet")
    model.decide(NEW).assign(outcome=Y).to_csv("annotated.csv", index=False)
    model.decide(NEW).set_index(pd.Series(Y, name="note")).to_csv("noted.csv")
    save(model, "another")
    Path("parts").mkdir()
    pd.concat([NEW, model.decide(NEW)], axis=1).to_parquet("linked.parquet")
    Path("parts/a.parquet").symlink_to("../linked.parquet")
    Path("alias").symlink_to("parts")


@pytest.mark.usefixtures("users_files")
@pytest.mark.parametrize(
    ("out", "cause"),
    [
        *((name, "not a table of decisions") for name in ["warehouse", "notes.txt", "link.csv", "other.parquet"]),
        ("annotated.csv", "not a table of decisions"),
        ("noted.csv", "would be lost"),
        *((name, "overwrite the input") for name in ["costs.csv", "linked.parquet", "parts/a.parquet"]),
        *((name, "in the input folder") for name in ["parts/b.parquet", "parts/new/b.parquet", "alias/b.parquet"]),
        *((name, "folder of a saved model") for name in ["model/model.json", "model/p.csv", "another/p.csv"]),
        *((name, "is a folder") for name in ["parts", "results/"]),
    ],
)
def test_nothing_of_the_users_is_replaced_or_added_to(out, cause):
    before = snapshot(".")
    assert cause in refusal("predict", "model", "parts", "--costs", "costs.csv", "--out", out)
    assert snapshot(".") == before


def test_an_empty_file_is_replaced_and_keeps_its_permissions():
    Path("p.csv").touch(0o600)
    succeeds("predict", "model", "new.csv", "--out", "p.csv")
    assert len(pd.read_csv("p.csv")) == len(NEW)
    assert Path("p.csv").stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize("address", ["nosuch://me:secret@b/p.csv", "cache::nosuch://b/p.csv", "nosuch:/p.csv"])
@pytest.mark.parametrize(
    "command",
    [
        "predict model new.csv --out",
        "evaluate model new.csv --out",
        "compare new.csv --target risk --costs costs.csv --no-track --out",
        "study boosting --no-track --out",
        "data export hepatitis",
    ],
)
def test_an_address_never_becomes_a_folder_and_its_password_is_not_shown(command, address):
    said = refusal(*command.split(), address)
    assert "Cannot write to an address" in said
    assert "secret" not in said
    assert sorted(os.listdir()) == ["model", "new.csv"]


def test_a_model_is_not_saved_to_an_address(model):
    with pytest.raises(MisclassError, match="address"):
        save(model, "nosuch://bucket/model")


def test_parquet_keeps_the_stored_types_whatever_the_chunks(monkeypatch):
    monkeypatch.setattr(chunks, "CHUNK_CELLS", 1)
    stored = {
        "id": pd.array([2**62 + 1, None, 3], "Int64"),
        "at": pd.to_datetime(["2024-01-31 00:00", "2024-01-31 09:30", None]),
        "price": [Decimal("1.10"), None, Decimal("2000.00")],
        "note": [None, "=1+1", "b"],
    }
    rows = NEW.head(3).assign(**stored)
    rows.to_parquet("new.parquet")
    succeeds("predict", "model", "new.parquet", "--keep", ",".join(stored), "--out", "p.parquet")
    written = pd.read_parquet("p.parquet", dtype_backend="numpy_nullable")
    pd.testing.assert_frame_equal(written[list(stored)], rows[list(stored)].astype({"note": "string"}))


@pytest.mark.parametrize(("other_actions", "answers"), [({}, {0, 1}), ({"review": 0.6}, {"0", "1", "review"})])
def test_answers_in_parquet_are_numbers_unless_an_action_is_text(other_actions, answers):
    costs = {0: {0: 0, 1: 2, **other_actions}, 1: {0: 2, 1: 0, **other_actions}}
    save(light("min-risk-logistic", costs, effort="low").fit(NEW, (Y == "fraud").astype(int)), "model")
    succeeds("predict", "model", "new.csv", "--out", "p.parquet")
    assert set(pd.read_parquet("p.parquet").prediction) == answers


def printed_to(encoding, monkeypatch, *arguments):
    """The bytes that a command writes to a standard output in this encoding."""
    stdout = io.TextIOWrapper(io.BytesIO(), encoding, write_through=True)
    monkeypatch.setattr(sys, "stdout", stdout)
    monkeypatch.setattr(sys, "argv", ["misclass", *arguments])
    monkeypatch.setattr("signal.signal", lambda *_: None)
    monkeypatch.setattr("misclass.runner.progress.show_messages", lambda: None)
    with pytest.raises(SystemExit, match="0"):
        main()
    return stdout.buffer.getvalue()


@pytest.mark.parametrize("encoding", ["cp1252", "ascii"])
def test_standard_output_is_utf8_under_any_locale(encoding, monkeypatch):
    save(light("min-risk-logistic", effort="low").fit(NEW, Y.map({"fraud": "zły", "legit": "schön"})), "model")
    printed = printed_to(encoding, monkeypatch, "predict", "model", "new.csv")
    assert set(pd.read_csv(io.BytesIO(printed), encoding="utf-8").prediction) == {"zły", "schön"}


def test_other_commands_escape_what_the_terminal_cannot_show(monkeypatch):
    assert rb"z\u0142y.csv" in printed_to("ascii", monkeypatch, "data", "export", "hepatitis", "zły.csv")


# In an object store


def stored(address):
    """The content of each object under an address, hidden ones too."""
    filesystem, path = fsspec.url_to_fs(address)
    filesystem.invalidate_cache()
    return {key.removeprefix(f"{path}/"): filesystem.cat_file(key) for key in filesystem.find(path)}


@pytest.mark.parametrize("log", [[], ["--log", "log.db"]])
def test_an_object_is_what_a_file_would_be_and_an_earlier_one_is_replaced(s3, log):
    for name in ("p[1].csv", "p.parquet"):
        succeeds("predict", "model", "new.csv", "--out", f"{s3}/{name}", "--keep", "risk")
        succeeds("predict", "model", "new.csv", "--out", f"{s3}/{name}", *log)
        succeeds("predict", "model", "new.csv", "--out", name)
    assert stored(s3) == {name: Path(name).read_bytes() for name in ("p[1].csv", "p.parquet")}


def test_a_store_with_folders_and_a_rename_is_written_too(model, tmp_path):
    folder = f"memory://{tmp_path.name}"
    succeeds("predict", "model", "new.csv", "--out", f"{folder}/new/p.csv")
    assert stored(folder) == {"new/p.csv": succeeds("predict", "model", "new.csv").out.encode()}


def test_the_address_of_a_local_file_is_that_file():
    address = Path("new.csv").absolute().as_uri()
    assert "overwrite the input" in refusal("predict", "model", "new.csv", "--out", address)
    assert "overwrite the input" in refusal("predict", "model", address, "--out", "new.csv")


def test_nothing_of_the_users_in_a_store_is_replaced_or_added_to(model, s3):
    save(model, f"{s3}/another")
    pd.concat([NEW, model.decide(NEW)], axis=1).to_parquet(f"{s3}/parts/a.parquet")
    model.decide(NEW).set_index(pd.Series(Y, name="note")).to_csv(f"{s3}/noted.csv")
    NEW.to_parquet(f"{s3}/other.parquet")
    before = stored(s3)
    causes = {
        f"{s3}/other.parquet": "not a table of decisions",
        f"{s3}/noted.csv": "would be lost",
        f"{s3.replace('s3:', 's3a:')}/parts/a.parquet": "in the input folder",
        f"{s3}/another/p.csv": "folder of a saved model",
        f"{s3}/parts": "is a folder",
        f"{s3}-mistyped/p.csv": "It is not there",
    }
    for out, cause in causes.items():
        assert cause in refusal("predict", "model", f"{s3}/parts/", "--out", out)
    part = f"{s3}/parts/a.parquet"
    assert "overwrite the input" in refusal("predict", "model", part, "--out", part)
    assert stored(s3) == before


@pytest.mark.parametrize("log", [[], ["--log", "log.db"]])
def test_a_store_that_goes_away_in_mid_write_keeps_the_earlier_object(s3, s3_line, log):
    succeeds("predict", "model", "new.csv", "--out", f"{s3}/p.csv")
    before = stored(s3)
    pd.concat([NEW] * 40).to_csv("new.csv", index=False)

    s3_line.cut_after(sent=100_000)
    said = refusal("predict", "model", "new.csv", "--out", f"{s3}/p.csv", *log)
    s3_line.mend()

    assert f"Cannot write {s3}/p.csv" in said
    assert PASSWORD not in said
    assert stored(s3) == before
    assert not log or execute("sqlite:///log.db", "SELECT count(*) FROM decisions") == [(0,)]
