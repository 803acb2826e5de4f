"""An MLflow store in a SQLite file: creating it safely, and repairing it after its folder has moved."""

import sqlite3
from contextlib import closing
from pathlib import Path

from misclass._utils.files import replace_atomically, write_bytes

# Where MLflow's private schema keeps absolute paths. A test moves a store and loads a model from it.
_PATH_COLUMN_OF_TABLE = {
    "experiments": "artifact_location",
    "runs": "artifact_uri",
    "logged_models": "artifact_location",
    "model_versions": "storage_location",
}


def address_of(database: Path) -> str:
    """A database's address, in which a `%` or a `?` of its path is escaped."""
    from sqlalchemy import URL

    return URL.create("sqlite", database=str(database.absolute())).render_as_string()


def database_at(address: str) -> Path | None:
    """The SQLite file that an address names, if it names one."""
    from sqlalchemy import make_url

    return Path(str(make_url(address).database)).absolute() if address.startswith("sqlite:///") else None


def artifacts_folder(database: Path) -> Path:
    """Where the files of a database's runs and models are kept."""
    return database.parent / "artifacts"


def prepare_database(database: Path) -> None:
    """Create the database if it is new, and mend its paths if it was last used in another folder."""
    if not database.exists():
        _create(database)

    location_file = database.with_suffix(".location")
    location = f"{database.parent.as_uri()}/"
    last_location = location_file.read_text() if location_file.exists() else None
    if last_location == location:
        return
    if last_location:
        _move_paths(database, last_location, location)
        _move_wheels(database, last_location, location)
    write_bytes(location_file, location.encode())


def _create(database: Path) -> None:
    from mlflow.store.tracking.sqlalchemy_store import SqlAlchemyStore

    with replace_atomically(database) as draft:  # a store killed while it is being created would never open again
        store = SqlAlchemyStore(address_of(draft), artifacts_folder(database).as_uri())
        store.engine.dispose()


def _move_paths(database: Path, old_location: str, new_location: str) -> None:
    """Point the paths under the old folder's `artifacts` at the new one's, in one transaction."""
    with closing(sqlite3.connect(database)) as connection, connection:
        for table, column in _PATH_COLUMN_OF_TABLE.items():
            connection.execute(
                f"UPDATE {table} SET {column} = :new || substr({column}, length(:old) + 1) "
                f"WHERE instr({column}, :old || 'artifacts/') = 1",
                {"old": old_location, "new": new_location},
            )


def _move_wheels(database: Path, old_location: str, new_location: str) -> None:
    """Do the same in the environments of the models that name their experiment's wheel."""
    old_prefix, new_prefix = (f"{location}artifacts/".encode() for location in (old_location, new_location))
    for name in ("requirements.txt", "conda.yaml"):
        for path in artifacts_folder(database).rglob(name):
            content = path.read_bytes()
            if old_prefix in content:
                write_bytes(path, content.replace(old_prefix, new_prefix))
