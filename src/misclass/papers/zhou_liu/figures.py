"""The figures of the network study."""

import pandas as pd
from matplotlib.figure import Figure

from misclass.reports.style import GREY, apply_style, label, panels, series_style, shared_legend

_BAR_INCHES = 0.32
# With more data sets than colours, these tell apart the sets that share a colour.
_HATCHES = ["", "///", "..."]
_SETS_PER_HATCH = 12


@apply_style()
def draw_robustness(robustness: pd.DataFrame) -> Figure:
    """Draw a bar for each method (column), stacked from its r on each data set (row)."""
    n_methods = len(robustness.columns)
    figure, [axes] = panels(1, columns=1, width=8.5, height=_BAR_INCHES * n_methods + 1.1)

    positions = range(n_methods)
    for number, (dataset, lengths) in enumerate(robustness.fillna(0).iterrows()):
        starts = robustness.iloc[:number].sum()
        hatch = _HATCHES[number // _SETS_PER_HATCH % len(_HATCHES)]
        fill = {"color": series_style(number)["color"], "edgecolor": "white", "hatch": hatch}
        axes.barh(positions, lengths, left=starts, label=label(dataset), **fill)

    totals = robustness.sum()
    for position, total in enumerate(totals):
        axes.text(total, position, f" {total:.2f}", va="center")

    axes.set(xlabel="sum of r", xlim=(0, totals.max() * 1.08))
    axes.set_yticks(positions, labels=[label(method) for method in robustness.columns])
    axes.invert_yaxis()
    shared_legend(figure, axes)
    return figure


@apply_style()
def draw_cost_curves(curves: pd.DataFrame) -> Figure:
    """Draw a panel for each data set of `analysis.cost_curves`, with a line for each method."""
    figure, grid = panels(curves.dataset.nunique(), columns=3, width=3.4, height=2.6)

    for axes, (dataset, points) in zip(grid, curves.groupby("dataset", sort=False), strict=True):
        # What the cheaper of the two fixed answers costs.
        axes.plot([0, 0.5, 1], [0, 0.5, 0], "--", color=GREY, linewidth=1)
        for number, (method, line) in enumerate(points.groupby("method", sort=False)):
            axes.plot(
                line.pcf, line.normalised_cost, label=label(method), linewidth=1, markersize=2.5, **series_style(number)
            )

        top = max(points.normalised_cost.max() * 1.15, 0.01)
        axes.set(title=label(dataset), xlabel="PCF(+)", ylabel="normalised expected cost")
        axes.set(xlim=(0, 1), ylim=(0, top))

    shared_legend(figure, grid[0])
    return figure
