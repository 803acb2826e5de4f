"""Tests of whether a derived feature predicts the class. `targets` are the one-hot classes minus their shares."""

import numpy as np
from scipy.special import chdtrc

from misclass._utils.arrays import Array
from misclass.data.rows import Rows

_MOST_STEPS = 20  # of a trend
_FEWEST_NUMBERS_A_STEP = 5
_PRIOR_ROWS = 10
_ROUNDING = 1e-9


def agreement(encoded: Array, targets: Array, weight: Array) -> float:
    """Give the weighted correlation of encodings and targets, up to a factor that only the targets decide."""
    length = np.sqrt(weight @ np.square(encoded).sum(axis=1))
    return float(weight @ (encoded * targets).sum(axis=1) / (length or 1.0))


def evidence(encoded: Array, targets: Array, weight: Array) -> float:
    """Give the z statistic for the covariance of cross-fitted encodings with the targets."""
    products = weight / weight.mean() * (encoded * targets).sum(axis=1)
    return float(products.sum() / (np.linalg.norm(products) + _ROUNDING))


def regress_out(known: list[Array], values: Array, weight: Array) -> Array:
    """Give the residuals of a weighted regression of `values` on a constant and the known encodings."""
    regressors = np.column_stack([np.ones(len(values)), *known])
    root = np.sqrt(weight / weight.mean())[:, None]
    coefficients, *_ = np.linalg.lstsq(regressors * root, values * root, rcond=_ROUNDING)
    return values - regressors @ coefficients


def code_evidence(ranks: Array, targets: Array, weight: Array) -> float:
    """Give the z statistic for rows with the same number being more alike than the trend over the numbers explains.

    Parameters
    ----------
    ranks : ndarray of shape (n_rows,)
        Each row's place among the distinct numbers, from 0.
    targets : ndarray of shape (n_rows, n_targets)
        The centred classes.
    weight : ndarray of shape (n_rows,)
        Of the rows.

    Returns
    -------
    float
        Large for a customer's number. It is 0 if the trend tells more than the single numbers do, as for an age.
    """
    weight = weight / weight.mean()
    rank_weight = np.bincount(ranks, weight)
    quantile_of_rank = (np.cumsum(rank_weight) - rank_weight / 2) / rank_weight.sum()
    steps = (quantile_of_rank * min(_MOST_STEPS, len(rank_weight) // _FEWEST_NUMBERS_A_STEP)).astype(int)[ranks]
    trend = sums_by(steps, targets, weight)[steps] / np.bincount(steps, weight)[steps, None]
    off_trend = targets - trend

    sum_of_others = sums_by(ranks, off_trend, weight)[ranks] - weight[:, None] * off_trend
    weight_of_others = rank_weight[ranks] - weight
    mean_of_others = sum_of_others / (weight_of_others[:, None] + _PRIOR_ROWS)

    shrinkage = np.average(weight_of_others / (weight_of_others + _PRIOR_ROWS), weights=weight)
    told_by_identity = weight @ (mean_of_others * off_trend).sum(axis=1)
    told_by_size = weight @ np.square(trend).sum(axis=1)
    return evidence(mean_of_others, off_trend, weight) if told_by_identity > shrinkage * told_by_size else 0.0


def sums_by(labels: Array, values: Array, weight: Array, n_labels: int = 0) -> Array:
    """Sum the weighted rows of `values` that have each label."""
    return np.column_stack([np.bincount(labels, weight * column, n_labels) for column in values.T])


def p_of_no_difference(bins: Array, rows: Rows) -> float:
    """Give the p-value of Pearson's χ² test that all bins of rows have the same class shares."""
    priors = rows.priors()
    deviations = sums_by(bins, np.eye(rows.n_classes)[rows.y] - priors, rows.weight, bins.max() + 1)
    variances = np.outer(np.bincount(bins, rows.weight**2), priors)
    is_filled = variances > 0
    freedom = (is_filled.any(axis=1).sum() - 1) * (np.count_nonzero(priors) - 1)
    return float(chdtrc(freedom, np.sum(deviations[is_filled] ** 2 / variances[is_filled]))) if freedom else 1.0
