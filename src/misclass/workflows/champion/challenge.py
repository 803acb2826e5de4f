"""A challenge in the registry: whether a newly registered winner takes the alias `champion`."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from misclass._utils.arrays import Array
from misclass.data.dataset import Dataset
from misclass.errors import MisclassError
from misclass.estimators.base import CostClassifier
from misclass.estimators.query import query_for
from misclass.persistence import row_hashes
from misclass.persistence.skops_archives import UnopenedError
from misclass.persistence.storage import load
from misclass.tracking import registry
from misclass.tracking.store import TrackingError, TrackingStore
from misclass.workflows.champion.contest import Contest, hold_contest
from misclass.workflows.champion.duel import Challenger
from misclass.workflows.evaluate.known_rows import KnownRows, find_known_rows

if TYPE_CHECKING:
    from mlflow.entities.model_registry import ModelVersion

TAG_PREFIX = "misclass.challenge."
_CROWNED = "It is now the champion"


@dataclass
class Challenge:
    """What came of registering a winner.

    Attributes
    ----------
    name, version : str
        The challenger in the registry.
    opponent : str or None
        The version that was the champion.
    contest : Contest
        The outcome, and why.
    """

    name: str
    version: str
    opponent: str | None
    contest: Contest

    @property
    def champion(self) -> str | None:
        """The version that has the alias afterwards."""
        return self.version if self.contest.challenger_wins else self.opponent

    def in_words(self) -> str:
        """Say what happened, and why."""
        if self.contest.outcome == "champion_already":
            result = "It is the champion already."
        elif self.contest.challenger_wins:
            result = f"{_CROWNED}: {self.contest.reason}."
        elif self.champion is None:
            result = f"There is no champion yet: {self.contest.reason}."
        else:
            result = f"Version {self.champion} stays the champion: {self.contest.reason}."
        return f"Registered as {self.name!r}, version {self.version}. {result} {self.contest.doubt or ''}".rstrip()

    def summary(self) -> dict[str, Any]:
        """Give the outcome and the figures, for `summary.json` and the version's tags."""
        summary = {key: getattr(self, key) for key in ("name", "version", "opponent", "champion")}
        summary |= {key: getattr(self.contest, key) for key in ("outcome", "new_rows", "told_by", "doubt")}
        if duel := self.contest.duel:
            summary |= {"challenger_cost": duel.challenger_cost, "champion_cost": duel.champion_cost}
            summary["saving"], summary["saving_low"], summary["saving_high"] = duel.saving
        return summary


def challenge(
    store: TrackingStore, name: str, version: str, challenger: Challenger, trust: Sequence[str] = ()
) -> Challenge:
    """Move the alias if the challenger wins its contest, and record the outcome on the versions.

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
        champion = registry.find_champion(store, name)
        opponent = str(champion.version) if champion else None
        if opponent == version:
            return Challenge(name, version, opponent, Contest("champion_already", "it has the alias"))

        if challenger.doubts:
            contest = Contest.doubted(challenger)
        elif champion is None and challenger.loses_to_todays_rule:
            contest = Contest("not_cheaper", "the winner costs no less than today's rule")
        elif champion is None:
            contest = Contest("first", "there was none")
        else:
            contest = _judge(store, champion, version, challenger, trust)
        result = Challenge(name, version, opponent, contest)

        # In this order, a command that is interrupted leaves no champion without its record.
        registry.record(store, name, version, TAG_PREFIX, result.summary(), result.in_words())
        if contest.challenger_wins:
            registry.set_champion(store, name, version)
            if opponent:
                dethroned = f"Version {version} has since taken its place. Before that, it became the champion"
                registry.reword(store, name, opponent, _CROWNED, dethroned)
                registry.set_tag(store, name, opponent, f"{TAG_PREFIX}champion", version)
    return result


def _judge(
    store: TrackingStore, champion: "ModelVersion", version: str, challenger: Challenger, trust: Sequence[str]
) -> Contest:
    data = challenger.case.data
    try:
        model, known = _open_version(store, champion, data, trust)
        return hold_contest(model, challenger, known, _find_rows_known_earlier(store, champion, version, data, trust))
    except TrackingError:
        raise
    except UnopenedError as error:
        return Contest("not_judged", f"it could not be loaded, and so was not challenged. {error}\nThen compare again")
    except MisclassError as error:
        remedy = "it cannot be judged on this table, so move the alias yourself if you wish"
        return Contest("not_judged", f"{remedy}. {str(error).rstrip('.')}")


def _find_rows_known_earlier(
    store: TrackingStore, champion: "ModelVersion", challenger: str, data: Dataset, trust: Sequence[str]
) -> Iterator[Array]:
    """Yield the rows of a table that each version before the champion was trained on, the latest version first."""
    if int(challenger) < int(champion.version):  # the challenger is one of them
        yield np.ones(len(data), bool)
    for version in registry.list_versions(store, champion.name):
        if int(version.version) < int(champion.version):
            with suppress(MisclassError):  # one that cannot be loaded, or cannot read this table, knows none of it
                yield _open_version(store, version, data, trust)[1].is_known


def _open_version(
    store: TrackingStore, version: "ModelVersion", data: Dataset, trust: Sequence[str]
) -> tuple[CostClassifier, KnownRows]:
    """Load a version, and find its training rows in a table."""
    with tempfile.TemporaryDirectory() as folder:
        model = load(store.download(f"models:/{version.name}/{version.version}", Path(folder, "model")), trust)
        known = find_known_rows(model, data)
        artifacts = store.client.list_artifacts(version.run_id) if version.run_id and not model.fingerprints_ else []
        if row_hashes.ARTIFACT in [artifact.path for artifact in artifacts]:
            file = store.download(f"runs:/{version.run_id}/{row_hashes.ARTIFACT}", Path(folder, "rows"))
            is_known = row_hashes.match_row_hashes(file, query_for(model, data.X).x, known.is_known)
            known = KnownRows(is_known, known.told_by)
    return model, known
