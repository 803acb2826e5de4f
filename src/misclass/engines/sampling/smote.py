"""SMOTE: new rows between a row and its neighbours in its class."""

import numpy as np

from misclass._utils.arrays import Array
from misclass._utils.jit import kernel
from misclass.data.rows import Rows
from misclass.engines.sampling.distance import Space
from misclass.engines.sampling.sample import Sample, Synthetic, compute_target_sizes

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
    quotas = compute_target_sizes(counts, costs, grow=True) - counts
    every_row_once = np.ones(len(rows), np.int64)
    if not quotas.any():
        return Sample(every_row_once)

    most = most or min(_MOST_ROWS, _MOST_CELLS // rows.x.shape[1])
    n_new_rows = quotas
    if quotas.sum() > most:
        n_new_rows = np.ceil(quotas * (most / quotas.sum())).astype(np.int64)

    new_x = np.empty((n_new_rows.sum(), rows.x.shape[1]))
    new_x_of_class = np.split(new_x, np.cumsum(n_new_rows)[:-1])
    by_class = [
        _synthesise(rows, label, new_x_of_class[label], quotas[label], neighbours, rng)
        for label in np.flatnonzero(quotas).tolist()
    ]
    synthetic = Synthetic(
        x=new_x,
        parents=np.concatenate([new.parents for new in by_class]),
        donors=np.concatenate([new.donors for new in by_class]),
        copies=np.concatenate([new.copies for new in by_class]),
    )
    return Sample(every_row_once, synthetic)


def _synthesise(
    rows: Rows, label: int, new_x: Array, quota: int, n_neighbours: int, rng: np.random.Generator
) -> Synthetic:
    """Fill `new_x` with new rows of one class, which together stand for `quota` rows."""
    n_new_rows = len(new_x)

    # Until the end, rows are named by their positions among the class's members.
    members = np.flatnonzero(rows.y == label)
    neighbours = np.searchsorted(members, _neighbours_in_class(rows, label, members, n_neighbours))
    x = np.ascontiguousarray(rows.x[members])

    # The members take turns at being the parent, and each time one of the parent's neighbours is drawn.
    parents = np.resize(rng.permutation(len(members)), n_new_rows)
    neighbour_ranks = rng.integers(neighbours.shape[1], size=n_new_rows)
    partners = neighbours[parents, neighbour_ranks]

    # For its categories a parent votes once, and a neighbour once for each time that it was drawn.
    voters = np.column_stack([np.arange(len(members)), neighbours])
    n_votes = np.zeros(voters.shape)
    n_votes[:, 0] = 1
    np.add.at(n_votes, (parents, 1 + neighbour_ranks), 1)
    donors = _choose_donors(x, np.flatnonzero(rows.levels), voters, n_votes)

    _mix(x, rows.levels, parents, partners, donors, shares=rng.random(out=new_x))
    return Synthetic(new_x, members[parents], members[donors][parents], np.full(n_new_rows, quota / n_new_rows))


def _neighbours_in_class(rows: Rows, label: int, members: Array, n_neighbours: int) -> Array:
    """The nearest other members of each member. A class's only row is its own neighbour, and so is duplicated."""
    if len(members) == 1:
        return members[:, None]
    count = min(n_neighbours, len(members) - 1)
    return rows.remember(("neighbours", label, count), lambda: Space.of(rows).neighbours(members, count))


@kernel
def _choose_donors(x: Array, nominal_columns: Array, voters: Array, n_votes: Array) -> Array:
    """For each member and nominal column, the first of the member's voters whose category has the most votes."""
    n_members, n_voters = voters.shape
    holders = np.empty((n_members, len(nominal_columns)), np.int64)
    choices = np.empty(n_voters)
    for member in range(n_members):
        for position, column in enumerate(nominal_columns):
            for voter in range(n_voters):
                choices[voter] = x[voters[member, voter], column]
            most_support = -1.0
            for voter in range(n_voters):
                support = 0.0
                for other in range(n_voters):
                    support += n_votes[member, other] * (choices[other] == choices[voter])
                if support > most_support:
                    most_support = support
                    holders[member, position] = voters[member, voter]
    return holders


@kernel
def _mix(x: Array, levels: Array, parents: Array, partners: Array, donors: Array, shares: Array) -> None:
    """Make the new rows, in the place of `shares[new row, column]`.

    A category is that of the parent's donor. A number goes its share of the way from the parent's to the partner's,
    or stays if that is missing.
    """
    new_x = shares
    for row, parent in enumerate(parents):
        position = 0
        for column, n_categories in enumerate(levels):
            if n_categories:
                new_x[row, column] = x[donors[parent, position], column]
                position += 1
            else:
                way = np.nan_to_num(x[partners[row], column] - x[parent, column])
                new_x[row, column] = x[parent, column] + way * shares[row, column]
