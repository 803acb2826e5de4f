"""What calls for attention in an evaluation, whatever its verdict."""

import numpy as np

from misclass._utils.names import text_of
from misclass._utils.spelling import option
from misclass.decision.costs.describe import amount, limit_in_words, percent, shares_in_words, use_in_words
from misclass.errors import listing
from misclass.workflows.evaluate.evaluated_rows import moved
from misclass.workflows.evaluate.performance import Performance
from misclass.workflows.evaluate.promise_check import TOLERANCE, exceeds
from misclass.workflows.evaluate.report.requirements import warn_of_requirements
from misclass.workflows.evaluate.report.wording import write_margin, write_money

_FALL = 0.15  # in an action's share
_ROWS_FOR_SHARES = 200  # among so many, chance hardly makes such a fall
_SURELY_SOME = 10  # rows that are expected, of which none turning up is no chance


def list_warnings(performance: Performance) -> list[str]:
    """Say what calls for attention, whatever the verdict."""
    checks = [
        _check_sampling,
        _check_labelled_rows,
        _check_expectation,
        _check_unused_actions,
        _check_action_shares,
        _check_limits,
        warn_of_requirements,
        _check_classes,
    ]
    return [*performance.case.data.warnings, *(warning for check in checks for warning in check(performance))]


def _check_sampling(performance: Performance) -> list[str]:
    """Notice a table whose classes are likelier to come from the training's sample than from real life."""
    model, case = performance.model, performance.case
    if model.base_rates_ is None or case.base_rates or performance.cost is None:
        return []
    shares = performance.labels.class_shares[: len(model.classes_)]
    if np.allclose(model.priors_, model.base_rates_) or shares @ np.log(model.priors_ / model.base_rates_) <= 0:
        return []
    here = shares_in_words(dict(zip(map(text_of, model.classes_), shares, strict=True)))
    return [
        f"The classes' shares here, {here}, are nearer to those of the sampled training table than to the model's base "
        f"rates. If this table was sampled too, the cost and the verdict are wrong until you give "
        f"{option('base_rates')}."
    ]


def _check_labelled_rows(performance: Performance) -> list[str]:
    """Where an action hides the outcome, the other rows can still be held to what the model expected of them."""
    partial, labels, promise = performance.partial_evidence, performance.labels, performance.model.promise_
    if partial is None or labels.lone_class is not None or labels.lone_class_in_gap is not None:
        return []
    expected = partial.expected
    if promise and performance.promise.has_own_costs:  # it may have expected too little from the start
        expected = moved(expected, max(promise.cost - promise.expected_cost, 0))
    if not exceeds(partial.seen, expected):
        return []
    return [
        f"On the rows with a label, the model's actions cost {write_money(performance, partial.seen.value)} per row "
        f"{write_margin(partial.seen)}, where it expected {amount(partial.expected.value)} of those "
        "same rows. Their outcomes may have changed: consider retraining."
    ]


def _check_expectation(performance: Performance) -> list[str]:
    then = performance.promise.expected_then
    if then is None or performance.verdict == "retrain" or not exceeds(performance.expected_cost, then):
        return []
    return [
        f"The model expects these rows to cost {write_money(performance, performance.expected_cost.value)} each, "
        f"against {amount(then.value)} for those that it was compared on. "
        "They have become harder or dearer."
    ]


def _check_unused_actions(performance: Performance) -> list[str]:
    promise = performance.model.promise_
    if promise is None or not performance.promise.has_own_costs:
        return []
    n_rows = performance.n_rows
    shares = performance.action_shares()
    return [
        f"No row gets {action!r}, which {percent(promised_share)} were to get. If such rows were left out of the "
        "table, for having no outcome, the cost paid is of the others alone."
        for action, promised_share in promise.actions.items()
        if promised_share * n_rows >= _SURELY_SOME and not shares[action]
    ]


def _check_action_shares(performance: Performance) -> list[str]:
    """Notice what no column's drift may show, such as new words in a text."""
    promise = performance.model.promise_
    if not (promise and promise.actions and performance.promise.has_own_costs) or performance.n_rows < _ROWS_FOR_SHARES:
        return []
    shares = performance.action_shares()
    action = max(promise.actions, key=lambda action: promise.actions[action] - shares[action])
    if not shares[action] or promise.actions[action] - shares[action] <= _FALL:
        return []
    return [
        f"{percent(shares[action])} of these rows get {action!r}, against {percent(promise.actions[action])} when the "
        "model was compared. Find out why: the model may no longer recognise such rows."
    ]


def _check_limits(performance: Performance) -> list[str]:
    return [
        f"{limit_in_words(limit)[:-1]}, says the limit, but these rows take {use_in_words(limit, use.value)}. The "
        "model keeps to it only on rows like its training rows; a limit that is given when predicting holds exactly."
        for limit, use in performance.limit_use
        if use.low > (1 + TOLERANCE) * (limit.rate or 0)
    ]


def _check_classes(performance: Performance) -> list[str]:
    unknown = performance.case.classes[len(performance.model.classes_) :]
    return [f"Some rows are {listing(unknown)}, which the model never saw in training."] if len(unknown) else []
