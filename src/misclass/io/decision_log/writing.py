"""Adding decisions to a log, in transactions."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from datetime import datetime
from functools import partial
from typing import Any, NamedTuple, Self

import sqlalchemy as sa

from misclass._utils.files import explain_write_errors
from misclass._utils.passwords import without_passwords
from misclass.io.databases import DatabaseError, create_engine, explain_database_errors
from misclass.io.decision_log.table import DECISIONS, VERSION, LogAddress, has_log

WAIT_SECONDS = 30  # for another writer of a SQLite file, a free connection, or PostgreSQL's answer

# With these, libpq gives up on a host that has gone silent, whether it is sending to it or waiting for it.
_SILENCE_LIMITS = {"keepalives_idle": "10", "keepalives_interval": "5", "tcp_user_timeout": str(1000 * WAIT_SECONDS)}
_OWNER_ONLY = 0o600  # SQLite gives its two files beside the log the same permissions
_BYTES_OF_WAL = 2**24
_RECORDS_AT_ONCE = 10_000
_ATTEMPTS_TO_CREATE = 5
_SECONDS_BETWEEN_ATTEMPTS = 0.1
_WRITTEN = [name for name in DECISIONS.columns.keys() if name != "serial"]  # noqa: SIM118
_STAGED = sa.Table("staged", sa.MetaData(), *(sa.Column(n, DECISIONS.c[n].type) for n in _WRITTEN), schema="temp")
# Made once, since a server runs one for each request. `inline` does not ask for the new serial.
_ADD_TO_LOG, _ADD_TO_STAGED = DECISIONS.insert().inline(), _STAGED.insert()


class Record(NamedTuple):
    """One decision, as the log's columns hold it. `docs/decision-log.md` says what each means."""

    id: str | None
    row: str
    parsed: str | None
    decided_at: datetime
    model: str
    action: str
    propensity: float
    expected_cost: float | None
    planned_action: str
    own_action: str
    format_version: int = VERSION


class DecisionLog:
    """A log that is open for writing. Threads may share it; close it, or use it as a context.

    The table is created if there is none. Each failure of the database is a `DatabaseError` without a password.

    Parameters
    ----------
    address : str
        A SQLAlchemy address, or the path of a SQLite file.
    """

    def __init__(self, address: str) -> None:
        self._address = address
        url, self._file = LogAddress.of(address)
        if self._file:
            with explain_write_errors(self._file), suppress(FileExistsError):
                self._file.parent.mkdir(parents=True, exist_ok=True)
                self._file.touch(_OWNER_ONLY, exist_ok=False)
            self._engine = _create_sqlite_engine(url)
        else:
            self._engine = _create_server_engine(url)

        try:
            with self._explain_errors(), self._engine.connect() as connection:
                self._prepare(connection)
        except BaseException:
            self.close()
            raise
        self._file_id = self._identify_file()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        """Give up the connections."""
        self._engine.dispose()

    def write(self, records: Sequence[Record]) -> None:
        """Add records in one transaction. Once this returns, they outlive the process."""
        with self._explain_errors(), self._engine.begin() as connection:
            _insert(connection, _ADD_TO_LOG, records)
            self._require_same_file()

    @contextmanager
    def transaction(
        self, also: Callable[[sa.Connection], None] | None = None
    ) -> Iterator[Callable[[Sequence[Record]], None]]:
        """Yield a function that adds records. All are committed when the block ends, or none if it fails.

        SQLite has one writer at a time. There the records wait in a temporary table, so that other writers are held
        up only while they are copied at the end.

        `also` is called last, and what it writes to the same database is part of the transaction.
        """
        with self._explain_errors():
            connection = self._engine.connect()
        try:
            if self._file:
                with self._explain_errors():
                    connection.exec_driver_sql("PRAGMA synchronous = FULL")
                    _STAGED.create(connection)
            yield partial(self._add, connection, _ADD_TO_STAGED if self._file else _ADD_TO_LOG)
            with self._explain_errors():
                if self._file:
                    connection.execute(DECISIONS.insert().from_select(_WRITTEN, _STAGED.select()))
                if also:
                    also(connection)
                self._require_same_file()
                connection.commit()
        finally:
            connection.invalidate()  # closing it for good undoes all that is open, even if the database is gone
            connection.close()

    def _add(self, connection: sa.Connection, statement: sa.Insert, records: Sequence[Record]) -> None:
        with self._explain_errors():
            _insert(connection, statement, records)

    def _explain_errors(self) -> AbstractContextManager[None]:
        return explain_database_errors(self._address, "write to the decision log")

    def _prepare(self, connection: sa.Connection) -> None:
        """Create the table if need be, and make sure that it can be written."""
        for attempts_left in reversed(range(_ATTEMPTS_TO_CREATE)):
            try:
                self._create_table(connection)
                break
            except sa.exc.DBAPIError:  # as when another process creates it at the same moment
                if not attempts_left:
                    raise
                connection.rollback()
                time.sleep(_SECONDS_BETWEEN_ATTEMPTS)

        no_records = sa.select(*(sa.cast(sa.null(), DECISIONS.c[name].type) for name in _WRITTEN)).where(sa.false())
        connection.execute(DECISIONS.insert().from_select(_WRITTEN, no_records))

    def _create_table(self, connection: sa.Connection) -> None:
        exists = has_log(connection, without_passwords(self._address))
        if self._file:  # in this mode, readers and the writer do not wait for each other
            connection.exec_driver_sql("PRAGMA journal_mode = WAL")
        if not exists:
            DECISIONS.create(connection)
        connection.commit()

    def _identify_file(self) -> int | None:
        with suppress(OSError):
            return self._file.stat().st_ino if self._file else None
        return None

    def _require_same_file(self) -> None:
        """SQLite would go on writing to a deleted file, and all those records would be lost."""
        if self._identify_file() != self._file_id:
            raise DatabaseError(
                f"The decision log {self._address} was moved or deleted while it was open. Start the command again."
            )


def _create_server_engine(url: sa.URL) -> sa.Engine:
    if url.drivername in ("postgresql", "postgresql+psycopg", "postgresql+psycopg2"):
        url = url.set(query={**_SILENCE_LIMITS, **url.query})
    engine = create_engine(url, pool_pre_ping=True, pool_timeout=WAIT_SECONDS)
    if engine.dialect.name == "postgresql":
        # It is set in each transaction, since PgBouncer refuses it as an option of the connection.
        time_limit = f"SET LOCAL statement_timeout = '{WAIT_SECONDS}s'"
        sa.event.listen(engine, "begin", lambda connection: connection.exec_driver_sql(time_limit))
    return engine


def _create_sqlite_engine(url: sa.URL) -> sa.Engine:
    # With one connection, threads queue for their turn. Inside SQLite they would sleep and try again.
    engine = create_engine(
        url, pool_size=1, max_overflow=0, pool_timeout=WAIT_SECONDS, connect_args={"timeout": WAIT_SECONDS}
    )

    @sa.event.listens_for(engine, "connect")
    def configure(connection: Any, _: object) -> None:
        connection.execute("PRAGMA synchronous = NORMAL")  # a commit waits for the system, but not for the disk
        connection.execute(f"PRAGMA journal_size_limit = {_BYTES_OF_WAL}")  # or a large commit leaves it large

    return engine


def _insert(connection: sa.Connection, statement: sa.Insert, records: Sequence[Record]) -> None:
    for start in range(0, len(records), _RECORDS_AT_ONCE):
        connection.execute(statement, [record._asdict() for record in records[start : start + _RECORDS_AT_ONCE]])
