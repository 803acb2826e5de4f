"""What the reports of both studies share."""

from collections.abc import Iterable
from dataclasses import dataclass

import pandas as pd
from matplotlib.figure import Figure

from misclass.reports.page import Page, p_text
from misclass.reports.style import BLUE, panels, styled
from misclass.stats.ranks import Ranking, friedman
from misclass.studies.manifest import Manifest


@dataclass
class Claim:
    """A paper's claim, the checks that it implies, and the figures behind them. No checks: not tested."""

    text: str
    checks: Iterable[bool] = ()
    evidence: str = "This run lacks the data sets or the methods."

    @property
    def verdict(self) -> str:
        """`holds` if all checks pass, `fails` if none does, else `partly`."""
        passed = [bool(check) for check in self.checks]
        return "not tested" if not passed else "holds" if all(passed) else "partly" if any(passed) else "fails"


def listed(values: pd.Series, form: str = ".2f") -> str:
    """Named figures in a line."""
    return ", ".join(f"{name} {value:{form}}" for name, value in values.items())


def open_page(title: str, manifest: Manifest, claims: list[Claim]) -> Page:
    """A page that says what was run and what is missing, and then judges the claims."""
    page, settings = Page(title), manifest.settings
    page.text(
        f"Profile {settings['profile']}: {len(manifest.datasets)} data sets, {settings['repeats']} times "
        f"{settings['folds']}-fold cross-validation, seed {settings['seed']}.",
        "lead",
    )
    if settings["profile"] != "paper" or settings["datasets"]:
        page.text("This is a part of the paper's study, so its verdicts are only a first look.", "warning")
    for name, reason in manifest.absent.items():
        page.text(f"{name} is absent, and nothing stands in for it. {reason}", "warning")
    page.heading("The paper's claims")
    table = pd.DataFrame([{"claim": c.text, "verdict": c.verdict, "evidence": c.evidence} for c in claims])
    page.table("claims", table, "A claim holds if all its checks pass, fails if none does, and else holds partly.")
    return page


def close_page(page: Page, manifest: Manifest, scores: pd.DataFrame) -> None:
    """The two-class rates, the data sets and the settings."""
    if "auc" in scores:
        page.heading("Two-class rates")
        names = ["tpr", "tnr", "f_measure", "g_mean", "auc", "iba"]
        rates = scores.dropna(subset="auc").groupby(["dataset", "method", "setting"], sort=False)[names].mean()
        shown = rates.groupby("method", sort=False).mean().reset_index()
        caption = "Means over the two-class sets and cost settings. iba is the index of balanced accuracy."
        page.table("two_class_rates", rates.reset_index(), caption, shown)
    page.heading("Data and settings")
    facts = pd.DataFrame.from_dict(manifest.datasets, orient="index").drop(columns="overlap").rename_axis("dataset")
    page.table("datasets", facts.reset_index(), "Imbalance is the largest class over the smallest.")
    page.text("; ".join(f"{name}: {value}" for name, value in manifest.settings.items() if value is not None) + ".")


def add_ranking(page: Page, name: str, losses: pd.DataFrame, what: str) -> None:
    """Friedman's test across the data sets in the rows, and its critical-difference diagram."""
    if min((losses := losses.dropna(axis=1)).shape) < 2:
        return
    ranking = friedman(losses)
    caption = (
        f"Mean rank by {what} over {ranking.datasets} data sets; Friedman's p: {p_text(ranking.p_value)}. Bars join "
        f"methods that differ by less than the critical difference, {ranking.critical_difference:.2f} (Nemenyi, 5%)."
    )
    page.figure(f"ranks_{name}", _critical_differences(ranking), caption)
    facts = {"friedman_p": ranking.p_value, "critical_difference": ranking.critical_difference}
    page.tables[f"ranks_{name}"] = ranking.ranks.rename_axis("method").reset_index(name="mean_rank").assign(**facts)


@styled()
def _critical_differences(ranking: Ranking) -> Figure:
    count, cliques, ranks = len(ranking.ranks), ranking.cliques(), ranking.ranks
    top, half = 0.5 * len(cliques) + 0.8, (count + 1) // 2
    figure, [axes] = panels(1, 1, 8, 0.22 * (top + half) + 0.3)
    for place, (method, rank) in enumerate(ranks.items()):
        left = place < half
        depth, edge = top + (place if left else count - 1 - place), 0.8 if left else count + 0.2
        axes.plot([rank, rank, edge], [0, depth, depth], color="#333333", linewidth=0.8, clip_on=False)
        axes.text(edge, depth, f" {method} ({rank:.2f}) ", ha="right" if left else "left", va="center")
    for level, (first, last) in enumerate(cliques):
        span = [ranks.iloc[first] - 0.03, ranks.iloc[last] + 0.03]
        axes.plot(span, [0.5 * level + 0.5] * 2, color=BLUE, linewidth=3, clip_on=False)
    axes.set(xlim=(1, count), ylim=(top + half - 0.5, 0), xticks=range(1, count + 1), yticks=[])
    axes.xaxis.tick_top()
    axes.spines[["left", "bottom"]].set_visible(False)
    axes.spines["top"].set_visible(True)
    return figure
