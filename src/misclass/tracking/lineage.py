"""Where a run came from: its user, command, commit, flow run, data and costs, in the forms that MLflow's UI shows."""

import getpass
import json
import os
import re
import shlex
import subprocess
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from misclass import __version__
from misclass._utils.hashes import digest
from misclass._utils.passwords import without_passwords
from misclass._utils.stored_objects import StoredObject
from misclass.data.dataset import Dataset
from misclass.decision.costs.matrix import CostMatrix
from misclass.io.formats.detection import Location
from misclass.io.formats.source import Lineage, RowSource
from misclass.tracking.flow_run import current_flow_run

if TYPE_CHECKING:
    from mlflow.entities import DatasetInput

VERSION_TAG = "misclass.version"
COMMAND_TAG = "mlflow.source.name"
COMMIT_TAG = "mlflow.source.git.commit"
EDITED_TAG = "misclass.edited_files"  # the UI shows this one, but hides MLflow's own tag `dirty`
LONGEST_TAG = 5000  # characters that every MLflow server takes
_LONGEST_DATASET_NAME = 500
_MOST_COLUMNS_IN_A_SCHEMA = 1000
_WEB = ("http", "https")
_GIT_SECONDS = 20
_EDITED_FILES_LISTED = 10
# From the kind of a numpy dtype to MLflow's type. All others are strings.
_COLUMN_TYPES = {"b": "boolean", "i": "long", "u": "long", "f": "double", "M": "datetime"}


def origin_tags() -> dict[str, str]:
    """Say who runs what, from which commit of the working folder. What is not known is left out."""
    flow_run = current_flow_run()
    tags = {
        VERSION_TAG: __version__,
        "mlflow.user": _user(),
        COMMAND_TAG: flow_run.command if flow_run else _command()[:LONGEST_TAG],
        "mlflow.source.type": "LOCAL",
        **_git_tags(),
    }
    if flow_run:
        tags |= {"prefect.flow_run_id": flow_run.id, "prefect.flow_run_name": flow_run.name}
    return {name: value for name, value in tags.items() if value}


def _user() -> str | None:
    with suppress(KeyError, OSError):  # a container's user may have no name
        return os.environ.get("MLFLOW_TRACKING_USERNAME") or getpass.getuser()
    return None


def _command() -> str:
    """Our own command in full. Of another program only the name, since its arguments could be anything."""
    program, *arguments = sys.argv or [""]
    path = Path(program)
    if path.stem == "misclass" or path.parts[-2:] == ("misclass", "__main__.py"):
        return shlex.join(["misclass", *map(without_passwords, arguments)])
    return "python" if program in ("", "-c") else program


def _git_tags() -> dict[str, str | None]:
    commit = _git("rev-parse", "HEAD")
    if not commit:
        return {}
    remote = _git("remote", "get-url", "origin")
    edited = _edited_files()
    return {
        COMMIT_TAG: commit,
        "mlflow.source.git.branch": _git("branch", "--show-current"),
        "mlflow.source.git.dirty": str(bool(edited)).lower(),
        EDITED_TAG: edited,
        "mlflow.source.git.repoURL": remote and re.sub("//.*@", "//", remote),
    }


def _edited_files() -> str:
    """List the tracked files that differ from the commit. `dvc.lock` is a result: DVC rewrites it after each stage."""
    changed = (_git("diff", "--name-only", "-z", "HEAD", "--") or "").split("\0")
    paths = [path for path in changed if path and Path(path).name != "dvc.lock"]
    if len(paths) > _EDITED_FILES_LISTED:
        paths[_EDITED_FILES_LISTED:] = [f"and {len(paths) - _EDITED_FILES_LISTED:,} more"]
    return ", ".join(paths)[:LONGEST_TAG]


def describe_edits(origin: Mapping[str, str]) -> str:
    """Say in a sentence which files differed from the commit in `origin_tags`. It is empty if none did."""
    if EDITED_TAG not in origin:
        return ""
    return f"Run from edited files, so commit {origin[COMMIT_TAG][:7]} alone does not repeat it: {origin[EDITED_TAG]}."


def _git(*arguments: str) -> str | None:
    """What Git answers in the working folder; None without Git or a repository."""
    command = ["git", "--no-optional-locks", *arguments]
    with suppress(OSError, subprocess.SubprocessError):
        return subprocess.check_output(
            command, stderr=subprocess.DEVNULL, text=True, errors="replace", timeout=_GIT_SECONDS
        ).strip()
    return None


def dataset_input(data: Dataset, file: Location | str | None = None, context: str = "training") -> "DatasetInput":
    """Describe a table by its name, digest, columns and size, and by no row of it.

    Parameters
    ----------
    data : Dataset
        The table. Its digest is that of its content, whatever file that came in.
    file : Location or str, optional
        Where it was read from.
    context : str, default="training"
        What it was used for.
    """
    from mlflow import entities

    columns = [
        {"name": str(name), "type": column_type(dtype), "required": False} for name, dtype in data.X.dtypes.items()
    ]
    lineage = _lineage(file)
    dataset = entities.Dataset(
        name=data.name[:_LONGEST_DATASET_NAME],
        digest=data.key,
        source_type=lineage.kind,
        source=json.dumps(lineage.details or {"tags": {}}),
        schema=json.dumps({"mlflow_colspec": columns}) if len(columns) <= _MOST_COLUMNS_IN_A_SCHEMA else None,
        profile=json.dumps({"num_rows": len(data.X), "num_elements": int(data.X.size)}),
    )
    return entities.DatasetInput(dataset, [entities.InputTag("mlflow.data.context", context)])


def _lineage(file: Location | str | None) -> Lineage:
    if isinstance(file, RowSource):
        kind, details = file.lineage()
        return Lineage(kind, {name: text[:LONGEST_TAG] for name, text in details.items()})
    if isinstance(file, StoredObject):
        protocol = str(file).partition(":")[0]
        # As MLflow's own sources are written.
        return Lineage("http", {"url": str(file)}) if protocol in _WEB else Lineage(protocol, {"uri": str(file)})
    return Lineage("local", {"uri": os.path.abspath(str(file))}) if file else Lineage("code", {})


def column_type(dtype: Any) -> str:
    """MLflow's name for the type of a pandas column."""
    return _COLUMN_TYPES.get(dtype.kind, "string")


def cost_parameters(matrices: Sequence[CostMatrix]) -> dict[str, str]:
    """Give the parameters `costs`, for people, and `costs_hash`, for searches.

    A study may have another matrix in each repeat.
    """
    distinct = list(dict.fromkeys(matrices))
    return {
        "costs": " | ".join(map(_on_one_line, distinct)),
        "costs_hash": digest(*(matrix.to_dict() for matrix in distinct)),
    }


def _on_one_line(costs: CostMatrix) -> str:
    """Each cell that is not 0, as `actual → answer: cost`."""
    cells = []
    for actual, row in costs.to_dict().items():
        for answer, cost in row.items():
            if cost != 0:
                cells.append(f"{actual} → {answer}: {cost if isinstance(cost, str) else format(cost, '.12g')}")
    return "; ".join(cells)
