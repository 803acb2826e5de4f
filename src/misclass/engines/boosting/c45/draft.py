"""A tree while it is grown and pruned, with each node's rows.

The stored tree has only two-way nodes, so a test of categories is a *chain*. Each node of the chain sends one
category left, and the others right to the next *link*. The heaviest category comes first and also takes the missing
values. The last right child takes all categories of which the test saw no row.
"""

from typing import NamedTuple

import numpy as np

from misclass._utils.arrays import Array
from misclass._utils.jit import kernel
from misclass.engines.boosting.grower import Node
from misclass.engines.boosting.histograms import NEGATIVE, POSITIVE, Totals, weight_of
from misclass.engines.boosting.nodes import LEFT_CHILD, NODE_SIZE, VOTE

ROOT = 0
# A test makes two nodes for each branch that has rows, and a tree has fewer than twice as many of those as rows.
_MOST_NODES_PER_ROW = 4


class Draft(NamedTuple):
    """A tree as in `nodes.py`, and for each of its nodes what pruning needs."""

    tree: Array
    is_link: Array  # whether the node only carries on its parent's test
    starts: Array  # the node's rows are `rows[start:end]`
    ends: Array
    tallies: Array  # [node, class]
    rows: Array
    spare_rows: Array  # room for reordering `rows`


def make_draft(n_rows: int) -> Draft:
    """Make room for any tree on so many rows."""
    most_nodes = _MOST_NODES_PER_ROW * n_rows + 1
    return Draft(
        tree=np.empty((most_nodes, NODE_SIZE), np.int64),
        is_link=np.empty(most_nodes, bool),
        starts=np.empty(most_nodes, np.int64),
        ends=np.empty(most_nodes, np.int64),
        tallies=np.empty((most_nodes, 2), np.int64),
        rows=np.empty(n_rows, np.uint32),
        spare_rows=np.empty(n_rows + 1, np.uint32),
    )


@kernel(inline="always")
def note_rows(draft: Draft, node: Node) -> None:
    """Record which rows reach a node."""
    draft.starts[node.number] = node.start
    draft.ends[node.number] = node.end
    draft.tallies[node.number, NEGATIVE] = node.totals.negative
    draft.tallies[node.number, POSITIVE] = node.totals.positive


@kernel(inline="always")
def totals_at(draft: Draft, number: int) -> Totals:
    """Give the totals of the rows that reach a node."""
    return Totals(draft.tallies[number, NEGATIVE], draft.tallies[number, POSITIVE])


@kernel(inline="always")
def weight_at(draft: Draft, number: int) -> int:
    """Give the weight of the rows that reach a node."""
    return weight_of(draft.tallies[number, NEGATIVE] + draft.tallies[number, POSITIVE])


@kernel(inline="always")
def is_leaf(tree: Array, number: int) -> bool:
    """Say whether a node has no children."""
    return tree[number, LEFT_CHILD] == number


@kernel(inline="always")
def make_leaf(tree: Array, number: int) -> None:
    """Cut off a node's children."""
    tree[number] = 0
    tree[number, LEFT_CHILD] = number


@kernel
def finish_tree(draft: Draft, n_nodes: int) -> Array:
    """Copy the nodes that can still be reached, and give them their votes. A leaf without rows votes as its test."""
    tree = np.empty((n_nodes, NODE_SIZE), np.int64)
    draft_numbers = np.empty(n_nodes, np.int64)
    parents = np.empty(n_nodes, np.int64)
    draft_numbers[ROOT] = ROOT
    parents[ROOT] = ROOT
    n_copied = 1

    number = 0
    while number < n_copied:
        draft_number = draft_numbers[number]
        for field in range(NODE_SIZE):
            tree[number, field] = draft.tree[draft_number, field]

        if draft.is_link[draft_number] or weight_at(draft, draft_number) == 0:
            tree[number, VOTE] = tree[parents[number], VOTE]
        else:
            totals = totals_at(draft, draft_number)
            tree[number, VOTE] = weight_of(totals.positive) >= weight_of(totals.negative)

        if is_leaf(draft.tree, draft_number):
            tree[number, LEFT_CHILD] = number
        else:
            tree[number, LEFT_CHILD] = n_copied
            for side in range(2):
                draft_numbers[n_copied] = draft.tree[draft_number, LEFT_CHILD] + side
                parents[n_copied] = number
                n_copied += 1
        number += 1
    return tree[:n_copied].copy()
