"""Several models as one: each is calibrated, their weighted mean is taken, and that is calibrated again."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from misclass._utils.arrays import Array
from misclass._utils.storable import storable
from misclass.data.rows import Rows
from misclass.learners.calibration import Sigmoid
from misclass.learners.models import Model
from misclass.learners.validation import Candidate, is_as_good, is_enough_to_judge, log_loss

_PRIOR_ROWS = 0.5  # a Dirichlet prior: pseudo-rows for each model, which even the weights on small tables
_LEAST_WEIGHT = 0.01  # below it a model is not worth its time and space
_ITERATIONS = 500


@storable("blend")
@dataclass
class Blend:
    """A calibrated mixture of calibrated models."""

    members: list[Model]
    calibrators: list[Sigmoid]
    weights: Array
    final: Sigmoid

    def probabilities(self, x: Array) -> Array:
        """Give the mixture's probabilities."""
        pairs = zip(self.members, self.calibrators, strict=True)
        calibrated = [calibrator(member.probabilities(x)) for member, calibrator in pairs]
        return self.final(np.average(calibrated, axis=0, weights=self.weights))


def mix(candidates: Sequence[Candidate], held: Rows, is_slow: Array) -> tuple[Candidate, Array]:
    """Make the `Blend` with the least validation loss.

    Parameters
    ----------
    candidates : sequence of Candidate
        From the same folds.
    held : Rows
        The rows that those folds test.
    is_slow : ndarray of shape (n_candidates,)
        Which of them must show that they are worth the time that they take to answer.

    Returns
    -------
    candidate : Candidate
        The blend.
    weights : ndarray of shape (n_candidates,)
        Each one's share, which is 0 if it was not worth keeping.
    """
    calibrators = [Sigmoid.learn(candidate.validated, held) for candidate in candidates]
    pairs = zip(candidates, calibrators, strict=True)
    calibrated = np.array([calibrator(candidate.validated) for candidate, calibrator in pairs])

    weights = prune_and_weigh(calibrated, held, is_slow)
    weights[weights < _LEAST_WEIGHT] = 0
    weights /= weights.sum()
    mixed = np.tensordot(weights, calibrated, axes=1)
    final = Sigmoid.learn(mixed, held, pull=10, floor=1e-5)

    kept = np.flatnonzero(weights).tolist()
    members = [candidates[index].model for index in kept]
    model = Blend(members, [calibrators[index] for index in kept], weights[kept], final)
    return Candidate(model, final(mixed)), weights


def prune_and_weigh(probabilities: Array, rows: Rows, is_slow: Array) -> Array:
    """Give the `mixture_weights`, with 0 for slow models that hardly help, if there are enough rows to tell."""

    def weights_of(is_kept: Array) -> Array:
        weights = np.zeros(len(is_kept))
        weights[is_kept] = mixture_weights(probabilities[is_kept], rows)
        return weights

    def loss(weights: Array) -> float:
        return log_loss(np.tensordot(weights, probabilities, axes=1), rows)

    weights = weights_of(np.ones(len(probabilities), bool))
    full_loss = loss(weights)
    if not is_enough_to_judge(full_loss, rows):
        return weights
    for slow in np.flatnonzero(is_slow)[::-1]:
        others = (weights > 0) & (np.arange(len(weights)) != slow)
        if others.any() and is_as_good(loss(lighter := weights_of(others)), full_loss, rows):
            weights = lighter
    return weights


def mixture_weights(probabilities: Array, rows: Rows) -> Array:
    """Find the mixture with the best log score, by expectation-maximisation.

    Parameters
    ----------
    probabilities : ndarray of shape (n_models, n_rows, n_classes)
        Each model's probabilities for the rows.
    rows : Rows
        Their classes and weights.

    Returns
    -------
    ndarray of shape (n_models,)
        Weights that sum to 1.
    """
    likelihoods = probabilities[:, np.arange(len(rows)), rows.y] + 1e-9
    row_weight = rows.weight / rows.weight.mean()
    weights = np.full(len(likelihoods), 1 / len(likelihoods))
    for _ in range(_ITERATIONS):
        mixture_likelihoods = weights @ likelihoods
        explained_rows = weights * (likelihoods @ (row_weight / mixture_likelihoods))
        weights = explained_rows + _PRIOR_ROWS
        weights /= weights.sum()
    return weights
