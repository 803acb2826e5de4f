"""The three real databases, behind one way to fill a table and to run a query."""

import sqlite3
from contextlib import closing, contextmanager

import duckdb
import pandas as pd
import psycopg2

_TYPES = {"i": "BIGINT", "f": "DOUBLE PRECISION", "b": "BOOLEAN", "M": "TIMESTAMP", "O": "TEXT"}


class Database:
    def __init__(self, dialect, cursor):
        self.dialect = dialect
        self.cursor = cursor

    def fill(self, table, name="data"):
        """Make a table anew, with the rows' numbers in the column `place`."""
        table = table.assign(place=range(len(table)))
        columns = [f"{_quoted(column)} {_sql_type(dtype)}" for column, dtype in table.dtypes.items()]
        self.cursor.execute(f"DROP TABLE IF EXISTS {_quoted(name)}")
        self.cursor.execute(f"CREATE TABLE {_quoted(name)} ({', '.join(columns)})")
        cells = [_plain(cell) for row in table.astype(object).to_numpy() for cell in row]
        row = f"({', '.join(['%s' if self.dialect == 'postgresql' else '?'] * table.shape[1])})"
        self.cursor.execute(f"INSERT INTO {_quoted(name)} VALUES {', '.join([row] * len(table))}", cells)

    def column(self, query, name):
        self.cursor.execute(f"SELECT {name} FROM ({query}) AS result ORDER BY place")
        return [value for (value,) in self.cursor.fetchall()]


@contextmanager
def opened(dialect, address=None):
    if dialect == "postgresql":
        connection = psycopg2.connect(address)
        connection.autocommit = True
    else:
        connection = (sqlite3 if dialect == "sqlite" else duckdb).connect(":memory:")
    with closing(connection):
        yield Database(dialect, connection.cursor())


def _quoted(name):
    return '"' + name.replace('"', '""') + '"'


def _sql_type(dtype):
    return "TIMESTAMPTZ" if isinstance(dtype, pd.DatetimeTZDtype) else _TYPES[dtype.kind]


def _plain(cell):
    if pd.isna(cell):
        return None
    return cell.isoformat() if isinstance(cell, pd.Timestamp) else cell
