"""Cross-fitting: folds that give every row a prediction from a model that has not seen it."""

import copy
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Self

import numpy as np

from misclass._utils.arrays import Array
from misclass._utils.seeds import generator
from misclass.data.features.splines import LinearSplines
from misclass.data.rows import Rows, Split
from misclass.learners.registry import LEARNERS
from misclass.learners.validation import Validation
from misclass.stats.intervals import blocks_of

_FEW_ROWS = 1_500  # at normal effort; up to here, five folds are worth their time


class CrossFitting(Validation):
    """A `Validation` that tests every row once. A learner's model is the `Average` of those of the folds.

    Folds in time order would never test the first period. So these folds hold whole periods, in any order.
    """

    gives_fold_models = True

    def _make_splits(self) -> list[Split]:
        rows = self.rows
        if rows.time is not None:
            rows = replace(rows, groups=blocks_of(None, rows.time), time=None)
        count = 5 if self.effort >= 1 and len(rows) <= _FEW_ROWS else 3
        return rows.validation_splits(count, generator(self.seed, "cross-fitting"))

    def quick_learners(self) -> list[str]:
        """Name the boosted trees, and then a smooth learner if one applies to these rows."""
        names = ["gbdt", "splines" if LinearSplines.suit(self.rows) else "logistic"]
        return [name for name in names if not LEARNERS[name].reason_to_skip(self.rows)]

    def with_rows(self, change: Callable[[Rows, Array], Rows]) -> Self:
        """Give the same folds of other rows. `change` takes some of the rows, and their numbers among all."""
        changed = copy.copy(self)
        changed.rows = change(self.rows, np.arange(len(self.rows)))
        changed.held = changed.rows.take(self.index)
        changed.sides = [
            (change(train, split.train), change(test, split.test))
            for (train, test), split in zip(self.sides, self.splits, strict=True)
        ]
        return changed

    def in_row_order(self, by_fold: Sequence[Array]) -> Array:
        """Join values for the test rows of each fold, and put them in the order of `rows`."""
        return np.concatenate(by_fold)[np.argsort(self.index)]
