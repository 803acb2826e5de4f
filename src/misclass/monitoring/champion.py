"""Whether a newly registered winner takes the alias `champion`."""

import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from misclass.arrays import Array
from misclass.costs.describe import amount
from misclass.errors import MisclassError
from misclass.methods.foreign_storage import UnopenedError
from misclass.methods.storage import load
from misclass.monitoring.duel import LEAST_NEW_ROWS, Challenger, Duel, duel
from misclass.monitoring.new_rows import SEEN_ROWS, new_rows
from misclass.tracking import registry
from misclass.tracking.store import TrackingError, TrackingStore

if TYPE_CHECKING:
    from mlflow.entities.model_registry import ModelVersion

TAG_PREFIX = "misclass.challenge."
_TAKES_THE_ALIAS = ("first", "won")


@dataclass
class Challenge:
    """What came of registering a winner.

    Attributes
    ----------
    name, version : str
        The challenger in the registry.
    opponent : str or None
        The version that was the champion.
    outcome : {"first", "won", "not_cheaper", "too_few_new_rows", "not_judged", "champion_already"}
        With the first two the alias moves.
    reason : str
        For the outcome, as part of a sentence.
    new_rows : int or None
        The tested rows that are new to the opponent.
    told_by, doubt : str or None
        As in `NewRows`.
    duel : Duel or None
        The figures, if it came to the test.
    """

    name: str
    version: str
    opponent: str | None
    outcome: str = "first"
    reason: str = "there was none"
    new_rows: int | None = None
    told_by: str | None = None
    doubt: str | None = None
    duel: Duel | None = None

    @property
    def champion(self) -> str | None:
        """The version that has the alias afterwards."""
        return self.version if self.outcome in _TAKES_THE_ALIAS else self.opponent

    def in_words(self) -> str:
        """Say what happened, and why."""
        registered = f"Registered as {self.name!r}, version {self.version}."
        if self.outcome == "champion_already":
            return f"{registered} It is the champion already."
        if self.champion == self.version:
            said = f"{registered} It is now the champion: {self.reason}."
        else:
            said = f"{registered} Version {self.champion} stays the champion: {self.reason}."
        return f"{said} {self.doubt}" if self.doubt else said

    def summary(self) -> dict[str, Any]:
        """Give the outcome and the figures, for `summary.json` and the version's tags."""
        keys = ["name", "version", "opponent", "champion", "outcome", "new_rows", "told_by", "doubt"]
        summary = {key: getattr(self, key) for key in keys}
        if self.duel:
            summary["challenger_cost"] = self.duel.challenger_cost
            summary["champion_cost"] = self.duel.champion_cost
            summary["saving"], summary["saving_low"], summary["saving_high"] = self.duel.saving
        return summary


def challenge(
    store: TrackingStore, name: str, version: str, challenger: Challenger, trust: Sequence[str] = ()
) -> Challenge:
    """Move the alias if the challenger is significantly cheaper on new rows, and record the outcome on its version.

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
    Challenge
        What happened, and why.
    """
    with store.session():
        champion = registry.champion(store, name)
        result = Challenge(name, version, str(champion.version) if champion else None)
        if result.opponent == version:
            result.outcome = "champion_already"
            return result
        if champion:
            _judge(result, store, champion, challenger, trust)

        # In this order, a command that is interrupted between the two leaves no champion without its record.
        registry.record(store, name, version, TAG_PREFIX, result.summary(), result.in_words())
        if result.champion == version:
            registry.crown(store, name, version)
    return result


def _judge(
    result: Challenge, store: TrackingStore, champion: "ModelVersion", challenger: Challenger, trust: Sequence[str]
) -> None:
    """Fill in the result, as far as the champion can be judged."""
    try:
        with tempfile.TemporaryDirectory() as folder:
            model = load(store.download(f"models:/{champion.name}/{champion.version}", Path(folder, "model")), trust)
        found = new_rows(model, challenger.data, challenger.ids, challenger.time, partial(_seen, store, champion))
        result.new_rows = int(found.is_new[challenger.tested].sum())
        result.told_by, result.doubt = found.told_by, found.doubt
        if result.new_rows >= LEAST_NEW_ROWS:
            result.duel = duel(model, challenger, found.is_new)
    except TrackingError:
        raise
    except UnopenedError as error:
        result.outcome = "not_judged"
        result.reason = f"it could not be loaded, and so was not challenged. {error}\nThen compare again"
    except MisclassError as error:
        cause = str(error).rstrip(".")
        result.outcome = "not_judged"
        result.reason = f"it cannot be judged on this table, so move the alias yourself if you wish. {cause}"
    else:
        result.outcome, result.reason = _outcome_and_reason(result)


def _outcome_and_reason(result: Challenge) -> tuple[str, str]:
    told_by = f"by their {result.told_by}"
    if result.duel is None:
        too_few = f"only {result.new_rows} tested rows are new to it {told_by}, and {LEAST_NEW_ROWS} are needed"
        return "too_few_new_rows", too_few

    challenger_cost, champion_cost, saving = result.duel
    figures = (
        f"on {result.new_rows:,} new rows the challenger costs {amount(challenger_cost)} per row, against "
        f"{amount(champion_cost)}. The 95% interval of the saving is {amount(saving.low)} to {amount(saving.high)}"
    )
    if result.duel.challenger_wins:
        return "won", figures
    return "not_cheaper", f"{figures}, and must lie above 0"


def _seen(store: TrackingStore, champion: "ModelVersion") -> Array:
    artifacts = store.client.list_artifacts(champion.run_id) if champion.run_id else []
    if SEEN_ROWS not in [artifact.path for artifact in artifacts]:
        raise MisclassError("Its training rows are not known, since no comparison registered it.")
    with tempfile.TemporaryDirectory() as folder:
        return np.load(store.download(f"runs:/{champion.run_id}/{SEEN_ROWS}", Path(folder)))
