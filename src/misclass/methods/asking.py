"""Asking a fitted model about rows, a step at a time, for the layers that need more than `predict` gives."""

from typing import TYPE_CHECKING, NamedTuple

import pandas as pd

from misclass.aliases import TableLike
from misclass.arrays import Array
from misclass.costs.policy import Policy, Rule
from misclass.methods.prediction_table import Assessment

if TYPE_CHECKING:
    from misclass.methods.base import CostClassifier


class Query(NamedTuple):
    """Rows to decide on: as they were given, and encoded."""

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


def query_for(model: "CostClassifier", X: TableLike) -> Query:
    """Check and encode rows for a fitted model. Models with the same encoder can share the result."""
    model._require_fitted()
    frame = model.encoder_.aligned(X, type(model).__name__)
    return Query(frame, model.encoder_.encode(frame))


def choose(model: "CostClassifier", query: Query, policy: Policy) -> Choices:
    """Take rows through the model and a policy: its own, or one derived from that."""
    outputs = model._outputs(query, policy)
    return Choices(policy.choose(outputs.scores, query.frame), policy.corrected(outputs.probabilities))


def assess(model: "CostClassifier", X: TableLike, policy: Policy) -> Assessment:
    """Take rows through the model, up to the point where the policy settles their actions."""
    query = query_for(model, X)
    outputs = model._outputs(query, policy)
    return Assessment.of(query.frame, outputs.probabilities, outputs.scores, policy)


def rule_of(model: "CostClassifier") -> Rule:
    """Say when an estimator's costs enter, fitted or not."""
    return model._rule


def scores_of(model: "CostClassifier", query: Query) -> Array:
    """Give what the model's policy chooses by."""
    return model._outputs(query, model.policy_).scores
