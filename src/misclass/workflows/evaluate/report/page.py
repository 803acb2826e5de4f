"""The report of an evaluation. Its first screen says what to do, and the evidence follows."""

import pandas as pd

from misclass._utils.names import text_of
from misclass._utils.quoted_cells import without_cells
from misclass.decision.costs.describe import amount, percent
from misclass.estimators.query import calibration_caveat
from misclass.reports.page import Page
from misclass.reports.wording import MISSING
from misclass.stats.intervals import Estimate
from misclass.workflows.audit.report import add_audit, audit_findings
from misclass.workflows.evaluate.performance import Performance
from misclass.workflows.evaluate.report import figures
from misclass.workflows.evaluate.report.departures import add_departures
from misclass.workflows.evaluate.report.notes import list_notes
from misclass.workflows.evaluate.report.reasons import HEADLINES, list_reasons
from misclass.workflows.evaluate.report.requirements import add_requirements
from misclass.workflows.evaluate.report.steps import list_steps
from misclass.workflows.evaluate.report.warnings import list_warnings
from misclass.workflows.evaluate.report.wording import (
    describe_basis,
    name_rival,
    write_interval,
    write_margin,
    write_money,
)
from misclass.workflows.evaluate.stages import REPLAY, TAKEN
from misclass.workflows.evaluate.totals import EXPECTED

_COLUMNS_DRAWN = 15
_COLUMNS_LISTED = 30


def build_page(performance: Performance) -> Page:
    """Build the page."""
    page = Page(f"The model on {performance.case.data.name}", has_files=False)
    _add_first_screen(page, performance)
    page.contents()
    if performance.periods:
        _add_periods(page, performance)
    if performance.paid:
        _add_cost_paid(page, performance)
    add_departures(page, performance)
    add_requirements(page, performance)
    _add_expected_cost(page, performance)
    add_audit(page, performance.audit, "These are the model's own answers, and the actions taken where they differ.")
    if performance.drift:
        _add_drift(page, performance)
    _add_basis(page, performance)
    return page


def _add_first_screen(page: Page, performance: Performance) -> None:
    reasons = " ".join(list_reasons(performance))
    page.advice(HEADLINES[performance.verdict], reasons, is_good=performance.verdict == "keep")
    page.heading("What to do", level=3)
    page.items(list_steps(performance))

    page.cards(_list_costs(performance))
    if changes := _list_changes(performance):
        page.cards(changes)
    for warning in without_cells(list_warnings(performance)):
        page.text(warning, "warning")
    if audit := audit_findings(performance.audit):
        page.heading("What the audit found", level=3)
        page.items(audit)


def _list_costs(performance: Performance) -> list[tuple[str, str]]:
    """Set like against like: the cost paid against the promise and the rivals, or one expectation against another."""
    if paid := performance.paid:
        what = "paid per row" if performance.case.seen_weight is None else "paid per row, as estimated"
        amounts = [(paid.value, f"{what} ({write_interval(paid)})")]
        if (cost := performance.cost) and performance.overruled_share:
            amounts.append((cost.value, f"for the model's own actions ({write_interval(cost)})"))
        if promised := performance.promise.comparable:
            amounts.append((promised.value, f"promised per row ({write_interval(promised)})"))
        amounts += [(rival.cost, f"for {name_rival(performance, rival)}") for rival in performance.rivals.values()]
    else:
        amounts = [(performance.expected_cost.value, "per row, as the model expects")]
        if expected_then := performance.promise.expected_then:
            amounts.append((expected_then.value, "as it expected when it was compared"))
    return [(write_money(performance, value), label) for value, label in amounts]


def _list_changes(performance: Performance) -> list[tuple[str, str]]:
    cards = []
    if shift := performance.labels.shift:
        label = text_of(performance.case.classes[shift.label])
        cards.append((percent(shift.share), f"are {label!r}, against {percent(shift.assumed)} before"))
    if performance.drift:
        cards.append((f"{len(performance.drifted):,} of {len(performance.drift):,}", "columns have shifted"))
    return cards


def _add_periods(page: Page, performance: Performance) -> None:
    page.heading("By period")
    caption = "Cost per row. Bars and bands are 95% intervals. The expected cost is of all rows, labelled or not."
    before = performance.promise.comparable if performance.paid else performance.promise.expected_then
    chart = figures.draw_cost_by_period(performance.periods, before)
    page.figure("periods", chart, caption, stacks=True)

    table = pd.DataFrame(
        {
            "period": period.name,
            "rows": f"{period.rows:,}",
            "labelled": f"{period.labelled_rows:,}",
            "paid": amount(period.cost.value) if period.cost else MISSING,
            "the model's own": amount(period.model_cost.value) if period.model_cost else MISSING,
            "expected": amount(period.expected_cost),
        }
        for period in performance.periods
    )
    if not performance.overruled_share:
        table = table.drop(columns="the model's own")
    page.table("periods", table, "Cost per row in each period.")


def _add_cost_paid(page: Page, performance: Performance) -> None:
    page.heading("The cost paid")
    estimates: dict[str, Estimate | None] = {"paid": performance.paid}
    if performance.overruled_share:
        estimates["the model's own actions"] = performance.cost
    if performance.promise.has_own_costs:
        estimates["promised"] = performance.promise.comparable
    elif performance.promise.cost:
        estimates |= {
            "the model's, in the old costs": performance.promise.cost,
            "promised, in the old costs": performance.promise.promised,
        }
    for rival in performance.rivals.values():
        estimates[f"the model saves on {name_rival(performance, rival)}"] = rival.saving

    table = pd.DataFrame(
        {"money": name, "per row": amount(estimate.value), "95% interval": write_interval(estimate)}
        for name, estimate in estimates.items()
        if estimate
    )
    page.table("costs", table, f"The cost paid is {describe_basis(performance)}.")
    if performance.case.log is not None:  # the outcomes' shares follow from the actions
        return

    shares = _tabulate_shares(
        "outcome",
        here=dict(zip(map(text_of, performance.case.classes), performance.labels.class_shares, strict=True)),
        before=dict(zip(map(text_of, performance.model.classes_), performance.labels.assumed_shares, strict=True)),
        title="the model assumes",
    )
    page.table("classes", shares, "A change in these shares changes the cost, even if the model ranks rows as well.")


def _add_expected_cost(page: Page, performance: Performance) -> None:
    page.heading("Without labels")
    expected = write_money(performance, performance.expected_cost.value)
    page.text(
        f"By its own probabilities the model expects {expected} per row. "
        "That follows a change in the kinds of rows that arrive, as long as the probabilities are right. It cannot "
        "see that the same kind of row now has other outcomes: only labels show that."
    )
    page.items(_check_expectation(performance))

    promise = performance.model.promise_
    promised_shares = promise.actions if promise and performance.promise.has_own_costs else None
    shares = _tabulate_shares("action", performance.action_shares(), promised_shares, "when compared")
    if performance.overruled_share:
        taken = performance.action_shares(TAKEN)
        shares = shares.rename(columns={"here": "the model's"}).assign(taken=list(map(percent, taken.values())))
    page.table("actions", shares, "The share of the rows that get each action.")


def _check_expectation(performance: Performance) -> list[str]:
    checks = []
    if calibration_caveat(performance.model):
        checks.append("This model's probabilities are not calibrated, so the figure can be far off.")
    promise = performance.model.promise_
    if promise and performance.promise.has_own_costs:
        checks.append(f"When compared, it expected {amount(promise.expected_cost)} and paid {amount(promise.cost)}.")
    if performance.labels.n_rows and not performance.overruled_share:
        paid = performance.cost or performance.rows.cost(REPLAY)
        expected = performance.rows.totals.labelled().mean(EXPECTED)
        checks.append(
            f"On the rows here that have a label, it expected {amount(expected)} and paid {amount(paid.value)} "
            f"{write_margin(paid)}."
        )
    return checks


def _tabulate_shares(kind: str, here: dict[str, float], before: dict[str, float] | None, title: str) -> pd.DataFrame:
    table = pd.DataFrame({kind: list(here), "here": map(percent, here.values())})
    if before is not None:
        table[title] = [percent(before.get(name, 0)) for name in here]
    return table


def _add_drift(page: Page, performance: Performance) -> None:
    page.heading("Drift")
    page.text(
        "A column has shifted if it is spread otherwise than in training, beyond chance. That need not raise the cost, "
        "and a date that merely moves on is not counted. By custom an index below 0.1 is a small shift, and one above "
        "0.25 a large one."
    )
    drawn = performance.drift[:_COLUMNS_DRAWN]
    caption = "Each column" if len(drawn) == len(performance.drift) else f"The {len(drawn)} columns that moved most"
    page.figure(
        "drift", figures.draw_drift_by_column(drawn), f"{caption}, against training. Bars end at 1.", stacks=True
    )

    page.items([f"{drift.column}: {drift.change}." for drift in performance.drifted[:_COLUMNS_LISTED]])
    if len(performance.drifted) > _COLUMNS_LISTED:
        page.text(f"summary.json lists all {len(performance.drifted):,} that have shifted.")


def _add_basis(page: Page, performance: Performance) -> None:
    page.heading("How this was judged")
    page.items(without_cells(list_notes(performance)))
    page.terms(
        {
            "retrain": "the cost is significantly and more than 10% above the promise, allowing for the uncertainty "
            "of both, in all or in the latest periods; or significantly above that of today's rule, or of giving "
            "all rows one answer.",
            "keep": "the rows are new to the model, they rule out twice the promised cost, and they rule out that "
            "a rival is much cheaper. On a log of actions it is enough that no rival looks cheaper.",
            "unknown": "neither of these. The labels are too few, may not be final, or cannot stand for all rows.",
        }
    )
