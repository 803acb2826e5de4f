"""Which rows of a table a model was trained on: by their ids, their values, or else their times."""

import hashlib
from typing import NamedTuple

import numpy as np
import pandas as pd

from misclass._utils.aliases import ColumnLike
from misclass._utils.arrays import Array
from misclass.data.dataset import Dataset
from misclass.data.fingerprints import Fingerprints, hash_rows
from misclass.data.identifiers import as_ids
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


def find_known_rows(model: CostClassifier, data: Dataset) -> KnownRows:
    """Find a model's training rows in a table. A copy of one counts too, whatever its id or time."""
    has_ids, by_id = False, np.zeros(len(data), bool)
    if data.ids is not None and model.seen_ids_ is not None:
        has_ids, by_id = True, np.isin(hash_ids(data.ids), model.seen_ids_)

    is_known, knows_values = by_id, False
    if fingerprints := model.fingerprints_:
        query = query_for(model, data.X)
        is_known = fingerprints.match(hash_rows(model.encoder_, query.x, query.frame), by_id)
        knows_values = fingerprints.knows_single_rows or bool(is_known.any())

    if has_ids or knows_values:
        return KnownRows(is_known, "id" if has_ids else "values")
    if (is_later := find_later_rows(model, data)) is not None:
        return KnownRows(~is_later, "time")
    return KnownRows(is_known, "values", is_sure=False)


def find_later_rows(model: CostClassifier, data: Dataset) -> Array | None:
    """Mark the rows that are later than all training rows. Give None unless both have times."""
    if data.time is None or model.latest_time_ is None:
        return None
    return data.time > model.latest_time_


def hash_ids(ids: ColumnLike) -> Array:
    """Give 64 bits for each id, which are the same for all its spellings, on every machine and in every release."""
    texts = as_ids(pd.Series(ids))
    digests = b"".join(hashlib.blake2b(text.encode(), digest_size=8).digest() for text in texts.tolist())
    return np.frombuffer(digests, "<u8")
