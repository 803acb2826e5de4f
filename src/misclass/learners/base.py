"""What all learners share: their interface, their budget and their validation folds."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Protocol, TypeVar

import numpy as np

from misclass.arrays import Array
from misclass.features.folds import stratified_folds
from misclass.features.rows import Rows
from misclass.seeds import generator
from misclass.threads import threaded

T = TypeVar("T")
EFFORTS = {"low": 0.35, "normal": 1.0, "high": 3.0}  # relative work


class Model(Protocol):
    """Anything fitted that gives class probabilities for encoded rows."""

    def probabilities(self, x: Array) -> Array:
        """A row of probabilities for each row."""


@dataclass
class Average:
    """The mean of several models."""

    members: list[Model]

    def probabilities(self, x: Array) -> Array:
        """A row of probabilities for each row."""
        return reduce(np.add, (member.probabilities(x) for member in self.members)) / len(self.members)


@dataclass
class Constant:
    """The same probabilities for every row."""

    priors: Array

    def probabilities(self, x: Array) -> Array:
        """A row of probabilities for each row."""
        return np.tile(self.priors, (len(x), 1))


@dataclass
class Candidate:
    """A model for new rows, and probabilities for the validation rows from models that never saw them."""

    model: Model
    validated: Array


def log_loss(probabilities: Array, rows: Rows) -> float:
    """The weighted mean of minus the log probability of the truth, bounded for classes never seen."""
    own = probabilities[np.arange(len(rows)), rows.y]
    return float(-np.log(own + 1e-4) @ rows.weight / rows.weight.sum())


class Validation:
    """Stratified folds of the training rows. Large tables use only as many as give enough validation rows."""

    def __init__(self, rows: Rows, effort: float, seed: int) -> None:
        self.rows, self.effort, self.seed = rows, effort, seed
        count = min(len(rows), max(3 if effort < 1 else 5, int(len(rows) / (40_000 * effort))))
        folds = stratified_folds(rows.y, count, generator(seed, "validation"))
        used = min(count, int(np.ceil(5000 * effort * count / len(rows))))
        self.complete = used == count
        tests = [np.flatnonzero(folds == fold) for fold in range(used)]
        self.folds = [(rows.take(np.flatnonzero(folds != k)), rows.take(test)) for k, test in enumerate(tests)]
        self.index = np.concatenate(tests)
        self.held = rows.take(self.index)

    @classmethod
    def of(cls, rows: Rows, effort: float, seed: int) -> "Validation":
        """The folds of these rows, made once."""
        return rows.remember(("validation", effort, seed), lambda: cls(rows, effort, seed))

    def search(self, fit: Callable[[Rows, T, int], Model], options: Sequence[T], refit: bool = False) -> Candidate:
        """Walk through the options while the validation loss falls, and keep the last that helped.

        `fit(rows, option, fold)` trains one model. The result averages the folds' models, unless `refit` is
        set or some folds are unused.
        """

        def run(option: T, folds: range) -> list[tuple[Model, Array]]:
            def one(fold: int) -> tuple[Model, Array]:
                model = fit(self.folds[fold][0], option, fold)
                return model, model.probabilities(self.folds[fold][1].x)

            return threaded(one, folds)

        judged = min(len(self.folds), int(np.ceil(1000 * self.effort / len(self.folds[0][1]))))
        best, chosen, results = np.inf, options[0], []
        for option in options:
            tried = run(option, range(judged))
            loss = sum(log_loss(p, test) * len(test) for (_, p), (_, test) in zip(tried, self.folds, strict=False))
            if loss >= best:
                break
            best, chosen, results = loss, option, tried
        results += run(chosen, range(judged, len(self.folds)))
        validated = np.concatenate([probabilities for _, probabilities in results])
        if refit or not self.complete:
            return Candidate(fit(self.rows, chosen, len(self.folds)), validated)
        return Candidate(Average([model for model, _ in results]), validated)
