"""Bringing our own objects up to date inside a user's skops archive, before skops reads it.

An archive is a zip whose `schema.json` is a tree of nodes, one for each object. Our classes get their present names
there. Our parts and estimators also go through the steps of `migrations`, for which their nodes are shown as `packing`
would have written them. Only an array, or an object that is not ours, is shown as it is: a step can move or delete
such a value, but not read it.
"""

import io
import json
import zipfile
from functools import cached_property, partial

from misclass._utils.storable import PARTS
from misclass.persistence.migrations import Step, steps_from
from misclass.persistence.our_types import estimator_classes, find_ours
from misclass.persistence.packing import Json, unpack
from misclass.persistence.skops_archives import Sealed, seal

_TREE = "schema.json"


def migrate_archive(sealed: Sealed, version: int) -> Sealed:
    """Rewrite a user's estimator from a model of some format version, as the present one would hold it."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(sealed.archive)) as old, zipfile.ZipFile(buffer, "w") as new:
        tree = json.loads(old.read(_TREE), object_hook=_rename)
        for step in steps_from(version):
            _apply_everywhere(step, tree)
        for name in old.namelist():
            if name != _TREE:
                new.writestr(name, old.read(name))
        new.writestr(_TREE, json.dumps(tree, default=partial(_add_file, new)))
    return Sealed(buffer.getvalue())


def _add_file(archive: zipfile.ZipFile, content: bytes) -> str:
    """Store an array that a step made, and give its name in the archive."""
    name = f"migrated-{len(archive.namelist())}.npy"
    archive.writestr(name, content)
    return name


def _is_node(value: Json) -> bool:
    return isinstance(value, dict) and isinstance(value.get("__loader__"), str)


def _class_of(node: Json) -> Json:
    return find_ours(f"{node['__module__']}.{node['__class__']}")


def _rename(value: Json) -> Json:
    if _is_node(value) and (ours := _class_of(value)):
        return value | {"__module__": ours.__module__, "__class__": ours.__name__}
    return value


def _apply_everywhere(step: Step, value: Json) -> None:
    """Apply a step to each of our parts and estimators, from the inside out."""
    if isinstance(value, list | dict):
        for inner in value.values() if isinstance(value, dict) else value:
            _apply_everywhere(step, inner)
    if _is_node(value) and _is_stored_by_us(value):
        _apply(step, value)


def _is_stored_by_us(node: Json) -> bool:
    return node["__loader__"] == "ObjectNode" and _class_of(node) in [*PARTS.values(), *estimator_classes().values()]


def _apply(step: Step, node: Json) -> None:
    old_nodes = _attribute_nodes(node)
    old_values = {name: _as_packed(inner) for name, inner in old_nodes.items()}
    kept_nodes = {id(old_values[name]): inner for name, inner in old_nodes.items()}  # found even if they are renamed

    stored = step(_as_stored(node, old_values))
    values = stored["fields"] if "part" in stored else stored["params"] | stored["fitted"]
    nodes = {name: kept_nodes.get(id(value)) or _as_node(value) for name, value in values.items()}
    node["content"] = _as_node({"dict": [[name, None] for name in nodes]}) | {"content": nodes}


def _attribute_nodes(node: Json) -> dict[str, Json]:
    """Give an object's attributes without its cached properties, which it works out again."""
    ours = _class_of(node)
    nodes = node["content"]["content"]
    return {name: inner for name, inner in nodes.items() if not isinstance(getattr(ours, name, None), cached_property)}


def _as_stored(node: Json, values: dict[str, Json]) -> Json:
    for tag, part in PARTS.items():
        if part is _class_of(node):
            return {"part": tag, "fields": dict(values)}
    params = {name: value for name, value in values.items() if not name.endswith("_")}
    fitted = {name: value for name, value in values.items() if name.endswith("_")}
    return {"estimator": node["__class__"], "params": params, "fitted": fitted}


def _as_packed(node: Json) -> Json:
    match node:
        case {"__loader__": "JsonNode", "content": text}:
            return json.loads(text)
        case {"__loader__": "ListNode", "content": items}:
            return [_as_packed(item) for item in items]
        case {"__loader__": "TupleNode", "content": items}:
            return {"tuple": [_as_packed(item) for item in items]}
        case {"__loader__": "DictNode", "content": items}:
            return {"dict": [[key, _as_packed(item)] for key, item in items.items()]}
    if _is_stored_by_us(node):
        return _as_stored(node, {name: _as_packed(inner) for name, inner in _attribute_nodes(node).items()})
    return node


def _as_node(packed: Json) -> Json:
    """Have skops write a value that a step made."""
    archive = zipfile.ZipFile(io.BytesIO(seal(unpack(packed, {})).archive))

    def detach(value: Json) -> Json:
        if _is_node(value):
            value.pop("__id__", None)  # which the user's archive may use for another object
            if "file" in value:
                value["file"] = archive.read(value["file"])
        return value

    return json.loads(archive.read(_TREE), object_hook=detach)
