"""Encoded training rows, which are all that the engines see, and the only maker of folds."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field, replace
from itertools import combinations
from typing import Any, NamedTuple, Self, TypeVar

import numpy as np

from misclass._utils.arrays import Array
from misclass.data.folds import grouped_folds, periods, stratified_folds

T = TypeVar("T")

_LEAST_RELATIVE_WEIGHT = 1e-12
_LEAST_TESTED_SHARE = 0.5  # of the rows, that must lie after a gap in time


class Split(NamedTuple):
    """Row numbers to train on and to test on."""

    train: Array
    test: Array

    @classmethod
    def where(cls, train: Array, test: Array) -> "Split":
        """Make a split from two boolean masks."""
        return cls(np.flatnonzero(train).astype(np.int32), np.flatnonzero(test).astype(np.int32))


@dataclass(eq=False)
class Rows:
    """Training rows with their weights, groups and times, and a memory of what was derived from them.

    `take` and `dataclasses.replace` keep all of these with their rows, and start a new memory.

    Attributes
    ----------
    x : ndarray of shape (n_rows, n_features)
        The features, with NaN where a value is missing.
    y : ndarray of shape (n_rows,)
        The classes, numbered from 0.
    weight : ndarray of shape (n_rows,)
        Positive weights.
    levels : ndarray of shape (n_features,)
        For each feature the number of category codes, or 0 for a number.
    n_classes : int
        The number of classes, of which these rows may lack some.
    groups : ndarray of shape (n_rows,), optional
        Rows with the same number are never on both sides of a split.
    time : ndarray of shape (n_rows,), optional
        A split trains only on rows that are earlier than all that it tests.
    monotone : mapping of int to int
        The features of which more must never make a class less likely: 1 for the second class, and -1 for the first.
    """

    x: Array
    y: Array
    weight: Array
    levels: Array
    n_classes: int
    groups: Array | None = None
    time: Array | None = None
    monotone: Mapping[int, int] = field(default_factory=dict)
    _memory: dict[Hashable, Any] = field(default_factory=dict, init=False, repr=False)

    @classmethod
    def of_labels(cls, y: Array, groups: Array | None = None, time: Array | None = None) -> Self:
        """Make rows without features, to split a table before it is encoded."""
        no_features = np.empty((len(y), 0))
        return cls(no_features, y, np.ones(len(y)), np.empty(0, np.int64), int(y.max()) + 1, groups, time)

    def __len__(self) -> int:
        return len(self.y)

    def take(self, index: Array) -> Self:
        """Select rows by number, repeats included."""
        return replace(
            self,
            x=self.x[index],
            y=self.y[index],
            weight=self.weight[index],
            groups=None if self.groups is None else self.groups[index],
            time=None if self.time is None else self.time[index],
        )

    def counts(self) -> Array:
        """Count the rows of each class."""
        return np.bincount(self.y, minlength=self.n_classes)

    def priors(self) -> Array:
        """Give each class's share of the weight."""
        class_weights = self.remember("class weights", lambda: np.bincount(self.y, self.weight, self.n_classes))
        return class_weights / self.weight.sum()

    def relative_weight(self) -> Array:
        """Give the weights over their mean, and none so small that 32-bit arithmetic fails on it."""
        return np.maximum(self.weight / self.weight.mean(), _LEAST_RELATIVE_WEIGHT)

    def sampling_order(self, rng: np.random.Generator) -> Array:
        """Shuffle the row numbers so that the first however many have every class, at about its share of all."""
        shuffled = rng.permutation(len(self))
        classes = self.y[shuffled]
        progress = np.empty(len(self))
        for label, count in enumerate(self.counts()):
            progress[classes == label] = np.arange(count) / max(count, 1)
        return shuffled[np.argsort(progress, kind="stable")]

    def remember(self, key: Hashable, compute: Callable[[], T]) -> T:
        """Compute something once for all the methods that train on these rows."""
        if key not in self._memory:
            self._memory[key] = compute()
        return self._memory[key]

    @property
    def independent(self) -> bool:
        """Whether any row may be tested on a model of any others."""
        return self.groups is None and self.time is None

    def splits(self, count: int, rng: np.random.Generator) -> list[Split]:
        """Make the folds of a cross-validation.

        Folds are stratified by class and keep each group whole. With times, there is one period more than there
        are folds, and each period but the first is tested on all before it.

        Parameters
        ----------
        count : int
            The number of folds.
        rng : numpy.random.Generator
            Shuffles the rows or the groups.

        Returns
        -------
        list of Split
            One for each fold that has rows; in time order the earliest comes first.

        Raises
        ------
        MisclassError
            If there are too few groups or distinct times.
        """
        if self.time is not None:
            period = periods(self.time, count)
            return [Split.where(period < tested, period == tested) for tested in range(1, count + 1)]
        fold = self._folds(self.y, count, rng)
        return [Split.where(fold != tested, fold == tested) for tested in np.unique(fold)]

    def splits_after_a_gap(self, count: int, gap: float) -> list[Split] | None:
        """Make folds in time order whose test rows come at least `gap` after their training rows.

        Gives None if the rows span too short a time for that, or have no times.
        """
        if self.time is None:
            return None
        first_trained = self.time[periods(self.time, count) == 0].max()
        tested = np.flatnonzero(self.time > first_trained + gap)
        if len(tested) < _LEAST_TESTED_SHARE * len(self) or len(np.unique(self.time[tested])) < count:
            return None
        period = periods(self.time[tested], count - 1)
        tests = [tested[period == number].astype(np.int32) for number in range(count)]
        return [Split(np.flatnonzero(self.time < self.time[test].min() - gap).astype(np.int32), test) for test in tests]

    def validation_splits(self, count: int, rng: np.random.Generator) -> list[Split]:
        """Make the folds by which a model tunes or calibrates itself, which must never fail.

        They are those of `splits`, but fewer if the groups or times allow no more. Rows that all have one group
        or one time are split as if they had none, since there is nothing to keep apart.

        Parameters
        ----------
        count : int
            The most folds.
        rng : numpy.random.Generator
            Shuffles the rows or the groups.

        Returns
        -------
        list of Split
            In time order the latest comes first, so a caller that uses only some gets the most telling.
        """
        if self.time is not None and (n_moments := len(np.unique(self.time))) > 1:
            return self.splits(min(count, n_moments - 1), rng)[::-1]
        if self.groups is not None and (n_groups := len(np.unique(self.groups))) > 1:
            return self.splits(min(count, n_groups), rng)
        return replace(self, groups=None, time=None).splits(min(count, len(self)), rng)

    def nested_splits(self, outer: list[Split], n_blocks: int, rng: np.random.Generator) -> list[Split]:
        """Make splits by which a method can be chosen for each outer fold without that fold's rows.

        The folds are merged into blocks. A model trained without two blocks judges, on either, the choice for
        the other, so nested cross-validation needs only one fit for each pair of blocks.

        Parameters
        ----------
        outer : list of Split
            One result of `splits`.
        n_blocks : int
            The most blocks.
        rng : numpy.random.Generator
            Halves the folds when there are only two.

        Returns
        -------
        list of Split
            Empty in time order, where the earlier outer folds judge the choice for the later ones.
        """
        if self.time is not None:
            return []
        fold = np.empty(len(self), np.int64)
        for number, split in enumerate(outer):
            fold[split.test] = number

        if len(outer) == 2:
            class_and_fold = self.y * 2 + fold
            first_half = self._folds(class_and_fold, 2, rng) == 0
            return [Split.where((fold == number) & first_half, (fold == number) & ~first_half) for number in (0, 1)]

        block = fold % n_blocks
        left_out = [np.isin(block, pair) for pair in combinations(np.unique(block), 2)]
        return [Split.where(~tested, tested) for tested in left_out]

    def _folds(self, strata: Array, count: int, rng: np.random.Generator) -> Array:
        if self.groups is None:
            return stratified_folds(strata, count, rng)
        return grouped_folds(strata, self.groups, count, rng)
