"""Scores of one test fold. Classes are numbers."""

import math

import numpy as np

from misclass._utils.arrays import Array
from misclass.decision.arithmetic import class_means, realised

_DOMINANCE_WEIGHT = 0.1  # in the index of balanced accuracy


def score_costs(table: Array, actual: Array, answers: Array) -> dict[str, float]:
    """Add up what the answers cost, and count the mistakes.

    Parameters
    ----------
    table : ndarray of shape (1 or n_rows, n_classes, n_classes)
        The costs by row, actual class and answer.
    actual, answers : ndarray of shape (n_rows,)
        The true classes and the answers.

    Returns
    -------
    dict
        The totals `cost`, `high_cost_errors`, `errors` and `rows`. A high-cost error costs more than the matrix's
        cheapest mistake.
    """
    paid = realised(table, actual, answers)
    wrong = actual != answers

    matrix = class_means(table, actual)
    is_mistake = ~np.eye(len(matrix), dtype=bool)
    cheapest_mistake = matrix[is_mistake].min()

    return {
        "cost": float(paid.sum()),
        "high_cost_errors": int((wrong & (paid > cheapest_mistake)).sum()),
        "errors": int(wrong.sum()),
        "rows": len(actual),
    }


def score_two_classes(positive: Array, flagged: Array, score: Array) -> dict[str, float]:
    """Compute the second paper's measures.

    Parameters
    ----------
    positive : ndarray of bool, of shape (n_rows,)
        Which rows are positive.
    flagged : ndarray of bool, of shape (n_rows,)
        Which rows were answered positive.
    score : ndarray of shape (n_rows,)
        Higher for a row that seems more likely to be positive.

    Returns
    -------
    dict
        `tpr`, `tnr`, `f_measure`, `g_mean`, `auc` and `iba`, which is the index of balanced accuracy,
        (1 + 0.1 (TPR - TNR)) TPR TNR. A measure is NaN if it needs a class that has no rows.
    """
    true_negatives, false_positives, false_negatives, true_positives = _cross_tabulate(positive, flagged)
    tpr = _divide(true_positives, true_positives + false_negatives)
    tnr = _divide(true_negatives, true_negatives + false_positives)
    return {
        "tpr": tpr,
        "tnr": tnr,
        "f_measure": _divide(2 * true_positives, 2 * true_positives + false_positives + false_negatives),
        "g_mean": math.sqrt(tpr * tnr),
        "auc": _compute_auc(score[positive], score[~positive]),
        "iba": (1 + _DOMINANCE_WEIGHT * (tpr - tnr)) * tpr * tnr,
    }


def q_statistic(first_right: Array, second_right: Array) -> float:
    """Measure how alike two classifiers are in where they are right, by Yule's Q.

    Parameters
    ----------
    first_right, second_right : ndarray of bool, of shape (n_rows,)
        Which rows each classifier got right.

    Returns
    -------
    float
        From -1 to 1, and 0 for independent classifiers; NaN where the formula gives 0/0.
    """
    both_wrong, only_second_right, only_first_right, both_right = _cross_tabulate(first_right, second_right)
    agreeing = both_right * both_wrong
    disagreeing = only_first_right * only_second_right
    return _divide(agreeing - disagreeing, agreeing + disagreeing)


def _compute_auc(positive_scores: Array, negative_scores: Array) -> float:
    """The share of the pairs of a positive and a negative row in which the positive scores higher; a tie is half.

    It equals scikit-learn's `roc_auc_score`, which takes milliseconds for a fold where this takes microseconds.
    The boosting study scores some 50,000 folds.
    """
    sorted_negatives = np.sort(negative_scores)
    wins = np.searchsorted(sorted_negatives, positive_scores, side="left").sum()
    wins_and_ties = np.searchsorted(sorted_negatives, positive_scores, side="right").sum()
    return _divide(float(wins + wins_and_ties) / 2, len(positive_scores) * len(negative_scores))


def _cross_tabulate(first: Array, second: Array) -> list[int]:
    """The numbers of rows for which neither, only the second, only the first, and both are true."""
    return np.bincount(2 * first + second, minlength=4).tolist()


def _divide(numerator: float, denominator: float) -> float:
    return numerator / denominator if denominator else math.nan
