"""The splits on which a comparison tests its methods."""

from typing import NamedTuple

import numpy as np

from misclass._utils.seeds import generator
from misclass.data.dataset import Dataset
from misclass.data.rows import Rows, Split
from misclass.errors import MisclassError, listing
from misclass.workflows.options import CompareOptions

SMALL_TABLE = 2_000  # rows
LARGE_TABLE = 20_000
_USUAL_FOLDS = 5
_ENOUGH_RARE_ROWS = 500  # outside the commonest class


class Splits(NamedTuple):
    """The `outer` splits rank the methods. The first `n_folds` of them and the `inner` ones judge the choice."""

    outer: list[Split]
    inner: list[Split]
    n_folds: int
    kind: str  # of the folds, in words

    @property
    def description(self) -> str:
        """All of that in words."""
        n_repeats = len(self.outer) // self.n_folds
        repeated = f", repeated {n_repeats} times" if n_repeats > 1 else ""
        return f"{self.n_folds} folds {self.kind}{repeated}."


def make_splits(data: Dataset, options: CompareOptions) -> Splits:
    """Split a table by its classes, groups or times."""
    rows = data.bare_rows()
    n_folds = options.folds or _USUAL_FOLDS
    usual_repeats = 2 if len(rows) <= SMALL_TABLE and rows.time is None else 1
    n_repeats = options.repeats or usual_repeats
    if len(rows) < 2 * n_folds:
        raise MisclassError(
            f"{len(rows)} rows are too few for {n_folds} folds. Bring more rows, or ask for fewer folds."
        )
    if rows.time is not None and n_repeats > 1:
        raise MisclassError("Folds in time order cannot be repeated. Leave out the repeats.")

    rngs = [generator(options.seed, "folds", repeat) for repeat in range(n_repeats)]
    after_a_gap = rows.splits_after_a_gap(n_folds, data.maturity) if data.maturity else None
    outer = after_a_gap or [split for rng in rngs for split in rows.splits(n_folds, rng)]
    for split in outer:
        seen_classes = np.unique(rows.y[split.train])
        if len(seen_classes) < 2:
            raise MisclassError(
                f"One fold would train on the class {listing(data.classes[seen_classes])} alone. The other classes "
                "need more rows, groups or early examples; fewer folds may help."
            )

    nested = rows.nested_splits(outer[:n_folds], _count_blocks(rows), rngs[0])
    inner = [split for split in nested if len(split.test) and len(np.unique(rows.y[split.train])) > 1]
    return Splits(outer, inner, n_folds, _kind_in_words(data, options, bool(after_a_gap)))


def _count_blocks(rows: Rows) -> int:
    """Take three blocks where one is enough to learn from. They need three small fits, and five need ten larger."""
    n_rare = len(rows) - rows.counts().max()
    has_enough = len(rows) > LARGE_TABLE or (len(rows) > SMALL_TABLE and n_rare >= _ENOUGH_RARE_ROWS)
    return 3 if has_enough else 5


def _kind_in_words(data: Dataset, options: CompareOptions, has_gap: bool) -> str:
    if has_gap:
        return f"in time order, each trained on the rows that were at least {options.matures} older"
    if data.maturity:
        return f"in time order, each trained on all earlier rows (too short a span for a gap of {options.matures})"
    if data.time is not None:
        return "in time order, each trained on all earlier rows"
    if options.group is not None:
        return "that keep each group together"
    return "stratified by class" if data.groups is None else "that keep the duplicates of a row together"
