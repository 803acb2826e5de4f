"""The matrix that networks and linear models read: scaled numbers, one-hot categories, nothing missing."""

from dataclasses import dataclass

import numpy as np

from misclass.arrays import Array, in_blocks
from misclass.features.rows import Rows

MOST_ONE_HOT = 100  # of one column; rarer categories are all zeros, like unseen ones
_BOUND = 1e4  # deviations; keeps 32-bit arithmetic finite


@dataclass
class Design:
    """Scaling and one-hot coding, learned from training rows.

    The plain design is the first paper's: a missing value takes the mean or the commonest category. The
    robust one pulls in long tails with asinh, and marks missing values in columns of their own.
    """

    numeric: Array  # places of the numeric columns
    tails: Array  # median and spread of each; no rows in the plain design
    scaling: Array  # mean and deviation of each
    nominal: Array  # place, number of one-hot columns and code for a missing value, of each
    flagged: Array  # places of the columns whose missing values are marked

    @classmethod
    def of(cls, rows: Rows, robust: bool = False) -> "Design":
        """The design of these rows, computed once."""
        return rows.remember(("design", robust), lambda: cls._learn(rows, robust))

    @classmethod
    def _learn(cls, rows: Rows, robust: bool) -> "Design":
        numeric, nominal = np.flatnonzero(rows.levels == 0), np.flatnonzero(rows.levels)
        tails, scaling = np.ones((2 * robust, len(numeric))), np.ones((2, len(numeric)))
        for j, place in enumerate(numeric):
            known = ~np.isnan(rows.x[:, place])
            values, weight = rows.x[known, place], rows.weight[known]
            if not known.any() or values.min() == values.max():
                scaling[:, j] = 0, np.inf  # a constant says nothing, whatever comes later
                continue
            if robust:
                low, median, high = np.quantile(values[:: 1 + len(values) // 50_000], [0.1, 0.5, 0.9])
                tails[:, j] = median, high - low or np.abs(values - median).sum() / (values != median).sum()
                values = np.arcsinh((values - median) / tails[1, j])
            size = np.abs(values).max()
            mean = (values / size) @ weight / weight.sum()
            scaling[:, j] = mean * size, np.sqrt((values / size - mean) ** 2 @ weight / weight.sum()) * size
        widths = np.minimum(rows.levels[nominal] - 1, MOST_ONE_HOT)
        coding = np.column_stack([nominal, widths, widths * robust])
        return cls(numeric, tails, scaling, coding, np.flatnonzero(np.isnan(rows.x).any(axis=0) & robust))

    @property
    def width(self) -> int:
        """The number of columns."""
        return max(1, len(self.numeric) + int(self.nominal[:, 1].sum()) + len(self.flagged))

    def matrix(self, x: Array) -> Array:
        """Encoded rows in this design, as 32-bit floats."""
        return in_blocks(self._block, x)

    def _block(self, x: Array) -> Array:
        matrix = np.zeros((len(x), self.width), np.float32)
        values = x[:, self.numeric]
        if len(self.tails):
            values = np.arcsinh((values - self.tails[0]) / self.tails[1])
        values = np.clip((values - self.scaling[0]) / self.scaling[1], -_BOUND, _BOUND)
        start = len(self.numeric)
        matrix[:, :start] = np.where(np.isnan(values), 0, values)
        if len(self.nominal):
            places, widths, fills = self.nominal.T
            codes = np.where(np.isnan(x[:, places]), fills, x[:, places]).astype(np.int64)
            row, column = np.nonzero(codes < widths)
            matrix[row, (start + np.cumsum(widths) - widths)[column] + codes[row, column]] = 1
            start += widths.sum()
        matrix[:, start : start + len(self.flagged)] = np.isnan(x[:, self.flagged])
        return matrix
