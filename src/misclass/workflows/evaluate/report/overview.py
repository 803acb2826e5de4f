"""An evaluation's costs and drift in a few lines, as the command prints them."""

from misclass.decision.costs.describe import amount, percent
from misclass.errors import listing, row_count
from misclass.workflows.evaluate.performance import Performance
from misclass.workflows.evaluate.report.departures import state_departures
from misclass.workflows.evaluate.report.requirements import state_requirements
from misclass.workflows.evaluate.report.wording import (
    COLUMNS_NAMED,
    describe_basis,
    name_rival,
    write_margin,
    write_money,
)


def list_figures(performance: Performance) -> list[str]:
    """State the costs and the drift."""

    def per_row(value: float) -> str:
        return f"{write_money(performance, value)} per row"

    lines = []
    if paid := performance.paid:
        basis = describe_basis(performance)
        lines.append(f"Cost paid: {per_row(paid.value)} {write_margin(paid)}, {basis}.")
    if (cost := performance.cost) and performance.overruled_share:
        lines.append(
            f"Cost of the model's own actions: {per_row(cost.value)} {write_margin(cost)}. "
            f"{percent(performance.overruled_share)} of the rows got another. The verdict is on the model's own."
        )
    if performance.departures:
        lines += ["What the other actions added to the cost:", *state_departures(performance)]
    if performance.cost and (promised := performance.promise.comparable):
        lines.append(f"Cost promised: {per_row(promised.value)} {write_margin(promised)}.")
    for rival in performance.rivals.values():
        lines.append(f"Cost of {name_rival(performance, rival)}: {per_row(rival.cost)}.")

    expected = f"{per_row(performance.expected_cost.value)}, on {row_count(performance.n_rows)}"
    if expected_then := performance.promise.expected_then:
        expected += f", against {amount(expected_then.value)} when it was compared"
    lines.append(f"Cost that the model expects: {expected}.")
    lines += state_requirements(performance)
    if performance.drift:
        names = (
            f" ({listing([drift.column for drift in performance.drifted], COLUMNS_NAMED)})"
            if performance.drifted
            else ""
        )
        lines.append(f"Columns that have shifted: {len(performance.drifted):,} of {len(performance.drift):,}{names}.")
    return lines
