"""What a logged model says of its columns, which MLflow shows as its schema.

MLflow enforces a signature's inputs: it drops a column that is spelled otherwise, and refuses an integer as a double.
Our models read their rows with more care, so the signature has only their outputs, and the inputs are given in words.
"""

import json
from itertools import product
from pathlib import Path

import pandas as pd
import yaml

from misclass._utils.names import text_of
from misclass.estimators.base import CostClassifier
from misclass.estimators.query import input_schema
from misclass.tracking.lineage import column_type

_INPUTS_LISTED = 40


def declare_signature(folder: Path, model: CostClassifier, with_inputs: bool = False) -> None:
    """Add the columns of `decide` to the signature of a saved model.

    Parameters
    ----------
    folder : Path
        As `save` wrote it.
    model : CostClassifier
        The model in it.
    with_inputs : bool, default=False
        Name its inputs too, for a registry that demands them. They take any type.
    """
    mlmodel = yaml.safe_load((folder / "MLmodel").read_text())
    mlmodel["signature"]["outputs"] = _as_schema(_output_types(model), required=True)
    if with_inputs:
        mlmodel["signature"]["inputs"] = _as_schema(dict.fromkeys(input_schema(model).columns, "any"), required=False)
    (folder / "MLmodel").write_text(yaml.safe_dump(mlmodel))


def describe_inputs(model: CostClassifier) -> str:
    """Name the columns that a model reads, with their types, in a sentence."""
    columns = [f"{name} ({kind})" for name, kind in input_schema(model).types.items()]
    if len(columns) > _INPUTS_LISTED:
        columns[_INPUTS_LISTED:] = [f"and {len(columns) - _INPUTS_LISTED:,} more"]
    return f"Inputs: {', '.join(columns) or 'none'}."


def _output_types(model: CostClassifier) -> dict[str, str]:
    policy = model.policy_
    figures = [
        "expected_cost",
        *(f"probability_{text_of(label)}" for label in policy.classes),
        *(f"cost_{text_of(label)}" for label in policy.actions),
        "gain",
    ]
    if policy.is_uplift:
        pairs = product(policy.classes, policy.actions)
        figures += [f"probability_{text_of(label)}_if_{text_of(action)}" for label, action in pairs]
    actions = pd.Series(policy.actions).infer_objects()
    return {"prediction": column_type(actions.dtype)} | dict.fromkeys(figures, "double")


def _as_schema(type_of_column: dict[str, str], required: bool) -> str:
    return json.dumps(
        [{"name": str(name), "type": kind, "required": required} for name, kind in type_of_column.items()]
    )
