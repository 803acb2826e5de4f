"""How an evaluation's report writes money, intervals and rivals."""

from misclass._utils.names import text_of
from misclass.decision.costs.describe import amount
from misclass.stats.intervals import Estimate
from misclass.workflows.evaluate.performance import Performance
from misclass.workflows.evaluate.rivals import Rival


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


def name_rival(performance: Performance, rival: Rival) -> str:
    """Say what a rival does."""
    if rival.action is None:
        return "today's rule"
    return f"always answering {text_of(performance.case.actions[rival.action])!r}"
