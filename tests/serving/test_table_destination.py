"""`predict --out ADDRESS --out-table NAME`."""

import os
from datetime import UTC, date, datetime
from decimal import Decimal

import pandas as pd
import pytest
import sqlalchemy as sa

from misclass import save
from misclass.io.formats import chunks
from misclass.serving.pending_log import PendingLog
from misclass.serving.table_destination import _HeldRows
from tests.helpers import COSTS, light, payments, refusal, succeeds
from tests.servers import PASSWORD, execute

X, Y = payments(60)
NEW = X[["risk"]].assign(id=range(60))
FIGURES = ["expected_cost", "probability_fraud", "probability_legit", "cost_fraud", "cost_legit", "gain"]
SQLITE = "sqlite:///out.db"


@pytest.fixture(scope="module")
def fitted():
    return light("min-risk-logistic", COSTS, effort="low").fit(NEW[["risk"]], Y)


@pytest.fixture(autouse=True)
def model(fitted, monkeypatch):
    monkeypatch.setattr(chunks, "CHUNK_CELLS", 60)
    save(fitted, "model")
    NEW.to_csv("new.csv", index=False)
    return fitted


@pytest.fixture(params=["sqlite", pytest.param("postgresql", marks=pytest.mark.system)])
def database(request):
    return SQLITE if request.param == "sqlite" else request.getfixturevalue("postgresql")


def command(database, *options, name="answers", table="new.csv"):
    return ["predict", "model", table, "--out", database, "--out-table", name, *options]


def inspect(database):
    return sa.inspect(sa.create_engine(database, poolclass=sa.NullPool))


def create(database, columns):
    execute(database, f"CREATE TABLE answers ({columns}, {', '.join(f'{name} float' for name in FIGURES)})")


def count(database, table="answers"):
    return execute(database, f"SELECT count(*) FROM {table}")[0][0]


def test_a_table_is_created_and_then_appended_to(model, database):
    succeeds(*command(database))
    succeeds(*command(database))
    expected = list(model.decide(NEW).itertuples(index=False, name=None))
    assert execute(database, "SELECT * FROM answers") == [pytest.approx(row) for row in 2 * expected]


def test_a_new_table_has_the_types_of_all_the_chunks(postgresql, monkeypatch):
    monkeypatch.setattr(chunks, "CHUNK_CELLS", 1)
    stored = {
        "id": [None, 2**62 + 1, 3],
        "price": [None, Decimal("1.10"), Decimal("12345678901234567890.12")],
        "seen": [None, datetime(2024, 1, 31, 9, 30, tzinfo=UTC), None],
        "vip": [None, True, False],
        "note": [None, "=1+1", ""],
    }
    pd.DataFrame(stored, dtype=object).assign(risk=0.5).to_parquet("new.parquet")
    for database in (postgresql, SQLITE):
        succeeds(*command(database, "--keep", ",".join(stored), table="new.parquet"))

    types = [str(column["type"]) for column in inspect(postgresql).get_columns("answers")]
    assert types[:7] == ["BIGINT", "NUMERIC", "TIMESTAMP", "BOOLEAN", "TEXT", "TEXT", "DOUBLE PRECISION"]
    query = f"SELECT {', '.join(stored)} FROM answers"
    assert execute(postgresql, query) == list(zip(*stored.values(), strict=True))
    assert execute(SQLITE, query)[1] == (2**62 + 1, "1.10", "2024-01-31 09:30:00.000000", 1, "=1+1")


def test_names_stay_names(database):
    name, column = 'Loans"; DROP TABLE other; --%s :a', "%(a)s :b 'Ü'); --"
    execute(database, "CREATE TABLE other (a int)")
    NEW.assign(**{column: "x"}).to_csv("new.csv", index=False)
    for _ in range(2):
        succeeds(*command(database, "--keep", column, name=name))
    assert sorted(inspect(database).get_table_names()) == [name, "other"]
    assert inspect(database).get_columns(name)[0]["name"] == column
    assert count(database, '"{}"'.format(name.replace('"', '""'))) == 120


def test_a_dot_names_a_schema(postgresql):
    assert "no schema 'Risk'" in refusal(*command(postgresql, name="Risk.v1.2"))
    execute(postgresql, 'CREATE SCHEMA "Risk"')
    succeeds(*command(postgresql, name="Risk.v1.2"))
    assert count(postgresql, '"Risk"."v1.2"') == 60


def test_names_that_the_database_would_cut_or_confuse_are_refused(postgresql):
    NEW.assign(**{"ü" * 32: 1, "Gain": 2}).to_csv("new.csv", index=False)
    assert "at most 63 bytes" in refusal(*command(postgresql, "--keep", "ü" * 32))
    assert "at most 63 bytes" in refusal(*command(postgresql, name="t" * 64))
    assert "cannot tell the columns 'Gain', 'gain' apart" in refusal(*command(SQLITE, "--keep", "Gain"))
    assert not os.path.exists("out.db")
    succeeds(*command(postgresql, "--keep", "Gain"))
    assert execute(postgresql, 'SELECT DISTINCT "Gain" FROM answers') == [("2",)]


def test_a_users_own_table_takes_text_as_its_types_and_fills_its_other_columns(database):
    serial = "integer" if database == SQLITE else "serial"
    others = f"n {serial} NOT NULL PRIMARY KEY, batch int NOT NULL DEFAULT 7, note text"
    create(database, f"{others}, prediction varchar(5), day date, id bigint, price numeric(8, 2)")
    NEW.assign(DAY="2024-01-31", price=["", "1.25"] * 30).to_csv("new.csv", index=False)
    succeeds(*command(database, "--keep", "id,DAY,price"))
    day = "2024-01-31" if database == SQLITE else date(2024, 1, 31)
    rows = execute(database, "SELECT n, batch, id, day, price FROM answers ORDER BY n")
    assert rows[:2] == [(1, 7, 0, day, None), (2, 7, 1, day, 1.25)]


@pytest.mark.parametrize(
    ("columns", "cause"),
    [
        ("id int", "no column 'prediction'"),
        ("id int, prediction text, owner text NOT NULL", "needs a value in 'owner'"),
        ("id int, prediction int", "'prediction' has the type INTEGER"),
        ("id boolean, prediction text", "'id' has the type BOOLEAN"),
        ("id date, prediction text", "'id' has the type DATE"),
    ],
)
def test_a_table_that_does_not_fit_is_refused_before_the_work(columns, cause, monkeypatch):
    monkeypatch.setattr(_HeldRows, "write", None)
    create(SQLITE, columns)
    assert cause in refusal(*command(SQLITE, "--keep", "id"))
    assert count(SQLITE) == 0


def test_a_long_id_keeps_its_digits_in_a_column_of_decimals(postgresql):
    create(postgresql, "prediction text, id numeric(20)")
    NEW[:1].assign(id=2**62 + 1).to_parquet("new.parquet")
    succeeds(*command(postgresql, "--id", "id", table="new.parquet"))
    assert execute(postgresql, "SELECT id FROM answers") == [(2**62 + 1,)]


def test_text_is_not_cut_short(postgresql):
    create(postgresql, "prediction varchar(4)")
    assert "VARCHAR(4)" in refusal(*command(postgresql))


def test_one_database_is_read_written_and_logged_to(model, database):
    NEW.to_sql("loans", sa.create_engine(database, poolclass=sa.NullPool), index=False)
    options = ["--query", "SELECT * FROM loans ORDER BY id", "--id", "id"]
    succeeds(*command(database, *options, table=database))
    succeeds(*command(database, *options, "--log", database, table=database))
    expected = list(zip(NEW.id, model.predict(NEW), strict=True))
    assert execute(database, "SELECT id, prediction FROM answers") == 2 * expected
    assert execute(database, "SELECT CAST(id AS int), action FROM decisions ORDER BY serial") == expected


@pytest.mark.parametrize("log", ["out.db", "other.db"])
def test_a_row_that_is_refused_late_leaves_neither_rows_nor_records(log):
    create(SQLITE, "id int CHECK (id < 59), prediction text")
    assert "CHECK constraint failed" in refusal(*command(SQLITE, "--id", "id", "--log", log))
    assert count(SQLITE) == count(f"sqlite:///{log}", "decisions") == 0


def test_a_log_that_goes_away_leaves_no_new_table(postgresql, postgresql_line, monkeypatch):
    commit = PendingLog.commit
    monkeypatch.setattr(PendingLog, "commit", lambda log: postgresql_line.cut() or commit(log))
    assert "Cannot write to the decision log" in refusal(*command(SQLITE, "--log", postgresql))
    assert os.path.exists("out.db")
    assert inspect(SQLITE).get_table_names() == []


def test_a_database_that_goes_away_in_mid_write_gets_nothing(postgresql, postgresql_line, monkeypatch):
    write = _HeldRows.write

    def write_and_plan_the_cut(*arguments):
        write(*arguments)
        postgresql_line.cut_after(sent=8_000)

    monkeypatch.setattr(_HeldRows, "write", write_and_plan_the_cut)
    inserted = []
    sa.event.listen(sa.Engine, "after_cursor_execute", note := lambda *call: inserted.append(call[2].split()[0]))
    said = refusal(*command(postgresql, "--log", "log.db"))
    sa.event.remove(sa.Engine, "after_cursor_execute", note)
    postgresql_line.mend()

    assert inserted[-2:] == ["CREATE", "INSERT"]
    assert "Cannot write to postgresql://tester:***@" in said
    assert PASSWORD not in said
    assert inspect(postgresql).get_table_names() == []
    assert count("sqlite:///log.db", "decisions") == 0


def test_a_query_that_fails_in_mid_read_leaves_no_table(postgresql):
    query = "SELECT 1.0 / (900 - n) AS risk FROM generate_series(1, 1000) AS n"
    said = refusal(*command(postgresql, "--query", query, table=postgresql))
    assert "division by zero" in said
    assert PASSWORD not in said
    assert inspect(postgresql).get_table_names() == []


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--out", SQLITE], "--out-table predictions"),
        (["--out", "out.db", "--out-table", "t"], "is for a database"),
        (["--out", "sqlite://", "--out-table", "t"], "must be in a file"),
        (["--out", "sqlite:///new.csv", "--out-table", "t"], "overwrite the input"),
        (["--out", SQLITE, "--out-table", "t."], "no name of a table"),
    ],
)
def test_mistakes_are_refused(options, cause):
    assert cause in refusal("predict", "model", "new.csv", *options)
    assert sorted(os.listdir()) == ["model", "new.csv"]
