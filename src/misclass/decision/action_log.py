"""A log of decisions as evidence on all actions, although each row shows its outcome under only one."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from misclass._utils.arrays import Array

LEAST_CHANCE = 0.02  # an estimate below that is no evidence
MOST_UNTRIED = 0.05  # the share of the rows whose action may rest on no evidence
_FAR_BELOW = 0.25  # an estimated chance, over the least that was recorded
_SURELY_SOME = 5  # rows that should have got an action, of which none turning up is no accident


@dataclass(frozen=True, eq=False)
class ActionLog:
    """What the doubly robust estimate needs beside the outcomes.

    Attributes
    ----------
    taken : ndarray of shape (n_rows,)
        The number of each row's action.
    chances : ndarray of shape (n_rows, n_actions)
        How likely each row was to get each action; never 0.
    is_tried : ndarray of bool of shape (n_rows, n_actions)
        Whether rows like this one got the action often enough to show what it does.
    modelled : ndarray of shape (n_rows, n_classes, n_actions)
        Each class's probability under each action, by a model that has not seen the row.
    trusts_the_model : bool
        Whether the user accepts `modelled` as the truth about actions that were not tried.
    """

    taken: Array
    chances: Array
    is_tried: Array
    modelled: Array
    trusts_the_model: bool = False

    @classmethod
    def of(cls, taken: Array, estimated: Array, propensity: Array | None, modelled: Array) -> Self:
        """Take the recorded chance of each row's action if there is one, and else the `estimated` chances."""
        chances = np.maximum(estimated, _least_chances(taken, estimated.shape[1], propensity))
        if propensity is not None:
            chances[np.arange(len(taken)), taken] = propensity
        return cls(taken, chances, find_tried(taken, estimated, propensity), modelled)

    def take(self, index: Array) -> Self:
        """Select rows by a mask or by their numbers."""
        names = ("taken", "chances", "is_tried", "modelled")
        return replace(self, **{name: getattr(self, name)[index] for name in names})

    def class_estimates(self, actual: Array) -> Array:
        """Estimate whether each row would have been of each class under each action, as `[row, class, action]`.

        This is augmented inverse probability weighting (Robins et al. 1994): the model's probability, plus its error
        under the action that was taken, over the chance of that action. A single estimate is wild, but a mean of many
        is right if either the chances or the model are.
        """
        rows = np.arange(len(actual))
        errors = np.eye(self.modelled.shape[1])[actual] - self.modelled[rows, :, self.taken]
        estimates = self.modelled.copy()
        estimates[rows, :, self.taken] += errors / self.chances[rows, self.taken, None]
        return estimates


def find_tried(taken: Array, estimated: Array, propensity: Array | None) -> Array:
    """Say, as `[row, action]`, whether rows like this one got the action often enough.

    A recorded chance counts however small it is. But only that of the action taken is recorded, so the estimates must
    tell where another action had none.
    """
    if propensity is None:
        return estimated >= LEAST_CHANCE
    is_taken = np.eye(estimated.shape[1], dtype=bool)[taken]
    least = _least_chances(taken, estimated.shape[1], propensity)
    is_absent = estimated < _FAR_BELOW * least
    is_absent &= (is_absent.sum(axis=0) * least > _SURELY_SOME) | ~is_taken.any(axis=0)
    return is_taken | ~(is_absent | (propensity == 1)[:, None])


def _least_chances(taken: Array, n_actions: int, propensity: Array | None) -> Array:
    least = np.full(n_actions, LEAST_CHANCE)
    if propensity is not None:
        np.minimum.at(least, taken, propensity)
    return least
