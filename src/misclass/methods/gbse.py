"""GBSE (Abe, Zadrozny & Langford 2004), which boosts on pairs of a row and a label."""

from dataclasses import dataclass, replace

import numpy as np

from misclass import size_limits
from misclass.aliases import Classifier
from misclass.arrays import Array, in_blocks, normalised
from misclass.costs import arithmetic
from misclass.errors import require_count
from misclass.features.rows import Rows
from misclass.learners.foreign import fit_plain_model
from misclass.learners.models import Model
from misclass.methods.base import CostClassifier, parameters
from misclass.methods.training_data import Problem
from misclass.seeds import derive
from misclass.storable import storable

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
        return normalised(np.sum(choices, axis=0) + 1 / self.n_classes)


@parameters
class GBSEClassifier(CostClassifier):
    """Gradient boosting with stochastic ensembles: each round learns which labels beat the ensemble's cost.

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
    n_estimators : int, default=30
        The number of rounds.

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

    _trains_on_row_costs = True

    def _learn(self, problem: Problem) -> Model:
        require_count("n_estimators", self.n_estimators)
        n_classes = problem.rows.n_classes
        pairs = _expanded(problem.rows)
        costs = arithmetic.extra_costs(problem.table, problem.rows.y)

        summed_choices = np.full(costs.shape, 1 / n_classes)
        members = []
        for number in range(self.n_estimators):
            ensemble_cost = (normalised(summed_choices) * costs).sum(axis=1, keepdims=True)
            savings = (ensemble_cost - costs).ravel()
            labelled = replace(pairs, y=(savings > 0).astype(int), weight=np.abs(savings) * pairs.weight + 1e-12)
            member = fit_plain_model(self.estimator, labelled, derive(problem.seed, number), **_GBDT_SETTINGS)
            members.append(member)
            summed_choices += _choice(member, pairs.x, n_classes)
        return Expansion(members, n_classes)


def _expanded(rows: Rows) -> Rows:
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
    return normalised((liking > 0.5) | likes_best)
