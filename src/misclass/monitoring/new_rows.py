"""Which rows of today's table a model was not trained on: by their ids, their times, or else their values."""

import io
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd

from misclass.arrays import Array
from misclass.features.copies import comparable_features, originals_of
from misclass.methods.asking import query_for
from misclass.methods.base import CostClassifier
from misclass.methods.training_data import numbered
from misclass.monitoring.seen import later_times, new_ids
from misclass.runner.units import Data
from misclass.seeds import generator

SEEN_ROWS = "seen-rows-v1.npy"  # a hash of each training row, in the table's order, among the run's artifacts
_MIXER = np.uint64(0x9E3779B97F4A7C15)  # the stored hashes depend on it
_MOST_CHANCE = 0.05  # that a new row has the values of an old one, if values are to tell rows apart
_TELLING_RUN = 32  # rows in one order, which chance does not repeat

_NO_ROW_KNOWN = "No row has the values of a training row. If old rows were edited, they flatter the champion."
_NOT_APART = "Many rows are equal, so their values cannot be trusted to tell new from old"


class NewRows(NamedTuple):
    """Which rows are new, how that was told, and why it may be wrong."""

    is_new: Array
    told_by: str  # "id", "time" or "values"
    doubt: str | None = None


def seen_rows(model: CostClassifier, X: pd.DataFrame) -> bytes:
    """Give the content of `SEEN_ROWS`."""
    buffer = io.BytesIO()
    np.save(buffer, _row_hashes(query_for(model, X).x))
    return buffer.getvalue()


def new_rows(
    model: CostClassifier, data: Data, ids: pd.Series | None, time: Array | None, seen: Callable[[], Array]
) -> NewRows:
    """Say which rows a model was not trained on. A copy of an old row is old, whatever its id or time.

    Parameters
    ----------
    model : classifier
        The winner of an earlier comparison.
    data : Data
        Today's table.
    ids, time : array-like of shape (n_rows,) or None
        Each is of use only if the model's comparison was given it too.
    seen : callable
        Fetches the model's `SEEN_ROWS`, if the values must decide.

    Returns
    -------
    NewRows
        For each row of the table.
    """
    query = query_for(model, data.X)
    actual, _ = numbered(data.y)
    originals = originals_of(comparable_features(query.x, model.encoder_, query.frame), actual)
    if originals is None:
        originals = np.arange(len(actual))

    if ids is not None and (has_new_id := new_ids(model, ids)) is not None:
        found = NewRows(has_new_id, "id")
    elif time is not None and (is_later := later_times(model, time)) is not None:
        found = NewRows(is_later, "time")
    else:
        found = _by_values(query.x, originals, seen())
        if found.doubt:
            remedy = "The champion has no ids yet." if ids is not None else "Name the rows with --id."
            found = found._replace(doubt=f"{found.doubt} {remedy}")
    return found._replace(is_new=~np.isin(originals, originals[~found.is_new]))


def _by_values(x: Array, originals: Array, seen: Array) -> NewRows:
    """Go by hashes. Where in doubt, take a row for new: an old one then favours the model that has learned it."""
    hashes = _row_hashes(x)
    if _chance_of_a_match(x, hashes[np.unique(originals)], seen) <= _MOST_CHANCE:
        is_new = _beyond_counts(hashes, seen)
        return NewRows(is_new, "values", _NO_ROW_KNOWN if is_new.all() else None)

    if (is_old := _shared_run(hashes, seen)) is not None:
        return NewRows(~is_old, "values", f"{_NOT_APART}: rows in the order of the training rows count as old.")

    # The table may be sorted by class, so its order must not decide which of some equal rows count as new.
    order = generator("new rows").permutation(len(hashes))
    is_new = np.empty(len(hashes), bool)
    is_new[order] = _beyond_counts(hashes[order], seen)
    if np.count_nonzero(~is_new) == len(seen):
        return NewRows(is_new, "values", f"{_NOT_APART}: as many of each kind as were trained on count as old.")
    return NewRows(np.ones_like(is_new), "values", f"{_NOT_APART}: all count as new, which may flatter the champion.")


def _chance_of_a_match(x: Array, hashes_without_copies: Array, seen: Array) -> float:
    """Estimate how often a new row has the values of an old one.

    Rows made of shuffled columns show it, unless the columns depend on each other. Then both tables repeat themselves.
    """
    made_up = _row_hashes(generator("made-up rows").permuted(x, axis=0))
    repeated_shares = [pd.Series(hashes).duplicated().mean() for hashes in (hashes_without_copies, seen)]
    has_several_columns = x.shape[1] > 1
    return float(max(np.isin(made_up, seen).mean() * has_several_columns, min(repeated_shares)))


def _beyond_counts(hashes: Array, seen: Array) -> Array:
    """Say which rows are left when, of each set of equal ones, as many as were seen are taken from the front."""
    rows = pd.Series(hashes)
    times_seen = rows.map(pd.Series(seen).value_counts()).fillna(0)
    return (rows.groupby(rows).cumcount() >= times_seen).to_numpy()


def _shared_run(hashes: Array, seen: Array) -> Array | None:
    """Mark the rows that the two tables share, if one was made of the other by adding or cutting rows at its ends."""
    for start, start_in_seen in ((_find(seen, hashes), 0), (0, _find(hashes, seen))):
        if min(start, start_in_seen) < 0:
            continue
        length = min(len(hashes) - start, len(seen) - start_in_seen)
        run = hashes[start : start + length]
        is_telling = np.count_nonzero(np.diff(run)) >= _TELLING_RUN
        if is_telling and np.array_equal(run, seen[start_in_seen : start_in_seen + length]):
            return np.isin(np.arange(len(hashes)), range(start, start + length))
    return None


def _find(wanted: Array, among: Array) -> int:
    """Give the position among some hashes at which the first of the wanted ones stand in a row, or -1."""
    return among.tobytes().find(wanted[:_TELLING_RUN].tobytes()) // among.itemsize


def _row_hashes(x: Array) -> Array:
    """Hash the rows as a model sees them, so that a file's spelling and its other columns do not matter."""
    hashes = np.zeros(len(x), np.uint64)
    for feature in x.T:
        canonical = np.nan_to_num(feature, nan=np.inf) + 0.0  # one pattern of bits for all NaNs, and one for zero
        hashes = (hashes ^ canonical.view(np.uint64)) * _MIXER
        hashes ^= hashes >> np.uint64(32)
    return hashes
