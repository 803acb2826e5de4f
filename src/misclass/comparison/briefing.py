"""What the person who decides is told. The page, the terminal, the flow and MLflow all show these same sentences."""

from dataclasses import dataclass
from typing import NamedTuple, Self

from misclass.comparison.evidence import Evidence
from misclass.comparison.plan import CURRENT
from misclass.comparison.risks import risks
from misclass.comparison.rule import rule_in_words
from misclass.comparison.savings import Savings
from misclass.costs.describe import amount, shares_in_words
from misclass.costs.policy import Policy
from misclass.stats.intervals import Estimate


class Advice(NamedTuple):
    """What to do, in a few words, and why."""

    headline: str
    reason: str
    is_good: bool = False


class Figure(NamedTuple):
    """An amount of money and what it is, which read as one sentence."""

    money: str
    meaning: str


@dataclass(frozen=True)
class Briefing:
    """The outcome of a comparison in plain words.

    Attributes
    ----------
    advice : Advice
        Whether to use the winner.
    figures : list of Figure
        The saving, and then the cost.
    actions : dict of str to float
        The share of the rows that the winner gives each action.
    rule : list of str
        How it decides.
    risks : list of str
        What could make the figures wrong.
    """

    advice: Advice
    figures: list[Figure]
    actions: dict[str, float]
    rule: list[str]
    risks: list[str]

    @classmethod
    def of(cls, evidence: Evidence, savings: Savings, policy: Policy) -> Self:
        """Word a comparison, given the policy of its refitted winner."""
        return cls(
            _advice(evidence, savings),
            _figures(evidence, savings),
            evidence.action_shares(evidence.winner),
            rule_in_words(evidence, policy),
            risks(evidence, savings),
        )

    def headlines(self) -> list[str]:
        """Give the advice and the figures as lines of text."""
        figures = [f"{figure.money} {figure.meaning}." for figure in self.figures]
        return [f"{self.advice.headline} {self.advice.reason}", *figures]

    def sentences(self) -> list[str]:
        """Give all of it as lines of text."""
        return [*self.headlines(), f"Actions: {shares_in_words(self.actions)}.", *self.rule, *self.risks]


def _rival_in_words(evidence: Evidence, rival: str) -> str:
    return "today's rule" if rival == CURRENT else f"answering {evidence.constant_answer!r} for every row"


def _advice(evidence: Evidence, savings: Savings) -> Advice:
    winner = evidence.winner
    rivals = {rival: _rival_in_words(evidence, rival) for rival in savings.against}
    if savings.worth_using:
        reason = f"{winner} costs significantly less than {' and than '.join(rivals.values())}."
        if evidence.intake.warnings:
            reason += " Check the warnings first."
        return Advice("Use it.", reason, is_good=True)

    if CURRENT in rivals and savings.against[CURRENT].value <= 0:
        return Advice("Keep today's rule.", "No method is shown to cost less than today's rule.")
    if winner == "constant" or savings.against["constant"].value <= 0:
        reason = f"Nothing beats the constant answer: no method costs less on new rows than {rivals['constant']}."
        if CURRENT in savings.beaten:
            reason += " But today's rule costs significantly more than that."
        return Advice("Do not use a model.", reason)

    unbeaten = " and than ".join(words for rival, words in rivals.items() if rival not in savings.beaten)
    reason = f"{winner} looks cheaper than {unbeaten}, but that may be luck. More rows would settle it."
    return Advice("Do not rely on it yet.", reason)


def _figures(evidence: Evidence, savings: Savings) -> list[Figure]:
    cost = Figure(evidence.money(savings.cost.value), f"is the cost per row to expect ({_interval(savings.cost)})")
    if savings.rival == evidence.winner:
        return [cost]

    rival = _rival_in_words(evidence, savings.rival)
    # A share of a gain, or of nothing, would mean nothing.
    share = f", or {savings.per_row.value / savings.rival_cost:.0%}," if savings.rival_cost > 0 else ""
    per_row = f"is saved per row{share} against {rival} ({_interval(savings.per_row)})"
    figures = [Figure(evidence.money(savings.per_row.value), per_row), cost]
    if savings.per_year:
        per_year = f"is saved a year against {rival}, at {savings.volume:,.0f} rows ({_interval(savings.per_year)})"
        figures.insert(0, Figure(evidence.money(savings.per_year.value), per_year))
    return figures


def _interval(estimate: Estimate) -> str:
    return f"95% interval {amount(estimate.low)} to {amount(estimate.high)}"
