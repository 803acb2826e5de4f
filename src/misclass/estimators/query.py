"""The steps of `predict` one by one, for the layers that need more than its answers."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from typing import NamedTuple, Protocol

import numpy as np
import pandas as pd

from misclass._utils.aliases import TableLike
from misclass._utils.arrays import Array
from misclass._utils.names import text_of
from misclass.data.features.encoder import Encoder
from misclass.data.features.single_row import read_single_row
from misclass.data.features.typical import Replacer, TypicalValues
from misclass.decision.choosing import Rule
from misclass.decision.costs.reversals import Reversals
from misclass.decision.exploring import Decisions
from misclass.decision.policy import Policy
from misclass.decision.prediction_table import Assessment, prediction_table
from misclass.decision.rules.columns import columns_for, with_training_types
from misclass.decision.rules.enforcement import overruling_rules
from misclass.decision.todays_rule import OPEN
from misclass.estimators.gaps import GapFiller
from misclass.explain.reasons import reason_columns
from misclass.io.parsing.cells import looks_missing
from misclass.io.schema import CATEGORICAL, ColumnSchema, Schema
from misclass.io.typed_frames import read_frame


class Query(NamedTuple):
    """Rows to decide on: typed by the model's schema, and encoded."""

    frame: pd.DataFrame
    x: Array
    filled_bins: Array | None = None  # as in `Copies`, if these are copies in which `x` has been filled


class Outputs(NamedTuple):
    """What a model says about rows. The two differ only for Zhou & Liu's ensembles and a user's bare estimator."""

    probabilities: Array
    scores: Array  # what the policy chooses by


class Choices(NamedTuple):
    """What was decided for rows, and from what."""

    actions: Array  # indices into the policy's actions
    probabilities: Array


class FittedModel(Protocol):
    """What this module needs of an estimator."""

    encoder_: Encoder
    schema_: Schema
    typical_values_: TypicalValues
    gap_filler_: GapFiller | None

    @property
    def policy_(self) -> Policy:
        """What turns its outputs into actions."""

    @property
    def _rule(self) -> Rule: ...
    @property
    def _is_calibrated(self) -> bool: ...
    @property
    def _wraps_an_estimator(self) -> bool: ...
    @property
    def _gives_probabilities(self) -> bool: ...
    def _outputs(self, query: Query, policy: Policy) -> Outputs: ...
    def _require_fitted(self) -> None: ...


def input_schema(model: FittedModel, policy: Policy | None = None) -> Schema:
    """Describe the columns that new rows need: those learned from, those of formulas and rules, and today's action."""
    policy = policy or model.policy_
    schema = model.schema_.of_columns([column.name for column in model.encoder_.used], policy.columns)
    if policy.never:
        schema = replace(schema, columns=schema.columns | columns_for(policy.never, model.schema_))
    rule = policy.todays_rule
    if rule is not None and rule.imitation is not None:
        schema = replace(schema, columns=input_schema(rule.imitation).columns | schema.columns)
    if rule is not None and rule.column is not None:
        actions = ColumnSchema(CATEGORICAL, real_values=tuple(filter(looks_missing, map(text_of, policy.actions))))
        return replace(schema, columns={rule.column: actions} | schema.columns)
    return schema


def query_for(model: FittedModel, X: TableLike, policy: Policy | None = None) -> Query:
    """Read rows by a fitted model's schema, with the columns of its own policy or another, and encode them."""
    model._require_fitted()
    frame = model.encoder_.align(X, type(model).__name__)
    policy = policy or model.policy_
    schema = input_schema(model, policy)
    # The fast path leaves the frame's own types, and a rule needs those of training.
    if not policy.never and (single_row := read_single_row(frame, schema, model.encoder_)):
        return Query(*single_row)
    frame = read_frame(frame, schema)
    if policy.never:
        frame = with_training_types(frame, policy.never, schema)
    return Query(frame, model.encoder_.encode(frame))


def outputs_of(model: FittedModel, query: Query, policy: Policy) -> Outputs:
    """Ask a model about rows, with or without gaps."""
    return Outputs(*mean_over_gaps(model, query, partial(model._outputs, policy=policy)))


def mean_over_gaps(model: FittedModel, query: Query, ask: Callable[[Query], Iterable[Array]]) -> Iterable[Array]:
    """Give the arrays of `ask`, which have one shape and a line for each row.

    A row with a gap that the model learned nothing about gets their mean over what the column could be.
    """
    filled_rows = []
    means = []
    for rows, x, bins, weights in model.gap_filler_.copies(query.x) if model.gap_filler_ else ():
        of_copies = ask(Query(query.frame.iloc[rows.repeat(len(weights))], x, bins))
        filled_rows.append(rows)
        means.append([weights @ values.reshape(len(rows), len(weights), -1) for values in of_copies])
    if not filled_rows:
        return ask(query)
    arrays = np.array(list(ask(query)), float)
    filled = np.concatenate(filled_rows)
    arrays[:, filled] = np.concatenate(means, axis=1).reshape(len(arrays), len(filled), *arrays.shape[2:])
    return arrays


def choose(model: FittedModel, query: Query, policy: Policy) -> Choices:
    """Take rows through the model and a policy: its own, or one derived from that."""
    outputs = outputs_of(model, query, policy)
    return Choices(policy.choose(outputs.scores, query.frame), policy.corrected(outputs.probabilities))


def assess(model: FittedModel, X: TableLike, policy: Policy) -> Assessment:
    """Take rows through the model, up to the point where the policy settles their actions."""
    return assess_query(model, query_for(model, X, policy), policy)


def assess_query(model: FittedModel, query: Query, policy: Policy, reversals: Reversals | None = None) -> Assessment:
    """Do the same for rows that are encoded already. `reversals` gets to see their costs."""
    outputs = outputs_of(model, query, policy)
    return Assessment.of(query.frame, outputs.probabilities, outputs.scores, policy, reversals)


def decision_table(
    model: FittedModel, assessment: Assessment, decisions: Decisions, policy: Policy, n_reasons: int
) -> pd.DataFrame:
    """Give the `prediction_table` of assessed rows, followed by so many `reason_columns`."""
    table = prediction_table(assessment, decisions, policy)
    if not n_reasons:
        return table
    explain = getattr(model, "_reason_columns", None)  # a scorecard's reasons are its points
    explain = explain or partial(reason_columns, partial(assess, model), replacer_for(model, assessment.frame, policy))
    reasons = explain(assessment, decisions.choices, replace(policy, todays_rule=None, never=()), n_reasons)
    frame, costs = assessment.frame, assessment.expected_costs
    overruling = overruling_rules(policy.never, frame, costs, decisions.choices, policy.actions)
    for rank, texts in enumerate(reasons.values()):
        for index, rule in enumerate(policy.never):
            texts[overruling == index] = "" if rank else f"never {rule}"
        texts[assessment.stakes.kept != OPEN] = "" if rank else "today's rule"
        texts[decisions.actions != decisions.choices] = "" if rank else "exploring"
    return table.assign(**reasons)


def replacer_for(model: FittedModel, frame: pd.DataFrame, policy: Policy) -> Replacer:
    """Prepare to replace cells of aligned rows by the model's typical values."""
    return Replacer(frame, model.encoder_, model.typical_values_, policy.costs.columns, model._wraps_an_estimator)


def calibration_caveat(model: FittedModel) -> str | None:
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


def rule_of(model: FittedModel) -> Rule:
    """Say when an estimator's costs enter, fitted or not."""
    return model._rule


def scores_of(model: FittedModel, query: Query) -> Array:
    """Give what the model's policy chooses by."""
    return outputs_of(model, query, model.policy_).scores
