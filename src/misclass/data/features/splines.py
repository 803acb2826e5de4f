"""Linear splines, on which a linear model can fit a curve: the piecewise linear encoding of Gorishniy et al. 2022."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from misclass._utils.arrays import Array
from misclass._utils.storable import storable
from misclass.data.features.design import Design, design_matrix
from misclass.data.features.privacy import averaged_quantiles
from misclass.data.rows import Rows

_PIECES = 6  # of a number's range, with equally many rows in each
_MOST_NUMBERS = 100
_MOST_CELLS = 100_000_000
_QUANTILE_ROWS = 20_000


@storable("ramps")
@dataclass
class LinearSplines:
    """The robust design, followed by columns that each rise by 1 over one piece of a number's range.

    Attributes
    ----------
    design : Design
        Makes the first columns.
    columns, starts, lengths, means : ndarray of shape (n_pieces,)
        For each piece: its column of the design, its left knot, the distance to its right knot, and the mean by which
        it is centred.
    """

    design: Design
    columns: Array
    starts: Array
    lengths: Array
    means: Array

    @classmethod
    def of(cls, rows: Rows) -> Self:
        """Give the splines of these rows, which are computed once. A number with only two values gets none."""
        return rows.remember("splines", lambda: cls._learn(rows))

    @classmethod
    def _learn(cls, rows: Rows) -> Self:
        design = Design.of(rows, robust=True)
        sample = design_matrix(rows, robust=True)[:: 1 + len(rows) // _QUANTILE_ROWS, : len(design.numeric)]
        knots = np.empty((sample.shape[1], _PIECES + 1), np.float32)
        for column, values in enumerate(sample.T):
            knots[column] = averaged_quantiles(values, np.linspace(0, 1, _PIECES + 1))
        lengths = np.diff(knots, axis=1)
        rises = lengths > 0
        columns, pieces = np.nonzero(rises & (rises.sum(axis=1, keepdims=True) > 1))

        uncentred = cls(design, columns, knots[columns, pieces], lengths[columns, pieces], np.zeros(1, np.float32))
        return replace(uncentred, means=uncentred._heights(sample).mean(axis=0))

    @staticmethod
    def suit(rows: Rows) -> bool:
        """Say whether there are numbers, and few enough that their splines are worth the time and the memory."""
        n_numbers = int(np.sum(rows.levels == 0))
        return 0 < n_numbers <= _MOST_NUMBERS and len(rows) * n_numbers * _PIECES <= _MOST_CELLS

    def matrix(self, x: Array) -> Array:
        """Turn encoded rows into 32-bit floats."""
        return self.append_to(self.design.matrix(x))

    def append_to(self, plain: Array) -> Array:
        """Follow the design's matrix with the splines."""
        return np.hstack([plain, self._heights(plain)])

    def _heights(self, plain: Array) -> Array:
        risen = (plain.take(self.columns, axis=1) - self.starts).clip(0, self.lengths)
        return risen / self.lengths - self.means


def spline_matrix(rows: Rows) -> Array:
    """Give the rows in their own splines, which is computed once."""
    return rows.remember("spline matrix", lambda: LinearSplines.of(rows).append_to(design_matrix(rows, robust=True)))
