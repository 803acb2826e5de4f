"""The uplift model: a constant effect, plus as much of each member's deviations as the validation rows support."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from misclass._utils.arrays import Array, in_blocks
from misclass._utils.seeds import generator
from misclass._utils.storable import storable
from misclass.learners.cross_fitting import CrossFitting
from misclass.learners.uplift.boosting import fit_boosting
from misclass.learners.uplift.constant_effect import ConstantEffect, fit_constant_effect, to_classes
from misclass.learners.uplift.forest import fit_forest
from misclass.learners.uplift.linear import fit_linear, fit_sparse
from misclass.learners.uplift.residuals import Deviations, Member, Residuals, by_action, outcome_variances

MEMBERS: dict[str, Callable[[Residuals], Member]] = {
    "linear": fit_linear,
    "sparse": fit_sparse,
    "forest": fit_forest,
    "gbdt": fit_boosting,
}

_ROWS_AT_ONCE = 4096
_LEAST_SHARE = 0.1  # of the constant effect's probability, that a deviation leaves of it
_DRAWS = 4000
_MOST_WEIGHT = 1.6  # of all members together; each has shrunk its deviations already
_LEAST_WEIGHT = 0.03


@storable("uplift")
@dataclass
class UpliftModel:
    """Gives each class's probability under each action.

    Attributes
    ----------
    constant : ConstantEffect
        What the members deviate from.
    members : list of Deviations
        They read the features, followed by the risks and by the boosted trees' log odds.
    weights : ndarray of shape (n_members,)
        A factor on each member's deviations.
    """

    constant: ConstantEffect
    members: list[Deviations]
    weights: Array

    def probabilities(self, x: Array) -> Array:
        """Turn features into probabilities of shape (n_rows, n_classes, n_actions)."""
        return in_blocks(self._of_block, x, _ROWS_AT_ONCE)

    def _of_block(self, x: Array) -> Array:
        log_odds = self.constant.log_odds(x)
        risks = self.constant.risks(log_odds)
        features = np.column_stack([x, risks, log_odds[0].reshape(len(x), self.constant.shifts.size)])
        return self.probabilities_at(risks, [member.deviations(features) for member in self.members])

    def probabilities_at(self, risks: Array, deviations: list[Array]) -> Array:
        """Give the probabilities of rows that have these risks, and these deviations by each member."""
        outputs, shares = self.constant.outputs_at(risks), self.constant.shares
        if not deviations:
            return to_classes(outputs)
        mixed = by_action(np.tensordot(self.weights, deviations, axes=1), shares)
        moved = outputs + outcome_variances(outputs, shares)[:, :, None] * mixed
        return to_classes(moved.clip(_LEAST_SHARE * outputs, 1 - _LEAST_SHARE * (1 - outputs)))


class UpliftBlend(NamedTuple):
    """A model, its out-of-fold probabilities for all training rows, and each member's weight."""

    model: UpliftModel
    validated: Array
    weights: dict[str, float]


class UpliftLearner:
    """Fits the constant effect and each member once, for any number of blends.

    Parameters
    ----------
    folds : CrossFitting
        The training rows.
    taken : ndarray of shape (n_rows,)
        The number of each row's action.
    chances : ndarray of shape (n_rows, n_actions)
        Each row's estimated chance of each action.
    propensity : ndarray of shape (n_rows,), optional
        The recorded chance of its action. Each row is then weighted by its estimated chance over this one. That
        undoes whatever else the old rule looked at.
    """

    def __init__(self, folds: CrossFitting, taken: Array, chances: Array, propensity: Array | None = None) -> None:
        if propensity is not None:
            ratio = chances[np.arange(len(taken)), taken] / propensity
            folds = folds.with_rows(lambda rows, numbers: replace(rows, weight=rows.weight * ratio[numbers]))
        self._folds, self._taken, self._chances = folds, taken, chances
        self._constant = fit_constant_effect(folds, taken, chances)
        self._members: dict[str, Member] = {}

    @cached_property
    def _residuals(self) -> Residuals:
        return Residuals.of(self._constant, self._folds, self._taken, self._chances)

    def blend(self, names: Sequence[str]) -> UpliftBlend:
        """Blend the named `MEMBERS` with the constant effect."""
        for name in names:
            if name not in self._members:
                self._members[name] = MEMBERS[name](self._residuals)
        members = [self._members[name] for name in names]
        weights = weigh_members([member.validated for member in members], self._residuals) if names else np.empty(0)

        kept = [member for member, weight in zip(members, weights, strict=True) if weight]
        model = UpliftModel(self._constant.model, [member.model for member in kept], weights[weights > 0])
        validated = model.probabilities_at(self._constant.risks, [member.validated for member in kept])
        return UpliftBlend(model, validated, dict(zip(names, weights.tolist(), strict=True)))


def weigh_members(validated: list[Array], residuals: Residuals) -> Array:
    """Give the posterior mean of the members' weights, by importance sampling from their prior.

    The best weights on the validation rows would be mostly noise. The mean stays near even weights until the rows
    tell the members apart, and falls to 0 where they show no differing effects.
    """
    predicted = np.einsum("mroc,rc->mro", validated, residuals.contrasts).reshape(len(validated), -1)
    weight = residuals.rows.weight[:, None]
    scores = predicted @ (weight * residuals.values).ravel()
    information = (predicted * (weight * residuals.variances).ravel()) @ predicted.T

    shares = generator("weights of the members").dirichlet(np.ones(len(validated) + 1), _DRAWS)
    draws = _MOST_WEIGHT * shares[:, 1:]  # the first share is the constant effect's
    weights = softmax(draws @ scores - np.vecdot(draws @ information, draws) / 2) @ draws
    return np.where(weights < _LEAST_WEIGHT, 0, weights)
