import numpy as np
import pytest

from misclass.boosting.votes import swept, votes, walked

N_COLUMNS = 3


def random_right_bins(rng):
    """Any set, a run that may pass from the last bin to the first, two runs, none or all."""
    run = np.roll(np.arange(256) < rng.integers(1, 256), rng.choice([0, 64, 255, rng.integers(256)]))
    two_runs = run ^ (np.arange(256) == rng.integers(256))
    return rng.choice([rng.random(256) < 0.5, run, run, two_runs, np.full(256, rng.random() < 0.5)])


def tree_that_splits(nodes, rng):
    """A tree in which these nodes are split in turn, with the bins that each sends right."""
    tree = np.zeros((2 * len(nodes) + 1, 7), np.int64)
    tree[:, 1] = np.arange(len(tree))
    tree[:, 2] = rng.integers(2, size=len(tree))
    right_bins = {node: random_right_bins(rng) for node in nodes}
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


@pytest.mark.parametrize("vote", [swept, walked, votes])
@pytest.mark.parametrize("n_splits", [1, 7, 60, 499])
@pytest.mark.parametrize("seed", range(3))
def test_rows_get_the_vote_of_the_leaf_that_they_reach(seed, n_splits, vote):
    rng = np.random.default_rng(seed)
    tree, right_bins = tree_that_splits(range(n_splits), rng)
    bins = rng.integers(256, size=(N_COLUMNS, 1500), dtype=np.uint8)
    np.testing.assert_array_equal(vote(tree, bins), followed_row_by_row(tree, right_bins, bins))


@pytest.mark.parametrize("depth", [250, 300])
def test_a_tree_that_keeps_the_most_splits_waiting_is_followed_to_its_end(depth):
    rng = np.random.default_rng(0)
    nodes = [0]
    for _ in range(depth - 1):  # both children of the latest right child
        nodes += [2 * len(nodes) - 1, 2 * len(nodes)]
    tree, right_bins = tree_that_splits(nodes, rng)
    for number, node in enumerate(nodes):
        right_bins[node] = np.arange(256) >= (1 if number % 2 == 0 else 128)
        tree[node, 3:] = np.packbits(right_bins[node], bitorder="little").view(np.int64)
    bins = rng.integers(256, size=(N_COLUMNS, 3000), dtype=np.uint8)
    np.testing.assert_array_equal(votes(tree, bins)[:200], followed_row_by_row(tree, right_bins, bins[:, :200]))
