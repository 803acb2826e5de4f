"""Extremely randomised trees, grown by scikit-learn and kept as our own arrays."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

import numpy as np

from misclass.arrays import Array, in_blocks, normalised
from misclass.compiling import kernel
from misclass.features.design import Design, design_matrix
from misclass.learners.base import DesignLearner
from misclass.learners.validation import Candidate, Fold, Validation
from misclass.storable import storable
from misclass.threads import cores

if TYPE_CHECKING:
    from sklearn.ensemble import ExtraTreesClassifier

_COLUMN, _LEFT, _RIGHT = range(3)  # the fields of a node
_LARGE = 20_000  # rows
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
    def export(cls, design: Design, forest: "ExtraTreesClassifier", n_classes: int) -> Self:
        """Copy a fitted scikit-learn forest."""
        trees = [member.tree_ for member in forest.estimators_]
        roots = np.cumsum([0] + [tree.node_count for tree in trees[:-1]])

        node_blocks = []
        leaf_blocks = []
        for tree, root in zip(trees, roots, strict=True):
            fields = [tree.feature, tree.children_left + root, tree.children_right + root]
            node_blocks.append(np.column_stack(fields).astype(np.int32))
            leaf_blocks.append(tree.value[tree.children_left < 0, 0].astype(np.float32))
        distributions, distribution_of_leaf = _with_pure_leaves_shared(np.concatenate(leaf_blocks))
        shares = np.zeros((len(distributions), n_classes), np.float32)
        shares[:, forest.classes_] = distributions

        nodes = np.concatenate(node_blocks)
        is_leaf = np.concatenate([tree.children_left < 0 for tree in trees])
        nodes[is_leaf] = -1
        nodes[is_leaf, _LEFT] = distribution_of_leaf
        thresholds = _rounded_down(np.concatenate([tree.threshold for tree in trees]))
        return cls(design, roots, nodes, thresholds, shares)

    def probabilities(self, x: Array) -> Array:
        """Give the mean of the trees' leaves."""

        def sum_leaves(block: Array) -> Array:
            return _sum_leaves(self.design.matrix(block), self.roots, self.nodes, self.thresholds, self.shares)

        return normalised(in_blocks(sum_leaves, x))


def _with_pure_leaves_shared(leaves: Array) -> tuple[Array, Array]:
    """Give one distribution for each class and one for each mixed leaf, and each leaf's number among them."""
    n_classes = leaves.shape[1]
    is_mixed = leaves.max(axis=1) < 1
    distributions = np.vstack([np.eye(n_classes), leaves[is_mixed]])
    return distributions, np.where(is_mixed, n_classes + np.cumsum(is_mixed) - 1, leaves.argmax(axis=1))


def _rounded_down(thresholds: Array) -> Array:
    """Give 32-bit thresholds that split 32-bit values as the exact ones do."""
    rounded = thresholds.astype(np.float32)
    return np.where(rounded > thresholds, np.nextafter(rounded, -np.inf), rounded)


@kernel(boundscheck=True)
def _sum_leaves(x: Array, roots: Array, nodes: Array, thresholds: Array, shares: Array) -> Array:
    sums = np.zeros((len(x), shares.shape[1]))
    for root in roots:
        for row in range(len(x)):
            node = root
            while nodes[node, _COLUMN] >= 0:
                goes_right = x[row, nodes[node, _COLUMN]] > thresholds[node]
                node = nodes[node, _LEFT + goes_right]
            for label in range(shares.shape[1]):
                sums[row, label] += shares[nodes[node, _LEFT], label]
    return sums


class ForestLearner(DesignLearner):
    """Extra trees, with the size of their leaves chosen on the validation rows."""

    def fit(self, validation: Validation) -> Candidate:
        """Try smaller and smaller leaves, which take longer and longer to grow."""
        from sklearn.ensemble import ExtraTreesClassifier

        n_rows = len(validation.rows)
        most_rows = int(_MOST_ROWS_A_TREE * validation.effort)
        subsampled = n_rows > most_rows

        def fit_fold(fold: Fold, leaf_size: int) -> Forest:
            rows = fold.train
            x = design_matrix(rows, robust=True)
            n_columns = x.shape[1]
            n_trees = 150 if fold.test is None and n_rows < _LARGE else 60
            forest = ExtraTreesClassifier(
                int(n_trees * validation.effort**0.7),
                criterion="entropy" if rows.n_classes <= 10 else "gini",
                min_samples_leaf=leaf_size,
                max_features=math.ceil(min(0.4 * n_columns, 2 * n_columns**0.5)),
                bootstrap=subsampled,
                max_samples=min(most_rows, len(rows)) if subsampled else None,
                random_state=validation.seed_for("forest", fold),
                n_jobs=cores() if x.size > 100_000 else 1,
            )
            forest.fit(x, rows.y, rows.weight)
            return Forest.export(Design.of(rows, robust=True), forest, rows.n_classes)

        leaf_sizes = [16, 4, 1] if n_rows < _LARGE else [10, 2]
        return validation.search(fit_fold, leaf_sizes, refit=True)
