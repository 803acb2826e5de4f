"""The public data of a study: choosing the sets, fetching their files, and preparing their tables."""

import json
import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import pandas as pd

from misclass.datasets.catalogue import catalogue, entry
from misclass.datasets.fetching import UnavailableError, fetch
from misclass.datasets.loading import load_from
from misclass.errors import MisclassError, require_known
from misclass.files import explained, replacing, write_bytes
from misclass.runner.progress import log
from misclass.runner.units import Data
from misclass.studies.dataset import Dataset
from misclass.studies.settings import Request

LABEL_COLUMN = "class"
_PREPARED_LIST = "datasets.json"
_FETCHED_LIST = "available.json"
_NO_COPY = "No copy of it is known."
_NOT_FETCHED = "It could not be fetched; `misclass data fetch` says how to supply it."


@dataclass
class Prepared:
    """A study's data, ready to train on.

    Attributes
    ----------
    datasets : list of Dataset
        Those that could be had.
    absent : dict
        From the name of each other set to the reason for its absence.
    """

    datasets: list[Dataset]
    absent: dict[str, str]

    def write(self, folder: Path) -> None:
        """Replace `folder` with a Parquet file for each table and a list of them."""
        listing = {"version": 1, "tables": [dataset.name for dataset in self.datasets], "absent": self.absent}
        with replacing(folder) as draft:
            draft.mkdir()
            for dataset in self.datasets:
                table = dataset.data.X.assign(**{LABEL_COLUMN: dataset.data.y})
                table.to_parquet(draft / f"{dataset.name}.parquet")
            (draft / _PREPARED_LIST).write_text(json.dumps(listing, indent=1))

    @classmethod
    def read(cls, folder: Path) -> Self:
        """Read what `write` wrote."""
        if not (folder / _PREPARED_LIST).is_file():
            raise MisclassError(f"There is no prepared data in {folder}. Run the stage prepare first.")
        listing = json.loads((folder / _PREPARED_LIST).read_text())

        datasets = []
        for name in listing["tables"]:
            table = pd.read_parquet(folder / f"{name}.parquet")
            data = Data(name, table.drop(columns=LABEL_COLUMN), table[LABEL_COLUMN].to_numpy())
            datasets.append(Dataset.from_catalogue(data))
        return cls(datasets, listing["absent"])


def dataset_names(request: Request) -> list[str]:
    """Name the sets that are asked for, whether or not they can be had."""
    names = request.settings.datasets or _names_in_profile(request)
    require_known("data set", names, catalogue())
    return list(dict.fromkeys([*names, *request.settings.extra_datasets()]))


def _names_in_profile(request: Request) -> list[str]:
    of_paper = [name for name, listed in catalogue().items() if request.study in listed.studies]
    if request.profile == "paper":
        return of_paper
    return [name for name in of_paper if entry(name).quick]


def stage_of(name: str) -> str:
    """Name the data stage that fetches a set. KDD-99 has one to itself."""
    return "kdd99" if "kdd99" in entry(name).studies.values() else "uci"


def fetch_stage(requests: list[Request], stage: str, folder: Path) -> list[str]:
    """Make `folder` hold the original files of a stage's data sets, and no other set's.

    Parameters
    ----------
    requests : list of Request
        Only the sets that one of these asks for are fetched.
    stage : {"uci", "kdd99"}
        The data stage.
    folder : Path
        Gets a folder for each set, and a list of them.

    Returns
    -------
    list of str
        The sets that could be had.
    """
    wanted: set[str] = set()
    for request in requests:
        wanted.update(name for name in dataset_names(request) if stage_of(name) == stage)

    available = []
    for name in sorted(wanted):
        try:
            fetch(name, folder)
        except UnavailableError as error:
            _warn_of_absence(name, error)
        else:
            available.append(name)

    with explained(folder):
        for name in set(catalogue()) - set(available):
            shutil.rmtree(folder / name, ignore_errors=True)
    write_bytes(folder / _FETCHED_LIST, json.dumps(available, indent=1).encode())
    return available


def prepare(request: Request, raw_folder: Path | None = None) -> Prepared:
    """Load a study's sets by their recipes, and go on without those that cannot be had.

    Parameters
    ----------
    request : Request
        Says which sets.
    raw_folder : Path, optional
        Holds what `fetch_stage` wrote, in a folder for each stage. Without it the sets are fetched now.

    Returns
    -------
    Prepared
        At least one set.
    """
    datasets = []
    absent = {}
    for name in dataset_names(request):
        try:
            datasets.append(_load(name, request.settings.dataset_variant, raw_folder))
        except UnavailableError as error:
            _warn_of_absence(name, error)
            absent[name] = _NOT_FETCHED
    if not datasets:
        raise MisclassError(f"None of the data sets of the {request.study} study could be had: {', '.join(absent)}.")

    for name, listed in catalogue().items():
        if listed.source == "absent" and request.study in listed.studies:
            absent[name] = _NO_COPY
    return Prepared(datasets, absent)


def _load(name: str, variant: str | None, raw_folder: Path | None) -> Dataset:
    stage_folder = None
    if raw_folder is not None:
        stage_folder = raw_folder / stage_of(name)
        if name not in json.loads((stage_folder / _FETCHED_LIST).read_text()):
            raise UnavailableError(f"{name} was not fetched.")

    X, y = load_from(stage_folder, name, variant if variant in entry(name).variants else None)
    return Dataset.from_catalogue(Data(name, X, y.to_numpy()))


def _warn_of_absence(name: str, error: UnavailableError) -> None:
    log.warning("Going on without %s. %s", name, error)
