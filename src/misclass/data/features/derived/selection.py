"""Which features are worth deriving from each kind of column, and which plain ones are not worth keeping."""

from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd

from misclass._utils.arrays import Array
from misclass.data.features.derived.dates import DateGap, DatePart
from misclass.data.features.derived.evidence import agreement, code_evidence, evidence, p_of_no_difference, regress_out
from misclass.data.features.derived.sources import Pair, Source, Whole, Written
from misclass.data.features.derived.target_encoding import centred_classes, cross_fit
from misclass.data.features.derived.terms import Bags, Values, Words
from misclass.data.features.encoder import Encoder
from misclass.data.features.kinds.categorical import CategoricalColumn
from misclass.data.features.kinds.date import DateColumn
from misclass.data.features.kinds.numeric import NumericColumn
from misclass.data.features.kinds.text import TextColumn
from misclass.data.rows import Rows, Split

_FEW_VALUES = 20  # a column with no more values is not target-encoded
_RARE = 5  # rows; a value that has fewer is rare
_MANY_RARE = 0.05  # of the rows
_MOST_PAIRED = 3  # columns
_MOST_COEFFICIENTS = 400_000  # of one target encoder
_RIDGES = (1, 3, 10, 30)
_STRETCHES = (7, 31)  # of a cycle: for broad swings, and for single days or hours
_CYCLE_LEVEL = 0.025
# The least z statistics at which an encoding is kept. Few columns of whole numbers are codes, so those need more.
_LEAST_EVIDENCE = 2.5
_LEAST_EVIDENCE_OF_WORDS = 4  # chance gives words larger ones, and the letters of an identifier could sway answers
_LEAST_EVIDENCE_OF_A_CODE = 5


class TargetEncoding(NamedTuple):
    """A target encoding of a column, tried out on the training rows."""

    source: Source
    terms: Values | Words
    bags: Bags
    ridge: float
    encoded: Array  # cross-fitted


class Selection(NamedTuple):
    """What the learners will read."""

    kept: Array
    dates: list[DatePart | DateGap]
    encodings: list[TargetEncoding]


def select(frame: pd.DataFrame, encoder: Encoder, rows: Rows, splits: list[Split]) -> Selection:
    """Go through the columns of an aligned frame, and try out target encodings on these splits of its rows.

    A monotone feature gets no target encoding and no cycles, since those rise and fall as it grows.
    """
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
        is_kept[0] = True  # a learner needs at least one feature
    free_dates = [feature for feature in date_features if feature not in rows.monotone]
    parts = [part for feature in free_dates for part in DatePart.all_of(rows.x, feature) if _is_informative(part, rows)]
    return Selection(np.flatnonzero(is_kept), [*parts, *DateGap.all_of(date_features, rows.monotone)], trials.kept)


def _is_informative(part: DatePart, rows: Rows) -> bool:
    """Say whether the classes' shares change through a cycle. If not, its features would only add noise."""
    return any(p_of_no_difference(part.stretches(rows.x, count), rows) < _CYCLE_LEVEL for count in _STRETCHES)


def _varies(values: Array) -> bool:
    is_missing = np.isnan(values)
    return not is_missing.all() and bool(is_missing.any() or np.ptp(values))


class _Trials:
    """Tries target encodings of columns, and keeps those that tell something new about the class."""

    def __init__(self, frame: pd.DataFrame, rows: Rows, splits: list[Split]) -> None:
        self.kept: list[TargetEncoding] = []
        self._frame = frame
        self._rows = rows
        self._splits = splits
        self._targets = centred_classes(rows)

    def try_categories(self, column: CategoricalColumn) -> bool:
        """Try the values if they are many, and the words of texts and rare values. Say whether to keep the codes."""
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
        """Try whole numbers or days as categories, if they say more that way than by their size."""
        if feature in self._rows.monotone:
            return
        known = np.flatnonzero(~np.isnan(self._rows.x[:, feature]))
        distinct, ranks = np.unique(np.floor(self._rows.x[known, feature]), return_inverse=True)
        if len(distinct) <= _FEW_VALUES:
            return
        if code_evidence(ranks, self._targets[known], self._rows.weight[known]) > _LEAST_EVIDENCE_OF_A_CODE:
            self._try(Whole(feature), Values, given=[])

    def try_pairs(self) -> None:
        """Try pairs of values, of the columns whose single values tell most."""
        singles = [encoding for encoding in self.kept if isinstance(encoding.terms, Values)]
        singles.sort(key=self._agreement, reverse=True)
        for first, second in combinations(singles[:_MOST_PAIRED], 2):
            self._try(Pair(first.source, second.source), Values, given=[first.source, second.source])

    def _try(self, source: Source, kind: type[Values | Words], given: list[Source]) -> bool:
        """Keep an encoding if it adds to those that were kept of the `given` sources, and say whether it does."""
        encoding = self._tune(source, kind)
        known = [earlier.encoded for earlier in self.kept if earlier.source in given]
        news, unexplained = (
            regress_out(known, values, self._rows.weight) for values in (encoding.encoded, self._targets)
        )
        least = _LEAST_EVIDENCE_OF_WORDS if kind is Words else _LEAST_EVIDENCE
        tells = evidence(news, unexplained, self._rows.weight) > least
        if tells:
            self.kept.append(encoding)
        return tells

    def _tune(self, source: Source, kind: type[Values | Words]) -> TargetEncoding:
        """Raise the ridge for as long as that helps."""
        terms, bags = kind.learn(source.cells(self._frame, self._rows.x), _MOST_COEFFICIENTS // self._rows.n_classes)
        encodings = (
            TargetEncoding(source, terms, bags, ridge, cross_fit(bags, self._rows, ridge, self._splits)[:, :-1])
            for ridge in _RIDGES
        )
        best = next(encodings)
        for encoding in encodings:
            if self._agreement(encoding) <= self._agreement(best):
                break
            best = encoding
        return best

    def _agreement(self, encoding: TargetEncoding) -> float:
        return agreement(encoding.encoded, self._targets, self._rows.weight)
