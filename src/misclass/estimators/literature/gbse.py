"""GBSE (Abe, Zadrozny & Langford 2004), which boosts on pairs of a row and a label."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from misclass._utils import size_limits
from misclass._utils.aliases import Classifier
from misclass._utils.arrays import Array, in_blocks, normalise
from misclass._utils.seeds import derive
from misclass._utils.storable import storable
from misclass.data.rows import Rows
from misclass.decision import arithmetic
from misclass.estimators.base import CostClassifier, parameters
from misclass.estimators.constraints import Constraints, classifier, count, optional
from misclass.estimators.training_data import Problem
from misclass.learners.models import Model
from misclass.learners.user_estimators import fit_plain_model

# Each row comes with a good and a bad label, so without sampling no first split gains anything.
_GBDT_SETTINGS = {"rounds": 10, "learning_rate": 0.3, "bagging_fraction": 0.6, "bagging_freq": 1}


@storable("expansion")
@dataclass
class Expansion:
    """Two-class models that say whether a label is a good answer for a row."""

    members: list[Model]
    n_classes: int

    def probabilities(self, x: Array) -> Array:
        """Give the mean of the uniform start and the members' choices."""
        return in_blocks(self._block, x, 2048)

    def _block(self, x: Array) -> Array:
        pairs = _with_each_label(x, self.n_classes)
        choices = [_choice(member, pairs, self.n_classes) for member in self.members]
        return normalise(np.sum(choices, axis=0) + 1 / self.n_classes)


@parameters
class GBSEClassifier(CostClassifier):
    """Gradient boosting with stochastic ensembles: each round learns which labels beat the ensemble's cost.

    Parameters
    ----------
    estimator : classifier, optional
        Any scikit-learn classifier, which gets numbers as they are and categories one-hot. By default LightGBM.
    n_estimators : int, default=30
        The number of rounds.

    See Also
    --------
    CostClassifier : The parameters, such as `costs`, and the attributes that all estimators share.

    Notes
    -----
    After [1]_. Each row is expanded into one pair for each label. A pair's saving is the ensemble's expected cost on
    the row minus the cost of that label. Each round trains a two-class learner on the sign of the saving, weighted by
    its size.

    The paper samples pairs where we weight them. The uniform start and the 30 rounds are not confirmed against it.

    References
    ----------
    .. [1] N. Abe, B. Zadrozny and J. Langford, "An iterative method for multi-class cost-sensitive learning", KDD,
       2004.

    Examples
    --------
    >>> from misclass import GBSEClassifier, load_dataset
    >>> X, y = load_dataset("hepatitis")
    >>> costs = {"die": {"live": 5}, "live": {"die": 1}}
    >>> model = GBSEClassifier(costs=costs, random_state=0).fit(X, y)
    >>> model.predict(X.iloc[[3, 71]]).tolist()
    ['live', 'die']
    """

    estimator: Classifier | None = None
    n_estimators: int = 30

    _constraints: ClassVar[Constraints] = {"estimator": optional(classifier()), "n_estimators": count()}
    _trains_on_row_costs = True

    def _learn(self, problem: Problem) -> Model:
        n_classes = problem.rows.n_classes
        pairs = _expand(problem.rows)
        costs = arithmetic.extra_costs(problem.table, problem.rows.y)

        summed_choices = np.full(costs.shape, 1 / n_classes)
        members = []
        for round_number in range(self.n_estimators):
            ensemble_cost = (normalise(summed_choices) * costs).sum(axis=1, keepdims=True)
            savings = (ensemble_cost - costs).ravel()
            labelled = replace(pairs, y=(savings > 0).astype(int), weight=np.abs(savings) * pairs.weight + 1e-12)
            member = fit_plain_model(self.estimator, labelled, derive(problem.seed, round_number), **_GBDT_SETTINGS)
            members.append(member)
            summed_choices += _choice(member, pairs.x, n_classes)
        return Expansion(members, n_classes)


def _expand(rows: Rows) -> Rows:
    """Give each row once for each label, with that label as a last feature; the classes are left to each round."""
    size_limits.require_at_most(
        rows.x.size * rows.n_classes, size_limits.CELLS, "cells for GBSE", "Use a sample, or auto."
    )
    repeated = rows.take(np.repeat(np.arange(len(rows)), rows.n_classes))
    levels = np.append(rows.levels, rows.n_classes + 1)
    return replace(repeated, x=_with_each_label(rows.x, rows.n_classes), levels=levels, n_classes=2)


def _with_each_label(x: Array, n_classes: int) -> Array:
    return np.column_stack([np.repeat(x, n_classes, axis=0), np.tile(np.arange(n_classes), len(x))])


def _choice(member: Model, pairs: Array, n_classes: int) -> Array:
    """Give equal shares to the labels that the member accepts; if it accepts none, to the one that it likes best."""
    liking = member.probabilities(pairs)[:, 1].reshape(-1, n_classes)
    likes_best = liking == liking.max(axis=1, keepdims=True)
    return normalise((liking > 0.5) | likes_best)
