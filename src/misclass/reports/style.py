"""One look for all figures."""

import math
import textwrap
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, cast

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.gridspec import GridSpec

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
_LEGEND_LINE_HEIGHT = 0.2
_LEGEND_MARK_WIDTH = 0.6
_LETTER_WIDTH = 0.065
_PHONE_WIDTH = 3.7

_LETTERS_PER_LABEL_LINE = 22


@contextmanager
def apply_style() -> Iterator[None]:
    """Draw under our settings, without touching those of the program that called us. It is a decorator too."""
    with matplotlib.rc_context(), warnings.catch_warnings():
        matplotlib.rc("font", size=9)
        matplotlib.rc("axes", titlesize=10)
        matplotlib.rc("axes.spines", top=False, right=False)
        matplotlib.rc("legend", frameon=False)
        # A class may be called $5 or $10, or be named in a script that the font lacks.
        matplotlib.rc("text", parse_math=False)
        # In an SVG, text stays text, and the ids are the same every time.
        matplotlib.rc("svg", fonttype="none", hashsalt="misclass")
        warnings.filterwarnings("ignore", "Glyph .* missing")
        yield


def series_style(series_number: int) -> dict[str, Any]:
    """Give the `color` and `marker` of a series, as keywords for `Axes.plot`."""
    return {
        "color": _COLOURS[series_number % len(_COLOURS)],
        "marker": _MARKERS[series_number % len(_MARKERS)],
    }


def label(name: str) -> str:
    """Fit a user's name for a legend, a title or an axis."""
    lines = textwrap.fill(name, _LETTERS_PER_LABEL_LINE)
    # A legend leaves out the labels that start with an underscore.
    return f" {lines}" if lines.startswith("_") else lines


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


def shared_legend(figure: Figure, axes: Axes, above: bool = False) -> None:
    """Put one panel's legend under the whole figure, or `above` it."""
    handles, labels = axes.get_legend_handles_labels()
    longest_line = max(len(line) for line in "\n".join(labels).splitlines())
    entry_width = _LEGEND_MARK_WIDTH + _LETTER_WIDTH * longest_line
    n_columns = max(1, int(figure.get_figwidth() / entry_width))

    figure.legend(
        handles,
        labels,
        loc="outside upper center" if above else "outside lower center",
        ncols=n_columns,
        columnspacing=1,
    )


@apply_style()
def stack_panels(figure: Figure) -> None:
    """Lay a figure from `panels` out again for a phone: the shared legend, and then one panel under the other."""
    grid = figure.axes
    n_rows, _ = cast(GridSpec, grid[0].get_gridspec()).get_geometry()
    panel_height = figure.get_figheight() / n_rows
    figure.set_size_inches(_PHONE_WIDTH, panel_height * len(grid))

    column = figure.add_gridspec(len(grid), 1)
    for row, axes in enumerate(grid):
        axes.set_subplotspec(column[row])

    if figure.legends:
        [wide_legend] = figure.legends
        wide_legend.remove()
        shared_legend(figure, grid[0], above=True)
        figure.set_figheight(figure.get_figheight() + _LEGEND_LINE_HEIGHT * len(wide_legend.get_texts()) / 2)
