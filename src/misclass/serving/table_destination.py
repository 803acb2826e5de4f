"""`predict --out ADDRESS --out-table NAME`: a table in a database, which gets all the rows or none."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd
import pyarrow as pa
import sqlalchemy as sa

from misclass._utils.passwords import without_passwords
from misclass._utils.paths import FilePath
from misclass.errors import MisclassError
from misclass.io.backlog import Backlog
from misclass.io.databases import create_engine, explain_database_errors, parse_address
from misclass.io.decision_log.writing import WAIT_SECONDS
from misclass.io.sql_tables import MisfitError, SqlTable
from misclass.io.writing import as_arrow, explain_mixed_types, widen_types
from misclass.serving.overwriting import require_apart

if TYPE_CHECKING:
    from misclass.serving.pending_log import PendingLog


@dataclass
class _HeldRows:
    """Keeps the output on disk until it is complete, and learns its columns' types from all of it."""

    backlog: Backlog[pa.Table]
    schema: pa.Schema = field(default_factory=lambda: pa.schema([]))

    def write(self, frame: pd.DataFrame) -> None:
        rows = as_arrow(frame)
        with explain_mixed_types():
            self.schema = pa.unify_schemas([self.schema, rows.schema], promote_options="permissive")
        self.backlog.add(rows)

    def notes(self) -> list[str]:
        return []


class TableDestination:
    """A table that is appended to, or created.

    Its transaction starts only when the input has been read to its end. So the input may be the same SQLite file, and
    other writers do not wait for the model.

    Parameters
    ----------
    address, name : str
        The database and the table.
    inputs : sequence of path
        The files and folders that must stay as they are.
    """

    keeps_types = True

    def __init__(self, address: str, name: str, inputs: Sequence[FilePath]) -> None:
        self._address = address
        self._url = parse_address(address)
        self._table = SqlTable.named(name)
        self.file: Path | None = None
        if self._url.get_backend_name() == "sqlite":
            if self._url.database in (None, "", ":memory:") or "uri" in self._url.query:
                raise MisclassError("A table in SQLite must be in a file. Write its address as sqlite:///FILE.")
            self.file = Path(str(self._url.database))
            require_apart(self.file, inputs, "out")

    def require_fit(self, sample: pd.DataFrame) -> None:
        """Refuse a database that cannot be reached or written, or a table that could not take rows like these."""
        is_new_file = self.file is not None and not self.file.exists()
        with self._transaction(sa.make_url("sqlite://") if is_new_file else self._url) as connection:
            self._table.require_fit(connection, widen_types(as_arrow(sample)))

    @contextmanager
    def open(self, raw: bool, log: "PendingLog | None") -> Iterator[_HeldRows]:
        """Give a writer, whose rows are committed when the block ends, and not before the log."""
        with Backlog[pa.Table]() as backlog:
            rows = _HeldRows(backlog)
            yield rows

            if log and self._is_database_of(log):  # two transactions would wait for each other in SQLite
                log.commit(also=partial(self._append_in_log, rows))
                return
            if self.file:
                self.file.parent.mkdir(parents=True, exist_ok=True)
            with self._transaction(self._url) as connection:
                self._append(rows, connection)
                if log:
                    log.commit()
                connection.commit()

    def _append(self, rows: _HeldRows, connection: sa.Connection) -> None:
        schema = widen_types(rows.schema.empty_table()).schema
        self._table.append(connection, schema, map(widen_types, rows.backlog.drain()))

    def _append_in_log(self, rows: _HeldRows, connection: sa.Connection) -> None:
        with self._explain_errors():
            self._append(rows, connection)

    def _is_database_of(self, log: "PendingLog") -> bool:
        url, file = log.address
        if self.file and file:
            return self.file.exists() and self.file.samefile(file)
        return url == self._url

    @contextmanager
    def _transaction(self, url: sa.URL) -> Iterator[sa.Connection]:
        """Give a connection, and roll back whatever the block does not commit."""
        with self._explain_errors():
            connect_args = {"timeout": WAIT_SECONDS} if self.file else {}
            connection = create_engine(url, poolclass=sa.NullPool, connect_args=connect_args).connect()
            try:
                if self.file:  # its driver would begin only at the first row, after the table has been created
                    connection.exec_driver_sql("BEGIN IMMEDIATE")
                yield connection
            finally:
                connection.invalidate()  # it hangs up, which cannot fail if the database is gone

    @contextmanager
    def _explain_errors(self) -> Iterator[None]:
        with explain_database_errors(self._address, "write to"):
            try:
                yield
            except MisfitError as error:
                raise MisclassError(f"Cannot write to {without_passwords(self._address)}. {error}") from None
