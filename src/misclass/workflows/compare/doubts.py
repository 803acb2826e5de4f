"""The doubts that need the winner: signs that its saving rests on something that new rows will lack."""

import warnings
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import numpy as np

from misclass._utils.arrays import Array
from misclass._utils.names import is_among, positions, text_of
from misclass._utils.seeds import generator
from misclass._utils.spelling import option, option_name
from misclass.data.checks.calendar_columns import calendar_columns
from misclass.data.checks.doubts import LEAK, REFIT, REPEATED, TIME, Doubt
from misclass.data.checks.leakage import UNMARKED, Giveaway, find_giveaways
from misclass.data.checks.repeated import find_recognisable
from misclass.data.labels import number_by
from misclass.data.roles import column_names
from misclass.data.rows import Rows, Split
from misclass.decision.arithmetic import expected
from misclass.decision.ledger import Ledger
from misclass.errors import listing
from misclass.estimators.base import CostClassifier
from misclass.runner.fingerprints import code_hash
from misclass.runner.units import Work
from misclass.runner.worker import run_work
from misclass.stats.intervals import blocks_of
from misclass.workflows.compare.overlap import find_untried_actions
from misclass.workflows.compare.plan import CONSTANT
from misclass.workflows.compare.savings import Savings
from misclass.workflows.compare.uplift.validation import UpliftValidation
from misclass.workflows.compare.validation import CrossValidation

_MOST_COLUMNS = 2  # of each kind that are tested by fitting again
_MOST_ROWS = 20_000  # of such a test
_FOLDS_BY_VALUE = 2
_FOLDS_IN_TIME = 3
# A saving is gone if only a negligible part of it is left, or a small part that is not significant.
_NEGLIGIBLE_PART = 1 / 4
_SMALL_PART = 2 / 3
_COMMON_ACTION = 0.05  # as a share of the rows
_FEWEST_ROWS_OF_AN_ACTION = 20
_LARGE_CHANGE = 4  # times, in an action's share


def find_doubts(validation: CrossValidation, savings: Savings, model: CostClassifier) -> list[Doubt]:
    """Check the winner's saving, if there is one. `model` is the winner, refitted on all rows."""
    doubts = []
    if isinstance(validation, UpliftValidation):  # where a leak also bends the ledger, and so can hide a saving
        known = [(doubt.kind, doubt.column) for doubt in validation.plan.inputs.doubts]
        doubts = [doubt for doubt in _leaks(validation, savings) if (doubt.kind, doubt.column) not in known]
        doubts += find_untried_actions(validation)
    elif savings.against[CONSTANT].value > 0:
        doubts = list(_leaks(validation, savings))
    if CONSTANT in savings.beaten:
        doubts += _other_actions_after_refit(validation, model)
        if validation.case.data.time is None:  # in time order, values recur in the test as they will in use
            doubts += islice(_recognised_values(validation), 1)
            doubts += islice(_dates_of_the_past(validation), 1)
    return doubts


# Leaks


def _leaks(validation: CrossValidation, savings: Savings) -> Iterator[Doubt]:
    case, scores = validation.case, validation.plan.inputs.scores
    also_read = [*case.formula_columns, *([scores.column] if scores else [])]
    names = [name for name in case.data.X if name not in case.data.not_learned or is_among(name, also_read)]
    for giveaway in find_giveaways(case.data.X[names], case.actual, case.data.sampling_weight):
        most_of_the_saving = savings.against[CONSTANT].value / 2
        if case.log is not None or _saving_by_marks(validation, giveaway) * case.open_share > most_of_the_saving:
            yield _leak(validation, giveaway)


def _saving_by_marks(validation: CrossValidation, giveaway: Giveaway) -> float:
    """Give what minimum risk saves against the constant if it knows only which rows the column marks."""
    ledger = validation.case.ledger.take(giveaway.rows)
    _, marks = np.unique(giveaway.marks, return_inverse=True)
    class_weights = np.zeros((marks.max() + 1, ledger.table.shape[1]))
    np.add.at(class_weights, (marks, ledger.actual), ledger.weight)
    answers = expected(class_weights[marks], ledger.table).argmin(axis=1)
    return ledger.mean(validation.rival_answers(CONSTANT, ledger.rows)) - ledger.mean(answers)


def _leak(validation: CrossValidation, giveaway: Giveaway) -> Doubt:
    case, column = validation.case, giveaway.column
    label = np.bincount(giveaway.marks[giveaway.marks != UNMARKED]).argmax()
    is_marked, is_member = giveaway.marks == label, case.actual[giveaway.rows] == label
    remedy = f"leave it out with {option('drop', column)}"
    if (scores := validation.plan.inputs.scores) and is_among(column, [scores.column]):
        remedy = f"compare without {option_name('scores')}, and leave it out with {option('drop', column)}"
    if is_among(column, case.formula_columns):
        remedy = "write costs that do not use it, since each decision reads it there"
        remedy += "" if column in case.data.not_learned else f", and leave it out with {option('drop', column)}"
    subject = f"Column {column!r} gives the label away: its values"
    if giveaway.partners:
        subject = f"Column {column!r} gives the label away together with {listing(giveaway.partners)}: their values"
    harm = "That alone yields most of the saving." if case.log is None else "That hides what the actions do."
    return Doubt(
        LEAK,
        column,
        f"{subject} mark {is_marked[is_member].mean():.0%} of the "
        f"{text_of(case.classes[label])!r} rows and {is_marked[~is_member].mean():.1%} of the others. {harm}",
        f"If it is filled in only after the decision, {remedy}.",
        "If it is known when a row is decided",
    )


# Stricter splits


def _recognised_values(validation: CrossValidation) -> Iterator[Doubt]:
    case, options = validation.case, validation.plan.options
    with_roles = column_names(options.group, options.weight, options.baseline, options.taken, options.propensity)
    frame = case.data.X.drop(columns=case.data.X.columns[positions(with_roles, case.data.X.columns)])
    rng = generator(options.seed, "repeated values")
    for column, groups in islice(find_recognisable(frame, case.actual).items(), _MOST_COLUMNS):
        rows = np.sort(np.argsort(rng.permutation(groups.max() + 1)[groups], kind="stable")[: _most_rows(validation)])
        splits = Rows.of_labels(case.actual[rows], groups[rows]).validation_splits(_FOLDS_BY_VALUE, rng)
        if _saving_is_gone(validation, rows, splits, replace(case.ledger, blocks=groups)):
            yield Doubt(
                REPEATED,
                column,
                f"The saving rests on recognising rows by {column!r}. It is gone for values that are new.",
                f"To test on new ones, give {option('group', column)}.",
                "If new rows will have the same values as these",
            )


def _dates_of_the_past(validation: CrossValidation) -> Iterator[Doubt]:
    case, options = validation.case, validation.plan.options
    rng = generator(options.seed, "dates")
    for column, time in islice(calendar_columns(case.data.learned_from).items(), _MOST_COLUMNS):
        rows = np.sort(rng.permutation(np.flatnonzero(~np.isnan(time)))[: _most_rows(validation)])
        if len(np.unique(time[rows])) < 2:
            continue
        splits = Rows.of_labels(case.actual[rows], time=time[rows]).validation_splits(_FOLDS_IN_TIME, rng)
        periods = blocks_of(None, np.nan_to_num(time, nan=np.inf))
        by_period = case.ledger if periods is None else replace(case.ledger, blocks=periods).in_time_order()
        if _saving_is_gone(validation, rows, splits, by_period):
            yield Doubt(
                TIME,
                column,
                f"The saving is gone when the model is trained on earlier rows by {column!r} and tested on later ones, "
                "as it will be in use.",
                f"For the figures in time order, give {option('time', column)}.",
                "If new rows will have dates like these",
            )


def _most_rows(validation: CrossValidation) -> int:
    return min(_MOST_ROWS, validation.plan.most_rows or _MOST_ROWS)


def _saving_is_gone(validation: CrossValidation, rows: Array, splits: list[Split], strict_ledger: Ledger) -> bool:
    """Test a quick copy of the winner on stricter splits of some rows.

    Its saving may also fall for lack of rows and effort. So where it has fallen, a control is fitted on as many rows,
    drawn at random, and must be significantly cheaper.
    """
    strict = [Split(rows[split.train], rows[split.test]) for split in splits]
    tested = np.concatenate([split.test for split in strict])
    ledger = validation.case.ledger.take(tested)
    in_blocks = strict_ledger.cross_validated().take(tested)
    answers = _answers_on(validation, strict)
    if answers is None:
        return False

    def is_gone_against(reference: Array) -> bool:
        for rival in validation.rivals:
            rival_answers = validation.rival_answers(rival, tested)
            before = ledger.mean(rival_answers) - ledger.mean(reference)
            after = in_blocks.saving(answers, rival_answers)
            if before > 0 and after.value < before * (_SMALL_PART if after.low <= 0 else _NEGLIGIBLE_PART):
                return True
        return False

    promised = np.full(len(validation.case.data), validation.constant_action)
    promised[validation.judged.rows] = validation.judged_answers()
    if not is_gone_against(promised[tested]):
        return False
    control = _control_answers(validation, rows, strict)
    return control is not None and is_gone_against(control[tested]) and ledger.saving(control[tested], answers).low > 0


def _control_answers(validation: CrossValidation, rows: Array, strict: list[Split]) -> Array | None:
    """Answer each of the rows by a model of the usual folds, trained on about as many rows as the strict ones have."""
    rng = generator(validation.plan.options.seed, "control")
    size = round(np.mean([len(split.train) for split in strict]))
    halves = validation.case.data.take(rows).bare_rows().validation_splits(2, rng)
    splits = [Split(rows[np.sort(rng.permutation(half.train)[:size])], rows[half.test]) for half in halves]
    answers = _answers_on(validation, splits)
    if answers is None:
        return None
    by_row = np.zeros(len(validation.case.data), int)
    by_row[np.concatenate([split.test for split in splits])] = answers
    return by_row


def _answers_on(validation: CrossValidation, splits: list[Split]) -> Array | None:
    """Give a quick copy's answers to the splits' test rows; None if it cannot be fitted on so few rows."""
    plan = validation.plan
    work = Work(splits, [plan.options.seed] * len(splits), [plan.quick_task(validation.winner)], tolerate_failures=True)
    [result] = run_work(work, validation.case.data, code_hash())
    return None if result.failure else result.arrays["answers"].astype(int)


# The refit


def _other_actions_after_refit(validation: CrossValidation, model: CostClassifier) -> list[Doubt]:
    """Compare how often the refitted winner and the validated ones give each action."""
    case, step = validation.case, 1 + len(validation.tested.rows) // _MOST_ROWS
    ledger = validation.tested.take(np.arange(0, len(validation.tested.rows), step))
    with warnings.catch_warnings(action="ignore"):
        answers = model.predict(case.data.X.iloc[ledger.rows])
    saved = ledger.action_shares(number_by(answers, case.actions))
    validated = ledger.action_shares(validation.answers(validation.winner)[::step])

    larger, smaller = np.maximum(saved, validated), np.minimum(saved, validated)
    is_common = larger >= max(_COMMON_ACTION, _FEWEST_ROWS_OF_AN_ACTION / len(np.unique(ledger.rows)))
    changed = np.flatnonzero(is_common & (larger > _LARGE_CHANGE * smaller))
    return [
        Doubt(
            REFIT,
            None,
            f"Refitted on all rows, the winner gives {text_of(case.actions[action])!r} to {saved[action]:.1%} of them. "
            f"The models that were tested gave it to {validated[action]:.1%}, so their figures may not hold for it.",
            "Check whether the latest rows differ from the others, or compare other methods.",
            "To use it all the same",
        )
        for action in changed[:1]
    ]
