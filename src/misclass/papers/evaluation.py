"""Evaluating a study: from its folder of results to its scores, tables, figures and report."""

from pathlib import Path

from misclass._utils.files import is_half_published, lock_folder, publish_entries, starts_with
from misclass.errors import MisclassError, listing
from misclass.io.writing import csv_text
from misclass.papers.manifest import Results
from misclass.papers.outcome import Summary
from misclass.papers.registry.reports import REPORTS
from misclass.reports.page import find_foreign_files

_SCORES_HEADER = b"dataset,method,setting,repeat,fold,"


def evaluate(folder: Path, out: Path) -> Summary:
    """Write `report.html`, `scores.csv`, `tables/` as CSV and LaTeX, and `figures/` as PNG and SVG.

    Parameters
    ----------
    folder : Path
        The results of either study.
    out : Path
        The folder to write to. Its other entries stay.

    Returns
    -------
    Summary
        The main figures of each method.
    """
    results = Results(folder)
    report = REPORTS[results.manifest.study](results)

    with lock_folder(out):
        require_replaceable(out)
        with publish_entries(out) as draft:
            report.page.write(draft)
            (draft / "scores.csv").write_text(csv_text(results.all_scores), encoding="utf-8")
    return report.summary


def require_replaceable(out: Path) -> None:
    """Refuse a folder in which the report would replace a file that no study wrote."""
    if is_half_published(out):  # `evaluate` looks again once it is whole
        return
    foreign = find_foreign_files(out)
    scores = out / "scores.csv"
    if scores.exists() and not starts_with(scores, _SCORES_HEADER):
        foreign.append(scores)
    if foreign:
        names = [path.relative_to(out) for path in foreign]
        raise MisclassError(
            f"In {out}, files that are not a study's output would be replaced: {listing(names)}. "
            "Move them, or choose another folder."
        )
