"""Answering for a row with a gap in a column whose gaps the model learned nothing about.

Left to themselves, boosted trees read such a gap as 0, and the other learners as the mean or as an unseen category.
So the model is asked about copies of the row with values that the column could have, and its outputs are averaged.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from scipy.special import chdtrc, rel_entr

from misclass._utils.arrays import Array
from misclass._utils.seeds import generator
from misclass._utils.storable import storable
from misclass.data.features.privacy import round_rare
from misclass.data.features.typical import evenly_by_weight
from misclass.data.rows import Rows

# A column is cut into bins of so many 128ths of the rows. The outer ones are narrow, since rare classes lie there.
_LOWER_BINS = [1, 2, 3, 5, 7, 8, 9, 9, 10, 10]
_BIN_SIZES = np.array(_LOWER_BINS + _LOWER_BINS[::-1])
_BIN_MIDDLES = (np.cumsum(_BIN_SIZES) - _BIN_SIZES / 2) / _BIN_SIZES.sum()
NOT_FILLED = -1
_SAMPLE_ROWS = 1024

_COMMON_SHARE = 0.05  # of the rows; so many gaps are learned from, however small the table
_SIGNIFICANCE = 0.001  # of the test that a few gaps tell the class
_MOST_PAIRED = 300  # numbers; all pairs of them are correlated
_LARGEST_RESIDUAL = 0.7  # of a number's own spread
_BLOCK_CELLS = 1_000_000  # in the copies that the model is asked about at once


class Copies(NamedTuple):
    """Filled copies of some rows, row after row."""

    rows: Array  # their numbers
    x: Array  # of shape (n_rows * n_copies, n_features)
    bins: Array  # of the same shape: the bin that a cell was filled from, or NOT_FILLED
    weights: Array  # of a row's copies; they sum to 1


class _Regression(NamedTuple):
    """A number as a line in another one."""

    feature: int
    predictor: int
    slope: float
    residuals: Array  # one for each bin, with the intercept


@storable("gap filler")
@dataclass
class GapFiller:
    """What each feature could be where it is missing. It holds quantiles, and no rows.

    Attributes
    ----------
    learned_gaps : ndarray of shape (n_features,)
        The share of gaps in training, or 0 if they were too few to learn from. Only those features are filled.
    bin_sizes : ndarray of shape (n_bins,)
        Whole numbers, in proportion to the rows in each bin.
    quantiles : ndarray of shape (n_bins, n_features)
        The middle of each bin, rounded unless it is a common value.
    regressions : list of tuple
        For each number that another one predicts well: both features, the slope, and the quantiles of the residuals.
        They keep an order's date after the customer's first, for example.
    """

    learned_gaps: Array
    bin_sizes: Array
    quantiles: Array
    regressions: list[tuple[int, int, float, Array]]

    @classmethod
    def learn(cls, rows: Rows, enough_gaps: int) -> Self:
        """Sum up the training rows. A feature with `enough_gaps` is left to the model."""
        sample = _sample(rows)
        quantiles = _quantiles(sample)

        filled = np.where(np.isnan(sample), quantiles[len(quantiles) // 2], sample)
        regressions = _fit_regressions(filled, np.flatnonzero(rows.levels == 0), list(rows.monotone))
        rounded = round_rare(quantiles, rows.x[np.unique(evenly_by_weight(rows.weight, _SAMPLE_ROWS))])
        quantiles = np.where(rows.levels == 0, rounded, quantiles)
        return cls(_learned_gaps(rows, enough_gaps), _BIN_SIZES, quantiles, regressions)

    def copies(self, x: Array) -> Iterator[Copies]:
        """Fill the encoded rows that need it, in blocks. A row's copies do not depend on the other rows."""
        is_gap = np.isnan(x)
        if not is_gap.any():
            return
        is_gap &= self.learned_gaps == 0
        n_gaps = is_gap.sum(axis=1)
        for is_concerned, (bins, weights) in [(n_gaps == 1, self._each_bin), (n_gaps > 1, self._latin_hypercube)]:
            concerned = np.flatnonzero(is_concerned)
            block_size = max(1, _BLOCK_CELLS // bins.size)
            for start in range(0, len(concerned), block_size):
                rows = concerned[start : start + block_size]
                filled_bins = np.where(is_gap[rows, None], bins, NOT_FILLED).reshape(-1, x.shape[1])
                yield Copies(rows, self._fill(x[rows].repeat(len(bins), axis=0), filled_bins), filled_bins, weights)

    @cached_property
    def _each_bin(self) -> tuple[Array, Array]:
        """For a row with one gap: each copy's bin as `[copy, feature]`, and the copies' weights."""
        bins: Array = np.indices(self.quantiles.shape)[0]
        return bins, self.bin_sizes / self.bin_sizes.sum()

    @cached_property
    def _latin_hypercube(self) -> tuple[Array, Array]:
        """The same for a row with several gaps. Each feature goes through its bins in an order of its own."""
        in_order, _ = self._each_bin
        bins = generator(0, "gaps").permuted(in_order.repeat(self.bin_sizes, axis=0), axis=0)
        return bins, np.full(len(bins), 1 / len(bins))

    def _fill(self, x: Array, bins: Array) -> Array:
        regressions = {fields[0]: _Regression(*fields) for fields in self.regressions}
        for feature in np.flatnonzero((bins != NOT_FILLED).any(axis=0)).tolist():
            rows = np.flatnonzero(bins[:, feature] != NOT_FILLED)
            values = self.quantiles[bins[rows, feature], feature]
            if line := regressions.get(feature):
                predicted = line.slope * x[rows, line.predictor] + line.residuals[bins[rows, feature]]
                values = np.where(np.isfinite(predicted), predicted, values)  # the predictor may be missing too
            x[rows, feature] = values
        return x


def block_at_each_bin(rows: Rows, features: slice) -> Array:
    """Give values of some features that belong together, at the middle of each bin of the first of them."""
    block = _sample(rows)[:, features]
    return block[np.argsort(block[:, 0])[(_BIN_MIDDLES * len(block)).astype(int)]]


def _sample(rows: Rows) -> Array:
    return rows.x[evenly_by_weight(rows.weight, _SAMPLE_ROWS)]


def _learned_gaps(rows: Rows, enough_gaps: int) -> Array:
    """Give each feature's share of gaps, or 0 if they are few and a G-test finds their classes to be like all."""
    is_gap = np.isnan(rows.x)
    counts = is_gap.sum(axis=0)
    shares = rows.counts() / len(rows)
    for feature in np.flatnonzero((counts > 0) & (counts < min(enough_gaps, _COMMON_SHARE * len(rows)))):
        observed = np.bincount(rows.y[is_gap[:, feature]], minlength=rows.n_classes)
        if chdtrc(rows.n_classes - 1, 2 * rel_entr(observed, counts[feature] * shares).sum()) > _SIGNIFICANCE:
            counts[feature] = 0
    return counts / len(rows)


def _quantiles(sample: Array) -> Array:
    """Give the middle of each bin of each column's known values."""
    places = np.outer(_BIN_MIDDLES, (~np.isnan(sample)).sum(axis=0)).astype(int)
    return np.take_along_axis(np.sort(sample, axis=0), places, axis=0)


@np.errstate(all="ignore")  # constant, empty and huge columns give NaN, and so no regression
def _fit_regressions(sample: Array, numeric: Array, monotone: list[int]) -> list[tuple[int, int, float, Array]]:
    """Regress each number on the one that it correlates with most, and keep the lines that narrow it down.

    A monotone feature predicts no other, through which it could move the answer the wrong way.
    """
    if not 1 < len(numeric) <= _MOST_PAIRED:
        return []
    numbers = sample[:, numeric]
    correlations = np.nan_to_num(np.corrcoef(numbers.T))
    np.fill_diagonal(correlations, 0)
    correlations[:, np.isin(numeric, monotone)] = 0
    best = np.abs(correlations).argmax(axis=1)
    deviations = numbers.std(axis=0)
    slopes = correlations[np.arange(len(best)), best] * deviations / deviations[best]

    residuals = _quantiles(numbers - slopes * numbers[:, best])
    helps = _spread(residuals) < _LARGEST_RESIDUAL * _spread(_quantiles(numbers))
    return [
        (int(numeric[index]), int(numeric[best[index]]), float(slopes[index]), residuals[:, index].copy())
        for index in np.flatnonzero(helps)
    ]


def _spread(quantiles: Array) -> Array:
    """Give the mean distance from the median."""
    return _BIN_SIZES @ np.abs(quantiles - quantiles[len(quantiles) // 2]) / _BIN_SIZES.sum()
