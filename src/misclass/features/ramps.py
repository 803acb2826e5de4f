"""Numbers as piecewise linear ramps (Gorishniy et al. 2022), on which a linear model can bend its curves."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from misclass.arrays import Array
from misclass.features.design import Design, design_matrix
from misclass.features.rows import Rows
from misclass.storable import storable

_PIECES = 6  # of a number's range, with equally many rows in each
_MOST_NUMBERS = 100
_MOST_CELLS = 100_000_000
_QUANTILE_ROWS = 20_000


@storable("ramps")
@dataclass
class Ramps:
    """The robust design, followed by columns that each rise by 1 over one piece of a number's range.

    Attributes
    ----------
    design : Design
        Makes the first columns.
    columns, starts, lengths, means : ndarray of shape (n_ramps,)
        For each ramp its column of the design, where it starts to rise, for how long, and its mean, which is taken off.
    """

    design: Design
    columns: Array
    starts: Array
    lengths: Array
    means: Array

    @classmethod
    def of(cls, rows: Rows) -> Self:
        """Give the ramps of these rows, which are computed once. A number with only two values gets none."""
        return rows.remember("ramps", lambda: cls._learn(rows))

    @classmethod
    def _learn(cls, rows: Rows) -> Self:
        design = Design.of(rows, robust=True)
        sample = design_matrix(rows, robust=True)[:: 1 + len(rows) // _QUANTILE_ROWS, : len(design.numeric)]
        knots = np.quantile(sample, np.linspace(0, 1, _PIECES + 1), axis=0, method="nearest").T
        lengths = np.diff(knots, axis=1)
        rises = lengths > 0
        columns, pieces = np.nonzero(rises & (rises.sum(axis=1, keepdims=True) > 1))

        uncentred = cls(design, columns, knots[columns, pieces], lengths[columns, pieces], np.zeros(1, np.float32))
        return replace(uncentred, means=uncentred._heights(sample).mean(axis=0))

    @staticmethod
    def suit(rows: Rows) -> bool:
        """Say whether there are numbers, and few enough that their ramps are worth the time and the memory."""
        n_numbers = int(np.sum(rows.levels == 0))
        return 0 < n_numbers <= _MOST_NUMBERS and len(rows) * n_numbers * _PIECES <= _MOST_CELLS

    def matrix(self, x: Array) -> Array:
        """Turn encoded rows into 32-bit floats."""
        return self.added_to(self.design.matrix(x))

    def added_to(self, plain: Array) -> Array:
        """Follow the design's matrix with its ramps."""
        return np.hstack([plain, self._heights(plain)])

    def _heights(self, plain: Array) -> Array:
        risen = (plain.take(self.columns, axis=1) - self.starts).clip(0, self.lengths)
        return risen / self.lengths - self.means


def ramp_matrix(rows: Rows) -> Array:
    """Give the rows in their own ramps, which is computed once."""
    return rows.remember("ramp matrix", lambda: Ramps.of(rows).added_to(design_matrix(rows, robust=True)))
