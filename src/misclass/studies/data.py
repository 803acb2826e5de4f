"""The public data: fetching it, preparing it for a study, and exporting it."""

import json
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from misclass.datasets.catalogue import catalogue, entry
from misclass.datasets.fetching import UnavailableError, fetch
from misclass.datasets.loading import load_dataset, load_from
from misclass.errors import MisclassError
from misclass.files import explained, replacing, write_bytes
from misclass.params import Params
from misclass.runner.progress import log
from misclass.runner.units import Data
from misclass.studies.protocol import STUDIES
from misclass.writing import csv_text

_LABEL = "class"
_NO_COPY = "No copy of it is known."
_NOT_FETCHED = "It could not be fetched; `misclass data fetch` says how to supply it."


@dataclass
class Prepared:
    """A study's tables, and why the others are absent."""

    tables: list[Data]
    absent: dict[str, str]

    def write(self, folder: Path) -> None:
        """Replace `folder` with a Parquet file for each table and a list of them."""
        with replacing(folder) as draft:
            draft.mkdir()
            for data in self.tables:
                data.X.assign(**{_LABEL: data.y}).to_parquet(draft / f"{data.name}.parquet")
            listing = {"version": 1, "tables": [data.name for data in self.tables], "absent": self.absent}
            (draft / "datasets.json").write_text(json.dumps(listing, indent=1))

    @classmethod
    def read(cls, folder: Path) -> "Prepared":
        """What `write` wrote."""
        if not (folder / "datasets.json").is_file():
            raise MisclassError(f"There is no prepared data in {folder}. Run the stage prepare first.")
        listing = json.loads((folder / "datasets.json").read_text())
        frames = {name: pd.read_parquet(folder / f"{name}.parquet") for name in listing["tables"]}
        return cls(
            [Data(name, X.drop(columns=_LABEL), X[_LABEL].to_numpy()) for name, X in frames.items()],
            listing["absent"],
        )


def stage_of(name: str) -> str:
    """The data stage that fetches a set."""
    return "kdd99" if "kdd99" in entry(name).studies.values() else "uci"


def fetch_stage(params: Params, stage: str, folder: Path) -> list[str]:
    """Make `folder` hold the files of the stage's sets that the studies ask for and that can be had."""
    wanted = {name for study in STUDIES.values() for name in study.datasets(params) if stage_of(name) == stage}
    available = [name for name in sorted(wanted) if _attempt(name, lambda name: fetch(name, folder)) is not None]
    with explained(folder):
        for name in set(catalogue()) - set(available):
            shutil.rmtree(folder / name, ignore_errors=True)
    write_bytes(folder / "available.json", json.dumps(available, indent=1).encode())
    return available


def prepare(study: str, params: Params, raw: Path | None = None) -> Prepared:
    """Load a study's sets by their recipes: from the data stages' folders under `raw`, or else from anywhere."""
    protocol = STUDIES[study]

    def load(name: str) -> Data:
        folder = raw and raw / stage_of(name)
        if folder and name not in json.loads((folder / "available.json").read_text()):
            raise UnavailableError(f"{name} was not fetched.")
        X, y = load_from(folder, name, protocol.variant if protocol.variant in entry(name).variants else None)
        return Data(name, X, y.to_numpy())

    found = {name: _attempt(name, load) for name in protocol.datasets(params)}
    missing = [name for name, data in found.items() if data is None]
    if len(missing) == len(found):
        raise MisclassError(f"None of the data sets of the {study} study could be had: {', '.join(missing)}.")
    absent = {name: _NO_COPY for name, own in catalogue().items() if own.source == "absent" and study in own.studies}
    return Prepared(
        [data for data in found.values() if isinstance(data, Data)],
        dict.fromkeys(missing, _NOT_FETCHED) | absent,
    )


def _attempt(name: str, get: Callable[[str], object]) -> object:
    try:
        return get(name)
    except UnavailableError as error:
        log.warning("Going on without %s. %s", name, error)
        return None


def export(name: str, variant: str | None, path: Path) -> int:
    """Write a set as CSV, TSV, xlsx or Parquet, with its labels in the last column. Returns the number of rows."""
    X, y = load_dataset(name, variant)
    table = X.assign(**{_LABEL: y})
    writers: dict[str, Callable[[Path], object]] = {
        ".csv": lambda draft: draft.write_text(csv_text(table), encoding="utf-8"),
        ".tsv": lambda draft: table.to_csv(draft, sep="\t", index=False),
        ".parquet": lambda draft: table.to_parquet(draft, index=False),
        ".xlsx": lambda draft: table.to_excel(draft, index=False, engine="openpyxl"),
    }
    if path.suffix.lower() not in writers:
        raise MisclassError(f"Cannot tell what to write to {path}. End its name with {', '.join(writers)}.")
    with replacing(path) as draft:
        writers[path.suffix.lower()](draft)
    return len(table)
