"""Fitting many estimators at once."""

from collections import defaultdict
from collections.abc import Sequence
from typing import TYPE_CHECKING

from misclass.methods.posing import problem_for
from misclass.methods.training_data import TrainingData
from misclass.networks.engine import train
from misclass.networks.model import Job

if TYPE_CHECKING:
    from misclass.methods.base import CostClassifier


def fit_many(batch: Sequence[tuple["CostClassifier", TrainingData]]) -> None:
    """Fit several estimators. Their networks are trained together, and what they share is computed once."""
    problems = [(model, problem_for(model, training)) for model, training in batch]

    jobs_by_device: dict[str, list[Job]] = defaultdict(list)
    for model, problem in problems:
        jobs_by_device[str(getattr(model, "device", "cpu"))] += model._jobs(problem)
    for device, jobs in jobs_by_device.items():
        train(jobs, device)

    for model, problem in problems:
        model._finish_fit(problem)
