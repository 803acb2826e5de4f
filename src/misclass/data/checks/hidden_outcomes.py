"""Noticing that the rows with an outcome cannot stand for those without."""

import numpy as np
import pandas as pd
from scipy import stats
from scipy.special import rel_entr

from misclass._utils.arrays import Array
from misclass._utils.seeds import generator
from misclass._utils.spelling import option
from misclass.data.checks.doubts import HIDDEN_OUTCOMES, Doubt
from misclass.data.dataset import Dataset
from misclass.io.frames import as_numbers, kind_of
from misclass.io.parsing.cells import as_text

_LEVEL = 1e-3
_RARELY_SEEN = 0.9  # an action's share of outcomes, over that of the action with most
_LEAST_DISTANCE = 0.2  # in total variation, between the rows with and without an outcome
_MOST_ROWS = 100_000  # with an outcome, and without
_CUTS = [0.01, 0.03, *np.arange(0.1, 0.95, 0.1), 0.97, 0.99]  # a rule often cuts off a thin tail
_MOST_CATEGORIES = 30


def actions_that_hide(actions: Array, has_outcome: Array, sampling_weight: Array | None = None) -> list[int]:
    """List the actions whose rows never have an outcome, or have one clearly less often than those of another.

    The few outcomes of an action such as declining come from rows that someone picked to overrule, and are no guide.
    """
    known = actions >= 0
    weight = np.ones(known.sum()) if sampling_weight is None else sampling_weight[known]
    present, numbers = np.unique(actions[known], return_inverse=True)
    shares = np.bincount(numbers, weight * has_outcome[known]) / np.bincount(numbers, weight)
    sizes = np.bincount(numbers, weight) ** 2 / np.bincount(numbers, weight**2)  # Kish's effective number of rows
    counts = np.column_stack([(1 - shares) * sizes, shares * sizes]).round().astype(int)
    best = (counts[:, 1] / (sizes + 2)).argmax()  # which an action with one row cannot be
    return [
        int(present[number])
        for number, share in enumerate(shares)
        if share == 0
        or (share < _RARELY_SEEN * shares[best] and stats.fisher_exact(counts[[number, best]]).pvalue < _LEVEL)
    ]


def find_hidden_outcomes(data: Dataset, explained: list[str | None]) -> list[Doubt]:
    """Look for the column on which having an outcome depends most, other than those that are `explained`."""
    with_outcome, without = (np.flatnonzero(data.has_outcome == value) for value in (True, False))
    if not len(without) or not len(with_outcome):
        return []
    sides = [_thin_to_even_chances(side, data.table_weight[side]) for side in (with_outcome, without)]
    rows = np.concatenate([side[:: 1 + len(side) // _MOST_ROWS] for side in sides])
    sample = data.X.drop(columns=[name for name in explained if name in data.X]).iloc[rows]

    distances = {
        name: _distance(_bins(values), data.has_outcome[rows], sample.shape[1]) for name, values in sample.items()
    }
    column = max(distances, key=distances.__getitem__, default=None)
    if column is None or distances[column] < _LEAST_DISTANCE:
        return []
    remedy = f"the actions that were taken with {option('taken')}"
    if data.baseline is None:
        remedy = f"today's actions with {option('baseline')}, or {remedy}"
    return [
        Doubt(
            HIDDEN_OUTCOMES,
            column,
            f"{data.count_in_table(without):,} rows have no outcome, and whether a row has one depends on {column!r}. "
            "The model has learned nothing about rows like those, and its saving may not hold for them.",
            f"If an earlier decision hid them, name {remedy}.",
            "If the model will never decide such rows",
        )
    ]


def _thin_to_even_chances(rows: Array, sampling_weight: Array) -> Array:
    """Drop rows of the classes that a sample favours, so that the rest are like the table's."""
    return rows[generator("thinning").random(len(rows)) * sampling_weight.max() < sampling_weight]


def _bins(values: pd.Series) -> Array:
    """Number a column's ranges or its commonest values, with a bin for the gaps."""
    kind = kind_of(values)
    if kind == "categorical":
        texts = as_text(values).fillna("")
        return texts.value_counts().index[:_MOST_CATEGORIES].get_indexer(texts) + 1
    numbers = as_numbers(values, kind)
    is_gap = np.isnan(numbers)
    edges = np.unique(np.quantile(numbers[~is_gap], _CUTS)) if not is_gap.all() else np.empty(0)
    return np.where(is_gap, 0, 1 + np.searchsorted(edges, numbers))


def _distance(bins: Array, has_outcome: Array, n_tests: int) -> float:
    """Give the total variation between the two sets of rows, or 0 if a G-test cannot tell it from chance."""
    counts = np.array([np.bincount(bins[has_outcome == value], minlength=bins.max() + 1) for value in (True, False)])
    counts = counts[:, counts.any(axis=0)]
    if counts.shape[1] < 2:
        return 0.0
    g = 2 * rel_entr(counts, stats.contingency.expected_freq(counts)).sum()
    if stats.chi2.sf(g, counts.shape[1] - 1) >= _LEVEL / n_tests:
        return 0.0
    shares = counts / counts.sum(axis=1, keepdims=True)
    return float(np.abs(shares[0] - shares[1]).sum() / 2)
