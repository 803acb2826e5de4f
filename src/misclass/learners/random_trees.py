"""Growing extremely randomised trees (Geurts et al. 2006), and drawing their leaves towards their ancestors.

scikit-learn grows the same kind of tree, but spends a millisecond on each before it starts, and keeps no way to try
several amounts of smoothing on one growth.
"""

from typing import NamedTuple

import numpy as np
from numpy import float32, uint64

from misclass._utils.arrays import Array
from misclass._utils.jit import kernel

COLUMN, LEFT, RIGHT = range(3)  # the fields of a node
_MOST_JUDGING_ROWS = 400  # of a node; so many of them choose among its random splits
_LEAST_TRUST = 0.15  # a split that would move its rows by less than this share of what it found is cut off


class Tree(NamedTuple):
    """A tree whose nodes come after their parents.

    Attributes
    ----------
    nodes : ndarray of shape (n_nodes, 3)
        Column, left child and right child; -1 in a leaf.
    thresholds : ndarray of shape (n_nodes,)
        Larger values go right.
    shares : ndarray of shape (n_nodes, n_classes)
        Each class's share of a node's weight.
    sizes : ndarray of shape (n_nodes,)
        A node's number of rows.
    """

    nodes: Array
    thresholds: Array
    shares: Array
    sizes: Array


@kernel
def smallest_to_split(smoothing: float) -> float:
    """Give the number of rows below which a split would be cut off by this smoothing."""
    return max(2.0, smoothing * _LEAST_TRUST / (1 - _LEAST_TRUST))


@kernel
def grow(
    columns: Array,
    y: Array,
    weight: Array,
    n_classes: int,
    rows: Array,
    n_tries: int,
    smallest: float,
    rng: np.random.Generator,
) -> Tree:
    """Grow a tree until its leaves are pure or small.

    Parameters
    ----------
    columns : ndarray of shape (n_columns, n_rows)
        The matrix in 32-bit floats, transposed.
    y, weight : ndarray of shape (n_rows,)
        The classes and the weights.
    n_classes : int
        The number of classes.
    rows : ndarray of int
        The rows to grow on, in a random order. It is reordered.
    n_tries : int
        At each node so many columns get a random threshold, and the one that lowers the entropy most is taken.
    smallest : float
        A node with fewer rows is a leaf.
    rng : numpy.random.Generator
        Draws the columns and the thresholds.

    Returns
    -------
    Tree
        With the plain shares of the classes.
    """
    most_nodes = 2 * len(rows)
    nodes = np.full((most_nodes, 3), -1, np.int32)
    thresholds = np.zeros(most_nodes, np.float32)
    shares = np.empty((most_nodes, n_classes), np.float32)
    starts = np.zeros(most_nodes, np.int32)
    sizes = np.zeros(most_nodes, np.int32)
    scratch = _scratch(len(columns), len(rows), n_classes)

    sizes[0] = len(rows)
    n_nodes = 1
    node = 0
    while node < n_nodes:
        members = rows[starts[node] : starts[node] + sizes[node]]
        is_mixed = _write_shares(members, y, weight, shares[node])
        if is_mixed and len(members) >= smallest:
            column, threshold = _best_split(columns, y, weight, members[:_MOST_JUDGING_ROWS], n_tries, scratch, rng)
            if column < 0 and len(members) > _MOST_JUDGING_ROWS:
                column, threshold = _best_split(columns, y, weight, members, n_tries, scratch, rng)
            if column >= 0:
                n_left = _partition(members, columns[column], threshold, scratch.rows)
                left, right = n_nodes, n_nodes + 1
                nodes[node, COLUMN], nodes[node, LEFT], nodes[node, RIGHT] = column, left, right
                thresholds[node] = threshold
                starts[left], sizes[left] = starts[node], n_left
                starts[right], sizes[right] = starts[node] + n_left, len(members) - n_left
                n_nodes += 2
        node += 1
    return Tree(nodes[:n_nodes].copy(), thresholds[:n_nodes].copy(), shares[:n_nodes].copy(), sizes[:n_nodes].copy())


@kernel
def smooth(tree: Tree, smoothing: float) -> Tree:
    """Shrink what each split found by rows / (rows + smoothing), as in Agarwal et al. 2022, and prune weak splits."""
    nodes = np.full_like(tree.nodes, -1)
    shares = np.empty_like(tree.shares)
    originals = np.zeros(len(nodes), np.int32)
    smallest = smallest_to_split(smoothing)

    shares[0] = tree.shares[0]
    n_nodes = 1
    node = 0
    while node < n_nodes:
        original = originals[node]
        if tree.nodes[original, COLUMN] >= 0 and tree.sizes[original] >= smallest:
            nodes[node, COLUMN] = tree.nodes[original, COLUMN]
            trust = tree.sizes[original] / (tree.sizes[original] + smoothing)
            for side in (LEFT, RIGHT):
                child = tree.nodes[original, side]
                for label in range(shares.shape[1]):
                    found = tree.shares[child, label]
                    held_back = shares[node, label] - trust * tree.shares[original, label]
                    shares[n_nodes, label] = max(0.0, held_back + trust * found)
                nodes[node, side] = n_nodes
                originals[n_nodes] = child
                n_nodes += 1
        node += 1
    kept = originals[:n_nodes]
    return Tree(nodes[:n_nodes], tree.thresholds[kept], shares[:n_nodes], tree.sizes[kept])


class _Scratch(NamedTuple):
    """Room that all nodes of a tree work in."""

    order: Array  # of the columns
    rows: Array
    values: Array
    weights: Array
    class_ends: Array  # where each class's rows end
    sides: Array  # [side, class]: the weights that a split leaves there


@kernel(inline="always")
def _scratch(n_columns: int, n_rows: int, n_classes: int) -> _Scratch:
    return _Scratch(
        np.arange(n_columns),
        np.empty(n_rows, np.uint32),
        np.empty(n_rows, float32),
        np.empty(n_rows, float32),
        np.empty(n_classes, uint64),
        np.empty((2, n_classes), float32),
    )


@kernel(inline="always")
def _write_shares(members: Array, y: Array, weight: Array, shares: Array) -> bool:
    """Write the classes' shares among some rows, and say whether there is more than one class."""
    shares[:] = 0
    is_mixed = False
    for row in members:
        shares[y[row]] += weight[row]
        is_mixed |= y[row] != y[members[0]]
    total = shares.sum()
    for label in range(len(shares)):
        shares[label] /= total
    return is_mixed


@kernel(fastmath=True, error_model="numpy", allocates=False)
def _best_split(
    columns: Array, y: Array, weight: Array, members: Array, n_tries: int, scratch: _Scratch, rng: np.random.Generator
) -> tuple[int, float32]:
    """Give the best of some random splits; the column is -1 if the rows are all equal."""
    order, rows, values, weights, _, sides = scratch
    class_ends = _sort_by_class(members, y, weight, scratch)

    best_column, best_threshold, least_entropy = -1, float32(0), float32(1e30)
    for n_drawn in range(len(order)):
        drawn = n_drawn + int(rng.random() * (len(order) - n_drawn))
        order[n_drawn], order[drawn] = order[drawn], order[n_drawn]
        column = order[n_drawn]
        low = high = columns[column, rows[0]]
        for place in range(uint64(len(members))):
            values[place] = value = columns[uint64(column), rows[place]]
            low = min(low, value)
            high = max(high, value)

        if low < high:
            threshold = float32(low + rng.random() * (high - low))
            threshold = threshold if threshold < high else low
            _weigh_sides(values, weights, class_ends, threshold, sides)
            entropy = _entropy(sides, len(class_ends))
            if entropy < least_entropy:
                best_column, best_threshold, least_entropy = column, threshold, entropy
        if n_drawn + 1 >= n_tries and best_column >= 0:
            break
    return best_column, best_threshold


@kernel(inline="always")
def _sort_by_class(members: Array, y: Array, weight: Array, scratch: _Scratch) -> Array:
    """Write the rows and their weights class by class, and give where those of each class that has any end."""
    ends = scratch.class_ends
    for label in range(len(ends)):
        ends[label] = 0
    for row in members:
        ends[y[row]] += uint64(1)
    start = uint64(0)
    for label, size in enumerate(ends):
        ends[label] = start
        start += size

    for row in members:
        scratch.rows[ends[y[row]]] = row
        scratch.weights[ends[y[row]]] = weight[row]
        ends[y[row]] += uint64(1)

    n_present = 0
    start = uint64(0)
    for end in ends:
        ends[n_present] = end
        n_present += end > start
        start = end
    return ends[:n_present]


@kernel(inline="always")
def _weigh_sides(values: Array, weights: Array, class_ends: Array, threshold: float32, sides: Array) -> None:
    start = uint64(0)
    for label, end in enumerate(class_ends):
        left = right = float32(0)
        for place in range(start, end):
            goes_right = values[place] > threshold
            left += float32(0) if goes_right else weights[place]
            right += weights[place] if goes_right else float32(0)
        sides[0, label] = left
        sides[1, label] = right
        start = end


@kernel(inline="always")
def _entropy(sides: Array, n_classes: int) -> float32:
    """Give the entropy of the classes on the two sides of a split, each times its weight."""
    entropy = float32(0)
    for side in range(2):
        total = float32(0)
        for label in range(n_classes):
            total += sides[side, label]
        for label in range(n_classes):
            if 0 < sides[side, label] < total:
                entropy -= sides[side, label] * np.log(sides[side, label] / total)
    return entropy


@kernel(inline="always")
def _partition(members: Array, values: Array, threshold: np.float32, right: Array) -> int:
    """Put the rows that go left first, and count them. Each side keeps its random order."""
    n_left = n_right = 0
    for place in range(len(members)):
        row = members[place]
        goes_right = values[row] > threshold
        members[n_left] = right[n_right] = row
        n_left += not goes_right
        n_right += goes_right
    for place in range(n_right):
        members[n_left + place] = right[place]
    return n_left
