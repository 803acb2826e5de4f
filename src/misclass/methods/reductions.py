"""Methods that turn costs into labels or weights for an ordinary learner."""

from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np

from misclass import size_limits
from misclass.arrays import Array, in_blocks, normalised, stratified_bootstrap
from misclass.costs import arithmetic
from misclass.errors import MisclassError, require_count
from misclass.features.rows import Rows
from misclass.learners.base import Average, Model
from misclass.learners.foreign import fit_learner
from misclass.methods.base import CostClassifier, Rule, parameters
from misclass.methods.training_data import Problem
from misclass.seeds import derive, generator


@parameters
class MetaCostClassifier(CostClassifier):
    """Bagging estimates the probabilities, minimum risk relabels the rows, and one model learns the new labels.

    estimator: any scikit-learn classifier; by default gradient boosting.
    """

    estimator: Any = None
    n_estimators: int = 10

    _trains_on_row_costs = True

    def _learn(self, problem: Problem) -> Model:
        require_count("n_estimators", self.n_estimators)
        rows, seeds = problem.rows, [derive(problem.seed, "bag", bag) for bag in range(self.n_estimators)]
        bags = (rows.take(stratified_bootstrap(rows.y, generator(seed))) for seed in seeds)
        bagged = Average(
            [fit_learner(self.estimator, bag, seed, rounds=40) for bag, seed in zip(bags, seeds, strict=True)]
        )
        labels = Rule.MINIMUM_RISK.answers(bagged.probabilities(rows.x), problem.table, problem.matrix, rows.priors())
        return fit_learner(self.estimator, Rows(rows.x, labels, rows.weight, rows.levels, rows.n_classes), problem.seed)


@dataclass
class Pairwise:
    """A two-class model for each pair of classes, in the order of `itertools.combinations`."""

    members: list[Model]
    classes: int

    def probabilities(self, x: Array) -> Array:
        """Each class's share of the votes."""
        votes = np.zeros((len(x), self.classes))
        for pair, member in zip(combinations(range(self.classes), 2), self.members, strict=True):
            votes[np.arange(len(x)), np.take(pair, member.probabilities(x).argmax(axis=1))] += 1
        return normalised(votes)


@parameters
class RescaleClassifier(CostClassifier):
    """Class weights with w_i / w_j = cost[i, j] / cost[j, i]; if there are none, a vote of rescaled pairs.

    After `fit`, `class_weights_` holds the weights, or None.
    """

    estimator: Any = None

    def _learn(self, problem: Problem) -> Model:
        rows = problem.rows
        costs = arithmetic.unit_free(arithmetic.regrets(problem.matrix)) + np.eye(rows.n_classes)
        if (costs <= 0).any():
            raise MisclassError(
                "Rescale needs a positive cost for each mistake, beyond that of the right answer. Change the "
                "costs, or use a minimum-risk method or auto."
            )
        ratios = costs / costs.T
        weights = ratios[:, 0] / ratios[:, 0].max()
        self.class_weights_ = weights if np.allclose(weights[:, None] / weights, ratios, 1e-9, 0) else None
        if self.class_weights_ is not None:
            rescaled = Rows(rows.x, rows.y, rows.weight * weights[rows.y], rows.levels, rows.n_classes)
            return fit_learner(self.estimator, rescaled, problem.seed)
        members = []
        for i, j in combinations(range(rows.n_classes), 2):
            pair = rows.take(np.flatnonzero((rows.y == i) | (rows.y == j)))
            weight = pair.weight * np.where(pair.y == j, costs[j, i], costs[i, j])
            rescaled = Rows(pair.x, (pair.y == j).astype(int), weight, rows.levels, 2)
            members.append(fit_learner(self.estimator, rescaled, problem.seed))
        return Pairwise(members, rows.n_classes)


def _with_each_label(x: Array, classes: int) -> Array:
    return np.column_stack([np.repeat(x, classes, axis=0), np.tile(np.arange(classes), len(x))])


def _choice(member: Model, pairs: Array, classes: int) -> Array:
    """Uniform over the labels that the member accepts; if it accepts none, the one that it likes best."""
    liking = member.probabilities(pairs)[:, 1].reshape(-1, classes)
    return normalised((liking > 0.5) | (liking == liking.max(axis=1, keepdims=True)))


@dataclass
class Expansion:
    """Two-class models that say whether a label is a good answer for a row."""

    members: list[Model]
    classes: int

    def probabilities(self, x: Array) -> Array:
        """The mean of the uniform start and the members' choices."""

        def block(part: Array) -> Array:
            pairs = _with_each_label(part, self.classes)
            return normalised(
                np.sum([_choice(m, pairs, self.classes) for m in self.members], axis=0) + 1 / self.classes
            )

        return in_blocks(block, x, 2048)


@parameters
class GBSEClassifier(CostClassifier):
    """Gradient boosting with stochastic ensembles: each round learns which labels beat the ensemble's cost."""

    estimator: Any = None
    n_estimators: int = 30

    _trains_on_row_costs = True

    def _learn(self, problem: Problem) -> Model:
        require_count("n_estimators", self.n_estimators)
        rows, classes = problem.rows, problem.rows.n_classes
        size_limits.require_at_most(
            rows.x.size * classes, size_limits.CELLS, "cells for GBSE", "Use a sample, or auto."
        )
        pairs, levels = _with_each_label(rows.x, classes), np.append(rows.levels, classes + 1)
        costs = arithmetic.extra_costs(problem.table, rows.y)
        # Each row comes with a good and a bad label, so without sampling no first split gains anything.
        settings = {"rounds": 10, "learning_rate": 0.3, "bagging_fraction": 0.6, "bagging_freq": 1}
        chosen, members = np.full(costs.shape, 1 / classes), []
        for number in range(self.n_estimators):
            saving = (normalised(chosen) * costs).sum(axis=1, keepdims=True) - costs
            weight = (np.abs(saving) * rows.weight[:, None]).ravel() + 1e-12
            expanded = Rows(pairs, (saving > 0).ravel().astype(int), weight, levels, 2)
            members.append(fit_learner(self.estimator, expanded, derive(problem.seed, number), **settings))
            chosen += _choice(members[-1], pairs, classes)
        return Expansion(members, classes)
