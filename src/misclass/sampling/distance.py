"""The first paper's distance, as Euclidean distance between points, and neighbours under it."""

from dataclasses import dataclass

import numpy as np

from misclass.arrays import Array, distinct_rows, normalised
from misclass.features.rows import Rows

_BLOCK_CELLS = 100_000
_EXACT_PAIRS = 2_000_000_000  # a larger search is approximate, so that its time grows only with the rows
_CELL_POINTS = 8_000


@dataclass
class Space:
    """The training rows as points. Equal rows share one point, so a search visits it once."""

    points: Array
    place: Array  # each row's point

    @classmethod
    def of(cls, rows: Rows) -> "Space":
        """The space of these rows, computed once."""

        def build() -> Space:
            first, place = rows.remember("distinct x", lambda: distinct_rows(rows.x))
            return cls(embed(rows, first), place)

        return rows.remember("space", build)

    def nearest(self, queries: Array, among: Array) -> Array:
        """For each query row the nearest of the rows `among`, which should not include it."""
        asked, back = np.unique(self.place[queries], return_inverse=True)
        known, first = np.unique(self.place[among], return_index=True)
        found = np.minimum(np.searchsorted(known, asked), len(known) - 1)
        search = known[found] != asked
        found[search] = _closest(self.points[asked[search]], self.points[known], 1)[:, 0]
        return among[first[found]][back]

    def neighbours(self, members: Array, count: int, queries: Array | None = None) -> Array:
        """For each member (or those at the places `queries`) its `count` nearest other members."""
        known, back, sizes = np.unique(self.place[members], return_inverse=True, return_counts=True)
        queries = np.arange(len(members)) if queries is None else queries
        asked, again = np.unique(back[queries], return_inverse=True)
        close = _closest(self.points[known[asked]], self.points[known], min(count + 1, len(known)))
        # Unfold the closest points into their rows, and take the first count + 1 of those.
        ends, ranks = np.cumsum(sizes[close], axis=1), np.arange(count + 1)
        which = (ends[:, None, :] <= ranks[None, :, None]).sum(axis=2)
        point = np.take_along_axis(close, which, axis=1)
        within = np.cumsum(sizes)[point] - (np.take_along_axis(ends, which, axis=1) - ranks)
        found = np.argsort(back, kind="stable")[within][again]
        others_first = np.argsort(found == queries[:, None], axis=1, kind="stable")
        return members[np.take_along_axis(found, others_first[:, :count], axis=1)]


def embed(rows: Rows, chosen: Array) -> Array:
    """Numbers scaled to [0, 1], and each category as its vector of class frequencies.

    The squared distance between two such vectors is their VDM. Missing values take the mean or the
    commonest category.
    """
    parts = [np.zeros((len(chosen), 1))]
    for column, levels in zip(rows.x.T, rows.levels, strict=True):
        known = column[~np.isnan(column)]
        if not len(known) or known.min() == known.max():
            continue
        filled = np.where(np.isnan(column), 0 if levels else known.mean(), column)
        if levels:
            codes = filled.astype(np.int64)
            table = np.bincount(codes * rows.n_classes + rows.y, minlength=levels * rows.n_classes)
            # With few categories they span fewer dimensions than there are classes: rotate into those.
            vectors = normalised(table.reshape(levels, rows.n_classes))[: codes.max() + 1]
            turned = np.linalg.qr((vectors - vectors[0])[1:].T).R.T
            parts.append(np.vstack([np.zeros(turned.shape[1]), turned])[codes[chosen]])
        else:
            parts.append((filled[chosen, None] - known.min()) / np.ptp(known))
    return np.hstack(parts)


def _closest(queries: Array, points: Array, count: int) -> Array:
    """The places of each query's `count` nearest points, nearest first."""
    large = len(queries) * len(points) > _EXACT_PAIRS
    return _in_cells(queries, points, count) if large else _exhaustive(queries, points, count)


def _in_cells(queries: Array, points: Array, count: int) -> Array:
    """Halve the points along their main axis until they are few, and search only a query's own cell."""
    if len(points) <= max(_CELL_POINTS, 2 * count):
        return _exhaustive(queries, points, count)
    axis = np.linalg.eigh(np.cov(points[:: len(points) // _CELL_POINTS].T))[1][:, -1]
    heights, found = points @ axis, np.empty((len(queries), count), np.int64)
    halves = np.array_split(np.argsort(heights), 2)
    upper = queries @ axis > (heights[halves[0][-1]] + heights[halves[1][0]]) / 2
    for half, own in zip(halves, (~upper, upper), strict=True):
        found[own] = half[_in_cells(queries[own], points[half], count)]
    return found


def _exhaustive(queries: Array, points: Array, count: int) -> Array:
    from misclass.sampling.search import keep_least

    lengths, doubled = np.einsum("ij,ij->i", points, points), -2 * points.T
    best = np.full((len(queries), count), np.inf)
    found = np.zeros((len(queries), count), np.int64)
    width = min(len(points), 512)
    height = _BLOCK_CELLS // width
    for top in range(0, len(queries), height):
        block = slice(top, top + height)
        for left in range(0, len(points), width):
            products = queries[block] @ doubled[:, left : left + width]
            keep_least(products, lengths[left : left + width], left, best[block], found[block])
    return found
