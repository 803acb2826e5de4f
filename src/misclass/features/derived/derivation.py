"""From a table's plain features to those that the learners read, for new rows and, without leaks, for training rows."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from misclass.arrays import Array
from misclass.features.derived.dates import DateGap, DatePart
from misclass.features.derived.scores import cross_fitted, fit_terms, scored
from misclass.features.derived.selection import Scoring, select
from misclass.features.derived.sources import Source
from misclass.features.derived.terms import Values, Words
from misclass.features.encoder import Encoder
from misclass.features.rows import Rows, Split
from misclass.seeds import generator
from misclass.storable import storable

_INNER_FOLDS = 5


@storable("scorer")
@dataclass
class Scorer:
    """Scores a column's cells by what their terms said about the class in all the training rows."""

    source: Source
    terms: Values | Words
    coefficients: Array

    def features(self, frame: pd.DataFrame, x: Array) -> Array:
        """Give the scores, and then how familiar the cell is."""
        return scored(self.terms.bags(self.source.cells(frame, x)), self._coefficients)

    @cached_property
    def _coefficients(self) -> Array:
        return self.coefficients.astype(np.float64)  # or each product would copy all of them


@storable("derivation")
@dataclass
class Derivation:
    """How new rows get the features that the learners read.

    Attributes
    ----------
    kept : ndarray of int
        The plain features that are passed on.
    dates : list of DatePart or DateGap
        What follows them.
    scorers : list of Scorer
        What comes last.
    """

    kept: Array
    dates: list[DatePart | DateGap]
    scorers: list[Scorer]

    def features(self, frame: pd.DataFrame, x: Array) -> Array:
        """Derive the features of rows that are given both as an aligned frame and encoded."""
        return np.hstack([self.without_scores(x), *(scorer.features(frame, x) for scorer in self.scorers)])

    def without_scores(self, x: Array) -> Array:
        """Give the features that owe nothing to any row's class."""
        return np.hstack([x[:, self.kept], *(date.features(x) for date in self.dates)])


class DerivedRows:
    """Training rows with derived features.

    A row's scores never come from its own class, its group or its future. In a split, neither side's scores come
    from a class on the test side, so a learner is validated as if those rows were new.

    Attributes
    ----------
    derivation : Derivation
        For new rows.
    rows : Rows
        All the training rows, with cross-fitted scores.
    """

    def __init__(self, plain: Rows, derivation: Derivation, scorings: list[Scoring], seed: int) -> None:
        self.derivation = derivation
        self._scorings = scorings
        self._seed = seed

        levels = np.concatenate([plain.levels[derivation.kept], *(date.levels for date in derivation.dates)])
        self._unscored = replace(plain, x=derivation.without_scores(plain.x), levels=levels)
        self.rows = self._cross_fitted(self._unscored, np.arange(len(plain)))

    @classmethod
    def learn(cls, frame: pd.DataFrame, encoder: Encoder, rows: Rows, seed: int) -> Self | None:
        """Derive what is worth deriving from an aligned frame and its encoded rows; None if nothing is."""
        selection = select(frame, encoder, rows, _inner_splits(rows, seed))
        if len(selection.kept) == len(rows.levels) and not selection.dates and not selection.scorings:
            return None
        scorers = [
            Scorer(scoring.source, scoring.terms, fit_terms(scoring.bags, rows, scoring.ridge).astype(np.float32))
            for scoring in selection.scorings
        ]
        return cls(rows, Derivation(selection.kept, selection.dates, scorers), selection.scorings, seed)

    @property
    def n_scores(self) -> int:
        """How many of the last features depend on other rows' classes. With any, only `sides` may split the rows."""
        return len(self.rows.levels) - len(self._unscored.levels)

    def sides(self, split: Split) -> tuple[Rows, Rows]:
        """Give the rows to train on and the rows to test on, with scores learned from the former alone."""
        train = self._unscored.take(split.train)
        test_scores = [
            scored(scoring.bags.take(split.test), fit_terms(scoring.bags.take(split.train), train, scoring.ridge))
            for scoring in self._scorings
        ]
        return self._cross_fitted(train, split.train), _with_scores(self._unscored.take(split.test), test_scores)

    def _cross_fitted(self, rows: Rows, index: Array) -> Rows:
        """Score the unscored rows that have these numbers among all."""
        splits = _inner_splits(rows, self._seed)
        scores = [cross_fitted(scoring.bags.take(index), rows, scoring.ridge, splits) for scoring in self._scorings]
        return _with_scores(rows, scores)


def _inner_splits(rows: Rows, seed: int) -> list[Split]:
    return rows.validation_splits(_INNER_FOLDS, generator(seed, "scores"))


def _with_scores(rows: Rows, scores: list[Array]) -> Rows:
    if not scores:
        return rows
    x = np.hstack([rows.x, *scores])
    return replace(rows, x=x, levels=np.pad(rows.levels, (0, x.shape[1] - len(rows.levels))))
