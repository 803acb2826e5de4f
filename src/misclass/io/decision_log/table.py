"""The table of a decision log, and telling it from any other."""

from pathlib import Path
from typing import NamedTuple

import sqlalchemy as sa

from misclass._utils.object_stores import is_object_store
from misclass.errors import MisclassError
from misclass.io.databases import DatabaseError, is_database, parse_address, refuse_malformed_address

VERSION = 1

DECISIONS = sa.Table(
    "decisions",
    sa.MetaData(),
    sa.Column("serial", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), primary_key=True),
    sa.Column("format_version", sa.Integer(), nullable=False),
    sa.Column("id", sa.Text()),
    sa.Column("row", sa.Text(), nullable=False),
    sa.Column("parsed", sa.Text()),
    sa.Column("decided_at", sa.DateTime(timezone=True), nullable=False),
    sa.Column("model", sa.Text(), nullable=False),
    sa.Column("action", sa.Text(), nullable=False),
    sa.Column("propensity", sa.Double(), nullable=False),
    sa.Column("expected_cost", sa.Double()),
    sa.Column("planned_action", sa.Text(), nullable=False),
    sa.Column("own_action", sa.Text(), nullable=False),
    sqlite_autoincrement=True,  # or the serials of deleted records would be used again
)


class LogAddress(NamedTuple):
    """Where a log is. `file` is None unless it is SQLite."""

    url: sa.URL
    file: Path | None

    @classmethod
    def of(cls, address: str) -> "LogAddress":
        """Read a SQLAlchemy address, or the path of a SQLite file."""
        if is_object_store(address):
            raise MisclassError("A decision log cannot be in an object store. Give a database's address, or a path.")
        refuse_malformed_address(address)
        url = parse_address(address) if is_database(address) else sa.URL.create("sqlite", database=address)
        if url.get_backend_name() != "sqlite":
            return cls(url, None)
        if url.database in (None, "", ":memory:") or "uri" in url.query:
            raise MisclassError("A decision log in SQLite must be a file. Give its path, such as decisions.db.")
        file = Path(str(url.database)).expanduser().absolute()
        return cls(url.set(database=str(file)), file)


def has_log(connection: sa.Connection, shown: str) -> bool:
    """Say whether a database has the table. Refuse one that is not ours, or is of a later version."""
    inspector = sa.inspect(connection)
    if not inspector.has_table(DECISIONS.name):
        return False

    names = {column["name"] for column in inspector.get_columns(DECISIONS.name)}
    if names >= {"serial", "format_version", "decided_at"}:
        latest = sa.select(DECISIONS.c.format_version).order_by(DECISIONS.c.serial.desc()).limit(1)
        require_readable(connection.scalar(latest) or VERSION, shown)
    if names != set(DECISIONS.columns.keys()):
        raise DatabaseError(
            f"{shown} has a table {DECISIONS.name} with other columns than a decision log of this misclass. "
            "Give another database, or upgrade misclass if a later one wrote it."
        )
    return True


def require_readable(version: int, shown: str) -> None:
    """Refuse records that a later release wrote."""
    if version > VERSION:
        raise DatabaseError(
            f"The decision log {shown} has format version {version}, which is newer than this misclass knows "
            f"({VERSION}). Upgrade misclass."
        )
