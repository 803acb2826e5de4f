"""Logging a run exactly once, however often and however badly the command was interrupted.

A run is tagged with a key when it is created, and marked as finished only when all of it is logged. A later command
with the same key takes a finished run as it is, and replaces an unfinished one.
"""

import math
import tempfile
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from misclass.estimators.base import CostClassifier
from misclass.tracking.lineage import origin_tags
from misclass.tracking.logged_models import ModelLog
from misclass.tracking.store import TrackingStore

if TYPE_CHECKING:
    from mlflow.entities import DatasetInput, RunInfo

KEY_TAG = "misclass.key"
MODEL_TAG = "misclass.model_uri"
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
    datasets : list of DatasetInput
        The tables that it used.
    seconds : float
        The time that its work took, which is logged as its duration.
    tags : dict of str to str
        Beside those that say where it came from.
    """

    name: str
    params: dict[str, Any]
    metrics: dict[str, float]
    fold_costs: list[float]
    files: dict[str, bytes] = field(default_factory=dict)
    model: CostClassifier | None = None
    datasets: "list[DatasetInput]" = field(default_factory=list)
    seconds: float = 0.0
    tags: dict[str, str] = field(default_factory=dict)


@dataclass
class Tracked:
    """Where a command's runs are in MLflow; empty if they were not logged.

    Attributes
    ----------
    experiment : str or None
        The id of the experiment.
    run_ids : dict of str to str
        The id of each run, by a name to show.
    execution, execution_experiment : str or None
        The ids of the run that keeps the report, and of its experiment.
    plan : str or None
        A hash that these runs, and no others, have in their tag `misclass.plans`.
    """

    experiment: str | None = None
    run_ids: dict[str, str] = field(default_factory=dict)
    execution: str | None = None
    execution_experiment: str | None = None
    plan: str | None = None


class Tracker:
    """Logs runs to one experiment.

    Parameters
    ----------
    store : TrackingStore
        The store to log to.
    experiment : str
        The experiment's name. It is created if it is new.
    origin : dict of str to str, optional
        The tags of every run. By default those of `origin_tags`.

    Attributes
    ----------
    store : TrackingStore
        As given.
    experiment : str
        The experiment's id.
    origin : dict of str to str
        The tags of every run.
    """

    def __init__(self, store: TrackingStore, experiment: str, origin: dict[str, str] | None = None) -> None:
        self.store = store
        self.origin = origin or origin_tags()
        self._client = store.client
        self._created = time.time()
        with store.session():
            self.experiment = store.experiment(experiment)
        self._models = ModelLog(store, self.experiment)

    def log(self, key: str, build: Callable[[], Run], reuse: Callable[[str], None] | None = None) -> str:
        """Log a run, unless there is a finished one with this key.

        Parameters
        ----------
        key : str
            A hash of all that the run depends on.
        build : callable
            Gives the run. It is only called if the run must be logged.
        reuse : callable, optional
            Is otherwise called with the id of the finished run.

        Returns
        -------
        str
            The id of the finished run.
        """
        with self.store.session():
            for earlier_run in self._client.search_runs([self.experiment], f"tags.`{KEY_TAG}` = '{key}'"):
                if earlier_run.info.status == "FINISHED":
                    if reuse is not None:
                        reuse(earlier_run.info.run_id)
                    return earlier_run.info.run_id
                self._discard(earlier_run.info.run_id)
            return self._create(key, build())

    def start(self, name: str, tags: Mapping[str, str], started: float | None = None) -> "RunInfo":
        """Create a run that began at this `time.time()`, or now."""
        start_ms = milliseconds(started or time.time())
        with self.store.session():
            return self._client.create_run(self.experiment, start_ms, self.origin | dict(tags), name).info

    def log_values(self, run_id: str, run: Run) -> None:
        """Log a run's parameters, metrics and tables."""
        from mlflow.entities import Metric, Param

        now_ms = milliseconds(time.time())
        finite = {name: float(value) for name, value in run.metrics.items() if math.isfinite(value)}
        metrics = [Metric(name, value, now_ms, step=0) for name, value in finite.items()]
        metrics += [Metric("fold_cost", cost, now_ms, step=fold) for fold, cost in enumerate(run.fold_costs)]
        params = [Param(*parameter) for parameter in _as_texts(run.params).items()]
        with self.store.session():
            self._client.log_batch(run_id, metrics, params)  # the client cuts this into batches that a server takes
            if run.datasets:
                self._client.log_inputs(run_id, run.datasets)

    def update(
        self, run_id: str, metrics: Mapping[str, float] | None = None, tags: Mapping[str, str] | None = None
    ) -> None:
        """Set tags, and log those metrics whose values are new, so that a rerun adds no points to their charts."""
        from mlflow.entities import Metric, RunTag

        with self.store.session():
            earlier = self._client.get_run(run_id).data.metrics if metrics else {}
            new_metrics = [
                Metric(name, float(value), milliseconds(time.time()), step=0)
                for name, value in (metrics or {}).items()
                if math.isfinite(value) and earlier.get(name) != value
            ]
            self._client.log_batch(run_id, new_metrics, tags=[RunTag(*tag) for tag in (tags or {}).items()])

    def add_files(self, run_id: str, files: dict[str, bytes]) -> None:
        """Add artifacts to a run, or replace those that have the same paths."""
        with self.store.session():
            self._upload(self._client.get_run(run_id).info, files)

    def _upload(self, run: "RunInfo", files: dict[str, bytes]) -> None:
        with tempfile.TemporaryDirectory() as folder:
            for name, content in files.items():
                path = Path(folder, name)
                path.parent.mkdir(exist_ok=True)
                path.write_bytes(content)
            self.store.upload(Path(folder), run.artifact_uri)

    def model_uri(self, run_id: str, model: CostClassifier) -> str:
        """The address of a run's model. If the run has none, `model` is logged now, with its own wheel."""
        with self.store.session():
            run = self._client.get_run(run_id)
            if MODEL_TAG in run.data.tags:
                return run.data.tags[MODEL_TAG]
            return self._log_model(run.info, run.data.params, model, own_wheel=True)

    def _discard(self, run_id: str) -> None:
        for model in self._client.search_logged_models([self.experiment], f"source_run_id = '{run_id}'"):
            self._client.delete_logged_model(model.model_id)
        self._client.delete_run(run_id)

    def _create(self, key: str, run: Run) -> str:
        # Parallel work can add up to more than the command took. The run must not seem to start before the command.
        started = max(time.time() - run.seconds, self._created)
        info = self.start(run.name, run.tags | {KEY_TAG: key}, started)
        run_id = info.run_id

        self.log_values(run_id, run)
        self._upload(info, run.files)
        if run.model is not None:
            self._log_model(info, _as_texts(run.params), run.model, own_wheel=False)

        self._client.set_terminated(run_id, end_time=milliseconds(started + run.seconds))
        return run_id

    def _log_model(self, run: "RunInfo", params: dict[str, str], model: CostClassifier, own_wheel: bool) -> str:
        uri = self._models.log(run, model, params, self.origin, own_wheel)
        self._client.set_tag(run.run_id, MODEL_TAG, uri)
        return uri


def _as_texts(params: Mapping[str, object]) -> dict[str, str]:
    return {name: str(value)[:_LONGEST_PARAMETER] for name, value in params.items()}


def milliseconds(seconds: float) -> int:
    """A time as MLflow takes it."""
    return int(seconds * 1000)
