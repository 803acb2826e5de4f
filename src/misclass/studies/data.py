"""The data of a study: choosing the sets, fetching the public ones, and preparing the tables."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

import pandas as pd
from pydantic import TypeAdapter

from misclass.datasets.catalogue import catalogue, entry
from misclass.datasets.fetching import UnavailableError
from misclass.datasets.loading import load_from
from misclass.errors import MisclassError
from misclass.files import replacing
from misclass.reading.schema import Schema
from misclass.runner.progress import log
from misclass.runner.units import Data
from misclass.studies.dataset import Dataset
from misclass.studies.own_data import OwnTables
from misclass.studies.settings import Request
from misclass.studies.sources import asked_for, dataset_names, fetched, stage_of, table_files, warn_of_absence

LABEL_COLUMN = "class"
_PREPARED_LIST = "datasets.json"
_SCHEMA_AS_JSON: TypeAdapter[Schema | None] = TypeAdapter(Schema | None)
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
    warnings : list of str
        What may be wrong with the user's own tables. They are not written.
    """

    datasets: list[Dataset]
    absent: dict[str, str]
    warnings: list[str] = field(default_factory=list)

    def write(self, folder: Path) -> None:
        """Replace `folder` with a Parquet file for each table and a list of them."""
        own_datasets = [dataset for dataset in self.datasets if dataset.is_own]
        listing = {
            "version": 1,
            "tables": [dataset.name for dataset in self.datasets],
            "own": {dataset.name: _own_entry(dataset) for dataset in own_datasets},
            "absent": self.absent,
        }
        with replacing(folder) as draft:
            draft.mkdir()
            for number, dataset in enumerate(self.datasets):
                _with_labels_last(dataset.data).to_parquet(draft / _file_name(dataset.name, number, dataset.is_own))
            (draft / _PREPARED_LIST).write_text(json.dumps(listing, indent=1))

    @classmethod
    def read(cls, folder: Path) -> Self:
        """Read what `write` wrote."""
        if not (folder / _PREPARED_LIST).is_file():
            raise MisclassError(f"There is no prepared data in {folder}. Run the stage prepare first.")
        listing = json.loads((folder / _PREPARED_LIST).read_text())

        own_tables = listing.get("own", {})

        datasets = []
        for number, name in enumerate(listing["tables"]):
            is_own = name in own_tables
            X = pd.read_parquet(folder / _file_name(name, number, is_own))
            y = X.pop(X.columns[-1])
            data = Data(name, X, y.to_numpy())
            if is_own:
                data.schema = _SCHEMA_AS_JSON.validate_python(own_tables[name].get("schema"))
                datasets.append(Dataset.of_user(data, own_tables[name]["positive"]))
            else:
                datasets.append(Dataset.from_catalogue(data))
        return cls(datasets, listing["absent"])


def _own_entry(dataset: Dataset) -> dict[str, object]:
    return {"positive": dataset.named_positive, "schema": _SCHEMA_AS_JSON.dump_python(dataset.data.schema)}


def _file_name(name: str, number: int, is_own: bool) -> str:
    """Number the user's tables, since a file system may refuse their names, or take two of them for one."""
    return f"own-{number}.parquet" if is_own else f"{name}.parquet"


def _with_labels_last(data: Data) -> pd.DataFrame:
    label_column = LABEL_COLUMN
    while label_column in data.X:
        label_column += "_"
    return data.X.assign(**{label_column: data.y})


def prepare(request: Request, raw_folder: Path | None = None) -> Prepared:
    """Read the user's tables, load the public sets by their recipes, and go on without those that cannot be had.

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
    public_names = dataset_names(request)
    own_tables = OwnTables(request.settings)

    # The user's come first, so that a mistake in them is found before anything is fetched.
    datasets = {}
    for name, (X, y) in request.tables.items():
        datasets[name] = own_tables.from_arrays(name, X, y)
    for address, file in table_files(request).items():
        datasets[address] = own_tables.from_file(file)
    own_tables.require_settings_used()

    absent = {}
    for name in public_names:
        try:
            datasets[name] = _load(name, request.settings.dataset_variant, raw_folder)
        except UnavailableError as error:
            warn_of_absence(name, error)
            absent[name] = _NOT_FETCHED
    if not datasets:
        raise MisclassError(f"None of the data sets of the {request.study} study could be had: {', '.join(absent)}.")

    if public_names:
        absent |= dict.fromkeys(_sets_without_a_copy(request.study), _NO_COPY)
    in_order = [datasets[name] for name in asked_for(request) if name in datasets]
    return Prepared(in_order, absent, own_tables.warnings)


def _sets_without_a_copy(study: str) -> list[str]:
    return [name for name, listed in catalogue().items() if listed.source == "absent" and study in listed.studies]


def log_warning(warning: str) -> None:
    """Show one of `Prepared.warnings` as the commands and the flows do."""
    log.warning("Warning: %s", warning)


def _load(name: str, variant: str | None, raw_folder: Path | None) -> Dataset:
    stage_folder = None
    if raw_folder is not None:
        stage_folder = raw_folder / stage_of(name)
        if name not in fetched(stage_folder):
            raise UnavailableError(f"{name} was not fetched.")

    X, y = load_from(stage_folder, name, variant if variant in entry(name).variants else None)
    return Dataset.from_catalogue(Data(name, X, y.to_numpy()))
