import numpy as np
import pytest

from misclass.engines.sampling.sample import compute_target_sizes
from misclass.engines.sampling.under import under_sample
from tests.engines.sampling.helpers import distances_by_formula, mixed_table
from tests.helpers import rows_of


def kept_by_a_plain_loop(X, y, costs, rng):
    """The paper's algorithm, row by row."""
    distances = distances_by_formula(X, y)
    sizes = compute_target_sizes(np.bincount(y), costs, grow=False)
    kept = set(range(len(y)))

    def nearest(row, candidates):
        return min(set(candidates) - {row}, key=lambda other: distances[row, other])

    def excess(label):
        return sum(y[row] == label for row in kept) - sizes[label]

    def has_tomek_link(row):
        partner = nearest(row, kept)
        return y[partner] != y[row] and nearest(partner, kept) == row

    for label in np.argsort(costs, kind="stable"):
        members = list(rng.permutation(np.flatnonzero(y == label)))
        n_joining = sizes[label] // 2
        reference = [row for row in kept if y[row] != label] + members[:n_joining]
        for row in members[n_joining:]:
            if excess(label) and y[nearest(row, reference)] == label:
                kept.remove(row)

        if excess(label):
            borderline = [row for row in members if row in kept and has_tomek_link(row)]
            kept -= set(borderline[: excess(label)])
            remaining = [row for row in members if row in kept]
            kept -= set(rng.choice(remaining, excess(label), replace=False))
    return kept


@pytest.mark.parametrize(("seed", "costs"), [(0, [2, 2, 1]), (1, [1, 2, 3]), (2, [1, 1, 9]), (3, [3, 1, 2])])
def test_under_sampling_equals_a_plain_loop(seed, costs):
    X, y = mixed_table(seed)
    costs = np.array(costs, float)

    sample = under_sample(rows_of(X, y), costs, np.random.default_rng(0))

    assert set(np.flatnonzero(sample.copies)) == kept_by_a_plain_loop(X, y, costs, np.random.default_rng(0))
