"""Several learners as one: each is calibrated, their weighted mean is taken, and that is calibrated again."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from misclass.arrays import Array
from misclass.features.rows import Rows
from misclass.learners.base import Candidate, Model, Validation
from misclass.learners.calibration import Sigmoid
from misclass.learners.forest import forest
from misclass.learners.gbdt import gbdt
from misclass.learners.kernel import kernel
from misclass.learners.neural import logistic, network

LEARNERS: dict[str, Callable[..., Candidate]] = {
    "logistic": logistic,
    "network": network,
    "gbdt": gbdt,
    "forest": forest,
    "kernel": kernel,
}
_PRIOR_ROWS = 0.5  # credited to each learner, which evens the weights while the evidence is thin
_LEAST_WEIGHT = 0.01  # below it a learner is not worth its time and space


def candidate(name: str, validation: Validation, device: str) -> Candidate:
    """A learner on these folds, fitted once for all the methods that want it."""
    options = {"device": device} if name == "network" else {}
    return validation.rows.remember((name, validation, device), lambda: LEARNERS[name](validation, **options))


@dataclass
class Blend:
    """A calibrated mixture of calibrated models."""

    members: list[Model]
    calibrators: list[Sigmoid]
    weights: Array
    final: Sigmoid

    def probabilities(self, x: Array) -> Array:
        """A row of probabilities for each row."""
        pairs = zip(self.members, self.calibrators, strict=True)
        calibrated = [calibrator(member.probabilities(x)) for member, calibrator in pairs]
        return self.final(np.average(calibrated, axis=0, weights=self.weights))


def mixture_weights(probabilities: Array, rows: Rows) -> Array:
    """The weights of the mixture `[model, row, class]` with the best log score, by expectation-maximisation."""
    likelihoods = probabilities[:, np.arange(len(rows)), rows.y] + 1e-9
    weights, weight = np.full(len(likelihoods), 1 / len(likelihoods)), rows.weight / rows.weight.mean()
    for _ in range(500):
        weights = weights * (likelihoods @ (weight / (weights @ likelihoods))) + _PRIOR_ROWS
        weights /= weights.sum()
    return weights


def blend(names: list[str], validation: Validation, device: str) -> tuple[Blend, dict[str, float]]:
    """The blend of the named learners, and each one's weight."""
    held, found = validation.held, [candidate(name, validation, device) for name in names]
    calibrators = [Sigmoid.learn(own.validated, held) for own in found]
    calibrated = np.array([calibrator(own.validated) for calibrator, own in zip(calibrators, found, strict=True)])
    weights = mixture_weights(calibrated, held)
    weights[weights < _LEAST_WEIGHT] = 0
    weights /= weights.sum()
    final = Sigmoid.learn(np.tensordot(weights, calibrated, 1), held, pull=10, floor=1e-5)
    kept = np.flatnonzero(weights)
    model = Blend([found[i].model for i in kept], [calibrators[i] for i in kept], weights[kept], final)
    return model, dict(zip(names, weights.tolist(), strict=True))
