"""Answering with the trees of a LightGBM model.

LightGBM walks each row down each tree, and spends most of that time on branches that the processor guessed wrongly.
Here every split is asked of many rows at once, and strikes out the leaves on the side that a row does not take, as in
QuickScorer (Lucchese et al. 2015). The one leaf that remains is the row's.
"""

import re
from typing import NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from misclass._utils.arrays import Array, in_blocks
from misclass._utils.jit import kernel

MOST_LEAVES = 64  # of a tree, since each is one bit
_ROWS_AT_ONCE = 256

# The bits of LightGBM's `decision_type`.
_CATEGORICAL = 1
_GAPS_GO_LEFT = 2
_HAS_SEEN_GAPS = 8  # if not, a gap is read as 0

_WORD_BITS = 32  # of a set of categories


class Trees(NamedTuple):
    """The splits and the leaves of all trees, end to end.

    Attributes
    ----------
    n_features : int
        How many they were grown on.
    n_scores : int
        The trees take turns to add to so many scores.
    first_splits : ndarray of shape (n_trees + 1,)
        Where each tree's splits start. It has one leaf more than splits.
    features, thresholds, gaps_go_left : ndarray of shape (n_splits,)
        Larger values go right.
    first_words : ndarray of shape (n_splits + 1,)
        Where each split's `words` start. A split on a number has none.
    words : ndarray of shape (n_words,)
        A bit for each category, which is set if it goes left.
    leaves_under : ndarray of shape (n_splits, 2)
        A bit for each leaf on the left, and on the right.
    values : ndarray of shape (n_leaves,)
        What each leaf adds.
    """

    n_features: int
    n_scores: int
    first_splits: Array
    features: Array
    thresholds: Array
    gaps_go_left: Array
    first_words: Array
    words: Array
    leaves_under: Array
    values: Array

    @property
    def arrays(self) -> tuple[Array, ...]:
        """The fields that the kernel takes, in its order. numba is slow to unpack a named tuple."""
        _, _, *arrays = self
        return tuple(arrays)


def read_trees(text: str) -> Trees:
    """Read a model in LightGBM's text format."""

    def field(name: str, dtype: type = np.int64) -> Array:
        return np.array(" ".join(re.findall(f"\n{name}=(.*)", text)).split(), dtype)

    n_leaves = field("num_leaves")
    first_splits = np.append(0, np.cumsum(n_leaves - 1))
    thresholds = field("threshold", np.float64)
    decisions = field("decision_type")

    # Each tree counts its words from 0, and has its sets in the order of their splits.
    word_counts = np.zeros(len(decisions), np.int64)
    steps = np.diff(field("cat_boundaries"))
    word_counts[decisions & _CATEGORICAL > 0] = steps[steps > 0]

    children = np.column_stack([field("left_child"), field("right_child")])
    trees = Trees(
        n_features=int(field("max_feature_idx")[0]) + 1,
        n_scores=int(field("num_tree_per_iteration")[0]),
        first_splits=first_splits,
        features=field("split_feature"),
        thresholds=thresholds,
        gaps_go_left=np.where(decisions & _HAS_SEEN_GAPS, decisions & _GAPS_GO_LEFT > 0, thresholds >= 0),
        first_words=np.append(0, np.cumsum(word_counts)),
        words=field("cat_threshold"),
        leaves_under=_leaves_under(children, first_splits),
        values=field("leaf_value", np.float64),
    )
    if not _fit_together(trees, n_leaves):
        raise ValueError("The parts of the boosted trees do not fit together.")
    return trees


def _fit_together(trees: Trees, n_leaves: Array) -> bool:
    """Check what the kernel relies on, since it checks no bounds."""
    of_splits = [trees.features, trees.thresholds, trees.gaps_go_left, trees.leaves_under]
    return bool(
        all(len(array) == trees.first_splits[-1] for array in of_splits)
        and np.all((n_leaves >= 1) & (n_leaves <= MOST_LEAVES))
        and np.all((trees.features >= 0) & (trees.features < trees.n_features))
        and len(trees.words) == trees.first_words[-1]
        and len(trees.values) == n_leaves.sum()
    )


def _leaves_under(children: Array, first_splits: Array) -> Array:
    """Gather the leaves' bits upwards. A child is a later split of the same tree or, if negative, a leaf."""
    is_leaf = children < 0
    child_splits = np.where(is_leaf, 0, children + np.repeat(first_splits[:-1], np.diff(first_splits))[:, None])
    own_bits = np.where(is_leaf, 1 << np.where(is_leaf, ~children, 0), 0)

    under = own_bits
    while True:
        deeper = np.where(is_leaf, own_bits, (under[:, 0] | under[:, 1])[child_splits])
        if np.array_equal(deeper, under):
            return under
        under = deeper


def scores(trees: Trees, x: Array) -> Array:
    """Sum each row's leaves, as `[row, score]`. Features past those that the trees were grown on do no harm."""
    if trees.n_features > x.shape[1]:
        raise ValueError(f"The trees read {trees.n_features} features, and the rows have {x.shape[1]}.")

    def of_block(block: Array) -> Array:
        columns = np.array(block.T, np.float64, order="C")
        return _summed_leaves(columns, np.zeros((trees.n_scores, len(block))), *trees.arrays).T

    return in_blocks(of_block, x, _ROWS_AT_ONCE)


@kernel
def _summed_leaves(
    columns: Array,
    sums: Array,
    first_splits: Array,
    features: Array,
    thresholds: Array,
    gaps_go_left: Array,
    first_words: Array,
    words: Array,
    leaves_under: Array,
    values: Array,
) -> Array:
    n_rows = columns.shape[1]
    struck = np.empty(n_rows, np.int64)
    for tree in range(len(first_splits) - 1):
        struck[:] = 0
        for split in range(first_splits[tree], first_splits[tree + 1]):
            feature = features[split]
            threshold = thresholds[split]
            on_left, on_right = leaves_under[split, 0], leaves_under[split, 1]
            first_word = first_words[split]
            n_codes = (first_words[split + 1] - first_word) * _WORD_BITS

            if n_codes == _WORD_BITS:  # as mostly; with no word to look up, several rows are asked at once
                word = words[first_word]
                for row in range(n_rows):
                    is_listed = (columns[feature, row] >= 0) & (columns[feature, row] < _WORD_BITS)
                    bit = np.int32(columns[feature, row] if is_listed else 0.0)
                    struck[row] |= on_right if is_listed & (word >> bit) else on_left
            elif n_codes:
                for row in range(n_rows):
                    is_listed = 0 <= columns[feature, row] < n_codes
                    code = int(columns[feature, row]) if is_listed else 0
                    goes_left = is_listed & (words[first_word + code // _WORD_BITS] >> code % _WORD_BITS)
                    struck[row] |= on_right if goes_left else on_left
            elif gaps_go_left[split]:
                for row in range(n_rows):
                    struck[row] |= on_left if columns[feature, row] > threshold else on_right
            else:
                for row in range(n_rows):
                    struck[row] |= on_right if columns[feature, row] <= threshold else on_left

        first_leaf = first_splits[tree] + tree
        last_leaf = first_splits[tree + 1] + tree
        score = tree % len(sums)
        for row in range(n_rows):
            sums[score, row] += values[min(first_leaf + trailing_zeros(~struck[row]), last_leaf)]
    return sums
