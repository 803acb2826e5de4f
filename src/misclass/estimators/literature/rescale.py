"""Rescale (Zhou & Liu 2010), which turns costs into class weights for an ordinary learner."""

from __future__ import annotations

from dataclasses import replace
from itertools import combinations
from typing import ClassVar

import numpy as np

from misclass._utils.aliases import Classifier
from misclass._utils.arrays import Array
from misclass.decision import arithmetic
from misclass.errors import MisclassError
from misclass.estimators.base import CostClassifier, parameters
from misclass.estimators.constraints import Constraints, classifier, optional
from misclass.estimators.literature.pairwise import Pairwise, rows_of_pair
from misclass.estimators.training_data import Problem
from misclass.learners.models import Model
from misclass.learners.user_estimators import fit_plain_model


@parameters
class RescaleClassifier(CostClassifier):
    """Weights the classes so that w_i / w_j = cost[i, j] / cost[j, i]; if none fit, pairs of classes vote.

    Parameters
    ----------
    estimator : classifier, optional
        Any scikit-learn classifier, which gets numbers as they are and categories one-hot. By default LightGBM.

    Attributes
    ----------
    class_weights_ : ndarray of shape (n_classes,) or None
        The weights, or None if the pairs voted.

    See Also
    --------
    CostClassifier : The parameters, such as `costs`, and the attributes that all estimators share.

    Notes
    -----
    [1]_ calls a matrix consistent if there are weights with ``w[i] / w[j] = cost[i, j] / cost[j, i]`` for all classes.
    One model is then trained with those weights. Otherwise each pair of classes gets a model of its own, and they vote.
    We first subtract the cost of the right answer from each row of the matrix.

    References
    ----------
    .. [1] Z.-H. Zhou and X.-Y. Liu, "On multi-class cost-sensitive learning", Computational Intelligence, 2010.

    Examples
    --------
    >>> from misclass import RescaleClassifier, load_dataset
    >>> X, y = load_dataset("hepatitis")
    >>> costs = {"die": {"live": 5}, "live": {"die": 1}}
    >>> RescaleClassifier(costs=costs, random_state=0).fit(X, y).class_weights_.round(2)
    array([1. , 0.2])
    """

    estimator: Classifier | None = None

    _constraints: ClassVar[Constraints] = {"estimator": optional(classifier())}

    def _learn(self, problem: Problem) -> Model:
        rows = problem.rows
        # Ones on the diagonal keep every ratio defined.
        costs = arithmetic.unit_free(arithmetic.regrets(problem.mean_costs)) + np.eye(rows.n_classes)
        if (costs <= 0).any():
            raise MisclassError(
                "Rescale needs a positive cost for each mistake, beyond that of the right answer. Change the "
                "costs, or use a minimum-risk method or auto."
            )

        self.class_weights_ = _consistent_weights(costs)
        if self.class_weights_ is not None:
            rescaled = replace(rows, weight=rows.weight * self.class_weights_[rows.y])
            return fit_plain_model(self.estimator, rescaled, problem.seed)

        members = []
        for first, second in combinations(range(rows.n_classes), 2):
            pair = rows_of_pair(rows, first, second)
            weight = pair.weight * np.where(pair.y, costs[second, first], costs[first, second])
            rescaled = replace(pair, weight=weight)
            members.append(fit_plain_model(self.estimator, rescaled, problem.seed))
        return Pairwise(members, rows.n_classes)


def _consistent_weights(costs: Array) -> Array | None:
    """Give the weights that the first class's ratios imply, if they fit all the other ratios too."""
    ratios = costs / costs.T
    weights = ratios[:, 0] / ratios[:, 0].max()
    fits = np.allclose(weights[:, None] / weights, ratios, rtol=1e-9, atol=0)
    return weights if fits else None
