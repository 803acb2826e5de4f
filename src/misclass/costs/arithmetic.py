"""Expected and realised costs, and the rules that turn probabilities into answers.

A cost *table* is indexed `[row, actual, predicted]`; a table of one row serves every row.
"""

import numpy as np

from misclass.arrays import Array, normalised
from misclass.errors import MisclassError, listing

_TIE = 1e-10  # relative; rounding must not decide between answers, or the currency would


def expected(probabilities: Array, table: Array) -> Array:
    """The expected cost of each answer for each row."""
    return probabilities @ table[0] if len(table) == 1 else np.einsum("ni,nij->nj", probabilities, table)


def of_rows(table: Array, index: Array) -> Array:
    """The table for some of the rows."""
    return table if len(table) == 1 else table[index]


def extra_costs(table: Array, actual: Array) -> Array:
    """For each row, knowing its class, what each answer costs beyond the cheapest; relative to the largest."""
    costs = table[0][actual] if len(table) == 1 else table[np.arange(len(actual)), actual]
    return unit_free(costs - costs.min(axis=1, keepdims=True))


def realised(table: Array, actual: Array, answers: Array) -> Array:
    """What each row's answer cost."""
    return table[0 if len(table) == 1 else np.arange(len(actual)), actual, answers]


def class_means(table: Array, actual: Array, weight: Array | None = None) -> Array:
    """One matrix: each class's row is the mean over the rows of that class."""
    if len(table) == 1:
        return table[0]
    matrix = table.mean(axis=0)
    for k in np.unique(actual):
        own = actual == k
        matrix[k] = np.average(table[own, k], axis=0, weights=None if weight is None else weight[own])
    return matrix


def unit_free(costs: Array) -> Array:
    """Costs divided by the largest and rounded, so that training is the same in any currency."""
    fractions, exponents = np.frexp(costs / (np.abs(costs).max() or 1.0))
    return np.ldexp(np.round(fractions * 2**44), exponents - 44)


def regrets(matrix: Array) -> Array:
    """What each answer costs beyond the right one."""
    return matrix - np.diag(matrix)[:, None]


def class_costs(matrix: Array) -> Array:
    """Each class's cost: its row's sum after subtracting the diagonal, relative to the largest."""
    return unit_free(regrets(matrix).sum(axis=1))


def require_positive(costs: Array, classes: Array, method: str) -> Array:
    """Refuse class costs that are zero or negative."""
    if (costs <= 0).any():
        raise MisclassError(
            f"{method} needs a positive cost for each class, but mistakes on {listing(classes[costs <= 0])} "
            "cost no more than the right answer. Change the costs, or use a minimum-risk method or auto."
        )
    return costs


def preference(costs: Array, priors: Array) -> Array:
    """The classes in the order in which they win ties: the costliest, then the rarest."""
    return np.lexsort((priors, -costs))


def highest(scores: Array, order: Array) -> Array:
    """Each row's highest-scoring class; a tie goes to the earliest in `order`."""
    slack = _TIE * np.abs(scores).max(axis=1, keepdims=True)
    return order[(scores >= scores.max(axis=1, keepdims=True) - slack)[:, order].argmax(axis=1)]


def minimum_risk(probabilities: Array, table: Array, order: Array) -> Array:
    """The answer with the least expected cost."""
    return highest(-expected(probabilities, table), order)


def moved(probabilities: Array, costs: Array) -> Array:
    """Threshold-moving: each output times its class's cost, renormalised."""
    return normalised(probabilities * costs)
