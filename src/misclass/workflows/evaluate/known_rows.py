"""Which rows of a table a model was trained on: by their ids, their values, or else their times."""

from typing import NamedTuple

import numpy as np

from misclass._utils.arrays import Array
from misclass.data.dataset import Dataset
from misclass.data.fingerprints import Fingerprints, hash_rows
from misclass.data.identifiers import hash_ids
from misclass.data.roles import Roles, column_names
from misclass.estimators.base import CostClassifier
from misclass.estimators.query import query_for


class KnownRows(NamedTuple):
    """The rows of a table that a model was trained on.

    Attributes
    ----------
    is_known : ndarray of bool of shape (n_rows,)
        For each row.
    told_by : {"id", "values", "time"}
        How they were recognised.
    is_sure : bool
        False if the model has no means of recognising its rows in this table, so that all count as new.
    """

    is_known: Array
    told_by: str
    is_sure: bool = True


def remember(model: CostClassifier, data: Dataset, roles: Roles) -> None:
    """Store with a comparison's winner what it needs to recognise the comparison's rows in a later table."""
    query = query_for(model, data.X)
    model.fingerprints_ = Fingerprints.learn(model.encoder_, query.x, query.frame, data.actual)
    model.seen_ids_ = None if data.ids is None else np.unique(hash_ids(data.ids))
    model.latest_time_ = None if data.time is None else float(data.time.max())
    remembered = ["id", "time", "group"]
    if model.policy_.is_uplift or roles.propensity is not None:
        remembered += ["taken", "propensity"]
    model.role_columns_ = {role: name for role in remembered for name in column_names(getattr(roles, role))}


class Traces(NamedTuple):
    """What is needed of a batch to tell its training rows, once the whole table has been seen."""

    start: int  # the number of rows before it
    has_known_id: Array
    hashes: Array


class KnownRowFinder:
    """Finds a model's training rows in a table of many batches. A copy of one counts too, whatever its id or time.

    `add` all batches, `finish`, and then `mark` each. The memory grows with the training table, and not with this one.

    Parameters
    ----------
    model : classifier
        Fitted.
    most_tested : int
        Whether rows match the fingerprints beyond chance is tested on so many different ones at most.

    Attributes
    ----------
    n_rows : int
        How many were added.
    was_given_ids : bool
        Whether they have ids.
    told_by, is_sure
        As in `KnownRows`.
    """

    def __init__(self, model: CostClassifier, most_tested: int) -> None:
        self._model = model
        self._most_tested = most_tested
        self.n_rows = 0
        self.was_given_ids = self._has_times = self._match_beyond_chance = False
        # Hashes: of the tested rows, of those known by id or by order, and of those not yet searched for that order.
        self._tested = self._known = self._unsearched = np.zeros(0, np.uint64)
        self._runs: list[tuple[int, int]] = []  # of rows that are the training table in its order

    def add(self, data: Dataset) -> Traces:
        """Look at the next batch."""
        model, start = self._model, self.n_rows
        has_known_id, hashes = np.zeros(len(data), bool), np.zeros(len(data), np.uint64)
        if not len(data):
            return Traces(start, has_known_id, hashes)
        self.n_rows += len(data)
        self.was_given_ids, self._has_times = data.ids is not None, find_later_rows(model, data) is not None
        if data.ids is not None and model.seen_ids_ is not None:
            has_known_id = _are_among(hash_ids(data.ids), model.seen_ids_)
        if model.fingerprints_:
            query = query_for(model, data.X)
            hashes = hash_rows(model.encoder_, query.x, query.frame)
            self._tested = np.union1d(self._tested, hashes)[: self._most_tested]  # the lowest are a random sample
            self._add_known(hashes[has_known_id], model.fingerprints_)
            self._unsearched = np.append(self._unsearched, hashes)
            if len(self._unsearched) >= 2 * model.fingerprints_.n_rows:
                self._search_for_whole_table(model.fingerprints_)
        return Traces(start, has_known_id, hashes)

    def _add_known(self, hashes: Array, fingerprints: Fingerprints) -> None:
        if len(hashes):
            self._known = np.union1d(self._known, hashes)[: fingerprints.n_rows + self._most_tested]

    def _search_for_whole_table(self, fingerprints: Fingerprints) -> None:
        is_in_run = fingerprints.find_whole_table(self._unsearched)
        edges = np.flatnonzero(np.diff(is_in_run, prepend=False, append=False)) + self.n_rows - len(is_in_run)
        self._runs += zip(edges[::2], edges[1::2], strict=True)
        self._add_known(self._unsearched[is_in_run], fingerprints)
        self._unsearched = self._unsearched[-fingerprints.n_rows :]  # in which a later run may start

    def finish(self) -> None:
        """Settle how the rows are told."""
        knows_values = False
        if fingerprints := self._model.fingerprints_:
            self._search_for_whole_table(fingerprints)
            knows_values = fingerprints.knows_single_rows or bool(self._runs)
            self._match_beyond_chance = fingerprints.match_beyond_chance(np.setdiff1d(self._tested, self._known))
        has_ids = self.was_given_ids and self._model.seen_ids_ is not None
        self.told_by = "id" if has_ids else "time" if self._has_times and not knows_values else "values"
        self.is_sure = has_ids or knows_values or self._has_times

    def mark(self, data: Dataset, traces: Traces) -> Array:
        """Mark a batch's training rows. Where fingerprints find some, they mark a few new rows too."""
        if self.told_by == "time" and (is_later := find_later_rows(self._model, data)) is not None:
            return ~is_later
        is_known = traces.has_known_id.copy()
        for start, end in self._runs:
            is_known[max(start - traces.start, 0) : max(end - traces.start, 0)] = True
        if (fingerprints := self._model.fingerprints_) and fingerprints.knows_single_rows:
            is_known |= _are_among(traces.hashes, self._known)
            if self._match_beyond_chance:
                is_known |= fingerprints.has_fingerprint(traces.hashes)
        return is_known


def _are_among(hashes: Array, sorted_hashes: Array) -> Array:
    if not len(sorted_hashes):
        return np.zeros(len(hashes), bool)
    return sorted_hashes[np.searchsorted(sorted_hashes[:-1], hashes)] == hashes


def find_known_rows(model: CostClassifier, data: Dataset) -> KnownRows:
    """Find a model's training rows in a table that is in memory."""
    finder = KnownRowFinder(model, len(data))
    traces = finder.add(data)
    finder.finish()
    return KnownRows(finder.mark(data, traces), finder.told_by, finder.is_sure)


def find_later_rows(model: CostClassifier, data: Dataset) -> Array | None:
    """Mark the rows that are later than all training rows. Give None unless both have times."""
    if data.time is None or model.latest_time_ is None:
        return None
    return data.time > model.latest_time_
