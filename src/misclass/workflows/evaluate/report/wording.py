"""How an evaluation's report writes money, intervals and rivals."""

from misclass._utils.names import text_of
from misclass.decision.costs.describe import amount
from misclass.errors import row_count
from misclass.stats.intervals import Estimate
from misclass.workflows.evaluate.departures import OVERRIDES
from misclass.workflows.evaluate.performance import Performance
from misclass.workflows.evaluate.rivals import Rival

COLUMNS_NAMED = 5  # of those that have shifted


def write_money(performance: Performance, value: float) -> str:
    """Write an amount with its currency, if that is known."""
    return f"{amount(value)} {find_currency(performance) or ''}".rstrip()


def find_currency(performance: Performance) -> str | None:
    """Give the unit that the comparison was told. Other costs may be in another."""
    promise = performance.model.promise_
    return promise.currency if promise and performance.promise.has_own_costs else None


def write_interval(estimate: Estimate) -> str:
    """Write an estimate's interval."""
    return f"{amount(estimate.low)} to {amount(estimate.high)}"


def write_margin(estimate: Estimate) -> str:
    """Write the brackets that follow an estimate's value."""
    return f"(95% interval {write_interval(estimate)})"


def name_stretch(performance: Performance, periods: range) -> str:
    """Say which periods are the latest."""
    first, last = (performance.rows.period_names[number] for number in (periods[0], periods[-1]))
    return f"the latest period with labels, {last}" if len(periods) == 1 else f"the latest periods, {first} to {last}"


def describe_basis(performance: Performance) -> str:
    """Say which rows the cost paid is of, and what it leaves out."""
    labelled = row_count(performance.labels.n_rows)
    if performance.case.seen_weight is None:
        return f"on {labelled}"
    basis = f"estimated for all {row_count(performance.n_rows)} from the outcomes of {labelled}"
    if any(step.cause == OVERRIDES and step.cost is None for step in performance.departures):
        return f"{basis}, without the overrides to or from an action that hides the outcome"
    return basis


def name_rival(performance: Performance, rival: Rival) -> str:
    """Say what a rival does."""
    if rival.action is None:
        return "today's rule"
    return f"always answering {text_of(performance.case.actions[rival.action])!r}"
