"""Columns as bytes: up to 255 bins of values, and one for missing values."""

from dataclasses import dataclass

import numpy as np
from numpy import uint64

from misclass._utils.arrays import Array
from misclass._utils.jit import kernel
from misclass._utils.storable import storable
from misclass.data.rows import Rows

N_BINS = 256
MISSING = 255  # the bin of missing values
_MOST_VALUE_BINS = 255

_SAMPLE_ROWS = 200_000  # the most rows from which the edges are taken
_BLOCK_ROWS = 1024  # their searches stay in the cache
_SEARCH_STEPS = 8  # of a binary search among 256 bins

_MANY = -1
_HASH_BITS = 12
_HASH_FACTOR = 0x9E3779B97F4A7C15  # 2 ** 64 over the golden ratio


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
        sample = np.ascontiguousarray(rows.x[:: 1 + len(rows) // _SAMPLE_ROWS].T)
        few_values, n_values = _list_distinct_values(sample)
        sorted_columns = sample[(n_values == _MANY) & (rows.levels == 0)]
        sorted_columns.sort()
        few_values.sort()
        return cls(*_find_edges(few_values, n_values, sorted_columns, rows.levels))

    def sizes(self) -> Array:
        """Count the bins of values in each column."""
        return np.diff(self.ends, prepend=0) + 1

    def of(self, x: Array) -> Array:
        """Give the bin of each value of `x`, as bytes of shape (n_features, n_rows)."""
        return _find_bins(np.ascontiguousarray(x.T), self.edges, self.ends)


@kernel
def _list_distinct_values(columns: Array) -> tuple[Array, Array]:
    """List and count each column's distinct values by hashing. The count is `_MANY` if there are more than bins."""
    few_values = np.full((len(columns), _MOST_VALUE_BINS), np.nan)
    n_values = np.zeros(len(columns), np.int64)
    slots = np.empty(1 << _HASH_BITS)
    for column, values in enumerate(columns):
        slots[:] = np.nan
        for value in values:
            if np.isnan(value):
                continue
            slot = np.float64(value).view(uint64) * uint64(_HASH_FACTOR) >> uint64(64 - _HASH_BITS)
            while slots[slot] != value and not np.isnan(slots[slot]):
                slot = (slot + uint64(1)) % uint64(1 << _HASH_BITS)
            if slots[slot] == value:
                continue
            if n_values[column] == _MOST_VALUE_BINS:
                n_values[column] = _MANY
                break
            slots[slot] = few_values[column, n_values[column]] = value
            n_values[column] += 1
    return few_values, n_values


@kernel
def _find_edges(few_values: Array, n_values: Array, sorted_columns: Array, levels: Array) -> tuple[Array, Array]:
    """The `edges` and `ends` of `Bins`, from sorted values. `sorted_columns` are those of numbers that have `_MANY`."""
    edges = np.empty(len(levels) * _MOST_VALUE_BINS)
    ends = np.empty(len(levels), np.int64)

    end = n_sorted_used = 0
    for column in range(len(levels)):
        if levels[column]:
            for code in range(min(levels[column], _MOST_VALUE_BINS) - 1):
                edges[end] = code + 0.5
                end += 1
        elif n_values[column] == _MANY:
            end += _write_numeric_edges(sorted_columns[n_sorted_used], edges[end:])
            n_sorted_used += 1
        else:
            end += _write_numeric_edges(few_values[column], edges[end:])
        ends[column] = end
    return edges[:end].copy(), ends


@kernel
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
    bins = np.empty(columns.shape, np.uint8)
    padded_edges = np.empty(N_BINS)
    n_below = np.empty(_BLOCK_ROWS, uint64)

    for column in range(n_columns):
        start = ends[column - 1] if column > 0 else 0
        padded_edges[:] = np.inf
        for i in range(ends[column] - start):
            padded_edges[i] = edges[start + i]

        for first_row in range(0, n_rows, _BLOCK_ROWS):
            values = columns[column, first_row : first_row + _BLOCK_ROWS]
            block = bins[column, first_row : first_row + _BLOCK_ROWS]

            # A binary search without branches. All rows take each step together, so that their loads overlap.
            n_below[: len(values)] = 0
            for halvings in range(1, _SEARCH_STEPS + 1):
                step = uint64(N_BINS >> halvings)
                if step <= uint64(ends[column] - start):
                    for row in range(len(values)):
                        n_below[row] += step * uint64(values[row] > padded_edges[n_below[row] + step - uint64(1)])
            for row in range(len(values)):
                block[row] = MISSING if np.isnan(values[row]) else n_below[row]
    return bins
