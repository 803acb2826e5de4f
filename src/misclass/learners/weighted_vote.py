"""A boosted ensemble as a model."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from misclass._utils.aliases import Classifier
from misclass._utils.arrays import Array, normalise, softmax
from misclass._utils.seeds import derive
from misclass._utils.storable import storable
from misclass.data.features.design import Design
from misclass.data.rows import Rows
from misclass.engines.boosting.bins import Bins
from misclass.engines.boosting.votes import predict_votes, sum_votes
from misclass.learners.user_estimators import fit_clone, unscaled_matrix


@storable("votes")
@dataclass
class WeightedVote:
    """The weighted vote of a boosted ensemble.

    Attributes
    ----------
    inputs : Bins or Design
        Bins for our own trees, or the design for a user's estimators.
    members : list
        The model of each round. One that is a number always gives that vote.
    alphas : ndarray of shape (n_rounds,)
        The weight of each.
    positive : int
        The class that a vote of 1 is for.
    """

    inputs: Bins | Design
    members: list[Any]
    alphas: Array
    positive: int

    def staged(self, x: Array) -> Iterator[Array]:
        """Yield after each round the sum of alpha times the vote, where a vote for class 1 counts +1."""
        score = np.zeros(len(x))
        for alpha, member_votes in zip(self.alphas, self._votes(x), strict=True):
            score = score + (alpha * self._sign_of_vote).take(member_votes)
            yield score

    def score(self, x: Array) -> Array:
        """Give the last of `staged`."""
        if isinstance(self.inputs, Bins):  # in one compiled call
            ends = np.cumsum([len(tree) for tree in self.members])
            terms = np.outer(self.alphas, self._sign_of_vote)
            return sum_votes(np.concatenate(self.members), ends, terms, self.inputs.of(x))
        [last] = deque(self.staged(x), maxlen=1)
        return last

    def probabilities(self, x: Array) -> Array:
        """Give each class's share of the weighted vote."""
        return self.shares(self.score(x), self.alphas.sum())

    def shares(self, score: Array, alpha_sum: float) -> Array:
        """Give each class's share of the vote, from the score of rounds whose alphas have this sum."""
        share = np.clip((1 + score / alpha_sum) / 2, 0, 1)
        return np.column_stack([1 - share, share])

    @property
    def _sign_of_vote(self) -> Array:
        return np.array([-1, 1] if self.positive == 1 else [1, -1])

    def _votes(self, x: Array) -> Iterator[Array]:
        if isinstance(self.inputs, Bins):
            binned = self.inputs.of(x)
            return (predict_votes(tree, binned) for tree in self.members)
        estimators = (member for member in self.members if not isinstance(member, int))
        matrix = unscaled_matrix(self.inputs, x, next(estimators, None))
        return (_votes_of(member, matrix) for member in self.members)


@storable("min-cost vote")
@dataclass
class MinCostVote(WeightedVote):
    """A weighted vote in which a vote for the negative class counts only `negative_cost` times its alpha."""

    negative_cost: float

    def shares(self, score: Array, alpha_sum: float) -> Array:
        """Give each class's share of the vote, as the costs weigh it."""
        # With P and N as the alphas that vote for either class: P + N = alpha_sum, and P - negative_cost * N = lead.
        lead = score if self.positive == 1 else -score
        negative = np.clip((alpha_sum - lead) / (1 + self.negative_cost), 0, alpha_sum)
        shares = normalise(np.column_stack([self.negative_cost * negative, alpha_sum - negative]))
        return shares if self.positive == 1 else shares[:, ::-1]

    @property
    def _sign_of_vote(self) -> Array:
        return super()._sign_of_vote * [self.negative_cost, 1]


def _votes_of(member: Classifier | int, matrix: Array) -> Array:
    if isinstance(member, int):
        return np.full(len(matrix), member, np.uint8)
    return member.predict(matrix).astype(np.uint8)


class UserWeakLearner:
    """Fits a user's estimator in each round of boosting.

    Parameters
    ----------
    estimator : classifier
        Cloned for each round.
    rows : Rows
        The training rows.
    y : ndarray of shape (n_rows,)
        1 for the positive class, and else 0.
    counted : bool
        Whether a round gives how often each row was drawn, rather than its weight.
    seed : int
        For an estimator that has none.
    """

    def __init__(self, estimator: Classifier, rows: Rows, y: Array, counted: bool, seed: int) -> None:
        self.inputs = Design.of(rows)
        self._matrix = unscaled_matrix(self.inputs, rows.x, estimator)
        self._estimator = estimator
        self._rows = Rows.of_labels(y, rows.groups, rows.time)
        self._counted = counted
        self._seed = seed

    def __call__(self, weights: Array) -> tuple[Classifier | int, Array]:
        """Fit a model to these counts or weights, and give it with its votes on all the rows."""
        self._seed = derive(self._seed, "round")
        index = np.arange(len(weights))
        if self._counted:
            index = np.repeat(index, weights.astype(int))
        rows = self._rows.take(index)

        member: Classifier | int
        if rows.y.min() == rows.y.max():
            member = int(rows.y[0])
        else:
            weight = None if self._counted else weights
            member = fit_clone(self._estimator, self._matrix[index], rows.y, rows, self._seed, weight)
        return member, _votes_of(member, self._matrix)


@storable("platt")
@dataclass
class CalibratedVote:
    """Probabilities as a logistic curve of the share of the vote."""

    votes: WeightedVote
    slope: float
    bias: Array

    def probabilities(self, x: Array) -> Array:
        """Give the calibrated shares."""
        return softmax(self.votes.probabilities(x) * self.slope + self.bias)
