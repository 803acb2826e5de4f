"""The top of a comparison's page, for the person who decides."""

import numpy as np
import pandas as pd

from misclass.arrays import whole_numbers
from misclass.comparison.briefing import Briefing
from misclass.comparison.evidence import Evidence
from misclass.comparison.plan import CURRENT
from misclass.costs.describe import limit_in_words, percent, use_in_words
from misclass.reports.page import Page


def first_screen(evidence: Evidence, briefing: Briefing, champion: str | None) -> Page:
    """Start the page. `champion` says what came of registering the winner, if that was asked for."""
    page = Page(f"The cheapest decisions for {evidence.intake.data.name}", has_files=False)
    page.advice(*briefing.advice)
    page.cards([(figure.money, figure.meaning) for figure in briefing.figures])

    page.heading(f"How {evidence.winner} decides", level=3)
    _add_actions(page, evidence, briefing.actions)
    page.items(briefing.rule + _limits(evidence))

    page.heading("What could make this wrong", level=3)
    for warning in evidence.intake.warnings:
        page.text(warning, "warning")
    page.items(briefing.risks)

    if champion:
        page.heading("The champion", level=3)
        page.text(champion)
    return page


def _add_actions(page: Page, evidence: Evidence, shares: dict[str, float]) -> None:
    volume = evidence.plan.settings.volume
    n_rows = volume or len(evidence.intake.actual)
    counts = whole_numbers(np.array(list(shares.values())) * n_rows)
    table = pd.DataFrame({"action": list(shares), "share": list(shares.values()), "rows": counts})
    shown = {
        "action": table.action,
        "share": table.share.map(percent),
        "rows a year" if volume else f"of {n_rows:,} rows": table.rows.map("{:,}".format),
    }
    if evidence.intake.current is not None:
        table["today"] = list(evidence.action_shares(CURRENT).values())
        shown["share today"] = table.today.map(percent)
    page.table("actions", table, "", pd.DataFrame(shown))


def _limits(evidence: Evidence) -> list[str]:
    sentences = []
    for limit in evidence.intake.limits:
        use = f"it uses {use_in_words(limit, evidence.limit_use(evidence.winner, limit))}"
        if evidence.intake.current is not None:
            use += f", and today's rule {use_in_words(limit, evidence.limit_use(CURRENT, limit))}"
        sentences.append(f"{limit_in_words(limit)} On unseen rows {use}.")
    if sentences:
        sentences.append("A limit holds on average. To hold it exactly in a file, give it to misclass predict too.")
    return sentences
