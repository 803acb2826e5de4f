"""What the reports of both studies share: their first and last sections."""

from typing import NamedTuple

import pandas as pd

from misclass.errors import counted
from misclass.papers.claims import DECIMALS, format_figures
from misclass.papers.manifest import Manifest, Results
from misclass.papers.outcome import Outcome, Summary
from misclass.papers.readings import Readings
from misclass.papers.readings_report import STANDING_TONES, add_readings, closest_reading
from misclass.papers.variants import variant_name
from misclass.reports.page import Page, Tone
from misclass.reports.wording import MISSING

_VERDICT_TONES: dict[str, Tone] = {"holds": "good", "partly": "mixed", "fails": "bad", "not tested": "neutral"}
# From a column of the scores to its title.
_TWO_CLASS_RATES = {
    "tpr": "TPR",
    "tnr": "TNR",
    "f_measure": "F-measure",
    "g_mean": "G-mean",
    "auc": "AUC",
    "iba": "IBA",
}


class Report(NamedTuple):
    """All that is made of a study's results."""

    page: Page
    summary: Summary


class Wording(NamedTuple):
    """How a paper's report speaks of its main figures.

    Attributes
    ----------
    title : str
        Of the page.
    caption, legend : str
        As in `Summary`.
    ranked_by : str
        What the methods are ranked by, and over what.
    column_titles : dict
        From each column of the main figures to its heading.
    """

    title: str
    caption: str
    legend: str
    ranked_by: str
    column_titles: dict[str, str]


def open_report(wording: Wording, outcome: Outcome, outcomes_of_readings: list[Outcome]) -> Report:
    """Start a page with the tally of the verdicts and the ranking, and go on to the claims."""
    page = Page(wording.title)
    manifest = outcome.manifest
    readings = Readings(outcomes_of_readings) if outcomes_of_readings else None
    caption = f"{wording.caption}, with {variant_name(manifest.varied)}" if readings else wording.caption

    verdicts = _add_tally(page, outcome, readings)
    _add_ranking(page, outcomes_of_readings or [outcome], wording)
    _add_scope(page, manifest)
    page.contents()

    if readings:
        add_readings(page, readings)
    _add_claims(page, outcome)
    return Report(page, Summary(caption, outcome.table, wording.legend, outcomes_of_readings, verdicts))


def close_page(page: Page, results: Results, terms: dict[str, str]) -> None:
    """End a page with the two-class rates, the data sets, the settings, and the meanings of its terms."""
    has_two_class_sets = "tpr" in results.scores
    if has_two_class_sets:
        _add_two_class_rates(page, results.scores)
    _add_data_and_settings(page, results.manifest)
    page.heading("Terms")
    page.terms(terms)


def _add_tally(page: Page, outcome: Outcome, readings: Readings | None) -> str:
    """Count the verdicts, and give the same as text."""
    if readings is None:
        opening = f"Verdicts on the paper's {len(outcome.claims)} claims"
        tally, tones, closest = outcome.tally, _VERDICT_TONES, ""
    else:
        under = counted(len(readings.outcomes), "reading")
        opening = f"Whether the paper's {len(readings.standings)} claims hold, under {under} of it"
        tally, tones, closest = readings.tally, STANDING_TONES, closest_reading(readings)

    shown_tally = {label: count for label, count in tally.items() if count or label != "not tested"}
    page.text(f"{opening}:", "lead")
    page.tally(shown_tally, tones)
    if closest:
        page.text(f"A reading is one choice of the settings that the paper leaves open. {closest}")
    return f"{opening}: {format_figures(pd.Series(shown_tally), 'd')}. {closest}".strip()


def _add_ranking(page: Page, outcomes: list[Outcome], wording: Wording) -> None:
    mean_ranks = pd.concat([outcome.mean_ranks for outcome in outcomes], axis=1).mean(axis=1).sort_values(kind="stable")
    figures = pd.concat([outcome.table for outcome in outcomes]).groupby(level=0).mean()
    ranking = figures.reindex(mean_ranks.index).rename_axis("method")
    ranking.insert(0, "mean_rank", mean_ranks)

    shown = ranking.assign(mean_rank=mean_ranks.map("{:.2f}".format, na_action="ignore"))
    shown = shown.rename(columns={"mean_rank": "mean rank", **wording.column_titles})
    under = ", averaged over the readings" if len(outcomes) > 1 else ""
    caption = f"The methods from the best, by {wording.ranked_by}{under}. {wording.legend}"
    page.table("ranking", ranking.reset_index(), caption, shown=shown.reset_index())


def _add_scope(page: Page, manifest: Manifest) -> None:
    settings = manifest.settings
    page.text(
        f"Profile {settings['profile']}: {counted(len(manifest.datasets), 'data set')}, "
        f"{counted(settings['repeats'], 'repeat')} of {settings['folds']}-fold cross-validation, "
        f"seed {settings['seed']}."
    )
    if settings["profile"] != "paper" or settings["datasets"]:
        page.text("This is not the paper's study as it stands, so its verdicts are only a first look.", "warning")
    for name, reason in manifest.absent.items():
        page.text(f"{name} is absent, and nothing stands in for it. {reason}", "warning")


def _add_claims(page: Page, outcome: Outcome) -> None:
    rows = [
        (claim.text, claim.finding.verdict, claim.finding.evidence, claim.finding.n_passed, len(claim.finding.checks))
        for claim in outcome.claims
    ]
    table = pd.DataFrame(rows, columns=["claim", "verdict", "evidence", "passed", "checks"])

    caption = (
        "A claim holds if all its checks pass, holds partly if at least half do, and else fails. Figures are compared "
        f"as printed, to {DECIMALS} decimals, and a tie passes no check. Only the paper's own methods take part. "
        "The last section explains the terms."
    )
    page.heading("The paper's claims")
    if outcome.manifest.varied:
        name = variant_name(outcome.manifest.varied)
        page.text(f"From here on the report is of one reading, unless it says otherwise: {name}.")
    page.table("claims", table, caption, shown=_shown_claims(table), tones=_VERDICT_TONES)


def _shown_claims(claims: pd.DataFrame) -> pd.DataFrame:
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
    settings = [
        f"{name}: {_setting_text(value)}" for name, value in manifest.settings.items() if value not in (None, [])
    ]

    page.heading("Data and settings")
    page.table("datasets", facts.reset_index(), "Imbalance is the size of the largest class over that of the smallest.")
    page.text("; ".join(settings) + ".")


def _setting_text(value: object) -> str:
    return ", ".join(map(str, value)) if isinstance(value, list) else str(value)
