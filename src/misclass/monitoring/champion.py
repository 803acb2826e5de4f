"""Whether a newly registered winner takes the alias `champion`."""

import io
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pandas as pd

from misclass.arrays import Array
from misclass.costs.arithmetic import of_rows, realised
from misclass.costs.describe import amount
from misclass.costs.limits import Limit
from misclass.costs.matrix import CostMatrix, action_labels
from misclass.costs.policy import Policy, Rule
from misclass.costs.pricing_rows import PricingRows
from misclass.errors import MisclassError
from misclass.methods.asking import query_for, scores_of
from misclass.methods.base import CostClassifier
from misclass.methods.foreign_storage import UnopenedError
from misclass.methods.storage import load
from misclass.methods.training_data import numbered
from misclass.names import positions
from misclass.runner.units import Data
from misclass.tracking import registry
from misclass.tracking.store import TrackingStore

if TYPE_CHECKING:
    from mlflow.entities.model_registry import ModelVersion

SEEN_ROWS = "seen-rows-v1.npy"  # a hash of each training row, among the run's artifacts
LEAST_NEW_ROWS = 50
_MIXER = np.uint64(0x9E3779B97F4A7C15)  # the stored hashes depend on it


class Challenger(NamedTuple):
    """A winner's record: what its out-of-fold answers to some rows of a table cost."""

    data: Data
    costs: CostMatrix
    limits: list[Limit]
    base_rates: dict[str, float]
    tested: Array  # row numbers, repeated if the cross-validation was
    paid: Array


class _Outcome(NamedTuple):
    challenger_wins: bool
    reason: str


def challenge(store: TrackingStore, name: str, version: str, challenger: Challenger, trust: Sequence[str] = ()) -> str:
    """Move the alias if the challenger costs less on rows that are new to the champion.

    Parameters
    ----------
    store : TrackingStore
        Holds the registry.
    name, version : str
        The challenger in the registry.
    challenger : Challenger
        Its record.
    trust : sequence of str, optional
        The foreign types that the champion may load.

    Returns
    -------
    str
        What happened, and why.
    """
    registered = f"Registered as {name!r}, version {version}."
    with store.session():
        champion = registry.champion(store, name)
        if champion and str(champion.version) == version:
            return f"{registered} It is the champion already."
        outcome = _duel(store, champion, challenger, trust) if champion else _Outcome(True, "there was none")
        if champion and not outcome.challenger_wins:
            return f"{registered} Version {champion.version} stays the champion: {outcome.reason}."
        registry.crown(store, name, version)
    return f"{registered} It is now the champion: {outcome.reason}."


def _duel(store: TrackingStore, champion: "ModelVersion", challenger: Challenger, trust: Sequence[str]) -> _Outcome:
    try:
        with tempfile.TemporaryDirectory() as folder:
            model = load(store.download(f"models:/{champion.name}/{champion.version}", Path(folder, "model")), trust)
            seen = np.load(store.download(f"runs:/{champion.run_id}/{SEEN_ROWS}", Path(folder)))
        is_new = new_rows(model, challenger.data.X, seen)[challenger.tested]
        rows = challenger.tested[is_new]
        n_new = len(np.unique(rows))
        if n_new < LEAST_NEW_ROWS:
            return _Outcome(False, f"only {n_new} tested rows are new to it, and {LEAST_NEW_ROWS} are needed")
        weight = _weights(challenger.data, rows)
        champion_cost = np.average(_costs_paid(model, challenger, rows), weights=weight)
    except UnopenedError as error:
        return _Outcome(False, f"it could not be loaded, and so was not challenged. {error}\nThen compare again")
    except MisclassError as error:
        cause = str(error).rstrip(".")
        return _Outcome(False, f"it cannot be judged on this table, so move the alias yourself if you wish. {cause}")

    challenger_cost = np.average(challenger.paid[is_new], weights=weight)
    costs = f"the challenger costs {amount(challenger_cost)} per row, against {amount(champion_cost)}"
    return _Outcome(bool(challenger_cost < champion_cost), f"on {n_new:,} new rows {costs}")


def _weights(data: Data, rows: Array) -> Array:
    return np.ones(len(rows)) if data.test_weight is None else data.test_weight[rows]


def _costs_paid(model: CostClassifier, challenger: Challenger, rows: Array) -> Array:
    """Give what the champion's answers to some rows cost, under the challenger's costs, base rates and limits."""
    data = challenger.data
    actual, classes = numbered(data.y)
    query = query_for(model, data.X.iloc[rows])
    scores = scores_of(model, query)
    policy = _policy_under(model.policy_, challenger).with_limits([]).with_limits(challenger.limits)
    if policy.limits:
        pricing_rows = PricingRows.of(scores, actual[rows], _weights(data, rows), query.frame, policy.columns)
        policy = policy.priced(challenger.limits, pricing_rows)

    numbers = np.array(positions(policy.actions, action_labels(challenger.costs, classes)))
    actions = numbers[policy.choose(scores, query.frame)]
    if actions.min() < 0:
        raise MisclassError("It gives answers for which today's costs have no price.")
    table = challenger.costs.to_array(classes, data.X)
    return realised(of_rows(table, rows), actual[rows], actions)


def _policy_under(policy: Policy, challenger: Challenger) -> Policy:
    """Let the champion decide by today's costs and base rates, as far as it can without a refit."""
    if policy.rule is Rule.TRAINED:
        return policy
    takes_formulas = policy.rule in (Rule.MINIMUM_RISK, Rule.BLIND)
    if takes_formulas or not challenger.costs.columns:
        policy = policy.with_costs(challenger.costs)
    return policy.with_base_rates(challenger.base_rates or None)


def seen_rows(model: CostClassifier, X: pd.DataFrame) -> bytes:
    """Give the content of `SEEN_ROWS`."""
    buffer = io.BytesIO()
    np.save(buffer, _row_hashes(model, X))
    return buffer.getvalue()


def new_rows(model: CostClassifier, X: pd.DataFrame, seen: Array) -> Array:
    """Say which rows the model was not trained on. Of equal rows, as many as it saw count as old."""
    hashes = pd.Series(_row_hashes(model, X))
    times_seen = hashes.map(pd.Series(seen).value_counts()).fillna(0)
    earlier_copies = hashes.groupby(hashes).cumcount()
    return (earlier_copies >= times_seen).to_numpy()


def _row_hashes(model: CostClassifier, X: pd.DataFrame) -> Array:
    """Hash the rows as the model sees them, so that a file's spelling and order of columns do not matter."""
    hashes = np.zeros(len(X), np.uint64)
    for feature in query_for(model, X).x.T:
        canonical = np.nan_to_num(feature, nan=np.inf) + 0.0  # one pattern of bits for all NaNs, and one for zero
        hashes = (hashes ^ canonical.view(np.uint64)) * _MIXER
        hashes ^= hashes >> np.uint64(32)
    return hashes
