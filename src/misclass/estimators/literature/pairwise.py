"""A task with many classes as a two-class task for each pair of them, whose models then vote."""

from dataclasses import dataclass, replace
from functools import partial
from itertools import combinations

import numpy as np

from misclass._utils.arrays import Array, normalise
from misclass._utils.storable import storable
from misclass.data.rows import Rows
from misclass.estimators.training_data import Problem
from misclass.learners.models import Model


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
        return normalise(votes)


def rows_of_pair(rows: Rows, first: int, second: int) -> Rows:
    """Select the rows of two classes, which are then numbered 0 and 1."""
    pair = rows.take(np.flatnonzero(np.isin(rows.y, [first, second])))
    return replace(pair, y=(pair.y == second).astype(int), n_classes=2)


def problems_of_pairs(problem: Problem) -> list[Problem]:
    """Give for each pair of classes its `rows` and `class_costs`, by the two mistakes within the pair."""
    rows, training = problem.rows, problem.training
    problems = []
    for pair in map(list, combinations(range(rows.n_classes), 2)):
        pair_rows = rows.remember(("pair", *pair), partial(rows_of_pair, rows, *pair))
        pair_training = replace(training, rows=pair_rows, classes=training.classes[pair])
        pair_costs = problem.mean_costs[pair]
        if not problem.costs.other_actions:  # which only a method that ignores the costs can have
            pair_costs = pair_costs[:, pair]
        problems.append(replace(problem, training=pair_training, mean_costs=pair_costs))
    return problems
