"""Expected and realised costs.

A cost *table* is indexed `[row, class, action]`, and a table of one row serves every row. A *matrix* is indexed
`[class, action]`. Classes and actions are numbers here. Probabilities are indexed `[row, class]`, or like a table
where the action changes the outcome.
"""

import numpy as np

from misclass._utils.arrays import Array
from misclass.errors import MisclassError, listing

_KEPT_BITS = 44  # of 53, so that the rounding of a change of currency is lost


def expected(probabilities: Array, table: Array) -> Array:
    """Give the expected cost of each action for each row."""
    if probabilities.ndim == 3:
        return (probabilities * table).sum(axis=1)
    if len(table) == 1:
        return probabilities @ table[0]
    return np.einsum("ni,nij->nj", probabilities, table)


def under_actions(probabilities: Array, actions: Array) -> Array:
    """Give each row's probabilities by class, if it gets its action."""
    return probabilities if probabilities.ndim == 2 else probabilities[np.arange(len(actions)), :, actions]


def of_rows(table: Array, index: Array) -> Array:
    """Select some rows of a table."""
    return table if len(table) == 1 else table[index]


def given_class(table: Array, actual: Array) -> Array:
    """Give the cost of each action for each row, knowing its class."""
    if len(table) == 1:
        return table[0][actual]
    return table[np.arange(len(actual)), actual]


def extra_costs(table: Array, actual: Array) -> Array:
    """Give what each action costs beyond the cheapest for each row, knowing its class; relative to the largest."""
    costs = given_class(table, actual)
    return unit_free(costs - costs.min(axis=1, keepdims=True))


def realised(table: Array, actual: Array, actions: Array) -> Array:
    """Give what each row's action cost."""
    table_rows = 0 if len(table) == 1 else np.arange(len(actual))
    return table[table_rows, actual, actions]


def class_means(table: Array, actual: Array, weight: Array | None = None) -> Array:
    """Reduce a table to a matrix, in which each class's costs are their mean over the rows of that class."""
    if len(table) == 1:
        return table[0]
    matrix = table.mean(axis=0)
    for label in np.unique(actual):
        members = actual == label
        member_weight = None if weight is None else weight[members]
        matrix[label] = np.average(table[members, label], axis=0, weights=member_weight)
    return matrix


def unit_free(costs: Array) -> Array:
    """Divide costs by the largest and round them, so that training is the same in any currency."""
    largest = np.abs(costs).max() or 1.0
    fractions, exponents = np.frexp(costs / largest)
    return np.ldexp(np.round(fractions * 2**_KEPT_BITS), exponents - _KEPT_BITS)


def regrets(matrix: Array) -> Array:
    """Give what each answer costs beyond the right one, where the actions are the classes."""
    return matrix - np.diag(matrix)[:, None]


def class_costs(matrix: Array) -> Array:
    """Give each class's cost: the sum of its regrets, relative to the largest."""
    return unit_free(regrets(matrix).sum(axis=1))


def require_positive(costs: Array, classes: Array, method: str) -> Array:
    """Refuse class costs that are zero or negative, and else return them."""
    if (costs <= 0).any():
        raise MisclassError(
            f"{method} needs a positive cost for each class, but mistakes on {listing(classes[costs <= 0])} "
            "cost no more than the right answer. Change the costs, or use a minimum-risk method or auto."
        )
    return costs
