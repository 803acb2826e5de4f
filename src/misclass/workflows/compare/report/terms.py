"""A comparison's hard rules and requirements, in words and in `summary.json`."""

from typing import Any

from misclass.decision.costs.describe import percent
from misclass.decision.requirements.feasibility import Term, terms_in_words
from misclass.errors import row_count
from misclass.stats.intervals import Estimate
from misclass.workflows.compare.evidence import Evidence
from misclass.workflows.compare.hard_rules import RuleFinding
from misclass.workflows.compare.plan import CONSTANT, CURRENT
from misclass.workflows.compare.report.wording import interval_in_words, money, rival_in_words
from misclass.workflows.compare.requirements import RequirementFinding


def rules_and_requirements(evidence: Evidence) -> list[str]:
    """Give a few sentences for each rule and for each requirement."""
    rules = [_rule_in_words(evidence, finding) for finding in evidence.plan.inputs.rules]
    return rules + [_requirement_in_words(evidence, finding) for finding in evidence.requirements]


def unfair_rivals(evidence: Evidence) -> str | None:
    """Say so if the winner fails to save only against rivals that break what it must keep to."""
    broken: dict[str, list[Term]] = {
        CONSTANT: [] if evidence.validation.constant_may_win else list(evidence.case.requirements),
        CURRENT: [finding.rule for finding in evidence.plan.inputs.rules if finding.n_broken_today],
    }
    broken[CURRENT] += [finding.requirement for finding in evidence.requirements if finding.is_missed_today]
    unbeaten = [rival for rival in evidence.savings.against if rival not in evidence.savings.beaten]
    if evidence.todays_rule_is_best:
        unbeaten = [CURRENT]
    if not unbeaten or not all(broken[rival] for rival in unbeaten):
        return None
    sentences = [
        f"{evidence.winner} is not shown to cost less than {rival_in_words(evidence, rival)}. But that does not keep "
        f"to {terms_in_words(broken[rival])}."
        for rival in unbeaten
    ]
    return f"{' '.join(sentences)} If that must hold, use {evidence.winner}. Otherwise relax it, and compare again."


def terms_summary(evidence: Evidence) -> dict[str, Any]:
    """Give the entries `never` and `require`."""
    rules = [
        {"rule": finding.rule.text, "rows": finding.n_rows, "broken_today": finding.n_broken_today}
        for finding in evidence.plan.inputs.rules
    ]
    return {"never": rules, "require": [_requirement_record(evidence, finding) for finding in evidence.requirements]}


def _rule_in_words(evidence: Evidence, finding: RuleFinding) -> str:
    share = percent(finding.n_rows / evidence.plan.inputs.n_rows)
    about, in_the_sample = ("about ", " in the sample") if evidence.plan.inputs.whole_table else ("", "")
    binds = f"binds {about}{row_count(finding.n_rows)} of the table ({share})"
    words = f"Never {finding.rule}. This rule comes first, and {binds}."
    if finding.n_broken_today is None or not finding.n_rows:
        return words
    if not finding.n_broken_today:
        return f"{words} Today's rule keeps to it{in_the_sample}."
    rows = ", ".join(map(str, finding.first_broken))
    where = f": {rows}{', ...' if finding.n_broken_today > len(finding.first_broken) else '.'}" if rows else "."
    return f"{words} Today's rule breaks it in {about}{row_count(finding.n_broken_today)}{where}"


def _requirement_in_words(evidence: Evidence, finding: RequirementFinding) -> str:
    requirement, reached = finding.requirement, finding.reached
    sentences = [f"Required: {requirement}."]
    if reached is None:
        sentences.append(f"No unseen row got {requirement.action!r}, so it holds only for lack of such rows.")
    else:
        verdict = ", and so miss it" if finding.is_missed else ""
        interval = f"95% interval {reached.low:.1%} to {reached.high:.1%}"
        sentences.append(f"The unseen rows reach {reached.value:.1%} ({interval}){verdict}.")
    if requirement.label is not None and evidence.case.open_share < 1:
        sentences.append("That counts only the rows that the model decides.")
    if finding.reached_today is not None:
        sentences.append(f"Today's rule reaches {finding.reached_today.value:.1%}.")
    if finding.cost is not None:
        sentences.append(_cost_in_words(evidence, finding.cost))
    return " ".join(sentences)


def _cost_in_words(evidence: Evidence, per_row: Estimate) -> str:
    if not any(per_row):
        return "It costs nothing, since the decisions would be the same without it."
    volume = evidence.plan.options.volume
    cost, unit = (per_row.times(volume), "a year") if volume else (per_row, "per row")
    if cost.value <= 0:
        return f"It shows no cost on these rows ({interval_in_words(cost)} {unit})."
    return f"It costs {money(evidence, cost.value)} {unit} ({interval_in_words(cost)})."


def _requirement_record(evidence: Evidence, finding: RequirementFinding) -> dict[str, Any]:
    reached, today, cost = finding.reached, finding.reached_today, finding.cost
    volume = evidence.plan.options.volume
    per_year = cost.times(volume) if cost and volume else None
    return {
        "requirement": finding.requirement.text,
        "reached": reached and reached.value,
        "interval": reached and reached.interval,
        "missed": finding.is_missed,
        "reached_today": today and today.value,
        "cost_per_row": cost and cost.value,
        "cost_interval": cost and cost.interval,
        "cost_per_year": per_year and per_year.value,
        "cost_interval_per_year": per_year and per_year.interval,
    }
