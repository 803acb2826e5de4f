"""The part of a report that sets a paper's claims against the readings of it."""

import textwrap

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from misclass.errors import counted
from misclass.papers.readings import Readings, ordered_values
from misclass.papers.variants import variant_name
from misclass.reports.page import Page, Tone
from misclass.reports.style import BLUE, INK, apply_style

STANDING_TONES: dict[str, Tone] = {"always": "good", "depends": "mixed", "never": "bad", "not tested": "neutral"}

# The verdicts differ in shape as well as in colour.
_MARKS = {
    "holds": {"marker": "s", "color": "#00694c", "s": 62},
    "partly": {"marker": "^", "color": "#e69f00", "s": 34},
    "fails": {"marker": "x", "color": "#c0392b", "s": 18, "linewidths": 1},
}
_LETTERS_PER_LINE = 62
_MOST_LETTERS_OF_A_VALUE = 50
# In inches.
_LABELS_WIDTH = 4.0
_LEAST_GRID_WIDTH = 2.2
_COLUMN_WIDTH = 0.135
_CLAIM_HEIGHT = 0.29
_VALUE_HEIGHT = 0.17
_MARGINS_HEIGHT = 0.6


def closest_reading(readings: Readings) -> str:
    """Say which reading comes closest to the paper as a whole."""
    if readings.closest is None:
        return "No claim could be tested under any of them."
    closest = readings.outcomes[readings.closest]
    n_holding = [outcome.tally["holds"] for outcome in readings.outcomes]
    n_tested = len(closest.claims) - closest.tally["not tested"]
    return (
        f"The closest to the paper is {variant_name(closest.manifest.varied)}: {max(n_holding)} of "
        f"{counted(n_tested, 'tested claim')} hold, against {min(n_holding)} under the farthest."
    )


def add_readings(page: Page, readings: Readings) -> None:
    """Add the figure of claims against readings, and say of each claim when it holds."""
    page.heading("Claims against readings")
    page.attach("variants", readings.findings)
    page.attach("variant_summaries", _summaries(readings))
    if readings.closest is None:
        page.text("No reading has what any claim needs. The next section says what each lacks.")
        return

    caption = (
        "A column is a reading, and the dots under it are its settings. The frame marks the one closest to the paper: "
        "the most claims hold under it, and a tie goes to the larger share of checks. A gap is a claim not tested."
    )
    page.figure("variants", _draw_verdicts(readings), caption)

    standings = readings.standings
    tested = standings[standings.standing != "not tested"]
    caption = (
        "Whether each claim holds in full under every reading, under none, or depending on a choice, and how many "
        "readings give each verdict. The choice named is the one that goes best with the verdicts, which is no proof "
        "of a cause."
    )
    page.table("standings", standings, caption, shown=tested.rename(columns={"when": "it holds"}), tones=STANDING_TONES)


def _summaries(readings: Readings) -> pd.DataFrame:
    tables = [outcome.table.reset_index().assign(**outcome.manifest.varied) for outcome in readings.outcomes]
    summaries = pd.concat(tables, ignore_index=True)
    return summaries[list(dict.fromkeys([*readings.settings, *summaries]))]


@apply_style()
def _draw_verdicts(readings: Readings) -> Figure:
    """Draw a mark for each claim and reading, above a dot for each reading's value of each setting."""
    values = {setting: ordered_values(column) for setting, column in readings.settings.items()}
    places = readings.settings.apply(lambda column: column.map(values[column.name].index))
    order = list(places.sort_values(list(values)).index)
    verdicts = readings.verdicts.loc[(readings.verdicts != "not tested").any(axis=1), order]

    heights = [_CLAIM_HEIGHT * len(verdicts), _VALUE_HEIGHT * sum(map(len, values.values()))]
    width = _LABELS_WIDTH + max(_COLUMN_WIDTH * len(order), _LEAST_GRID_WIDTH)
    figure = Figure(figsize=(width, sum(heights) + _MARGINS_HEIGHT), layout="constrained")
    upper, lower = figure.subplots(2, height_ratios=heights)

    for verdict, mark in _MARKS.items():
        rows, columns = (verdicts == verdict).to_numpy().nonzero()
        upper.scatter(columns, rows, label=verdict, **mark)
    _label_rows(upper, [textwrap.fill(claim, _LETTERS_PER_LINE) for claim in verdicts.index], len(order))
    figure.legend(loc="outside upper right", ncols=len(_MARKS))

    labels: list[str] = []
    for setting, column in readings.settings.loc[order].items():
        lower.scatter(range(len(order)), len(labels) + places.loc[column.index, setting], s=12, color=INK)
        lower.axhline(len(labels) - 0.5, color=INK, linewidth=0.5)
        labels += [f"{setting} = {_shortened(value)}" for value in values[setting]]
    _label_rows(lower, labels, len(order))

    for axes, n_rows in ((upper, len(verdicts)), (lower, len(labels))):
        corner = (order.index(readings.closest) - 0.5, -0.5)
        axes.add_patch(Rectangle(corner, 1, n_rows, fill=False, edgecolor=BLUE, linewidth=1.2, clip_on=False))
    return figure


def _shortened(value: str) -> str:
    return value if len(value) <= _MOST_LETTERS_OF_A_VALUE else f"{value[:_MOST_LETTERS_OF_A_VALUE]}…"


def _label_rows(axes: Axes, labels: list[str], n_columns: int) -> None:
    axes.set_yticks(range(len(labels)), labels, fontsize=8)
    axes.set(xticks=[], xlim=(-0.5, n_columns - 0.5), ylim=(len(labels) - 0.5, -0.5), axisbelow=True)
    axes.grid(axis="y", color="#e4e8ed")
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
