"""The figures of a comparison's report."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from misclass.reports.style import BLUE, GREY, apply_style, label, panels, series_style, shared_legend
from misclass.workflows.compare.sensitivity import FACTORS


@apply_style()
def intervals(leaderboard: pd.DataFrame, leaders: list[str]) -> Figure:
    """Draw each method's cost with its interval, and the leaders in blue."""
    figure, [axes] = panels(1, 1, 8, 0.27 * len(leaderboard) + 0.4)
    for height, row in enumerate(leaderboard.itertuples()):
        colour = BLUE if row.method in leaders else GREY
        whiskers = [[row.cost - row.ci_low], [row.ci_high - row.cost]]
        axes.errorbar(row.cost, height, xerr=whiskers, fmt="o", color=colour, capsize=3)
    axes.set_yticks(range(len(leaderboard)), leaderboard.method)
    axes.set(xlabel="cost per row", ylim=(len(leaderboard) - 0.5, -0.5))
    axes.grid(axis="x", alpha=0.3)
    return figure


@apply_style()
def worths(importance: pd.DataFrame) -> Figure:
    """Draw each column's worth with its interval, in blue where that is above 0."""
    figure, [axes] = panels(1, 1, 8, 0.27 * len(importance) + 0.6)
    heights = range(len(importance))
    colours = np.where(importance.worth > importance.margin, BLUE, GREY).tolist()
    whiskers = [np.minimum(importance.margin, importance.worth), importance.margin]
    axes.barh(heights, importance.worth, xerr=whiskers, color=colours, error_kw={"linewidth": 1})
    axes.set_yticks(heights, importance.column)
    axes.set(xlabel="money lost per row without it", ylim=(len(importance) - 0.5, -0.5))
    axes.grid(axis="x", alpha=0.3)
    return figure


@apply_style()
def cost_curve(sweep: pd.DataFrame, costly_class: str) -> Figure:
    """Draw each entry's cost as the stated costs change, the first one in bold."""
    figure, [axes] = panels(1, 1, 8, 3.2)
    for rank, name in enumerate(sweep.columns):
        axes.plot(sweep[name], label=name, linewidth=2.5 if rank == 0 else 1, markersize=3, **series_style(rank))

    ticks = FACTORS[::2]
    axes.set_xscale("log")
    axes.set_xticks(ticks, [f"{factor:g}×" if factor >= 1 else f"1/{1 / factor:g}" for factor in ticks])
    axes.minorticks_off()
    axes.set(xlabel=f"cost of mistakes on {costly_class!r},\nagainst the stated one", ylabel="cost per row")

    # A method that keeps its answers soon leaves the picture.
    bottom = min(sweep.min(axis=None), 0)
    top = max(sweep["constant"].max(), sweep.loc[1.0].max())
    axes.set_ylim(bottom, top + 0.3 * (top - bottom or 1))
    figure.legend(loc="outside right center")
    return figure


@apply_style()
def gain_curve(
    curve: pd.DataFrame, winners_point: tuple[float, float], best_action: str, its_gain: float, currency: str | None
) -> Figure:
    """Draw the gain against the share of the rows that is acted on, beside giving the best action at random."""
    figure, [axes] = panels(1, 1, 8, 3.2)
    axes.axhline(0, color=GREY, linewidth=0.5)
    axes.fill_between(curve.share, curve.low, curve.high, color=BLUE, alpha=0.15, linewidth=0)
    axes.plot(curve.share, curve.gain, color=BLUE, linewidth=2, label="most promising first")
    axes.plot([0, 1], [0, its_gain], "--", color=GREY, label=label(f"{best_action} at random"))
    axes.plot(*winners_point, "o", color=series_style(1)["color"], label="the winner", clip_on=False, zorder=3)
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    unit = f" ({currency})" if currency else ""
    axes.set(xlabel="share of the rows that is acted on", ylabel=f"gain per row{unit}", xlim=(0, 1))
    axes.grid(alpha=0.3)
    shared_legend(figure, axes)
    return figure


@apply_style()
def calibration(curve: pd.DataFrame) -> Figure:
    """Draw observed shares against stated probabilities."""
    figure, [axes] = panels(1, 1, 6, 3.2)
    largest = curve[["stated", "observed"]].max(axis=None)
    top = min(1.0, 1.1 * largest) or 1.0
    axes.plot([0, top], [0, top], "--", color=GREY)
    margin = 1.96 * np.sqrt(curve.observed * (1 - curve.observed) / curve.rows)
    axes.errorbar(curve.stated, curve.observed, margin, fmt="o-", color=BLUE, linewidth=1, capsize=2)
    axes.set(xlabel="stated probability", ylabel="observed share")
    return figure
