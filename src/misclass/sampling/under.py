"""Under-sampling: drop redundant rows, then borderline ones, then random ones."""

import numpy as np

from misclass.arrays import Array
from misclass.features.rows import Rows
from misclass.sampling.distance import Space
from misclass.sampling.sample import Sample, target_sizes


def under_sample(rows: Rows, costs: Array, rng: np.random.Generator) -> Sample:
    """Shrink the classes in order of rising cost, stopping as soon as each has its size."""
    sizes = target_sizes(rows.counts(), costs, grow=False)
    kept = np.ones(len(rows), bool)
    for k in np.argsort(costs, kind="stable"):
        members = rng.permutation(np.flatnonzero(rows.y == k))
        excess = len(members) - sizes[k]
        if not excess:
            continue
        space, others = Space.of(rows), np.flatnonzero(kept & (rows.y != k))
        dropped = redundant(
            space, rows.y, members[sizes[k] // 2 :], np.append(others, members[: sizes[k] // 2]), excess
        )
        kept[dropped] = False
        if excess := excess - len(dropped):
            dropped = tomek_linked(space, members[kept[members]], others)[:excess]
            kept[dropped] = False
            kept[rng.choice(members[kept[members]], excess - len(dropped), replace=False)] = False
    return Sample(kept.astype(np.int64))


def redundant(space: Space, y: Array, tested: Array, reference: Array, most: int) -> Array:
    """The first `most` of the tested rows that their nearest reference row classifies rightly."""
    found, start = tested[:0], 0
    while len(found) < most and start < len(tested):
        batch = tested[start : start + max(256, (most - len(found)) * 5 // 4)]
        found = np.append(found, batch[y[space.nearest(batch, reference)] == y[batch]])
        start += len(batch)
    return found[:most]


def tomek_linked(space: Space, members: Array, others: Array) -> Array:
    """The members whose nearest row is of another class and has them as its own nearest."""
    everyone = np.append(members, others)
    partners = space.neighbours(everyone, 1, np.arange(len(members)))[:, 0]
    crossing = np.isin(partners, others)
    if not crossing.any():
        return members[:0]
    places = len(members) + np.searchsorted(others, partners[crossing])
    return members[crossing][space.neighbours(everyone, 1, places)[:, 0] == members[crossing]]
