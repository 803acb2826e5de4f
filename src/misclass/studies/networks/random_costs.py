"""Zhou & Liu's three types of random cost matrix, with whole costs from 1 to 10."""

import numpy as np

from misclass.arrays import Array
from misclass.errors import require_count, require_known

COST_TYPES = ("a", "b", "c")


def random_costs(kind: str, classes: int, rng: np.random.Generator) -> tuple[Array, Array]:
    """A matrix and each class's cost.

    a: one column holds costs from 2 to 10, and every other mistake costs 1.
    b: each row is constant, and at least one row is 1.
    c: any costs, and at least one is 1.
    """
    require_known("cost type", [kind], COST_TYPES)
    require_count("The number of classes", classes, 2)
    mistakes = 1.0 - np.eye(classes)
    chosen = rng.integers(classes)
    if kind == "c":
        matrix = mistakes * rng.integers(1, 11, (classes, classes))
        matrix[chosen, (chosen + rng.integers(1, classes)) % classes] = 1
        return matrix, matrix.sum(axis=1)
    class_costs = rng.integers(2 if kind == "a" else 1, 11, classes).astype(float)
    class_costs[chosen] = 1
    if kind == "b":
        return mistakes * class_costs[:, None], class_costs
    mistakes[:, chosen] *= class_costs
    return mistakes, class_costs
