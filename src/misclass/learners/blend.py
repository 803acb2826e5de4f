"""Several learners as one: each is calibrated, their weighted mean is taken, and that is calibrated again."""

from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from misclass._utils.arrays import Array
from misclass._utils.deadlines import NEVER, Deadline, OutOfTime
from misclass._utils.storable import storable
from misclass.data.rows import Rows
from misclass.errors import MisclassError
from misclass.learners.calibration import Sigmoid
from misclass.learners.models import Model
from misclass.learners.registry import LEARNERS, fit_candidate
from misclass.learners.validation import Candidate, Validation, is_as_good, is_enough_to_judge, log_loss

_PRIOR_ROWS = 0.5  # a Dirichlet prior: pseudo-rows for each learner, which even the weights on small tables
_LEAST_WEIGHT = 0.01  # below it a learner is not worth its time and space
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


class BlendResult(NamedTuple):
    """A blend, and how it came about."""

    candidate: Candidate
    weights: dict[str, float]  # by learner; 0 for those that were skipped or not worth keeping
    skipped: dict[str, str]  # why


def blend(names: list[str], validation: Validation, deadline: Deadline = NEVER) -> BlendResult:
    """Fit and blend the named learners. One that does not apply, fails or is late is skipped.

    Until one has been fitted, the deadline does not count.

    Raises
    ------
    MisclassError
        If none is left.
    """
    candidates, skipped = _fit_each(names, validation, deadline)
    if not candidates:
        raise MisclassError(f"No learner could be fitted. {' '.join(skipped.values())}")

    models = []
    calibrators = []
    calibrated = []
    for candidate in candidates.values():
        calibrator = Sigmoid.learn(candidate.validated, validation.held)
        models.append(candidate.model)
        calibrators.append(calibrator)
        calibrated.append(calibrator(candidate.validated))

    is_slow = np.array([LEARNERS[name].is_slow_to_answer for name in candidates])
    weights = prune_and_weigh(np.array(calibrated), validation.held, is_slow)
    weights[weights < _LEAST_WEIGHT] = 0
    weights /= weights.sum()
    mixed = np.tensordot(weights, np.array(calibrated), axes=1)
    final = Sigmoid.learn(mixed, validation.held, pull=10, floor=1e-5)

    kept = np.flatnonzero(weights)
    model = Blend([models[index] for index in kept], [calibrators[index] for index in kept], weights[kept], final)
    weight_by_name = dict.fromkeys(names, 0.0) | dict(zip(candidates, weights.tolist(), strict=True))
    return BlendResult(Candidate(model, final(mixed)), weight_by_name, skipped)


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


def _fit_each(
    names: list[str], validation: Validation, deadline: Deadline
) -> tuple[dict[str, Candidate], dict[str, str]]:
    """Give the learners that could be fitted, and for the others the reason."""
    candidates: dict[str, Candidate] = {}
    skipped = {}
    for name in names:
        try:
            candidate = (deadline if candidates else NEVER).run(partial(fit_candidate, name, validation))
        except OutOfTime:
            skipped[name] = f"The time limit came before the learner {name} had finished."
        except MisclassError as error:
            skipped[name] = str(error)
        except Exception as error:
            skipped[name] = f"The learner {name} failed with {type(error).__name__}: {error}"
        else:
            if np.isfinite(candidate.validated).all():
                candidates[name] = candidate
            else:
                skipped[name] = f"The learner {name} gave probabilities that are not numbers."
    return candidates, skipped
