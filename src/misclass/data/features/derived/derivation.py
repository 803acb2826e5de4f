"""From a table's plain features to those that the learners read, for new rows and, without leaks, for training rows."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from misclass._utils.arrays import Array, in_blocks
from misclass._utils.seeds import generator
from misclass._utils.storable import storable
from misclass.data.features.derived.dates import DateGap, DatePart
from misclass.data.features.derived.selection import TargetEncoding, select
from misclass.data.features.derived.sources import Source
from misclass.data.features.derived.target_encoding import cross_fit, encode_bags, fit_terms
from misclass.data.features.derived.terms import Values, Words
from misclass.data.features.encoder import Encoder
from misclass.data.rows import Rows, Split

_INNER_FOLDS = 5
_TEXTS_AT_ONCE = 5_000  # the terms of a ten-word text take some 15 kB while they are looked up


@storable("scorer")
@dataclass
class TargetEncoder:
    """Encodes a column's cells by what their terms said about the class in all the training rows."""

    source: Source
    terms: Values | Words
    coefficients: Array

    def features(self, frame: pd.DataFrame, x: Array) -> Array:
        """Give the target encodings, and then the log of how common the cell was in training."""
        cells = self.source.cells(frame, x)

        def encode(rows: Array) -> Array:
            return encode_bags(self.terms.bags(cells.iloc[rows]), self._coefficients)

        if isinstance(self.terms, Words) and len(cells) > _TEXTS_AT_ONCE:
            return in_blocks(encode, np.arange(len(cells)), _TEXTS_AT_ONCE)
        return encode_bags(self.terms.bags(cells), self._coefficients)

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
        The date features, which follow them.
    scorers : list of TargetEncoder
        The target encodings, which come last.
    """

    kept: Array
    dates: list[DatePart | DateGap]
    scorers: list[TargetEncoder]

    def features(self, frame: pd.DataFrame, x: Array) -> Array:
        """Derive the features of rows that are given both as an aligned frame and encoded."""
        return np.hstack([self.unsupervised_features(x), *(encoder.features(frame, x) for encoder in self.scorers)])

    def unsupervised_features(self, x: Array) -> Array:
        """Give the features that do not depend on any row's class."""
        return np.hstack([x[:, self.kept], *(date.features(x) for date in self.dates)])

    def monotone(self, plain: Mapping[int, int]) -> dict[int, int]:
        """Turn the plain features' `Rows.monotone` into that of the derived ones."""
        directions = [plain.get(feature, 0) for feature in self.kept.tolist()]
        for date in self.dates:
            directions += [date.direction(plain)] if isinstance(date, DateGap) else [0] * len(date.levels)
        return {feature: direction for feature, direction in enumerate(directions) if direction}


class DerivedRows:
    """Training rows with derived features.

    A row's target encodings are cross-fitted: they never come from its own class, its group or later rows. In a split,
    both sides are encoded from the training side alone, so a learner is validated as if the test rows were new.

    Attributes
    ----------
    derivation : Derivation
        For new rows.
    rows : Rows
        All the training rows, with cross-fitted target encodings.
    """

    def __init__(self, plain: Rows, derivation: Derivation, encodings: list[TargetEncoding], seed: int) -> None:
        self.derivation = derivation
        self._encodings = encodings
        self._seed = seed

        levels = np.concatenate([plain.levels[derivation.kept], *(date.levels for date in derivation.dates)])
        x = derivation.unsupervised_features(plain.x)
        self._unsupervised = replace(plain, x=x, levels=levels, monotone=derivation.monotone(plain.monotone))
        self.rows = self._cross_fit(self._unsupervised, np.arange(len(plain)))

    @classmethod
    def learn(cls, frame: pd.DataFrame, encoder: Encoder, rows: Rows, seed: int) -> Self | None:
        """Derive what is worth deriving from an aligned frame and its encoded rows; None if nothing is."""
        selection = select(frame, encoder, rows, _inner_splits(rows, seed))
        if len(selection.kept) == len(rows.levels) and not selection.dates and not selection.encodings:
            return None
        encoders = [
            TargetEncoder(
                encoding.source, encoding.terms, fit_terms(encoding.bags, rows, encoding.ridge).astype(np.float32)
            )
            for encoding in selection.encodings
        ]
        return cls(rows, Derivation(selection.kept, selection.dates, encoders), selection.encodings, seed)

    @property
    def n_target_encoded(self) -> int:
        """How many of the last features are target encodings. If there are any, only `sides` may split the rows."""
        return len(self.rows.levels) - len(self._unsupervised.levels)

    def sides(self, split: Split) -> tuple[Rows, Rows]:
        """Give the rows to train on and the rows to test on, both target-encoded from the former alone."""
        train = self._unsupervised.take(split.train)
        test_encodings = [
            encode_bags(
                encoding.bags.take(split.test), fit_terms(encoding.bags.take(split.train), train, encoding.ridge)
            )
            for encoding in self._encodings
        ]
        return self._cross_fit(train, split.train), _append(self._unsupervised.take(split.test), test_encodings)

    def _cross_fit(self, rows: Rows, index: Array) -> Rows:
        """Append target encodings to some rows, whose numbers among all the rows are `index`."""
        splits = _inner_splits(rows, self._seed)
        blocks = [cross_fit(encoding.bags.take(index), rows, encoding.ridge, splits) for encoding in self._encodings]
        return _append(rows, blocks)


def _inner_splits(rows: Rows, seed: int) -> list[Split]:
    return rows.validation_splits(_INNER_FOLDS, generator(seed, "scores"))


def _append(rows: Rows, blocks: list[Array]) -> Rows:
    if not blocks:
        return rows
    x = np.hstack([rows.x, *blocks])
    return replace(rows, x=x, levels=np.pad(rows.levels, (0, x.shape[1] - len(rows.levels))))
