"""Columns as bytes: up to 255 bins of values, and one for missing values."""

from dataclasses import dataclass

import numpy as np
from numba import njit

from misclass.arrays import Array
from misclass.features.rows import Rows
from misclass.storable import storable

MISSING = 255
_SAMPLE = 200_000  # rows from which the edges are taken


@storable("bins")
@dataclass
class Bins:
    """The edges of each column's bins. A category's bin is its code; rare ones share the last bin."""

    edges: Array  # all columns', end to end
    ends: Array

    @classmethod
    def learn(cls, rows: Rows) -> "Bins":
        """A bin for each distinct value where that fits, else bins of about equal counts."""
        ordered = np.sort(np.ascontiguousarray(rows.x[:: 1 + len(rows) // _SAMPLE].T), axis=1)
        return cls(*_edges(ordered, rows.levels))

    def sizes(self) -> Array:
        """The number of bins of values in each column."""
        return np.diff(self.ends, prepend=0) + 1

    def of(self, x: Array) -> Array:
        """Each value's bin."""
        return _place(np.ascontiguousarray(x.T), self.edges, self.ends)


@njit(cache=True, nogil=True)
def _edges(ordered: Array, levels: Array) -> tuple[Array, Array]:
    edges, ends, count = np.empty(len(levels) * MISSING), np.empty(len(levels), np.int64), 0
    for column, values in enumerate(ordered):
        if levels[column]:
            for code in range(min(levels[column], MISSING) - 1):
                edges[count] = code + 0.5
                count += 1
        else:
            known = len(values) - np.isnan(values).sum()
            steps, room, start = (values[1:] > values[:-1]).sum(), MISSING, 0
            for i in range(1, known):
                if values[i] > values[i - 1]:
                    if room > 1 and (steps < room or (i - start) * room >= known - start):
                        middle = values[i - 1] / 2 + values[i] / 2
                        edges[count] = middle if middle < values[i] else values[i - 1]
                        count, room, start = count + 1, room - 1, i
                    steps -= 1
        ends[column] = count
    return edges[:count].copy(), ends


@njit(cache=True, nogil=True)
def _place(columns: Array, edges: Array, ends: Array) -> Array:
    bins, padded = np.empty((columns.shape[1], len(columns)), np.uint8), np.empty(MISSING + 1)
    for top in range(0, len(bins), 4096):
        for column in range(len(columns)):
            own = edges[ends[column - 1] if column else 0 : ends[column]]
            padded[:] = np.inf
            padded[: len(own)] = own
            for row in range(top, min(top + 4096, len(bins))):
                value, place = columns[column, row], np.uint64(0)
                for level in range(8):  # a binary search without branches
                    step = np.uint64(128 >> level)
                    place += step * np.uint64(value > padded[place + step - np.uint64(1)])
                bins[row, column] = place if value == value else MISSING
    return bins
