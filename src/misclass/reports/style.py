"""One look for all figures."""

import math
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

BLUE = "#0072b2"
GREY = "#8b95a3"
INK = "#333333"
# The first six are from Okabe & Ito's palette, which colour-blind readers can tell apart.
_COLOURS = [
    BLUE, "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9",
    INK, "#7b3294", "#8c6d31", "#a6c93a", GREY, "#b2182b",
]  # fmt: skip
_MARKERS = "osD^vPX"

# In inches.
_LEAST_FIGURE_WIDTH = 6
_LEGEND_HEIGHT = 0.4
_LEGEND_ENTRY_WIDTH = 1.35


@contextmanager
def styled() -> Iterator[None]:
    """Draw under our settings, without touching those of the program that called us. It is a decorator too."""
    with matplotlib.rc_context(), warnings.catch_warnings():
        matplotlib.rc("font", size=9)
        matplotlib.rc("axes", titlesize=10)
        matplotlib.rc("axes.spines", top=False, right=False)
        matplotlib.rc("legend", frameon=False)
        # A class may be called $5 or $10, or be named in a script that the font lacks.
        matplotlib.rc("text", parse_math=False)
        warnings.filterwarnings("ignore", "Glyph .* missing")
        yield


def look(series_number: int) -> dict[str, Any]:
    """Give the `color` and `marker` of a series, as keywords for `Axes.plot`."""
    return {
        "color": _COLOURS[series_number % len(_COLOURS)],
        "marker": _MARKERS[series_number % len(_MARKERS)],
    }


def panels(count: int, columns: int, width: float, height: float) -> tuple[Figure, list[Axes]]:
    """Make a figure with a grid of panels, and room for a legend under them.

    Parameters
    ----------
    count : int
        The number of panels.
    columns : int
        The most panels in a row.
    width, height : float
        The size of each panel, in inches.

    Returns
    -------
    figure : Figure
        It is unknown to pyplot, so it needs no display and no closing.
    grid : list of Axes
        The panels, row by row.
    """
    columns = min(columns, count)
    rows = math.ceil(count / columns)
    size = (max(width * columns, _LEAST_FIGURE_WIDTH), height * rows + _LEGEND_HEIGHT)
    figure = Figure(figsize=size, layout="constrained")
    return figure, [figure.add_subplot(rows, columns, number) for number in range(1, count + 1)]


def shared_legend(figure: Figure, axes: Axes) -> None:
    """Put one panel's legend under the whole figure."""
    handles, labels = axes.get_legend_handles_labels()
    entries_per_line = int(figure.get_figwidth() / _LEGEND_ENTRY_WIDTH)
    figure.legend(handles, labels, loc="outside lower center", ncols=entries_per_line)
