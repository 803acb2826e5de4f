"""Zhou & Liu's three types of random cost matrix, with whole costs from 1 to 10.

As in the authors' code, a cost is a uniform real number that is rounded, so the lowest and the highest come half as
often as the others. One cost is set to 1 only if none came out as 1.
"""

from typing import NamedTuple

import numpy as np

from misclass._utils.arrays import Array

_HIGHEST_COST = 10


class RandomCosts(NamedTuple):
    """Costs that were drawn.

    Attributes
    ----------
    matrix : ndarray of shape (n_classes, n_classes)
        The cost of each actual class (row) and answer (column).
    class_costs : ndarray of shape (n_classes,)
        The paper's one cost for each class, by which its methods sample and move thresholds.
    """

    matrix: Array
    class_costs: Array


def random_costs(cost_type: str, n_classes: int, rng: np.random.Generator) -> RandomCosts:
    """Draw a cost matrix.

    Parameters
    ----------
    cost_type : {"a", "b", "c"}
        a: one column holds costs from 2 to 10, and every other mistake costs 1.
        b: each row is constant, and at least one row is 1.
        c: any costs, and at least one is 1.
    n_classes : int
        At least 2.
    rng : numpy.random.Generator
        The source of the costs.

    Returns
    -------
    RandomCosts
        The matrix and each class's cost.
    """
    draw_of_type = {"a": _one_dear_answer, "b": _constant_rows, "c": _any_costs}
    return draw_of_type[cost_type](n_classes, rng)


def _one_dear_answer(n_classes: int, rng: np.random.Generator) -> RandomCosts:
    dear_answer = rng.integers(n_classes)
    class_costs = _draw_whole_costs(n_classes, rng, lowest=2)
    class_costs[dear_answer] = 1

    matrix = _unit_costs(n_classes)
    matrix[:, dear_answer] *= class_costs
    return RandomCosts(matrix, class_costs)


def _constant_rows(n_classes: int, rng: np.random.Generator) -> RandomCosts:
    class_costs = _costs_with_a_one(n_classes, rng)
    return RandomCosts(_unit_costs(n_classes) * class_costs[:, None], class_costs)


def _any_costs(n_classes: int, rng: np.random.Generator) -> RandomCosts:
    matrix = _unit_costs(n_classes)
    is_mistake = matrix > 0
    matrix[is_mistake] = _costs_with_a_one(is_mistake.sum(), rng)
    return RandomCosts(matrix, class_costs=matrix.sum(axis=1))


def _costs_with_a_one(n_costs: int, rng: np.random.Generator) -> Array:
    costs = _draw_whole_costs(n_costs, rng, lowest=1)
    if costs.min() > 1:
        costs[rng.integers(n_costs)] = 1
    return costs


def _draw_whole_costs(n_costs: int, rng: np.random.Generator, lowest: int) -> Array:
    return rng.uniform(lowest, _HIGHEST_COST, n_costs).round()


def _unit_costs(n_classes: int) -> Array:
    return 1.0 - np.eye(n_classes)
