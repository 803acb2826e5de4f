"""A boosted ensemble as a model."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from misclass.arrays import Array, softmax
from misclass.boosting import trees
from misclass.boosting.bins import Bins
from misclass.features.design import Design
from misclass.features.rows import Rows
from misclass.learners.foreign import fit_copy, unscaled
from misclass.seeds import derive


@dataclass
class Votes:
    """Our trees on their bins, or a user's estimators on their design. A member that is a number is constant."""

    inputs: Bins | Design
    members: list[Any]
    alphas: Array
    positive: int  # the class that a vote of 1 is for

    def staged(self, x: Array) -> Iterator[Array]:
        """After each round, the sum of alpha times the vote, where a vote for class 1 is +1."""
        score, signed = np.zeros(len(x)), np.array([-1, 1] if self.positive else [1, -1])
        for alpha, votes in zip(self.alphas, self._votes(x), strict=True):
            score = score + (alpha * signed).take(votes)
            yield score

    def score(self, x: Array) -> Array:
        """The last of `staged`."""
        return deque(self.staged(x), maxlen=1)[0]

    def probabilities(self, x: Array) -> Array:
        """Each class's share of the weighted vote."""
        share = np.clip((1 + self.score(x) / self.alphas.sum()) / 2, 0, 1)
        return np.column_stack([1 - share, share])

    def _votes(self, x: Array) -> Iterator[Array]:
        if isinstance(self.inputs, Bins):
            binned = self.inputs.of(x)
            return (trees.votes(tree, binned) for tree in self.members)
        fitted = next((member for member in self.members if not isinstance(member, int)), None)
        matrix = unscaled(self.inputs, x, fitted)
        return (_foreign_votes(member, matrix) for member in self.members)


def _foreign_votes(member: Any, matrix: Array) -> Array:
    votes = np.full(len(matrix), member) if isinstance(member, int) else member.predict(matrix)
    return votes.astype(np.uint8)


class ForeignLearner:
    """Fits a user's estimator in each round."""

    def __init__(self, estimator: Any, rows: Rows, y: Array, counted: bool, seed: int) -> None:
        self.inputs = Design.of(rows)
        self._matrix = unscaled(self.inputs, rows.x, estimator)
        self._estimator, self._y, self._counted, self._seed = estimator, y, counted, seed

    def __call__(self, weights: Array) -> tuple[Any, Array]:
        """A model for these counts or weights, and its votes on all the rows."""
        used = np.repeat(np.arange(len(weights)), weights.astype(int)) if self._counted else slice(None)
        y, self._seed = self._y[used], derive(self._seed, "round")
        member: Any = int(y[0])
        if y.min() < y.max():
            member = fit_copy(self._estimator, self._matrix[used], y, None if self._counted else weights, self._seed)
        return member, _foreign_votes(member, self._matrix)


@dataclass
class Platt:
    """Probabilities as a logistic curve of the share of the vote."""

    votes: Votes
    slope: float
    bias: Array

    def probabilities(self, x: Array) -> Array:
        """A row of probabilities for each row."""
        return softmax(self.votes.probabilities(x) * self.slope + self.bias)
