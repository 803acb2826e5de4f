"""Logging a run exactly once, however often and however badly the command was interrupted."""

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

KEY, MODEL = "misclass.key", "misclass.model_uri"
_BATCH = 800  # metrics; MLflow takes 1,000 items at a time


@dataclass
class Run:
    """What is logged of one data set, method and cost setting."""

    name: str
    params: dict[str, Any]
    metrics: dict[str, float]
    fold_costs: list[float]
    files: dict[str, bytes] = field(default_factory=dict)
    model: CostClassifier | None = None


@dataclass
class Tracked:
    """Where the runs are in MLflow; empty if they were not logged."""

    experiment: str | None = None
    run_ids: dict[str, str] = field(default_factory=dict)  # by run name


class Tracker:
    """One experiment of a store."""

    def __init__(self, store: TrackingStore, experiment: str) -> None:
        self.store, self._client = store, store.client
        with store.session():
            self.experiment = store.experiment(experiment)

    def log(self, key: str, build: Callable[[], Run]) -> str:
        """The id of the finished run with this key, which is logged now if there is none."""
        with self.store.session():
            found = self._client.search_runs([self.experiment], f"tags.`{KEY}` = '{key}'")
            for run in found:
                if run.info.status == "FINISHED":
                    return run.info.run_id
                self._discard(run.info.run_id)
            return self._create(key, build())

    def _discard(self, run_id: str) -> None:
        for model in self._client.search_logged_models([self.experiment], f"source_run_id = '{run_id}'"):
            self._client.delete_logged_model(model.model_id)
        self._client.delete_run(run_id)

    def _create(self, key: str, run: Run) -> str:
        from mlflow.entities import Metric, Param

        tags, now = {KEY: key, "misclass.version": __version__}, int(time.time() * 1000)
        run_id = self._client.create_run(self.experiment, tags=tags, run_name=run.name).info.run_id
        metrics = [Metric(name, value, now, 0) for name, value in run.metrics.items() if math.isfinite(value)]
        metrics += [Metric("fold_cost", value, now, step) for step, value in enumerate(run.fold_costs)]
        params = [Param(name, str(value)[:6000]) for name, value in run.params.items()]
        for start in range(0, len(metrics), _BATCH):
            self._client.log_batch(run_id, metrics[start : start + _BATCH], [] if start else params)
        self.add_files(run_id, run.files)
        if run.model is not None:
            self._log_model(run_id, run.model)
        self._client.set_terminated(run_id)
        return run_id

    def add_files(self, run_id: str, files: dict[str, bytes]) -> None:
        """Add artifacts to a run."""
        with self.store.session(), self.store.as_default(), tempfile.TemporaryDirectory() as folder:
            for name, content in files.items():
                (path := Path(folder, name)).parent.mkdir(exist_ok=True)
                path.write_bytes(content)
            self._client.log_artifacts(run_id, folder)

    def model_uri(self, run_id: str, model: CostClassifier) -> str:
        """The address of a run's model, which is logged now if the run has none."""
        with self.store.session():
            return self._client.get_run(run_id).data.tags.get(MODEL) or self._log_model(run_id, model)

    def _log_model(self, run_id: str, model: CostClassifier) -> str:
        from mlflow.entities import LoggedModelOutput

        model_id = self._client.create_logged_model(self.experiment, "model", run_id).model_id
        with self.store.as_default(), tempfile.TemporaryDirectory() as folder:
            save(model, Path(folder, "model"))
            self._client.log_model_artifacts(model_id, str(Path(folder, "model")))
        self._client.finalize_logged_model(model_id, "READY")
        self._client.log_outputs(run_id, [LoggedModelOutput(model_id, 0)])
        self._client.set_tag(run_id, MODEL, f"models:/{model_id}")
        return f"models:/{model_id}"
