"""Noticing that new rows have far more missing values or unseen categories than the training rows had."""

from dataclasses import dataclass, field
from typing import Self

import numpy as np
from scipy.special import bdtrc

from misclass.arrays import Array
from misclass.features.encoder import Encoder
from misclass.features.kinds.categorical import CategoricalColumn
from misclass.reading.schema import TEXT
from misclass.storable import storable

_TOLERANCE = 0.1 + 1e-9  # ten points, and rounding
_SIGNIFICANCE = 0.01
_COLUMNS_NAMED = 10


@storable("unfamiliar shares")
@dataclass
class UnfamiliarShares:
    """For each column that is learned from, the share of rows whose value tells the model nothing.

    Attributes
    ----------
    missing : ndarray of shape (n_used_columns,)
        The share without a value.
    unseen : ndarray of shape (n_used_columns,)
        The share with a category that the model does not know. In training these are the very rare ones.
    """

    missing: Array
    unseen: Array

    @classmethod
    def of(cls, encoder: Encoder, x: Array) -> Self:
        """Measure encoded rows."""
        missing = np.zeros(len(encoder.used))
        unseen = np.zeros(len(encoder.used))
        if len(x):
            first_features = encoder.first_features(x)
            if (is_missing := np.isnan(first_features)).any():
                missing = is_missing.mean(axis=0)
            for index, column in enumerate(encoder.used):
                if isinstance(column, CategoricalColumn) and column.kind != TEXT:  # whose words are what counts
                    unseen[index] = np.mean(first_features[:, index] == len(column.categories))
        return cls(missing, unseen)

    @classmethod
    def in_training(cls, encoder: Encoder, x: Array) -> Self:
        """Give what to expect of new rows. Where single values are not kept, a row of a pair is like a new one."""
        shares = cls.of(encoder, x)
        for index in np.flatnonzero(shares.unseen):
            codes = x[:, encoder.blocks[index].start]
            *sizes, _ = np.bincount(codes[~np.isnan(codes)].astype(np.int64))
            shares.unseen[index] += 2 * sizes.count(2) / len(x)
        return shares


@dataclass
class Unfamiliarity:
    """Counts, over any number of batches, the values that tell a model nothing.

    Attributes
    ----------
    encoder : Encoder
        The model's.
    in_training : UnfamiliarShares or None
        None for a model of format 1. Only unseen categories are then reported.
    """

    encoder: Encoder
    in_training: UnfamiliarShares | None
    _batches: list[tuple[int, UnfamiliarShares]] = field(default_factory=list)

    def add(self, x: Array) -> Self:
        """Look at some more encoded rows."""
        if len(x):
            self._batches.append((len(x), UnfamiliarShares.of(self.encoder, x)))
        return self

    def warnings(self) -> list[str]:
        """Name the columns whose share of such values is over ten points above that in training, beyond chance."""
        if not any(shares.missing.any() or shares.unseen.any() for _, shares in self._batches):
            return []
        sizes = [size for size, _ in self._batches]
        missing = np.average([shares.missing for _, shares in self._batches], axis=0, weights=sizes)
        unseen = np.average([shares.unseen for _, shares in self._batches], axis=0, weights=sizes)
        before = self.in_training or UnfamiliarShares(missing, np.zeros_like(unseen))

        more_missing = missing - before.missing
        more_unseen = unseen - before.unseen
        is_far_above = np.maximum(more_missing, 0) + np.maximum(more_unseen, 0) > _TOLERANCE
        chance = np.minimum(_chance(missing, before.missing, sum(sizes)), _chance(unseen, before.unseen, sum(sizes)))
        suspects = np.flatnonzero(is_far_above & (chance < _SIGNIFICANCE))
        sentences = []
        for index in suspects[:_COLUMNS_NAMED]:
            findings = []
            if more_unseen[index] > 0:
                findings.append(self._finding("a category that the model has not seen", unseen, before.unseen, index))
            if more_missing[index] > 0:
                findings.append(self._finding("no value", missing, before.missing, index))
            sentences.append(
                f"Column {self.encoder.used[index].name!r} has {' and '.join(findings)}. Check that it is filled "
                "and coded as it was, since it tells the model little or nothing of those rows."
            )
        if len(suspects) > _COLUMNS_NAMED:
            sentences.append(f"{len(suspects) - _COLUMNS_NAMED:,} more columns have such missing or unseen values.")
        return sentences

    def _finding(self, what: str, shares: Array, shares_before: Array, index: int) -> str:
        in_training = f" ({shares_before[index]:.0%} in training)" if self.in_training else ""
        return f"{what} in {shares[index]:.0%} of the rows{in_training}"


def _chance(shares: Array, true_shares: Array, n_rows: int) -> Array:
    """Give the binomial probability that so many rows show at least these shares."""
    counts = np.round(shares * n_rows)
    return bdtrc(counts - 1, n_rows, np.minimum(true_shares, 1))
