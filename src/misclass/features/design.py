"""The matrix that networks and linear models read: scaled numbers, one-hot categories, nothing missing."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from misclass.arrays import Array, in_blocks
from misclass.features.rows import Rows
from misclass.storable import storable

MOST_ONE_HOT = 100  # of one feature; rarer categories are all zeros, like unseen ones
_MOST_DEVIATIONS = 1e4  # keeps 32-bit arithmetic finite
_QUANTILE_ROWS = 50_000


@storable("design")
@dataclass
class Design:
    """Scaling and one-hot coding, learned from training rows.

    The plain design is the first paper's: a missing value takes the mean or the commonest category. The robust one
    pulls in long tails with asinh, and marks missing values in columns of their own.

    Attributes
    ----------
    numeric : ndarray of shape (n_numeric,)
        The indices of the features that are numbers.
    tails : ndarray of shape (2, n_numeric)
        The median and the spread of each; the plain design has no rows here.
    scaling : ndarray of shape (2, n_numeric)
        The mean and the deviation of each.
    nominal : ndarray of shape (n_nominal, 3)
        For each feature that is a category: its index, its one-hot columns, and the code of a missing value.
    flagged : ndarray of shape (n_flagged,)
        The indices of the features whose missing values are marked.
    """

    numeric: Array
    tails: Array
    scaling: Array
    nominal: Array
    flagged: Array

    @classmethod
    def of(cls, rows: Rows, robust: bool = False) -> Self:
        """Give the design of these rows, which is computed once."""
        return rows.remember(("design", robust), lambda: cls._learn(rows, robust))

    @classmethod
    def _learn(cls, rows: Rows, robust: bool) -> Self:
        numeric = np.flatnonzero(rows.levels == 0)
        tails = np.ones((2 if robust else 0, len(numeric)))
        scaling = np.ones((2, len(numeric)))
        for column, feature in enumerate(numeric):
            known = ~np.isnan(rows.x[:, feature])
            values = rows.x[known, feature]
            if not known.any() or values.min() == values.max():
                scaling[:, column] = 0, np.inf  # a constant says nothing, whatever comes later
                continue
            if robust:
                median, spread = _median_and_spread(values)
                tails[:, column] = median, spread
                values = np.arcsinh((values - median) / spread)
            scaling[:, column] = _mean_and_deviation(values, rows.weight[known])

        nominal = np.flatnonzero(rows.levels)
        widths = np.minimum(rows.levels[nominal] - 1, MOST_ONE_HOT)
        if robust:
            missing_codes = widths  # past the last column, and so all zeros
            flagged = np.flatnonzero(np.isnan(rows.x).any(axis=0))
        else:
            missing_codes = np.zeros_like(widths)  # the commonest category
            flagged = np.empty(0, np.int64)
        return cls(numeric, tails, scaling, np.column_stack([nominal, widths, missing_codes]), flagged)

    @property
    def means(self) -> Array:
        """The mean of each feature that is a number."""
        means, _ = self.scaling
        return means

    @property
    def width(self) -> int:
        """The number of columns of the matrix."""
        _, one_hot_widths, _ = self.nominal.T
        return max(1, len(self.numeric) + int(one_hot_widths.sum()) + len(self.flagged))

    def matrix(self, x: Array) -> Array:
        """Turn encoded rows into 32-bit floats: first the numbers, then the categories, then the marks."""
        return in_blocks(self._block, x)

    def _block(self, x: Array) -> Array:
        matrix = np.zeros((len(x), self.width), np.float32)
        start = len(self.numeric)
        matrix[:, :start] = self._scaled(x[:, self.numeric])

        if len(self.nominal):
            features, widths, missing_codes = self.nominal.T
            first_columns = start + np.cumsum(widths) - widths
            codes = np.where(np.isnan(x[:, features]), missing_codes, x[:, features]).astype(np.int64)
            row, feature = np.nonzero(codes < widths)
            matrix[row, first_columns[feature] + codes[row, feature]] = 1
            start += widths.sum()

        matrix[:, start : start + len(self.flagged)] = np.isnan(x[:, self.flagged])
        return matrix

    def _scaled(self, numbers: Array) -> Array:
        if len(self.tails):
            medians, spreads = self.tails
            numbers = np.arcsinh((numbers - medians) / spreads)
        means, deviations = self.scaling
        scaled = np.clip((numbers - means) / deviations, -_MOST_DEVIATIONS, _MOST_DEVIATIONS)
        return np.where(np.isnan(scaled), 0, scaled)


def design_matrix(rows: Rows, robust: bool) -> Array:
    """Give the rows in their own design, which is computed once."""
    return rows.remember(("matrix", robust), lambda: Design.of(rows, robust).matrix(rows.x))


def _median_and_spread(values: Array) -> tuple[float, float]:
    sample = values[:: 1 + len(values) // _QUANTILE_ROWS]
    low, median, high = np.quantile(sample, [0.1, 0.5, 0.9])
    if high > low:
        return median, high - low
    # Most values are the median, so the spread is that of the others.
    return median, np.abs(values - median).sum() / (values != median).sum()


def _mean_and_deviation(values: Array, weight: Array) -> tuple[float, float]:
    size = np.abs(values).max()
    shrunk = values / size  # so that no square overflows
    mean = shrunk @ weight / weight.sum()
    variance = (shrunk - mean) ** 2 @ weight / weight.sum()
    return mean * size, np.sqrt(variance) * size
