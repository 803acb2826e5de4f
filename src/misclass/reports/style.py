"""One look for all figures."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

BLUE, GREY = "#0072b2", "#8b95a3"
_COLOURS = [
    BLUE,
    "#d55e00",
    "#009e73",
    "#cc79a7",
    "#e69f00",
    "#56b4e9",
    "#333333",
    "#7b3294",
    "#8c6d31",
    "#a6c93a",
    GREY,
    "#b2182b",
]
_MARKERS = "osD^vPX"
_SETTINGS: Any = {
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlesize": 10,
    "legend.frameon": False,
    "text.parse_math": False,  # a class may be called $5 or $10
}


@contextmanager
def styled() -> Iterator[None]:
    """Draw under our settings, without touching those of the program that called us."""
    with matplotlib.rc_context(_SETTINGS), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        yield


def look(place: int) -> dict[str, Any]:
    """The colour and marker of a series."""
    return {"color": _COLOURS[place % len(_COLOURS)], "marker": _MARKERS[place % len(_MARKERS)]}


def panels(count: int, columns: int, width: float, height: float) -> tuple[Figure, list[Axes]]:
    """A figure with a grid of panels, each of the given size in inches."""
    columns = min(columns, count)
    rows = -(-count // columns)
    figure = Figure(figsize=(max(width * columns, 6), height * rows + 0.4), layout="constrained")
    return figure, [figure.add_subplot(rows, columns, place + 1) for place in range(count)]


def shared_legend(figure: Figure, axes: Axes) -> None:
    """One panel's legend, under the whole figure."""
    figure.legend(
        *axes.get_legend_handles_labels(), loc="outside lower center", ncols=int(figure.get_figwidth() / 1.35)
    )
