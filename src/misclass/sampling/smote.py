"""SMOTE: new rows between a row and its neighbours in its class."""

import numpy as np

from misclass.arrays import Array
from misclass.features.rows import Rows
from misclass.sampling.distance import Space
from misclass.sampling.sample import Sample, Synthetic, target_sizes

MOST_CELLS = 50_000_000  # of new rows, by default


def smote(rows: Rows, costs: Array, rng: np.random.Generator, neighbours: int = 5, most: int | None = None) -> Sample:
    """Grow each class to its size. Past `most` new rows, each of them stands for several."""
    counts = rows.counts()
    quotas = target_sizes(counts, costs, grow=True) - counts
    most = most or min(1_000_000, MOST_CELLS // rows.x.shape[1])
    made = quotas if quotas.sum() <= most else np.ceil(quotas * (most / quotas.sum())).astype(np.int64)
    parts = [_grow(rows, k, made[k], neighbours, rng) for k in np.flatnonzero(made).tolist()]
    if not parts:
        return Sample(np.ones(len(rows), np.int64))
    x, parents, donors = map(np.concatenate, zip(*parts, strict=True))
    copies = (quotas / np.maximum(made, 1))[rows.y[parents]]
    return Sample(np.ones(len(rows), np.int64), Synthetic(x, parents, donors, copies))


def _grow(rows: Rows, k: int, quota: int, neighbours: int, rng: np.random.Generator) -> tuple[Array, Array, Array]:
    members = np.flatnonzero(rows.y == k)
    count = min(neighbours, len(members) - 1)
    close = members[:, None]
    if count:
        close = rows.remember(("neighbours", k, count), lambda: Space.of(rows).neighbours(members, count))
    source = np.resize(rng.permutation(len(members)), quota)
    pick = rng.integers(close.shape[1], size=quota)
    parents, partners = members[source], close[source, pick]
    x = rows.x[parents]
    step = np.nan_to_num(rows.x[partners] - x, copy=False)  # a missing neighbour leaves the row's own value
    step *= rng.random(x.shape)
    x += step
    nominal = np.flatnonzero(rows.levels)
    drawn = np.zeros(close.shape)
    np.add.at(drawn, (source, pick), 1)
    donors = _commonest(rows.x, nominal, np.column_stack([members, close]), drawn)[source]
    x[:, nominal] = rows.x[donors, nominal]
    return x, parents, donors


def _commonest(x: Array, nominal: Array, family: Array, drawn: Array) -> Array:
    """For each row and nominal column, who holds the commonest value among it and its drawn neighbours.

    A neighbour votes once for each time it was drawn, and the row itself wins ties.
    """
    votes = np.column_stack([np.ones(len(family)), drawn])
    values = x[:, nominal][family]  # row, voter, column
    support = sum((values == values[:, [voter]]) * votes[:, [voter], None] for voter in range(family.shape[1]))
    return np.take_along_axis(family, np.argmax(support, axis=1), axis=1)
