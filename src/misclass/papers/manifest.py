"""`plan.json`: what a study consists of. Evaluation reads it and the results that it names, and nothing else."""

import json
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, Self, TypedDict

import pandas as pd

from misclass._utils.files import starts_with, write_bytes
from misclass.errors import MisclassError
from misclass.runner.results import Store

VERSION = 1
# What a result is for: the tables of scores, or only the cost curves.
PURPOSES = ("scores", "curves")
_FILE = "plan.json"


class DatasetFacts(TypedDict):
    """What the evaluation knows of a data set."""

    group: str  # the sets of a group are reported together
    rows: int
    attributes: int
    classes: int
    imbalance: float  # the largest class over the smallest
    overlap: float  # test rows over training rows, for the corrected t-test
    credit: str


class ResultEntry(NamedTuple):
    """Which result lies in the store under `key`."""

    dataset: str
    method: str
    setting: str
    repeat: int
    key: str


@dataclass
class Manifest:
    """A study's plan, as it is stored beside the results.

    Attributes
    ----------
    study : str
        The study's name.
    settings : dict
        The profile, the seed and the study's own settings.
    datasets : dict
        From the name of each set that was run to its facts.
    absent : dict
        From the name of each set that could not be run to the reason.
    results : dict
        From each of `PURPOSES` to its results, in the order of the plan.
    """

    study: str
    settings: dict[str, Any]
    datasets: dict[str, DatasetFacts]
    absent: dict[str, str]
    results: dict[str, list[ResultEntry]]

    def write(self, folder: Path) -> None:
        """Put it into the folder of results."""
        write_bytes(folder / _FILE, json.dumps({"version": VERSION, **asdict(self)}).encode())

    @staticmethod
    def require_replaceable(folder: Path) -> None:
        """Refuse a folder that has somebody else's `plan.json`."""
        path = folder / _FILE
        if path.exists() and not starts_with(path, f'{{"version": {VERSION}, "study": '.encode()):
            raise MisclassError(f"{path} would be replaced, and is not a study's. Move it, or choose another folder.")

    @classmethod
    def read(cls, folder: Path) -> Self:
        """Read it from a folder of results."""
        try:
            fields = json.loads((folder / _FILE).read_bytes())
        except (OSError, ValueError) as error:
            raise MisclassError(f"There is no finished study in {folder}. Train it first.") from error
        if fields.pop("version") > VERSION:
            raise MisclassError(f"The study in {folder} is from a newer release. Upgrade misclass.")

        for purpose, entries in fields["results"].items():
            fields["results"][purpose] = [ResultEntry(*entry) for entry in entries]
        return cls(**fields)

    def facts_table(self) -> pd.DataFrame:
        """Give the facts with a row for each data set."""
        return pd.DataFrame.from_dict(self.datasets, orient="index").rename_axis("dataset")


class Results:
    """A finished study, read from its folder of results.

    Attributes
    ----------
    manifest : Manifest
        What was run.
    store : Store
        Holds the results that the manifest names.
    """

    def __init__(self, folder: Path) -> None:
        self.manifest = Manifest.read(folder)
        self.store = Store(folder)

    @cached_property
    def scores(self) -> pd.DataFrame:
        """A row for each data set, method, setting, repeat and fold: what `scores.csv` holds."""
        return self._fold_scores("scores")

    @cached_property
    def curve_scores(self) -> pd.DataFrame:
        """The same for the fits of the cost curves. It is empty if there were none."""
        return self._fold_scores("curves")

    def _fold_scores(self, purpose: str) -> pd.DataFrame:
        rows = []
        for entry in self.manifest.results[purpose]:
            labels = {"dataset": entry.dataset, "method": entry.method, "setting": entry.setting}
            for fold, scores in enumerate(self.store.scores(entry.key)):
                rows.append({**labels, "repeat": entry.repeat, "fold": fold, **scores})
        return pd.DataFrame(rows)
