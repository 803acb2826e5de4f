"""The MLflow store: `MLFLOW_TRACKING_URI`, or else SQLite in `./mlruns`."""

import hashlib
import logging
import os
import re
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import filelock

from misclass._utils.files import cache_folder
from misclass._utils.passwords import without_passwords
from misclass._utils.spelling import option
from misclass.errors import MisclassError
from misclass.tracking.local_store import address_of, artifacts_folder, database_at, prepare_database

URI_VARIABLE = "MLFLOW_TRACKING_URI"
REGISTRY_VARIABLE = "MLFLOW_REGISTRY_URI"
EXPERIMENT_VARIABLE = "MLFLOW_EXPERIMENT_NAME"
EXECUTIONS = "executions"  # the experiment with a run for each command or flow
_DEFAULT_DATABASE = Path("mlruns/mlflow.db")
_QUOTED_CHARACTERS = 300  # of MLflow's own message
_WEB_PAGE = re.compile(r"Response body: '\s*<.*", re.DOTALL)  # as MLflow quotes it
_REGISTERED_ADDRESS = re.compile(r"models:/[^/@]+[/@].+")  # unlike `models:/ID`, which is a logged model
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


def is_missing(get: Callable[[str], object], name: str) -> bool:
    """Say whether one of the client's `get_...` methods finds nothing under this name."""
    from mlflow.exceptions import MlflowException

    try:
        get(name)
    except MlflowException as error:
        if error.error_code not in ("RESOURCE_DOES_NOT_EXIST", "NOT_FOUND"):
            raise
        return True
    return False


class TrackingStore:
    """A connection to the store. A local store is created if it is new, and repaired if it has moved.

    Parameters
    ----------
    uri : str, optional
        Another store than the one that the environment names.

    Attributes
    ----------
    uri : str
        The store's address.
    registry_uri : str
        That of the model registry: `MLFLOW_REGISTRY_URI`, or else the same. On Databricks it is Unity Catalog.
    server : str or None
        The address without its login, if the store is a tracking server.
    database : Path or None
        The SQLite file, if the store is one.
    lock_file : Path
        By which the commands on this machine take turns.
    client : mlflow.MlflowClient
        To be used inside `session`.
    """

    def __init__(self, uri: str | None = None) -> None:
        configure()
        from mlflow import MlflowClient

        logging.getLogger("mlflow").setLevel(logging.ERROR)

        self.uri = uri or os.environ.get(URI_VARIABLE) or address_of(_DEFAULT_DATABASE)
        self.registry_uri = os.environ.get(REGISTRY_VARIABLE) or _default_registry(self.uri)
        self.server = server_at(self.uri)
        self.database = database_at(self.uri)
        self.lock_file = self._choose_lock_file()
        self._lock = filelock.FileLock(self.lock_file)

        with self.session():
            if self.database:
                prepare_database(self.database)
            self.client: MlflowClient = MlflowClient(self.uri, self.registry_uri)
            self.client.search_experiments(max_results=1)  # so that a store out of reach fails before any training

    @property
    def registry_is_another_server(self) -> bool:
        """Whether the registry is a server that does not hold the runs."""
        return server_at(self.registry_uri) not in (None, self.server)

    @property
    def registry_is_unity_catalog(self) -> bool:
        """Whether the registry is that of Databricks, which has rules of its own."""
        return self.registry_uri.startswith("databricks-uc")

    def require_logged_models(self) -> None:
        """Refuse a server from before MLflow 3, which would fail only when it is given the first model."""
        from mlflow.utils.credentials import get_default_host_creds
        from mlflow.utils.rest_utils import http_request

        if not self.server:
            return
        with self.session():
            version = http_request(get_default_host_creds(self.uri), "/version", "GET").text.strip()
        if re.fullmatch(r"[012]\.[\w.]+", version):
            raise TrackingError(
                f"The server at {without_passwords(self.server)} runs MLflow {version}, but logging models needs "
                f"MLflow 3. Upgrade it, name another server, or use {option('track', False)}."
            )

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
        message = _WEB_PAGE.sub("It answered with a web page. Is this an MLflow 3 server?", str(error))
        addresses = " or its registry at ".join(map(without_passwords, dict.fromkeys([self.uri, self.registry_uri])))
        return TrackingError(
            f"MLflow at {addresses} failed: {without_passwords(message)[:_QUOTED_CHARACTERS]}\n"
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

        # MLflow asks the tracking server for a version's files, but a registry's own server has its own copy.
        is_with_registry = self.registry_is_another_server and _REGISTERED_ADDRESS.fullmatch(uri)
        addresses = {
            "tracking_uri": self.registry_uri if is_with_registry else self.uri,
            "registry_uri": self.registry_uri,
        }
        with self.transfer():
            return Path(download_artifacts(uri, dst_path=str(folder), **addresses))

    def _choose_lock_file(self) -> Path:
        if self.database:
            return self.database.with_suffix(".lock")
        uri_hash = hashlib.sha256(self.uri.encode()).hexdigest()
        return cache_folder() / f"mlflow-{uri_hash[:16]}.lock"


def _default_registry(uri: str) -> str:
    """The store itself. On Databricks it is Unity Catalog, since the workspace's own registry has no aliases."""
    return re.sub(r"^databricks(?=$|://)", "databricks-uc", uri)


def _add_team_prefix(name: str) -> str:
    prefix = os.environ.get(EXPERIMENT_VARIABLE, "").strip()
    return f"{prefix}-{name}" if prefix[-1:].isalnum() else f"{prefix}{name}"
