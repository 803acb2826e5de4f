"""C4.5's error-based pruning.

From the leaves up, a subtree is replaced with a leaf, or else with its heaviest branch (which is *raised*), if that is
not estimated to make more errors. A leaf's estimate is the upper confidence limit of its errors on the training cases.
"""

import math
from statistics import NormalDist

import numpy as np
from numpy import uint64

from misclass._utils.arrays import Array
from misclass._utils.jit import kernel
from misclass.engines.boosting.c45.draft import ROOT, Draft, is_leaf, make_leaf, note_rows, totals_at, weight_at
from misclass.engines.boosting.grower import Node, make_children
from misclass.engines.boosting.histograms import NEGATIVE, POSITIVE, BinnedRows, Totals, weight_of
from misclass.engines.boosting.nodes import LEFT_CHILD, NODE_SIZE, goes_right

_CONFIDENCE = 0.25
_Z = NormalDist().inv_cdf(1 - _CONFIDENCE)
_SIMPLICITY_BONUS = 0.1  # the simpler tree wins unless it is estimated to make this many more errors
_ROUNDING = 1e-3  # of a number of training errors


@kernel
def estimate_errors(n_cases: float, n_errors: float) -> float:
    """Give a leaf's cases times the upper confidence limit of its error rate."""
    if n_cases == 0:
        return 0.0
    if n_errors >= 1:
        return _normal_limit(n_cases, n_errors)

    # The limit without errors is exact. For a fraction of an error it is interpolated.
    without_errors = n_cases * (1 - _CONFIDENCE ** (1 / n_cases))
    with_one_error = max(_normal_limit(n_cases, 1.0), 1.0)
    return without_errors + n_errors * (with_one_error - without_errors)


@kernel
def _normal_limit(n_cases: float, n_errors: float) -> float:
    """The upper end of Wilson's interval, with half an error added for continuity."""
    errors = n_errors + 0.5
    if errors >= n_cases:
        return n_cases
    spread = _Z * math.sqrt(errors * (1 - errors / n_cases) + _Z**2 / 4)
    return n_cases * (errors + _Z**2 / 2 + spread) / (n_cases + _Z**2)


@kernel
def collapse(draft: Draft, n_nodes: int, case_weight: float) -> None:
    """Replace with a leaf each subtree of a newly grown tree that makes no fewer errors on the training cases."""
    errors = np.empty(n_nodes)
    for number in range(n_nodes - 1, -1, -1):  # children come after their parents
        totals = totals_at(draft, number)
        errors[number] = weight_of(min(totals.negative, totals.positive)) / case_weight
        if is_leaf(draft.tree, number):
            continue

        left = draft.tree[number, LEFT_CHILD]
        subtree_errors = errors[left] + errors[left + 1]
        if draft.is_link[number] or subtree_errors < errors[number] - _ROUNDING:
            errors[number] = subtree_errors
        else:
            make_leaf(draft.tree, number)


@kernel
def prune(draft: Draft, training: BinnedRows, n_nodes: int, case_weight: float) -> None:
    """Prune a tree in place. `case_weight` is the weight of one case."""
    tree = draft.tree
    estimates = np.empty(n_nodes)  # of the subtrees that are done
    children_done = np.zeros(n_nodes, np.bool_)
    added_tallies = np.zeros((n_nodes, 2), np.int64)

    waiting = [ROOT]
    while waiting:
        number = waiting.pop()
        if is_leaf(tree, number):
            estimates[number] = _leaf_estimate(totals_at(draft, number), case_weight)
            continue

        left = tree[number, LEFT_CHILD]
        if not children_done[number]:
            children_done[number] = True
            waiting.append(number)
            waiting.append(left)
            waiting.append(left + 1)
            continue

        children_done[number] = False  # in case an ancestor is replaced, and this node is pruned again
        estimates[number] = estimates[left] + estimates[left + 1]
        if draft.is_link[number]:
            continue

        branch = _heaviest_branch(draft, number)
        as_leaf = _leaf_estimate(totals_at(draft, number), case_weight)
        as_branch = estimates[branch] + _rise_in_estimate(draft, training, number, branch, added_tallies, case_weight)
        if as_leaf <= min(estimates[number], as_branch) + _SIMPLICITY_BONUS:
            make_leaf(tree, number)
            estimates[number] = as_leaf
        elif as_branch <= estimates[number] + _SIMPLICITY_BONUS and not is_leaf(tree, branch):
            _raise_branch(draft, training, number, branch)
            waiting.append(number)


@kernel
def _leaf_estimate(totals: Totals, case_weight: float) -> float:
    negative = weight_of(totals.negative) / case_weight
    positive = weight_of(totals.positive) / case_weight
    return estimate_errors(negative + positive, min(negative, positive))


@kernel(inline="always")
def _heaviest_branch(draft: Draft, number: int) -> int:
    """The first of a test's branches that has the most weight."""
    heaviest = draft.tree[number, LEFT_CHILD]
    others = heaviest + 1
    while draft.is_link[others]:
        branch = draft.tree[others, LEFT_CHILD]
        if weight_at(draft, branch) > weight_at(draft, heaviest):
            heaviest = branch
        others = branch + 1
    return others if weight_at(draft, others) > weight_at(draft, heaviest) else heaviest


@kernel
def _rise_in_estimate(
    draft: Draft, training: BinnedRows, number: int, branch: int, added_tallies: Array, case_weight: float
) -> float:
    """How much a branch's estimate rises if it gets all rows of the node. `added_tallies` is zero before and after."""
    reached_leaves = []
    before_branch = draft.rows[draft.starts[number] : draft.starts[branch]]
    after_branch = draft.rows[draft.ends[branch] : draft.ends[number]]
    for other_rows in (before_branch, after_branch):
        for row in other_rows:
            leaf = branch
            while not is_leaf(draft.tree, leaf):
                leaf = draft.tree[leaf, LEFT_CHILD] + goes_right(draft.tree, uint64(leaf), training.bins, row)
            if added_tallies[leaf, NEGATIVE] + added_tallies[leaf, POSITIVE] == 0:
                reached_leaves.append(leaf)
            added_tallies[leaf, training.y[row]] += training.tallies[row]

    rise = 0.0
    for leaf in reached_leaves:
        before = totals_at(draft, leaf)
        after = Totals(before.negative + added_tallies[leaf, NEGATIVE], before.positive + added_tallies[leaf, POSITIVE])
        rise += _leaf_estimate(after, case_weight) - _leaf_estimate(before, case_weight)
        added_tallies[leaf] = 0
    return rise


@kernel
def _raise_branch(draft: Draft, training: BinnedRows, number: int, branch: int) -> None:
    """Put a branch in its parent's place, and send all the parent's rows down it."""
    for field in range(NODE_SIZE):
        draft.tree[number, field] = draft.tree[branch, field]

    waiting = [Node(number, draft.starts[number], draft.ends[number], 0, totals_at(draft, number))]
    while waiting:
        node = waiting.pop()
        note_rows(draft, node)
        if not is_leaf(draft.tree, node.number):
            left, right = make_children(draft.tree, node, training, draft.rows[node.start : node.end], draft.spare_rows)
            waiting.append(left)
            waiting.append(right)
