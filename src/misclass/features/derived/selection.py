"""Which features are worth deriving from each kind of column, and which plain ones are not worth keeping."""

from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd

from misclass.arrays import Array
from misclass.features.derived.dates import DateGap, DatePart
from misclass.features.derived.evidence import agreement, beyond, code_evidence, evidence, p_of_no_difference
from misclass.features.derived.scores import centred_classes, cross_fitted
from misclass.features.derived.sources import Pair, Source, Whole, Written
from misclass.features.derived.terms import Bags, Values, Words
from misclass.features.encoder import Encoder
from misclass.features.kinds.categorical import CategoricalColumn
from misclass.features.kinds.date import DateColumn
from misclass.features.kinds.numeric import NumericColumn
from misclass.features.kinds.text import TextColumn
from misclass.features.rows import Rows, Split

_FEW_VALUES = 20  # the learners need no help with a column of no more
_RARE = 5  # rows; a value with fewer cannot speak for itself
_MANY_RARE = 0.05  # of the rows
_MOST_PAIRED = 3  # columns
_MOST_COEFFICIENTS = 400_000  # of one scorer
_RIDGES = (1, 3, 10, 30)
_STRETCHES = (7, 31)  # of a cycle: for broad swings, and for single days or hours
_CYCLE_LEVEL = 0.025
# In standard errors. Most columns of whole numbers are no codes, so those need more.
_LEAST_EVIDENCE = 2.5
_LEAST_EVIDENCE_OF_WORDS = 4  # chance gives them more, and the letters of an identifier then sway answers
_LEAST_EVIDENCE_OF_A_CODE = 5


class Scoring(NamedTuple):
    """A way to score a column, tried out on the training rows."""

    source: Source
    terms: Values | Words
    bags: Bags
    ridge: float
    scores: Array  # cross-fitted


class Selection(NamedTuple):
    """What the learners will read."""

    kept: Array
    dates: list[DatePart | DateGap]
    scorings: list[Scoring]


def select(frame: pd.DataFrame, encoder: Encoder, rows: Rows, splits: list[Split]) -> Selection:
    """Go through the columns of an aligned frame, and try out scores on these splits of its rows."""
    trials = _Trials(frame, rows, splits)
    is_kept = np.array([_varies(values) for values in rows.x.T])
    date_features = []
    for column, block in zip(encoder.used, encoder.blocks, strict=True):
        feature = block.start
        if isinstance(column, CategoricalColumn):
            is_kept[feature] &= trials.try_categories(column)
        elif isinstance(column, DateColumn):
            date_features.append(feature)
            trials.try_code(feature)
        elif isinstance(column, NumericColumn) and not np.nansum(rows.x[:, feature] % 1):
            trials.try_code(feature)
    trials.try_pairs()

    if not is_kept.any():
        is_kept[0] = True  # a learner needs something to ignore
    parts = [part for feature in date_features for part in DatePart.all_of(rows.x, feature) if _tells(part, rows)]
    return Selection(np.flatnonzero(is_kept), [*parts, *DateGap.all_of(date_features)], trials.kept)


def _tells(part: DatePart, rows: Rows) -> bool:
    """Say whether the classes' shares move through a cycle. The columns of an idle one only blur the others."""
    return any(p_of_no_difference(part.stretches(rows.x, count), rows) < _CYCLE_LEVEL for count in _STRETCHES)


def _varies(values: Array) -> bool:
    is_missing = np.isnan(values)
    return not is_missing.all() and bool(is_missing.any() or np.ptp(values))


class _Trials:
    """Tries ways to score columns, and keeps those that tell something new about the class."""

    def __init__(self, frame: pd.DataFrame, rows: Rows, splits: list[Split]) -> None:
        self.kept: list[Scoring] = []
        self._frame = frame
        self._rows = rows
        self._splits = splits
        self._targets = centred_classes(rows)

    def try_categories(self, column: CategoricalColumn) -> bool:
        """Score many values, and the words of text and of rare values. Say whether the plain codes are still of use."""
        source = Written(column.name)
        sizes = source.cells(self._frame, self._rows.x).value_counts()
        is_text = isinstance(column, TextColumn)
        if np.count_nonzero(sizes) <= _FEW_VALUES and not is_text:
            return True

        values_tell = self._try(source, Values, given=[source])
        has_many_rare = sizes[sizes < _RARE].sum() > _MANY_RARE * sizes.sum()
        if is_text or has_many_rare:
            self._try(source, Words, given=[source])
        return values_tell or not has_many_rare

    def try_code(self, feature: int) -> None:
        """Score whole numbers or days one by one, if that says more than their size does."""
        known = np.flatnonzero(~np.isnan(self._rows.x[:, feature]))
        distinct, ranks = np.unique(np.floor(self._rows.x[known, feature]), return_inverse=True)
        if len(distinct) <= _FEW_VALUES:
            return
        if code_evidence(ranks, self._targets[known], self._rows.weight[known]) > _LEAST_EVIDENCE_OF_A_CODE:
            self._try(Whole(feature), Values, given=[])

    def try_pairs(self) -> None:
        """Score pairs of values, of the columns whose single values tell most."""
        singles = [scoring for scoring in self.kept if isinstance(scoring.terms, Values)]
        singles.sort(key=self._agreement, reverse=True)
        for first, second in combinations(singles[:_MOST_PAIRED], 2):
            self._try(Pair(first.source, second.source), Values, given=[first.source, second.source])

    def _try(self, source: Source, kind: type[Values | Words], given: list[Source]) -> bool:
        """Keep a scoring if it adds to those that were kept of the `given` sources, and say whether it does."""
        scoring = self._tuned(source, kind)
        known = [earlier.scores for earlier in self.kept if earlier.source in given]
        news, unexplained = (beyond(known, values, self._rows.weight) for values in (scoring.scores, self._targets))
        least = _LEAST_EVIDENCE_OF_WORDS if kind is Words else _LEAST_EVIDENCE
        tells = evidence(news, unexplained, self._rows.weight) > least
        if tells:
            self.kept.append(scoring)
        return tells

    def _tuned(self, source: Source, kind: type[Values | Words]) -> Scoring:
        """Raise the ridge for as long as that helps."""
        terms, bags = kind.learn(source.cells(self._frame, self._rows.x), _MOST_COEFFICIENTS // self._rows.n_classes)
        scorings = (
            Scoring(source, terms, bags, ridge, cross_fitted(bags, self._rows, ridge, self._splits)[:, :-1])
            for ridge in _RIDGES
        )
        best = next(scorings)
        for scoring in scorings:
            if self._agreement(scoring) <= self._agreement(best):
                break
            best = scoring
        return best

    def _agreement(self, scoring: Scoring) -> float:
        return agreement(scoring.scores, self._targets, self._rows.weight)
