"""The page of the boosting study."""

import pandas as pd
from matplotlib.figure import Figure

from misclass.reports.page import Page
from misclass.reports.style import look, panels, shared_legend, styled
from misclass.runner.results import Store
from misclass.studies.boosting.analysis import MAPPED, OPTIMAL, TESTED, Group
from misclass.studies.boosting.claims import claims
from misclass.studies.manifest import Manifest
from misclass.studies.report import add_ranking, close_page, open_page

_PARTS = {
    "severe": ("Tables 3 and 4", "Figure 1", "Table 5"),
    "low": ("Tables 6 and 7", "Figure 2", "Table 8"),
}


def report(manifest: Manifest, _: Store, scores: pd.DataFrame) -> tuple[Page, pd.DataFrame]:
    """The page, and each method's mean F-measure and G-mean in each group."""
    overlaps = {name: facts["overlap"] for name, facts in manifest.datasets.items()}
    membership = scores.dataset.map(lambda name: manifest.datasets[name]["group"])
    groups = {name: Group(name, scores[membership == name], overlaps) for name in _PARTS if name in set(membership)}
    page = open_page("Cost-sensitive boosting (Yin et al. 2013)", manifest, claims(groups))
    summary: dict[str, pd.Series] = {}
    for name, group in groups.items():
        _part(page, group, *_PARTS[name])
        summary |= {f"{name}_{m}": group.scores.groupby("method", sort=False)[m].mean() for m in TESTED}
    close_page(page, manifest, scores)
    return page, pd.DataFrame(summary)


def _wide(values: pd.Series) -> pd.DataFrame:
    """A row for each method and a column for each C_N."""
    return values.unstack().loc[values.index.unique("method"), values.index.unique("setting")]


def _part(page: Page, group: Group, wins_name: str, figure_name: str, distances_name: str) -> None:
    page.heading(f"{group.name.capitalize()} imbalance")
    page.text(f"Data sets: {', '.join(group.scores.dataset.unique())}. Columns of the tables are values of C_N.")
    page.figure(f"scores_{group.name}", _lines(group), "Mean scores over the data sets.")
    for measure, title in TESTED.items() if len(group.methods) > 1 else ():
        wins = group.wins(measure)
        paper, corrected = (_wide(wins[test]).pipe(lambda t: t.assign(total=t.sum(axis=1))) for test in wins)
        caption = f"{wins_name}: {title}. Wins minus losses at 5% by the paper's t-test (and the corrected one)."
        shown = paper.astype(str) + " (" + corrected.astype(str) + ")"
        page.table(f"wins_{group.name}_{measure}", wins.reset_index(), caption, shown.reset_index())
        by_set = group.means(measure).groupby("method", sort=False).mean().T
        add_ranking(page, f"{group.name}_{measure}", -by_set, f"{title} (averaged over C_N)")
    maps = {measure: group.distances(measure) for measure in MAPPED}
    caption = f"{figure_name}. The models in the MDS plane. Lines join rising C_N, whose ends are labelled."
    page.figure(f"mds_{group.name}", _maps(maps, group.methods), caption)
    distances = pd.concat(maps, names=["measure"])
    shown = pd.concat({MAPPED[m]: _wide(own.distance.iloc[:-1]) for m, own in maps.items()}, names=["measure"])
    caption = f"{distances_name}. Distances to the optimal point in the MDS plane."
    page.table(f"distances_{group.name}", distances.reset_index(), caption, shown.reset_index())
    if "stop" in group.scores:
        stops = group.stops()
        shown = _wide(stops.stopped).map("{:.0%}".format) + _wide(stops.first_round).map(" ({:.0%})".format)
        caption = "Ensembles that stopped at r ≤ 0, and in brackets those that did so at once and are a single tree."
        page.table(f"stops_{group.name}", stops.reset_index(), caption, shown.reset_index())


@styled()
def _lines(group: Group) -> Figure:
    figure, grid = panels(len(MAPPED), 4, 2.6, 2.6)
    for axes, (measure, title) in zip(grid, MAPPED.items(), strict=True):
        for place, (method, row) in enumerate(_wide(group.means(measure).mean(axis=1)).iterrows()):
            axes.plot(row.rename(float).sort_index(), label=method, linewidth=1, markersize=3, **look(place))
        axes.set(title=title, xlabel="C_N")
    shared_legend(figure, grid[0])
    return figure


@styled()
def _maps(maps: dict[str, pd.DataFrame], methods: list[str]) -> Figure:
    figure, grid = panels(len(maps), 2, 4.8, 3.2)
    for axes, (measure, points) in zip(grid, maps.items(), strict=True):
        for method, own in points.iloc[:-1].groupby("method", sort=False):
            place = methods.index(method)
            line, style = own.droplevel("method").rename(float).sort_index(), look(place)
            axes.plot(line.x, line.y, label=method, linewidth=0.7, markersize=4, **style)
            for cost in line.index[[0, -1]]:
                shift = {"xytext": (5, 8 - 9 * (place % 3)), "textcoords": "offset points"}
                axes.annotate(f"{cost:g}", (line.x[cost], line.y[cost]), color=style["color"], fontsize=8, **shift)  # type: ignore[arg-type]
        axes.plot(points.x.iloc[-1], points.y.iloc[-1], "*", color="black", markersize=12, label=OPTIMAL)
        axes.set_title(MAPPED[measure])
        axes.margins(0.1)
    shared_legend(figure, grid[0])
    return figure
