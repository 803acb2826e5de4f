"""Which data a study asks for, and fetching its files. Stages that always run import this, so it stays light."""

import json
import shutil
from pathlib import Path

from misclass._utils.files import explain_write_errors, write_bytes
from misclass.datasets.catalogue import catalogue, entry
from misclass.datasets.downloads import UnavailableError, fetch
from misclass.errors import MisclassError, require_known
from misclass.papers.options import StudyRequest
from misclass.papers.own_names import TableFile, is_own_entry, require_free_names
from misclass.papers.variants import variants_of
from misclass.runner.progress import log

_FETCHED_LIST = "available.json"
_TABLE_SETTINGS = {"drop", "positive", "types", "decimal", "dates", "encoding", "no_header"}


def dataset_names(request: StudyRequest) -> list[str]:
    """Name the public sets that are asked for, whether or not they can be had."""
    names = [name for name in requested_datasets(request) if name not in request.tables and not is_own_entry(name)]
    try:
        require_known("data set", names, catalogue())
    except MisclassError as error:
        raise MisclassError(f"{error} For a file of your own, write FILE:TARGET.") from None
    return names


def table_files(request: StudyRequest) -> dict[str, TableFile]:
    """Give the user's files that are asked for, by their entries in the settings, and refuse names that clash."""
    addresses = [name for name in requested_datasets(request) if name not in request.tables and is_own_entry(name)]
    files = {address: TableFile.parse(address) for address in addresses}

    own_names = [*request.tables, *(file.name for file in files.values())]
    require_free_names("data set", own_names, catalogue(), "Give yours, or its file, another name.")
    return files


def requested_datasets(request: StudyRequest) -> list[str]:
    """Name the public sets and the user's, in the order of the settings."""
    names = request.settings.datasets or _names_in_profile(request)
    return list(dict.fromkeys([*names, *request.settings.extra_datasets()]))


def data_settings(request: StudyRequest) -> dict[str, object]:
    """Give all that a study's prepared data depends on, but for the content of the files."""
    settings = {"datasets": requested_datasets(request), **request.settings.model_dump(include=_TABLE_SETTINGS)}
    if request.tables or table_files(request):  # the user's tables are checked against the number of folds
        settings["folds"] = request.settings.folds
    return settings


def _names_in_profile(request: StudyRequest) -> list[str]:
    of_paper = [name for name, listed in catalogue().items() if request.study in listed.studies]
    if request.profile == "paper":
        return of_paper
    return [name for name in of_paper if entry(name).quick]


def stage_of(name: str) -> str:
    """Name the data stage that fetches a set. KDD-99 has one to itself."""
    return "kdd99" if "kdd99" in entry(name).studies.values() else "uci"


def fetch_stage(requests: list[StudyRequest], stage: str, folder: Path) -> list[str]:
    """Make `folder` hold the original files of a stage's data sets, and no other set's.

    Parameters
    ----------
    requests : list of StudyRequest
        Only the sets that one of these or of their variants asks for are fetched.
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
        for variant in variants_of(request):
            wanted.update(name for name in dataset_names(variant.request) if stage_of(name) == stage)

    available = []
    for name in sorted(wanted):
        try:
            fetch(name, folder)
        except UnavailableError as error:
            warn_of_absence(name, error)
        else:
            available.append(name)

    with explain_write_errors(folder):
        for name in set(catalogue()) - set(available):
            shutil.rmtree(folder / name, ignore_errors=True)
    write_bytes(folder / _FETCHED_LIST, json.dumps(available, indent=1).encode())
    return available


def read_fetched_names(folder: Path) -> list[str]:
    """Name the sets that `fetch_stage` put in a folder."""
    return json.loads((folder / _FETCHED_LIST).read_text())


def warn_of_absence(name: str, error: UnavailableError) -> None:
    """Say that a set is left out, and why."""
    log.warning("Going on without %s. %s", name, error)
