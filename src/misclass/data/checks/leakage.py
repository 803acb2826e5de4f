"""Columns that give a class away, as one does that is filled in only after the outcome is known."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from misclass._utils.arrays import Array
from misclass.io.frames import as_numbers, kind_of
from misclass.io.parsing.cells import as_text

UNMARKED = -1
_MOST_ROWS = 50_000
_FEWEST_OF_A_CLASS = 10
_FEWEST_OF_A_VALUE = 5
_LEAST_PART_OF_A_CLASS = 0.05  # that a value must have, or each customer's name would mark a class
_FEWEST_TEXTS = 30  # with fewer distinct values, words say nothing more
_WORD = r"[^\W\d_]+|\d+"


class _Purity(NamedTuple):
    """What "almost no other rows" means."""

    least_precision: float
    most_false_alarms: float  # as a share of the other classes' rows
    most_with_full_recall: float  # likewise, for a mark that nearly all of the class have


_OF_VALUES = _Purity(0.5, 0.02, 0.05)
_OF_A_TAIL = _Purity(0.9, 0.005, 0.005)  # stricter, since the tail of any good predictor is fairly pure
_FULL_RECALL = 0.85
_OF_A_PART = 0.98  # the precision of a column that marks under half of a class
_LEAST_PART = 0.2  # of the class, for such a column

# Pairs of columns whose ratio is tried.
_MOST_PAIRED_COLUMNS = 200
_MOST_PAIRS = 5
_LEAST_CORRELATION = 0.9
_LEAST_FALL = 0.005
_OF_A_WORD = 0.9  # the precision of a word that marks a class


class Giveaway(NamedTuple):
    """A column whose values mark over half of some class, and almost no other rows.

    Attributes
    ----------
    column : str
        Its name.
    rows : ndarray
        The numbers of the rows that were looked at.
    marks : ndarray
        For each of them the class that it is marked as, or `UNMARKED`.
    partners : tuple of str
        The columns that it needs for that: those that mark the rest of the class, or the one that it is divided by.
    """

    column: str
    rows: Array
    marks: Array
    partners: tuple[str, ...] = ()


def find_giveaways(frame: pd.DataFrame, actual: Array, sampling_weight: Array | None = None) -> Iterator[Giveaway]:
    """Yield the columns that mark a class other than the commonest. The classes are numbered from 0.

    In a sample that favours a class, any good predictor of it would look pure without the `sampling_weight`.
    """
    rows = np.arange(0, len(frame), 1 + len(frame) // _MOST_ROWS)
    frame, actual = frame.iloc[rows].rename(columns=str), actual[rows]
    weight = np.ones(len(rows)) if sampling_weight is None else sampling_weight[rows]
    sizes = np.bincount(actual, weight)
    is_commonest = (sizes == sizes.max()) & ((sizes == sizes.max()).sum() == 1)
    may_be_marked = (np.bincount(actual) >= _FEWEST_OF_A_CLASS) & ~is_commonest
    members = {int(label): actual == label for label in np.flatnonzero(may_be_marked)}

    others, unusual_rows = [], {}
    for name in frame.columns:
        column = _Levels(frame[name], weight)
        if (marks := column.marks(members)) is not None:
            yield Giveaway(name, rows, marks)
        else:
            others.append(name)
            unusual_rows[name] = column.is_unusual

    for label, is_member in members.items():
        parts = [name for name in others if _marks_a_part(unusual_rows[name], is_member, weight)]
        is_marked = np.any([unusual_rows[name] for name in parts], axis=0)
        if parts and is_marked[is_member].mean() > 1 / 2:
            for name in parts:
                partners = tuple(other for other in parts if other != name)
                yield Giveaway(name, rows, np.where(is_marked, label, UNMARKED), partners)

    for name, partner in _diverging_pairs(frame[others], actual == sizes.argmax()):
        ratio = pd.Series(as_numbers(frame[name])) / as_numbers(frame[partner])
        if (marks := _Levels(ratio.where(np.isfinite(ratio)), weight).marks(members)) is not None:
            yield Giveaway(name, rows, marks, (partner,))


def _relative_to_class(weight: Array, is_member: Array) -> Array:
    """Scale the rows' weights so that a row of the class counts 1."""
    return weight / weight[is_member].mean()


def _marks_a_part(is_marked: Array, is_member: Array, weight: Array) -> bool:
    """Say whether the marked rows are a good part of a class, and next to nothing else."""
    n_marked = _relative_to_class(weight, is_member)[is_marked].sum()
    least_hits = max(_FEWEST_OF_A_CLASS, _LEAST_PART * is_member.sum(), _OF_A_PART * n_marked)
    return bool(is_member[is_marked].sum() >= least_hits)


def _diverging_pairs(frame: pd.DataFrame, is_usual: Array) -> Iterator[tuple[str, str]]:
    """Yield numbers that go together in the commonest class but less so overall, as a sum repaid and a sum lent do.

    The first of a pair is the one that differs more between the classes.
    """
    numbers = frame.select_dtypes("number").iloc[:, :_MOST_PAIRED_COLUMNS]
    if numbers.shape[1] < 2:
        return
    x = np.nan_to_num(numbers.apply(as_numbers).to_numpy())
    with np.errstate(all="ignore"):  # a constant column has no correlation
        within, overall = np.corrcoef(x[is_usual].T), np.corrcoef(np.column_stack([x, is_usual]).T)
    fall = np.triu(np.where(within > _LEAST_CORRELATION, within - overall[:-1, :-1], 0))
    for pair in np.transpose(np.unravel_index(np.argsort(-fall, axis=None)[:_MOST_PAIRS], fall.shape)):
        if fall[*pair] > _LEAST_FALL:
            first, second = numbers.columns[pair[np.argsort(-np.abs(overall[-1, pair]))]]
            yield first, second


class _Levels:
    """A column's distinct values, in order if they have one, and its words. The gap is the level 0."""

    def __init__(self, values: pd.Series, weight: Array) -> None:
        kind = kind_of(values)
        self._is_ordered = kind != "categorical"
        codes, distinct = pd.factorize(as_numbers(values, kind) if self._is_ordered else as_text(values), sort=True)
        self._codes = codes + 1
        self._weight = weight
        usual_code = np.bincount(self._codes, weight).argmax()  # such as that of 0
        self.is_unusual = self._codes != usual_code

        self._words = None  # by the row's position
        if not self._is_ordered and len(distinct) >= _FEWEST_TEXTS:
            words = pd.Series(distinct).str.lower().str.findall(_WORD).map(set)
            self._words = words.reindex(codes).reset_index(drop=True).explode().dropna()

    def marks(self, members: dict[int, Array]) -> Array | None:
        """Give the class that each row is marked as, given each class's rows. None if no row is marked."""
        marks = np.full(len(self._codes), UNMARKED)
        for label, is_member in members.items():
            marks[self._marked_rows(is_member)] = label
        return marks if (marks != UNMARKED).any() else None

    def _marked_rows(self, is_member: Array) -> Array:
        """Give the largest set of rows that marks a class; it is empty if none does."""
        weight = _relative_to_class(self._weight, is_member)
        members, sizes = np.bincount(self._codes, is_member), np.bincount(self._codes, weight)
        least_support = max(_FEWEST_OF_A_VALUE, _LEAST_PART_OF_A_CLASS * members.sum())
        common = np.flatnonzero(members >= least_support)
        purest_first = common[np.argsort(-members[common] / sizes[common], kind="stable")]

        candidates = [self._best_run(purest_first, members, sizes, _OF_VALUES)]
        if self._is_ordered:
            ascending = np.arange(1, len(members))
            candidates += [self._best_run(order, members, sizes, _OF_A_TAIL) for order in (ascending, ascending[::-1])]

        is_filled = self._codes != 0
        others = [is_filled, self.is_unusual, self.is_unusual & is_filled]
        if self._words is not None:
            by_row = pd.DataFrame({"hits": is_member, "rows": weight})
            by_word = by_row.iloc[self._words.index].groupby(self._words.to_numpy()).sum()
            telling = by_word.index[(by_word.hits >= least_support) & (by_word.hits / by_word.rows >= _OF_A_WORD)]
            others.append(np.isin(np.arange(len(is_member)), self._words.index[self._words.isin(telling)]))
        candidates += [
            rows
            for rows in others
            if _marks(is_member[rows].sum(), weight @ rows, members.sum(), sizes.sum(), _OF_VALUES)
        ]
        return max(candidates, key=lambda rows: is_member[rows].sum() - weight @ (rows & ~is_member))

    def _best_run(self, levels: Array, members: Array, sizes: Array, purity: _Purity) -> Array:
        """Take levels in this order, and give the rows of the best start that marks the class."""
        hits, marked = members[levels].cumsum(), sizes[levels].cumsum()
        is_marker = _marks(hits, marked, members.sum(), sizes.sum(), purity)
        if not is_marker.any():
            return np.zeros(len(self._codes), bool)
        best = np.where(is_marker, 2 * hits - marked, -np.inf).argmax()
        return np.isin(self._codes, levels[: best + 1])


def _marks(hits: Array, marked: Array, n_members: float, n_rows: float, purity: _Purity) -> Array:
    has_full_recall = hits >= _FULL_RECALL * n_members
    most_false_alarms = np.where(has_full_recall, purity.most_with_full_recall, purity.most_false_alarms)
    is_pure = (hits > purity.least_precision * marked) & (marked - hits <= most_false_alarms * (n_rows - n_members))
    return is_pure & (hits > n_members / 2)
