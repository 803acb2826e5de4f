"""Columns that can make the costs look too good: identifiers, and those that give the label away."""

import re
from dataclasses import replace
from itertools import compress

import numpy as np
import pandas as pd

from misclass.arrays import Array
from misclass.features.derived.scores import fit_terms, scored
from misclass.features.derived.terms import Words
from misclass.features.kinds.base import Column
from misclass.features.kinds.registry import learn_column, plain_numeric_columns
from misclass.features.rows import Rows, Split
from misclass.names import EXACT_FLOAT_LIMIT
from misclass.reading.cells import as_text, is_missing
from misclass.reading.frames import holds_plain_numbers, kind_of
from misclass.reading.header import UNNAMED
from misclass.seeds import generator

_ID_WORD = r"(^|[\W_])(id|key|no|nr|number|index|uuid)$"
_CAMEL_CASE_ID = r"[a-z]I[Dd]$"
_ID_NAME = re.compile(rf"(?i:{_ID_WORD}|^{UNNAMED})|{_CAMEL_CASE_ID}")
_ID_VALUE = r"[A-Za-z]{1,8}[-_]?\d{3,}|[\dA-Fa-f]{8}(?:-?[\dA-Fa-f]{4}){2,}"  # as in C0042, or a UUID
_FEWEST_IDS = 20
_DISTINCT_SHARE_OF_IDS = 0.5
_MOST_ROWS_PER_ID = 50  # on average; with more, the column is a category
_FEWEST_ROWS = 30
_FEW_CLASSES = 10
_MOST_ROWS = 200_000
_MOST_TEXTS = 5_000
_MOST_TERMS = 20_000
_LEAKING_RECALL = 0.97
_HOPELESS_RECALL = 0.96  # a column that cannot reach it is spared its tree


def suspect_columns(frame: pd.DataFrame, y: Array) -> list[str]:
    """Warn of each column that looks like an identifier or gives the label away.

    Parameters
    ----------
    frame : DataFrame
        The columns that are learned from.
    y : ndarray of shape (n_rows,)
        The classes, numbered from 0.

    Returns
    -------
    list of str
        The warnings.
    """
    step = 1 + len(frame) // _MOST_ROWS
    rows = Rows.of_labels(y[::step].astype(np.int64))
    halves = rows.splits(2, generator("leaks"))[-1] if len(rows) >= _FEWEST_ROWS else None
    warnings = []
    for name, values in _worth_a_look(frame.iloc[::step], rows, halves).items():
        column = learn_column(values)
        features = column.encode(values)
        if _looks_like_identifier(values, column, features):
            warnings.append(f"Column {name!r} looks like an identifier. Leave it out with --drop.")
        if halves and (
            _gives_label_away(features, column, rows, halves) or _words_give_label_away(values, column, rows)
        ):
            warnings.append(
                f"Column {name!r} alone gives the label away. If it is not known at the time of the "
                "decision, leave it out with --drop: the costs shown are then too good."
            )
    return warnings


def _worth_a_look(frame: pd.DataFrame, rows: Rows, halves: Split | None) -> pd.DataFrame:
    """Leave out the plain numbers that are clearly neither identifiers nor leaks, as most of a wide table is."""
    if halves is None:
        return frame
    plain = np.flatnonzero(plain_numeric_columns(frame))
    cleared = [
        index
        for index, numbers in zip(plain, frame.take(plain, axis=1).to_numpy(float).T, strict=True)
        if not _could_be_identifiers(numbers) and not _could_give_label_away(numbers, rows, halves)
    ]
    return frame.drop(columns=frame.columns[cleared])


def _could_be_identifiers(numbers: Array) -> bool:
    if not (numbers == np.floor(numbers)).all():
        return False
    are_rounded = np.abs(numbers).max() >= EXACT_FLOAT_LIMIT
    return bool(are_rounded or len(pd.unique(numbers)) > _DISTINCT_SHARE_OF_IDS * len(numbers))


def _could_give_label_away(numbers: Array, rows: Rows, halves: Split) -> bool:
    if rows.n_classes > _FEW_CLASSES:  # the bound would take longer than the tree
        return True
    return best_recall(numbers[halves.test], rows.y[halves.test], _most_ranges(rows)) >= _HOPELESS_RECALL


def _most_ranges(rows: Rows) -> int:
    return 2 * int(np.count_nonzero(rows.counts()))


def repeated_identifiers(frame: pd.DataFrame, ids: pd.Series | None, in_time_order: bool) -> list[str]:
    """Warn of each identifier that several rows share, for a table that was given no groups.

    Parameters
    ----------
    frame : DataFrame
        The columns that may be identifiers, the dropped ones too.
    ids : Series or None
        What the user gave to name each row.
    in_time_order : bool
        Whether the folds are.

    Returns
    -------
    list of str
        The warnings.
    """
    identifiers = [] if ids is None else [ids]
    names = frame.columns.tolist()
    may_be_one = [
        not is_plain or _ID_NAME.search(str(name))
        for name, is_plain in zip(names, holds_plain_numbers(frame), strict=True)
    ]
    candidates = frame[list(compress(names, may_be_one))]
    identifiers += [_filled(values) for _, values in candidates.items() if _looks_like_shared_identifier(values)]
    remedy = "name it with --group in place of --time" if in_time_order else "name it with --group"
    return [
        f"The identifier {values.name!r} repeats: {len(values):,} rows have {values.nunique():,} values. A model may "
        f"be tested on one that it has learned, and look too good. If it is to decide on new ones, {remedy}."
        for values in identifiers
        if not values.is_unique
    ]


def _filled(values: pd.Series) -> pd.Series:
    texts = as_text(values)
    return texts[~is_missing(texts)]


def _looks_like_shared_identifier(values: pd.Series) -> bool:
    """Go by a column's name or the shape of its values, since its counts are like those of any category."""
    kind = kind_of(values)
    has_the_name = bool(_ID_NAME.search(str(values.name)))
    if kind == "date" or (kind == "numeric" and not has_the_name):
        return False
    distinct = _filled(values.drop_duplicates())
    if len(distinct) < max(_FEWEST_IDS, len(values) / _MOST_ROWS_PER_ID):
        return False
    if kind == "numeric":
        return bool(distinct.str.isdigit().all())
    return has_the_name or bool(distinct.str.fullmatch(_ID_VALUE).all())


def _looks_like_identifier(values: pd.Series, column: Column, features: Array) -> bool:
    if len(values) < 20 or column.kind in ("date", "text"):
        return False
    if column.value_type == "categorical":
        return bool(values.nunique() > 0.9 * len(values))

    numbers = features[:, 0]
    if not (numbers % 1 == 0).all():
        return False
    distinct_share = values.nunique() / len(values)
    nearly_consecutive = np.ptp(numbers) < 1.2 * len(numbers)
    counts_the_rows = distinct_share == 1 and (values.is_monotonic_increasing or nearly_consecutive)
    named_like_one = distinct_share > _DISTINCT_SHARE_OF_IDS and _ID_NAME.search(str(values.name))
    return bool(counts_the_rows or named_like_one)


def _gives_label_away(features: Array, column: Column, rows: Rows, halves: Split) -> bool:
    """Say whether a rule on this column, learned from half of the rows, gets nearly all of the others right."""
    train, test = halves
    actual = rows.y[test]
    if actual.min() == actual.max():
        return False
    most_leaves = None if column.value_type == "categorical" else _most_ranges(rows)
    if most_leaves and features.shape[1] == 1 and not _could_give_label_away(features[:, 0], rows, halves):
        return False

    from sklearn.tree import DecisionTreeClassifier

    # Ranks survive the tree's 32-bit floats, and a missing value becomes a value of its own.
    ranks = pd.DataFrame(features).rank(method="dense").fillna(-len(rows)).to_numpy()
    tree = DecisionTreeClassifier(max_leaf_nodes=most_leaves, class_weight="balanced", random_state=0)
    right = tree.fit(ranks[train], rows.y[train]).predict(ranks[test]) == actual
    return _nearly_all(right, actual)


def best_recall(numbers: Array, y: Array, n_ranges: int) -> float:
    """Give the mean recall that no rule can beat which cuts the sorted rows, gaps first, into so many ranges."""
    counts = np.bincount(y)
    classes = y[np.where(np.isnan(numbers), -np.inf, numbers).argsort()]
    # By class and place: the recall if all rows before the place are given that class.
    so_far = np.zeros((len(counts), len(y) + 1))
    so_far[classes, np.arange(1, len(y) + 1)] = 1 / (counts[classes] * np.count_nonzero(counts))
    so_far = so_far.cumsum(axis=1)

    best = so_far.max(axis=0)
    for _ in range(n_ranges - 1):
        best = (so_far + np.maximum.accumulate(best - so_far, axis=1)).max(axis=0)
    return float(best[-1])


def _words_give_label_away(values: pd.Series, column: Column, rows: Rows) -> bool:
    """Ask the same of the words and letters of a column whose values are mostly too rare to tell by themselves."""
    if column.value_type in ("numeric", "date"):
        return False
    sample = np.arange(0, len(rows), 1 + len(rows) // _MOST_TEXTS)
    values, rows = values.iloc[sample], rows.take(sample)
    if values.nunique() < max(30, len(values) / 10):
        return False
    train, test = rows.splits(2, generator("leaks"))[-1]
    actual = rows.y[test]
    if len(np.unique(actual)) < 2:
        return False

    _, bags = Words.learn(values, _MOST_TERMS)
    balanced = replace(rows, weight=1 / rows.counts()[rows.y])
    scores = scored(bags.take(test), fit_terms(bags.take(train), balanced.take(train), ridge=1))[:, :-1]
    answers = scores[:, 0] > 0 if rows.n_classes == 2 else scores.argmax(axis=1)
    return _nearly_all(answers == actual, actual)


def _nearly_all(right: Array, actual: Array) -> bool:
    recalls = pd.Series(right).groupby(actual).mean()
    return bool(recalls.mean() >= _LEAKING_RECALL)
