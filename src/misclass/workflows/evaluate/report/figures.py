"""The figures of an evaluation's report."""

import math

from matplotlib.figure import Figure

from misclass.reports.style import BLUE, GREY, apply_style, label, panels, series_style, shared_legend
from misclass.stats.intervals import Estimate
from misclass.workflows.evaluate.drift import Drift
from misclass.workflows.evaluate.performance import Period

_MOST_TICKS = 9
_LONGEST_BAR = 1  # a column that is wholly new has an index near 8, beside which no other would show
_ORANGE, _GREEN = series_style(1)["color"], series_style(2)["color"]


@apply_style()
def draw_cost_by_period(periods: list[Period], before: Estimate | None) -> Figure:
    """Draw the cost paid with its interval and the cost expected, over the comparison's figure of the same kind."""
    figure, [axes] = panels(1, 1, 8, 2.9)
    paid = {position: period.cost for position, period in enumerate(periods) if period.cost}
    if paid:
        values = [cost.value for cost in paid.values()]
        whiskers = [
            [cost.value - cost.low for cost in paid.values()],
            [cost.high - cost.value for cost in paid.values()],
        ]
        axes.errorbar(list(paid), values, whiskers, fmt="o-", color=BLUE, elinewidth=1, capsize=2, label="paid")
    own = {position: period.model_cost.value for position, period in enumerate(periods) if period.model_cost}
    if any(not math.isclose(cost, paid[position].value) for position, cost in own.items()):
        axes.plot(list(own), list(own.values()), "^--", color=_GREEN, markersize=4, label="the model's own actions")
    expected = [period.expected_cost for period in periods]
    axes.plot(expected, "s:", color=_ORANGE, markerfacecolor="white", markersize=4, label="expected")
    if before:
        axes.axhline(before.value, color=GREY, linestyle="--", label="promised" if paid else "expected when compared")
        axes.axhspan(before.low, before.high, color=GREY, alpha=0.2, linewidth=0)

    # A period of a few rows has a vast interval, which is cut off so that the others can be read.
    highs = sorted(cost.high for cost in paid.values())
    shown = [*expected, *(cost.value for cost in paid.values()), *(before or []), *highs[: len(highs) * 3 // 4 + 1]]
    shown += own.values()
    bottom, top = min(0, *shown), max(0, *shown)
    margin = 0.1 * (top - bottom or 1)
    axes.set(ylabel="cost per row", ylim=(bottom - margin if bottom else 0, top + margin))

    ticks = range(len(periods))[:: -math.ceil(len(periods) / _MOST_TICKS)]
    axes.set_xticks(ticks, [periods[tick].name for tick in ticks], rotation=40, ha="right", rotation_mode="anchor")
    axes.grid(axis="y", alpha=0.3)
    shared_legend(figure, axes)
    return figure


@apply_style()
def draw_drift_by_column(drifts: list[Drift]) -> Figure:
    """Draw each column's population stability index, in orange where the shift is beyond chance."""
    figure, [axes] = panels(1, 1, 8, 0.27 * len(drifts) + 0.4)
    heights = range(len(drifts))
    colours = [_ORANGE if drift.is_beyond_chance else GREY for drift in drifts]
    lengths = [min(drift.psi, _LONGEST_BAR) for drift in drifts]
    bars = axes.barh(heights, lengths, color=colours)
    remarks = [f"{drift.psi:.2f}, shifted" if drift.is_beyond_chance else f"{drift.psi:.2f}" for drift in drifts]
    axes.bar_label(bars, remarks, padding=3)
    axes.set_yticks(heights, [label(drift.column) for drift in drifts])
    axes.set(xlabel="population stability index", xlim=(0, 1.6 * max(0.25, *lengths)), ylim=(len(drifts) - 0.5, -0.5))
    axes.set_xticks([])
    return figure
