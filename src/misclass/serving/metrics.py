"""The server's Prometheus metrics. No label holds a value of a row."""

import os
from pathlib import Path

import psutil

from misclass.serving.answers import Answer, ServedModel

_FOLDER_VARIABLE = "PROMETHEUS_MULTIPROC_DIR"
_SECONDS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30)


class Metrics:
    """What one process counts.

    Parameters
    ----------
    folder : Path, optional
        Where several processes keep their counts, so that each can report the sums. prometheus-client must not have
        been imported yet, since that is when it looks for the folder.

    Attributes
    ----------
    log_failures, reload_failures : Counter
        For those who see the failures.
    """

    def __init__(self, folder: Path | None = None) -> None:
        self._folder = folder
        if folder:
            folder.mkdir(exist_ok=True)
            os.environ[_FOLDER_VARIABLE] = str(folder)
        from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, disable_created_metrics
        from prometheus_client.multiprocess import MultiProcessCollector

        disable_created_metrics()
        self._registry = CollectorRegistry()
        registry = None if folder else self._registry
        if folder:
            MultiProcessCollector(self._registry, str(folder))

        def counter(name: str, description: str, *labels: str) -> Counter:
            return Counter(f"misclass_{name}", description, labels, registry=registry)

        self._requests = counter("requests", "Requests to /invocations.", "status")
        self._seconds = Histogram(
            "misclass_request_seconds", "How long they took.", buckets=_SECONDS, registry=registry
        )
        self._rows = counter("rows", "Rows that were answered.", "model", "action")
        # A counter only rises, and a cost may be negative.
        self._costs = counter("expected_cost", "The sum of their expected costs above 0.", "model", "action")
        self._gains = counter("expected_gain", "The sum of those below 0, without the sign.", "model", "action")
        self._workers = Gauge(
            "misclass_workers",
            "Workers that serve a version.",
            ["model"],
            registry=registry,
            multiprocess_mode="livesum",
        )
        self.log_failures = counter("log_failures", "Requests that got no answer, since the log could not be written.")
        self.reload_failures = counter("reload_failures", "Failed attempts to look for a new model, or to load it.")

    def count_request(self, status: int, seconds: float) -> None:
        """Count a request, whatever became of it."""
        self._requests.labels(status).inc()
        self._seconds.observe(seconds)

    def count_answer(self, served: ServedModel, answer: Answer) -> None:
        """Count the rows of an answer."""
        for counter, amounts in zip((self._rows, self._costs, self._gains), answer.totals.tolist(), strict=True):
            for action, amount in zip(served.actions, amounts, strict=True):
                if amount:
                    counter.labels(served.version, action).inc(amount)

    def switch_model(self, old: ServedModel | None, new: ServedModel) -> None:
        """Say which version this worker serves. Its counts start at 0, or Prometheus would miss their first rise."""
        for action in new.actions:
            for counter in (self._rows, self._costs, self._gains):
                counter.labels(new.version, action)
        if old:
            self._workers.labels(old.version).set(0)
        self._workers.labels(new.version).set(1)

    def report(self) -> bytes:
        """Write all workers' metrics in Prometheus' text format."""
        from prometheus_client import generate_latest

        # What a dead worker counted stays in the sums, but it no longer serves a version.
        for file in self._folder.glob("gauge_livesum_*.db") if self._folder else ():
            if not psutil.pid_exists(int(file.stem.rpartition("_")[2])):
                file.unlink(missing_ok=True)
        return generate_latest(self._registry)
