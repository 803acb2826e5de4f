"""A forest of extremely randomised trees."""

import math
from dataclasses import dataclass
from functools import reduce
from typing import Self

import numpy as np

from misclass._utils.arrays import Array, in_blocks, normalise
from misclass._utils.deadlines import checkpoint
from misclass._utils.jit import kernel
from misclass._utils.seeds import generator
from misclass._utils.storable import storable
from misclass._utils.threads import map_in_threads
from misclass.data.features.design import Design, design_matrix
from misclass.data.rows import Rows
from misclass.learners.base import DesignLearner
from misclass.learners.random_trees import COLUMN, LEFT, RIGHT, Tree, grow, smallest_to_split, smooth
from misclass.learners.validation import Candidate, Fold, Validation

_LARGE = 20_000  # rows
_MANY_CLASSES = 10
_MOST_ROWS_A_TREE = 25_000  # at normal effort


@storable("forest")
@dataclass
class Forest:
    """The nodes of all trees, end to end.

    Attributes
    ----------
    design : Design
        Makes the matrix that the trees split.
    roots : ndarray of shape (n_trees,)
        Each tree's first node.
    nodes : ndarray of shape (n_nodes, 3)
        Column, left child and right child. A leaf has the column -1, and its row of `shares` as its left child.
    thresholds : ndarray of shape (n_nodes,)
        Larger values go right.
    shares : ndarray of shape (n_distributions, n_classes)
        The class distributions of the leaves.
    """

    design: Design
    roots: Array
    nodes: Array
    thresholds: Array
    shares: Array

    @classmethod
    def of(cls, design: Design, trees: list[Tree]) -> Self:
        """Put trees end to end, and keep the shares of their leaves only."""
        roots = np.cumsum([0] + [len(tree.nodes) for tree in trees[:-1]])
        nodes = np.concatenate([tree.nodes for tree in trees])
        offsets = np.repeat(roots, [len(tree.nodes) for tree in trees]).astype(np.int32)
        nodes[:, LEFT] += offsets
        nodes[:, RIGHT] += offsets

        is_leaf = nodes[:, COLUMN] < 0
        leaves = np.concatenate([tree.shares.compress(tree.nodes[:, COLUMN] < 0, axis=0) for tree in trees])
        shares, shares_of_leaf = _with_pure_leaves_shared(leaves)
        nodes[is_leaf, LEFT] = shares_of_leaf
        nodes[is_leaf, RIGHT] = -1
        return cls(design, roots, nodes, np.concatenate([tree.thresholds for tree in trees]), shares)

    def probabilities(self, x: Array) -> Array:
        """Give the mean of the trees' leaves."""

        def sum_leaves(block: Array) -> Array:
            return _sum_leaves(self.design.matrix(block), self.roots, self.nodes, self.thresholds, self.shares)

        return normalise(in_blocks(sum_leaves, x))


def _with_pure_leaves_shared(leaves: Array) -> tuple[Array, Array]:
    """Give one distribution for each class and one for each mixed leaf, and each leaf's number among them."""
    n_classes = leaves.shape[1]
    is_mixed = reduce(np.maximum, leaves.T) < 1
    distributions = np.vstack([np.eye(n_classes, dtype=np.float32), leaves.compress(is_mixed, axis=0)])
    return distributions, np.where(is_mixed, n_classes + np.cumsum(is_mixed) - 1, leaves.argmax(axis=1))


@kernel(boundscheck=True)
def _sum_leaves(x: Array, roots: Array, nodes: Array, thresholds: Array, shares: Array) -> Array:
    """Sum the leaves. All rows go down one level at a time, so that the processor can overlap their steps."""
    sums = np.zeros((len(x), shares.shape[1]))
    node_of_row = np.empty(len(x), np.uint32)
    walking = np.empty(len(x), np.uint32)
    for root in roots:
        for row in range(len(x)):
            node_of_row[row] = root
            walking[row] = row
        n_walking = len(x) if nodes[root, COLUMN] >= 0 else 0
        while n_walking:
            n_still_walking = 0
            for row in walking[:n_walking]:
                node = node_of_row[row]
                goes_right = x[row, np.uint32(nodes[node, COLUMN])] > thresholds[node]
                node_of_row[row] = child = np.uint32(nodes[node, np.uint32(LEFT + goes_right)])
                walking[np.uint32(n_still_walking)] = row
                n_still_walking += nodes[child, COLUMN] >= 0
            n_walking = n_still_walking

        for row, leaf in enumerate(node_of_row):
            for label in range(shares.shape[1]):
                sums[row, label] += shares[nodes[leaf, LEFT], label]
    return sums


class ForestLearner(DesignLearner):
    """Extra trees, with the smoothing of their leaves chosen on the validation rows."""

    is_slow_to_answer = True

    def fit(self, validation: Validation) -> Candidate:
        """Try more and more smoothing. That only cuts trees back, so each fold's are grown once."""
        is_large = len(validation.rows) >= _LARGE
        grown: dict[int, list[Tree]] = {}

        def fit_fold(fold: Fold, smoothing: float) -> Forest:
            if fold.number not in grown:
                usual_count = 40 if fold.test is not None else 60 if is_large else 100
                n_trees = int(usual_count * validation.effort**0.7)
                seed = validation.seed_for("forest", fold)
                grown[fold.number] = _grow_trees(fold.train, n_trees, smoothing, validation.effort, seed)
            trees = [smooth(tree, smoothing) for tree in grown[fold.number]]
            return Forest.of(Design.of(fold.train, robust=True), trees)

        # Slight smoothing cuts little off, and leaves no leaf pure, which makes a large model.
        slight = [] if is_large or validation.rows.n_classes > _MANY_CLASSES else [3.0, 10.0]
        return validation.search(fit_fold, [0.0, *slight, 30.0, 100.0, 300.0], refit=True)


def _grow_trees(rows: Rows, n_trees: int, least_smoothing: float, effort: float, seed: int) -> list[Tree]:
    columns = np.ascontiguousarray(design_matrix(rows, robust=True).T)
    y = rows.y.astype(np.uint32)
    weight = rows.relative_weight().astype(np.float32)
    n_tries = math.ceil(min(0.4 * len(columns), 2 * len(columns) ** 0.5))
    n_rows = min(len(rows), int(_MOST_ROWS_A_TREE * effort))
    smallest = smallest_to_split(least_smoothing)

    def grow_one(number: int) -> Tree:
        checkpoint()
        rng = generator(seed, number)
        sample = rng.choice(len(rows), n_rows, replace=False).astype(np.uint32)
        return grow(columns, y, weight, rows.n_classes, sample, n_tries, smallest, rng)

    return map_in_threads(grow_one, range(n_trees))
