"""Under-sampling: drop redundant rows, then borderline ones, then random ones."""

import numpy as np

from misclass._utils.arrays import Array
from misclass.data.rows import Rows
from misclass.engines.sampling.distance import Space
from misclass.engines.sampling.sample import Sample, compute_target_sizes

# Rows are tested for redundancy in batches, a little larger than what is still needed, since most prove redundant.
_SMALLEST_BATCH = 256
_BATCH_MARGIN = 1.25


def under_sample(rows: Rows, costs: Array, rng: np.random.Generator) -> Sample:
    """Shrink the classes to their target sizes, in order of rising cost.

    Parameters
    ----------
    rows : Rows
        The training rows.
    costs : ndarray of shape (n_classes,)
        The cost of each class.
    rng : numpy.random.Generator
        Orders the rows of each class, and draws the random ones.

    Returns
    -------
    Sample
        It uses each row once or not at all.
    """
    sizes = compute_target_sizes(rows.counts(), costs, grow=False)

    kept = np.ones(len(rows), bool)
    for label in np.argsort(costs, kind="stable"):
        members = rng.permutation(np.flatnonzero(rows.y == label))
        if len(members) > sizes[label]:
            others = np.flatnonzero(kept & (rows.y != label))
            kept[members] = False
            kept[_shrink(rows, members, others, sizes[label], rng)] = True
    return Sample(kept.astype(np.int64))


def _shrink(rows: Rows, members: Array, others: Array, size: int, rng: np.random.Generator) -> Array:
    """The `size` members of a class that are left. They come shuffled, and `others` are the other classes' rows."""
    space = Space.of(rows)

    # Some members join the other classes as the reference against which the rest are tested.
    joining, tested = np.split(members, [size // 2])
    redundant = _find_redundant(space, rows.y, tested, np.append(others, joining), most=len(members) - size)
    members = _without(members, redundant)
    if len(members) == size:
        return members

    borderline = _find_tomek_linked(space, members, others)
    members = _without(members, borderline[: len(members) - size])

    unlucky = rng.choice(members, len(members) - size, replace=False)
    return _without(members, unlucky)


def _without(members: Array, dropped: Array) -> Array:
    return members[np.isin(members, dropped, invert=True, kind="table")]


def _find_redundant(space: Space, y: Array, tested: Array, reference: Array, most: int) -> Array:
    """The first `most` of the tested rows that their nearest reference row classifies rightly."""
    redundant = np.empty(0, tested.dtype)
    untested = tested
    while len(redundant) < most and len(untested) > 0:
        batch_size = max(_SMALLEST_BATCH, int((most - len(redundant)) * _BATCH_MARGIN))
        batch, untested = np.split(untested, [batch_size])
        classified_rightly = y[space.nearest(batch, reference)] == y[batch]
        redundant = np.append(redundant, batch[classified_rightly])
    return redundant[:most]


def _find_tomek_linked(space: Space, members: Array, others: Array) -> Array:
    """The members whose nearest row is among the sorted `others`, and has them as its own nearest."""
    everyone = np.append(members, others)
    partners = space.neighbours(everyone, 1, queries=np.arange(len(members)))[:, 0]

    across_the_border = np.isin(partners, others)
    candidates = members[across_the_border]
    if len(candidates) == 0:
        return candidates

    partner_positions = len(members) + np.searchsorted(others, partners[across_the_border])
    partners_of_partners = space.neighbours(everyone, 1, queries=partner_positions)[:, 0]
    return candidates[partners_of_partners == candidates]
