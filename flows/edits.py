"""Merging the edits made in a deployment's form with `params.yaml`, at each start of `make up`.

An edit stays until a start finds that parameter changed in `params.yaml`. So each start stores the file's values.
"""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from misclass._utils.files import write_bytes
from misclass.errors import MisclassError

VERSION = 1
Parameters = dict[str, Any]


def read_defaults(path: Path) -> dict[str, Parameters]:
    """What `params.yaml` gave each flow at the last start, if that is known."""
    if not path.exists():
        return {}
    document = json.loads(path.read_bytes())
    if document["version"] > VERSION:
        raise MisclassError(f"{path} is from a newer release. Upgrade misclass.")
    return document["defaults"]


def write_defaults(path: Path, defaults: dict[str, Parameters]) -> None:
    """Note what `params.yaml` gives each flow."""
    write_bytes(path, json.dumps({"version": VERSION, "defaults": defaults}, indent=1).encode())


def merge_edits(defaults: Parameters, earlier_defaults: Parameters, stored: Parameters) -> Parameters:
    """Take each stored parameter, unless `params.yaml` has changed it since the last start.

    Parameters
    ----------
    defaults, earlier_defaults : dict
        What `params.yaml` gives now, and gave at the last start. Sections are dicts inside them.
    stored : dict
        What the deployment has on the server.
    """
    merged = {}
    for name in defaults | stored:
        default, earlier, edited = (values.get(name) for values in (defaults, earlier_defaults, stored))
        if all(isinstance(section, dict) for section in (default, earlier, edited)):
            merged[name] = merge_edits(defaults[name], earlier_defaults[name], stored[name])
            continue
        source = stored if default == earlier else defaults
        if name in source:
            merged[name] = source[name]
    return merged


def replaced_edits(merged: Parameters, earlier_defaults: Parameters, stored: Parameters) -> list[str]:
    """Name the parameters whose edit in the form has lost to a change in `params.yaml`."""
    edited = set(differences(stored, earlier_defaults))
    return [name for name in differences(stored, merged) if name in edited]


def differences(parameters: Parameters, defaults: Parameters) -> Iterator[str]:
    """Name the parameters whose values are not those that `params.yaml` gives."""
    for name in defaults | parameters:
        default, value = defaults.get(name), parameters.get(name)
        if isinstance(default, dict) and isinstance(value, dict):
            yield from (f"{name}.{inner_name}" for inner_name in differences(value, default))
        elif value != default:
            yield name
