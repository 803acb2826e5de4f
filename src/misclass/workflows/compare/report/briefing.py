"""What the person who decides is told. The page, the terminal, the flow and MLflow all show these same sentences."""

from dataclasses import dataclass
from typing import NamedTuple, Self

from misclass.decision.costs.describe import shares_in_words, use_in_words
from misclass.stats.intervals import Estimate
from misclass.workflows.audit.report import audit_findings
from misclass.workflows.compare.evidence import Evidence
from misclass.workflows.compare.plan import CONSTANT, CURRENT
from misclass.workflows.compare.report.risks import risks
from misclass.workflows.compare.report.rule import rule_in_words
from misclass.workflows.compare.report.terms import unfair_rivals
from misclass.workflows.compare.report.uplift import (
    mix_in_words,
    whether_mix_is_beaten,
    why_it_is_saved,
    why_one_action,
)
from misclass.workflows.compare.report.what_if import worth_of_more_room
from misclass.workflows.compare.report.wording import interval_in_words, money, rival_in_words, rows_to_settle


class Advice(NamedTuple):
    """What to do, in a few words, and why."""

    headline: str
    reason: str
    is_good: bool = False


class KeyFigure(NamedTuple):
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
    figures : list of KeyFigure
        The saving, and then the cost.
    actions : dict of str to float
        The share of the unseen rows that got each action.
    rule : list of str
        How it decides.
    more_room : list of str
        What a little more of each limit is worth.
    audit : list of str
        Where the groups of the audited columns are treated unlike.
    risks : list of str
        What could make the figures wrong.
    """

    advice: Advice
    figures: list[KeyFigure]
    actions: dict[str, float]
    rule: list[str]
    more_room: list[str]
    audit: list[str]
    risks: list[str]

    @classmethod
    def of(cls, evidence: Evidence) -> Self:
        """Word a comparison."""
        return cls(
            _advice(evidence),
            _figures(evidence),
            evidence.action_shares(),
            rule_in_words(evidence),
            worth_of_more_room(evidence),
            audit_findings(evidence.audit),
            risks(evidence),
        )

    def headlines(self) -> list[str]:
        """Give the advice and the figures as lines of text."""
        figures = [f"{figure.money} {figure.meaning}." for figure in self.figures]
        return [f"{self.advice.headline} {self.advice.reason}", *figures]

    def sentences(self) -> list[str]:
        """Give all of it as lines of text."""
        actions = f"Actions: {shares_in_words(self.actions)}."
        return [*self.headlines(), actions, *self.rule, *self.more_room, *self.audit, *self.risks]


def _advice(evidence: Evidence) -> Advice:
    if evidence.doubts:
        paragraphs = [*(doubt.text for doubt in evidence.doubts), "Until then, do not rely on the figures below."]
        return Advice("Check first.", "\n\n".join(paragraphs))
    if evidence.against_mix:
        return _advice_beside_mix(evidence, evidence.against_mix)
    return _advice_by_rivals(evidence)


def _advice_beside_mix(evidence: Evidence, targeting: Estimate) -> Advice:
    """Advise where a requirement makes a random mix of actions the yardstick for targeting."""
    of_mix = whether_mix_is_beaten(evidence, targeting)
    if targeting.low <= 0:
        of_mix += f" {why_it_is_saved(evidence)}"
    if targeting.low > 0 or evidence.todays_rule_is_best:
        advice = _advice_by_rivals(evidence)
        return advice._replace(reason=f"{advice.reason} {of_mix}")
    if CURRENT in evidence.savings.beaten:
        of_mix += f" That model costs significantly less than {rival_in_words(evidence, CURRENT)}."
    return Advice("Do not rely on it yet." if targeting.value > 0 else "Do not use a model.", of_mix)


def _advice_by_rivals(evidence: Evidence) -> Advice:
    winner, savings = evidence.winner, evidence.savings
    rivals = {rival: rival_in_words(evidence, rival) for rival in savings.against}
    if evidence.worth_using:
        reason = f"{winner} costs significantly less than {' and than '.join(rivals.values())}."
        if evidence.warnings:
            reason += " Check the warnings first."
        return Advice("Use it.", reason, is_good=True)
    if breach := unfair_rivals(evidence):
        return Advice("Check the rules.", breach)

    is_one_action = winner == CONSTANT and not evidence.against_mix
    targeting = evidence.effects and is_one_action and evidence.effects.validation.targeting
    if evidence.todays_rule_is_best:
        reason = f"No method is shown to cost less than {rivals[CURRENT]}."
        if targeting:
            reason = f"{why_one_action(evidence, targeting)} {reason}"
        for limit in evidence.limits_broken_today:
            use = use_in_words(limit, evidence.limit_use(limit, CURRENT))
            reason += f" But it breaks the limit {limit}, which the methods keep to: it uses {use}."
        if evidence.limits_broken_today:
            return Advice(
                "Check the limits.", f"{reason} If there is room for that, raise the limit and compare again."
            )
        return Advice("Keep today's rule.", reason)
    if targeting:
        reason = why_one_action(evidence, targeting)
        if CURRENT in savings.beaten:
            reason += f" That action costs significantly less than {rivals[CURRENT]}."
        return Advice("Do not rely on it yet." if targeting.value > 0 else "Do not use a model.", reason)
    if winner == CONSTANT or (CONSTANT in evidence.fair_rivals and savings.against[CONSTANT].value <= 0):
        reason = f"Nothing beats the constant answer: no method costs less on new rows than {rivals[CONSTANT]}."
        if CURRENT in savings.beaten:
            reason += " But today's rule costs significantly more than that."
        return Advice("Do not use a model.", reason)

    unbeaten = " and than ".join(rivals[rival] for rival in evidence.fair_rivals if rival not in savings.beaten)
    reason = f"{winner} looks cheaper than {unbeaten}, but that may be luck. {rows_to_settle(evidence)}"
    return Advice("Do not rely on it yet.", reason)


def _figures(evidence: Evidence) -> list[KeyFigure]:
    savings = evidence.savings
    which_rows = " on the rows that the model decides" if evidence.plan.inputs.past.rule else ""
    meaning = f"is the cost per row to expect{which_rows} ({interval_in_words(savings.cost)})"
    cost = KeyFigure(money(evidence, savings.cost.value), meaning)
    if savings.rival == evidence.winner:
        return [cost]

    rival = rival_in_words(evidence, savings.rival)
    verb, sign = ("is saved", 1) if savings.per_row.value >= 0 else ("would be lost", -1)
    per_row = savings.per_row.times(sign)
    are_costs = savings.rival_cost > 0 and savings.cost.value >= 0  # a share of a gain would mean nothing
    share = f", or {per_row.value / savings.rival_cost:.0%}," if are_costs else ""
    figures = [
        KeyFigure(
            money(evidence, per_row.value), f"{verb} per row{share} against {rival} ({interval_in_words(per_row)})"
        ),
        cost,
    ]
    if evidence.effects and evidence.winner != CONSTANT:
        figures.insert(1, _gain_by_targeting(evidence))
    if savings.per_year:
        per_year = savings.per_year.times(sign)
        meaning = f"{verb} a year against {rival}, at {savings.volume:,.0f} rows ({interval_in_words(per_year)})"
        figures.insert(0, KeyFigure(money(evidence, per_year.value), meaning))
    return figures


def _gain_by_targeting(evidence: Evidence) -> KeyFigure:
    gain = evidence.against_mix or evidence.savings.against[CONSTANT]
    rival = mix_in_words(evidence) if evidence.against_mix else rival_in_words(evidence, CONSTANT)
    verb, gain = ("is saved", gain) if gain.value >= 0 else ("would be lost", gain.times(-1))
    return KeyFigure(money(evidence, gain.value), f"{verb} per row against {rival} ({interval_in_words(gain)})")
