"""A fitted scorecard."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from misclass._utils.arrays import Array, softmax
from misclass._utils.storable import storable
from misclass.learners.scorecard.bands import Bands

POINTS_TO_DOUBLE = 20  # the odds
LOG_ODDS_A_POINT = np.log(2) / POINTS_TO_DOUBLE


@storable("scored column")
@dataclass(frozen=True, eq=False)
class ScoredColumn:
    """One column of a scorecard.

    Attributes
    ----------
    name : str
        The column's name.
    feature : int
        Where the encoded rows have it.
    bands : Ranges or Groups
        How its values are divided.
    points : ndarray of shape (n_bands, n_classes)
        Whole numbers. Each class's lowest is 0.
    """

    name: str
    feature: int
    bands: Bands
    points: Array

    def points_of(self, x: Array) -> Array:
        """Give encoded rows their points, as `[row, class]`."""
        return self.points[self.bands.index(x[:, self.feature])]


@storable("scorecard")
@dataclass(frozen=True, eq=False)
class Scorecard:
    """Points that add up to the log odds. A class's probability is in proportion to ``2 ** ((total - offset) / 20)``.

    Attributes
    ----------
    columns : list of ScoredColumn
        The strongest first.
    offsets : ndarray of shape (n_classes,)
        What is subtracted from each class's total.
    scored_classes : list of int
        The classes that get points: all, or of two only the rarer. The other's points and offset are then 0.
    """

    columns: list[ScoredColumn]
    offsets: Array
    scored_classes: list[int]

    def totals(self, x: Array) -> Array:
        """Add up the points of encoded rows, as `[row, class]`."""
        return sum((column.points_of(x) for column in self.columns), np.zeros((len(x), len(self.offsets)), int))

    def probabilities_at(self, totals: Array) -> Array:
        """Turn totals of points into probabilities, both as `[row, class]`."""
        return softmax((totals - self.offsets) * LOG_ODDS_A_POINT)

    def shifted(self, log_odds: Array) -> Self:
        """Add to each class's log odds. Of two classes, the offset of the one without points stays 0."""
        offsets = self.offsets - log_odds / LOG_ODDS_A_POINT
        base = offsets[1 - self.scored_classes[0]] if len(self.scored_classes) == 1 else offsets.min()
        return replace(self, offsets=offsets - base)

    def probabilities(self, x: Array) -> Array:
        """Give the probabilities of encoded rows."""
        return self.probabilities_at(self.totals(x))
