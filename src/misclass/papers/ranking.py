"""The methods' mean ranks across data sets, as a section of a report."""

import math

import pandas as pd
from matplotlib.figure import Figure

from misclass.reports.page import Page, p_text
from misclass.reports.style import BLUE, INK, apply_style, label, panels
from misclass.stats.ranks import Ranking, friedman

# The diagram's measures: downwards in labels, and sideways in ranks.
_LABEL_INCHES = 0.42
_BAR_SPACING = 0.25
_GAP_BELOW_BARS = 0.5
_BAR_OVERHANG = 0.03
_LABEL_MARGIN = 0.2


def add_ranking(page: Page, name: str, losses: pd.DataFrame, measure: str) -> None:
    """Add Friedman's test and its critical-difference diagram, given at least two data sets and two methods.

    Parameters
    ----------
    page : Page
        The report.
    name : str
        The figure and the table are called `ranks_NAME`.
    losses : DataFrame
        A row for each data set and a column for each method; lower is better. A method with a gap is left out.
    measure : str
        What the methods are ranked by, for the caption.
    """
    losses = losses.dropna(axis=1)
    if min(losses.shape) < 2:
        return
    ranking = friedman(losses)

    caption = (
        f"Mean rank by {measure} over {ranking.datasets} data sets; rank 1 is best. Friedman's test of whether the "
        f"methods differ at all gives p {p_text(ranking.p_value)}. Bars join methods that differ by less than the "
        f"critical difference, {ranking.critical_difference:.2f} (Nemenyi, 5%), and so are not told apart."
    )
    page.figure(f"ranks_{name}", _critical_difference_diagram(ranking), caption, stacks=True)

    table = ranking.ranks.rename_axis("method").reset_index(name="mean_rank")
    table = table.assign(friedman_p=ranking.p_value, critical_difference=ranking.critical_difference)
    page.attach(f"ranks_{name}", table)


@apply_style()
def _critical_difference_diagram(ranking: Ranking) -> Figure:
    """Hang each method from its rank, the better half labelled on the left and the rest on the right."""
    ranks = ranking.ranks
    cliques = ranking.cliques()
    n_methods = len(ranks)
    n_left = math.ceil(n_methods / 2)
    first_label_depth = _BAR_SPACING * len(cliques) + _GAP_BELOW_BARS
    height = first_label_depth + n_left
    figure, [axes] = panels(1, columns=1, width=7, height=_LABEL_INCHES * height)

    for position, (method, rank) in enumerate(ranks.items()):
        on_left = position < n_left
        if on_left:
            depth = first_label_depth + position
            edge = 1 - _LABEL_MARGIN
        else:
            depth = first_label_depth + (n_methods - 1 - position)
            edge = n_methods + _LABEL_MARGIN
        axes.plot([rank, rank, edge], [0, depth, depth], color=INK, linewidth=0.8, clip_on=False)
        text = f" {label(method)} \n {rank:.2f} "
        axes.text(edge, depth, text, ha="right" if on_left else "left", va="center", fontsize=8.5)

    for number, (first, last) in enumerate(cliques, start=1):
        ends = [ranks.iloc[first] - _BAR_OVERHANG, ranks.iloc[last] + _BAR_OVERHANG]
        depth = _BAR_SPACING * number
        axes.plot(ends, [depth, depth], color=BLUE, linewidth=3, clip_on=False)

    axes.set(xlim=(1, n_methods), ylim=(height - 0.5, 0), xticks=range(1, n_methods + 1), yticks=[])
    axes.xaxis.tick_top()
    axes.spines[["left", "bottom"]].set_visible(False)
    axes.spines["top"].set_visible(True)
    return figure
