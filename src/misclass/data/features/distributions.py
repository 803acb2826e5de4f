"""How each column's values were spread in training, in a few bins, so that later rows can be set against that."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse

from misclass._utils.arrays import Array
from misclass._utils.jit import kernel
from misclass._utils.names import NOT_FOUND, find_columns, positions
from misclass._utils.storable import storable
from misclass.data.features.encoder import Encoder
from misclass.data.features.typical import evenly_by_weight
from misclass.data.rows import Rows
from misclass.io.frames import as_numbers

# Bins from 0 are ranges of numbers or categories, and two more follow.
MOST_CATEGORIES = 20  # with a bin each; more share the bins by a hash of their names
UNSEEN = MOST_CATEGORIES
MISSING = UNSEEN + 1
N_BINS = MISSING + 1
_N_EDGES = 9
_LEAST_BIN_ROWS = 10  # among the values beside a dominant one
_MOST_SORTED = 500
_NEGLIGIBLE_SHARE = 0.01


@storable("histograms")
@dataclass
class Histograms:
    """How some rows fall into each column's bins, and how much evidence they are.

    Attributes
    ----------
    shares : ndarray of shape (n_columns, N_BINS)
        Of the rows' weight.
    size : float
        The number of rows; with weights, Kish's effective number.
    design_effects : ndarray of shape (n_columns,)
        At most how many times more a column's shares vary than those of `size` independent rows.
    n_groups : int or None
        The number of groups, if the rows came in any.
    """

    shares: Array
    size: float
    design_effects: Array
    n_groups: int | None

    @classmethod
    def of(cls, bins: Array, weight: Array, groups: Array | None) -> Self:
        """Count rows, whose `bins` have the shape (n_columns, n_rows)."""
        weight = weight / weight.sum()
        size = float(1 / (weight**2).sum())
        shares = _weight_in_bins(bins, weight)

        units = np.arange(len(weight)) if groups is None else pd.factorize(groups)[0]
        design_effects = np.ones(len(bins))
        if groups is not None or np.ptp(weight) > 0:
            design_effects = np.array([size * _largest_variance(of_column, weight, units) for of_column in bins])
        n_groups = None if groups is None else int(units.max()) + 1
        return cls(shares.astype(np.float32), size, np.maximum(design_effects, 1).astype(np.float32), n_groups)


@kernel
def _weight_in_bins(bins: Array, weight: Array) -> Array:
    """For each column, `np.bincount(its bins, weight, N_BINS)`. Looping over rows first lets the additions overlap."""
    sums = np.zeros((len(bins), N_BINS))
    for row, row_weight in enumerate(weight):
        for column in range(len(bins)):
            sums[column, np.uint8(bins[column, row])] += row_weight
    return sums


def _largest_variance(bins: Array, weight: Array, units: Array) -> float:
    """Give the variance of the shares from unit to unit, over that of one row, in the direction where it is largest.

    This is the largest of Rao and Scott's generalised design effects, divided by the number of rows.
    """
    shares = np.bincount(bins, weight)
    unit_weight = np.bincount(units, weight)
    n_units = len(unit_weight)

    # The products of each unit's deviation, `by_unit - unit_weight * shares`, which is too large to be held.
    by_unit = sparse.csr_array((weight, (units, bins)))
    mixed = np.outer(by_unit.T @ unit_weight, shares)
    covariance = (by_unit.T @ by_unit).toarray() - mixed - mixed.T + (unit_weight**2).sum() * np.outer(shares, shares)

    spread = np.sqrt(np.where(shares > 0, shares, 1))
    return np.linalg.eigvalsh(covariance / np.outer(spread, spread))[-1] * n_units / max(n_units - 1, 1)


@storable("distributions")
@dataclass
class Distributions:
    """The training rows' histograms: of each column that is learned from, and then of those that only the costs use.

    Attributes
    ----------
    cost_columns : list of str
        The columns that only the costs use.
    edges : ndarray of shape (n_columns, 9)
        The upper ends of the bins of numbers and dates, which lie at the deciles of a column's first feature. If it
        is empty, no column's distribution is known.
    training : Histograms
        At the classes' true shares.
    """

    cost_columns: list[str]
    edges: Array
    training: Histograms

    @classmethod
    def learn(cls, encoder: Encoder, rows: Rows, weight: Array, frame: pd.DataFrame, cost_columns: list[str]) -> Self:
        """Sum up the training rows, which are given both encoded and as an aligned frame, under these weights."""
        values = _values(encoder, rows.x, frame, cost_columns)
        edges = _find_edges(values, np.sort(values.take(evenly_by_weight(weight), axis=1)))
        bins = _bins(encoder, values, edges)
        uncertainty = np.ones(len(bins), np.float32)
        for column_index in np.flatnonzero([column.features[0].levels for column in encoder.used]):
            # A column of very many categories knows only those that it saw twice.
            least_rows = 2 if UNSEEN in bins[column_index] else 1
            is_unseen = _unseen_if_left_out(values[column_index], rows.groups, least_rows)
            if np.average(is_unseen, weights=weight) > _NEGLIGIBLE_SHARE:
                bins[column_index, is_unseen] = UNSEEN
                uncertainty[column_index] = least_rows + 1  # one row more or less moves that many between bins

        histograms = Histograms.of(bins, weight, rows.groups)
        histograms.design_effects *= uncertainty
        return cls(cost_columns, edges, histograms)

    @property
    def n_columns(self) -> int:
        """How many columns' distributions are known."""
        return len(self.edges)

    def bins(self, encoder: Encoder, x: Array, frame: pd.DataFrame) -> Array:
        """Give the bins of new rows, as (n_columns, n_rows). A frame without the `cost_columns` gives fewer columns."""
        has_cost_columns = NOT_FOUND not in positions(self.cost_columns, frame.columns)
        return _bins(encoder, _values(encoder, x, frame, self.cost_columns if has_cost_columns else []), self.edges)


def _values(encoder: Encoder, x: Array, frame: pd.DataFrame, cost_columns: Sequence[str]) -> Array:
    first_features = np.ascontiguousarray(encoder.first_features(x).T)
    indices = find_columns(cost_columns, frame.columns, "by the cost formulas") if cost_columns else []
    if not indices:
        return first_features
    return np.vstack([first_features, *(as_numbers(frame.iloc[:, index]) for index in indices)])


@kernel
def _find_edges(columns: Array, sorted_samples: Array) -> Array:
    """Cut each column at its deciles. A value that spans two of them gets a bin of its own, apart from rarer values.

    A value that spans more leaves edges to spare. They divide the other values, as of a column that is mostly 0.
    """
    edges = np.zeros((len(columns), _N_EDGES))
    for column, with_gaps in enumerate(sorted_samples):
        sample = with_gaps[~np.isnan(with_gaps)]
        if not len(sample):
            continue
        deciles = sample[np.arange(1, _N_EDGES + 1) * len(sample) // 10]
        spare = []
        for edge, value in enumerate(deciles):
            is_first = edge == 0 or value != deciles[edge - 1]
            is_last = edge == _N_EDGES - 1 or value != deciles[edge + 1]
            if is_first and is_last:
                edges[column, edge] = _edge_above(value, sample)
            else:
                edges[column, edge] = value if is_last else np.nextafter(value, -np.inf)
            if not (is_first or is_last):
                spare.append(edge)

        if spare:
            values = columns[column]
            others = values[(values != deciles[spare[0]]) & ~np.isnan(values)]
            others = np.sort(others[:: 1 + len(others) // _MOST_SORTED])
            n_bins = min(len(spare) + 1, len(others) // _LEAST_BIN_ROWS)
            for number in range(1, n_bins):
                edges[column, spare[number - 1]] = _edge_above(others[number * len(others) // n_bins], others)
            edges[column] = np.sort(edges[column])
    return edges


@kernel
def _edge_above(value: float, sorted_values: Array) -> float:
    """Go halfway to the next larger value, so that an edge is no row's own value."""
    next_index = int(np.searchsorted(sorted_values, value, "right"))
    return value / 2 + sorted_values[min(next_index, len(sorted_values) - 1)] / 2


def _bins(encoder: Encoder, values: Array, edges: Array) -> Array:
    bins = _bins_of_numbers(values, edges)
    for column_index, column in enumerate(encoder.used):
        if column.features[0].levels:
            codes = values[column_index]
            is_filled = ~np.isnan(codes)
            bins[column_index, is_filled] = _bins_by_code(column.known_values)[codes[is_filled].astype(int)]
    return bins


@kernel
def _bins_of_numbers(columns: Array, edges: Array) -> Array:
    """Count the edges below each value, or give `MISSING`."""
    bins = np.empty(columns.shape, np.int8)
    for column in range(len(columns)):
        for row in range(columns.shape[1]):
            value = columns[column, row]
            n_below = 0.0  # a float, so that several rows are counted at once
            for edge in range(_N_EDGES):
                n_below += 1.0 if value > edges[column, edge] else 0.0
            bins[column, row] = np.int32(MISSING if np.isnan(value) else n_below)
    return bins


def _bins_by_code(categories: list[str]) -> Array:
    """Give each category its bin. Many are hashed, since the commonest of many would be common partly by chance."""
    if len(categories) <= MOST_CATEGORIES:
        return np.array([*range(len(categories)), UNSEEN])
    return np.array([*(zlib.crc32(name.encode(errors="replace")) % MOST_CATEGORIES for name in categories), UNSEEN])


def _unseen_if_left_out(codes: Array, groups: Array | None, least_rows: int) -> Array:
    """Say which rows would have an unseen category had they, or their groups, been left out of training.

    That is Good and Turing's estimate of how many new rows will have one when nothing has changed.
    """
    numbers = np.nan_to_num(codes, nan=-1).astype(int) + 1
    n_left_out = np.ones(len(codes), int)
    if groups is not None:
        _, cells, sizes = np.unique(groups * (numbers.max() + 1) + numbers, return_inverse=True, return_counts=True)
        n_left_out = sizes[cells]
    return (np.bincount(numbers)[numbers] - n_left_out < least_rows) & ~np.isnan(codes)
