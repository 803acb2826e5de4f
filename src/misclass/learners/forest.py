"""Extremely randomised trees, grown by scikit-learn and kept as our own arrays."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numba import njit

from misclass.arrays import Array, in_blocks, normalised
from misclass.features.design import Design
from misclass.features.rows import Rows
from misclass.learners.base import Candidate, Validation
from misclass.learners.neural import design_matrix
from misclass.seeds import derive
from misclass.threads import cores


@dataclass
class Forest:
    """All trees' nodes, end to end. A leaf has the column -1, and its row of `shares` as its left child."""

    design: Design
    roots: Array
    nodes: Array  # column, left child, right child
    thresholds: Array
    shares: Array  # the distinct class distributions of the leaves

    @classmethod
    def export(cls, design: Design, forest: Any, classes: int) -> "Forest":
        """Copy a fitted scikit-learn forest."""
        trees = [member.tree_ for member in forest.estimators_]
        roots = np.cumsum([0, *(tree.node_count for tree in trees[:-1])])
        nodes = np.concatenate(
            [
                np.column_stack([tree.feature, tree.children_left + root, tree.children_right + root]).astype(np.int32)
                for tree, root in zip(trees, roots, strict=True)
            ]
        )
        leaves = np.concatenate([tree.children_left < 0 for tree in trees])
        values = np.concatenate([tree.value[tree.children_left < 0, 0].astype(np.float32) for tree in trees])
        mixed = values.max(axis=1) < 1  # pure leaves share a row for each class
        shares = np.zeros((values.shape[1] + mixed.sum(), classes), np.float32)
        shares[:, forest.classes_] = np.vstack([np.eye(values.shape[1]), values[mixed]])
        nodes[leaves] = -1
        nodes[leaves, 1] = np.where(mixed, values.shape[1] + np.cumsum(mixed) - 1, values.argmax(axis=1))
        exact = np.concatenate([tree.threshold for tree in trees])
        rounded = exact.astype(np.float32)  # downwards, so that 32-bit values compare as before
        return cls(design, roots, nodes, np.where(rounded > exact, np.nextafter(rounded, -np.inf), rounded), shares)

    def probabilities(self, x: Array) -> Array:
        """A row of probabilities for each row."""
        parts = (self.roots, self.nodes, self.thresholds, self.shares)
        return normalised(in_blocks(lambda block: _sum_leaves(self.design.matrix(block), *parts), x))


@njit(cache=True, nogil=True, boundscheck=True)
def _sum_leaves(x: Array, roots: Array, nodes: Array, thresholds: Array, shares: Array) -> Array:
    sums = np.zeros((len(x), shares.shape[1]))
    for root in roots:
        for row in range(len(x)):
            node = root
            while nodes[node, 0] >= 0:
                node = nodes[node, 1 + (x[row, nodes[node, 0]] > thresholds[node])]
            for k in range(shares.shape[1]):
                sums[row, k] += shares[nodes[node, 1], k]
    return sums


def forest(validation: Validation) -> Candidate:
    """Extra trees, with the size of their leaves chosen on the validation rows."""
    from sklearn.ensemble import ExtraTreesClassifier

    size, effort = len(validation.rows), validation.effort
    most_rows = int(25_000 * effort)

    def fit(rows: Rows, leaf: int, fold: int) -> Forest:
        x, final = design_matrix(rows, True), fold == len(validation.folds)
        model = ExtraTreesClassifier(
            int((150 if final and size < 20_000 else 60) * effort**0.7),
            criterion="entropy" if rows.n_classes <= 10 else "gini",
            min_samples_leaf=leaf,
            max_features=min(x.shape[1], int(np.ceil(min(0.4 * x.shape[1], 2 * x.shape[1] ** 0.5)))),
            bootstrap=size > most_rows,
            max_samples=min(most_rows, len(rows)) if size > most_rows else None,
            random_state=derive(validation.seed, "forest", fold),
            n_jobs=cores() if x.size > 100_000 else 1,
        )
        return Forest.export(Design.of(rows, True), model.fit(x, rows.y, rows.weight), rows.n_classes)

    return validation.search(fit, [1, 4, 16] if size < 20_000 else [2, 10], refit=True)
