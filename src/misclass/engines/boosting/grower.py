"""Growing a tree, depth first, in one compiled call.

The numbers of the training rows lie in one array. Each node has a stretch of it, and splitting the node reorders that
stretch so that its children's rows lie side by side.

After a split only the smaller child's rows are read. Subtracting them makes the parent's histogram the larger child's.
The histograms form a stack. The smaller child takes the next one and is split first, so the stack stays shallow:
each level has at most half the rows of the level below.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numba.typed import List
from numpy import uint64

from misclass._utils.arrays import Array
from misclass._utils.jit import kernel
from misclass.engines.boosting.bins import N_BINS
from misclass.engines.boosting.gain_bounds import Workload, estimate_workload, is_quicker_from_rows
from misclass.engines.boosting.histograms import (
    NEGATIVE,
    POSITIVE,
    SUBTRACT,
    BinnedRows,
    Totals,
    add_rows,
    count_of,
    fill,
    subtract,
    tally_of,
    weight_of,
)
from misclass.engines.boosting.nodes import COLUMN, LEFT_CHILD, NODE_SIZE, RIGHT_BINS, VOTE, sends_right
from misclass.engines.boosting.root_histogram import CarriedRoot, carry_over, choose_scale
from misclass.engines.boosting.splits import NO_SPLIT, SplitWorkspace, find_best_split

_UNREACHABLE_DEPTH = 40  # a full tree this deep has more leaves than there can be rows
_NUMBERS_IN_A_NODE = 6
_ROUNDER = 2.0**52  # adding it leaves the nearest whole number in a float's low bits


class GrowthLimits(NamedTuple):
    """Where a tree stops growing."""

    max_depth: int
    min_leaf: int  # the fewest rows in a leaf


class TreeSetup(NamedTuple):
    """What stays the same from tree to tree.

    Attributes
    ----------
    training : BinnedRows
        Its tallies are overwritten.
    counted : bool
        Whether the weights say how often each row was drawn. It then counts so often towards `limits.min_leaf`.
    limits : GrowthLimits
        Where a tree stops.
    workspace : SplitWorkspace
        From `splits.make_workspace`, with as many histograms as `count_histograms` says.
    carried : CarriedRoot
        Is updated for each tree. It is not used if `counted`, because a new sample changes most rows' counts.
    """

    training: BinnedRows
    counted: bool
    limits: GrowthLimits
    workspace: SplitWorkspace
    carried: CarriedRoot


class Node(NamedTuple):
    """A node that waits to be split. Its rows are `rows[start:end]`."""

    number: int
    start: int
    end: int
    depth: int
    totals: Totals


def count_histograms(n_rows: int, limits: GrowthLimits) -> int:
    """Count the histograms that `grow` may need at once."""
    return min(n_rows.bit_length(), limits.max_depth)


@kernel
def box_setup(setup: TreeSetup) -> Sequence[TreeSetup]:
    """Put a setup in a typed list, which numba passes to a kernel without checking each array's type on each call."""
    box = List()
    box.append(setup)
    return box


@kernel
def grow(setup: Sequence[TreeSetup], weights: Array) -> Array:
    """Split nodes until they are pure, at the limits, or without a split that gains.

    Parameters
    ----------
    setup : list of TreeSetup
        From `box_setup`.
    weights : ndarray of shape (n_rows,)
        Weights that sum to 1 or, if `counted`, how often each row was drawn.

    Returns
    -------
    ndarray
        The tree, as `nodes.py` describes it.
    """
    training, counted, limits, workspace, carried = setup[0]
    rows = np.empty(len(weights), np.uint32)
    scale = 1.0 if counted else choose_scale(carried, weights)
    root = make_root(training, weights, counted, scale, rows)
    spare_rows = np.empty(root.end + 1, np.uint32)

    if not counted:
        carry_over(carried, training, workspace.histograms[0])
    elif _wants_histogram(root, limits, estimate_workload(training)):
        fill(workspace.histograms[0], training, rows[: root.end])

    most_leaves = min(root.end, 1 << min(limits.max_depth, _UNREACHABLE_DEPTH))
    tree = np.empty((2 * most_leaves + 1, NODE_SIZE), np.int64)
    waiting = np.empty((len(workspace.histograms) + 1, _NUMBERS_IN_A_NODE), np.int64)
    _put(waiting, 0, root)
    n_nodes = _split_nodes(tree, waiting, training, limits, workspace, rows, spare_rows)
    return tree[:n_nodes].copy()


@kernel(allocates=False)
def _split_nodes(
    tree: Array,
    waiting: Array,
    training: BinnedRows,
    limits: GrowthLimits,
    workspace: SplitWorkspace,
    rows: Array,
    spare: Array,
) -> int:
    """Write the tree, and count its nodes. `waiting` is the stack of nodes to split, and starts with the root."""
    workload = estimate_workload(training)
    histograms = workspace.histograms
    n_nodes = n_waiting = 1
    while n_waiting:
        n_waiting = level = n_waiting - 1
        node = _node_at(waiting, level)
        _write_leaf(tree, node)
        if _must_be_leaf(node, limits):
            continue

        node_rows = rows[node.start : node.end]
        histogram = histograms[level]
        has_histogram = _wants_histogram(node, limits, workload)
        right_bins = tree[node.number, RIGHT_BINS:]
        column = find_best_split(
            training, node_rows, node.totals, limits.min_leaf, workspace, histogram, has_histogram, right_bins
        )
        if column == NO_SPLIT:
            continue
        tree[node.number, COLUMN] = column
        tree[node.number, LEFT_CHILD] = n_nodes
        n_nodes += 2

        if has_histogram and node.depth + 1 == limits.max_depth:
            _write_last_leaves(tree, node, histogram[column])
            continue

        left, right = make_children(tree, node, training, node_rows, spare)
        small, large = order_by_size(left, right)
        small_rows = rows[small.start : small.end]
        if _wants_histogram(small, limits, workload):
            fill(histograms[level + 1], training, small_rows)
            if _wants_histogram(large, limits, workload):
                subtract(histogram, histograms[level + 1], training.n_bins)
        elif _wants_histogram(large, limits, workload):
            add_rows(histogram, training, small_rows, SUBTRACT)
        _put(waiting, level, large)
        _put(waiting, level + 1, small)
        n_waiting += 2
    return n_nodes


@kernel(inline="always")
def _put(waiting: Array, level: int, node: Node) -> None:
    for position, value in enumerate((node.number, node.start, node.end, node.depth, node.totals[0], node.totals[1])):
        waiting[level, position] = value


@kernel(inline="always")
def _node_at(waiting: Array, level: int) -> Node:
    values = waiting[level]
    return Node(values[0], values[1], values[2], values[3], Totals(values[4], values[5]))


@kernel(inline="always")
def _wants_histogram(node: Node, limits: GrowthLimits, workload: Workload) -> bool:
    return not (_must_be_leaf(node, limits) or is_quicker_from_rows(node.end - node.start, node.totals, workload))


@kernel(inline="always")
def make_root(training: BinnedRows, weights: Array, counted: bool, scale: float, rows: Array) -> Node:
    """Turn the weights times `scale` into tallies, and list at the front of `rows` those that have any."""
    tallies = training.tallies
    total = positive = n_rows = 0
    for row in range(len(weights)):
        weight = weights[row]
        whole_weight = _round(weight * scale)
        tallies[row] = tally = tally_of(whole_weight, whole_weight if counted else int(weight != 0))
        total += tally
        positive += tally if training.y[row] else 0
        rows[row] = row
        n_rows += tally != 0

    if n_rows < len(weights):
        n_listed = 0
        for row in range(len(weights)):
            # Every row is written, and the next overwrites one without weight. That is faster than a branch.
            rows[uint64(n_listed)] = row
            n_listed += tallies[row] != 0
    return Node(number=0, start=0, end=n_rows, depth=0, totals=Totals(total - positive, positive))


@kernel(inline="always")
def _round(weight: float) -> int:
    """Round by an addition, which every processor can vectorise."""
    return int(np.float64(weight + _ROUNDER).view(np.int64) - np.float64(_ROUNDER).view(np.int64))


@kernel(inline="always")
def _write_leaf(tree: Array, node: Node) -> None:
    tree[node.number] = 0
    tree[node.number, LEFT_CHILD] = node.number
    tree[node.number, VOTE] = weight_of(node.totals.positive) >= weight_of(node.totals.negative)


@kernel(inline="always")
def _write_last_leaves(tree: Array, node: Node, column_histogram: Array) -> None:
    """Write children that will not be split. Their totals are in the histogram, so no row is moved."""
    negative = positive = 0
    for bin_number in range(N_BINS):
        is_right = sends_right(tree, uint64(node.number), bin_number)
        negative += is_right * column_histogram[bin_number, NEGATIVE]
        positive += is_right * column_histogram[bin_number, POSITIVE]
    left_totals = Totals(node.totals.negative - negative, node.totals.positive - positive)
    left_number = tree[node.number, LEFT_CHILD]
    _write_leaf(tree, Node(left_number, 0, 0, node.depth + 1, left_totals))
    _write_leaf(tree, Node(left_number + 1, 0, 0, node.depth + 1, Totals(negative, positive)))


@kernel
def _must_be_leaf(node: Node, limits: GrowthLimits) -> bool:
    negative, positive = node.totals
    pure = weight_of(min(negative, positive)) == 0
    too_few_rows = count_of(negative + positive) < 2 * limits.min_leaf
    return pure or too_few_rows or node.depth >= limits.max_depth


@kernel(allocates=False)
def make_children(
    tree: Array, node: Node, training: BinnedRows, node_rows: Array, spare_rows: Array
) -> tuple[Node, Node]:
    """Move the rows that go left to the front of `node_rows`. Return the left and the right child."""
    n_left = 0
    n_right = 0
    left_total = 0
    left_positive = 0
    column = training.bins[:, tree[node.number, COLUMN]]
    for i in range(len(node_rows)):
        row = node_rows[i]
        is_right = sends_right(tree, uint64(node.number), column[row])
        is_left = 1 - is_right

        # The side is too random for a branch, so the row is written on both, and only its own side moves on.
        node_rows[uint64(n_left)] = row
        spare_rows[uint64(n_right)] = row
        n_left += is_left
        n_right += is_right

        tally_if_left = training.tallies[row] * is_left
        left_total += tally_if_left
        left_positive += tally_if_left * training.y[row]

    for i in range(n_right):
        node_rows[uint64(n_left + i)] = spare_rows[i]

    left_totals = Totals(left_total - left_positive, left_positive)
    right_totals = Totals(node.totals.negative - left_totals.negative, node.totals.positive - left_totals.positive)
    left_number = tree[node.number, LEFT_CHILD]
    middle = node.start + n_left
    left = Node(left_number, node.start, middle, node.depth + 1, left_totals)
    right = Node(left_number + 1, middle, node.end, node.depth + 1, right_totals)
    return left, right


@kernel(inline="always")
def order_by_size(left: Node, right: Node) -> tuple[Node, Node]:
    """Order two children by their numbers of rows."""
    return (right, left) if left.end - left.start > right.end - right.start else (left, right)
