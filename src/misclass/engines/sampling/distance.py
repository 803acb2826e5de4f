"""Zhou & Liu's distance, as Euclidean distance between points, and neighbours under it.

The squared distance of two rows is the sum of the squared differences of their numbers, scaled to [0, 1], plus the
value difference metric (VDM) of their categories. The VDM of two categories is the squared Euclidean distance between
their vectors of class frequencies, so a row can be turned into a point.
"""

from dataclasses import dataclass

import numpy as np

from misclass._utils.arrays import Array, distinct_rows, normalise
from misclass.data.rows import Rows
from misclass.engines.sampling.search import find_nearest_points

_COMMONEST_CODE = 0


@dataclass
class Space:
    """The training rows as points. Equal rows share one point, so a search visits it once.

    Attributes
    ----------
    points : ndarray of shape (n_points, n_dimensions)
        The coordinates.
    point_of_row : ndarray of shape (n_rows,)
        The number of each row's point.
    """

    points: Array
    point_of_row: Array

    @classmethod
    def of(cls, rows: Rows) -> "Space":
        """Give the space of these rows, which is computed once."""

        def build() -> Space:
            first_rows, point_of_row = rows.remember("distinct x", lambda: distinct_rows(rows.x))
            return cls(_embed(rows, first_rows), point_of_row)

        return rows.remember("space", build)

    def nearest(self, queries: Array, candidates: Array) -> Array:
        """Give for each of the rows `queries` the nearest of the rows `candidates`, which should not include it."""
        query_points, point_of_query = np.unique(self.point_of_row[queries], return_inverse=True)
        candidate_points, first_candidate_at = np.unique(self.point_of_row[candidates], return_index=True)

        # A query point that a candidate shares is its own nearest point. Only the others need a search.
        nearest = np.minimum(np.searchsorted(candidate_points, query_points), len(candidate_points) - 1)
        unshared = candidate_points[nearest] != query_points
        nearest[unshared] = find_nearest_points(self.points[query_points[unshared]], self.points[candidate_points], 1)[
            :, 0
        ]

        return candidates[first_candidate_at[nearest]][point_of_query]

    def neighbours(self, members: Array, count: int, queries: Array | None = None) -> Array:
        """Find the nearest other rows within a set of rows.

        Parameters
        ----------
        members : ndarray
            The numbers of the rows in the set.
        count : int
            The number of neighbours, which must be less than that of the members.
        queries : ndarray, optional
            The positions in `members` of the rows whose neighbours are wanted; by default all.

        Returns
        -------
        ndarray of shape (n_queries, count)
            Row numbers, nearest first.
        """
        if queries is None:
            queries = np.arange(len(members))
        point_numbers, point_of_member = np.unique(self.point_of_row[members], return_inverse=True)
        points = self.points[point_numbers]
        query_points, point_of_query = np.unique(point_of_member[queries], return_inverse=True)

        # One more is needed, since a query finds itself.
        close_points = find_nearest_points(points[query_points], points, min(count + 1, len(points)))
        close_members = _first_members_at(close_points, point_of_member, count + 1)[point_of_query]

        others_first = np.argsort(close_members == queries[:, None], axis=1, kind="stable")
        return members[np.take_along_axis(close_members, others_first[:, :count], axis=1)]


def _first_members_at(point_lists: Array, point_of_member: Array, count: int) -> Array:
    """Replace each point in each list by all the members at that point, and keep the list's first `count`."""
    members_by_point = np.argsort(point_of_member, kind="stable")
    n_members_at = np.bincount(point_of_member)
    end_of_point = np.cumsum(n_members_at)  # in `members_by_point`

    # Each rank in a list of members falls on one entry of the list of points.
    ranks = np.arange(count)
    end_of_entry = np.cumsum(n_members_at[point_lists], axis=1)  # in the list of members
    entry_of_rank = (end_of_entry[:, None, :] <= ranks[None, :, None]).sum(axis=2)

    point_of_rank = np.take_along_axis(point_lists, entry_of_rank, axis=1)
    steps_before_end = np.take_along_axis(end_of_entry, entry_of_rank, axis=1) - ranks
    return members_by_point[end_of_point[point_of_rank] - steps_before_end]


def _embed(rows: Rows, chosen: Array) -> Array:
    """The points of the chosen rows. A missing value takes the mean or the commonest category."""
    coordinates = [np.zeros((len(chosen), 1))]  # one dimension is left even if all columns are constant
    for column, n_categories in zip(rows.x.T, rows.levels, strict=True):
        missing = np.isnan(column)
        known = column[~missing]
        if len(known) == 0 or known.min() == known.max():
            continue

        if n_categories:
            codes = np.where(missing, _COMMONEST_CODE, column).astype(np.int64)
            coordinates.append(_category_points(codes, rows)[codes[chosen]])
        else:
            numbers = np.where(missing, known.mean(), column)
            coordinates.append((numbers[chosen, None] - known.min()) / np.ptp(known))
    return np.hstack(coordinates)


def _category_points(codes: Array, rows: Rows) -> Array:
    """A point for each code up to the largest, such that the squared distance of two points is their VDM."""
    n_codes = codes.max() + 1
    counts = np.bincount(codes * rows.n_classes + rows.y, minlength=n_codes * rows.n_classes)
    frequencies = normalise(counts.reshape(n_codes, rows.n_classes))

    # Few categories span fewer dimensions than there are classes. Moving the first to the origin and rotating the
    # others into those dimensions keeps all distances, and makes the search faster.
    from_first = frequencies[1:] - frequencies[0]
    rotated = np.linalg.qr(from_first.T).R.T
    origin = np.zeros(rotated.shape[1])
    return np.vstack([origin, rotated])
