"""Reaching a database, and what its errors show."""

import sys
import traceback

import pytest

from misclass.io.databases import DatabaseError, create_engine, explain_database_errors
from tests.servers import PASSWORD, execute


def failure(address, statement="SELECT 1"):
    """All that Python would print of the error."""
    with pytest.raises(DatabaseError) as caught, explain_database_errors(address, "use"):  # noqa: SIM117
        with create_engine(address).begin() as connection:
            connection.exec_driver_sql(statement)
    return "".join(traceback.format_exception(caught.value))


def test_a_database_that_is_away_is_named_without_its_password(postgresql, postgresql_line):
    postgresql_line.cut()
    printed = failure(postgresql)
    assert f"Cannot use {postgresql.replace(PASSWORD, '***')}. The database says: connection failed" in printed
    assert PASSWORD not in printed


def test_an_error_shows_no_value_of_a_row(postgresql):
    execute(postgresql, "CREATE TABLE people (name text PRIMARY KEY)", "INSERT INTO people VALUES ('Annabel')")
    for statement, cause in [
        ("SELECT name::int FROM people", "invalid input syntax for type integer"),
        ("INSERT INTO people SELECT * FROM people", 'violates unique constraint "people_pkey"'),
    ]:
        printed = failure(postgresql, statement)
        assert cause in printed
        assert "Annabel" not in printed


def test_a_missing_driver_names_the_extra(monkeypatch, closed_port):
    monkeypatch.setitem(sys.modules, "psycopg", None)
    assert "misclass[postgresql]" in failure(f"postgresql://127.0.0.1:{closed_port}/loans")
