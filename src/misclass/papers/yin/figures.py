"""The figures of the boosting study."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from misclass.papers.yin.analysis import MAPPED_MEASURES, OPTIMAL, ImbalanceGroup, by_negative_cost
from misclass.reports.style import apply_style, label, panels, series_style, shared_legend

# The area of a mark, in square points, where C_N is 0 and where it is 1. Labels would cover each other.
_MARK_AREAS = (9, 75)
# More would run into each other in a narrow window.
_MAP_TICKS = 5


@apply_style()
def draw_scores(group: ImbalanceGroup) -> Figure:
    """Draw a panel for each measure, with each method's mean score against C_N."""
    figure, grid = panels(len(MAPPED_MEASURES), columns=4, width=2.6, height=2.6)

    for axes, (measure, title) in zip(grid, MAPPED_MEASURES.items(), strict=True):
        means = by_negative_cost(group.overall_means(measure))
        for number, (method, scores) in enumerate(means.iterrows()):
            line = scores.rename(float).sort_index()
            axes.plot(line, label=label(method), linewidth=1, markersize=3, **series_style(number))
        axes.set(xlabel="C_N", ylabel=f"mean {title}")

    shared_legend(figure, grid[0])
    return figure


@apply_style()
def draw_maps(maps: dict[str, pd.DataFrame], methods: list[str]) -> Figure:
    """Draw the MDS planes.

    Parameters
    ----------
    maps : dict
        From each measure to its `ImbalanceGroup.distances`.
    methods : list of str
        All the methods of the run, so that each has the same look as in `draw_scores`.
    """
    figure, grid = panels(len(maps), columns=2, width=4.8, height=3.2)

    for axes, (measure, points) in zip(grid, maps.items(), strict=True):
        for method, models in points.drop(OPTIMAL).groupby("method", sort=False):
            _draw_path(axes, method, models.droplevel("method"), methods.index(method))

        optimal = points.iloc[-1]
        axes.plot(optimal.x, optimal.y, "*", color="black", markersize=12, label="optimal")
        axes.set(title=MAPPED_MEASURES[measure], xlabel="first MDS axis", ylabel="second MDS axis")
        # Distances can be compared by eye only if a unit is as long on one axis as on the other.
        axes.set_aspect("equal", adjustable="datalim")
        axes.margins(0.1)
        axes.locator_params(nbins=_MAP_TICKS)

    shared_legend(figure, grid[0])
    return figure


def _draw_path(axes: Axes, method: str, models: pd.DataFrame, series_number: int) -> None:
    """Join a method's models by rising C_N, with marks that grow with it."""
    path = models.rename(float).sort_index()
    style = series_style(series_number)
    axes.plot(path.x, path.y, linewidth=0.7, color=style["color"])
    areas = np.interp(path.index, (0, 1), _MARK_AREAS)
    axes.scatter(path.x, path.y, areas, label=label(method), edgecolors="white", linewidths=0.4, zorder=2, **style)
