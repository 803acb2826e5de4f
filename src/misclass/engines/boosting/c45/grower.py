"""Growing the unpruned tree, depth first, with the rows kept as in `boosting/grower.py`.

There is only one histogram. After a split in two, the smaller child's rows are subtracted from it, which makes it the
larger child's, and that child is split next.
"""

from misclass._utils.arrays import Array
from misclass._utils.jit import kernel
from misclass.engines.boosting.bins import MISSING
from misclass.engines.boosting.c45.draft import Draft, make_leaf, note_rows
from misclass.engines.boosting.c45.selection import CandidateTest, CaseCounting, find_best_test
from misclass.engines.boosting.grower import (
    Node,
    make_children,
    make_root,
    order_by_size,
)
from misclass.engines.boosting.histograms import (
    NEGATIVE,
    POSITIVE,
    SUBTRACT,
    WEIGHT_SCALE,
    BinnedRows,
    add_rows,
    clear_column,
    fill,
    fill_column,
    weight_of,
)
from misclass.engines.boosting.nodes import COLUMN, LEFT_CHILD, RIGHT_BINS, send_bin, send_right_from
from misclass.engines.boosting.splits import NO_SPLIT, SplitWorkspace

_NO_NODE = -1
_BINS_PER_ROW_OF_SMALL_NODE = 3  # with more, visiting only the rows' bins beats filling a whole histogram


@kernel
def grow(
    draft: Draft,
    training: BinnedRows,
    weights: Array,
    counted: bool,
    cases: CaseCounting,
    max_depth: int,
    in_average: Array,
    workspace: SplitWorkspace,
) -> int:
    """Split nodes until they are pure, too deep, or without a test that gains.

    Parameters
    ----------
    draft : Draft
        Receives the tree.
    training : BinnedRows
        Its tallies are overwritten.
    weights : ndarray of shape (n_rows,)
        Weights that sum to 1 or, if `counted`, how often each row was drawn.
    counted : bool
        Which of the two.
    cases : CaseCounting
        What a branch needs.
    max_depth : int
        The most tests from the root to a leaf. A chain is one test.
    in_average : ndarray of shape (n_columns,)
        From `selection.mark_averaged_columns`.
    workspace : SplitWorkspace
        From `splits.make_workspace`.

    Returns
    -------
    int
        The number of nodes.
    """
    root = make_root(training, weights, counted, 1.0 if counted else WEIGHT_SCALE, draft.rows)
    _add_leaf(draft, root)
    n_nodes = 1

    fewest_rows_for_histogram = training.n_bins.mean() / _BINS_PER_ROW_OF_SMALL_NODE
    histogram = workspace.histograms[0]
    histogram_owner = _NO_NODE

    waiting = [root]
    while waiting:
        node = waiting.pop()
        if _must_be_leaf(node, max_depth):
            continue

        node_rows = draft.rows[node.start : node.end]
        has_histogram = len(node_rows) >= fewest_rows_for_histogram
        if has_histogram and histogram_owner != node.number:
            fill(histogram, training, node_rows)

        test = find_best_test(training, node_rows, node.totals, cases, in_average, workspace, has_histogram)
        if test.column == NO_SPLIT:
            continue
        if training.nominal[test.column]:
            n_nodes = _split_by_categories(draft, training, node, test.column, n_nodes, workspace, waiting)
            continue

        left, right = _split_by_threshold(draft, training, node, test, n_nodes)
        n_nodes += 2
        small, large = order_by_size(left, right)
        if large.end - large.start >= fewest_rows_for_histogram and not _must_be_leaf(large, max_depth):
            add_rows(histogram, training, draft.rows[small.start : small.end], SUBTRACT)
            histogram_owner = large.number
        waiting.append(small)
        waiting.append(large)
    return n_nodes


@kernel(inline="always")
def _must_be_leaf(node: Node, max_depth: int) -> bool:
    pure = weight_of(min(node.totals.negative, node.totals.positive)) == 0
    return pure or node.depth >= max_depth


@kernel
def _add_leaf(draft: Draft, node: Node) -> None:
    make_leaf(draft.tree, node.number)
    draft.is_link[node.number] = False
    note_rows(draft, node)


@kernel(inline="always")
def _split_by_threshold(
    draft: Draft, training: BinnedRows, node: Node, test: CandidateTest, n_nodes: int
) -> tuple[Node, Node]:
    right_bins = draft.tree[node.number, RIGHT_BINS:]
    send_right_from(right_bins, test.first_right)
    send_bin(right_bins, MISSING, test.right_is_heavier)
    return _split(draft, training, node, test.column, n_nodes)


@kernel
def _split_by_categories(
    draft: Draft,
    training: BinnedRows,
    node: Node,
    column: int,
    n_nodes: int,
    workspace: SplitWorkspace,
    waiting: list[Node],
) -> int:
    """Make a chain, add its branches to `waiting`, and return the new number of nodes."""
    categories = _categories_heaviest_first(training, column, draft.rows[node.start : node.end], workspace)

    link = node
    for position, category in enumerate(categories):
        draft.is_link[link.number] = position > 0
        right_bins = draft.tree[link.number, RIGHT_BINS:]
        send_right_from(right_bins, 0)
        send_bin(right_bins, category, False)
        send_bin(right_bins, MISSING, position > 0)

        branch, others = _split(draft, training, link, column, n_nodes)
        n_nodes += 2
        waiting.append(branch)
        link = Node(others.number, others.start, others.end, node.depth, others.totals)
    return n_nodes


@kernel(inline="always")
def _categories_heaviest_first(training: BinnedRows, column: int, rows: Array, workspace: SplitWorkspace) -> Array:
    """The categories that these rows have. Only the first is in its place by weight."""
    histogram = workspace.column_histogram
    n_categories = fill_column(histogram, training, column, rows, workspace.order)
    categories = workspace.order[:n_categories].copy()

    heaviest_weight = -1
    for position in range(n_categories):
        category = categories[position]
        weight = weight_of(histogram[category, NEGATIVE] + histogram[category, POSITIVE])
        if weight > heaviest_weight:
            heaviest_weight = weight
            categories[position] = categories[0]
            categories[0] = category

    clear_column(histogram, categories, n_categories)
    return categories


@kernel
def _split(draft: Draft, training: BinnedRows, node: Node, column: int, left_child: int) -> tuple[Node, Node]:
    """Give two leaves to a node whose bins that go right are set."""
    draft.tree[node.number, COLUMN] = column
    draft.tree[node.number, LEFT_CHILD] = left_child
    left, right = make_children(draft.tree, node, training, draft.rows[node.start : node.end], draft.spare_rows)
    _add_leaf(draft, left)
    _add_leaf(draft, right)
    return left, right
