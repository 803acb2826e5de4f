"""Cost files in YAML or JSON."""

import json
import os
from collections.abc import Hashable, Iterable
from typing import Any

import yaml

from misclass._utils import size_limits
from misclass._utils.paths import FilePath
from misclass.decision.costs.entries import CostEntry, CostFile, find_list_fields, require_few_entries
from misclass.decision.costs.headings import means_costs, means_gains
from misclass.errors import MisclassError
from misclass.io.formats.detection import open_seekable
from misclass.io.formats.source import Layout, open_text

SUFFIXES = (".yaml", ".yml", ".json")
VERSION = 1  # a document may state it: {version: 1, costs: ...}


def read_document(path: FilePath, layout: Layout) -> CostFile:
    """Read `{actual: {answer: cost}}` or a list of costs, which may stand under a key such as `costs` or `profit`."""
    file = CostFile(delimiter=",")  # its numbers are written as in plain CSV
    costs = _unwrap(_load(path, layout, file.notes), file)

    if isinstance(costs, dict) and all(isinstance(row, dict) for row in costs.values()):
        size_limits.require_at_most(len(costs), size_limits.CLASSES, "classes", "Merge some.")
        require_few_entries(sum(map(len, costs.values())))
        file.entries = [
            CostEntry(actual, answer, cost) for actual, row in costs.items() for answer, cost in row.items()
        ]
    elif isinstance(costs, list) and all(isinstance(item, dict) for item in costs):
        _read_list(costs, file)

    is_nested = any(isinstance(value, list | dict) for entry in file.entries for value in entry)
    if not file.entries or is_nested:
        raise MisclassError("Write the costs as {actual class: {predicted class: cost}}, or as a list.")
    return file


def _dict_without_repeats(pairs: Iterable[tuple[Hashable, Any]]) -> dict[Hashable, Any]:
    """Build a mapping. Both parsers would let a repeated key replace the earlier one without a word."""
    mapping = {}
    for key, value in pairs:
        if key in mapping:
            raise MisclassError(f"It names {key!r} twice in one place. Keep one.")
        mapping[key] = value
    return mapping


class _TextLoader(yaml.BaseLoader):
    """Keeps every scalar as text, so that a class called `no` stays `no`."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Hashable, Any]:
        return _dict_without_repeats(self.construct_pairs(node, deep))


def _load(path: FilePath, layout: Layout, notes: list[str]) -> object:
    with open_seekable(path) as file:
        size = file.seek(0, os.SEEK_END)
        size_limits.require_at_most(size, size_limits.COST_FILE_BYTES, "bytes", "Is it a cost file?")
        content = open_text(file, layout, notes).read().removeprefix("\N{BYTE ORDER MARK}")

    language = path.suffix.removeprefix(".").upper()
    try:
        if language == "JSON":
            return json.loads(content, object_pairs_hook=_dict_without_repeats)
        size_limits.require_small_yaml(content)
        return yaml.load(content, _TextLoader)
    except MisclassError:
        raise
    except (ValueError, yaml.YAMLError, RecursionError, TypeError) as error:
        raise MisclassError(f"It is not valid {language}: {error}") from error


def _unwrap(document: object, file: CostFile) -> object:
    """Take the values out of `{version: 1, costs: ...}` or `{profit: ...}`. Any other document is the values itself."""
    if not isinstance(document, dict):
        return document
    key, *other_keys = [key for key in document if key != "version"] or [""]
    if other_keys or not (means_costs(key) or means_gains(key)):
        return document

    if document.get("version", VERSION) not in (VERSION, str(VERSION)):
        raise MisclassError(f"Its version is not {VERSION}, the newest known here. Upgrade misclass.")
    file.gain_heading = key if means_gains(key) else None
    return document[key]


def _read_list(items: list[dict[str, object]], file: CostFile) -> None:
    require_few_entries(len(items))
    value_keys = []
    for item in items:
        fields = find_list_fields(item)
        if fields is None:
            raise MisclassError("Each item of the list needs the keys actual, predicted and cost.")
        keys = [list(item)[position] for position in fields]
        file.entries.append(CostEntry(*(item[key] for key in keys)))
        value_keys.append(keys[-1])

    gain_keys = [key for key in value_keys if means_gains(key)]
    file.gain_heading = file.gain_heading or next(iter(gain_keys), None)
    if file.gain_heading and len(gain_keys) < len(value_keys):
        raise MisclassError(f"It says {file.gain_heading!r} in one place and cost in another. Use one word throughout.")
