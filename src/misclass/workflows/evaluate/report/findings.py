"""An evaluation in sentences: the verdict's reasons, what to do, and what may be wrong."""

import numpy as np

from misclass._utils.names import text_of
from misclass._utils.spelling import option
from misclass.decision.costs.describe import amount, limit_in_words, percent, shares_in_words, use_in_words
from misclass.errors import listing, row_count
from misclass.estimators.query import calibration_caveat
from misclass.stats.intervals import Estimate
from misclass.workflows.evaluate.performance import LEAST_LABELS, TOLERANCE, Performance, Rival, exceeds

HEADLINES = {"keep": "Keep the model.", "retrain": "Retrain the model.", "unknown": "No verdict yet."}
_COLUMNS_NAMED = 5
_FALL = 0.15  # in an action's share
_ROWS_FOR_SHARES = 200  # among so many, chance hardly makes such a fall
_SURELY_SOME = 10  # rows that are expected, of which none turning up is no chance


def write_money(performance: Performance, value: float) -> str:
    """Write an amount with its currency, if that is known."""
    return f"{amount(value)} {find_currency(performance) or ''}".rstrip()


def find_currency(performance: Performance) -> str | None:
    """Give the unit that the comparison was told. Other costs may be in another."""
    promise = performance.model.promise_
    return promise.currency if promise and performance.has_own_costs else None


def write_interval(estimate: Estimate) -> str:
    """Write an estimate's interval."""
    return f"{amount(estimate.low)} to {amount(estimate.high)}"


def name_rival(performance: Performance, rival: Rival) -> str:
    """Say what a rival does."""
    if rival.action is None:
        return "today's rule"
    return f"always answering {text_of(performance.case.actions[rival.action])!r}"


def list_reasons(performance: Performance) -> list[str]:
    """Say why the verdict is what it is."""
    if performance.cost is None:
        return [_explain_missing_cost(performance)]

    rivals = list(performance.rivals.values())
    against_promise = _compare_with_promise(performance)
    if performance.verdict == "retrain":
        causes = against_promise if performance.breaks_promise else []
        causes += [_compare_with_rival(performance, rival) for rival in rivals if rival.wins]
    elif not performance.has_new_rows:
        causes = ["The model was trained on every row of this table, and such rows flatter it."]
    elif performance.n_labelled < LEAST_LABELS:
        causes = [f"The outcome is known for only {row_count(performance.n_labelled)}, and {LEAST_LABELS} are needed."]
    elif performance.lacks_a_yardstick:
        causes = ["The model promised no cost, and the log does not show what other actions would have cost."]
    else:
        causes = against_promise + [
            _compare_with_rival(performance, rival) for rival in performance.close_rivals or rivals[:1]
        ]
    return causes + _describe_outcome_shift(performance)


def _describe_outcome_shift(performance: Performance) -> list[str]:
    shift = performance.outcome_shift
    if shift is None:
        return []
    label = text_of(performance.case.classes[shift.label])
    change = f"from {percent(shift.assumed)} to {percent(shift.share)}"
    return [f"The outcomes have changed: the share of {label!r} has gone {change}."]


def _explain_missing_cost(performance: Performance) -> str:
    if reopened := performance.reopened_gap:
        return (
            f"The model decides {row_count(reopened.n_rows)} in which today's action is forbidden by "
            f"{listing(reopened.rules)}, and {reopened.n_labelled or 'none'} of them have a label. So the labelled "
            "rows cannot show the cost."
        )
    if gap := performance.label_gap:
        action = text_of(performance.case.actions[gap.action])
        return (
            f"Having a label depends on the action: {gap.share_labelled:.0%} of the rows that get {action!r} have one, "
            f"against {gap.share_of_others:.0%} of the others. So the labelled rows cannot show the cost."
        )
    if performance.lone_class is not None:
        label = text_of(performance.case.classes[performance.lone_class])
        return f"The only rows with a label are {label!r}, so they cannot show the cost."
    if performance.untried_share:
        return (
            f"On {performance.untried_share:.0%} of the rows the model's action was hardly ever taken on rows like "
            "them. So the log cannot show what the model costs."
        )
    return "No row has a label, so the cost paid is not known."


def _compare_with_promise(performance: Performance) -> list[str]:
    cost, promised = performance.cost_as_promised, performance.promised
    if cost is None or promised is None:
        return []
    subject = "It costs" if performance.has_own_costs else "Under the costs that it was compared by, it costs"
    figures = f"{subject} {write_money(performance, cost.value)} per row, where {amount(promised.value)} was promised"
    excess = cost.value - promised.value
    if performance.breaks_promise:
        size = f"{excess / promised.value:.0%} more" if promised.value > 0 else f"{amount(excess)} more"
        return [f"{figures}: {size}, which is beyond chance."]
    if performance.may_break_promise:
        return [f"{figures}. These rows leave room for a cost of up to {amount(cost.high)}."]
    if excess > TOLERANCE * abs(promised.value):
        return [f"{figures}. That may be chance."]
    return [f"{figures}."]


def _compare_with_rival(performance: Performance, rival: Rival) -> str:
    name = name_rival(performance, rival)
    if rival.wins:
        loss = rival.saving.times(-1)
        return f"It costs {write_money(performance, loss.value)} per row more than {name}{_margin(loss)}."
    if rival.is_close and rival not in performance.close_rivals:
        return f"Too few rows got other actions to tell whether it still costs less than {name}."
    if rival.is_close:
        return f"It may cost up to {write_money(performance, -rival.saving.low)} per row more than {name}."
    if rival.saving.low > 0:
        saved = write_money(performance, rival.saving.value)
        return f"It saves {saved} per row against {name}{_margin(rival.saving)}."
    return f"It is not shown to cost more or less than {name}."


def _margin(estimate: Estimate) -> str:
    return f" (95% interval {write_interval(estimate)})"


def list_steps(performance: Performance) -> list[str]:
    """Say what the operator should do next."""
    if performance.verdict == "retrain":
        return _advise_retraining(performance)
    if performance.verdict == "keep":
        return [_advise_keeping(performance), *_advise_on_drift(performance)]

    if not performance.has_new_rows:
        first = "Evaluate on rows that came after its training."
    elif performance.lacks_a_yardstick or (performance.paid and not performance.cost):
        first = _how_to_explore()
    elif performance.cost:
        first = "Evaluate again soon, on more rows with a label."
        if performance.outcome_shift:
            first = "Run compare on a table that includes recent rows, or evaluate again soon on more rows."
    elif performance.reopened_gap:
        first = "Evaluate on rows that were decided under that rule, once they have outcomes. Or narrow the rule."
    elif performance.label_gap:
        first = "Find out the outcomes of a random sample of rows, whatever the model answers, and evaluate on those."
        first += f" {_how_to_explore()}"
    elif performance.lone_class is not None:
        first = "Fill in the other outcomes for the rows that are old enough to have one, and evaluate again."
    else:
        first = f"Evaluate again with {option('target')} when outcomes are known. Those of some rows are enough."
    return [first, *_advise_on_drift(performance)]


def _how_to_explore() -> str:
    roles = f"{option('taken')} and {option('propensity')}"
    return f"Decide with {option('explore', '2%')}, and evaluate that log with {roles}."


def _advise_retraining(performance: Performance) -> list[str]:
    to_do = [*_advise_on_drift(performance), "Run compare on a table that includes recent rows."]
    if winners := [rival for rival in performance.rivals.values() if rival.wins]:
        cheapest = min(winners, key=lambda rival: rival.cost)
        to_do.append(f"Until then, {name_rival(performance, cheapest)} is cheaper.")
    return to_do


def _advise_keeping(performance: Performance) -> str:
    cost, promised = performance.cost_as_promised, performance.promised
    if cost and promised and cost.value - promised.value > TOLERANCE * abs(promised.value):
        highest = write_money(performance, cost.high)
        return f"Evaluate again soon, on more rows: these leave room for a cost of up to {highest}."
    return "Evaluate again when there are new rows."


def _advise_on_drift(performance: Performance) -> list[str]:
    shifted = [drift.column for drift in performance.drifted]
    if not shifted:
        return []
    return [f"Check that the shift in {listing(shifted, _COLUMNS_NAMED)} is real, and no fault of the export."]


def list_figures(performance: Performance) -> list[str]:
    """State the costs and the drift."""

    def per_row(value: float) -> str:
        return f"{write_money(performance, value)} per row"

    lines = []
    if paid := performance.paid:
        rows = row_count(performance.n_labelled)
        lines.append(f"Cost paid: {per_row(paid.value)} (95% interval {write_interval(paid)}), on {rows}.")
    if cost := performance.cost:
        if performance.overruled_share:
            lines.append(
                f"Cost of the model's own actions: {per_row(cost.value)} (95% interval {write_interval(cost)}). "
                f"{percent(performance.overruled_share)} of the rows got another. The verdict is on the model's own."
            )
        if promised := performance.comparable_promise:
            lines.append(f"Cost promised: {per_row(promised.value)} (95% interval {write_interval(promised)}).")
    for rival in performance.rivals.values():
        lines.append(f"Cost of {name_rival(performance, rival)}: {per_row(rival.cost)}.")

    expected = f"{per_row(performance.expected_cost.value)}, on {row_count(len(performance.case.actual))}"
    if expected_then := performance.expected_when_compared:
        expected += f", against {amount(expected_then.value)} when it was compared"
    lines.append(f"Cost that the model expects: {expected}.")
    if performance.drift:
        names = (
            f" ({listing([drift.column for drift in performance.drifted], _COLUMNS_NAMED)})"
            if performance.drifted
            else ""
        )
        lines.append(f"Columns that have shifted: {len(performance.drifted):,} of {len(performance.drift):,}{names}.")
    return lines


def list_notes(performance: Performance) -> list[str]:
    """Say how the rows were understood, and what the model or the table lacks."""
    lines = list(performance.case.data.notes)
    n_unlabelled = int((~performance.case.is_labelled).sum())
    if 0 < n_unlabelled < len(performance.case.actual):
        lines.append(f"Rows without a label, which count only for the expected cost and the drift: {n_unlabelled:,}.")

    if not performance.model.distributions_.n_columns:
        lines.append(
            "This model knows neither its training distributions nor a promised cost. So drift is not measured, and no "
            "promise is checked. Run compare again to get both."
        )
    elif performance.promised is None:
        lines.append("A model from plain fit promises no cost, so none is checked. One from compare does.")
    elif not performance.covers_promised_rows:
        share = percent(performance.case.barred_share)
        lines.append(
            f"The promise is not checked: it was made for all rows, and the rules hide the outcomes of {share}."
        )
    elif performance.own_answers is None:
        lines.append("The promise is not checked: it was made under other costs, which these rows cannot be priced by.")
    elif not performance.has_own_costs:
        lines.append("The promise was made under other costs. It is checked under those; all else is under the given.")

    if performance.case.log is not None and performance.cost:
        if not performance.rivals:
            lines.append(f"No rival's actions were tried enough to be priced. {_how_to_explore()}")
        if performance.case.data.propensity is None and performance.overruled_share:
            lines.append(
                "Which rows got which action was estimated from the columns. Only the cost paid is right for sure, "
                "unless everything that drove those decisions is in the table."
            )
    if caveat := calibration_caveat(performance.model):
        lines.append(caveat)
    for what in performance.answers.keeps_own:
        lines.append(f"The model cannot decide by the given {what} without a refit, so they only price its answers.")
    return lines


def list_warnings(performance: Performance) -> list[str]:
    """Say what calls for attention, whatever the verdict."""
    checks = [
        _check_sampling,
        _check_latest_period,
        _check_expectation,
        _check_unused_actions,
        _check_action_shares,
        _check_limits,
        _check_classes,
    ]
    return [*performance.case.data.warnings, *(warning for check in checks for warning in check(performance))]


def _check_sampling(performance: Performance) -> list[str]:
    """Notice a table whose classes are likelier to come from the training's sample than from real life."""
    model, case = performance.model, performance.case
    if model.base_rates_ is None or case.base_rates or performance.cost is None:
        return []
    shares = case.class_shares[: len(model.classes_)]
    if np.allclose(model.priors_, model.base_rates_) or shares @ np.log(model.priors_ / model.base_rates_) <= 0:
        return []
    here = shares_in_words(dict(zip(map(text_of, model.classes_), shares, strict=True)))
    return [
        f"The classes' shares here, {here}, are nearer to those of the sampled training table than to the model's base "
        f"rates. If this table was sampled too, the cost and the verdict are wrong until you give "
        f"{option('base_rates')}."
    ]


def _check_latest_period(performance: Performance) -> list[str]:
    promised = performance.comparable_promise
    paid = [(period.name, period.cost) for period in performance.periods if period.cost]
    is_of_the_model = performance.overruled_share <= TOLERANCE
    if performance.verdict == "retrain" or promised is None or len(paid) < 2 or not is_of_the_model:
        return []
    name, cost = paid[-1]
    if not exceeds(cost, promised):
        return []
    return [
        f"The latest period with labels, {name}, costs {write_money(performance, cost.value)} per row, which is "
        "clearly above the promise. Evaluate the latest rows on their own."
    ]


def _check_expectation(performance: Performance) -> list[str]:
    promise = performance.model.promise_
    if promise is None or performance.verdict == "retrain" or not performance.expects_more:
        return []
    return [
        f"The model expects these rows to cost {write_money(performance, performance.expected_cost.value)} each, "
        f"against {amount(promise.expected_cost)} for those that it was compared on. "
        "They have become harder or dearer."
    ]


def _check_unused_actions(performance: Performance) -> list[str]:
    promise = performance.model.promise_
    if promise is None or not performance.has_own_costs:
        return []
    n_rows = len(performance.case.actual)
    shares = performance.answers.shares()
    return [
        f"No row gets {action!r}, which {percent(promised_share)} were to get. If such rows were left out of the "
        "table, for having no outcome, the cost paid is of the others alone."
        for action, promised_share in promise.actions.items()
        if promised_share * n_rows >= _SURELY_SOME and not shares[action]
    ]


def _check_action_shares(performance: Performance) -> list[str]:
    """Notice what no column's drift may show, such as new words in a text."""
    promise = performance.model.promise_
    if (
        not (promise and promise.actions and performance.has_own_costs)
        or len(performance.case.actual) < _ROWS_FOR_SHARES
    ):
        return []
    shares = performance.answers.shares()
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
