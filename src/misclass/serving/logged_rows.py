"""Leaving out the rows that a log has decided already, so that a scheduled `predict` decides each row once."""

from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd

from misclass._utils.arrays import Array
from misclass._utils.names import find_columns
from misclass._utils.spelling import option
from misclass.data.identifiers import as_ids, hash_ids
from misclass.errors import MisclassError
from misclass.io.decision_log.reading import read_ids
from misclass.io.tables import Chunk

_NEED = "The log tells a row that it has decided by its id"


def skip_logged_rows(chunks: Iterable[Chunk], log: str, id_column: str | None, notes: list[str]) -> Iterator[Chunk]:
    """Pass on the rows whose id the log lacks. `notes` gains their count at the end."""
    if id_column is None:
        raise MisclassError(f"{_NEED}. Name that column with {option('id')}.")
    logged = pd.Index(np.unique(np.concatenate([np.empty(0, np.uint64), *map(hash_ids, read_ids(log))])))

    n_skipped = 0
    for typed, kept, given in chunks:
        assert given is not None
        is_logged = logged.get_indexer(_hash_ids_of(given, id_column)) >= 0
        n_skipped += is_logged.sum()
        yield Chunk(typed[~is_logged], kept.drop(index=typed.index[is_logged]), given[~is_logged])
    notes.append(f"Rows left out because the log has decided them already: {n_skipped:,}.")


def _hash_ids_of(given: pd.DataFrame, id_column: str) -> Array:
    [position] = find_columns([id_column], given.columns, f"as {option('id')}")
    ids = as_ids(given.iloc[:, position])
    if (ids == "").any():
        raise MisclassError(f"{_NEED}, but row {(ids == '').idxmax():,} has no {id_column!r}. Give every row one.")
    return hash_ids(ids)
