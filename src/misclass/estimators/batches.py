"""Fitting many estimators at once."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Protocol

from misclass.engines.networks.engine import train
from misclass.engines.networks.model import Job
from misclass.estimators.training_data import Problem, TrainingData


class Fittable(Protocol):
    """The three steps of an estimator's `fit`."""

    def _start_fit(self, training: TrainingData) -> Problem: ...
    def _jobs(self, problem: Problem) -> list[Job]: ...
    def _finish_fit(self, problem: Problem) -> None: ...


def fit_many(batch: Sequence[tuple[Fittable, TrainingData]]) -> None:
    """Fit several estimators. Their networks are trained together, and what they share is computed once."""
    problems = [(model, model._start_fit(training)) for model, training in batch]

    jobs_by_device: dict[str, list[Job]] = defaultdict(list)
    for model, problem in problems:
        jobs_by_device[str(getattr(model, "device", "cpu"))] += model._jobs(problem)
    for device, jobs in jobs_by_device.items():
        train(jobs, device)

    for model, problem in problems:
        model._finish_fit(problem)
