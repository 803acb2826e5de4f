"""The MLflow store: `MLFLOW_TRACKING_URI`, or else SQLite in `./mlruns`."""

import hashlib
import logging
import os
import re
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import filelock

from misclass._utils.files import cache_folder
from misclass._utils.spelling import option
from misclass.errors import MisclassError
from misclass.tracking.local_store import address_of, artifacts_folder, database_at, prepare_database
from misclass.tracking.passwords import without_passwords

URI_VARIABLE = "MLFLOW_TRACKING_URI"
REGISTRY_VARIABLE = "MLFLOW_REGISTRY_URI"
EXPERIMENT_VARIABLE = "MLFLOW_EXPERIMENT_NAME"
EXECUTIONS = "executions"  # the experiment with a run for each command or flow
_DEFAULT_DATABASE = Path("mlruns/mlflow.db")
_QUOTED_CHARACTERS = 300  # of MLflow's own message
_MLFLOW_SETTINGS = {
    "DO_NOT_TRACK": "true",
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "MLFLOW_MODEL_CATALOG_URI": "",
    "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false",
    "MLFLOW_ENABLE_ARTIFACTS_PROGRESS_BAR": "false",
    "MLFLOW_SUPPRESS_PRINTING_URL_TO_STDOUT": "true",
    # By default MLflow retries an absent server for several minutes.
    "MLFLOW_HTTP_REQUEST_MAX_RETRIES": "2",
    "MLFLOW_HTTP_REQUEST_BACKOFF_FACTOR": "1",
    "MLFLOW_HTTP_REQUEST_TIMEOUT": "30",
}
# Tells the UI that an experiment holds trained models, not traces of language models.
_EXPERIMENT_TAGS = {"mlflow.experimentKind": "custom_model_development"}


class TrackingError(MisclassError):
    """MLflow could not be reached or written."""


def configure() -> None:
    """Switch off MLflow's telemetry and chatter, unless the user has set them. Call it before MLflow is imported."""
    for name, value in _MLFLOW_SETTINGS.items():
        os.environ.setdefault(name, value)


def server_at(uri: str) -> str | None:
    """The address of a tracking server without its login; None for any other store."""
    return re.sub("//.*@", "//", uri).rstrip("/") if uri.startswith(("http://", "https://")) else None


class TrackingStore:
    """A connection to the store. A local store is created if it is new, and repaired if it has moved.

    Attributes
    ----------
    uri : str
        The store's address.
    registry_uri : str
        That of the model registry: `MLFLOW_REGISTRY_URI`, or else the same.
    server : str or None
        The address without its login, if the store is a tracking server.
    database : Path or None
        The SQLite file, if the store is one.
    client : mlflow.MlflowClient
        To be used inside `session`.
    """

    def __init__(self) -> None:
        configure()
        from mlflow import MlflowClient

        logging.getLogger("mlflow").setLevel(logging.ERROR)

        self.uri = os.environ.get(URI_VARIABLE) or address_of(_DEFAULT_DATABASE)
        self.registry_uri = os.environ.get(REGISTRY_VARIABLE) or self.uri
        self.server = server_at(self.uri)
        self.database = database_at(self.uri)
        self._lock = filelock.FileLock(self._lock_file())

        with self.session():
            if self.database:
                prepare_database(self.database)
            self.client: MlflowClient = MlflowClient(self.uri, self.registry_uri)
            self.client.search_experiments(max_results=1)  # so that a store out of reach fails before any training

    @contextmanager
    def session(self) -> Iterator[None]:
        """Hold the store against other commands on this machine, and turn its failures into `TrackingError`.

        Sessions may be nested.
        """
        from mlflow.exceptions import MlflowException
        from sqlalchemy.exc import SQLAlchemyError

        try:
            with self._lock:
                yield
        except (MlflowException, SQLAlchemyError, sqlite3.Error, OSError, ImportError) as error:
            raise self._failure(error) from error

    @contextmanager
    def transfer(self) -> Iterator[None]:
        """Hold a session for moving artifacts, in which S3 and its like each fail with errors of their own."""
        try:
            with self.session(), self.as_default():
                yield
        except MisclassError:
            raise
        except Exception as error:
            raise self._failure(error) from error

    def _failure(self, error: Exception) -> TrackingError:
        cause = without_passwords(str(error))[:_QUOTED_CHARACTERS]
        return TrackingError(
            f"MLflow at {without_passwords(self.uri)} failed: {cause}\n"
            f"Finished work is kept. Run the same command when MLflow works again, or use {option('track', False)}."
        )

    @contextmanager
    def as_default(self) -> Iterator[None]:
        """Name this store in the environment, for the parts of MLflow that ignore the client and look there."""
        if URI_VARIABLE in os.environ:
            yield
            return

        os.environ[URI_VARIABLE] = self.uri
        try:
            yield
        finally:
            del os.environ[URI_VARIABLE]

    def experiment(self, name: str) -> str:
        """The id of an experiment, which is created or brought back from the bin if need be.

        `MLFLOW_EXPERIMENT_NAME` goes before the name, so that teams can share a server.
        """
        name = _add_team_prefix(name)
        experiment = self.client.get_experiment_by_name(name)
        if experiment is None:
            folder_name = re.sub(r"[^\w-]+", "-", name).strip("-")
            artifact_location = (artifacts_folder(self.database) / folder_name).as_uri() if self.database else None
            return self.client.create_experiment(name, artifact_location, _EXPERIMENT_TAGS)

        if experiment.lifecycle_stage != "active":  # a deleted experiment still blocks its name
            self.client.restore_experiment(experiment.experiment_id)
        return experiment.experiment_id

    def upload(self, folder: Path, location: str, path: str | None = None) -> None:
        """Copy a folder's content to where artifacts are kept. The client would first ask the store where that is."""
        from mlflow.store.artifact.artifact_repository_registry import get_artifact_repository

        with self.transfer():
            get_artifact_repository(location, tracking_uri=self.uri).log_artifacts(str(folder), path)

    def download(self, uri: str, folder: Path) -> Path:
        """Copy what a `models:/` or `runs:/` address names into `folder`, and give the path of the copy."""
        from mlflow.artifacts import download_artifacts

        addresses = {"tracking_uri": self.uri, "registry_uri": self.registry_uri}
        with self.transfer():
            return Path(download_artifacts(uri, dst_path=str(folder), **addresses))

    def _lock_file(self) -> Path:
        if self.database:
            return self.database.with_suffix(".lock")
        uri_hash = hashlib.sha256(self.uri.encode()).hexdigest()
        return cache_folder() / f"mlflow-{uri_hash[:16]}.lock"


def _add_team_prefix(name: str) -> str:
    prefix = os.environ.get(EXPERIMENT_VARIABLE, "").strip()
    return f"{prefix}-{name}" if prefix[-1:].isalnum() else f"{prefix}{name}"
