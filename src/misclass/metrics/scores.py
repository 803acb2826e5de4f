"""Scores of one test fold. Classes are numbers."""

import math

import numpy as np

from misclass.arrays import Array
from misclass.costs.arithmetic import class_means, realised

_DOMINANCE_WEIGHT = 0.1


def cost_scores(table: Array, actual: Array, answers: Array) -> dict[str, float]:
    """Totals. A high-cost error costs more than the matrix's cheapest mistake."""
    paid, wrong, matrix = realised(table, actual, answers), actual != answers, class_means(table, actual)
    cheapest = matrix[~np.eye(len(matrix), dtype=bool)].min()
    return {
        "cost": float(paid.sum()),
        "high_cost_errors": int((wrong & (paid > cheapest)).sum()),
        "errors": int(wrong.sum()),
        "rows": len(actual),
    }


def two_class_scores(positive: Array, flagged: Array, score: Array) -> dict[str, float]:
    """Rates from which rows are positive, which were answered positive, and their scores.

    `iba` is the index of balanced accuracy, (1 + 0.1 (TPR - TNR)) TPR TNR. A rate without rows is NaN.
    """
    tn, fp, fn, tp = np.bincount(2 * positive + flagged, minlength=4).tolist()
    tpr, tnr = _share(tp, tp + fn), _share(tn, tn + fp)
    negatives = np.sort(score[~positive])
    beaten = sum(np.searchsorted(negatives, score[positive], side).sum() for side in ("left", "right"))
    return {
        "tpr": tpr,
        "tnr": tnr,
        "f_measure": _share(2 * tp, 2 * tp + fp + fn),
        "g_mean": math.sqrt(tpr * tnr),
        "auc": _share(float(beaten) / 2, (tp + fn) * (tn + fp)),
        "iba": (1 + _DOMINANCE_WEIGHT * (tpr - tnr)) * tpr * tnr,
    }


def q_statistic(first_right: Array, second_right: Array) -> float:
    """Yule's Q of two classifiers being right; NaN for 0/0."""
    n00, n01, n10, n11 = np.bincount(2 * first_right + second_right, minlength=4).tolist()
    return _share(n11 * n00 - n01 * n10, n11 * n00 + n01 * n10)


def _share(part: float, whole: float) -> float:
    return part / whole if whole else math.nan
