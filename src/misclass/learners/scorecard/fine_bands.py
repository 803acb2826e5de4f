"""The fine bands that a fit starts from. They do not depend on the classes, and they show no rare value."""

import numpy as np
import pandas as pd

from misclass._utils.arrays import Array
from misclass._utils.hashes import is_hidden
from misclass._utils.names import NOT_FOUND, positions
from misclass.data.features.kinds.base import Column
from misclass.data.features.kinds.categorical import CategoricalColumn
from misclass.data.features.privacy import FEWEST_AVERAGED, fewest_to_name
from misclass.io.schema import DATE
from misclass.learners.scorecard.bands import Bands, Groups, Ranges

_TAIL = np.array([0.005, 0.01, 0.02])  # cut finely, since rare classes lie there
_SHARES = np.concatenate([_TAIL, np.arange(1, 25) / 25, 1 - _TAIL[::-1]])
_LEEWAY = 1 / 80  # of the rows: how far an edge may move to be a round number
_ROUNDING = 1e-9  # 0.3 / 0.1 must count as 3


def fine_bands(column: Column, cells: pd.Series, encoded: Array) -> Bands:
    """Divide a training column, given its cells and its first feature."""
    if isinstance(column, CategoricalColumn):
        return _named_categories(column, cells)
    are_dates = column.value_type == DATE
    values = np.sort(encoded[~np.isnan(encoded)])
    edges = _find_edges(np.floor(values) if are_dates else values, are_dates)
    return Ranges(_with_enough_rows(edges, values, fewest_to_name(len(encoded))), are_dates)


def _named_categories(column: CategoricalColumn, cells: pd.Series) -> Groups:
    """Give a group to each category that a model may name. Its rare spellings, such as in capitals, join it."""
    names = [name for name in column.categories if not is_hidden(name)]
    band_of_code = np.full(len(column.categories) + 1, len(names))
    if names:
        found = np.array(positions(column.names_by(cells), names))
        band_of_code[:-1] = np.where(found == NOT_FOUND, len(names), found)
    return Groups([[name] for name in names], band_of_code)


def _find_edges(values: Array, are_dates: bool) -> Array:
    """Find a round number near each quantile of sorted values."""
    n_rows = len(values)
    cuts = np.flatnonzero(values[1:] > values[:-1]) + 1  # the rows at which a new value starts
    if len(cuts) > len(_SHARES):
        targets = _SHARES * n_rows
        above = np.searchsorted(cuts, targets).clip(1, len(cuts) - 1)
        cuts = np.unique(cuts[above - (targets - cuts[above - 1] < cuts[above] - targets)])

    # With several rows on each side, an edge does not tell the value of any one.
    reach = np.minimum(_LEEWAY * n_rows, np.minimum(cuts, n_rows - cuts) / 3).astype(int).clip(FEWEST_AVERAGED)
    low, high = values[(cuts - reach).clip(0)], values[(cuts + reach - 1).clip(max=n_rows - 1)]
    return np.unique(_round_days(low, high) if are_dates else _round_numbers(low, high, values[cuts]))


@np.errstate(all="ignore")  # numbers near the limits of a float give no edge
def _round_numbers(low: Array, high: Array, wanted: Array) -> Array:
    """Give the roundest number above `low` and up to `high`; of several, the nearest to `wanted`."""
    unit = 10 ** np.floor(np.log10(high - low) + _ROUNDING)
    edges = np.full(len(low), np.nan)
    for step in (unit, 5 * unit, 10 * unit):
        first, last = np.floor(low / step + _ROUNDING) + 1, np.floor(high / step + _ROUNDING)
        edges = np.where(first <= last, np.round(wanted / step).clip(first, last) * step, edges)
    return np.array([float(f"{edge:.15g}") + 0.0 for edge in edges[np.isfinite(edges)]])  # adding 0 turns -0 into 0


def _round_days(low: Array, high: Array) -> Array:
    """Give the start of a year or a month after `low` and up to `high`, or else the day in the middle."""
    edges = np.ceil((low + high) / 2)
    for unit in ("datetime64[M]", "datetime64[Y]"):
        starts = high.astype(np.int64).astype("datetime64[D]").astype(unit).astype("datetime64[D]").astype(float)
        edges = np.where(starts > low, starts, edges)
    return edges


def _with_enough_rows(edges: Array, values: Array, fewest: float) -> Array:
    """Drop edges until every band holds so many of the sorted values."""
    kept = []
    rows_below_last = 0
    for edge, rows_below in zip(edges.tolist(), np.searchsorted(values, edges).tolist(), strict=True):
        if min(rows_below - rows_below_last, len(values) - rows_below) >= fewest:
            kept.append(edge)
            rows_below_last = rows_below
    return np.array(kept, float)
