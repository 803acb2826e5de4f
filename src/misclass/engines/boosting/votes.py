"""A tree's votes on binned rows."""

import numpy as np
from numpy import uint8, uint64

from misclass._utils.arrays import Array
from misclass._utils.jit import kernel
from misclass.engines.boosting.nodes import COLUMN, LEFT_CHILD, VOTE, sends_right

_ROOT = 0
_BLOCK_ROWS = 1024


@kernel
def predict_votes(tree: Array, bins: Array) -> Array:
    """Give the vote of the leaf that each row reaches.

    Following one row down a tree takes branches that the processor cannot predict. So a block of rows descends
    together, one level at a time. The rows that are not yet in a leaf stay at the front of a list.

    Parameters
    ----------
    tree : ndarray
        From a `TreeLearner`.
    bins : ndarray of shape (n_features, n_rows)
        From that learner's `inputs.of`.

    Returns
    -------
    ndarray of shape (n_rows,)
        1 for positive and 0 for negative.
    """
    n_rows = bins.shape[1]
    row_votes = np.empty(n_rows, uint8)
    walking_rows = np.empty(_BLOCK_ROWS, uint64)
    their_nodes = np.empty(_BLOCK_ROWS, uint64)
    for first_row in range(0, n_rows, _BLOCK_ROWS):
        n_walking = min(_BLOCK_ROWS, n_rows - first_row)
        for i in range(n_walking):
            walking_rows[i] = first_row + i
            their_nodes[i] = _ROOT

        while n_walking:
            n_still_walking = 0
            for i in range(n_walking):
                row = walking_rows[i]
                node = their_nodes[i]
                child = uint64(tree[node, LEFT_CHILD] + sends_right(tree, node, bins[uint64(tree[node, COLUMN]), row]))
                row_votes[row] = tree[child, VOTE]

                walking_rows[uint64(n_still_walking)] = row
                their_nodes[uint64(n_still_walking)] = child
                n_still_walking += uint64(tree[child, LEFT_CHILD]) != child
            n_walking = n_still_walking
    return row_votes


@kernel
def sum_votes(nodes: Array, ends: Array, terms: Array, bins: Array) -> Array:
    """Sum `terms[tree, vote]` for each row, over trees whose `nodes` lie end to end."""
    sums = np.zeros(bins.shape[1])
    start = 0
    for number, end in enumerate(ends):
        if_negative, if_positive = terms[number]
        for row, vote in enumerate(predict_votes(nodes[start:end], bins)):
            sums[row] += if_positive if vote else if_negative
        start = end
    return sums
