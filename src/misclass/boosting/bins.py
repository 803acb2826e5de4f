"""Columns as bytes: up to 255 bins of values, and one for missing values."""

from dataclasses import dataclass

import numpy as np
from numpy import uint64

from misclass.arrays import Array
from misclass.compiling import kernel
from misclass.features.rows import Rows
from misclass.storable import storable

N_BINS = 256
MISSING = 255  # the bin of missing values
_MOST_VALUE_BINS = 255

_SAMPLE_ROWS = 200_000  # the most rows from which the edges are taken
_BLOCK_ROWS = 1024  # their bins stay in the cache while all columns are filled in
_SEARCH_STEPS = 8  # of a binary search among 256 bins


@storable("bins")
@dataclass
class Bins:
    """The edges of each column's bins.

    A value's bin is the number of its column's edges that lie below it. A category's bin is its code; rare ones
    share the last bin.

    Attributes
    ----------
    edges : ndarray
        The rising edges of all columns, end to end.
    ends : ndarray of shape (n_features,)
        Where each column's edges end.
    """

    edges: Array
    ends: Array

    @classmethod
    def learn(cls, rows: Rows) -> "Bins":
        """Make a bin for each distinct value where that fits, and else bins of about equal counts."""
        sample = rows.x[:: 1 + len(rows) // _SAMPLE_ROWS]
        sorted_columns = np.sort(np.ascontiguousarray(sample.T), axis=1)
        return cls(*_find_edges(sorted_columns, rows.levels))

    def sizes(self) -> Array:
        """Count the bins of values in each column."""
        return np.diff(self.ends, prepend=0) + 1

    def of(self, x: Array) -> Array:
        """Give the bin of each value of `x`, in an array of bytes of the same shape."""
        return _find_bins(np.ascontiguousarray(x.T), self.edges, self.ends)


@kernel
def _find_edges(sorted_columns: Array, levels: Array) -> tuple[Array, Array]:
    """The `edges` and `ends` of `Bins`."""
    edges = np.empty(len(levels) * _MOST_VALUE_BINS)
    ends = np.empty(len(levels), np.int64)

    end = 0
    for column, values in enumerate(sorted_columns):
        if levels[column]:
            for code in range(min(levels[column], _MOST_VALUE_BINS) - 1):
                edges[end] = code + 0.5
                end += 1
        else:
            end += _write_numeric_edges(values, edges[end:])
        ends[column] = end
    return edges[:end].copy(), ends


@kernel(inline="always")
def _write_numeric_edges(values: Array, edges: Array) -> int:
    """Write the edges for sorted values, whose NaN come last, and return their number."""
    n_known = len(values) - np.isnan(values).sum()
    gaps_left = (values[1:] > values[:-1]).sum()
    n_edges = 0
    bin_start = 0

    for i in range(1, n_known):
        below = values[i - 1]
        above = values[i]
        if above == below:
            continue

        bins_left = _MOST_VALUE_BINS - n_edges
        room_for_every_value = gaps_left < bins_left
        bin_has_its_share = (i - bin_start) * bins_left >= n_known - bin_start
        if bins_left > 1 and (room_for_every_value or bin_has_its_share):
            middle = below / 2 + above / 2  # halved first, since the sum may overflow
            edges[n_edges] = middle if middle < above else below  # two adjacent floats have no middle
            n_edges += 1
            bin_start = i
        gaps_left -= 1
    return n_edges


@kernel
def _find_bins(columns: Array, edges: Array, ends: Array) -> Array:
    """For each column, `np.searchsorted(its edges, its values)`, with `MISSING` for NaN."""
    n_columns, n_rows = columns.shape
    bins = np.empty((n_rows, n_columns), np.uint8)
    padded_edges = np.empty(N_BINS)
    n_below = np.empty(_BLOCK_ROWS, uint64)

    for first_row in range(0, n_rows, _BLOCK_ROWS):
        for column in range(n_columns):
            start = ends[column - 1] if column > 0 else 0
            padded_edges[:] = np.inf
            for i in range(ends[column] - start):
                padded_edges[i] = edges[start + i]

            # A binary search without branches. All rows take a step at once, so that none waits for its last one.
            values = columns[column, first_row : first_row + _BLOCK_ROWS]
            n_below[: len(values)] = 0
            for halvings in range(1, _SEARCH_STEPS + 1):
                step = uint64(N_BINS >> halvings)
                if step <= uint64(ends[column] - start):
                    for row in range(len(values)):
                        n_below[row] += step * uint64(values[row] > padded_edges[n_below[row] + step - uint64(1)])
            for row in range(len(values)):
                bins[first_row + row, column] = MISSING if np.isnan(values[row]) else n_below[row]
    return bins
