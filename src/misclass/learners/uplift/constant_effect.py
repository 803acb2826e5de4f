"""Each row's risk, and for each action one shift of the log odds that is the same for all rows.

Each class is set against the rest, and is then called an *output*. Two classes need only one.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, logit

from misclass._utils.arrays import Array
from misclass._utils.storable import storable
from misclass.data.rows import Rows
from misclass.learners.cross_fitting import CrossFitting
from misclass.learners.models import Average, Model
from misclass.learners.registry import fit_candidate

LEAST_PROBABILITY = 1e-6
# Ridge penalties, which only matter on few rows.
_SLOPE_PULL = 10.0
_SHIFT_PULL = 0.5
_CHANCE_PULL = 1.0
_INTERCEPT_PULL = 0.01


@storable("constant effect")
@dataclass
class ConstantEffect:
    """A model in which an action adds the same to every row's log odds.

    Attributes
    ----------
    learners : list of Model
        They read the action as their first feature. Boosted trees come first.
    shares : ndarray of shape (n_actions,)
        How often each action was taken.
    slopes : ndarray of shape (n_learners, n_outputs)
        A row's risk is this mix of the learners' log odds, each averaged over the actions.
    shifts : ndarray of shape (n_outputs, n_actions)
        What each action adds to the risk.
    """

    learners: list[Model]
    shares: Array
    slopes: Array
    shifts: Array

    def log_odds(self, x: Array) -> Array:
        """Ask each learner about each row under each action, as `[learner, row, output, action]`."""
        return np.array([_log_odds(learner, x, len(self.shares)) for learner in self.learners])

    def risks(self, log_odds: Array) -> Array:
        """Mix those into log odds that do not depend on the action, as `[row, output]`."""
        return np.einsum("lro,lo->ro", log_odds @ self.shares, self.slopes)

    def outputs_at(self, risks: Array) -> Array:
        """Give the probabilities of rows with these risks, as `[row, output, action]`."""
        return expit(risks[:, :, None] + self.shifts)


class FittedConstantEffect(NamedTuple):
    """The model, and what it says out of fold about its training rows."""

    model: ConstantEffect
    risks: Array  # [row, output]
    residuals: Array  # [row, output]: the outcome, less its probability under the action that was taken
    trees_log_odds: Array  # [row, output, action]


def fit_constant_effect(folds: CrossFitting, taken: Array, chances: Array) -> FittedConstantEffect:
    """Learn the risk with the action as a feature, and then the shifts by a logistic regression on that risk.

    The regression also has each row's chances. So where the old rule favoured some rows, a shift is measured among
    rows that were favoured alike, and an error in the risk does not pass for an effect.
    """
    rows, n_actions = folds.rows, chances.shape[1]
    shares = np.bincount(taken, rows.weight, n_actions) / rows.weight.sum()

    def with_action(some: Rows, numbers: Array) -> Rows:
        return replace(some, x=np.column_stack([taken[numbers], some.x]), levels=np.append(n_actions + 1, some.levels))

    with_actions = folds.with_rows(with_action)
    learners = [fit_candidate(name, with_actions).model for name in with_actions.quick_learners()]
    log_odds = np.array([_out_of_fold(learner, folds, n_actions) for learner in learners])

    outcomes = to_outputs(np.eye(rows.n_classes)[rows.y])
    by_action = np.column_stack([np.eye(n_actions)[taken], chances - np.average(chances, 0, rows.weight)])
    fits = [
        _regress(outcomes[:, output], (log_odds[:, :, output] @ shares).T, by_action, rows.relative_weight())
        for output in range(outcomes.shape[1])
    ]
    slopes, shifts, fitted = map(np.array, zip(*fits, strict=True))
    model = ConstantEffect(learners, shares, slopes.T, shifts)
    return FittedConstantEffect(model, model.risks(log_odds), outcomes - fitted.T, log_odds[0])


def to_outputs(by_class: Array) -> Array:
    """Leave out the first of two classes, which follows from the second."""
    return by_class[:, 1:] if by_class.shape[1] == 2 else by_class


def to_classes(outputs: Array) -> Array:
    """Turn the outputs' probabilities into those of the classes, as `[row, class, action]`."""
    outputs = outputs.clip(LEAST_PROBABILITY, 1 - LEAST_PROBABILITY)
    if outputs.shape[1] == 1:
        return np.concatenate([1 - outputs, outputs], axis=1)
    return outputs / outputs.sum(axis=1, keepdims=True)


def _log_odds(learner: Model, x: Array, n_actions: int) -> Array:
    copies = np.column_stack([np.tile(np.arange(n_actions), len(x)), x.repeat(n_actions, axis=0)])
    outputs = to_outputs(learner.probabilities(copies)).clip(LEAST_PROBABILITY, 1 - LEAST_PROBABILITY)
    return logit(outputs).reshape(len(x), n_actions, outputs.shape[1]).transpose(0, 2, 1)


def _out_of_fold(learner: Model, folds: CrossFitting, n_actions: int) -> Array:
    assert isinstance(learner, Average)
    pairs = zip(learner.members, folds.sides, strict=True)
    return folds.in_row_order([_log_odds(member, test.x, n_actions) for member, (_, test) in pairs])


def _regress(outcome: Array, log_odds: Array, by_action: Array, weight: Array) -> tuple[Array, Array, Array]:
    """Give one output's slopes, which are never negative, its shifts, and the fitted probabilities."""
    n_learners, n_actions = log_odds.shape[1], by_action.shape[1] // 2
    centres = np.average(log_odds, 0, weight)
    design = np.column_stack([log_odds - centres, np.ones(len(outcome)), by_action])
    sizes = [n_learners, 1, n_actions, n_actions]
    share = (weight @ outcome + 0.5) / (weight.sum() + 1)
    start = np.repeat([1 / n_learners, logit(share), 0, 0], sizes)
    pulls = np.repeat([_SLOPE_PULL, _INTERCEPT_PULL, _SHIFT_PULL, _CHANCE_PULL], sizes)

    def loss_and_gradient(coefficients: Array) -> tuple[float, Array]:
        scores, moved = design @ coefficients, coefficients - start
        loss = weight @ (np.logaddexp(0, scores) - outcome * scores) + pulls @ moved**2 / 2
        return loss, (weight * (expit(scores) - outcome)) @ design + pulls * moved

    bounds = [(0, None)] * n_learners + [(None, None)] * (len(start) - n_learners)
    best = minimize(loss_and_gradient, start, jac=True, bounds=bounds, method="L-BFGS-B").x
    slopes, intercept, shifts, _ = np.split(best, np.cumsum(sizes[:-1]))
    return slopes, shifts + intercept - slopes @ centres, expit(design @ best)
