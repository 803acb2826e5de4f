from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy.special import xlogy

from misclass.data.rows import Rows
from misclass.engines.boosting.trees import TreeLearner
from misclass.engines.boosting.votes import predict_votes
from tests.helpers import rows_of

N_ROWS = 90
MIN_LEAF = 2


def table_of_every_kind_of_column(rng):
    X = pd.DataFrame(
        {"few": rng.integers(5, size=N_ROWS), "many": rng.normal(size=N_ROWS), "gaps": rng.integers(40, size=N_ROWS)}
    )
    X["gaps"] = X.gaps.mask(rng.random(N_ROWS) < 0.2)
    X["kind"] = rng.choice(["p", "q", "r", "s", None], N_ROWS)

    probability = 0.2 + 0.3 * X.kind.isin(["p", "s"]) + 0.3 * X.gaps.isna()
    return X, (rng.random(N_ROWS) < probability).to_numpy(np.uint8)


def every_split(X):
    """For each possible split, which rows go right."""
    categories = X.kind.fillna("missing")
    for size in range(1, categories.nunique()):
        for subset in combinations(set(categories), size):
            yield categories.isin(subset).to_numpy()

    for _, column in X.drop(columns="kind").items():
        for threshold in [-np.inf, *column.dropna().unique()]:
            yield (column > threshold).to_numpy()
            yield ((column > threshold) | column.isna()).to_numpy()


def entropy_after(goes_right, y, weight):
    """The sum over both sides of their weight times their entropy."""
    total = 0
    for side in (goes_right, ~goes_right):
        class_weights = np.bincount(y[side], weight[side])
        total += xlogy(class_weights.sum(), class_weights.sum()) - xlogy(class_weights, class_weights).sum()
    return total


def is_in_set(bin_number, words):
    word, bit = divmod(bin_number, 64)
    return bool((words[word] >> bit) & 1)


@pytest.mark.parametrize("counted", [True, False])
@pytest.mark.parametrize("seed", range(6))
def test_every_node_has_the_best_split_of_an_exhaustive_search(seed, counted):
    rng = np.random.default_rng(seed)
    X, y = table_of_every_kind_of_column(rng)
    weight = rng.integers(3, size=N_ROWS).astype(float) if counted else rng.dirichlet(np.ones(N_ROWS))
    copies = weight if counted else np.ones(N_ROWS)
    splits = list(every_split(X))

    rows = rows_of(X, y)
    learner = TreeLearner(rows, y, max_depth=None, min_leaf=MIN_LEAF, counted=counted)
    tree, training_votes = learner(weight)
    bins = learner.inputs.of(rows.x)

    def fills_both_leaves(goes_right, in_node):
        return min(copies[in_node & goes_right].sum(), copies[in_node & ~goes_right].sum()) >= MIN_LEAF

    def check(node, in_node):
        node_weight = weight * in_node
        entropies = [entropy_after(split, y, node_weight) for split in splits if fills_both_leaves(split, in_node)]
        least_entropy = min(entropies, default=np.inf)
        column, left_child, vote, *right_bins = tree[node].tolist()

        if left_child == node:
            unsplit_entropy = entropy_after(np.zeros(N_ROWS, bool), y, node_weight)
            assert least_entropy >= unsplit_entropy - 1e-7
            assert vote == (node_weight @ y >= node_weight @ (1 - y))
            assert (training_votes[in_node] == vote).all()
        else:
            goes_right = np.array([is_in_set(bin_number, right_bins) for bin_number in bins[column].tolist()])
            assert entropy_after(goes_right, y, node_weight) == pytest.approx(least_entropy, abs=1e-7)
            check(left_child, in_node & ~goes_right)
            check(left_child + 1, in_node & goes_right)

    check(node=0, in_node=np.ones(N_ROWS, bool))
    assert len(tree) > 9


@pytest.mark.parametrize("counted", [True, False])
@pytest.mark.parametrize("max_depth", [1, 2, 3])
def test_a_shallow_tree_votes_as_the_top_of_a_deep_one(max_depth, counted):
    rng = np.random.default_rng(max_depth)
    x = rng.normal(size=(3000, 5))
    y = (x[:, 0] * x[:, 1] + x[:, 2] + rng.normal(size=3000) > 0).astype(np.uint8)
    x[rng.random(x.shape) < 0.1] = np.nan
    weight = rng.integers(3, size=3000).astype(float) if counted else rng.dirichlet(np.ones(3000))
    rows = rows_of(x, y)
    learner = TreeLearner(rows, y, None, MIN_LEAF, counted)
    deep, _ = learner(weight)

    expected = []
    for bins in learner.inputs.of(rows.x).T.tolist():
        node = 0
        for _ in range(max_depth):
            column, left_child, _, *right_bins = deep[node].tolist()
            node = left_child + is_in_set(bins[column], right_bins)
        expected.append(deep[node, 2])

    _, shallow_votes = TreeLearner(rows, y, max_depth, MIN_LEAF, counted)(weight)
    assert shallow_votes.tolist() == expected


def stumps_votes(values, counts, new_values, n_categories=0):
    """The votes on new values of a stump that parts a negative row from a positive one, drawn so many times."""
    y = np.array([0, 1], np.uint8)
    rows = Rows(np.array(values, float)[:, None], y, np.ones(2), np.array([n_categories]), n_classes=2)
    learner = TreeLearner(rows, y, max_depth=1, min_leaf=1, counted=True)
    tree, _ = learner(np.array(counts, float))
    return list(predict_votes(tree, learner.inputs.of(np.array(new_values, float)[:, None])))


@pytest.mark.parametrize(("counts", "heavier_class"), [([5, 2], 0), ([2, 5], 1)])
def test_what_a_node_never_saw_follows_the_greater_weight(counts, heavier_class):
    assert stumps_votes([0, 1], counts, [0, 1, np.nan]) == [0, 1, heavier_class]
    assert stumps_votes([0, 1], counts, [0, 1, 2, np.nan], n_categories=3) == [0, 1, heavier_class, heavier_class]


@pytest.mark.parametrize("min_leaf", [1, 150])
def test_among_many_columns_of_many_values_the_first_with_the_best_cut_is_split(min_leaf):
    rng = np.random.default_rng(0)
    x = rng.integers(100, size=(600, 8)).astype(float)
    y = (rng.random(600) < 0.3 + 0.3 * (x[:, 5] > 90) + 0.1 * (x[:, 2] > 50)).astype(np.uint8)
    x = np.hstack([x, x])
    weight = rng.dirichlet(np.ones(600))

    def least_entropy(column):
        splits = (column > threshold for threshold in range(100))
        return min(entropy_after(split, y, weight) for split in splits if min_leaf <= split.sum() <= 600 - min_leaf)

    tree, _ = TreeLearner(rows_of(x, y), y, max_depth=1, min_leaf=min_leaf, counted=False)(weight)
    assert tree[0, 0] == np.argmin([least_entropy(column) for column in x.T])
