"""Whether a newly registered winner takes the alias `champion`."""

import io
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from misclass.arrays import Array
from misclass.comparison.evidence import Evidence
from misclass.costs.arithmetic import of_rows, realised
from misclass.costs.describe import amount
from misclass.errors import MisclassError
from misclass.methods.base import CostClassifier, Rule
from misclass.methods.storage import load
from misclass.names import positions
from misclass.tracking import registry
from misclass.tracking.store import TrackingStore

SEEN_ROWS = "seen-rows-v1.npy"  # a hash of each training row, among the run's artifacts
LEAST_NEW_ROWS = 50


def _hashes(model: CostClassifier, X: pd.DataFrame) -> Array:
    """Of the rows as the model sees them, so that a file's spelling and order of columns do not matter."""
    hashes = np.zeros(len(X), np.uint64)
    for column in model._query(X).x.T:
        hashes = (hashes ^ (np.nan_to_num(column, nan=np.inf) + 0.0).view(np.uint64)) * np.uint64(0x9E3779B97F4A7C15)
        hashes ^= hashes >> np.uint64(32)
    return hashes


def seen_rows(model: CostClassifier, X: pd.DataFrame) -> bytes:
    """The content of `SEEN_ROWS`."""
    np.save(buffer := io.BytesIO(), _hashes(model, X))
    return buffer.getvalue()


def new_rows(model: CostClassifier, X: pd.DataFrame, seen: Array) -> Array:
    """Which rows the model was not trained on. Of equal rows, as many as it saw count as old."""
    hashes = pd.Series(_hashes(model, X))
    return (hashes.groupby(hashes).cumcount() >= hashes.map(pd.Series(seen).value_counts()).fillna(0)).to_numpy()


def challenge(store: TrackingStore, name: str, version: str, evidence: Evidence) -> str:
    """Move the alias if the challenger's out-of-fold answers cost less on rows new to the champion. Says why."""
    title = f"Registered as {name!r}, version {version}."
    with store.session():
        holder = registry.champion(store, name)
        if holder and str(holder.version) == version:
            return f"{title} It is the champion already."
        wins, why = _duel(store, holder, evidence) if holder else (True, "there was none")
        if not wins:
            return f"{title} Version {holder.version} stays the champion: {why}."
        registry.crown(store, name, version)
    return f"{title} It is now the champion: {why}."


def _duel(store: TrackingStore, holder: Any, evidence: Evidence) -> tuple[bool, str]:
    X, (rows, paid) = evidence.plan.data.X, evidence.winner_paid()
    try:
        with tempfile.TemporaryDirectory() as folder:
            model = load(store.download(f"models:/{holder.name}/{holder.version}", Path(folder, "model")))
            seen = np.load(store.download(f"runs:/{holder.run_id}/{SEEN_ROWS}", Path(folder)))
        new = new_rows(model, X, seen)[rows]
        rows, paid, count = rows[new], paid[new], len(np.unique(rows[new]))
        if count < LEAST_NEW_ROWS:
            return False, f"only {count} tested rows are new to it, and {LEAST_NEW_ROWS} are needed"
        takes_costs = model._rule is Rule.MINIMUM_RISK or (
            model._rule is not Rule.TRAINED and not evidence.plan.costs.columns
        )
        answers = model._decide(model._query(X.iloc[rows]), evidence.plan.costs if takes_costs else None)[0]
    except MisclassError as error:
        return (
            False,
            f"it cannot be judged on this table, so move the alias yourself if you wish. {error}".rstrip("."),
        )
    answers = np.array(positions(model.classes_, evidence.classes))[answers]
    if answers.min() < 0:
        return False, "it answers with classes that this table lacks, so move the alias yourself if you wish"
    theirs = realised(of_rows(evidence.table, rows), evidence.actual[rows], answers).mean()
    costs = f"on {count:,} new rows the challenger costs {amount(paid.mean())} per row, against {amount(theirs)}"
    return bool(paid.mean() < theirs), costs
