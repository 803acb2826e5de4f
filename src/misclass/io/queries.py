"""The rows of a user's query, read in batches and in a transaction that cannot write."""

import sqlite3
from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from misclass._utils.passwords import without_passwords
from misclass._utils.spelling import option
from misclass.errors import MisclassError
from misclass.io.backlog import Backlog
from misclass.io.databases import DatabaseError, create_engine, explain_database_errors, make_read_only, parse_address
from misclass.io.formats.chunks import rows_per_chunk
from misclass.io.formats.header import column_names
from misclass.io.formats.python_columns import ValueType, as_column, common_type, types_of
from misclass.io.formats.source import Lineage, ReadOptions, RowSource, Source

if TYPE_CHECKING:
    from sqlalchemy import URL, Connection, CursorResult

_Batch = list[tuple[Any, ...]]  # the values of some rows, by column

_ROWS_MEASURED = 200  # the first rows, whose size decides how many make a batch
_DRIVERS_OF_ONE_STATEMENT = ("psycopg", "pysqlite")  # they refuse a second by themselves
# By the numbers in PostgreSQL's catalogue pg_type. All other types are read as text.
_POSTGRESQL_TYPES: dict[object, ValueType] = {
    16: ValueType.BOOLEAN,
    20: ValueType.INTEGER,
    21: ValueType.INTEGER,
    23: ValueType.INTEGER,
    700: ValueType.FLOAT,
    701: ValueType.FLOAT,
    1082: ValueType.DATE,
    1114: ValueType.TIME,
    1184: ValueType.ZONED_TIME,
    1186: ValueType.DURATION,
    1700: ValueType.DECIMAL,
}


class QueryRows(RowSource):
    """What a query gives. Each reading runs it anew.

    Parameters
    ----------
    address : str
        The database, as SQLAlchemy names it.
    query : str
        One SELECT, which reaches the database as it is written.
    """

    def __init__(self, address: str, query: str) -> None:
        self._address = address
        self._url = parse_address(address)
        self.query = query
        self.name = Path(self._url.database or "").name or self._url.get_backend_name()

    def __str__(self) -> str:
        return without_passwords(self._address)

    def lineage(self) -> Lineage:
        """Give the database and the query."""
        return Lineage("database", {"uri": str(self), "query": without_passwords(self.query)})

    @contextmanager
    def read(self, options: ReadOptions) -> Iterator[Source]:
        """Run the query."""
        _require_sqlite_file(self._url)
        with self._connect() as connection:
            try:
                with explain_database_errors(self._address):
                    result = _execute_read_only(connection, self.query)
            except DatabaseError as error:
                raise DatabaseError(f"{error} Check {option('query')}, which must be one SELECT.") from None
            names = column_names(list(result.keys()))
            with closing(self._read_chunks(connection, result, names, options)) as chunks:
                yield Source(f"a query in {connection.dialect.name}", chunks, names=names)

    @contextmanager
    def _connect(self) -> Iterator["Connection"]:
        from sqlalchemy import NullPool

        with explain_database_errors(self._address):
            connection = create_engine(self._url, poolclass=NullPool).connect()
        try:
            yield connection
        finally:
            connection.invalidate()  # it hangs up, which rolls back, and cannot fail if the database is gone

    def _read_chunks(
        self, connection: "Connection", result: "CursorResult", names: list[str], options: ReadOptions
    ) -> Generator[pd.DataFrame, None, None]:
        with explain_database_errors(self._address), Backlog[_Batch]() as backlog:
            batches = _fetch_batches(result, len(names), options)
            if connection.dialect.name == "postgresql":
                types = [_POSTGRESQL_TYPES.get(column[1], ValueType.TEXT) for column in result.cursor.description]
            else:
                # Only all the values tell a column's type: SQLite has none, and other drivers each name theirs.
                types = _hold_and_find_types(batches, backlog, len(names))
                batches = backlog.drain()

            byte_count = 0
            for batch in batches:
                columns = zip(names, batch, types, strict=True)
                chunk = pd.DataFrame(
                    {name: as_column(values, kind, options.encoding) for name, values, kind in columns}
                )
                byte_count += int(chunk.memory_usage().sum())
                options.require_bytes(byte_count)
                yield chunk


def _require_sqlite_file(url: "URL") -> None:
    """SQLite would create a file that is not there."""
    if url.get_backend_name() != "sqlite" or url.database in (None, "", ":memory:"):
        return
    file = Path(str(url.database).removeprefix("file:") if "uri" in url.query else str(url.database))
    if not file.is_file():
        raise MisclassError(
            f"There is no file {file.absolute()}. Write sqlite:///RELATIVE/PATH, or sqlite:////ABSOLUTE/PATH."
        )


def _execute_read_only(connection: "Connection", query: str) -> "CursorResult":
    if connection.dialect.driver not in _DRIVERS_OF_ONE_STATEMENT:
        _require_one_statement(query)
    make_read_only(connection)
    if isinstance(driver_connection := connection.connection.driver_connection, sqlite3.Connection):
        driver_connection.setlimit(sqlite3.SQLITE_LIMIT_ATTACHED, 0)  # ATTACH and VACUUM INTO would create files

    # Without `no_parameters`, the driver would take each % for a placeholder.
    result = connection.exec_driver_sql(query, execution_options={"stream_results": True, "no_parameters": True})
    if not result.returns_rows:
        raise MisclassError(f"The query gives no table. Give {option('query')} a SELECT.")
    return result


def _require_one_statement(query: str) -> None:
    """A second statement could end the read-only transaction, and a third could write."""
    import sqlparse

    if len(sqlparse.split(sqlparse.format(query, strip_comments=True))) > 1:
        raise MisclassError(f"The query has several statements. Give {option('query')} one SELECT.")


def _fetch_batches(result: "CursorResult", column_count: int, options: ReadOptions) -> Iterator[_Batch]:
    """The first batch comes even if it has no rows."""
    rows = list(result.fetchmany(_ROWS_MEASURED))
    if not rows:
        yield [()] * column_count
        return

    bytes_per_row = sum(len(str(value)) for row in rows for value in row) / len(rows)
    batch_size = rows_per_chunk(column_count, bytes_per_row)
    if len(rows) < batch_size:
        rows += result.fetchmany(batch_size - len(rows))

    row_count = 0
    while rows:
        row_count += len(rows)
        options.require_shape(row_count, column_count)
        yield list(zip(*rows, strict=True))
        rows = list(result.fetchmany(batch_size))


def _hold_and_find_types(batches: Iterator[_Batch], backlog: Backlog[_Batch], column_count: int) -> list[ValueType]:
    types_by_column: list[set[ValueType]] = [set() for _ in range(column_count)]
    for batch in batches:
        backlog.add(batch)
        for types, values in zip(types_by_column, batch, strict=True):
            types.update(types_of(values))
    return list(map(common_type, types_by_column))
