"""Reaching a database through SQLAlchemy, with errors that show no password and no row."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from misclass._utils.object_stores import is_object_store
from misclass._utils.passwords import HIDDEN, without_passwords, without_secrets_of
from misclass._utils.paths import is_address
from misclass.errors import MisclassError

if TYPE_CHECKING:
    from sqlalchemy import URL, Connection, Engine
    from sqlalchemy.exc import SQLAlchemyError

CONNECT_SECONDS = 10

_SCHEME = re.compile(r"[A-Za-z][\w+.:-]+://")  # a single letter is a drive of Windows
# What the drivers call their limit on the time to connect. Most would else wait for minutes.
_TIMEOUT_BY_DRIVER = {
    "psycopg": "connect_timeout",
    "psycopg2": "connect_timeout",
    "mysqldb": "connect_timeout",
    "pymysql": "connect_timeout",
    "pyodbc": "timeout",
}
_MALFORMED = (
    "The database's address is malformed. Write it as dialect://user:password@host:port/database or sqlite:///FILE, "
    "with %40 for each other @ and %25 for each %."
)
_READ_ONLY_BY_DIALECT = {
    "postgresql": "SET TRANSACTION READ ONLY",
    "sqlite": "PRAGMA query_only = ON",  # if it were opened with mode=ro, it would leave its working files behind
    "mysql": "SET SESSION TRANSACTION READ ONLY",
    "mariadb": "SET SESSION TRANSACTION READ ONLY",
    "oracle": "SET TRANSACTION READ ONLY",
}
_VALUE_IN_DATA_ERRORS = re.compile(r"'.*'|\".*\"")
# As MySQL, SQLite and SQL Server quote them.
_VALUE_IN_OTHER_ERRORS = re.compile(r"(?<=entry )'.*'(?= for key)|(?<=with text )'.*|(?<=key value is )\(.*")


class DatabaseError(MisclassError):
    """A database could not be reached, or refused."""


def is_database(address: object) -> bool:
    """Say whether this is a text of the form ``scheme://...`` that names no object store.

    Examples
    --------
    >>> is_database("sqlite:///loans.db"), is_database("s3://bucket/loans.csv"), is_database("loans.db")
    (True, False, False)
    """
    return isinstance(address, str) and bool(_SCHEME.match(address)) and not is_object_store(address)


def refuse_malformed_address(text: str) -> None:
    """Where a database or a file may be given, refuse what is neither, such as ``postgresql:/ann@host/risk``."""
    if is_address(text) and not is_database(text) and not is_object_store(text):
        raise DatabaseError(_MALFORMED)


def parse_address(address: str) -> "URL":
    """Take an address apart. The error for a malformed one shows nothing of it."""
    from sqlalchemy import exc, make_url

    try:
        url = make_url(re.sub("^postgres://", "postgresql://", address))  # libpq takes both
    except (exc.ArgumentError, ValueError):
        url = None
    if url is None or _has_stray_at_sign(url, address):
        raise DatabaseError(_MALFORMED)
    return url


def _has_stray_at_sign(url: "URL", address: str) -> bool:
    """SQLAlchemy ends a password at its first `@`. It would look up the rest as a host, and name that in errors."""
    if url.password is None:
        return "?" in (url.username or "") or "@" in (url.host or "")
    _, _, password_and_rest = address.partition("://")[2].partition(":")
    password, _, rest = password_and_rest.partition("@")
    is_port_and_query = re.match(r"\d+(/[^?]*)?\?\w+=", password)  # host:5432/name?password=a@b
    return "@" in rest or bool(is_port_and_query)


def create_engine(address: "str | URL", **engine_options: Any) -> "Engine":
    """Make the engine of a database. Nothing is connected yet; dispose of it when done.

    Parameters
    ----------
    address : str or URL
        A SQLAlchemy address.
    **engine_options
        For `sqlalchemy.create_engine`.
    """
    import sqlalchemy

    url = parse_address(address) if isinstance(address, str) else address
    try:
        connect_args = _connect_timeout(url) | engine_options.pop("connect_args", {})
        return sqlalchemy.create_engine(url, hide_parameters=True, connect_args=connect_args, **engine_options)
    except sqlalchemy.exc.NoSuchModuleError:
        raise DatabaseError(
            f"Neither SQLAlchemy nor fsspec knows {url.drivername}://. Check its spelling, or install its package."
        ) from None
    except ImportError as error:
        raise DatabaseError(_missing_driver_advice(url, error)) from None
    except (sqlalchemy.exc.ArgumentError, ValueError):
        raise DatabaseError(_MALFORMED) from None


def _connect_timeout(url: "URL") -> dict[str, int]:
    name = _TIMEOUT_BY_DRIVER.get(url.get_driver_name())
    is_set_by_user = name in url.query or (url.get_backend_name() == "postgresql" and "PGCONNECT_TIMEOUT" in os.environ)
    return {name: CONNECT_SECONDS} if name and not is_set_by_user else {}


def _missing_driver_advice(url: "URL", error: ImportError) -> str:
    if url.get_driver_name() == "psycopg":
        return "PostgreSQL needs the package psycopg. Install misclass with the extra postgresql: misclass[postgresql]."
    return (
        f"The driver for {url.drivername}:// is missing ({error}). Install it, or name another in the address, as in "
        "mysql+pymysql://."
    )


def make_read_only(connection: "Connection") -> None:
    """Have a new connection refuse to write, where the database can."""
    if statement := _READ_ONLY_BY_DIALECT.get(connection.dialect.name):
        connection.exec_driver_sql(statement)


@contextmanager
def explain_database_errors(address: str, attempt: str | None = None) -> Iterator[None]:
    """Turn SQLAlchemy's errors into a `DatabaseError` that has the cause, but no password and no value of a row.

    Parameters
    ----------
    address : str
        The database.
    attempt : str, optional
        Such as ``"write to"``. The message then starts with "Cannot write to ADDRESS."
    """
    from sqlalchemy.exc import SQLAlchemyError

    try:
        yield
    except SQLAlchemyError as error:
        failure = f"Cannot {attempt} {without_passwords(address)}. " if attempt else ""
        raise DatabaseError(f"{failure}The database says: {without_secrets_of(address, _cause(error))}.") from None


def _cause(error: "SQLAlchemyError") -> str:
    """The first line of the driver's message. The later ones quote statements and rows."""
    from sqlalchemy.exc import DataError

    original = getattr(error, "orig", None) or error
    first_line = str(original).strip().partition("\n")[0] or type(original).__name__
    values = _VALUE_IN_DATA_ERRORS if isinstance(error, DataError) else _VALUE_IN_OTHER_ERRORS
    return values.sub(HIDDEN, first_line).rstrip(".")
