"""The page of the network study."""

from collections.abc import Iterator
from typing import NamedTuple

import pandas as pd
from scipy.stats import gmean

from misclass.papers.manifest import Results
from misclass.papers.outcome import Outcome
from misclass.papers.ranking import add_ranking
from misclass.papers.report import Report, Wording, close_page, open_report
from misclass.papers.zhou_liu import analysis, published
from misclass.papers.zhou_liu.claims import judge_claims
from misclass.papers.zhou_liu.figures import draw_cost_curves, draw_robustness
from misclass.papers.zhou_liu.questions import add_open_questions
from misclass.reports.page import Page
from misclass.reports.wording import MISSING, with_deviation
from misclass.stats.significance import LEVEL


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

    @property
    def short_title(self) -> str:
        """The heading of its column in the ranking."""
        return {"two-class": "two classes", "multi-class": f"many, {self.setting}"}.get(self.group, self.title)


_SECTIONS = [
    _Section("two-class", "c", "Two-class sets", "Table VIII", "Figure 1"),
    _Section("multi-class", "a", "Multi-class sets, costs of type a", "Table IX", "Figure 3"),
    _Section("multi-class", "b", "Multi-class sets, costs of type b", "Table X", "Figure 4"),
    _Section("multi-class", "c", "Multi-class sets, costs of type c", "Table XI", "Figure 5"),
    _Section("kdd99", "real", "KDD-99", "Table XII", None),
]

# From a column of the scores to its title.
_MEASURE_TITLES = {"cost": "cost", "high_cost_errors": "high-cost errors", "errors": "errors"}
_TERMS = {
    "BP": "the plain back-propagation network (bp), which ignores the costs.",
    "Sampling": "over-sampling, under-sampling and SMOTE, which resize the classes in proportion to their costs.",
    "Threshold-moving": "BP with its outputs multiplied by the classes' costs.",
    "Ensembles": "hard-ensemble and soft-ensemble, the votes of over-sampling, under-sampling and threshold-moving.",
    "Cost types": (
        "how the costs, from 1 to 10, are drawn afresh in each repeat. In type a only the mistakes into one class "
        "cost more than 1; in b a mistake's cost depends only on the true class; in c each mistake has its own. "
        "Two-class sets have type c, and KDD-99 has real costs."
    ),
    "Case": "a data set under one cost type.",
    "Cost ratio": (
        "a method's cost over BP's, so that below 1 is cheaper. It is taken in each repeat, and all its averages, "
        "over repeats and over cases, are means of ratios and not ratios of means. One large ratio can rule them."
    ),
    "Effective": "cheaper than BP in a case, by the paper's paired t-test on the repeats' means, at 5%.",
    "Harmful": "dearer than BP in a case, by the same test.",
    "High-cost error": "a mistake that costs more than the cheapest one.",
    "Imbalance": "the size of a set's largest class over that of its smallest.",
    "r": "a method's cost in a case over the dearest method's. The lower its sum of r, the more robust a method is.",
    "PCF(+)": (
        "the probability cost: the share that the positive class, by default the smaller one, has in the cost of "
        "getting every row wrong."
    ),
    "Cost curve": (
        "a method's normalised expected cost, which is its cost over that of getting every row wrong, against PCF(+). "
        "Inside the triangle, or effective range, it is cheaper than always giving the same answer."
    ),
    "Q": (
        "how alike two networks are in which rows they get right, from -1 to 1, and 0 if they are independent. It is "
        "averaged over the pairs of an ensemble's three networks, its components."
    ),
}


class _Analysis:
    """The numbers of the study, or of one of its variants."""

    def __init__(self, results: Results) -> None:
        self._manifest = results.manifest
        self.ratios = analysis.ratio_table(results.scores, results.manifest.datasets)
        self.diversity = analysis.diversity(results)
        self.curves = analysis.cost_curves(results.curve_scores)

    def sections(self) -> Iterator[tuple[_Section, pd.DataFrame]]:
        """Yield each section that was run, with its rows of `ratios`."""
        for section in _SECTIONS:
            ratios = self.ratios[(self.ratios.group == section.group) & (self.ratios.setting == section.setting)]
            if not ratios.empty:
                yield section, ratios

    def outcome(self) -> Outcome:
        """Judge the claims, and sum the study up by each method's mean cost ratio in each section."""
        claims = judge_claims(self.ratios, self.diversity, self.curves, self._manifest)
        mean_ratios = {
            section.name: analysis.by_method(_of_costs(ratios), "ratio").mean() for section, ratios in self.sections()
        }
        costs = analysis.by_method(_of_costs(self.ratios), "mean")
        return Outcome(self._manifest, claims, pd.DataFrame(mean_ratios).rename_axis("method"), costs)


def _of_costs(ratios: pd.DataFrame) -> pd.DataFrame:
    return ratios[ratios.measure == "cost"]


def _wording(baseline: str) -> Wording:
    return Wording(
        title="Cost-sensitive neural networks (Zhou & Liu 2006)",
        caption="Mean cost ratio",
        legend=(
            f"A figure is a method's cost over that of {baseline}, as a mean over a group's data sets and the repeats: "
            "below 1 is cheaper. The letters a, b and c are the paper's types of random costs."
        ),
        ranked_by="their mean rank in cost",
        column_titles={section.name: section.short_title for section in _SECTIONS},
    )


def network_report(results: Results) -> Report:
    """Make the page and its summary."""
    numbers = _Analysis(results)
    ratios = numbers.ratios
    readings = [_Analysis(reading).outcome() for reading in results.readings]

    report = open_report(_wording(analysis.baseline(ratios)), numbers.outcome(), readings)
    page = report.page
    add_open_questions(page, results)

    page.heading("Reading the tables")
    page.text(
        f"The tables give {analysis.baseline(ratios)}'s total per test fold, and for each other method the mean of its "
        "ratios to that, one for each repeat. After ± comes the standard deviation over the repeats. ▼ is "
        "significantly lower and ▲ higher, at 5%, by the paper's t-test. ▽ and △ say the same by the corrected t-test "
        "on the folds, which allows for the training rows that they share."
    )

    for section, section_ratios in numbers.sections():
        cost_ratios = _of_costs(section_ratios)
        page.heading(section.title)
        if section.setting == "real":
            _add_real_values(page, section, section_ratios)
        _add_ratio_tables(page, section, section_ratios)
        _add_robustness(page, section, cost_ratios)
        add_ranking(page, section.name, analysis.by_method(cost_ratios, "mean"), "cost")

    _add_cost_curves(page, numbers.curves)
    _add_published_values(page, results, numbers.diversity)
    close_page(page, results, _TERMS)
    return report


def _add_real_values(page: Page, section: _Section, section_ratios: pd.DataFrame) -> None:
    """Give every method's own totals, as the paper does where the costs are real and the same in each repeat."""
    texts = [
        _add_marks(row, with_deviation(row["mean"], row.deviation, ",.1f")) for _, row in section_ratios.iterrows()
    ]
    cells = section_ratios.assign(text=texts).pivot(index="method", columns="measure", values="text")
    shown = cells.loc[section_ratios.method.unique(), analysis.MEASURES].rename(columns=_MEASURE_TITLES)

    values = section_ratios[["dataset", "method", "measure", "mean", "deviation"]]
    caption = f"{section.paper_table}: each method's totals per test set, in real values."
    page.table(f"{section.name}_values", values, caption, shown=shown.reset_index())


def _add_ratio_tables(page: Page, section: _Section, section_ratios: pd.DataFrame) -> None:
    for measure, ratios in section_ratios.groupby("measure", sort=False):
        baseline = analysis.baseline(ratios)
        texts = [_cell_text(row, baseline) for _, row in ratios.iterrows()]
        shown = analysis.by_method(ratios.assign(text=texts), "text").droplevel("setting")
        if len(shown) > 1:
            means = analysis.by_method(ratios, "ratio").mean().map("{:.2f}".format, na_action="ignore")
            shown = pd.concat([shown, means.to_frame("mean of ratios").T]).rename_axis("dataset")

        source = f"{section.paper_table} as ratios" if section.setting == "real" else section.paper_table
        caption = f"{source}: {_MEASURE_TITLES[measure]}."
        page.table(f"{section.name}_{measure}", ratios, caption, shown=shown.reset_index(allow_duplicates=True))


def _cell_text(row: pd.Series, baseline: str) -> str:
    """Write a row of the ratio table as the paper does: the baseline's own figure, and the others' ratios to it."""
    if row.method == baseline:
        return with_deviation(row["mean"], row.deviation)
    if pd.isna(row.ratio):
        return MISSING
    return _add_marks(row, with_deviation(row.ratio, row.ratio_deviation))


def _add_marks(row: pd.Series, text: str) -> str:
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
    caption = "Robustness: r, a method's cost over the dearest method's, stacked over the data sets. Lower is better."
    page.figure(name, draw_robustness(robustness), f"{section.paper_figure}. {caption}", stacks=True)
    page.attach(name, robustness.reset_index(allow_duplicates=True))


def _add_cost_curves(page: Page, curves: pd.DataFrame) -> None:
    if curves.empty:
        return

    page.heading("Cost curves")
    caption = (
        "Figure 2. The further right, the more a missed positive matters. Each method is refitted at each point, and "
        "lower is better. Above the dashed triangle, always giving the same answer is cheaper."
    )
    page.figure("cost_curves", draw_cost_curves(curves), caption, stacks=True)
    page.attach("cost_curves", curves)


def _add_published_values(page: Page, results: Results, diversity: pd.DataFrame) -> None:
    bp_tables = {}
    if results.manifest.settings["folds"] == published.FOLDS:
        bp_tables["errors"] = analysis.bp_errors(results.scores)
        bp_tables["high_cost_errors"] = analysis.bp_high_cost_errors(results.scores)
    bp_tables = {measure: table for measure, table in bp_tables.items() if not table.empty}

    if bp_tables or not diversity.empty:
        page.heading("Beside the published values")

    for measure, table in bp_tables.items():
        caption = (
            f"BP's {_MEASURE_TITLES[measure]} per test fold, and their ratio to the published ones. "
            f"The geometric mean of the ratios is {gmean(table.ratio):.2f}."
        )
        shown = table.rename(columns={measure: "ours", "setting": "cost type"})
        page.table(f"bp_{measure}", table, caption, shown=shown)

    if not diversity.empty:
        caption = (
            "Table XIII: Q, ± its standard deviation over the repeats. It is taken on each test fold, leaving out the "
            "undefined folds, where it is 0/0. The pooled Q takes a repeat's folds as one. A dash is a figure that "
            "the paper, or our copy of it, lacks."
        )
        page.table("q_statistic", diversity, caption, shown=shown_diversity(diversity))


def shown_diversity(diversity: pd.DataFrame) -> pd.DataFrame:
    """Word the table of `analysis.diversity` for reading."""
    rows = [
        {
            "dataset": case.dataset,
            "cost type": case.setting,
            "Q": with_deviation(case.q, case.q_deviation, ".3f"),
            "published Q": case.published,
            "published deviation": case.published_deviation,
            "pooled Q": case.q_pooled,
            "undefined": f"{case.undefined:.0%}",
        }
        for case in diversity.itertuples()
    ]
    return pd.DataFrame(rows)
