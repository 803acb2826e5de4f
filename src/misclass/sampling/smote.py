"""SMOTE: new rows between a row and its neighbours in its class."""

import numpy as np

from misclass.arrays import Array
from misclass.features.rows import Rows
from misclass.sampling.distance import Space
from misclass.sampling.sample import Sample, Synthetic, target_sizes

# The default cap on the new rows.
_MOST_ROWS = 1_000_000
_MOST_CELLS = 50_000_000


def smote(rows: Rows, costs: Array, rng: np.random.Generator, neighbours: int = 5, most: int | None = None) -> Sample:
    """Grow each class to its target size with new rows.

    Parameters
    ----------
    rows : Rows
        The training rows.
    costs : ndarray of shape (n_classes,)
        The cost of each class.
    rng : numpy.random.Generator
        Draws the neighbours, and how far towards them the new rows lie.
    neighbours : int, default=5
        How many of a row's nearest rows in its class are drawn from; fewer in a smaller class.
    most : int, optional
        About the most new rows. If more are needed, each stands for several. By default it is a million, or
        fewer in a wide table.

    Returns
    -------
    Sample
        It uses every training row once.
    """
    counts = rows.counts()
    quotas = target_sizes(counts, costs, grow=True) - counts
    every_row_once = np.ones(len(rows), np.int64)
    if not quotas.any():
        return Sample(every_row_once)

    most = most or min(_MOST_ROWS, _MOST_CELLS // rows.x.shape[1])
    n_new_rows = quotas
    if quotas.sum() > most:
        n_new_rows = np.ceil(quotas * (most / quotas.sum())).astype(np.int64)

    by_class = [
        _synthesise(rows, label, n_new_rows[label], quotas[label], neighbours, rng)
        for label in np.flatnonzero(quotas).tolist()
    ]
    synthetic = Synthetic(
        x=np.concatenate([new.x for new in by_class]),
        parents=np.concatenate([new.parents for new in by_class]),
        donors=np.concatenate([new.donors for new in by_class]),
        copies=np.concatenate([new.copies for new in by_class]),
    )
    return Sample(every_row_once, synthetic)


def _synthesise(
    rows: Rows, label: int, n_new_rows: int, quota: int, n_neighbours: int, rng: np.random.Generator
) -> Synthetic:
    """Make new rows of one class, which together stand for `quota` rows."""
    members = np.flatnonzero(rows.y == label)
    neighbours = _neighbours_in_class(rows, label, members, n_neighbours)

    # The members take turns at being the parent, and each time one of the parent's neighbours is drawn.
    parent_positions = np.resize(rng.permutation(len(members)), n_new_rows)
    neighbour_ranks = rng.integers(neighbours.shape[1], size=n_new_rows)
    parents = members[parent_positions]
    partners = neighbours[parent_positions, neighbour_ranks]

    # Each number goes its own random share of the way to the partner's, or stays if that is missing.
    x = rows.x[parents]
    steps = np.nan_to_num(rows.x[partners] - x, copy=False)
    steps *= rng.random(x.shape)
    x += steps

    nominal_columns = np.flatnonzero(rows.levels)
    times_drawn = np.zeros(neighbours.shape)
    np.add.at(times_drawn, (parent_positions, neighbour_ranks), 1)
    donors = _commonest_holders(rows.x[:, nominal_columns], members, neighbours, times_drawn)[parent_positions]
    x[:, nominal_columns] = rows.x[donors, nominal_columns]

    return Synthetic(x, parents, donors, copies=np.full(n_new_rows, quota / n_new_rows))


def _neighbours_in_class(rows: Rows, label: int, members: Array, n_neighbours: int) -> Array:
    """The nearest other members of each member. A class's only row is its own neighbour, and so is duplicated."""
    if len(members) == 1:
        return members[:, None]
    count = min(n_neighbours, len(members) - 1)
    return rows.remember(("neighbours", label, count), lambda: Space.of(rows).neighbours(members, count))


def _commonest_holders(categories: Array, members: Array, neighbours: Array, times_drawn: Array) -> Array:
    """For each member and nominal column, a row that holds the commonest category among it and its drawn neighbours.

    The member votes once and wins ties. A neighbour votes once for each time that it was drawn.
    """
    voters = np.column_stack([members, neighbours])
    n_votes = np.column_stack([np.ones(len(members)), times_drawn])
    choices = categories[voters]  # [member, voter, column]

    support = np.zeros(choices.shape)
    for voter in range(voters.shape[1]):
        chose_the_same = choices == choices[:, [voter]]
        support += chose_the_same * n_votes[:, [voter], None]
    return np.take_along_axis(voters, np.argmax(support, axis=1), axis=1)
