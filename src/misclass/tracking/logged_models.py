"""Logging models with their environments. A study's thousands of models share one wheel of misclass."""

import os
import re
import tempfile
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import quote, urlsplit
from urllib.request import url2pathname

from misclass.estimators.base import CostClassifier
from misclass.persistence.storage import save
from misclass.tracking.environment import declare_environment, wheel
from misclass.tracking.signature import declare_signature
from misclass.tracking.store import TrackingStore

if TYPE_CHECKING:
    from mlflow.entities import RunInfo

_IN_THE_RUN = "model"  # `runs:/ID/model` finds only this folder, or a logged model of this name
_LONGEST_NAME = 250


class ModelLog:
    """Logs one command's models.

    Parameters
    ----------
    store : TrackingStore
        The store to log to.
    experiment : str
        The id of the experiment.
    """

    def __init__(self, store: TrackingStore, experiment: str) -> None:
        self._store = store
        self._experiment = experiment

    def log(
        self, run: "RunInfo", model: CostClassifier, params: dict[str, str], tags: dict[str, str], own_wheel: bool
    ) -> str:
        """Log a run's model under the run's name, and give its address.

        With `own_wheel` its folder can be taken anywhere. Otherwise it names the experiment's wheel by its URL.
        """
        from mlflow.entities import LoggedModelOutput

        client = self._store.client
        run_id = run.run_id
        name = re.sub(r"""[/:.%"']""", "_", run.run_name)[:_LONGEST_NAME]  # which MLflow refuses
        logged = client.create_logged_model(self._experiment, name, run_id, tags, params)

        with tempfile.TemporaryDirectory() as temporary_folder:
            folder = Path(temporary_folder, "model")
            save(model, folder)
            declare_signature(folder, model, with_inputs=self._store.registry_is_unity_catalog)
            declare_environment(folder, None if own_wheel else self._shared_wheel)
            self._store.upload(folder, logged.artifact_location)
            self._store.upload(folder, run.artifact_uri, _IN_THE_RUN)
        _link_files(logged.artifact_location, f"{run.artifact_uri}/{_IN_THE_RUN}")

        client.finalize_logged_model(logged.model_id, "READY")
        client.log_outputs(run_id, [LoggedModelOutput(logged.model_id, step=0)])
        return f"models:/{logged.model_id}"

    @cached_property
    def _shared_wheel(self) -> str | None:
        """Store the experiment's wheel and give its URL, unless no installer could fetch it there, as from S3."""
        location = self._store.client.get_experiment(self._experiment).artifact_location
        url = self._url_of(location)
        if url is None:
            return None
        with tempfile.TemporaryDirectory() as folder:
            wheel().write(Path(folder))
            self._store.upload(Path(folder), location)
        return f"{url}/{quote(wheel().path)}"

    def _url_of(self, location: str) -> str | None:
        if folder := _on_disk(location):
            return folder.absolute().as_uri()
        address = urlsplit(location)
        if address.scheme == "mlflow-artifacts" and not address.netloc and self._store.server:
            return f"{self._store.server}/api/2.0/mlflow-artifacts/artifacts{address.path}"
        return None


def _on_disk(location: str) -> Path | None:
    address = urlsplit(location)
    return Path(url2pathname(address.path)) if address.scheme in ("file", "") else None


def _link_files(location: str, location_of_copy: str) -> None:
    """Let a copy of a folder share the original's space, if both are on a disk that has hard links."""
    folder, copy_folder = _on_disk(location), _on_disk(location_of_copy)
    if folder is None or copy_folder is None:
        return
    with suppress(OSError):
        for file in filter(Path.is_file, folder.rglob("*")):
            link = copy_folder / ".link"
            os.link(file, link)
            link.replace(copy_folder / file.relative_to(folder))
