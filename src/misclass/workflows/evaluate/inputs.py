"""From the options of `evaluate` to a checked case, with notes on which rows were left out."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from misclass._utils.arrays import Array
from misclass._utils.names import NOT_FOUND, positions, text_of
from misclass._utils.spelling import option
from misclass.data.checks.duplicates import find_duplicates
from misclass.data.checks.unfamiliar import Unfamiliarity
from misclass.data.dataset import Dataset, Vocabulary
from misclass.data.labels import number_by
from misclass.data.maturity import leave_out_young_rows, mark_younger_rows
from misclass.data.roles import Roles, values_of
from misclass.data.rows import Rows
from misclass.decision.base_rates import as_base_rates, reweighted, true_shares
from misclass.decision.costs.matrix import CostMatrix
from misclass.decision.todays_rule import OPEN, kept_shares
from misclass.errors import MisclassError, WrongTypeError, listing, row_count, suggestion
from misclass.estimators.base import CostClassifier
from misclass.estimators.query import Query, input_schema, query_for
from misclass.io.parsing.cells import as_text
from misclass.io.parsing.notation import Notation
from misclass.io.typed_frames import read_frame
from misclass.persistence.storage import load
from misclass.stats.intervals import blocks_of
from misclass.tracking.model_addresses import locate_model
from misclass.workflows.audit.columns import Audited, read_audited, refuse_target
from misclass.workflows.case import Case
from misclass.workflows.evaluate.departures import EXPLORING, read_stages
from misclass.workflows.evaluate.file_input import read_file
from misclass.workflows.evaluate.known_rows import find_known_rows, find_later_rows
from misclass.workflows.evaluate.labels import ReopenedGap
from misclass.workflows.evaluate.periods import Times
from misclass.workflows.evaluate.remembered_roles import add_remembered_roles
from misclass.workflows.evaluate.taken_actions import allow_for_taken_actions
from misclass.workflows.options import EvaluateOptions
from misclass.workflows.reopened_rows import lack_outcomes, reopening_rules
from misclass.workflows.table_location import locate_rows


class NoNewRowsError(MisclassError):
    """The model was trained on every row of the table."""


class ModelAndRows(NamedTuple):
    """A model and the rows to judge it on: under the costs of the evaluation, and encoded.

    The rows are new to the model, unless it was trained on all of the table. Then `has_new_rows` is false.
    """

    model: CostClassifier
    case: Case
    query: Query
    has_new_rows: bool
    audited: Audited
    reopened: ReopenedGap | None
    stages: dict[str, Array]


def read_inputs(options: EvaluateOptions) -> ModelAndRows:
    """Load the model and read the table, without the rows that have no weight or that the model was trained on."""
    refuse_target(options.audit, options.target)
    base_rates = as_base_rates(options.base_rates)
    model = _load_model(options)
    costs = _read_costs(options, model)
    data, kept, reopened = _set_aside_kept_rows(model, _read_dataset(options, model, costs))
    data, has_new_rows = _leave_out_training_rows(model, data, reopened)
    if not has_new_rows and options.id is not None and model.seen_ids_ is not None:
        raise NoNewRowsError("The model was trained on every row of this table. Give newer rows.")

    notation = Notation(options.decimal, options.dates)
    audited = read_audited(data, kept, options.audit, model.schema_, notation, model.schema_.types)
    actual, classes = _number_outcomes(data, model.classes_, costs)
    query = query_for(model, data.X)
    ranges = Unfamiliarity(model.encoder_, model.unfamiliar_shares_).add_ranges(query.x)  # the drift covers the rest
    data = data.with_remarks(warnings=ranges.warnings())
    data = _keep_duplicates_together(replace(data, X=query.frame, test_weight=data.weight), model, query, actual)
    blocks = blocks_of(data.groups, None)
    if blocks is None and data.time is not None:
        blocks = Times(data.time, data.time_is_date).blocks()

    case = Case(data, costs, classes, actual, blocks, base_rates=base_rates)
    if base_rates:
        true_shares(base_rates, model.classes_, model.priors_, costs.classes)  # which refuses a mistyped one
        case = replace(case, data=_weigh_to_base_rates(case, base_rates))
    stages = read_stages(case, options.decisions is not None)
    case = allow_for_taken_actions(case, model, query, stages.get(EXPLORING))
    if base_rates and case.seen_weight is not None:  # the true shares are those of all rows, the hidden ones too
        weighted = replace(case, data=replace(case.data, test_weight=case.seen_weight))
        case = replace(case, seen_weight=_weigh_to_base_rates(weighted, base_rates).test_weight)
    return ModelAndRows(model, case, query, has_new_rows, audited, reopened, stages)


def _load_model(options: EvaluateOptions) -> CostClassifier:
    model: object = options.model
    if isinstance(model, str):
        with locate_model(model) as folder:
            return load(folder, options.trust)
    if not isinstance(model, CostClassifier):
        raise WrongTypeError(
            f"evaluate takes one of misclass's own models, not a {type(model).__name__}. Give a comparison's "
            "deployed_model, or wrap a fitted estimator as MinimumRiskClassifier(FrozenEstimator(...))."
        )
    _ = model.policy_  # which refuses a model that is not fitted
    return model


def _read_costs(options: EvaluateOptions, model: CostClassifier) -> CostMatrix:
    if options.costs is None:
        return model.costs_
    if not isinstance(options.costs, str):
        return model.policy_.read_costs(options.costs)
    costs = CostMatrix.read(options.costs, options.decimal, options.encoding).in_order_of(model.costs_)
    return model.policy_.read_costs(costs) if model.policy_.is_uplift else costs


def _read_dataset(options: EvaluateOptions, model: CostClassifier, costs: CostMatrix) -> Dataset:
    if location := locate_rows(options):
        name, ((frame, as_written, _), roles, notes) = location.name, read_file(model, costs, options)
    else:
        name, roles, notes = "your table", Roles.among(options), []
        roles.require_same_rows(options.table)
        frame = as_written = _with_todays_actions(
            model.encoder_.align(options.table, type(model).__name__), model, roles
        )
        frame = read_frame(frame, input_schema(model), notation=Notation(options.decimal, options.dates))
    if not len(frame):
        raise MisclassError("The table has no rows. Give the rows that came after training.")

    roles, remarks = add_remembered_roles(roles, model, as_written, Notation(options.decimal, options.dates))
    notes += remarks
    vocabulary = Vocabulary(costs.classes, costs.actions, options.unknown, needs_all_roles=model.todays_rule_ is None)
    data = Dataset.of(frame, roles, None, name, vocabulary, [*notes, *costs.notes], costs.warnings)
    return _allow_for_young_rows(data, model, options)


def _with_todays_actions(frame: pd.DataFrame, model: CostClassifier, roles: Roles) -> pd.DataFrame:
    """Let the baseline stand in for the column of today's actions that the model reads, if the table lacks that."""
    column = model.todays_rule_ and model.todays_rule_.column
    if not column or roles.baseline is None or positions([column], frame.columns) != [NOT_FOUND]:
        return frame
    return frame.assign(**{column: values_of(frame, roles.baseline, "baseline", known=model.actions_)})


def _allow_for_young_rows(data: Dataset, model: CostClassifier, options: EvaluateOptions) -> Dataset:
    """Leave them out if that was asked for. If only the comparison was told how long outcomes take, ignore theirs."""
    notation = Notation(options.decimal, options.dates)
    if options.matures is not None or model.matures_ is None:
        return leave_out_young_rows(data, options.matures, options.as_of, notation)

    stated = f"The model's comparison had {option('matures', model.matures_)}"
    if data.time is None:
        warning = f"{stated}, but these rows have no time. Give {option('time')}, or young rows count as final."
        return data.with_remarks(warnings=[warning] if data.has_outcome.any() else [])
    is_young = data.has_outcome & mark_younger_rows(data, model.matures_, options.as_of, notation)[0]
    if not is_young.any():
        return data
    warning = (
        f"{stated}, so the outcomes of {row_count(is_young.sum())} count as not known yet. "
        f"If the table was exported long after its latest row, give that day with {option('as_of')}."
    )
    return replace(data, is_labelled=data.has_outcome & ~is_young).with_remarks(warnings=[warning])


def _find_kept_actions(model: CostClassifier, data: Dataset) -> tuple[Array, Array]:
    """Give the action that each row would keep or `OPEN`, and as `[row, rule]` the hard rules that forbid it."""
    assert model.todays_rule_ is not None
    frame = query_for(model, data.X).frame
    kept = model.todays_rule_.kept_actions(frame, model.actions_)
    return kept, reopening_rules(model.never_, frame, kept, model.actions_)


def _set_aside_kept_rows(model: CostClassifier, data: Dataset) -> tuple[Dataset, Dataset | None, ReopenedGap | None]:
    """Leave out the rows that keep today's action, and give those too. Where a rule forbids it, a row stays."""
    if (rule := model.todays_rule_) is None:
        return data, None, None
    kept, by_rule = _find_kept_actions(model, data)
    is_reopened, reopened = np.asarray(by_rule.any(axis=1)), None
    if data.has_outcome.any() and lack_outcomes(is_reopened, kept, data.has_outcome):
        rules = [model.never_[index].text for index in np.flatnonzero(by_rule.any(axis=0))]
        reopened = ReopenedGap(rules, int(is_reopened.sum()), int(data.has_outcome[is_reopened].sum()))
    kept = np.where(is_reopened, OPEN, kept)
    if (kept != OPEN).all():
        raise MisclassError("All rows keep today's action, so the model decides none of them. Give other rows.")
    rule = replace(rule, kept_shares=kept_shares(kept, model.actions_, data.weight))
    kept_rows = replace(data, baseline=pd.Series(model.actions_[kept])).take(kept != OPEN)
    data = replace(data, todays_rule=rule).without(kept != OPEN, "they keep today's action")
    if data.taken is not None:
        data = data.without(data.taken.isna().to_numpy(), "they have neither an outcome nor an action")
    if data.propensity is not None:
        data = data.without(np.isnan(data.propensity), "they have neither an outcome nor a propensity")
    if data.time is not None:
        data = data.without(np.isnan(data.time), "they have neither an outcome nor a time")
    return data, kept_rows, reopened


def _leave_out_training_rows(
    model: CostClassifier, data: Dataset, reopened: ReopenedGap | None
) -> tuple[Dataset, bool]:
    """Give the rows that are new to the model, and whether there are any. If there are none, give all."""
    known = find_known_rows(model, data)
    is_old = known.is_known
    if reopened and is_old.any():  # the training table has such rows too, although the model learned nothing from them
        is_old = is_old | (_find_kept_actions(model, data)[1].any(axis=1) & ~data.has_outcome)
    if is_old.all():
        return data, False
    if known.is_known.any():
        return data.without(known.is_known, "the model was trained on them"), True

    remedy = f"If it was trained on some, they flatter it: remove them, or give {option('id')} to compare and evaluate."
    is_later = find_later_rows(model, data)
    if not known.is_sure and data.ids is not None:
        return data.with_remarks(warnings=[f"The model does not know its training rows' ids. {remedy}"]), True
    if not known.is_sure and model.fingerprints_:
        return data.with_remarks(notes=[f"The rows vary too little to tell which are new to the model. {remedy}"]), True
    if not known.is_sure:
        cause = "The model was saved without fingerprints of its training rows, so it cannot tell which rows are new."
        return data.with_remarks(warnings=[f"{cause} {remedy}"]), True
    if known.told_by == "values" and is_later is not None and not is_later.all():
        overlap = f"The model's training reaches up to the time of {row_count((~is_later).sum())} here."
        return data.with_remarks(warnings=[f"{overlap} {remedy}"]), True
    return data, True


def _number_outcomes(data: Dataset, model_classes: Array, costs: CostMatrix) -> tuple[Array, Array]:
    """Number the labels, with -1 for none. A class that the model never saw has its cost, if the costs name it."""
    texts = as_text(pd.Series(data.y)).fillna("")
    cost_numbers = np.where(data.has_outcome, number_by(texts, costs.classes), NOT_FOUND)
    strangers = texts[(cost_numbers == NOT_FOUND) & data.has_outcome]
    if len(strangers):
        shown = ", ".join(f"{text!r}{suggestion(text, costs.classes)}" for text in strangers.unique()[:12])
        raise MisclassError(
            f"In {row_count(len(strangers))} the outcome is none of the classes {listing(costs.classes)}: {shown}. "
            "Correct it, or leave it empty if it is not known yet."
        )

    known = positions(costs.names_of(model_classes), costs.classes)
    others = [number for number in np.unique(cost_numbers) if number != NOT_FOUND and number not in known]
    classes = model_classes
    if others:
        classes = np.array([*model_classes.tolist(), *(costs.classes[number] for number in others)], dtype=object)
    return pd.Index([*known, *others]).get_indexer(cost_numbers), classes


def _keep_duplicates_together(data: Dataset, model: CostClassifier, query: Query, actual: Array) -> Dataset:
    """Put a row and its duplicates in one group, or they would pass for more evidence than they are."""
    outcomes = actual + 1  # no label is a class of its own
    rows = Rows(query.x, outcomes, np.ones(len(data)), model.encoder_.levels, outcomes.max() + 1, data.groups)
    duplicates = find_duplicates(rows, model.encoder_, query.frame)
    if not (duplicates and duplicates.kept_together):
        return data
    n_duplicates = len(rows) - len(np.unique(duplicates.originals))
    note = f"Rows that are duplicates of others, and so are no further evidence: {n_duplicates:,}."
    return replace(data, groups=duplicates.groups).with_remarks([note])


def _weigh_to_base_rates(case: Case, base_rates: dict[str, float]) -> Dataset:
    labelled, shares_here = case.is_labelled, case.class_shares
    if not labelled.any():
        return case.data.with_remarks(
            ["Without labels the rows cannot be weighted to the base rates, and count as they come."]
        )
    if not shares_here.all():
        absent = listing(map(text_of, case.classes[shares_here == 0]))
        raise MisclassError(
            f"No row is of the class {absent}, so the table cannot be weighted to the base rates. Bring more rows, or "
            f"leave out {option('base_rates')} if this table was not sampled."
        )
    shares = true_shares(base_rates, case.classes, shares_here, case.costs.classes)
    weight = case.weight.copy()
    weight[labelled] = reweighted(weight[labelled], case.actual[labelled], shares)
    return replace(case.data, test_weight=weight)
