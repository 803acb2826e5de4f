"""The page of the network study."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.stats import gmean

from misclass.reports.page import MISSING, Page
from misclass.stats.significance import LEVEL
from misclass.studies.manifest import Results
from misclass.studies.networks import analysis, published
from misclass.studies.networks.claims import judge_claims
from misclass.studies.networks.figures import draw_cost_curves, draw_robustness
from misclass.studies.ranking import add_ranking
from misclass.studies.report import Report, Summary, close_page, open_page


class _Section(NamedTuple):
    """A group of data sets under one type of costs, and where the paper reports it."""

    group: str
    setting: str
    title: str
    paper_table: str
    paper_figure: str | None

    @property
    def name(self) -> str:
        """The name in files and metrics."""
        return f"{self.group}_{self.setting}".replace("-", "_")


_SECTIONS = [
    _Section("two-class", "c", "Two-class sets", "Table VIII", "Figure 1"),
    _Section("multi-class", "a", "Multi-class sets, costs of type a", "Table IX", "Figure 3"),
    _Section("multi-class", "b", "Multi-class sets, costs of type b", "Table X", "Figure 4"),
    _Section("multi-class", "c", "Multi-class sets, costs of type c", "Table XI", "Figure 5"),
    _Section("kdd99", "real", "KDD-99", "Table XII", None),
]


def network_report(results: Results) -> Report:
    """Make the page, and sum it up by each method's mean cost ratio in each section."""
    ratios = analysis.ratio_table(results.scores, results.manifest.datasets)
    diversity = analysis.diversity(results)
    claims = judge_claims(ratios, diversity, results.manifest)

    page = open_page("Cost-sensitive neural networks (Zhou & Liu 2006)", results.manifest, claims)
    page.text(
        f"The tables give {analysis.baseline(ratios)}'s total per test fold and each method's ratio to it, ± the "
        "deviation over repeats. ▼ is significantly lower and ▲ higher, at 5%, by the paper's paired t-test on the "
        "repeats' means; ▽ and △ say the same by the corrected resampled t-test on the folds."
    )

    mean_cost_ratios = {}
    for section in _SECTIONS:
        section_ratios = ratios[(ratios.group == section.group) & (ratios.setting == section.setting)]
        if section_ratios.empty:
            continue
        cost_ratios = section_ratios[section_ratios.measure == "cost"]
        page.heading(section.title)
        _add_ratio_tables(page, section, section_ratios)
        _add_robustness(page, section, cost_ratios)
        add_ranking(page, section.name, analysis.by_method(cost_ratios, "mean"), "cost")
        mean_cost_ratios[section.name] = analysis.by_method(cost_ratios, "ratio").mean()

    _add_cost_curves(page, results.curve_scores)
    _add_published_values(page, results, diversity)
    close_page(page, results)
    return Report(page, Summary("Mean cost ratio", pd.DataFrame(mean_cost_ratios).rename_axis("method")))


def _add_ratio_tables(page: Page, section: _Section, section_ratios: pd.DataFrame) -> None:
    for measure, ratios in section_ratios.groupby("measure", sort=False):
        baseline = analysis.baseline(ratios)
        texts = [_cell_text(row, baseline) for _, row in ratios.iterrows()]
        shown = analysis.by_method(ratios.assign(text=texts), "text").droplevel("setting")
        if len(shown) > 1:
            shown.loc["mean ratio"] = analysis.by_method(ratios, "ratio").mean().map("{:.2f}".format)

        caption = f"{section.paper_table}: {measure.replace('_', ' ')}."
        page.table(f"{section.name}_{measure}", ratios, caption, shown=shown.reset_index())


def _cell_text(row: pd.Series, baseline: str) -> str:
    """Write a row of the ratio table as the paper does: the baseline's own figure, and the others' ratios to it."""
    if row.method == baseline:
        value, deviation = row[["mean", "deviation"]]
    else:
        value, deviation = row[["ratio", "ratio_deviation"]]
    if np.isnan(value):
        return MISSING

    text = f"{value:.2f}"
    if not np.isnan(deviation):
        text += f" ± {deviation:.2f}"
    return f"{text} {_significance_marks(row)}".rstrip()


def _significance_marks(row: pd.Series) -> str:
    marks = ""
    is_lower = row.ratio < 1
    if row.effect != 0:
        is_lower = row.effect < 0
        marks += "▼" if is_lower else "▲"
    if row.p_corrected < LEVEL:
        marks += "▽" if is_lower else "△"
    return marks


def _add_robustness(page: Page, section: _Section, cost_ratios: pd.DataFrame) -> None:
    if section.paper_figure is None:
        return
    robustness = analysis.robustness(cost_ratios).droplevel("setting")

    name = f"robustness_{section.name}"
    caption = "Robustness: each method's cost over the worst method's, stacked. Lower is better."
    page.figure(name, draw_robustness(robustness), f"{section.paper_figure}. {caption}")
    page.attach(name, robustness.reset_index())


def _add_cost_curves(page: Page, curve_scores: pd.DataFrame) -> None:
    if curve_scores.empty:
        return
    curves = analysis.cost_curves(curve_scores)

    page.heading("Cost curves")
    caption = "Figure 2. Each method is refitted at each point. Above the dashed triangle, one fixed answer is cheaper."
    page.figure("cost_curves", draw_cost_curves(curves), caption)
    page.attach("cost_curves", curves)


def _add_published_values(page: Page, results: Results, diversity: pd.DataFrame) -> None:
    errors = analysis.bp_errors(results.scores)
    has_errors = results.manifest.settings["folds"] == published.FOLDS and not errors.empty
    has_diversity = not diversity.empty

    if has_errors or has_diversity:
        page.heading("Beside the published values")
    if has_errors:
        caption = f"BP's errors per test fold. The geometric mean of the ratios is {gmean(errors.ratio):.2f}."
        page.table("bp_errors", errors, caption)
    if has_diversity:
        caption = (
            "Table XIII. Mean pairwise Q of the three component networks being right. q is taken per test fold, "
            "leaving out the share of folds (undefined) where it is 0/0; q_pooled is taken over a whole repeat."
        )
        page.table("q_statistic", diversity, caption)
