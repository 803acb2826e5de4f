"""The report of an evaluation. Its first screen says what to do, and the evidence follows."""

import pandas as pd

from misclass.costs.describe import amount, percent
from misclass.errors import row_count
from misclass.methods.asking import calibration_caveat
from misclass.monitoring import figures, findings
from misclass.monitoring.evidence import Evidence
from misclass.names import text_of
from misclass.reports.page import Page
from misclass.reports.wording import MISSING
from misclass.stats.intervals import Estimate

_COLUMNS_DRAWN = 15
_COLUMNS_LISTED = 30


def report(evidence: Evidence, table_name: str) -> Page:
    """Build the page."""
    page = Page(f"The model on {table_name}", has_files=False)
    _first_screen(page, evidence)
    page.contents()
    if evidence.periods:
        _periods(page, evidence)
    if evidence.cost:
        _cost_paid(page, evidence)
    _without_labels(page, evidence)
    if evidence.drift:
        _drift(page, evidence)
    _basis(page, evidence)
    return page


def _first_screen(page: Page, evidence: Evidence) -> None:
    reasons = " ".join(findings.reasons(evidence))
    page.advice(findings.HEADLINES[evidence.verdict], reasons, is_good=evidence.verdict == "keep")
    page.heading("What to do", level=3)
    page.items(findings.steps(evidence))

    cards = []
    if cost := evidence.cost:
        cards.append((findings.money(evidence, cost.value), f"paid per row ({findings.span(cost)})"))
    else:
        cards.append((findings.money(evidence, evidence.expected_cost.value), "per row, as the model expects"))
    if promised := evidence.comparable_promise:
        cards.append((findings.money(evidence, promised.value), f"promised per row ({findings.span(promised)})"))
    if evidence.drift:
        cards.append((f"{len(evidence.drifted):,} of {len(evidence.drift):,}", "columns have shifted"))
    page.cards(cards)
    for warning in findings.warnings(evidence):
        page.text(warning, "warning")


def _periods(page: Page, evidence: Evidence) -> None:
    page.heading("By period")
    caption = "Cost per row. Bars and bands are 95% intervals. The expected cost is of all rows, labelled or not."
    chart = figures.cost_by_period(evidence.periods, evidence.comparable_promise)
    page.figure("periods", chart, caption, stacks=True)

    table = pd.DataFrame(
        {
            "period": period.name,
            "rows": f"{period.rows:,}",
            "labelled": f"{period.labelled_rows:,}",
            "paid": amount(period.cost.value) if period.cost else MISSING,
            "expected": amount(period.expected_cost),
        }
        for period in evidence.periods
    )
    page.table("periods", table, "Cost per row in each period.")


def _cost_paid(page: Page, evidence: Evidence) -> None:
    page.heading("The cost paid")
    estimates: dict[str, Estimate | None] = {"paid": evidence.cost}
    if evidence.has_own_costs:
        estimates["promised"] = evidence.promised
    elif evidence.cost_as_promised:
        estimates |= {
            "paid, in the old costs": evidence.cost_as_promised,
            "promised, in the old costs": evidence.promised,
        }
    for rival in evidence.rivals.values():
        estimates[f"saved on {findings.rival_name(evidence, rival)}"] = rival.saving

    table = pd.DataFrame(
        {"money": name, "per row": amount(estimate.value), "95% interval": findings.span(estimate)}
        for name, estimate in estimates.items()
        if estimate
    )
    page.table("costs", table, f"On the {row_count(int(evidence.intake.is_labelled.sum()))} with a label.")

    model = evidence.model
    assumed = model.priors_ if model.base_rates_ is None else model.base_rates_
    shares = _shares_beside(
        "outcome",
        here=dict(zip(map(text_of, evidence.intake.classes), evidence.intake.class_shares, strict=True)),
        before=dict(zip(map(text_of, model.classes_), assumed, strict=True)),
        title="the model assumes",
    )
    page.table("classes", shares, "A change in these shares changes the cost, even if the model ranks rows as well.")


def _without_labels(page: Page, evidence: Evidence) -> None:
    page.heading("Without labels")
    page.text(
        f"By its own probabilities the model expects {findings.money(evidence, evidence.expected_cost.value)} per row. "
        "That follows a change in the kinds of rows that arrive, as long as the probabilities are right. It cannot "
        "see that the same kind of row now has other outcomes: only labels show that."
    )
    page.items(_checks_of_expectation(evidence))

    promise = evidence.model.promise_
    promised_shares = promise.actions if promise and evidence.has_own_costs else None
    shares = _shares_beside("action", evidence.answers.shares(), promised_shares, "when compared")
    page.table("actions", shares, "The share of the rows that get each action.")


def _checks_of_expectation(evidence: Evidence) -> list[str]:
    checks = []
    if calibration_caveat(evidence.model):
        checks.append("This model's probabilities are not calibrated, so the figure can be far off.")
    promise = evidence.model.promise_
    if promise and evidence.has_own_costs:
        checks.append(f"When compared, it expected {amount(promise.expected_cost)} and paid {amount(promise.cost)}.")
    if paid := evidence.cost_of_labelled:
        expected = evidence.answers.expected(evidence.intake.is_labelled)
        checks.append(
            f"On the rows here that have a label, it expected {amount(expected)} and paid {amount(paid.value)} "
            f"(95% interval {findings.span(paid)})."
        )
    return checks


def _shares_beside(kind: str, here: dict[str, float], before: dict[str, float] | None, title: str) -> pd.DataFrame:
    table = pd.DataFrame({kind: list(here), "here": map(percent, here.values())})
    if before is not None:
        table[title] = [percent(before.get(name, 0)) for name in here]
    return table


def _drift(page: Page, evidence: Evidence) -> None:
    page.heading("Drift")
    page.text(
        "A column has shifted if it is spread otherwise than in training, beyond chance. That need not raise the cost, "
        "and a date always moves on. By custom an index below 0.1 is a small shift, and one above 0.25 a large one."
    )
    drawn = evidence.drift[:_COLUMNS_DRAWN]
    caption = "Each column" if len(drawn) == len(evidence.drift) else f"The {len(drawn)} columns that moved most"
    page.figure("drift", figures.drift_by_column(drawn), f"{caption}, against training. Bars end at 1.", stacks=True)

    page.items([f"{drift.column}: {drift.change}." for drift in evidence.drifted[:_COLUMNS_LISTED]])
    if len(evidence.drifted) > _COLUMNS_LISTED:
        page.text(f"summary.json lists all {len(evidence.drifted):,} that have shifted.")


def _basis(page: Page, evidence: Evidence) -> None:
    page.heading("How this was judged")
    page.items(findings.notes(evidence))
    page.terms(
        {
            "retrain": "the cost is significantly and more than 10% above the promise, allowing for the uncertainty "
            "of both; or significantly above that of today's rule, or of giving all rows one answer.",
            "unknown": "there are no labels, or the rows that have one cannot stand for the others.",
            "keep": "neither of these. With few labelled rows it says little, and the interval shows how little.",
        }
    )
