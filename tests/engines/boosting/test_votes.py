import numpy as np
import pytest

from misclass.engines.boosting.votes import predict_votes

N_COLUMNS = 3


def tree_that_splits(nodes, rng):
    """A tree in which these nodes are split in turn, with the bins that each sends right."""
    tree = np.zeros((2 * len(nodes) + 1, 7), np.int64)
    tree[:, 1] = np.arange(len(tree))
    tree[:, 2] = rng.integers(2, size=len(tree))
    right_bins = {node: rng.random(256) < 0.5 for node in nodes}
    for number, node in enumerate(nodes):
        tree[node, :2] = rng.integers(N_COLUMNS), 2 * number + 1
        tree[node, 3:] = np.packbits(right_bins[node], bitorder="little").view(np.int64)
    return tree, right_bins


def followed_row_by_row(tree, right_bins, bins):
    leaves = []
    for row in bins.T:
        node = 0
        while node in right_bins:
            node = tree[node, 1] + right_bins[node][row[tree[node, 0]]]
        leaves.append(node)
    return tree[leaves, 2]


@pytest.mark.parametrize("n_splits", [0, 1, 7, 499])
@pytest.mark.parametrize("seed", range(3))
def test_rows_get_the_vote_of_the_leaf_that_they_reach(seed, n_splits):
    rng = np.random.default_rng(seed)
    tree, right_bins = tree_that_splits(range(n_splits), rng)
    bins = rng.integers(256, size=(N_COLUMNS, 1500), dtype=np.uint8)
    np.testing.assert_array_equal(predict_votes(tree, bins), followed_row_by_row(tree, right_bins, bins))
