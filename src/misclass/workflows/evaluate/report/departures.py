"""What the departures from the model's own actions cost: in sentences, and as a section of the page."""

import pandas as pd

from misclass._utils.names import text_of
from misclass.decision.costs.describe import amount
from misclass.errors import row_count
from misclass.reports.page import Page
from misclass.reports.wording import MISSING
from misclass.workflows.evaluate.departures import ANY_CAUSE, EARLIER_MODEL, EXPLORING, LIMITS, OVERRIDES, Departure
from misclass.workflows.evaluate.performance import Performance
from misclass.workflows.evaluate.report.wording import write_interval, write_margin, write_money

_CAUSES = {
    ANY_CAUSE: "Departures from the model's actions",
    EARLIER_MODEL: "Decisions of another model",
    LIMITS: "Other limits or costs when deciding",
    EXPLORING: "Exploring",
    OVERRIDES: "Overrides",
}
_REMEDIES = {
    ANY_CAUSE: "Find out why other actions were taken than the model's, such as overrides or a lack of room.",
    LIMITS: "Weigh what the limits cost against the price of more room, or decide by the model's own costs.",
    OVERRIDES: "Find out why the model's answers were overridden.",
}
_CHANGES_LISTED = 8  # for each cause


def state_departures(performance: Performance) -> list[str]:
    """Give a line for each cause."""
    lines = []
    for departure in performance.departures:
        if cost := departure.cost:
            sign = "+" if cost.value > 0 else ""
            price = f"{sign}{write_money(performance, cost.value)} per row {write_margin(cost)}"
        else:
            price = f"cannot be priced, since {_explain_missing_price(departure)}"
        lines.append(f"  {_CAUSES[departure.cause]}, in {row_count(departure.rows)}: {price}.")
    return lines


def _explain_missing_price(departure: Departure) -> str:
    if n_unlabelled := departure.rows - departure.labelled_rows:
        return f"the outcome is not known for {n_unlabelled:,} of them"
    return "the outcomes do not show what the other action would have cost"


def blame_departures(performance: Performance) -> list[str]:
    """Say which causes cost significantly, as further reasons beside the verdict."""
    dear = [departure for departure in performance.departures if departure.is_dear]
    sentences = [
        f"{_CAUSES[departure.cause]} added {write_money(performance, departure.cost.value)} per row to the cost paid "
        f"{write_margin(departure.cost)}."
        + (" That ends as this model takes over." if departure.cause == EARLIER_MODEL else "")
        for departure in dear
        if departure.cost
    ]
    if any(departure.cause != EARLIER_MODEL for departure in dear):
        sentences.append("Retraining does not mend that.")
    return sentences


def advise_on_departures(performance: Performance) -> list[str]:
    """Say what to do about those. Exploring is meant to cost, and an earlier model has been replaced already."""
    dear = [departure.cause for departure in performance.departures if departure.is_dear]
    return [_REMEDIES[cause] for cause in dear if cause in _REMEDIES]


def add_departures(page: Page, performance: Performance) -> None:
    """Add the section, if any row got another action than the model's."""
    departures, actions = performance.departures, performance.case.actions
    if not departures:
        return
    page.heading("From the model's actions to those taken")
    page.text("Each cause is priced against the actions before it. A negative cost is a saving.")
    steps = [(_CAUSES[departure.cause], f"{departure.rows:,}", departure.cost) for departure in departures]
    steps = [("The model's own actions", "", performance.cost), *steps, ("Paid", "", performance.paid)]
    table = pd.DataFrame(
        {
            "step": name,
            "rows changed": rows,
            "cost per row": amount(cost.value) if cost else MISSING,
            "95% interval": write_interval(cost) if cost else MISSING,
        }
        for name, rows, cost in steps
    )
    page.table("departures", table, "The costs are per row of the table, not per changed row.")
    page.items(
        [
            f"{_CAUSES[departure.cause]} cannot be priced, since {_explain_missing_price(departure)}."
            for departure in departures
            if departure.cost is None
        ]
    )

    changes = pd.DataFrame(
        {
            "cause": _CAUSES[step.cause],
            "from": text_of(actions[before]),
            "to": text_of(actions[after]),
            "rows": f"{n:,}",
        }
        for step in departures
        for before, after, n in step.changes[:_CHANGES_LISTED]
    )
    is_whole = all(len(departure.changes) <= _CHANGES_LISTED for departure in departures)
    page.table(
        "changes", changes, f"Which action became which.{'' if is_whole else ' summary.json has the rarer ones.'}"
    )
