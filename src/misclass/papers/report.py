"""What the reports of both studies share: their first and last sections, and their summary."""

from typing import NamedTuple

import pandas as pd

from misclass.errors import counted
from misclass.papers.claims import DECIMALS, Claim
from misclass.papers.manifest import Manifest, Results
from misclass.reports.page import Page
from misclass.reports.wording import MISSING

# From a column of the scores to its title.
_TWO_CLASS_RATES = {
    "tpr": "TPR",
    "tnr": "TNR",
    "f_measure": "F-measure",
    "g_mean": "G-mean",
    "auc": "AUC",
    "iba": "IBA",
}


class Summary(NamedTuple):
    """A study's main figures, for the terminal and for DVC's metrics.

    Attributes
    ----------
    caption : str
        What the figures are.
    table : DataFrame
        A row for each method.
    legend : str
        How to read them, for someone who has not seen the report.
    """

    caption: str
    table: pd.DataFrame
    legend: str = ""


class Report(NamedTuple):
    """All that is made of a study's results."""

    page: Page
    summary: Summary


def open_page(title: str, manifest: Manifest, terms: dict[str, str], claims: list[Claim]) -> Page:
    """Start a page that says what was run and what is missing, defines the `terms`, and then judges the claims."""
    page = Page(title)
    _add_scope(page, manifest)

    page.heading("Terms")
    page.terms(terms)

    _add_claims(page, claims)
    return page


def close_page(page: Page, results: Results) -> None:
    """End a page with the two-class rates, the data sets and the settings."""
    has_two_class_sets = "tpr" in results.scores
    if has_two_class_sets:
        _add_two_class_rates(page, results.scores)
    _add_data_and_settings(page, results.manifest)


def _add_scope(page: Page, manifest: Manifest) -> None:
    settings = manifest.settings
    page.text(
        f"Profile {settings['profile']}: {counted(len(manifest.datasets), 'data set')}, "
        f"{counted(settings['repeats'], 'repeat')} of {settings['folds']}-fold cross-validation, "
        f"seed {settings['seed']}.",
        "lead",
    )
    if settings["profile"] != "paper" or settings["datasets"]:
        page.text("This is not the paper's study as it stands, so its verdicts are only a first look.", "warning")
    for name, reason in manifest.absent.items():
        page.text(f"{name} is absent, and nothing stands in for it. {reason}", "warning")


def _add_claims(page: Page, claims: list[Claim]) -> None:
    rows = [
        (claim.text, claim.finding.verdict, claim.finding.evidence, claim.finding.n_passed, len(claim.finding.checks))
        for claim in claims
    ]
    table = pd.DataFrame(rows, columns=["claim", "verdict", "evidence", "passed", "checks"])

    caption = (
        "A claim holds if all its checks pass, holds partly if at least half do, and else fails. Figures are compared "
        f"as printed, to {DECIMALS} decimals, and a tie passes no check. Only the paper's own methods take part."
    )
    page.heading("The paper's claims")
    page.table("claims", table, caption, shown=shown_claims(table))


def shown_claims(claims: pd.DataFrame) -> pd.DataFrame:
    """Word the table `claims` for reading, with its two counts in one column."""
    tally = claims.passed.astype(str) + " of " + claims.checks.astype(str)
    shown = claims.assign(**{"checks passed": tally.where(claims.checks > 0, MISSING)})
    return shown[["claim", "verdict", "checks passed", "evidence"]]


def _add_two_class_rates(page: Page, scores: pd.DataFrame) -> None:
    two_class_scores = scores.dropna(subset="tpr")
    rates = two_class_scores.groupby(["dataset", "method", "setting"], sort=False)[list(_TWO_CLASS_RATES)].mean()
    method_means = rates.groupby("method", sort=False).mean().rename(columns=_TWO_CLASS_RATES)

    page.heading("Two-class rates")
    caption = (
        "Means over the two-class sets and cost settings; higher is better. TPR and TNR are the shares of the positive "
        "and the negative rows that are answered rightly, and G-mean is their geometric mean. F-measure is the "
        "harmonic mean of TPR and precision. AUC is the area under the ROC curve. IBA, the index of balanced accuracy, "
        "rises with G-mean and with the lead of TPR over TNR."
    )
    page.table("two_class_rates", rates.reset_index(), caption, shown=method_means.reset_index())


def _add_data_and_settings(page: Page, manifest: Manifest) -> None:
    facts = manifest.facts_table().drop(columns="overlap")
    settings = [f"{name}: {_setting_text(value)}" for name, value in manifest.settings.items() if value is not None]

    page.heading("Data and settings")
    page.table("datasets", facts.reset_index(), "Imbalance is the size of the largest class over that of the smallest.")
    page.text("; ".join(settings) + ".")


def _setting_text(value: object) -> str:
    return ", ".join(map(str, value)) if isinstance(value, list) else str(value)
