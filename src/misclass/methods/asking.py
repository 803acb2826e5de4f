"""Asking a fitted model about rows, a step at a time, for the layers that need more than `predict` gives."""

from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

import pandas as pd

from misclass.aliases import TableLike
from misclass.arrays import Array
from misclass.costs.policy import Policy, Rule
from misclass.costs.reversals import Reversals
from misclass.features.single_row import read_single_row
from misclass.methods.prediction_table import Assessment
from misclass.reading.schema import Schema
from misclass.reading.typing_frames import read_frame

if TYPE_CHECKING:
    from misclass.methods.base import CostClassifier


class Query(NamedTuple):
    """Rows to decide on: typed by the model's schema, and encoded."""

    frame: pd.DataFrame
    x: Array


class Outputs(NamedTuple):
    """What a model says about rows. Only the first paper's ensembles have scores other than their probabilities."""

    probabilities: Array
    scores: Array  # what the policy chooses by


class Choices(NamedTuple):
    """What was decided for rows, and from what."""

    actions: Array  # indices into the policy's actions
    probabilities: Array


def input_schema(model: "CostClassifier", policy: Policy | None = None) -> Schema:
    """Describe the columns that new rows must have: those that the model learned from, and those of the formulas."""
    policy = policy or model.policy_
    schema = model.schema_ or replace(model.encoder_.schema(), is_settled=False)
    return schema.of_columns([column.name for column in model.encoder_.used], policy.columns)


def query_for(model: "CostClassifier", X: TableLike, policy: Policy | None = None) -> Query:
    """Read rows by a fitted model's schema, with the columns of its own policy or another, and encode them."""
    model._require_fitted()
    frame = model.encoder_.aligned(X, type(model).__name__)
    schema = input_schema(model, policy)
    if single_row := read_single_row(frame, schema, model.encoder_):
        return Query(*single_row)
    frame = read_frame(frame, schema)
    return Query(frame, model.encoder_.encode(frame))


def choose(model: "CostClassifier", query: Query, policy: Policy) -> Choices:
    """Take rows through the model and a policy: its own, or one derived from that."""
    outputs = model._outputs(query, policy)
    return Choices(policy.choose(outputs.scores, query.frame), policy.corrected(outputs.probabilities))


def assess(model: "CostClassifier", X: TableLike, policy: Policy) -> Assessment:
    """Take rows through the model, up to the point where the policy settles their actions."""
    return assess_query(model, query_for(model, X, policy), policy)


def assess_query(
    model: "CostClassifier", query: Query, policy: Policy, reversals: Reversals | None = None
) -> Assessment:
    """Do the same for rows that are encoded already. `reversals` gets to see their costs."""
    outputs = model._outputs(query, policy)
    return Assessment.of(query.frame, outputs.probabilities, outputs.scores, policy, reversals)


def calibration_caveat(model: "CostClassifier") -> str | None:
    """Say that a model's probabilities and expected costs are not calibrated, unless they are."""
    if model._is_calibrated:
        return None
    if not model._gives_probabilities:
        return (
            "expected_cost, the other costs and the probabilities are not calibrated: this method's outputs serve "
            "only to choose the answer, and can be far from the real money. For real figures use auto or a min-risk "
            "method."
        )
    return "expected_cost is not calibrated: it takes the learner's probabilities as they are."


def rule_of(model: "CostClassifier") -> Rule:
    """Say when an estimator's costs enter, fitted or not."""
    return model._rule


def scores_of(model: "CostClassifier", query: Query) -> Array:
    """Give what the model's policy chooses by."""
    return model._outputs(query, model.policy_).scores
