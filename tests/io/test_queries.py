"""The rows of a query, held to the same table in Parquet and CSV."""

import sqlite3
from contextlib import closing
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from misclass import MisclassError
from misclass.io import queries
from misclass.io.formats import chunks
from misclass.io.formats.detection import explain_read_errors, open_table
from misclass.io.locations import locate_table
from misclass.io.tables import read_table
from tests.servers import PASSWORD, execute

BIG = 2**62 + 1
UUID = "6f1e0c0a-52b8-4d0e-9a55-0b7f3f1f6c11"
# By name: a value in SQL, the same in Python, and its type in Parquet.
STORED = {
    "id": (f"{BIG}::bigint", BIG, pa.int64()),
    "age": ("41::smallint", 41, pa.int64()),
    "risk": ("1.125::float8", 1.125, pa.float64()),
    "amount": ("1.250::numeric", Decimal("1.250"), pa.decimal128(9, 3)),
    "account": ("123456789012345678901::numeric", Decimal("123456789012345678901"), pa.decimal128(21, 0)),
    "abroad": ("true", True, pa.bool_()),
    "day": ("'2024-02-01'::date", date(2024, 2, 1), pa.date32()),
    "at": ("'2024-02-01 08:30'::timestamp", datetime(2024, 2, 1, 8, 30), pa.timestamp("us")),
    "zoned": (
        "'2024-02-01 08:30-05'::timestamptz",
        datetime(2024, 2, 1, 13, 30, tzinfo=UTC),
        pa.timestamp("us", "UTC"),
    ),
    "wait": ("'36 hours'::interval", timedelta(hours=36), pa.duration("us")),
    "key": (f"'{UUID}'::uuid", UUID, pa.string()),
    "city": ("'Łódź'::text", "Łódź", pa.string()),
    "raw": ("'ab'::bytea", b"ab", pa.binary()),
    "tags": ("ARRAY[1, 2]", [1, 2], pa.list_(pa.int64())),
}


@pytest.fixture
def two_rows_at_a_time(monkeypatch):
    monkeypatch.setattr(queries, "_ROWS_MEASURED", 1)
    monkeypatch.setattr(queries, "rows_per_chunk", lambda *_: 2)


@pytest.fixture
def sqlite():
    return "sqlite:///loans.db"


@pytest.fixture(params=["sqlite", "postgresql"])
def database(request):
    """Each kind of database, with the numbers 1 to 3 in the table `t`."""
    address = request.getfixturevalue(request.param)
    execute(address, "CREATE TABLE t (n integer)", "INSERT INTO t VALUES (1), (2), (3)")
    return address


def chunks_of(address, query, **options):
    location = locate_table(address, query)
    with explain_read_errors(location), open_table(location, **options) as source:
        return list(source.chunks)


def test_postgresqls_types_are_read_as_parquets_are(postgresql, two_rows_at_a_time):
    """The first batch is all NULL, and the connection is in another time zone."""
    columns = ", ".join(f"CASE WHEN n = 3 THEN {sql} END AS {name}" for name, (sql, _, _) in STORED.items())
    arrays = {name: pa.array([None, None, value, None], kind) for name, (_, value, kind) in STORED.items()}
    pq.write_table(pa.table(arrays), "same.parquet")

    in_tokyo = f"{postgresql}?options=-c%20timezone%3DAsia/Tokyo"
    table = read_table(locate_table(in_tokyo, f"SELECT {columns} FROM generate_series(1, 4) AS n"))
    same = read_table(Path("same.parquet"))
    pd.testing.assert_frame_equal(table.frame, same.frame)
    assert table.schema == same.schema
    assert table.frame["id"][2] == BIG


def test_sqlites_loose_types_are_read_as_csv_is(sqlite, two_rows_at_a_time):
    rows = [
        (None, 1, 1.125, BIG, None, "2024-02-01"),
        (None, 2, 2.25, None, None, "2024-02-13"),
        (7, 2.5, "", BIG + 1, None, None),
        (8, None, "3.5", BIG + 2, None, "2024-02-14"),
    ]
    with closing(sqlite3.connect("loans.db")) as connection, connection:
        connection.execute("CREATE TABLE t (late, widening, mixed, id, empty, day)")
        connection.executemany("INSERT INTO t VALUES (?, ?, ?, ?, ?, ?)", rows)
    lines = [",".join("" if value is None else str(value) for value in row) for row in rows]
    Path("same.csv").write_text("\n".join(["late,widening,mixed,id,empty,day", *lines]))

    table = read_table(locate_table(sqlite, "SELECT * FROM t"), as_written=["id"]).frame
    same = read_table(Path("same.csv"), as_written=["id"]).frame
    assert table["id"].dropna().tolist() == [str(BIG), str(BIG + 1), str(BIG + 2)]
    pd.testing.assert_frame_equal(table.drop(columns="id").astype({"late": float}), same.drop(columns="id"))

    first, second = chunks_of(sqlite, "SELECT widening, mixed FROM t")
    assert first.dtypes.tolist() == second.dtypes.tolist() == [float, "str"]


def test_a_long_integer_among_floats_keeps_its_digits(sqlite):
    execute(sqlite, "CREATE TABLE t (n)", f"INSERT INTO t VALUES ({BIG}), (0.5)")
    [chunk] = chunks_of(sqlite, "SELECT n FROM t")
    assert chunk["n"].tolist() == [str(BIG), "0.5"]


def test_postgresql_computes_only_the_rows_that_are_fetched(postgresql, two_rows_at_a_time):
    with open_table(locate_table(postgresql, "SELECT 1 / (9 - n) AS x FROM generate_series(1, 9) AS n")) as source:
        assert len(next(source.chunks)) == 2
        with pytest.raises(MisclassError, match="division by zero"):
            list(source.chunks)


def test_long_cells_make_short_batches(sqlite, monkeypatch):
    monkeypatch.setattr(queries, "_ROWS_MEASURED", 1)
    monkeypatch.setattr(chunks, "CHUNK_BYTES", 2500)
    execute(sqlite, "CREATE TABLE t (note)", f"INSERT INTO t VALUES {', '.join([f'({1000 * chr(97)!r})'] * 5)}")
    assert list(map(len, chunks_of(sqlite, "SELECT note FROM t"))) == [2, 2, 1]
    with pytest.raises(MisclassError, match="Too many bytes"):
        chunks_of(sqlite, "SELECT note FROM t", max_bytes=3000)


def test_a_query_reaches_the_database_as_it_is_written(database):
    [chunk] = chunks_of(database, "SELECT '100% :name ::x %s %(a)s ?;' AS text, n % 2 AS odd FROM t; -- all\n")
    assert chunk.to_dict("list") == {"text": ["100% :name ::x %s %(a)s ?;"] * 3, "odd": [1, 0, 1]}

    [no_rows] = chunks_of(database, "SELECT n FROM t WHERE n > 3")
    assert (list(no_rows), len(no_rows)) == (["n"], 0)
    with pytest.raises(MisclassError, match="names 'n' more than once"):
        chunks_of(database, "SELECT n, n FROM t")


WRITING = [
    "DELETE FROM t",
    "DELETE FROM t RETURNING n",
    "DROP TABLE t",
    "WITH gone AS (DELETE FROM t RETURNING n) SELECT * FROM gone",
    "SELECT 1; DELETE FROM t",
    "SELECT 1; COMMIT; BEGIN READ WRITE; DELETE FROM t; COMMIT",
    "PRAGMA query_only = OFF; DELETE FROM t; COMMIT",
]


def test_a_query_cannot_write(database):
    addresses = {database, database.replace("postgresql://", "postgresql+psycopg2://")}
    for address in addresses:
        for query in WRITING:
            with pytest.raises(MisclassError):
                chunks_of(address, query)
    assert execute(database, "SELECT count(*) FROM t") == [(3,)]


def test_a_function_cannot_write_what_no_rollback_undoes(postgresql):
    execute(postgresql, "CREATE SEQUENCE ids")
    with pytest.raises(MisclassError, match="read-only transaction"):
        chunks_of(postgresql, "SELECT nextval('ids')")


def test_sqlite_can_be_written_while_its_rows_are_worked_on(sqlite, two_rows_at_a_time):
    execute(sqlite, "CREATE TABLE t (n)", "INSERT INTO t VALUES (1), (2), (3), (4), (5)")
    with open_table(locate_table(sqlite, "SELECT n FROM t")) as source:
        next(source.chunks)
        execute(f"{sqlite}?timeout=0", "INSERT INTO t VALUES (6)")
        assert pd.concat(source.chunks)["n"].tolist() == [3, 4, 5]


def test_a_database_that_goes_away_ends_the_rows_with_an_error(postgresql, postgresql_line, caplog):
    postgresql_line.cut_after(received=50_000)
    with pytest.raises(MisclassError, match=r"Cannot read postgresql://tester:\*\*\*@.* The database says") as caught:
        chunks_of(postgresql, "SELECT n FROM generate_series(1, 20000) AS n")
    assert PASSWORD not in str(caught.value)
    assert not caplog.records


@pytest.mark.parametrize(
    ("table", "query", "said"),
    [
        ("sqlite:///lons.db", "SELECT 1", "There is no file .*lons.db"),
        ("sqlite:///file:lons.db?uri=true", "SELECT 1", "There is no file .*lons.db"),
        ("sqlite://loans.db", "SELECT 1", "malformed"),
        ("sqlite:///loans.db", " ", "say which rows to read: --query"),
        ("sqlite:///loans.db", "SELECT * FROM lons", "no such table: lons"),
        ("sqlite:///loans.db", "-- nothing", "gives no table"),
        ("sqlite:///loans.db", "VACUUM INTO 'copy.db'", "must be one SELECT"),
        ("sqlit:///loans.db", "SELECT 1", "Neither SQLAlchemy nor fsspec knows sqlit://"),
        ("loans.db", "SELECT 1", "--query is for a database"),
        ("loans.db", None, "It is a SQLite database. Give it as sqlite:///FILE"),
    ],
)
def test_a_mistake_is_named_and_creates_no_file(sqlite, table, query, said):
    execute(sqlite, "CREATE TABLE t (n)")
    with pytest.raises(MisclassError, match=said):
        chunks_of(table, query)
    assert [path.name for path in Path().iterdir()] == ["loans.db"]
