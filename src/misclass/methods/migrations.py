"""Bringing a saved model of an older format up to the present one, a version at a time.

A step rewrites the JSON of one stored part or estimator, whose own parts have been rewritten already. To change the
format, add a step to `_STEPS`, which raises `VERSION`, and add a sample with `tests/samples/make.py`.
"""

from collections.abc import Callable

from misclass.methods.packing import Json


def _from_version_1(stored: Json) -> Json:
    match stored:
        case {"part": "column", "fields": {"kind": "categorical", "name": name, "categories": categories}}:
            return {"part": "categorical column", "fields": {"name": name, "categories": categories}}
        case {"part": "column", "fields": {"kind": kind, "name": name}}:
            return {"part": f"{kind} column", "fields": {"name": name}}
        case {"part": "pairwise" | "expansion", "fields": fields}:
            fields["n_classes"] = fields.pop("classes")
        case {"part": "design", "fields": fields}:
            _, n_numeric = fields["scaling"]["shape"]
            fields["means"] = fields["scaling"] | {"shape": [n_numeric]}  # the first of its two rows
            fields["limit"] = 1e4
        case {"estimator": name, "params": params, "fitted": fitted}:
            fitted |= {"base_rates_": None, "limits_": {"tuple": []}, "prices_": None, "pricing_rows_": None}
            fitted |= {"seen_ids_": None, "latest_time_": None}
            fitted |= {"typical_values_": None, "distributions_": None, "promise_": None}
            fitted |= {"schema_": None, "unfamiliar_shares_": None}
            if name == "AutoClassifier":
                fitted |= {"skipped_": {"dict": []}, "recall_": None}
            if "hidden_units" in params:
                params["scaling"] = "standard"
    return stored


_STEPS: dict[int, Callable[[Json], Json]] = {1: _from_version_1}  # by the version that they read
VERSION = max(_STEPS) + 1


def migrated(packed: Json, version: int) -> Json:
    """Rewrite what a `Packer` of an older format version gave, as today's would have given it."""
    for older in range(version, VERSION):
        packed = _rewritten(packed, _STEPS[older])
    return packed


def _rewritten(packed: Json, step: Callable[[Json], Json]) -> Json:
    """Apply a step to each part and estimator, from the inside out. Users' names are never taken for our keys."""

    def each(values: Json) -> Json:
        return {name: _rewritten(value, step) for name, value in values.items()}

    match packed:
        case list():
            return [_rewritten(item, step) for item in packed]
        case {"tuple": _} | {"dict": _}:
            return each(packed)
        case {"part": tag, "fields": fields}:
            return step({"part": tag, "fields": each(fields)})
        case {"estimator": name, "params": params, "fitted": fitted}:
            return step({"estimator": name, "params": each(params), "fitted": each(fitted)})
    return packed
