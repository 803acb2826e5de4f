"""Letting a model that learned from a sample know all the rows of its table as old.

`evaluate` and the champion leave out the rows that a model knows. If it knew only the sample, they would leave out a
table's rare classes and keep the rest, and so price a world without fraud.
"""

import warnings

import numpy as np

from misclass._utils import size_limits
from misclass._utils.spelling import option
from misclass.data.fingerprints import Fingerprints, hash_rows, share_repeated
from misclass.errors import MisclassError, MisclassWarning
from misclass.estimators.base import CostClassifier
from misclass.estimators.query import input_schema, query_for
from misclass.workflows.compare.large_tables import WholeTable


def remember_whole_table(model: CostClassifier, table: WholeTable) -> list[str]:
    """Replace what a model remembers of the sample: by the table's ids, or its latest time, or else its fingerprints.

    Returns
    -------
    list of str
        A warning, if the model has none of these.
    """
    of_sample, model.fingerprints_ = model.fingerprints_, None
    model.seen_ids_ = table.id_hashes
    if model.matures_ is None:
        model.latest_time_ = table.latest_outcome
    elif table.id_hashes is not None and table.times is not None:  # the young rows will be new once they have matured
        model.seen_ids_ = table.id_hashes[table.times <= model.latest_time_]
    if model.seen_ids_ is not None:
        model.seen_ids_ = np.unique(model.seen_ids_)
    if model.seen_ids_ is not None or model.latest_time_ is not None:
        return []

    if sum(stratum.table_rows for stratum in table.sample.classes.values()) > size_limits.ROWS:
        return [_cannot_tell(f"A model remembers at most {size_limits.ROWS:,} rows.")]
    try:
        model.fingerprints_ = _take_fingerprints(model, table, of_sample)
    except MisclassError:  # whose text may quote cells. The comparison itself is done, and must not be lost
        return [_cannot_tell("The table could not be read a second time.")]
    return []


def _take_fingerprints(model: CostClassifier, table: WholeTable, of_sample: Fingerprints | None) -> Fingerprints:
    """Read the table again, since a fingerprint is of a row as the fitted model reads it."""
    queries = (query_for(model, frame) for frame in table.read_again(input_schema(model)) if len(frame))
    with warnings.catch_warnings(action="ignore", category=MisclassWarning):
        parts = [hash_rows(model.encoder_, query.x, query.frame) for query in queries]
    if not parts:
        raise MisclassError("The table has no outcomes any more.")
    hashes = np.concatenate(parts)
    return Fingerprints.of_hashes(hashes, max(share_repeated(hashes), of_sample.repeated_share if of_sample else 0))


def _cannot_tell(cause: str) -> str:
    return (
        f"{cause} So the model cannot tell this table's rows from new ones. Give evaluate only new rows, or compare "
        f"with {option('time')}."
    )
