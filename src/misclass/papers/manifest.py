"""`plan.json`: what a study consists of. Evaluation reads it and the results that it names, and nothing else."""

import json
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, Self, TypedDict

import pandas as pd

from misclass._utils.files import starts_with, write_bytes
from misclass.errors import MisclassError
from misclass.papers.variants import variant_name
from misclass.runner.results import Store

VERSION = 2
# What a result is for: the tables of scores, the cost curves, or choosing C_N.
PURPOSES = ("scores", "curves", "tuning")
_FILE = "plan.json"

Matrix = list[list[float]]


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
    costs : dict
        From each data set and cost setting to the matrix of each repeat, with the classes sorted.
    varied : dict
        Its value of each setting that the study varies.
    readings, experiments : list of Manifest
        The variants under which the claims are judged, and those that only serve an open question.
    """

    study: str
    settings: dict[str, Any]
    datasets: dict[str, DatasetFacts]
    absent: dict[str, str]
    results: dict[str, list[ResultEntry]]
    costs: dict[str, dict[str, list[Matrix]]] = field(default_factory=dict)
    varied: dict[str, str] = field(default_factory=dict)
    readings: list["Manifest"] = field(default_factory=list)
    experiments: list["Manifest"] = field(default_factory=list)

    @property
    def variants(self) -> list["Manifest"]:
        """The readings and the experiments; or this one alone, if nothing is varied."""
        return [*self.readings, *self.experiments] or [self]

    def write(self, folder: Path) -> None:
        """Put it into the folder of results."""
        write_bytes(folder / _FILE, json.dumps({"version": VERSION, **vars(self)}, default=vars).encode())

    @staticmethod
    def require_replaceable(folder: Path) -> None:
        """Refuse a folder that has somebody else's `plan.json`."""
        path = folder / _FILE
        openings = [f'{{"version": {version}, "study": '.encode() for version in range(1, VERSION + 1)]
        if path.exists() and not any(starts_with(path, opening) for opening in openings):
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
        return cls._from_json(fields)

    @classmethod
    def _from_json(cls, fields: dict[str, Any]) -> Self:
        stored = fields["results"]
        results = {purpose: [ResultEntry(*entry) for entry in stored.get(purpose, [])] for purpose in PURPOSES}
        variants = {kind: list(map(cls._from_json, fields.get(kind, []))) for kind in ("readings", "experiments")}
        fields.update(variants, results=results)
        return cls(**fields)

    def facts_table(self) -> pd.DataFrame:
        """Give the facts with a row for each data set."""
        return pd.DataFrame.from_dict(self.datasets, orient="index").rename_axis("dataset")


class Results:
    """A finished study, or one of its variants, read from its folder of results.

    Attributes
    ----------
    manifest : Manifest
        What was run.
    store : Store
        Holds the results that the manifest names.
    """

    def __init__(self, folder: Path, variant: Manifest | None = None) -> None:
        self.manifest = variant or Manifest.read(folder)
        self.store = Store(folder)

    @cached_property
    def readings(self) -> list["Results"]:
        """The variants under which the claims are judged. There are none if nothing is varied."""
        return [Results(self.store.folder, reading) for reading in self.manifest.readings]

    @cached_property
    def variants(self) -> list["Results"]:
        """The readings and the experiments; or this one alone, if nothing is varied."""
        experiments = [Results(self.store.folder, experiment) for experiment in self.manifest.experiments]
        return [*self.readings, *experiments] or [self]

    @property
    def all_scores(self) -> pd.DataFrame:
        """What `scores.csv` holds: the `scores`, and if there are variants those of each, with its name."""
        if not self.readings:
            return self.scores
        named = [results.scores.assign(variant=variant_name(results.manifest.varied)) for results in self.variants]
        scores = pd.concat(named, ignore_index=True)
        scores.insert(list(scores).index("fold") + 1, "variant", scores.pop("variant"))
        return scores

    @cached_property
    def scores(self) -> pd.DataFrame:
        """A row for each data set, method, setting, repeat and fold."""
        return self._fold_scores("scores")

    @cached_property
    def curve_scores(self) -> pd.DataFrame:
        """The same for the fits of the cost curves. It is empty if there were none."""
        return self._fold_scores("curves")

    @cached_property
    def tuning_scores(self) -> pd.DataFrame:
        """The same for the inner folds, which are numbered through all outer folds. It is empty without any."""
        return self._fold_scores("tuning")

    def _fold_scores(self, purpose: str) -> pd.DataFrame:
        rows = []
        for entry in self.manifest.results[purpose]:
            labels = {"dataset": entry.dataset, "method": entry.method, "setting": entry.setting}
            for fold, scores in enumerate(self.store.scores(entry.key)):
                rows.append({**labels, "repeat": entry.repeat, "fold": fold, **scores})
        return pd.DataFrame(rows)
