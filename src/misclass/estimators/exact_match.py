"""Exact-match lookup: using the classes of the training rows that a new row is equal to.

Rows repeat where one order or one inspection fills several lines. Learners smooth over such duplicate rows, and never
even meet one in validation if duplicates are kept in one fold. So a model's probabilities serve as a Dirichlet prior,
which the classes of the equal training rows update.

A row is kept as 32 bits of a hash. Where a table can hold so few different rows that one could try them all, the hash
would hide nothing, and only those that several rows share are kept.
"""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from misclass._utils.arrays import Array
from misclass._utils.storable import storable
from misclass.data.features.derived.evidence import sums_by
from misclass.data.features.derived.sources import Written
from misclass.data.features.derived.terms import value_hashes
from misclass.data.features.kinds.categorical import CategoricalColumn
from misclass.data.features.privacy import FEWEST_AVERAGED
from misclass.data.rows import Rows
from misclass.estimators.training_data import TrainingData
from misclass.learners.validation import Validation

_PRIOR_ROWS = (0.1, 0.3, 1.0, 3.0, 10.0)
_FEWEST_MATCHES = 20  # validation rows that equal a training row
_LEAST_EVIDENCE = 3  # in standard errors
_IGNORED_STEPS = 4096  # between neighbouring floats; parsers of text differ by a few
_HASH_BITS = 32
_FINEST_GRID = 1e9  # steps in a unit, on which a column's numbers are taken to lie
_HUGE = 1e100  # a larger number could overflow on that grid
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


@storable("row key")
@dataclass
class RowKey:
    """What makes two rows equal.

    Attributes
    ----------
    numbers : ndarray of int
        The plain features that are numbers or dates.
    texts : list of Written
        The other columns, but for those in which no value repeats.
    """

    numbers: Array
    texts: list[Written]

    @classmethod
    def learn(cls, training: TrainingData) -> Self:
        """Choose the columns."""
        sources = [Written(column.name) for column in training.encoder.used if isinstance(column, CategoricalColumn)]
        texts = [source for source in sources if not source.cells(training.frame, training.rows.x).is_unique]
        return cls(np.flatnonzero(training.rows.levels == 0), texts)

    def hashes(self, frame: pd.DataFrame, x: Array) -> Array:
        """Give each row a number of 64 bits, which is the same on every machine."""
        numbers = np.nan_to_num(x[:, self.numbers].astype(np.float64), nan=np.inf) + 0.0  # one gap, and one zero
        rounded = (numbers.view(np.uint64) + _IGNORED_STEPS // 2) // _IGNORED_STEPS
        hashes = np.zeros(len(x), np.uint64)
        for part in [*rounded.T, *(value_hashes(text.cells(frame, x)) for text in self.texts)]:
            hashes = (hashes ^ part ^ (part >> np.uint64(31))) * _MULTIPLIER
            hashes ^= hashes >> np.uint64(29)
        return hashes

    def bits_to_guess(self, frame: pd.DataFrame, x: Array) -> float:
        """Give the binary logarithm of how many rows one would have to try, to meet each of these."""
        bits = sum(np.log2(text.cells(frame, x).nunique(dropna=False)) for text in self.texts)
        for values in x[:, self.numbers].T:
            steps = [round(step * _FINEST_GRID) for step in np.diff(np.unique(values[np.abs(values) < _HUGE])).tolist()]
            bits += math.log2(1 + sum(steps) // (math.gcd(*steps) or 1))
        return float(bits)


@storable("recall")
@dataclass
class ExactMatchLookup:
    """The classes of the training rows, by their key.

    Attributes
    ----------
    key : RowKey
        Hashes a row.
    hashes : ndarray of shape (n_distinct_rows,)
        The last bits of the training rows' hashes, as many as the dtype holds; sorted.
    counts : ndarray of shape (n_distinct_rows, n_classes)
        The weight of each class among the rows with each hash, in rows of mean weight.
    prior_rows : float
        How many equal rows the model's own probabilities count for.
    """

    key: RowKey
    hashes: Array
    counts: Array
    prior_rows: float

    @classmethod
    def learn(cls, training: TrainingData, validation: Validation, validated: Array) -> tuple[Self | None, Array]:
        """Keep the rows' classes if they clearly improve the validation probabilities, and give those improved."""
        rows = training.rows
        if rows.monotone:
            return None, validated  # a match would lift or lower a row against those with a little more or less
        key = RowKey.learn(training)
        hashes, key_of_row = np.unique(key.hashes(training.frame, rows.x).astype(np.uint32), return_inverse=True)
        if len(rows) - len(hashes) < _FEWEST_MATCHES // 2:
            return None, validated
        classes = np.eye(rows.n_classes)[rows.y]
        weight = rows.weight / rows.weight.mean()
        fewest_rows = 1 if key.bits_to_guess(training.frame, rows.x) > _HASH_BITS else FEWEST_AVERAGED

        def counts_among(index: Array) -> Array:
            is_kept = np.bincount(key_of_row[index], minlength=len(hashes)) >= fewest_rows
            return sums_by(key_of_row[index], classes[index], weight[index], len(hashes)) * is_kept[:, None]

        counts = counts_among(np.arange(len(rows)))
        across_folds = np.concatenate([counts_among(train)[key_of_row[test]] for train, test in validation.splits])
        judged_by = across_folds
        if np.count_nonzero(across_folds.any(axis=1)) < _FEWEST_MATCHES:
            # Rows do not match by chance here. A new match will be a true duplicate, like those within a fold.
            judged_by = np.maximum(counts[key_of_row] - weight[:, None] * classes, 0)[validation.index]

        prior_rows = _best_prior_rows(validated, judged_by, validation.held)
        if prior_rows is None:
            return None, validated
        is_kept = counts.any(axis=1)
        lookup = cls(key, hashes[is_kept], counts[is_kept].astype(np.float32), prior_rows)
        return lookup, _update(validated, across_folds, prior_rows)

    def apply(self, probabilities: Array, frame: pd.DataFrame, x: Array) -> Array:
        """Update a model's probabilities for the rows that equal a training row."""
        hashes = self.key.hashes(frame, x).astype(self.hashes.dtype)
        places = np.minimum(np.searchsorted(self.hashes, hashes), len(self.hashes) - 1)
        is_known = self.hashes[places] == hashes
        return _update(probabilities, self.counts[places].astype(np.float64) * is_known[:, None], self.prior_rows)


def _update(probabilities: Array, counts: Array, prior_rows: float) -> Array:
    return (counts + prior_rows * probabilities) / (counts.sum(axis=1, keepdims=True) + prior_rows)


def _best_prior_rows(probabilities: Array, counts: Array, rows: Rows) -> float | None:
    """Choose by the log score; None if the best is not clearly better than the probabilities alone."""
    truth = (np.arange(len(rows)), rows.y)

    def gains(prior_rows: float) -> Array:
        updated = _update(probabilities, counts, prior_rows)
        return rows.weight * np.log((updated[truth] + 1e-4) / (probabilities[truth] + 1e-4))

    best = max(_PRIOR_ROWS, key=lambda prior_rows: gains(prior_rows).sum())
    is_clear = gains(best).sum() > _LEAST_EVIDENCE * np.linalg.norm(gains(best))
    return best if is_clear and np.count_nonzero(counts.any(axis=1)) >= _FEWEST_MATCHES else None
