"""The top of a comparison's page, for the person who decides."""

import pandas as pd

from misclass._utils.arrays import whole_numbers
from misclass.decision.costs.describe import limit_in_words, percent, use_in_words
from misclass.reports.page import Page
from misclass.workflows.compare.evidence import Evidence
from misclass.workflows.compare.plan import CURRENT
from misclass.workflows.compare.report.briefing import Briefing


def first_screen(evidence: Evidence, briefing: Briefing, champion: str | None) -> Page:
    """Start the page. `champion` says what came of registering the winner, if that was asked for."""
    page = Page(f"The cheapest decisions for {evidence.case.data.name}", has_files=False)
    page.advice(*briefing.advice)
    page.cards([(figure.money, figure.meaning) for figure in briefing.figures])

    page.heading(f"How {evidence.winner} decides", level=3)
    _add_actions(page, evidence, briefing.actions)
    page.items(briefing.rule + _limits(evidence) + briefing.more_room)

    if briefing.audit:
        page.heading("What the audit found", level=3)
        page.items(briefing.audit)

    page.heading("What could make this wrong", level=3)
    for warning in evidence.warnings:
        page.text(warning, "warning")
    page.items(briefing.risks)

    if champion:
        page.heading("The champion", level=3)
        page.text(champion)
    return page


def _add_actions(page: Page, evidence: Evidence, shares: dict[str, float]) -> None:
    counts = evidence.confusion.rows.sum(axis=0)  # as in the table of where the money goes
    table = pd.DataFrame({"action": list(shares), "share": list(shares.values()), "rows": counts})
    share, rows = "share", f"of {counts.sum():,} unseen rows"
    if evidence.case.open_share < 1:
        share, rows = "share of all rows", f"{rows} that it decides"
    if evidence.case.data.test_weight is not None:
        rows += ", weighted"
    shown = {"action": table.action, share: table.share.map(percent), rows: table.rows.map("{:,}".format)}
    if volume := evidence.plan.options.volume:
        shown["rows a year"] = pd.Series(whole_numbers(table.share.to_numpy() * volume)).map("{:,}".format)
    if evidence.case.current is not None:
        table["today"] = list(evidence.action_shares(CURRENT).values())
        shown["share today"] = table.today.map(percent)
    page.table("actions", table, "", pd.DataFrame(shown))


def _limits(evidence: Evidence) -> list[str]:
    sentences = []
    for limit in evidence.case.limits:
        use = f"it uses {use_in_words(limit, evidence.limit_use(limit))}"
        if evidence.case.current is not None:
            use += f", and today's rule {use_in_words(limit, evidence.limit_use(limit, CURRENT))}"
        sentences.append(f"{limit_in_words(limit)} On unseen rows {use}.")
    if sentences:
        sentences.append("A limit holds on average. To hold it exactly in a file, give it to misclass predict too.")
    return sentences
