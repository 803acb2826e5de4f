"""Columns by whose values a model could recognise rows that belong together, such as one customer's."""

import numpy as np
import pandas as pd

from misclass._utils.arrays import Array
from misclass.data.roles import as_groups
from misclass.io.frames import as_numbers, kind_of
from misclass.io.parsing.cells import as_text

_FEWEST_VALUES = 30  # with fewer, new rows will have the same values
_MOST_ROWS_OF_A_VALUE = 200  # a commoner value is a category
_LEAST_CORRELATION = 0.05
_STANDARD_ERRORS = 4


def find_recognisable(frame: pd.DataFrame, actual: Array) -> dict[str, Array]:
    """Give the columns in which rows with one value tend to share their class, with each row's group by that value.

    Text comes before numbers, since it is likelier to be what names the rows, and then the strongest comes first.
    """
    found = []
    for name, values in frame.items():
        kind = kind_of(values)
        if kind == "date":
            continue
        keys = as_text(values).replace("", None) if kind == "categorical" else pd.Series(as_numbers(values))
        codes, distinct = pd.factorize(keys, sort=kind == "numeric")
        if _FEWEST_VALUES <= len(distinct) < len(codes) and (correlation := _correlation(codes, actual, kind)):
            found.append((kind == "numeric", -correlation, str(name), as_groups(keys)))
    return {name: groups for _, _, name, groups in sorted(found, key=lambda entry: entry[:2])}


def _correlation(codes: Array, actual: Array, kind: str) -> float:
    """Give the intraclass correlation of the class within a column's values, or 0 if it may be chance.

    What neighbouring numbers share is a trend, which holds for new values too, and is taken off.
    """
    sizes = np.bincount(codes + 1)
    is_counted = (codes >= 0) & (sizes[codes + 1] <= _MOST_ROWS_OF_A_VALUE)
    _, codes = np.unique(codes[is_counted], return_inverse=True)
    if not len(codes) or codes.max() + 1 < _FEWEST_VALUES:
        return 0.0
    counts = np.zeros((codes.max() + 1, actual.max() + 1))
    np.add.at(counts, (codes, actual[is_counted]), 1)
    sizes = counts.sum(axis=1)

    n_pairs = (sizes * (sizes - 1)).sum() / 2
    by_chance = np.square(counts.sum(axis=0) / sizes.sum()).sum()  # that two rows have the same class
    if not n_pairs or by_chance == 1:
        return 0.0
    within = (counts * (counts - 1)).sum() / 2 / n_pairs
    shares = counts.sum(axis=0) / sizes.sum()
    # Values with many rows make most of the pairs, so chance is measured on the rows of those pairs.
    expected = ((sizes - 1) @ counts / (2 * n_pairs)) @ shares * 2 - by_chance
    if kind == "numeric":
        expected = max(expected, (counts[1:] * counts[:-1]).sum() / (sizes[1:] @ sizes[:-1]))
    correlation = (within - expected) / (1 - by_chance)
    return float(correlation) if correlation > max(_LEAST_CORRELATION, _STANDARD_ERRORS / np.sqrt(n_pairs)) else 0.0
