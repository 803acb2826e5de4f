"""C4.5 in plain Python, from the formulas, on a table of whole numbers and category codes.

Like ours, it sends a row with a missing value down the heaviest branch, and has one branch for all unseen categories.
"""

from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np
from scipy.special import entr, ndtri

UNSEEN = "unseen"


@dataclass
class Tree:
    column: int | None = None  # None in a leaf
    threshold: float | None = None  # None in a test of categories
    heaviest: object = None  # the key of the branch for missing values
    branches: dict = field(default_factory=dict)

    def takes(self, key, x):
        """Which rows take a branch."""
        values = x[:, self.column]
        if self.threshold is not None:
            matches = (values > self.threshold) == key
        elif key == UNSEEN:
            matches = ~np.isin(values, [category for category in self.branches if category != UNSEEN])
        else:
            matches = values == key
        return np.where(np.isnan(values), key == self.heaviest, matches)

    def divide(self, x, weight):
        """For each branch's key, the weights of the rows that take it."""
        return {key: weight * self.takes(key, x) for key in self.branches}


@dataclass
class CandidateTest:
    test: Tree
    gain: float
    ratio: float


def entropy(sizes):
    """In bits."""
    return entr(sizes / np.sum(sizes)).sum() / np.log(2)


def upper_limit(n, errors):
    """N times the upper limit of the error rate at a confidence of 0.25."""
    if n == 0:
        return 0
    if errors < 1:
        return (1 - errors) * n * (1 - 0.25 ** (1 / n)) + errors * max(upper_limit(n, 1), 1)
    if errors + 0.5 >= n:
        return n
    z = ndtri(0.75)
    rate = (errors + 0.5) / n
    return n * (rate + z**2 / (2 * n) + z * np.sqrt(rate * (1 - rate) / n + z**2 / (4 * n**2))) / (1 + z**2 / n)


class PlainC45:
    """Weights are numbers of cases, and the rows outside a node have the weight 0."""

    def __init__(self, x, y, n_categories, max_depth=None):
        self.x = x
        self.y = y
        self.n_categories = n_categories  # 0 for a column of numbers
        self.max_depth = max_depth
        self.n_raised = 0

    def votes(self, weight):
        """Each row's vote from the pruned tree."""
        return self.votes_of(self.pruned(self.grown(weight, depth=0), weight), weight)

    def votes_of(self, tree, weight):
        negative, positive = self.by_class(weight)
        votes = np.full(len(self.x), positive >= negative)
        for key, branch_weight in tree.divide(self.x, weight).items():
            if branch_weight.any():
                votes = np.where(tree.takes(key, self.x), self.votes_of(tree.branches[key], branch_weight), votes)
        return votes

    def by_class(self, weight):
        return np.bincount(self.y, weight, minlength=2)

    def grown(self, weight, depth):
        if self.by_class(weight).min() == 0 or depth == self.max_depth:
            return Tree()
        candidates = [self.candidate(column, weight) for column in range(self.x.shape[1])]
        candidates = [candidate for candidate in candidates if candidate]
        gains = [
            candidate.gain for candidate in candidates if self.n_categories[candidate.test.column] < 0.3 * len(self.x)
        ]
        if not gains:
            return Tree()

        good = [candidate for candidate in candidates if candidate.gain >= np.mean(gains) - 1e-3]
        best = max(good, key=lambda candidate: round(candidate.ratio, 9))
        if best.ratio < 1e-6:
            return Tree()

        tree = best.test
        for key, branch_weight in tree.divide(self.x, weight).items():
            tree.branches[key] = self.grown(branch_weight, depth + 1)
        training_errors = sum(self.by_class(leaf).min() for leaf in self.leaf_weights(tree, weight))
        return tree if training_errors < self.by_class(weight).min() - 1e-3 else Tree()

    def candidate(self, column, weight):
        values = self.x[:, column]
        known = weight * ~np.isnan(values)
        distinct = np.unique(values[known > 0])

        if self.n_categories[column]:
            sides = {category: known * (values == category) for category in distinct}
            if sum(side.sum() >= 2 for side in sides.values()) < 2:
                return None
            test = Tree(column, branches={key: Tree() for key in [*sides, UNSEEN]})
            gain = self.gain(sides, weight)
        else:
            least = np.clip(0.1 * known.sum() / 2, 2, 25) - 1e-6
            cuts = {}
            for below, above in pairwise(distinct):
                sides = {False: known * (values <= below), True: known * (values > below)}
                if min(side.sum() for side in sides.values()) >= least:
                    cuts[(below + above) / 2 - 0.25] = sides  # a value right in the middle goes up
            if not cuts:
                return None
            threshold = max(cuts, key=lambda threshold: round(self.gain(cuts[threshold], weight), 9))
            sides = cuts[threshold]
            test = Tree(column, threshold, branches={False: Tree(), True: Tree()})
            gain = self.gain(sides, weight) - np.log2(len(cuts)) / weight.sum()
            if gain <= 1e-6:
                return None

        test.heaviest = max(sides, key=lambda key: sides[key].sum())
        sizes = [side.sum() for side in [*sides.values(), weight - known]]
        return CandidateTest(test, gain, gain / entropy(np.array(sizes)))

    def gain(self, sides, weight):
        def information(side):
            return side.sum() * entropy(self.by_class(side))

        return (information(sum(sides.values())) - sum(map(information, sides.values()))) / weight.sum()

    def leaf_weights(self, tree, weight):
        if not tree.branches:
            yield weight
            return
        for key, branch_weight in tree.divide(self.x, weight).items():
            yield from self.leaf_weights(tree.branches[key], branch_weight)

    def estimate(self, tree, weight):
        return sum(upper_limit(leaf.sum(), self.by_class(leaf).min()) for leaf in self.leaf_weights(tree, weight))

    def pruned(self, tree, weight):
        if not tree.branches:
            return tree
        branch_weights = tree.divide(self.x, weight)
        for key, branch_weight in branch_weights.items():
            tree.branches[key] = self.pruned(tree.branches[key], branch_weight)

        heaviest = tree.branches[max(branch_weights, key=lambda key: branch_weights[key].sum())]
        as_it_is = self.estimate(tree, weight)
        as_branch = self.estimate(heaviest, weight)
        if self.estimate(Tree(), weight) <= min(as_it_is, as_branch) + 0.1:
            return Tree()
        if as_branch <= as_it_is + 0.1:
            self.n_raised += 1
            return self.pruned(heaviest, weight)
        return tree
