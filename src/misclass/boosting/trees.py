"""A two-class entropy tree on binned rows: the learner for the boosting loop, and a tree's votes."""

import numpy as np
from numpy import uint64

from misclass.arrays import Array
from misclass.boosting.bins import N_BINS, Bins
from misclass.boosting.carried_root import empty_root
from misclass.boosting.growing import Limits, grow, levels_for
from misclass.boosting.histograms import MOST_ROWS, BinnedRows
from misclass.boosting.nodes import COLUMN, LEFT_CHILD, VOTE, goes_right, sends_right
from misclass.boosting.splits import workspace_for
from misclass.compiling import kernel
from misclass.features.rows import Rows
from misclass.size_limits import require_at_most

_BLOCK_ROWS = 1024
_ROOT = 0
_FEW_NODES = 15


class TreeLearner:
    """Grows trees on one set of rows, which is binned once.

    Parameters
    ----------
    rows : Rows
        The training rows.
    y : ndarray of shape (n_rows,)
        1 for a positive row and 0 for a negative one.
    max_depth : int or None
        The most splits from the root to a leaf; None sets no limit.
    min_leaf : int
        The fewest rows in a leaf.
    counted : bool
        Whether the learner will be given how often each row was drawn, instead of weights that sum to 1.

    Attributes
    ----------
    inputs : Bins
        Turns rows into what `votes` takes.
    """

    def __init__(self, rows: Rows, y: Array, max_depth: int | None, min_leaf: int, counted: bool) -> None:
        require_at_most(len(rows), MOST_ROWS, "rows for the built-in tree", "Use a sample.")
        self.inputs = rows.remember("bins", lambda: Bins.learn(rows))

        self._training = BinnedRows(
            bins=rows.remember("binned", lambda: self.inputs.of(rows.x)),
            y=y,
            tallies=np.empty(len(y), np.int64),
            n_bins=self.inputs.sizes(),
            nominal=rows.levels > 0,
        )
        self._counted = counted
        self._limits = Limits(int(max_depth or len(rows)), int(min_leaf))
        self._workspace = workspace_for(rows.x.shape[1], levels_for(len(rows), self._limits))
        self._root = empty_root(*rows.x.shape)

    def __call__(self, weights: Array) -> tuple[Array, Array]:
        """Grow a tree for these counts or weights, and give it with its votes on all the rows."""
        tree = self._tree(weights)
        return tree, votes(tree, self._training.bins)

    def _tree(self, weights: Array) -> Array:
        return grow(self._training, weights, self._counted, self._limits, self._workspace, self._root)


@kernel
def votes(tree: Array, bins: Array) -> Array:
    """Give the vote of the leaf that each row reaches.

    Parameters
    ----------
    tree : ndarray
        From a `TreeLearner`.
    bins : ndarray of shape (n_rows, n_features)
        From that learner's `inputs.of`.

    Returns
    -------
    ndarray of shape (n_rows,)
        1 for positive and 0 for negative.
    """
    row_votes = np.empty(len(bins), np.uint8)
    if len(tree) <= _FEW_NODES and len(bins) >= N_BINS:
        _vote_by_table(tree, bins, row_votes)
        return row_votes

    # Following one row down the tree takes a branch that cannot be predicted. Instead, all the rows of a block that
    # are not yet in a leaf take one step, and those that are still not in a leaf move to the front of the list.
    walking_rows = np.empty(_BLOCK_ROWS, uint64)
    their_nodes = np.empty(_BLOCK_ROWS, uint64)
    for first_row in range(0, len(bins), _BLOCK_ROWS):
        n_walking = min(_BLOCK_ROWS, len(bins) - first_row)
        for i in range(n_walking):
            walking_rows[i] = first_row + i
            their_nodes[i] = _ROOT

        while n_walking:
            n_still_walking = 0
            for i in range(n_walking):
                row = walking_rows[i]
                node = their_nodes[i]
                child = uint64(tree[node, LEFT_CHILD] + goes_right(tree, node, bins, row))
                row_votes[row] = tree[child, VOTE]

                walking_rows[uint64(n_still_walking)] = row
                their_nodes[uint64(n_still_walking)] = child
                n_still_walking += uint64(tree[child, LEFT_CHILD]) != child
            n_walking = n_still_walking
    return row_votes


@kernel
def summed_votes(nodes: Array, ends: Array, terms: Array, bins: Array) -> Array:
    """Sum `terms[tree, vote]` for each row, over trees whose `nodes` lie end to end."""
    sums = np.zeros(len(bins))
    start = 0
    for number, end in enumerate(ends):
        for row, vote in enumerate(votes(nodes[start:end], bins)):
            sums[row] += terms[number, vote]
        start = end
    return sums


@kernel(inline="always")
def _vote_by_table(tree: Array, bins: Array, row_votes: Array) -> None:
    """Look up each row's next node, as often as a small tree is deep."""
    children = np.empty((len(tree), N_BINS), np.uint8)
    depths = np.zeros(len(tree), np.int64)
    for node in range(len(tree)):
        left = tree[node, LEFT_CHILD]
        for bin_number in range(N_BINS):
            children[node, bin_number] = left + sends_right(tree, uint64(node), bin_number)
        if left != node:
            depths[left] = depths[left + 1] = depths[node] + 1

    # Each row's node, until the last step gives its leaf's vote instead.
    n_steps = max(depths.max(), 1)
    row_votes[:] = _ROOT
    for step in range(n_steps):
        if step == n_steps - 1:
            for node in range(len(tree)):
                for bin_number in range(N_BINS):
                    children[node, bin_number] = tree[uint64(children[node, bin_number]), VOTE]
        for row in range(len(bins)):
            at = uint64(row_votes[row])
            row_votes[row] = children[at, bins[row, uint64(tree[at, COLUMN])]]
