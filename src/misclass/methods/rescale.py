"""Rescale (Zhou & Liu 2010), which turns costs into class weights for an ordinary learner."""

from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from misclass.aliases import Classifier
from misclass.arrays import Array, normalised
from misclass.costs import arithmetic
from misclass.errors import MisclassError
from misclass.learners.foreign import fit_plain_model
from misclass.learners.models import Model
from misclass.methods.base import CostClassifier, parameters
from misclass.methods.training_data import Problem
from misclass.storable import storable


@storable("pairwise")
@dataclass
class Pairwise:
    """A two-class model for each pair of classes, in the order of `itertools.combinations`."""

    members: list[Model]
    n_classes: int

    def probabilities(self, x: Array) -> Array:
        """Give each class's share of the votes."""
        votes = np.zeros((len(x), self.n_classes))
        for pair, member in zip(combinations(range(self.n_classes), 2), self.members, strict=True):
            winners = np.take(pair, member.probabilities(x).argmax(axis=1))
            votes[np.arange(len(x)), winners] += 1
        return normalised(votes)


@parameters
class RescaleClassifier(CostClassifier):
    """Weights the classes so that w_i / w_j = cost[i, j] / cost[j, i]; if none fit, pairs of classes vote.

    Parameters
    ----------
    costs : CostMatrix, dict, DataFrame or path, optional
        ``costs[actual][answer]``, where a cost is a number or a formula on the table's columns; or a cost file. By
        default each mistake costs 1.
    random_state : int or numpy.random.Generator, optional
        The same number gives the same result.
    drop : str or list of str, optional
        Columns not to learn from. Cost formulas can still use them.
    limits : list of Limit, optional
        How much of an action there is room for. Each becomes a price, found on out-of-fold predictions, at which it
        holds on average while every row is decided alone.
    base_rates : dict, optional
        ``{class: share}``: the true shares, if the table was sampled at other rates. Other classes divide the rest.
    types : dict, optional
        ``{column: "numeric", "categorical", "date" or "text"}``, in place of what the dtypes and values suggest.
    estimator : classifier, optional
        Any scikit-learn classifier, which gets numbers as they are and categories one-hot. By default LightGBM.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The labels, sorted.
    actions_ : ndarray of shape (n_actions,)
        The answers: the classes, or the actions of the costs.
    costs_ : CostMatrix
        The costs that the model decides by.
    n_features_in_ : int
        The number of columns in training.
    feature_names_in_ : ndarray of str
        Their names, if they had any.
    class_weights_ : ndarray of shape (n_classes,) or None
        The weights, or None if the pairs voted.

    Examples
    --------
    >>> from misclass import RescaleClassifier, load_dataset
    >>> X, y = load_dataset("hepatitis")
    >>> costs = {"die": {"live": 5}, "live": {"die": 1}}
    >>> RescaleClassifier(costs=costs, random_state=0).fit(X, y).class_weights_.round(2)
    array([1. , 0.2])
    """

    estimator: Classifier | None = None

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
            pair = rows.take(np.flatnonzero(np.isin(rows.y, [first, second])))
            is_second = pair.y == second
            weight = pair.weight * np.where(is_second, costs[second, first], costs[first, second])
            rescaled = replace(pair, y=is_second.astype(int), weight=weight, n_classes=2)
            members.append(fit_plain_model(self.estimator, rescaled, problem.seed))
        return Pairwise(members, rows.n_classes)


def _consistent_weights(costs: Array) -> Array | None:
    """Give the weights that the first class's ratios imply, if they fit all the other ratios too."""
    ratios = costs / costs.T
    weights = ratios[:, 0] / ratios[:, 0].max()
    fits = np.allclose(weights[:, None] / weights, ratios, rtol=1e-9, atol=0)
    return weights if fits else None
