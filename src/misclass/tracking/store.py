"""The MLflow store: `MLFLOW_TRACKING_URI`, or else SQLite in `./mlruns`."""

import hashlib
import logging
import os
import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import filelock

from misclass.errors import MisclassError
from misclass.files import cache_folder, replacing, write_bytes

if TYPE_CHECKING:
    pass

_DEFAULTS = {
    "DO_NOT_TRACK": "true",
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "MLFLOW_MODEL_CATALOG_URI": "",
    "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false",
    "MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR": "false",
    "MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT": "true",
    # MLflow's own patience with a server that is gone is several minutes.
    "MLFLOW_HTTP_REQUEST_MAX_RETRIES": "2",
    "MLFLOW_HTTP_REQUEST_BACKOFF_FACTOR": "1",
    "MLFLOW_HTTP_REQUEST_TIMEOUT": "30",
}
# Where MLflow's private schema keeps absolute paths. A test moves a store and loads a model from it.
_PATH_COLUMNS = {
    "experiments": "artifact_location",
    "runs": "artifact_uri",
    "logged_models": "artifact_location",
    "model_versions": "storage_location",
}


class TrackingError(MisclassError):
    """MLflow could not be reached or written."""


def configure() -> None:
    """Switch MLflow's telemetry off. Call it before MLflow is imported."""
    for name, value in _DEFAULTS.items():
        os.environ.setdefault(name, value)


class TrackingStore:
    """A connection. A local store is created if it is new, and repaired if it has moved."""

    def __init__(self) -> None:
        configure()
        from mlflow import MlflowClient

        logging.getLogger("mlflow").setLevel(logging.ERROR)
        self.uri = os.environ.get("MLFLOW_TRACKING_URI") or f"sqlite:///{Path('mlruns/mlflow.db').absolute()}"
        local = self.uri.startswith("sqlite:///")
        self.database = Path(self.uri.removeprefix("sqlite:///")).absolute() if local else None
        name = f"mlflow-{hashlib.sha256(self.uri.encode()).hexdigest()[:16]}.lock"
        self._lock = filelock.FileLock(self.database.with_suffix(".lock") if self.database else cache_folder() / name)
        with self.session():
            if self.database:
                _prepare(self.database)
            self.client: MlflowClient = MlflowClient(self.uri, self.uri)
            self.client.search_experiments(max_results=1)

    @contextmanager
    def session(self) -> Iterator[None]:
        """Hold the store against other commands on this machine, and explain its failures."""
        from mlflow.exceptions import MlflowException
        from sqlalchemy.exc import SQLAlchemyError

        try:
            with self._lock:
                yield
        except (MlflowException, SQLAlchemyError, sqlite3.Error, OSError, ImportError) as error:
            raise TrackingError(
                f"MLflow at {_without_password(self.uri)} failed: {_without_password(str(error))[:300]}\n"
                "Finished work is kept. Run the same command when MLflow works again, or add --no-track."
            ) from error

    def experiment(self, name: str) -> str:
        """The id of an experiment, which is created or brought back from the bin if need be."""
        found = self.client.get_experiment_by_name(name)
        if found is None:
            place = (self.database.parent / "artifacts" / name).as_uri() if self.database else None
            return self.client.create_experiment(name, place, {"mlflow.experimentKind": "custom_model_development"})
        if found.lifecycle_stage != "active":
            self.client.restore_experiment(found.experiment_id)
        return found.experiment_id

    def download(self, uri: str, folder: Path) -> Path:
        """Copy what a `models:/` or `runs:/` address names."""
        from mlflow.artifacts import download_artifacts

        with self.session(), self.as_default():
            return Path(download_artifacts(uri, dst_path=str(folder), tracking_uri=self.uri, registry_uri=self.uri))

    @contextmanager
    def as_default(self) -> Iterator[None]:
        """Parts of MLflow ignore the client and ask the environment, where they would find an empty store."""
        given = "MLFLOW_TRACKING_URI" in os.environ
        os.environ.setdefault("MLFLOW_TRACKING_URI", self.uri)
        try:
            yield
        finally:
            if not given:
                del os.environ["MLFLOW_TRACKING_URI"]


def _without_password(text: str) -> str:
    return re.sub(r"(://[^:/@\s]*):[^@\s]*@", r"\1:***@", text)


def _prepare(database: Path) -> None:
    from mlflow.store.tracking.sqlalchemy_store import SqlAlchemyStore

    if "?" in str(database):
        raise MisclassError(f"MLflow cannot keep a store under {database.parent}, which has a ?. Work elsewhere.")
    here, note = database.parent.as_uri() + "/", database.with_suffix(".location")
    if not database.exists():
        with replacing(database) as draft:  # a store killed while it is being created would never open again
            SqlAlchemyStore(f"sqlite:///{draft}", f"{here}artifacts").engine.dispose()
    before = note.read_text() if note.exists() else None
    if before == here:
        return
    if before:
        with closing(sqlite3.connect(database)) as connection, connection:
            for table, column in _PATH_COLUMNS.items():
                connection.execute(
                    f"UPDATE {table} SET {column} = :here || substr({column}, length(:before) + 1) "
                    f"WHERE instr({column}, :before || 'artifacts/') = 1",
                    {"here": here, "before": before},
                )
    write_bytes(note, here.encode())
