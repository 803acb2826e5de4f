import os
import shutil
import sqlite3
import stat
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import numpy as np
import pandas as pd
import psycopg
import pytest

from misclass import MisclassError
from misclass.io.databases import DatabaseError
from misclass.io.decision_log import writing
from misclass.io.decision_log.reading import read_log
from misclass.io.decision_log.writing import DecisionLog
from tests.helpers import ROOT, snapshot
from tests.logs import NOON, TYPED_ROW, logged_ids, read_whole, record
from tests.servers import PASSWORD, execute


@pytest.fixture(params=["sqlite", pytest.param("postgresql", marks=pytest.mark.system)])
def address(request):
    return "sqlite:///log.db" if request.param == "sqlite" else request.getfixturevalue("postgresql")


def write(address, *records):
    with DecisionLog(address) as log:
        log.write(records)


def test_records_come_back_in_order_and_in_batches(address):
    write(address, record("b"), record("a", action="review", propensity=0.1 + 0.2, expected_cost=None))
    write(address, record(None))

    first, second = read_log(address, batch_rows=2)

    assert first.decisions.drop(columns="expected_cost").loc[2].to_dict() == {
        "id": "a",
        "decided_at": NOON,
        "model": "models:/loans/3",
        "action": "review",
        "propensity": 0.1 + 0.2,
        "planned_action": "approve",
        "own_action": "approve",
    }
    np.testing.assert_array_equal(first.decisions.expected_cost, [2.5, np.nan])
    assert second.decisions["id"].isna().all()
    assert second.rows.to_dict() == {"x": {3: 1}}


def test_typed_values_read_back_as_the_same_values(address):
    write(address, record("a", TYPED_ROW), record("b", dict.fromkeys(TYPED_ROW, np.nan) | {"moment": pd.NaT}))
    rows = read_whole(address).rows
    assert rows.loc[1].to_dict() == TYPED_ROW
    assert rows.loc[2].isna().all()
    assert [rows[name].dtype.kind for name in ("fraction", "moment", "zoned", "wait")] == list("fMMm")


def test_a_list_or_an_object_is_its_text_and_is_not_taken_for_a_typed_value():
    write("log.db", record("a", {"tags": [1], "more": {"date": "2024-01-31"}}))
    assert read_whole("log.db").rows.loc[1].tolist() == ["[1]", '{"date": "2024-01-31"}']


def test_spellings_of_a_name_are_one_column_unless_a_row_has_both():
    write("log.db", record("a", {"Age": 1}), record("b", {"age": 2, "x": 3}), record("c", {"X": 4, "x": 5}))
    rows = read_whole("log.db").rows
    assert rows.fillna(0).to_dict("list") == {"Age": [1, 2, 0], "x": [0, 3, 5], "X": [0, 0, 4]}


def test_the_sample_of_version_1_is_read_and_added_to():
    shutil.copy(ROOT / "tests/samples/decisions-v1.db", "log.db")
    write("log.db", record("l3"))

    rows, decisions = read_whole("log.db")

    assert rows.loc[1, ["amount", "note"]].tolist() == [1234, "01/02/2024"]
    assert read_whole("log.db", as_given=True).rows.loc[1, "amount"] == "1.234"
    assert rows.loc[2, list(TYPED_ROW)].to_dict() == TYPED_ROW
    assert decisions.loc[1].tolist() == ["l1", NOON, "models:/loans/3", "review", 0.01, 2.5, "decline", "approve"]
    assert decisions.loc[3, "id"] == "l3"


def test_a_transaction_is_all_or_nothing_and_holds_up_no_other_writer(address, monkeypatch):
    monkeypatch.setattr(writing, "WAIT_SECONDS", 0.1)
    with DecisionLog(address) as log:
        with pytest.raises(KeyboardInterrupt), log.transaction() as add:  # noqa: PT012
            add([record("lost")])
            raise KeyboardInterrupt
        with log.transaction() as add:
            add([record("a"), record("b")])
            write(address, record("served"))
            add([])
            add([record("c")])
            assert logged_ids(address) == ["served"]
    assert [row_id for row_id in logged_ids(address) if row_id != "served"] == ["a", "b", "c"]


def test_a_reader_holds_up_no_writer_and_keeps_to_what_was_there(address, monkeypatch):
    monkeypatch.setattr(writing, "WAIT_SECONDS", 0.1)
    write(address, *map(record, "abcd"))
    batches = read_log(address, batch_rows=1)
    next(batches)
    write(address, record("later"))
    assert [batch.decisions["id"].item() for batch in batches] == ["b", "c", "d"]


def test_writers_that_start_together_on_a_new_log_all_succeed(address):
    start = threading.Barrier(6)

    def write_one(row_id):
        start.wait()
        write(address, record(row_id))

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(write_one, "abcdef"))
    assert sorted(logged_ids(address)) == list("abcdef")


def test_only_the_owner_can_read_a_new_file_and_its_working_files():
    with DecisionLog("logs/a?b%20#.db") as log:
        log.write([record("a")])
        modes = {path.name: stat.S_IMODE(path.stat().st_mode) for path in Path("logs").iterdir()}
    assert modes == {f"a?b%20#.db{ending}": 0o600 for ending in ("", "-wal", "-shm")}


def test_reading_creates_no_file():
    write("log.db", record("a"))
    assert logged_ids("log.db") == ["a"]
    with pytest.raises(DatabaseError, match="no decision log at"):
        logged_ids("sqlite:///lgo.db")
    assert os.listdir() == ["log.db"]


@pytest.mark.parametrize("use", [DecisionLog, logged_ids])
@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ("DROP TABLE decisions; CREATE TABLE decisions (id, action)", "other columns"),
        ("UPDATE decisions SET format_version = 2; ALTER TABLE decisions DROP COLUMN parsed", "version 2"),
    ],
)
def test_a_foreign_or_later_table_is_refused_and_left_untouched(use, change, cause):
    write("log.db", record("a"))
    with closing(sqlite3.connect("log.db")) as connection:
        connection.executescript(f"PRAGMA journal_mode = DELETE; {change}")
    before = snapshot(Path())
    with pytest.raises(DatabaseError, match=cause):
        use("log.db")
    assert snapshot(Path()) == before


@pytest.mark.parametrize(
    ("bad_address", "cause"),
    [
        ("rows.csv", "not a database"),
        (".", "unable to open"),
        ("rows.csv/log.db", "unable to open"),
        ("sqlite://", "must be a file"),
        ("s3://bucket/log.db", "object store"),
    ],
)
def test_what_is_no_database_is_refused(bad_address, cause):
    Path("rows.csv").write_text("a,b\n1,2\n")
    with pytest.raises(MisclassError, match=cause):
        DecisionLog(bad_address)
    assert Path("rows.csv").read_text() == "a,b\n1,2\n"


def test_a_log_that_can_only_be_read_is_refused_when_it_is_opened(postgresql):
    write(postgresql)
    execute(postgresql, f"ALTER DATABASE {postgresql.rpartition('/')[2]} SET default_transaction_read_only = on")
    with pytest.raises(DatabaseError, match="read-only") as refusal:
        DecisionLog(postgresql)
    assert PASSWORD not in str(refusal.value)


def test_a_deleted_file_takes_no_more_records():
    with DecisionLog("log.db") as log:
        os.remove("log.db")
        with pytest.raises(DatabaseError, match="moved or deleted"):
            log.write([record("a")])


def test_a_damaged_record_is_named():
    write("log.db", record("a"), record("b")._replace(row="[]"))
    with pytest.raises(DatabaseError, match="serial 2"):
        logged_ids("log.db")


def test_a_write_behind_a_lock_gives_up_and_the_next_one_works(postgresql, monkeypatch):
    monkeypatch.setattr(writing, "WAIT_SECONDS", 1)
    with DecisionLog(postgresql) as log:
        with psycopg.connect(postgresql) as other:
            other.execute("SET idle_in_transaction_session_timeout = '10s'")  # or a failing test would hang
            other.execute("LOCK TABLE decisions")
            with pytest.raises(DatabaseError, match="statement timeout"):
                log.write([record("a")])
        log.write([record("b")])
    assert logged_ids(postgresql) == ["b"]


@pytest.mark.parametrize(("query", "milliseconds"), [("", "30000"), ("?tcp_user_timeout=5000", "5000")])
def test_the_driver_is_told_to_give_up_on_a_silent_host(postgresql, query, milliseconds):
    settings = {}

    def read_settings(used):
        settings.update(used.connection.driver_connection.info.get_parameters())

    with DecisionLog(postgresql + query) as log, log.transaction(read_settings):
        pass
    assert (settings["tcp_user_timeout"], settings["keepalives_idle"]) == (milliseconds, "10")
