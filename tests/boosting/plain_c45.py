"""C4.5 in plain Python, from the formulas, on a table of whole numbers and category codes.

Like ours, it sends a row with a missing value down the heaviest branch, and has one branch for all unseen categories.
"""

from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np
from scipy.stats import entropy, norm

UNSEEN = "unseen"


@dataclass
class Tree:
    column: int | None = None  # None in a leaf
    threshold: float | None = None  # None in a test of categories
    heaviest: object = None  # the key of the branch for missing values
    branches: dict = field(default_factory=dict)

    def key_of(self, row):
        value = row[self.column]
        if np.isnan(value):
            return self.heaviest
        if self.threshold is not None:
            return value > self.threshold
        return value if value in self.branches else UNSEEN

    def divide(self, x, weight):
        """Each branch, with the weights of the rows that take it."""
        keys = [self.key_of(row) for row in x]
        return [(branch, weight * [key == wanted for key in keys]) for wanted, branch in self.branches.items()]


@dataclass
class Offer:
    test: Tree
    gain: float
    ratio: float


def upper_limit(n, errors):
    """N times the upper limit of the error rate at a confidence of 0.25."""
    if n == 0:
        return 0
    if errors < 1:
        return (1 - errors) * n * (1 - 0.25 ** (1 / n)) + errors * max(upper_limit(n, 1), 1)
    if errors + 0.5 >= n:
        return n
    z = norm.ppf(0.75)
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
        tree = self.pruned(self.grown(weight, depth=0), weight)
        return np.array([self.vote(tree, weight, row) for row in self.x])

    def vote(self, tree, weight, row):
        negative, positive = self.by_class(weight)
        if tree.branches:
            branch = tree.branches[tree.key_of(row)]
            [branch_weight] = [part for other, part in tree.divide(self.x, weight) if other is branch]
            if branch_weight.any():
                return self.vote(branch, branch_weight, row)
        return positive >= negative

    def by_class(self, weight):
        return np.bincount(self.y, weight, minlength=2)

    def grown(self, weight, depth):
        if self.by_class(weight).min() == 0 or depth == self.max_depth:
            return Tree()
        offers = [self.offer(column, weight) for column in range(self.x.shape[1])]
        offers = [offer for offer in offers if offer]
        gains = [offer.gain for offer in offers if self.n_categories[offer.test.column] < 0.3 * len(self.x)]
        if not gains:
            return Tree()

        good = [offer for offer in offers if offer.gain >= np.mean(gains) - 1e-3]
        best = max(good, key=lambda offer: round(offer.ratio, 9))
        if best.ratio < 1e-6:
            return Tree()

        tree = best.test
        for key, (_, branch_weight) in zip(list(tree.branches), tree.divide(self.x, weight), strict=True):
            tree.branches[key] = self.grown(branch_weight, depth + 1)
        training_errors = sum(self.by_class(leaf).min() for leaf in self.leaf_weights(tree, weight))
        return tree if training_errors < self.by_class(weight).min() - 1e-3 else Tree()

    def offer(self, column, weight):
        values = self.x[:, column]
        known = weight * ~np.isnan(values)
        distinct = np.unique(values[known > 0])

        if self.n_categories[column]:
            parts = {category: known * (values == category) for category in distinct}
            if sum(part.sum() >= 2 for part in parts.values()) < 2:
                return None
            test = Tree(column, branches={key: Tree() for key in [*parts, UNSEEN]})
            gain = self.gain(parts, weight)
        else:
            least = np.clip(0.1 * known.sum() / 2, 2, 25) - 1e-6
            cuts = {}
            for below, above in pairwise(distinct):
                parts = {False: known * (values <= below), True: known * (values > below)}
                if min(part.sum() for part in parts.values()) >= least:
                    cuts[(below + above) / 2 - 0.25] = parts  # a value right in the middle goes up
            if not cuts:
                return None
            threshold = max(cuts, key=lambda threshold: round(self.gain(cuts[threshold], weight), 9))
            parts = cuts[threshold]
            test = Tree(column, threshold, branches={False: Tree(), True: Tree()})
            gain = self.gain(parts, weight) - np.log2(len(cuts)) / weight.sum()
            if gain <= 1e-6:
                return None

        test.heaviest = max(parts, key=lambda key: parts[key].sum())
        sizes = [part.sum() for part in [*parts.values(), weight - known]]
        return Offer(test, gain, gain / entropy(sizes, base=2))

    def gain(self, parts, weight):
        def information(part):
            return part.sum() * entropy(self.by_class(part), base=2)

        return (information(sum(parts.values())) - sum(map(information, parts.values()))) / weight.sum()

    def leaf_weights(self, tree, weight):
        if not tree.branches:
            yield weight
            return
        for branch, branch_weight in tree.divide(self.x, weight):
            yield from self.leaf_weights(branch, branch_weight)

    def estimate(self, tree, weight):
        return sum(upper_limit(leaf.sum(), self.by_class(leaf).min()) for leaf in self.leaf_weights(tree, weight))

    def pruned(self, tree, weight):
        if not tree.branches:
            return tree
        branch_weights = dict(zip(tree.branches, [part for _, part in tree.divide(self.x, weight)], strict=True))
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
