"""How each column's values were spread in training, in a few bins, so that later rows can be set against that."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse

from misclass.arrays import Array
from misclass.features.encoder import Encoder
from misclass.features.rows import Rows
from misclass.features.typical import evenly_by_weight
from misclass.names import NOT_FOUND, find_columns, positions
from misclass.reading.frames import as_numbers
from misclass.storable import storable

# Bins from 0 are ranges of numbers or categories, and two more follow.
MOST_CATEGORIES = 20  # with a bin each; more share the bins by a hash of their names
UNSEEN = MOST_CATEGORIES
MISSING = UNSEEN + 1
N_BINS = MISSING + 1
_DECILES = np.arange(1, 10) / 10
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
        shares = np.array([np.bincount(of_column, weight, N_BINS) for of_column in bins])

        units = np.arange(len(weight)) if groups is None else pd.factorize(groups)[0]
        design_effects = np.ones(len(bins))
        if groups is not None or np.ptp(weight) > 0:
            design_effects = np.array([size * _largest_variance(of_column, weight, units) for of_column in bins])
        n_groups = None if groups is None else int(units.max()) + 1
        return cls(shares.astype(np.float32), size, np.maximum(design_effects, 1).astype(np.float32), n_groups)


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
        The upper ends of the bins of numbers and dates, which are the deciles of a column's first feature.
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
        edges = _edges(values[:, evenly_by_weight(weight)])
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

    def bins(self, encoder: Encoder, x: Array, frame: pd.DataFrame) -> Array:
        """Give the bins of new rows, as (n_columns, n_rows). A frame without the `cost_columns` gives fewer columns."""
        has_cost_columns = NOT_FOUND not in positions(self.cost_columns, frame.columns)
        return _bins(encoder, _values(encoder, x, frame, self.cost_columns if has_cost_columns else []), self.edges)


def _values(encoder: Encoder, x: Array, frame: pd.DataFrame, cost_columns: Sequence[str]) -> Array:
    first_features = x.T[[block.start for block in encoder.blocks]]
    indices = find_columns(cost_columns, frame.columns, "by the cost formulas") if cost_columns else []
    if not indices:
        return first_features
    return np.vstack([first_features, *(as_numbers(frame.iloc[:, index]) for index in indices)])


def _edges(sample: Array) -> Array:
    """Find each column's deciles. A value that is two of them gets a bin to itself, so that a rare other one shows."""
    n_filled = (~np.isnan(sample)).sum(axis=1, keepdims=True)
    deciles = np.nan_to_num(np.take_along_axis(np.sort(sample), (_DECILES * n_filled).astype(int), axis=1))
    is_repeated = np.diff(deciles, append=np.inf) == 0
    return np.where(is_repeated, np.nextafter(deciles, -np.inf), deciles)


def _bins(encoder: Encoder, values: Array, edges: Array) -> Array:
    bins = np.zeros(values.shape, np.int8)
    for edge in edges[: len(values)].T:
        bins += (values > edge[:, None]).view(np.int8)
    for column_index, column in enumerate(encoder.used):
        if column.features[0].levels:
            bins[column_index] = _bins_by_code(column.known_values)[np.nan_to_num(values[column_index]).astype(int)]
    bins[np.isnan(values)] = MISSING
    return bins


def _bins_by_code(categories: list[str]) -> Array:
    """Give each category its bin. Keeping the commonest of many would keep those that were common by luck."""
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
