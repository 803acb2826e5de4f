"""The page of the network study."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from misclass.reports.page import Page
from misclass.reports.style import GREY, look, panels, shared_legend, styled
from misclass.runner.results import Store
from misclass.stats.significance import LEVEL
from misclass.studies.manifest import Manifest
from misclass.studies.networks import analysis
from misclass.studies.networks.claims import claims
from misclass.studies.report import add_ranking, close_page, open_page

_PARTS = {
    ("two-class", "c"): ("Two-class sets", "Table VIII", "Figure 1"),
    ("multi-class", "a"): ("Multi-class sets, costs of type a", "Table IX", "Figure 3"),
    ("multi-class", "b"): ("Multi-class sets, costs of type b", "Table X", "Figure 4"),
    ("multi-class", "c"): ("Multi-class sets, costs of type c", "Table XI", "Figure 5"),
    ("kdd99", "real"): ("KDD-99", "Table XII", ""),
}


def report(manifest: Manifest, store: Store, scores: pd.DataFrame) -> tuple[Page, pd.DataFrame]:
    """The page, and each method's mean cost ratio in each part of the study."""
    table, q = analysis.ratios(scores, manifest), analysis.diversity(manifest, store)
    page = open_page("Cost-sensitive neural networks (Zhou & Liu 2006)", manifest, claims(table, q, manifest))
    page.text(
        f"The tables give {analysis.baseline(scores)}'s total per test fold and each method's ratio to it, ± the "
        "deviation over repeats. ▼ is significantly lower and ▲ higher, at 5%, by the paper's paired t-test on the "
        "repeats' means; ▽ and △ say the same by the corrected resampled t-test on the folds."
    )
    summary = {}
    for (group, setting), titles in _PARTS.items():
        if len(own := table[(table.group == group) & (table.setting == setting)]):
            name = f"{group}_{setting}".replace("-", "_")
            _part(page, name, own, *titles)
            summary[name] = analysis.by_method(own[own.measure == "cost"], "ratio").mean()
    if manifest.results["curves"]:
        page.heading("Cost curves")
        page.tables["cost_curves"] = curves = analysis.cost_curves(manifest, store)
        caption = (
            "Figure 2. Each method is refitted at each point. Above the dashed triangle, one fixed answer is cheaper."
        )
        page.figure("cost_curves", _curves(curves), caption)
    _beside_the_paper(page, q, analysis.bp_errors(scores) if manifest.settings["folds"] == 10 else pd.DataFrame())
    close_page(page, manifest, scores)
    return page, pd.DataFrame(summary).rename_axis("method")


def _part(page: Page, name: str, table: pd.DataFrame, title: str, table_name: str, figure_name: str) -> None:
    page.heading(title)
    for measure, own in table.groupby("measure", sort=False):
        base = analysis.baseline(own)
        cells = analysis.by_method(own.assign(cell=[_cell(row, base) for _, row in own.iterrows()]), "cell")
        shown = cells.droplevel("setting")
        if len(shown) > 1:
            shown.loc["mean ratio"] = analysis.by_method(own, "ratio").mean().map("{:.2f}".format)
        page.table(f"{name}_{measure}", own, f"{table_name}: {measure.replace('_', ' ')}.", shown.reset_index())
    costs = table[table.measure == "cost"]
    if figure_name:
        shares = analysis.robustness(costs).droplevel("setting")
        page.tables[f"robustness_{name}"] = shares.reset_index()
        caption = f"{figure_name}. Robustness: each method's cost over the worst method's, stacked. Lower is better."
        page.figure(f"robustness_{name}", _stacks(shares), caption)
    add_ranking(page, name, analysis.by_method(costs, "mean"), "cost")


def _cell(row: pd.Series, base: str) -> str:
    value, deviation = (row["mean"], row.deviation) if row.method == base else (row.ratio, row.ratio_deviation)
    if np.isnan(value):
        return "\u2013"
    lower = row.effect < 0 if row.effect else row.ratio < 1
    marks = "▲▼"[int(lower)] * bool(row.effect) + "△▽"[int(lower)] * bool(row.p_corrected < LEVEL)
    return f"{value:.2f}" + ("" if np.isnan(deviation) else f" ± {deviation:.2f}") + f" {marks}".rstrip()


def _beside_the_paper(page: Page, q: pd.DataFrame, errors: pd.DataFrame) -> None:
    if len(q) or len(errors):
        page.heading("Beside the published values")
    if len(errors):
        mean = np.exp(np.log(errors.ratio).mean())
        page.table("bp_errors", errors, f"BP's errors per test fold. The geometric mean of the ratios is {mean:.2f}.")
    if len(q):
        caption = (
            "Table XIII. Mean pairwise Q of the three component networks being right. q is taken per test fold, "
            "leaving out the share of folds (undefined) where it is 0/0; q_pooled is taken over a whole repeat."
        )
        page.table("q_statistic", q, caption)


@styled()
def _stacks(shares: pd.DataFrame) -> Figure:
    figure, [axes] = panels(1, 1, 8.5, 0.32 * shares.shape[1] + 1.1)
    for place, (dataset, row) in enumerate(shares.fillna(0).iterrows()):
        start = shares.iloc[:place].sum()
        axes.barh(row.index, row, left=start, label=dataset, color=look(place)["color"], edgecolor="white")
    for place, total in enumerate(shares.sum()):
        axes.text(total, place, f" {total:.2f}", va="center")
    axes.set(xlabel="sum of r", xlim=(0, shares.sum().max() * 1.08))
    axes.invert_yaxis()
    shared_legend(figure, axes)
    return figure


@styled()
def _curves(curves: pd.DataFrame) -> Figure:
    figure, grid = panels(curves.dataset.nunique(), 3, 3.4, 2.6)
    for axes, (dataset, own) in zip(grid, curves.groupby("dataset", sort=False), strict=True):
        axes.plot([0, 0.5, 1], [0, 0.5, 0], "--", color=GREY, linewidth=1)
        for place, (method, line) in enumerate(own.groupby("method", sort=False)):
            axes.plot(line.pcf, line.normalised_cost, label=method, linewidth=1, markersize=2.5, **look(place))
        top = max(own.normalised_cost.max() * 1.15, 0.01)
        axes.set(title=dataset, xlabel="PCF(+)", ylabel="normalised expected cost", xlim=(0, 1), ylim=(0, top))
    shared_legend(figure, grid[0])
    return figure
