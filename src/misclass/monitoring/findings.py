"""An evaluation in sentences: the verdict's reasons, what to do, and what may be wrong."""

import numpy as np

from misclass.costs.describe import amount, limit_in_words, percent, shares_in_words, use_in_words
from misclass.errors import listing, row_count
from misclass.methods.asking import calibration_caveat
from misclass.monitoring.evidence import TOLERANCE, Evidence, Rival, exceeds
from misclass.names import text_of
from misclass.stats.intervals import Estimate

HEADLINES = {"keep": "Keep the model.", "retrain": "Retrain the model.", "unknown": "No verdict yet."}
_COLUMNS_NAMED = 5
_FALL = 0.15  # in an action's share
_ROWS_FOR_SHARES = 200  # among so many, chance hardly makes such a fall
_SURELY_SOME = 10  # rows that are expected, of which none turning up is no chance


def money(evidence: Evidence, value: float) -> str:
    """Write an amount with its currency, if that is known."""
    return f"{amount(value)} {currency(evidence) or ''}".rstrip()


def currency(evidence: Evidence) -> str | None:
    """Give the unit that the comparison was told. Other costs may be in another."""
    promise = evidence.model.promise_
    return promise.currency if promise and evidence.has_own_costs else None


def span(estimate: Estimate) -> str:
    """Write an estimate's interval."""
    return f"{amount(estimate.low)} to {amount(estimate.high)}"


def rival_name(evidence: Evidence, rival: Rival) -> str:
    """Say what a rival does."""
    if rival.action is None:
        return "today's rule"
    return f"always answering {text_of(evidence.answers.actions[rival.action])!r}"


def reasons(evidence: Evidence) -> list[str]:
    """Say why the verdict is what it is."""
    if evidence.cost is None:
        return [_why_unknown(evidence)]

    against_promise = _against_promise(evidence)
    winning = [
        f"It costs {money(evidence, -rival.saving.value)} per row more than {rival_name(evidence, rival)}."
        for rival in evidence.rivals.values()
        if rival.wins
    ]
    if evidence.verdict == "retrain":
        return [*against_promise, *winning] if evidence.breaks_promise else winning
    return against_promise + [_against_rival(evidence, rival) for rival in list(evidence.rivals.values())[:1]]


def _why_unknown(evidence: Evidence) -> str:
    if gap := evidence.label_gap:
        action = text_of(evidence.answers.actions[gap.action])
        return (
            f"Having a label depends on the action: {gap.share_labelled:.0%} of the rows that get {action!r} have one, "
            f"against {gap.share_of_others:.0%} of the others. So the labelled rows cannot show the cost."
        )
    if evidence.lone_class is not None:
        label = text_of(evidence.intake.classes[evidence.lone_class])
        return f"The only rows with a label are {label!r}, so they cannot show the cost."
    return "No row has a label, so the cost paid is not known."


def _against_promise(evidence: Evidence) -> list[str]:
    cost, promised = evidence.cost_as_promised, evidence.promised
    if cost is None or promised is None:
        return []
    subject = "It costs" if evidence.has_own_costs else "Under the costs that it was compared by, it costs"
    figures = f"{subject} {money(evidence, cost.value)} per row, where {amount(promised.value)} was promised"
    excess = cost.value - promised.value
    if evidence.breaks_promise:
        size = f"{excess / promised.value:.0%} more" if promised.value > 0 else f"{amount(excess)} more"
        return [f"{figures}: {size}, which is beyond chance."]
    if excess > TOLERANCE * abs(promised.value):
        return [f"{figures}. That may be chance."]
    return [f"{figures}."]


def _against_rival(evidence: Evidence, rival: Rival) -> str:
    name = rival_name(evidence, rival)
    if rival.saving.low > 0:
        return f"It saves {money(evidence, rival.saving.value)} per row against {name}."
    return f"It is not shown to cost more or less than {name}."


def steps(evidence: Evidence) -> list[str]:
    """Say what the operator should do next."""
    if evidence.verdict == "retrain":
        return _steps_to_retrain(evidence)
    if evidence.verdict == "keep":
        return [_step_to_keep(evidence), *_watch_drift(evidence)]

    if evidence.label_gap:
        first = "Find out the outcomes of a random sample of rows, whatever the model answers, and evaluate on those."
    elif evidence.lone_class is not None:
        first = "Fill in the other outcomes for the rows that are old enough to have one, and evaluate again."
    else:
        first = "Evaluate again with --target when outcomes are known. Those of some rows are enough."
    return [first, *_watch_drift(evidence)]


def _steps_to_retrain(evidence: Evidence) -> list[str]:
    to_do = [*_watch_drift(evidence), "Run compare on a table that includes recent rows."]
    if winners := [rival for rival in evidence.rivals.values() if rival.wins]:
        cheapest = min(winners, key=lambda rival: rival.cost)
        to_do.append(f"Until then, {rival_name(evidence, cheapest)} is cheaper.")
    return to_do


def _step_to_keep(evidence: Evidence) -> str:
    cost, promised = evidence.cost_as_promised, evidence.promised
    if cost and promised and cost.value - promised.value > TOLERANCE * abs(promised.value):
        return f"Evaluate again soon, on more rows: these leave room for a cost of up to {money(evidence, cost.high)}."
    return "Evaluate again when there are new rows."


def _watch_drift(evidence: Evidence) -> list[str]:
    shifted = [drift.column for drift in evidence.drifted if not drift.is_date]
    if not shifted:
        return []
    return [f"Check that the shift in {listing(shifted, _COLUMNS_NAMED)} is real, and no fault of the export."]


def figures(evidence: Evidence) -> list[str]:
    """State the costs and the drift."""
    lines = []
    if cost := evidence.cost:
        n_labelled = int(evidence.intake.is_labelled.sum())
        paid = f"{money(evidence, cost.value)} per row (95% interval {span(cost)})"
        lines.append(f"Cost paid: {paid}, on {row_count(n_labelled)}.")
    if promised := evidence.comparable_promise:
        lines.append(f"Cost promised: {money(evidence, promised.value)} per row (95% interval {span(promised)}).")
    expected = money(evidence, evidence.expected_cost.value)
    lines.append(f"Cost that the model expects: {expected} per row, on {row_count(len(evidence.intake.actual))}.")
    if evidence.drift:
        names = (
            f" ({listing([drift.column for drift in evidence.drifted], _COLUMNS_NAMED)})" if evidence.drifted else ""
        )
        lines.append(f"Columns that have shifted: {len(evidence.drifted):,} of {len(evidence.drift):,}{names}.")
    return lines


def notes(evidence: Evidence) -> list[str]:
    """Say how the rows were understood, and what the model or the table lacks."""
    lines = list(evidence.intake.notes)
    n_unlabelled = int((~evidence.intake.is_labelled).sum())
    if 0 < n_unlabelled < len(evidence.intake.actual):
        lines.append(f"Rows without a label, which count only for the expected cost and the drift: {n_unlabelled:,}.")

    if evidence.model.distributions_ is None:
        lines.append(
            "This model was saved by an earlier release, without its training distributions or a promised cost. So "
            "drift is not measured, and no promise is checked. Run compare again to get both."
        )
    elif evidence.promised is None:
        lines.append("A model from plain fit promises no cost, so none is checked. One from compare does.")
    elif evidence.own_answers is None:
        lines.append("The promise is not checked: it was made under other costs, which these rows cannot be priced by.")
    elif not evidence.has_own_costs:
        lines.append("The promise was made under other costs. It is checked under those; all else is under the given.")

    if caveat := calibration_caveat(evidence.model):
        lines.append(caveat)
    for what in evidence.answers.keeps_own:
        lines.append(f"The model cannot decide by the given {what} without a refit, so they only price its answers.")
    return lines


def warnings(evidence: Evidence) -> list[str]:
    """Say what calls for attention, whatever the verdict."""
    checks = [
        _looks_sampled,
        _late_rise,
        _rising_expectation,
        _unused_actions,
        _fallen_action,
        _exceeded_limits,
        _unknown_classes,
    ]
    return evidence.intake.warnings + [warning for check in checks for warning in check(evidence)]


def _looks_sampled(evidence: Evidence) -> list[str]:
    """Notice a table whose classes are likelier to come from the training's sample than from real life."""
    model, intake = evidence.model, evidence.intake
    if model.base_rates_ is None or intake.base_rates or evidence.cost is None:
        return []
    shares = intake.class_shares[: len(model.classes_)]
    if np.allclose(model.priors_, model.base_rates_) or shares @ np.log(model.priors_ / model.base_rates_) <= 0:
        return []
    here = shares_in_words(dict(zip(map(text_of, model.classes_), shares, strict=True)))
    return [
        f"The classes' shares here, {here}, are nearer to those of the sampled training table than to the model's base "
        "rates. If this table was sampled too, the cost and the verdict are wrong until you give --base-rate."
    ]


def _late_rise(evidence: Evidence) -> list[str]:
    promised = evidence.comparable_promise
    paid = [(period.name, period.cost) for period in evidence.periods if period.cost]
    if evidence.verdict != "keep" or promised is None or len(paid) < 2:
        return []
    name, cost = paid[-1]
    if not exceeds(cost, promised):
        return []
    return [
        f"The latest period with labels, {name}, costs {money(evidence, cost.value)} per row, which is clearly above "
        "the promise. Evaluate the latest rows on their own."
    ]


def _rising_expectation(evidence: Evidence) -> list[str]:
    promise = evidence.model.promise_
    if promise is None or evidence.verdict == "retrain" or not evidence.expects_more:
        return []
    return [
        f"The model expects these rows to cost {money(evidence, evidence.expected_cost.value)} each, against "
        f"{amount(promise.expected_cost)} for those that it was compared on. They have become harder or dearer."
    ]


def _unused_actions(evidence: Evidence) -> list[str]:
    promise = evidence.model.promise_
    if promise is None or not evidence.has_own_costs:
        return []
    n_rows = len(evidence.intake.actual)
    shares = evidence.answers.shares()
    return [
        f"No row gets {action!r}, which {percent(promised_share)} were to get. If such rows were left out of the "
        "table, for having no outcome, the cost paid is of the others alone."
        for action, promised_share in promise.actions.items()
        if promised_share * n_rows >= _SURELY_SOME and not shares[action]
    ]


def _fallen_action(evidence: Evidence) -> list[str]:
    """Notice what no column's drift may show, such as new words in a text."""
    promise = evidence.model.promise_
    if not (promise and promise.actions and evidence.has_own_costs) or len(evidence.intake.actual) < _ROWS_FOR_SHARES:
        return []
    shares = evidence.answers.shares()
    action = max(promise.actions, key=lambda action: promise.actions[action] - shares[action])
    if not shares[action] or promise.actions[action] - shares[action] <= _FALL:
        return []
    return [
        f"{percent(shares[action])} of these rows get {action!r}, against {percent(promise.actions[action])} when the "
        "model was compared. Find out why: the model may no longer recognise such rows."
    ]


def _exceeded_limits(evidence: Evidence) -> list[str]:
    return [
        f"{limit_in_words(limit)[:-1]}, says the limit, but these rows take {use_in_words(limit, use.value)}. The "
        "model keeps to it only on rows like its training rows; predict with --limit holds it exactly."
        for limit, use in evidence.limit_use
        if use.low > (1 + TOLERANCE) * (limit.rate or 0)
    ]


def _unknown_classes(evidence: Evidence) -> list[str]:
    unknown = evidence.intake.classes[len(evidence.model.classes_) :]
    return [f"Some rows are {listing(unknown)}, which the model never saw in training."] if len(unknown) else []
