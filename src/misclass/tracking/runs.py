"""Logging a run exactly once, however often and however badly the command was interrupted.

A run is tagged with a key when it is created, and marked as finished only when all of it is logged. A later command
with the same key takes a finished run as it is, and replaces an unfinished one.
"""

import math
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from misclass import __version__
from misclass.methods.base import CostClassifier
from misclass.methods.storage import save
from misclass.tracking.store import TrackingStore

KEY_TAG = "misclass.key"
MODEL_TAG = "misclass.model_uri"
VERSION_TAG = "misclass.version"
_LONGEST_PARAMETER = 6000  # characters that MLflow takes


@dataclass
class Run:
    """What is logged of one data set, method and cost setting.

    Attributes
    ----------
    name : str
        What the UI calls the run.
    params : dict
        Logged as text.
    metrics : dict of str to float
        Those that are not finite are left out.
    fold_costs : list of float
        Logged as the metric `fold_cost`, with a step for each.
    files : dict of str to bytes
        The artifacts, by their paths.
    model : CostClassifier or None
        Logged as an MLflow model.
    """

    name: str
    params: dict[str, Any]
    metrics: dict[str, float]
    fold_costs: list[float]
    files: dict[str, bytes] = field(default_factory=dict)
    model: CostClassifier | None = None


@dataclass
class Tracked:
    """Where a command's runs are in MLflow; empty if they were not logged.

    Attributes
    ----------
    experiment : str or None
        The id of the experiment.
    run_ids : dict of str to str
        The id of each run, by a name to show.
    """

    experiment: str | None = None
    run_ids: dict[str, str] = field(default_factory=dict)


class Tracker:
    """Logs runs to one experiment.

    Parameters
    ----------
    store : TrackingStore
        The store to log to.
    experiment : str
        The experiment's name. It is created if it is new.

    Attributes
    ----------
    store : TrackingStore
        As given.
    experiment : str
        The experiment's id.
    """

    def __init__(self, store: TrackingStore, experiment: str) -> None:
        self.store = store
        self._client = store.client
        with store.session():
            self.experiment = store.experiment(experiment)

    def log(self, key: str, build: Callable[[], Run]) -> str:
        """Log a run, unless there is a finished one with this key.

        Parameters
        ----------
        key : str
            A hash of all that the run depends on.
        build : callable
            Gives the run. It is only called if the run must be logged.

        Returns
        -------
        str
            The id of the finished run.
        """
        with self.store.session():
            for earlier_run in self._client.search_runs([self.experiment], f"tags.`{KEY_TAG}` = '{key}'"):
                if earlier_run.info.status == "FINISHED":
                    return earlier_run.info.run_id
                self._discard(earlier_run.info.run_id)
            return self._create(key, build())

    def add_files(self, run_id: str, files: dict[str, bytes]) -> None:
        """Add artifacts to a run, or replace those that have the same paths."""
        with self.store.transfer(), tempfile.TemporaryDirectory() as folder:
            for name, content in files.items():
                path = Path(folder, name)
                path.parent.mkdir(exist_ok=True)
                path.write_bytes(content)
            self._client.log_artifacts(run_id, folder)

    def model_uri(self, run_id: str, model: CostClassifier) -> str:
        """The address of a run's model. If the run has none, `model` is logged now."""
        with self.store.session():
            tags = self._client.get_run(run_id).data.tags
            if MODEL_TAG in tags:
                return tags[MODEL_TAG]
            return self._log_model(run_id, model)

    def _discard(self, run_id: str) -> None:
        for model in self._client.search_logged_models([self.experiment], f"source_run_id = '{run_id}'"):
            self._client.delete_logged_model(model.model_id)
        self._client.delete_run(run_id)

    def _create(self, key: str, run: Run) -> str:
        tags = {KEY_TAG: key, VERSION_TAG: __version__}
        run_id = self._client.create_run(self.experiment, tags=tags, run_name=run.name).info.run_id

        self._log_values(run_id, run)
        self.add_files(run_id, run.files)
        if run.model is not None:
            self._log_model(run_id, run.model)

        self._client.set_terminated(run_id)
        return run_id

    def _log_values(self, run_id: str, run: Run) -> None:
        from mlflow.entities import Metric, Param

        now_ms = int(time.time() * 1000)
        metrics = [Metric(name, value, now_ms, step=0) for name, value in run.metrics.items() if math.isfinite(value)]
        metrics += [Metric("fold_cost", cost, now_ms, step=fold) for fold, cost in enumerate(run.fold_costs)]
        params = [Param(name, str(value)[:_LONGEST_PARAMETER]) for name, value in run.params.items()]
        self._client.log_batch(run_id, metrics, params)  # the client cuts this into batches that a server takes

    def _log_model(self, run_id: str, model: CostClassifier) -> str:
        """Log a saved model's folder as it is, since that is an MLflow model already. Returns its address."""
        from mlflow.entities import LoggedModelOutput

        model_id = self._client.create_logged_model(self.experiment, name="model", source_run_id=run_id).model_id
        with tempfile.TemporaryDirectory() as temporary_folder:
            model_folder = Path(temporary_folder, "model")
            save(model, model_folder)
            with self.store.transfer():
                self._client.log_model_artifacts(model_id, str(model_folder))
        self._client.finalize_logged_model(model_id, "READY")

        uri = f"models:/{model_id}"
        self._client.log_outputs(run_id, [LoggedModelOutput(model_id, step=0)])
        self._client.set_tag(run_id, MODEL_TAG, uri)
        return uri
