from itertools import pairwise

import numpy as np
import pytest
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.metrics import log_loss

from misclass.data.features.design import Design
from misclass.learners.forest import Forest
from misclass.learners.random_trees import COLUMN, LEFT, RIGHT, grow, smooth
from tests.helpers import rows_of


def blobs(n_rows, seed):
    rng = np.random.default_rng(seed)
    y = rng.integers(3, size=n_rows)
    x = rng.normal(size=(n_rows, 6)) + 1.5 * np.eye(3, 6)[y]
    return x.astype(np.float32), y


def tree_of(x, y, seed=0, weight=None, smallest=2.0):
    rng = np.random.default_rng(seed)
    weight = np.ones(len(y)) if weight is None else weight
    rows = rng.permutation(len(y)).astype(np.uint32)
    return grow(x.T.copy(), y.astype(np.uint32), weight.astype(np.float32), 3, rows, 3, smallest, rng)


def path_of(tree, row):
    path = [0]
    while tree.nodes[path[-1], COLUMN] >= 0:
        node = path[-1]
        path.append(tree.nodes[node, RIGHT if row[tree.nodes[node, COLUMN]] > tree.thresholds[node] else LEFT])
    return path


def forest_of(trees, x, y):
    return Forest.of(Design.of(rows_of(x.astype(float), y), scaling="none"), trees)


def test_each_node_holds_the_weighted_shares_of_the_rows_that_reach_it_and_each_leaf_is_pure():
    x, y = blobs(900, seed=0)
    weight = np.random.default_rng(0).uniform(0.1, 3, len(y))
    tree = tree_of(x, y, weight=weight)
    sums = np.zeros(tree.shares.shape)
    sizes = np.zeros(len(sums))
    for row, label, row_weight in zip(x, y, weight, strict=True):
        sums[path_of(tree, row), label] += row_weight
        sizes[path_of(tree, row)] += 1
    np.testing.assert_allclose(tree.shares, sums / sums.sum(axis=1, keepdims=True), atol=1e-5)
    np.testing.assert_array_equal(tree.sizes, sizes)
    assert (tree.shares[tree.nodes[:, COLUMN] < 0].max(axis=1) == 1).all()


def test_a_column_that_differs_in_one_row_of_many_is_found():
    x = np.zeros((3000, 4), np.float32)
    x[7, 2] = 1
    tree = tree_of(x, (np.arange(3000) == 7).astype(int))
    assert tree.nodes[:, COLUMN].tolist() == [2, -1, -1]


@pytest.mark.parametrize("smoothing", [0.0, 3.0, 100.0])
def test_a_forest_answers_by_the_formula_of_hierarchical_shrinkage(smoothing):
    x, y = blobs(300, seed=0)
    new, _ = blobs(50, seed=1)
    trees = [tree_of(x, y, seed) for seed in range(3)]

    expected = np.zeros((len(new), 3))
    for tree in trees:
        for number, row in enumerate(new):
            path = path_of(tree, row)
            expected[number] += tree.shares[0]
            for parent, child in pairwise(path):
                trust = 1 / (1 + smoothing / tree.sizes[parent])
                if trust >= 0.15:
                    expected[number] += trust * (tree.shares[child] - tree.shares[parent])

    forest = forest_of([smooth(tree, smoothing) for tree in trees], x, y)
    np.testing.assert_allclose(forest.probabilities(new.astype(float)), expected / len(trees), atol=1e-5)


def test_without_smoothing_the_forest_is_as_good_as_scikit_learns():
    x, y = blobs(1500, seed=0)
    new, truth = blobs(3000, seed=1)
    ours = forest_of([tree_of(x, y, seed) for seed in range(100)], x, y).probabilities(new.astype(float))
    theirs = ExtraTreesClassifier(criterion="entropy", max_features=3, random_state=0).fit(x, y).predict_proba(new)
    assert np.abs(ours - theirs).mean() < 0.04
    assert log_loss(truth, 0.97 * ours + 0.01) == pytest.approx(log_loss(truth, 0.97 * theirs + 0.01), rel=0.02)
