"""What the reports of both studies share: their first and last sections, and their summary."""

from typing import NamedTuple

import pandas as pd

from misclass.reports.page import Page
from misclass.studies.claims import Claim
from misclass.studies.manifest import Manifest, Results

_TWO_CLASS_RATES = ["tpr", "tnr", "f_measure", "g_mean", "auc", "iba"]


class Summary(NamedTuple):
    """A study's main figures, for the terminal and for DVC's metrics.

    Attributes
    ----------
    caption : str
        What the figures are.
    table : DataFrame
        A row for each method.
    """

    caption: str
    table: pd.DataFrame


class Report(NamedTuple):
    """All that is made of a study's results."""

    page: Page
    summary: Summary


def open_page(title: str, manifest: Manifest, claims: list[Claim]) -> Page:
    """Start a page that says what was run and what is missing, and then judges the claims."""
    page = Page(title)
    _add_scope(page, manifest)
    _add_claims(page, claims)
    return page


def close_page(page: Page, results: Results) -> None:
    """End a page with the two-class rates, the data sets and the settings."""
    has_two_class_sets = "auc" in results.scores
    if has_two_class_sets:
        _add_two_class_rates(page, results.scores)
    _add_data_and_settings(page, results.manifest)


def _add_scope(page: Page, manifest: Manifest) -> None:
    settings = manifest.settings
    page.text(
        f"Profile {settings['profile']}: {len(manifest.datasets)} data sets, {settings['repeats']} times "
        f"{settings['folds']}-fold cross-validation, seed {settings['seed']}.",
        "lead",
    )
    if settings["profile"] != "paper" or settings["datasets"]:
        page.text("This is a part of the paper's study, so its verdicts are only a first look.", "warning")
    for name, reason in manifest.absent.items():
        page.text(f"{name} is absent, and nothing stands in for it. {reason}", "warning")


def _add_claims(page: Page, claims: list[Claim]) -> None:
    table = pd.DataFrame(
        {"claim": claim.text, "verdict": claim.finding.verdict, "evidence": claim.finding.evidence} for claim in claims
    )
    page.heading("The paper's claims")
    page.table("claims", table, "A claim holds if all its checks pass, fails if none does, and else holds partly.")


def _add_two_class_rates(page: Page, scores: pd.DataFrame) -> None:
    two_class_scores = scores.dropna(subset="auc")
    rates = two_class_scores.groupby(["dataset", "method", "setting"], sort=False)[_TWO_CLASS_RATES].mean()
    method_means = rates.groupby("method", sort=False).mean()

    page.heading("Two-class rates")
    caption = "Means over the two-class sets and cost settings. iba is the index of balanced accuracy."
    page.table("two_class_rates", rates.reset_index(), caption, shown=method_means.reset_index())


def _add_data_and_settings(page: Page, manifest: Manifest) -> None:
    facts = manifest.facts_table().drop(columns="overlap")
    settings = [f"{name}: {value}" for name, value in manifest.settings.items() if value is not None]

    page.heading("Data and settings")
    page.table("datasets", facts.reset_index(), "Imbalance is the largest class over the smallest.")
    page.text("; ".join(settings) + ".")
