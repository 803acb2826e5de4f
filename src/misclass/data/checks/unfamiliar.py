"""Noticing new rows that are unlike the training rows: missing values, unseen categories and far-out numbers."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import bdtrc

from misclass._utils.arrays import Array
from misclass._utils.storable import storable
from misclass.data.features.encoder import Encoder
from misclass.data.features.kinds.categorical import CategoricalColumn
from misclass.io.schema import DATE, NUMERIC, TEXT

_TOLERANCE = 0.1 + 1e-9  # ten points, and rounding
_SIGNIFICANCE = 0.01
_COLUMNS_NAMED = 10

_FENCE_RANGES = 2  # a value is far out if it lies this many times the training range beyond that range
_FENCE_DAYS = 3653  # or ten years for a date, since new rows are always later
_FENCE_RATIO = 10  # or if it is this many times smaller than the smallest of a column of positive numbers
_LEAST_FAR_SHARE = 0.01


@storable("unfamiliar shares")
@dataclass
class UnfamiliarShares:
    """For each column that is learned from, what to expect of new rows.

    Attributes
    ----------
    missing : ndarray of shape (n_used_columns,)
        The share of rows without a value.
    unseen : ndarray of shape (n_used_columns,)
        The share with a category that the model does not know. In training these are the very rare ones.
    fences : ndarray of shape (2, n_used_columns) or None
        A number or a date below the first or above the second is far out. They are rounded, so that they give no row's
        value away, and NaN where there is none. None if the range of the training rows is not known.
    """

    missing: Array
    unseen: Array
    fences: Array | None = None

    @classmethod
    def of(cls, encoder: Encoder, x: Array, sampling_weight: Array | None = None) -> Self:
        """Measure the shares in some encoded rows, or in the table that they are a sample of."""
        weight = np.ones(len(x)) if sampling_weight is None else sampling_weight
        first_features = encoder.first_features(x)
        unseen = np.zeros(len(encoder.used))
        for index, column in enumerate(encoder.used):
            # In a text the words count, so a new text is nothing unusual.
            if isinstance(column, CategoricalColumn) and column.kind != TEXT:
                unseen[index] = weight[first_features[:, index] == len(column.categories)].sum()
        n_rows = max(weight.sum(), 1)
        return cls(np.einsum("r,rc->c", weight, np.isnan(first_features)) / n_rows, unseen / n_rows)

    @classmethod
    def in_training(cls, encoder: Encoder, x: Array, sampling_weight: Array | None = None) -> Self:
        """Learn from the training rows what to expect of new ones."""
        shares = cls.of(encoder, x, sampling_weight)
        # A column of very many categories keeps only those that it saw twice. Had one row of such a pair been new, its
        # category would have been unseen too.
        for index in np.flatnonzero(shares.unseen):
            codes = x[:, encoder.blocks[index].start]
            *sizes, _ = np.bincount(codes[~np.isnan(codes)].astype(np.int64))
            shares.unseen[index] += 2 * sizes.count(2) / len(x)
        shares.fences = _learn_fences(encoder, x)
        return shares

    def far_out(self, first_features: Array) -> Array:
        """Tell which values, given as (n_rows, n_used_columns), lie beyond the fences."""
        if self.fences is None:
            return np.zeros(first_features.shape, bool)
        return (first_features < self.fences[0]) | (first_features > self.fences[1])


@dataclass
class Unfamiliarity:
    """Counts, over any number of batches, the values that are unlike those of training.

    Attributes
    ----------
    encoder : Encoder
        The model's.
    in_training : UnfamiliarShares
        What the model expects.
    """

    encoder: Encoder
    in_training: UnfamiliarShares

    def __post_init__(self) -> None:
        self._n_rows = 0
        self._missing, self._unseen, self._far_out = np.zeros((3, len(self.encoder.used)))  # counts of rows
        self._far_examples: dict[int, float] = {}  # by column

    def add(self, x: Array) -> Self:
        """Look at some more encoded rows."""
        shares = UnfamiliarShares.of(self.encoder, x)
        self._missing += len(x) * shares.missing
        self._unseen += len(x) * shares.unseen
        return self.add_ranges(x)

    def add_ranges(self, x: Array) -> Self:
        """Look at some more encoded rows, but only for values far outside the training range."""
        self._n_rows += len(x)
        values = self.encoder.first_features(x)
        if (is_far_out := self.in_training.far_out(values)).any():
            self._far_out += is_far_out.sum(axis=0)
            for index in np.flatnonzero(is_far_out.any(axis=0)).tolist():
                self._far_examples.setdefault(index, values[is_far_out[:, index].argmax(), index])
        return self

    def warnings(self) -> list[str]:
        """Name the columns that are unlike those of training in too many rows."""
        sentences = [*self._warn_of_shares(), *self._warn_of_ranges()]
        if len(sentences) > _COLUMNS_NAMED:
            sentences[_COLUMNS_NAMED:] = [f"{len(sentences) - _COLUMNS_NAMED:,} more columns have such values."]
        return sentences

    def _warn_of_shares(self) -> list[str]:
        """Missing values and unseen categories count if they are over ten points above training, beyond chance."""
        if not (self._missing.any() or self._unseen.any()):
            return []
        counts = np.array([self._unseen, self._missing])
        shares, before = counts / self._n_rows, np.array([self.in_training.unseen, self.in_training.missing])
        is_far_above = np.maximum(shares - before, 0).sum(axis=0) > _TOLERANCE
        chance = bdtrc(np.round(counts) - 1, self._n_rows, np.minimum(before, 1)).min(axis=0)  # of at least so many

        sentences = []
        for index in np.flatnonzero(is_far_above & (chance < _SIGNIFICANCE)):
            kinds = ["a category that the model has not seen", "no value"]
            findings = [
                f"{what} in {share:.0%} of the rows ({share_before:.0%} in training)"
                for what, share, share_before in zip(kinds, shares[:, index], before[:, index], strict=True)
                if share > share_before
            ]
            sentences.append(
                f"Column {self.encoder.used[index].name!r} has {' and '.join(findings)}. Check that it is filled "
                "and coded as it was, since it tells the model little or nothing of those rows."
            )
        return sentences

    def _warn_of_ranges(self) -> list[str]:
        sentences = []
        for index, example in sorted(self._far_examples.items()):
            column, share = self.encoder.used[index], self._far_out[index] / self._n_rows
            if share > _LEAST_FAR_SHARE:
                shown = np.datetime64(int(np.floor(example)), "D") if column.value_type == DATE else f"{example:.10g}"
                sentences.append(
                    f"Column {column.name!r} is far outside its training range in {share:.0%} of the rows, such as "
                    f"{shown}. Check that it has the same unit as in training, and no code for a missing value."
                )
        return sentences


def _learn_fences(encoder: Encoder, x: Array) -> Array:
    values = encoder.first_features(x)
    lowest, highest = np.fmin.reduce(values, axis=0), np.fmax.reduce(values, axis=0)
    value_types = np.array([column.value_type for column in encoder.used])
    is_date = value_types == DATE

    with np.errstate(all="ignore"):  # a column without a range gets NaN
        step = _power_of_ten(highest - lowest)
        margin = np.maximum(_FENCE_RANGES * (highest - lowest), np.where(is_date, _FENCE_DAYS, 0))
        low, high = np.floor((lowest - margin) / step) * step, np.ceil((highest + margin) / step) * step
        fraction = np.nan_to_num(np.floor(lowest / _power_of_ten(lowest)) * _power_of_ten(lowest)) / _FENCE_RATIO
        # Positive numbers that start near 0 may well reach it.
        fraction[lowest < (highest - lowest) / _FENCE_RATIO] = 0
        low = np.where((lowest >= 0) & ~is_date, np.maximum(low, fraction), low)
    return np.where(is_date | (value_types == NUMERIC), [low, high], np.nan)


def _power_of_ten(values: Array) -> Array:
    """Round down to 1, 10, 100 and so on."""
    return 10 ** np.floor(np.log10(values))
