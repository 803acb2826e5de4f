"""What the winner costs and saves on rows that took no part in choosing it."""

from typing import Any, NamedTuple

from misclass.comparison.evidence import Evidence
from misclass.comparison.plan import CURRENT
from misclass.costs.describe import amount
from misclass.stats.significance import margin

RIVALS = {CURRENT: "today's rule", "constant": "always giving the cheapest single answer"}


class Estimate(NamedTuple):
    """Money per row, with its 95% interval."""

    value: float
    low: float
    high: float

    @classmethod
    def around(cls, value: float, half_width: float) -> "Estimate":
        """Make one with a symmetric interval."""
        return cls(value, value - half_width, value + half_width)


def winner_cost(evidence: Evidence) -> Estimate:
    """Estimate the cost of the whole choice. The interval is as wide as that of the winner's own folds."""
    half_width = margin(evidence.fold_costs(evidence.winner), evidence.overlap)
    return Estimate.around(evidence.winner_cost, half_width)


def saving_against(evidence: Evidence, rival: str) -> Estimate:
    """Estimate what the whole choice saves against another entry of the board, on the same rows."""
    rival_cost = evidence.cost_of_choices(dict.fromkeys(evidence.choices, rival))
    differences = evidence.fold_costs(rival) - evidence.fold_costs(evidence.winner)
    return Estimate.around(rival_cost - evidence.winner_cost, margin(differences, evidence.overlap))


def rivals(evidence: Evidence) -> list[str]:
    """List what the winner must beat to be worth using: today's rule if it is known, and the constant answer."""
    return ["constant"] if evidence.intake.current is None else [CURRENT, "constant"]


def worth_using(evidence: Evidence) -> bool:
    """Say whether the winner is significantly cheaper than each of its `rivals`."""
    return all(_beats(evidence, rival) for rival in rivals(evidence))


def _beats(evidence: Evidence, rival: str) -> bool:
    return rival != evidence.winner and saving_against(evidence, rival).low > 0


def saving_summary(evidence: Evidence) -> dict[str, Any]:
    """Give the entry `saving` of `summary.json`."""
    against = rivals(evidence)[0]
    saving = saving_against(evidence, against)
    summary = {"against": against, "per_row": saving.value, "interval": [saving.low, saving.high]}
    if volume := evidence.plan.settings.volume:
        summary["per_year"] = saving.value * volume
    return summary


def advice(evidence: Evidence) -> str:
    """Say in a sentence whether the winner is `worth_using`."""
    unbeaten = [RIVALS[rival] for rival in rivals(evidence) if not _beats(evidence, rival)]
    if unbeaten:
        return f"No method is shown to cost less than {' or than '.join(unbeaten)}."
    beaten = " and than ".join(RIVALS[rival] for rival in rivals(evidence))
    return f"{evidence.winner} is worth using: it costs significantly less than {beaten}."


def money(evidence: Evidence, value: float) -> str:
    """Write an amount with its currency, if that is known."""
    return f"{amount(value)} {evidence.plan.settings.currency or ''}".rstrip()


def interval_in_words(estimate: Estimate) -> str:
    """Write an estimate's interval."""
    return f"95% interval {amount(estimate.low)} to {amount(estimate.high)}"


def as_share(saving: Estimate, cost: Estimate) -> str:
    """Write a saving as a share of the rival's cost, in brackets; nothing where that cost is a gain."""
    rival_cost = cost.value + saving.value
    return f" ({saving.value / rival_cost:.0%})" if rival_cost > 0 else ""
