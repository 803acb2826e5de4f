"""Bringing a saved model of an older format up to the present one, a version at a time.

A step rewrites the JSON of one stored part or estimator, whose own parts have been rewritten already. It also meets
estimators that are not fitted, and our objects inside users' skops archives (see `skops_migration`). To change a
released format, add a step to `_STEPS`, which raises `VERSION`, and add a sample with `tests/samples/make.py`.
"""

import re
from collections.abc import Callable

from misclass.decision.costs.formula import Formula
from misclass.errors import MisclassError
from misclass.io.parsing.cells import looks_missing
from misclass.persistence.packing import Json

Step = Callable[[Json], Json]

_MINUS_BETWEEN_NUMBERS = re.compile(r"(?P<name>`.*?`|\[.*?\])|(?<=[\d%$€£¥+])\s*[-\N{EN DASH}]\s*(?=[\d.$€£¥])")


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


def _from_version_2(stored: Json) -> Json:
    if stored.get("fitted"):
        stored["fitted"] |= {"todays_rule_": None, "fingerprints_": None, "role_columns_": {"dict": []}}
        stored["fitted"]["matures_"] = None
        stored["fitted"] |= {"never_": {"tuple": []}, "requirements_": {"tuple": []}, "requirement_prices_": None}
        stored["fitted"]["gap_filler_"] = _gap_filler(stored["params"], stored["fitted"])
    if stored.get("params", {}).get("effort") == "high":
        stored["params"]["effort"] = "normal"
    _keep_subtractions(stored)
    match stored:
        case {"estimator": _, "fitted": {"typical_values_": None} as fitted}:
            fitted |= _what_version_1_lacked(fitted["encoder_"]["fields"]["columns"])
        case {"part": "deriving", "fields": fields}:
            fields["typical_encodings"] = []
        case {"part": "design", "fields": fields}:
            fields["cutoffs"] = []
        case {"part": "column schema", "fields": fields}:
            fields |= {"unit": "", "typical_size": None, "has_zone": None, "utc_offset": 0, "is_empty": False}
        case {"part": "schema", "fields": fields}:
            fields["missing_codes"] = {"dict": []}
        case {"part": "pricing rows", "fields": fields}:
            fields["binds"] = None
        case {"part": "unfamiliar shares", "fields": fields}:
            fields["fences"] = None
    return stored


def _keep_subtractions(stored: Json) -> None:
    """Version 2 computed `50-80% * x` as a subtraction. Respell such formulas, which are now refused as ranges."""
    match stored:
        case {"part": "limit", "fields": fields}:
            fields["spend"] = _as_subtraction(fields["spend"])
        case {"estimator": _, "params": params, "fitted": fitted}:
            for matrix in (params.get("costs"), fitted.get("costs_")):
                for row in matrix.get("costs", {}).values() if isinstance(matrix, dict) else ():
                    row |= {answer: _as_subtraction(cost) for answer, cost in row.items()}


def _as_subtraction(cost: Json) -> Json:
    try:
        Formula(str(cost))
    except MisclassError:
        return _MINUS_BETWEEN_NUMBERS.sub(lambda match: match["name"] or " - (1) * ", cost)
    return cost


def _gap_filler(params: Json, fitted: Json) -> Json:
    """Let the typical values fill gaps in the columns that had none, which were answered wrongly.

    The papers' networks and trees and users' estimators keep their own rules. So does a model inside a skops archive,
    whose arrays a step cannot reach.
    """
    has_own_rule = "hidden_units" in params or "resample" in params or isinstance(params.get("estimator"), dict)
    match fitted.get("typical_values_"):
        case {"fields": {"learned": {"array": _} as quantiles}} if not has_own_rule:
            gaps = fitted["unfamiliar_shares_"]["fields"]["missing"]
            bin_sizes = {"labels": [16] * 8, "dtype": "int64"}
            return _part("gap filler", learned_gaps=gaps, bin_sizes=bin_sizes, quantiles=quantiles, regressions=[])
    return None


def _what_version_1_lacked(columns: list[Json]) -> Json:
    """Fill the attributes that are None in a model of version 1, also if it was saved again in version 2."""
    used = [column for column in columns if column["part"] != "dropped column"]
    schemas = [[column["fields"]["name"], _column_schema(column)] for column in used]
    schema = _part("schema", columns={"dict": schemas}, delimiter=None, decimal=None, dates=None)
    schema["fields"] |= {"keeps_text": True, "is_settled": False}
    no_histograms = _part("histograms", shares=_floats([]), size=0.0, design_effects=_floats([]), n_groups=None)
    # With these shares, unseen categories are reported and missing values never are.
    shares = _part("unfamiliar shares", missing=_floats([1] * len(used)), unseen=_floats([0] * len(used)))
    attributes = {
        "schema_": schema,
        "typical_values_": _part("typical values", learned=_floats([[]] * 8), in_formulas={"dict": []}),
        "distributions_": _part("distributions", cost_columns=[], edges=_floats([]), training=no_histograms),
        "unfamiliar_shares_": shares,
    }
    return {name: _rewrite(value, _from_version_2) for name, value in attributes.items()}


def _column_schema(column: Json) -> Json:
    categories = column["fields"].get("categories", [])
    real_values = [text for text in categories if isinstance(text, str) and looks_missing(text)]
    schema = _part("column schema", type=column["part"].removesuffix(" column"), real_values={"tuple": real_values})
    schema["fields"] |= {"decimal": None, "has_thousands": False, "date_order": None, "first_year": None}
    schema["fields"] |= {"serial_days": False, "missing": {"tuple": []}}
    return schema


def _part(tag: str, **fields: Json) -> Json:
    return {"part": tag, "fields": fields}


def _floats(values: list[Json]) -> Json:
    return {"labels": values, "dtype": "float64"}


_STEPS: dict[int, Step] = {1: _from_version_1, 2: _from_version_2}  # by the version that they read
VERSION = max(_STEPS) + 1


def steps_from(version: int) -> list[Step]:
    """List the steps that lead from a format version to the present one."""
    return [_STEPS[older] for older in range(version, VERSION)]


def migrate(packed: Json, version: int) -> Json:
    """Rewrite what a `Packer` of an older format version gave, as today's would have given it."""
    for step in steps_from(version):
        packed = _rewrite(packed, step)
    return packed


def _rewrite(packed: Json, step: Step) -> Json:
    """Apply a step to each part and estimator, from the inside out. Users' names are never taken for our keys."""

    def each(values: Json) -> Json:
        return {name: _rewrite(value, step) for name, value in values.items()}

    match packed:
        case list():
            return [_rewrite(item, step) for item in packed]
        case {"tuple": _} | {"dict": _}:
            return each(packed)
        case {"part": tag, "fields": fields}:
            return step({"part": tag, "fields": each(fields)})
        case {"estimator": name, "params": params, "fitted": fitted}:
            return step({"estimator": name, "params": each(params), "fitted": each(fitted)})
    return packed
