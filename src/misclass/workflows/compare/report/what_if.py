"""The what-ifs in words, as a section of the page, and as entries of `summary.json`."""

from typing import Any

import pandas as pd

from misclass._utils.names import text_of
from misclass.decision.costs.describe import CellIndex, amount, use_in_words
from misclass.decision.limits import Limit
from misclass.errors import counted
from misclass.reports.page import Page
from misclass.reports.wording import MISSING
from misclass.stats.intervals import Estimate
from misclass.workflows.compare.evidence import Evidence
from misclass.workflows.compare.report.wording import interval_in_words, money, rival_in_words
from misclass.workflows.compare.what_if import COST_FACTORS, Room, WhatIf

_COST_ROWS_SHOWN = 24


def what_if_summary(evidence: Evidence) -> dict[str, Any]:
    """Give their entries of `summary.json`."""
    what_ifs = evidence.what_ifs
    return {
        "what_if": [
            {
                "change": _change_in_words(evidence, what_if),
                "kind": "limit" if isinstance(what_if.subject, Limit) else "cost",
                "factor": what_if.factor,
                "saving": what_if.saving and what_if.saving.value,
                "interval": what_if.saving and what_if.saving.interval,
            }
            for what_if in [*what_ifs.limits, *what_ifs.costs]
        ],
        "one_more": [
            {"limit": str(limit), "worth": worth.value if worth else 0.0, "interval": worth and worth.interval}
            for limit, worth in what_ifs.rooms
        ],
    }


def worth_of_more_room(evidence: Evidence) -> list[str]:
    """Say for each limit what a little more of it is worth."""
    return [_room_in_words(evidence, room) for room in evidence.what_ifs.rooms]


def range_of_savings(evidence: Evidence) -> str | None:
    """Say how far the saving moves if one cost was misjudged."""
    savings = [what_if.saving.value for what_if in evidence.what_ifs.costs if what_if.saving]
    if not savings or evidence.savings.per_row.value <= 0:
        return None
    rows, per = _unit(evidence)
    return (
        f"If one of the costs is {max(COST_FACTORS) - 1:.0%} higher or lower, the saving lies between "
        f"{amount(min(savings) * rows)} and {money(evidence, max(savings) * rows)} {per}."
    )


def add_what_ifs(page: Page, evidence: Evidence) -> None:
    """Add the table of the savings under each change."""
    what_ifs, stated = evidence.what_ifs, evidence.savings.per_row
    rows, per = _unit(evidence)

    def line(change: str, saving: Estimate | None) -> list[str]:
        if saving is None:
            return [change, "cannot hold", MISSING, MISSING]
        difference = (saving.value - stated.value) * rows
        value, low, high = map(amount, saving.times(rows))
        return [change, value, f"{low} to {high}", f"{'+' if difference > 0 else ''}{amount(difference)}"]

    shown = [*what_ifs.limits, *what_ifs.costs[:_COST_ROWS_SHOWN]]
    lines = [line("Nothing changes", stated), *(line(_change_in_words(evidence, one), one.saving) for one in shown)]
    currency = evidence.plan.options.currency
    table = pd.DataFrame(lines, columns=["what if", f"{currency or ''} saved {per}".strip(), "95% interval", "change"])

    page.heading("What if a limit or a cost were different?" if what_ifs.limits else "What if a cost were different?")
    page.items(worth_of_more_room(evidence))
    sentences = [
        f"The saving against {rival_in_words(evidence, evidence.savings.rival)}, with one thing changed at a time.",
        "The unseen rows are decided again each time, and a changed cost is paid on both sides.",
    ]
    if what_ifs.needs_refit:
        sentences.append("A method that was trained on the costs keeps its answers, and a refit might save more.")
    if len(what_ifs.costs) > _COST_ROWS_SHOWN:
        sentences.append("These are the costs with most money at stake, and summary.json has more.")
    if what_ifs.n_unchanged_costs:
        sentences.append(f"To save time, no change was tried for {counted(what_ifs.n_unchanged_costs, 'cost')}.")
    page.table("what_if", table, " ".join(sentences))


def _unit(evidence: Evidence) -> tuple[float, str]:
    """Give the number of rows for which money is stated, and its name."""
    volume = evidence.savings.volume
    return (volume, "a year") if volume else (1.0, "per row")


def _change_in_words(evidence: Evidence, what_if: WhatIf) -> str:
    if isinstance(what_if.subject, Limit):
        return _other_limit(what_if.subject, what_if.factor)
    assert what_if.factor is not None
    return _other_cost(evidence, what_if.subject, what_if.factor)


def _name_limit(limit: Limit) -> str:
    return f"{'limit on' if limit.budget is None else 'budget for'} {text_of(limit.action)!r}"


def _other_limit(limit: Limit, factor: float | None) -> str:
    if factor is None:
        return f"There is no {_name_limit(limit)}"
    rate = factor * (limit.rate or 0)
    room = use_in_words(limit, min(rate, 1) if limit.budget is None else rate)
    per = "of the rows" if limit.per is None else f"for every {limit.per:,} rows"
    return f"The {_name_limit(limit)} is {'halved' if factor < 1 else 'doubled'}, to {room} {per}"


def _other_cost(evidence: Evidence, cell: CellIndex, factor: float) -> str:
    case = evidence.case
    label, action = text_of(case.classes[cell.actual]), text_of(case.actions[cell.action])
    subject = f"Answering {action!r} when the truth is {label!r}"
    if evidence.effects:
        subject = f"A row that gets {action!r} and ends as {label!r}"
    verb = "gains" if case.mean_costs[cell] < 0 else "costs"
    return f"{subject} {verb} {abs(factor - 1):.0%} {'less' if factor < 1 else 'more'}"


def _room_in_words(evidence: Evidence, room: Room) -> str:
    limit, worth = room
    if worth is None:
        return f"Doubling the {_name_limit(limit)} would save nothing, since no more of it would be used."
    unit = repr(text_of(limit.action))
    if limit.budget is not None:
        unit = f"{evidence.plan.options.currency or 'unit'} of the {_name_limit(limit)}"
    if worth.value <= 0:
        return f"One more {unit} is not shown to be worth anything ({interval_in_words(worth)})."
    about = money(evidence, float(f"{worth.value:.2g}"))
    return f"One more {unit} is worth about {about}, on average up to twice the limit ({interval_in_words(worth)})."
