"""From the options of `compare` to a checked case, with what was understood and what may be wrong."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from misclass._utils.arrays import Array
from misclass._utils.names import find_columns, is_among, positions, text_of
from misclass._utils.spelling import option
from misclass.data.checks.doubts import HIDDEN_OUTCOMES, OVERLAP, SIGNS, Acceptances, Doubt
from misclass.data.checks.duplicates import find_duplicates
from misclass.data.checks.hidden_outcomes import find_hidden_outcomes
from misclass.data.checks.identifiers import find_identifiers, repeated_identifiers
from misclass.data.checks.young_outcomes import find_young_outcomes
from misclass.data.dataset import Dataset, Vocabulary
from misclass.data.features.encoder import Encoder
from misclass.data.maturity import leave_out_young_rows
from misclass.data.roles import Roles, as_names, column_names, text_among_weights
from misclass.data.survey import survey_columns
from misclass.decision.base_rates import as_base_rates, reweighted, true_shares
from misclass.decision.costs.matrix import CostMatrix, as_costs
from misclass.decision.costs.reversals import Reversals
from misclass.decision.limits import Limit, as_limits, require_actions, require_rates
from misclass.decision.requirements.feasibility import Term, require_attainable
from misclass.decision.requirements.requirement import as_requirements, require_known_names
from misclass.decision.rules.columns import not_in_rules
from misclass.decision.rules.hard_rule import as_hard_rules
from misclass.decision.todays_rule import room_per_open_row
from misclass.errors import MisclassError, listing
from misclass.io.backlog import Backlog
from misclass.io.formats.detection import Location
from misclass.io.frames import as_frame
from misclass.io.schema import Schema, as_types
from misclass.io.tables import Table, read_table
from misclass.io.typed_frames import typed_frame
from misclass.runner.user_estimators import is_reference
from misclass.stats.intervals import blocks_of
from misclass.workflows.case import Case
from misclass.workflows.compare.existing_scores import ExistingScores, check_scores, find_scores
from misclass.workflows.compare.hard_rules import RuleFinding, examine_rules
from misclass.workflows.compare.kept_rows import doubt_rules_on_absent_rows, price_without_forbidden
from misclass.workflows.compare.large_tables import FileSampler, WholeTable, sample_dataset
from misclass.workflows.compare.past_decisions import PastDecisions, set_aside_hidden
from misclass.workflows.compare.uplift.inputs import check_log, require_uplift_options, with_action_log
from misclass.workflows.log_join.columns import DECIDED_AT
from misclass.workflows.options import CompareOptions
from misclass.workflows.table_location import locate_rows

_FEW_ROWS = 10  # of a class
COUNTS_ERRORS = (
    "No costs were given, so this comparison counts errors: each mistake costs 1, and a cost is an error rate."
)


class CompareInputs(NamedTuple):
    """What a comparison works on.

    Attributes
    ----------
    case : Case
        The rows that have an outcome, under their costs.
    kinds : dict of str to str
        The kind of each column.
    scores : ExistingScores, optional
        An existing model's.
    past : PastDecisions
        What was done about the outcomes that those have hidden.
    doubts : list of Doubt
        Those that the table shows by itself.
    accepted : Acceptances
        The doubts that the user has settled.
    stated_time : ndarray, optional
        The rows' times as the table has them. In `case`, a duplicate has the time of its original.
    n_rows : int
        Of the whole table, with those that have no outcome or keep today's action.
    unbalanced : list of str
        With uplift, the columns that differ between the actions, most first.
    rules : list of RuleFinding
        Where each hard rule binds.
    whole_table : WholeTable, optional
        Given where the case has only a sample of the table.
    """

    case: Case
    kinds: dict[str, str]
    scores: ExistingScores | None
    past: PastDecisions
    doubts: list[Doubt]
    accepted: Acceptances
    stated_time: Array | None
    n_rows: int
    unbalanced: list[str]
    rules: list[RuleFinding]
    whole_table: WholeTable | None


def read_inputs(options: CompareOptions) -> CompareInputs:
    """Read the table and the costs, and check them against each other."""
    if options.uplift:
        require_uplift_options(options)
    stated_costs = _read_costs(options)
    limits = tuple(as_limits(options.limits))
    never, requirements = tuple(as_hard_rules(options.never)), tuple(as_requirements(options.require))
    base_rates = as_base_rates(options.base_rates)
    roles = Roles.among(options)
    if roles.group is not None and roles.time is not None:
        raise MisclassError("Folds in time order cannot be grouped. Give groups or time, not both.")

    table, scores, whole_table = _read_dataset(options, roles, stated_costs, limits)
    table = replace(table, is_whole_log=options.decisions is not None)
    accepted = Acceptances(as_names(options.accept), [*table.X.columns, *column_names(roles.target)])
    table = leave_out_young_rows(table, options.matures, options.as_of, options.notation)
    n_rows, labelled = table.count_in_table(), _keep_outcomes(table)
    costs = as_costs(stated_costs, labelled.classes, labelled.X, options.uplift)
    rules = examine_rules(never, table, costs, labelled.classes, locate_rows(options) is not None)
    if options.uplift:
        table, past = check_log(table, costs), PastDecisions()
    else:
        table, past = set_aside_hidden(table, costs, never, options.seed, accepted.settle(HIDDEN_OUTCOMES))
        table, past = price_without_forbidden(table, past, costs, never, limits)
    doubts = [*_signs_of_gains(costs), *past.doubts, *_find_doubts(table, roles, past, options.uplift)]
    doubts += doubt_rules_on_absent_rows(past, never)

    data = _keep_outcomes(table)
    survey = survey_columns(_weigh(data, base_rates).with_remarks(costs.notes))
    data = _keep_duplicates_together(survey.data, survey.encoder)

    case = Case(data, costs, data.classes, data.actual, blocks_of(data.groups, data.time), limits, base_rates)
    case = replace(case, never=never, requirements=requirements)
    _require_usable(case, options.uplift)
    unbalanced: list[str] = []
    if options.uplift:
        case, (unbalanced, after_action) = with_action_log(case, survey.encoder, options, accepted.settle(OVERLAP))
        doubts += after_action
    warnings = [
        *_warnings(case, roles),
        *check_scores(scores, data),
        *([COUNTS_ERRORS] if stated_costs is None else []),
    ]
    case = replace(case, data=case.data.with_remarks(warnings=warnings))
    return CompareInputs(
        case, survey.kinds, scores, past, doubts, accepted, survey.data.time, n_rows, unbalanced, rules, whole_table
    )


def _read_costs(options: CompareOptions) -> CostMatrix | None:
    if isinstance(options.costs, str):
        return CostMatrix.read(options.costs, options.decimal, options.encoding)
    if options.costs is None or isinstance(options.costs, CostMatrix):
        return options.costs
    return CostMatrix(options.costs)


def _read_dataset(
    options: CompareOptions, roles: Roles, costs: CostMatrix | None, limits: tuple[Limit, ...]
) -> tuple[Dataset, ExistingScores | None, WholeTable | None]:
    vocabulary = Vocabulary(costs.classes if costs else None, costs.actions if costs else (), options.unknown)
    if path := locate_rows(options):
        return _read_file(path, options, roles, vocabulary, _text_columns(options, roles, costs, limits))

    roles.require_same_rows(options.table)
    unused = not_in_rules([*roles.drop, *roles.named, *column_names(roles.target)], as_hard_rules(options.never))
    frame, schema, warnings = typed_frame(
        as_frame(options.table), options.types, unused, _has_own_methods(options), options.notation, options.missing
    )
    table = Table(frame.rename(columns=str), [], schema, warnings)
    data, scores = _assign_roles(table, "your table", options, roles, vocabulary)
    data, whole_table = sample_dataset(data, options, vocabulary)
    return data, scores, whole_table


def _read_file(
    path: Location, options: CompareOptions, roles: Roles, vocabulary: Vocabulary, text_columns: list[str]
) -> tuple[Dataset, ExistingScores | None, WholeTable | None]:
    with Backlog[pd.DataFrame]() as backlog:
        sampler = FileSampler(options, vocabulary, backlog)
        types = as_types(options.types)
        table = read_table(path, text_columns, options.notation, options.layout, types, options.missing, sampler.select)
        table.frame.index += 1  # errors then count rows as people do
        table.notes[1:1] = sampler.notes()
        data, scores = _assign_roles(table, path.name, options, roles, vocabulary)
        data, whole_table = sampler.weigh(data, table.frame.index, path)
    return data, scores, whole_table


def _assign_roles(
    table: Table, name: str, options: CompareOptions, roles: Roles, vocabulary: Vocabulary
) -> tuple[Dataset, ExistingScores | None]:
    frame, scores = find_scores(table.frame, options.scores)
    if scores:
        roles = replace(roles, drop=[*roles.drop, scores.column])
    _refuse_text_among_weights(roles, frame, table.schema)
    return Dataset.of(frame, roles, table.schema, name, vocabulary, table.notes, table.warnings), scores


def _text_columns(
    options: CompareOptions, roles: Roles, costs: CostMatrix | None, limits: tuple[Limit, ...]
) -> list[str]:
    """List a file's columns that stay text: labels, and those that nothing reads, whose notation then cannot matter."""
    in_use = [*(costs.columns if costs else []), *column_names(roles.time, roles.weight, roles.propensity)]
    in_use += [name for limit in limits for name in limit.columns]
    if isinstance(options.scores, str):
        in_use.append(options.scores.rpartition(":")[0])
    not_learned = not_in_rules([*options.drop, *column_names(roles.id)], as_hard_rules(options.never))
    unused = [name for name in not_learned if not is_among(name, in_use)]
    return [*column_names(roles.target, roles.group, roles.baseline, roles.taken), *unused]


def _has_own_methods(options: CompareOptions) -> bool:
    """Say whether a user's estimator will read the table, which may expect its text as it is."""
    methods = options.methods or []
    has_estimators = isinstance(methods, Mapping) and any(estimator is not None for estimator in methods.values())
    return has_estimators or any(is_reference(str(name)) for name in methods)


def _refuse_text_among_weights(roles: Roles, frame: pd.DataFrame, schema: Schema) -> None:
    """Name the text that reading took for missing values, which a weight cannot be."""
    for name in frame.columns[find_columns(column_names(roles.weight), frame.columns, "as the weight")]:
        texts = schema.columns[name].missing if name in schema.columns else ()
        if texts and frame[name].isna().any():
            raise text_among_weights(name, texts, frame[name].isna())


def _keep_outcomes(table: Dataset) -> Dataset:
    data = table.labelled()
    if data.weight is not None and data.sampling_weight is None and len(pd.unique(data.y)) == 1:
        raise MisclassError("All the rows that have weight are of one class. Give the other classes weight too.")
    return data


def _signs_of_gains(costs: CostMatrix) -> list[Doubt]:
    cause = "The costs may be gains, which would reverse every decision."
    return [Doubt(SIGNS, None, cause, sign, "If they are costs") for sign in costs.signs_of_gains()]


def _find_doubts(table: Dataset, roles: Roles, past: PastDecisions, is_uplift: bool) -> list[Doubt]:
    """Look at which rows have an outcome, and at the latest rows."""
    columns = list(table.X.columns)
    time_column, id_column = (
        next((columns[index] for index in positions(column_names(role), columns)), None)
        for role in (roles.time, roles.id)
    )
    young = find_young_outcomes(table, time_column)
    if past.is_weighted or table.stands_for is not None:
        return young
    explained = [id_column, DECIDED_AT if table.is_whole_log else None, *(doubt.column for doubt in young)]
    hidden = find_hidden_outcomes(table, explained)
    remedy = "Fill in their outcomes, since an action may also change who drops out."
    return young + [doubt._replace(remedy=remedy) if is_uplift else doubt for doubt in hidden]


def _weigh(data: Dataset, base_rates: dict[str, float]) -> Dataset:
    """Give the rows the weights under which the classes have their true shares."""
    if not base_rates and data.weight is None:
        return data
    weight: Array = np.ones(len(data)) if data.weight is None else data.weight
    shares = None
    if base_rates:
        priors = np.bincount(data.actual, weight) / weight.sum()
        shares = true_shares(base_rates, data.classes, priors, known=[text_of(label) for label in data.classes])
    return replace(data, test_weight=reweighted(weight, data.actual, shares) / weight.mean())


def _keep_duplicates_together(data: Dataset, encoder: Encoder) -> Dataset:
    rows = replace(data.bare_rows(), x=encoder.encode(data.X))
    duplicates = find_duplicates(rows, encoder, data.X)
    if duplicates is None:
        return data
    return replace(data, groups=duplicates.groups, time=duplicates.time).with_remarks(warnings=[duplicates.in_words()])


def _require_usable(case: Case, is_uplift: bool) -> None:
    """Refuse costs, limits, requirements and today's actions that do not suit the table, before any work is done."""
    require_actions(list(case.limits), case.costs.actions)
    require_rates(list(case.limits))
    _ = case.table, case.current
    if not len(case.open_actions(case.limits)):  # there would be no `constant` to measure against
        raise MisclassError(
            f"The limits {listing(case.limits)} cannot all hold while each row is decided alone: no action is left "
            "for a row when the others are full. Leave one action without a limit; predict can then hold it to one."
        )
    require_known_names(case.requirements, case.classes, case.actions, is_uplift)
    terms: list[Term] = [*case.requirements, *case.limits, *case.never]
    require_attainable(terms, case.data.X, case.actual, case.weight, case.classes, case.actions, case.data.todays_rule)


def _warnings(case: Case, roles: Roles) -> list[str]:
    data, costs = case.data, case.costs
    warnings = list(costs.warnings)
    present = costs.names_of(case.classes)
    if absent := [name for name in costs.classes if name not in present]:
        warnings.append(f"The costs name {listing(absent)}, which no row has. It is never the answer.")
    if rare := [label for label, size in data.class_sizes.items() if size < _FEW_ROWS]:
        warnings.append(f"There are fewer than {_FEW_ROWS} rows of {listing(rare)}, so their costs are uncertain.")
    warnings += Reversals(costs, case.classes, case.log is not None).add(data.X).warnings()
    warnings += [
        f"The limit {limit} cannot be met: the rows that keep today's action fill it already."
        for limit in case.limits
        if limit.spend is None and limit.rate and not room_per_open_row(data.todays_rule, limit, mean_use=1)
    ]
    warnings += [warning for rule in case.never for warning in rule.warnings(data.X)]
    warnings += find_identifiers(data.learned_from)
    if roles.taken is not None and is_among("propensity", data.learned_from.columns):
        given = option("propensity", "propensity")
        warnings.append(f"Column 'propensity' is learned from. If it is the chance of the action taken, give {given}.")

    if roles.group is None:
        with_roles = data.X.columns[find_columns(roles.named, data.X.columns, "by the options given")]
        warnings += repeated_identifiers(data.X.drop(columns=with_roles), data.ids, in_time_order=data.time is not None)
    return warnings
