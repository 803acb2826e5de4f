"""What a model remembers of its training rows, so that a later table's new rows can be told from them."""

import hashlib

import numpy as np
import pandas as pd

from misclass.aliases import ColumnLike
from misclass.arrays import Array
from misclass.features.identifiers import as_ids
from misclass.methods.base import CostClassifier


def remember(model: CostClassifier, ids: ColumnLike | None, time: Array | None) -> None:
    """Store hashes of the training rows' ids, and their latest time, with a fitted model."""
    model.seen_ids_ = None if ids is None else np.unique(id_hashes(ids))
    model.latest_time_ = None if time is None else float(time.max())


def new_ids(model: CostClassifier, ids: ColumnLike) -> Array | None:
    """Say which of some ids the model was not trained on.

    Parameters
    ----------
    model : classifier
        Fitted.
    ids : array-like of shape (n_rows,)
        In any spelling. Read a file's column as written, so that it keeps its leading zeros and all its digits.

    Returns
    -------
    ndarray of bool or None
        None if the model knows no ids, since it did not come from a comparison that was given any.
    """
    if model.seen_ids_ is None:
        return None
    return ~np.isin(id_hashes(ids), model.seen_ids_)


def later_times(model: CostClassifier, time: Array) -> Array | None:
    """Say which times, as `groups_and_time` gives them, lie after all of training; None if the model knows none."""
    if model.latest_time_ is None:
        return None
    return time > model.latest_time_


def id_hashes(ids: ColumnLike) -> Array:
    """Give 64 bits for each id, which are the same for all its spellings, on every machine and in every release."""
    texts = as_ids(pd.DataFrame(index=range(np.size(ids))), ids)
    digests = b"".join(hashlib.blake2b(text.encode(), digest_size=8).digest() for text in texts.tolist())
    return np.frombuffer(digests, "<u8")
