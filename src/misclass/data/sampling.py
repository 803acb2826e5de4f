"""Drawing a sample of a long table in one pass, which keeps the rare classes whole.

Each row gets a random key from the seed and its place in the table. A class is sampled by its smallest keys, so each of
its rows has the same chance. Half of the room goes to the smallest keys of the whole table, so that no class gets much
less than half its share. The other half goes to the classes in turn, which fills up the small ones first.
"""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from misclass._utils import size_limits
from misclass._utils.arrays import Array
from misclass._utils.seeds import generator
from misclass._utils.spelling import option, option_name
from misclass.data.dataset import Dataset
from misclass.data.labels import has_outcome
from misclass.io.parsing.cells import as_text
from misclass.io.tables import join_chunks

NO_OUTCOME = 0  # the number of the stratum that such rows form; the classes follow
_MOST_CLASSES_LISTED = 30


class Stratum(NamedTuple):
    """How many rows of one kind the table has, and how many the sample."""

    table_rows: int
    rows: int

    def in_words(self) -> str:
        """Say how many were kept."""
        return f"all {self.rows:,}" if self.rows == self.table_rows else f"{self.rows:,} of {self.table_rows:,}"


@dataclass(frozen=True, eq=False)
class Sample:
    """Which rows of a table were drawn.

    Attributes
    ----------
    weight : ndarray of shape (n_rows,)
        How many rows of the table each stands for. The rows are in the table's order.
    classes : dict of str to Stratum
        By label, the commonest first.
    without_outcome : Stratum
        The other rows.
    is_by_class : bool
        False if all rows had the same chance.
    """

    weight: Array
    classes: dict[str, Stratum]
    without_outcome: Stratum
    is_by_class: bool

    @property
    def table_rows(self) -> int:
        """The number of rows that it was drawn from."""
        return sum(stratum.table_rows for stratum in (*self.classes.values(), self.without_outcome))

    def weigh(self, data: Dataset, positions: Array) -> Dataset:
        """Let the rows that have these positions in the sample stand for the table."""
        data = replace(data, sampling_weight=self.weight[positions])
        if not self.is_by_class:
            return data
        return replace(data, weight=data.table_weight * (1 if data.weight is None else data.weight))

    def in_words(self) -> str:
        """Say what was sampled, and how."""
        size = f"a random sample of {len(self.weight):,} of the {self.table_rows:,} rows"
        how = ", in which all rows had the same chance, since the actions change the outcomes."
        if self.is_by_class:
            parts = [f"{label!r} {stratum.in_words()}" for label, stratum in self.classes.items()]
            others = [f"without an outcome {self.without_outcome.in_words()}"] if self.without_outcome.rows else []
            listed = ", ".join([*parts[:_MOST_CLASSES_LISTED], *others])
            how = f", drawn by class: {listed}. Each row is weighted by how many it stands for."
        return (
            f"The comparison uses {size}{how} Costs, shares and probabilities are those of the whole table, and "
            f"numbers of rows those of the sample. To use more rows, raise {option_name('max_rows')}."
        )

    def summary(self) -> dict[str, Any]:
        """Give the same for `summary.json`."""
        return {
            "table_rows": self.table_rows,
            "rows": len(self.weight),
            "by_class": self.is_by_class,
            "classes": {label: stratum._asdict() for label, stratum in self.classes.items()},
            "without_outcome": self.without_outcome._asdict(),
        }


class Strata:
    """Numbers the labels of a table as they come. Two labels are one class just where a `Dataset` has them as one.

    Parameters
    ----------
    classes, unknown : collection of str
        As `has_outcome` takes them.
    """

    def __init__(self, classes: Collection[str] | None, unknown: Collection[str]) -> None:
        self._classes, self._unknown = classes, unknown
        self.numbers: dict[str, int] = {}

    def of(self, labels: pd.Series) -> Array:
        """Give each row's stratum."""
        codes, distinct = pd.factorize(labels)
        texts = as_text(pd.Series(distinct)).to_numpy(object)
        is_class = has_outcome(texts, self._classes, self._unknown)
        numbers = np.full(len(texts) + 1, NO_OUTCOME)  # a gap has the code -1
        numbers[:-1][is_class] = [self.numbers.setdefault(text, len(self.numbers) + 1) for text in texts[is_class]]
        size_limits.require_few_classes(len(self.numbers))
        return numbers[codes]


class Reservoir:
    """Holds the rows that may end up in the sample: at most about three times as many as that has.

    Parameters
    ----------
    size : int
        The number of rows to draw.
    seed : int
        The same seed draws the same rows, wherever the chunks end.
    is_by_class : bool
        Whether the rare classes are kept whole.
    """

    def __init__(self, size: int, seed: int, is_by_class: bool) -> None:
        self._size, self._is_by_class = size, is_by_class
        self._n_even = size // 2 if is_by_class else size  # drawn whatever their class
        self._rng = generator(seed, "sample of the table")
        self._chunks: list[pd.DataFrame] = []
        self._keys, self._strata = np.zeros(0), np.zeros(0, int)
        self._table_rows = np.zeros(size_limits.CLASSES + 1, int)
        self._cutoffs = np.ones(size_limits.CLASSES + 1)  # by stratum, the smallest key that has been dropped
        self._n_bytes = 0

    def add(self, chunk: pd.DataFrame, strata: Array) -> None:
        """Take the table's next rows."""
        self._table_rows += np.bincount(strata, minlength=len(self._table_rows))
        keys = self._rng.random(len(chunk))
        has_a_chance = keys < self._cutoffs[strata]
        if not has_a_chance.any():
            return
        self._chunks.append(chunk[has_a_chance])
        self._keys = np.append(self._keys, keys[has_a_chance])
        self._strata = np.append(self._strata, strata[has_a_chance])
        self._n_bytes = _add_bytes(self._n_bytes, self._chunks[-1])

        if len(self._keys) > 2 * self._size:
            # Later rows only push a row back in both orders, so one that is behind in both is out for good.
            is_even, turns = self._rank()
            self._keep(is_even | (_first(self._size, turns, self._keys) & self._is_by_class))

    def draw(self, strata: Strata) -> tuple[pd.DataFrame, Sample]:
        """Give the sampled rows in the table's order, once it has ended. It must be longer than the sample."""
        is_even, turns = self._rank()
        self._keep(_first(self._size, np.where(is_even, -1, turns), self._keys))

        rows = np.bincount(self._strata, minlength=len(self._table_rows))
        counts = list(map(Stratum, self._table_rows.tolist(), rows.tolist()))
        by_size = sorted(strata.numbers.items(), key=lambda entry: (-counts[entry[1]].table_rows, entry[0]))
        weight = np.full(self._size, self._table_rows.sum() / self._size)
        if self._is_by_class:
            weight = self._table_rows[self._strata] / rows[self._strata]
        classes = {label: counts[number] for label, number in by_size}
        return self._chunks.pop(), Sample(weight, classes, counts[NO_OUTCOME], self._is_by_class)

    def _rank(self) -> tuple[Array, Array]:
        """Mark the rows with the smallest keys of all, and give each row's turn within its stratum."""
        order = np.argsort(self._keys)
        ranks, turns = np.empty((2, len(order)), int)
        ranks[order] = np.arange(len(order))
        turns[order] = pd.Series(order).groupby(self._strata[order]).cumcount()
        return ranks < self._n_even, turns

    def _keep(self, is_kept: Array) -> None:
        np.minimum.at(self._cutoffs, self._strata[~is_kept], self._keys[~is_kept])
        self._chunks = [join_chunks(self._chunks)[is_kept]]
        self._keys, self._strata = self._keys[is_kept], self._strata[is_kept]
        self._n_bytes = _add_bytes(0, self._chunks[0])


def sample_size(max_rows: int | None, n_columns: int) -> int:
    """Give the most rows that a comparison holds: as many as the user said, or as suit a table of this width."""
    return max_rows or min(size_limits.SAMPLE_ROWS, size_limits.SAMPLE_CELLS // max(n_columns, 1))


def look_past_the_limit(chunks: Iterable[pd.DataFrame], max_rows: int | None) -> tuple[Iterator[pd.DataFrame], bool]:
    """Read ahead to tell whether a table is too long to be held. Gives all its chunks again, and the answer."""
    remaining, held = iter(chunks), []
    n_rows = n_bytes = 0
    for chunk in remaining:
        held.append(chunk)
        n_rows, n_bytes = n_rows + len(chunk), _add_bytes(n_bytes, chunk)
        size = sample_size(max_rows, chunk.shape[1])
        size_limits.require_at_most(min(n_rows, size) * chunk.shape[1], size_limits.CELLS, "cells", _fewer_rows())
        if n_rows > size:
            return chain((held.pop(0) for _ in range(len(held))), remaining), True
    return iter(held), False


def _add_bytes(n_bytes: int, chunk: pd.DataFrame) -> int:
    n_bytes += int(chunk.memory_usage(deep=True).sum())
    size_limits.require_at_most(n_bytes, size_limits.BYTES, "bytes", _fewer_rows())
    return n_bytes


def _fewer_rows() -> str:
    return f"Use a smaller sample, with {option('max_rows')}."


def _first(count: int, turns: Array, keys: Array) -> Array:
    """Mark so many rows, by their turns and then by their keys."""
    is_first = np.zeros(len(keys), bool)
    is_first[np.lexsort((keys, turns))[:count]] = True
    return is_first
