"""Recalling the classes of the training rows that a new row is equal to.

One order can fill several rows, and one inspection several lines. Learners smooth over such rows, and where they are
kept in one fold, they never even meet the case. So their probabilities are only the prior for the equal rows' classes.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from misclass.arrays import Array
from misclass.features.derived.evidence import sums_by
from misclass.features.derived.sources import Written
from misclass.features.derived.terms import value_hashes
from misclass.features.kinds.categorical import CategoricalColumn
from misclass.features.rows import Rows
from misclass.learners.validation import Validation
from misclass.methods.training_data import TrainingData
from misclass.storable import storable

_PRIOR_ROWS = (0.1, 0.3, 1.0, 3.0, 10.0)
_FEWEST_MATCHES = 20  # validation rows that equal a training row
_LEAST_EVIDENCE = 3  # in standard errors
_IGNORED_STEPS = 4096  # between neighbouring floats; parsers of text differ by a few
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


@storable("recall")
@dataclass
class Recall:
    """The classes of the training rows, by their key.

    Attributes
    ----------
    key : RowKey
        Hashes a row.
    hashes : ndarray of shape (n_distinct_rows,)
        Of the training rows, rising.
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
        key = RowKey.learn(training)
        hashes, kinds = np.unique(key.hashes(training.frame, rows.x), return_inverse=True)
        if len(rows) - len(hashes) < _FEWEST_MATCHES // 2:
            return None, validated
        classes = np.eye(rows.n_classes)[rows.y]
        weight = rows.weight / rows.weight.mean()

        def counts_among(index: Array) -> Array:
            return sums_by(kinds[index], classes[index], weight[index], len(hashes))

        counts = counts_among(np.arange(len(rows)))
        across_folds = np.concatenate([counts_among(train)[kinds[test]] for train, test in validation.splits])
        judged_by = across_folds
        if np.count_nonzero(across_folds.any(axis=1)) < _FEWEST_MATCHES:
            # Rows are then not equal by chance, so a new one that is will be a copy, like those within the folds.
            judged_by = np.maximum(counts[kinds] - weight[:, None] * classes, 0)[validation.index]

        prior_rows = _best_prior_rows(validated, judged_by, validation.held)
        if prior_rows is None:
            return None, validated
        return cls(key, hashes, counts.astype(np.float32), prior_rows), _updated(validated, across_folds, prior_rows)

    def applied_to(self, probabilities: Array, frame: pd.DataFrame, x: Array) -> Array:
        """Update a model's probabilities for the rows that equal a training row."""
        hashes = self.key.hashes(frame, x)
        places = np.minimum(np.searchsorted(self.hashes, hashes), len(self.hashes) - 1)
        is_known = self.hashes[places] == hashes
        return _updated(probabilities, self.counts[places].astype(np.float64) * is_known[:, None], self.prior_rows)


def _updated(probabilities: Array, counts: Array, prior_rows: float) -> Array:
    return (counts + prior_rows * probabilities) / (counts.sum(axis=1, keepdims=True) + prior_rows)


def _best_prior_rows(probabilities: Array, counts: Array, rows: Rows) -> float | None:
    """Choose by the log score; None if the best is not clearly better than the probabilities alone."""
    truth = (np.arange(len(rows)), rows.y)

    def gains(prior_rows: float) -> Array:
        updated = _updated(probabilities, counts, prior_rows)
        return rows.weight * np.log((updated[truth] + 1e-4) / (probabilities[truth] + 1e-4))

    best = max(_PRIOR_ROWS, key=lambda prior_rows: gains(prior_rows).sum())
    is_clear = gains(best).sum() > _LEAST_EVIDENCE * np.linalg.norm(gains(best))
    return best if is_clear and np.count_nonzero(counts.any(axis=1)) >= _FEWEST_MATCHES else None
