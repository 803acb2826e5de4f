"""The data of a study: choosing the sets, fetching the public ones, and preparing the tables."""

import json
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

import pandas as pd
from pydantic import TypeAdapter

from misclass._utils.files import replace_atomically
from misclass.data.dataset import Dataset
from misclass.datasets.catalogue import catalogue, entry
from misclass.datasets.downloads import UnavailableError
from misclass.datasets.recipes import load_from
from misclass.errors import MisclassError
from misclass.io.schema import Schema
from misclass.papers.dataset import StudyDataset
from misclass.papers.options import StudyRequest
from misclass.papers.own_data import OwnTables
from misclass.papers.sources import (
    data_settings,
    dataset_names,
    read_fetched_names,
    requested_datasets,
    stage_of,
    table_files,
    warn_of_absence,
)
from misclass.papers.variants import Variant, variants_of

LABEL_COLUMN = "class"
_PREPARED_LIST = "datasets.json"
_SCHEMA_AS_JSON: TypeAdapter[Schema] = TypeAdapter(Schema)
_NO_COPY = "No copy of it is known."
_NOT_FETCHED = "It could not be fetched; `misclass data fetch` says how to supply it."


@dataclass(eq=False)
class Prepared:
    """A study's data, ready to train on.

    Attributes
    ----------
    datasets : list of StudyDataset
        Those that could be had.
    absent : dict
        From the name of each other set to the reason for its absence.
    warnings : list of str
        What may be wrong with the user's own tables. `write` leaves them out.
    """

    datasets: list[StudyDataset]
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
        with replace_atomically(folder) as draft:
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

        own_tables = listing["own"]
        datasets = []
        for number, name in enumerate(listing["tables"]):
            is_own = name in own_tables
            X = pd.read_parquet(folder / _file_name(name, number, is_own))
            y = X.pop(X.columns[-1])
            data = Dataset(name, X, y.to_numpy())
            if is_own:
                data = replace(data, schema=_SCHEMA_AS_JSON.validate_python(own_tables[name]["schema"]))
                datasets.append(StudyDataset.of_user(data, own_tables[name]["positive"]))
            else:
                datasets.append(StudyDataset.from_catalogue(data))
        return cls(datasets, listing["absent"])


def _own_entry(dataset: StudyDataset) -> dict[str, object]:
    return {"positive": dataset.named_positive, "schema": _SCHEMA_AS_JSON.dump_python(dataset.data.schema)}


def _file_name(name: str, number: int, is_own: bool) -> str:
    """Number the user's tables, since a file system may refuse their names, or take two of them for one."""
    return f"own-{number}.parquet" if is_own else f"{name}.parquet"


def _with_labels_last(data: Dataset) -> pd.DataFrame:
    label_column = LABEL_COLUMN
    while label_column in data.X:
        label_column += "_"
    return data.X.assign(**{label_column: data.y})


def prepare(request: StudyRequest, raw_folder: Path | None = None) -> Prepared:
    """Read the user's tables, load the public sets by their recipes, and go on without those that cannot be had.

    Parameters
    ----------
    request : StudyRequest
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
    in_order = [datasets[name] for name in requested_datasets(request) if name in datasets]
    return Prepared(in_order, absent, own_tables.warnings)


def prepare_variants(request: StudyRequest, raw_folder: Path | None = None) -> list[Prepared]:
    """Give each variant's data. Those that ask for the same get the same object."""
    variants = variants_of(request)
    sources = _first_with_same_data(variants)
    prepared = {number: prepare(variants[number].request, raw_folder) for number in dict.fromkeys(sources)}
    return [prepared[number] for number in sources]


def write_variants(data_of_variants: list[Prepared], folder: Path) -> None:
    """Replace `folder` with the first variant's data, and a folder for each later one that has other data."""
    for number, prepared in enumerate(data_of_variants):
        if data_of_variants.index(prepared) == number:
            prepared.write(_folder_of_variant(folder, number))


def read_variants(request: StudyRequest, folder: Path) -> list[Prepared]:
    """Read what `write_variants` wrote."""
    sources = _first_with_same_data(variants_of(request))
    prepared = {number: Prepared.read(_folder_of_variant(folder, number)) for number in set(sources)}
    return [prepared[number] for number in sources]


def _first_with_same_data(variants: list[Variant]) -> list[int]:
    """Give for each variant the number of the first one that asks for the same data."""
    asked = [data_settings(variant.request) for variant in variants]
    return [asked.index(settings) for settings in asked]


def _folder_of_variant(folder: Path, number: int) -> Path:
    return folder / f"variant-{number}" if number else folder


def warnings_of(data_of_variants: list[Prepared]) -> list[str]:
    """List what may be wrong with the user's own tables, each thing once."""
    return list(dict.fromkeys(warning for prepared in data_of_variants for warning in prepared.warnings))


def _sets_without_a_copy(study: str) -> list[str]:
    return [name for name, listed in catalogue().items() if listed.source == "absent" and study in listed.studies]


def _load(name: str, variant: str | None, raw_folder: Path | None) -> StudyDataset:
    stage_folder = None
    if raw_folder is not None:
        stage_folder = raw_folder / stage_of(name)
        if name not in read_fetched_names(stage_folder):
            raise UnavailableError(f"{name} was not fetched.")

    X, y = load_from(stage_folder, name, variant if variant in entry(name).variants else None)
    return StudyDataset.from_catalogue(Dataset(name, X, y.to_numpy()))
