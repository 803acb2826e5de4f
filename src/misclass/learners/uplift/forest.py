"""Effects that differ between segments of the rows: a random forest with large leaves, as a causal forest is."""

from dataclasses import dataclass, replace

import numpy as np

from misclass._utils.arrays import Array
from misclass._utils.seeds import derive
from misclass._utils.storable import storable
from misclass.learners.boosted_trees import scores
from misclass.learners.gbdt import Gbdt, fit_gbdt
from misclass.learners.uplift.residuals import Member, Residuals

_TREES = 90  # of all folds together, at normal effort
_LEAST_CONTRAST = 1e-3  # a row whose action was certain says nothing
_LEAST_INFORMATION = 4.0  # of a leaf, whose deviation then has a standard error of half a unit of log odds
_SHRINKAGE = 10.0  # as much information says that the deviation is 0
_FEWEST_IN_A_LEAF = 20


@storable("forest effects")
@dataclass
class ForestEffects:
    """Forests whose leaves hold deviations.

    Attributes
    ----------
    forests : list of list of list of Gbdt
        By fold, output and contrast.
    factors : ndarray of shape (n_contrasts,)
        Each forest measures its action against the mean of the others. These factors undo that.
    """

    forests: list[list[list[Gbdt]]]
    factors: Array

    def deviations(self, features: Array) -> Array:
        """Give the mean of all trees, as `[row, output, contrast]`."""
        means = [[[_mean_leaf(forest, features) for forest in output] for output in fold] for fold in self.forests]
        return np.mean(means, axis=0).transpose(2, 0, 1) * self.factors


def fit_forest(residuals: Residuals) -> Member:
    """Grow a forest for each fold, output and contrast."""
    (_, n_outputs), (_, n_contrasts) = residuals.values.shape, residuals.contrasts.shape
    factors = np.ones(1) if n_contrasts == 1 else 1 - residuals.constant.model.shares
    forests = [
        [[_grow(residuals, fold, output, contrast) for contrast in range(n_contrasts)] for output in range(n_outputs)]
        for fold in range(len(residuals.splits))
    ]
    validated = [
        ForestEffects([of_fold], factors).deviations(residuals.rows.x[split.test])
        for of_fold, split in zip(forests, residuals.splits, strict=True)
    ]
    return Member(ForestEffects(forests, factors), residuals.folds.in_row_order(validated))


def _grow(residuals: Residuals, fold: int, output: int, contrast: int) -> Gbdt:
    """Regress each row's own estimate of its deviation on the features, weighted by its precision."""
    train = residuals.splits[fold].train
    rows, variance = residuals.rows.take(train), residuals.variances[train, output]
    contrasts = residuals.contrasts[train, contrast]
    contrasts = np.copysign(np.maximum(np.abs(contrasts), _LEAST_CONTRAST), contrasts)
    information = rows.weight * variance * contrasts**2
    estimates = residuals.values[train, output] / (variance * contrasts)

    unit = information.mean()  # of the weights, as `fit_gbdt` passes them on
    settings = {
        "objective": "regression",
        "boosting": "rf",
        "boost_from_average": False,
        "bagging_fraction": 0.5 if len(rows) > 2 else 0.99,
        "bagging_freq": 1,
        "feature_fraction_bynode": 0.5,
        "num_leaves": 16,
        "max_bin": 31,
        "min_data_in_leaf": _FEWEST_IN_A_LEAF,
        "min_sum_hessian_in_leaf": _LEAST_INFORMATION / unit,
        "lambda_l2": _SHRINKAGE / unit,
    }
    n_trees = round(_TREES * residuals.folds.effort**0.7 / len(residuals.splits))
    seed = derive(residuals.folds.seed, "forest effects", fold, output, contrast)
    return fit_gbdt(replace(rows, y=estimates, weight=information, n_classes=1), seed, n_trees, **settings).model


def _mean_leaf(forest: Gbdt, features: Array) -> Array:
    return scores(forest.trees, features)[:, 0] / (len(forest.trees.first_splits) - 1)
