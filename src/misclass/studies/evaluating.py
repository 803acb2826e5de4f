"""Evaluating a study: from its folder of results to its scores, tables, figures and report."""

from pathlib import Path

from misclass.errors import MisclassError
from misclass.files import locked, publishing
from misclass.studies.manifest import Results
from misclass.studies.registry.reports import REPORTS
from misclass.studies.report import Summary
from misclass.writing import csv_text


def evaluate(folder: Path, out: Path) -> Summary:
    """Write `report.html`, `scores.csv`, `tables/` as CSV and LaTeX, and `figures/` as PNG and SVG.

    Parameters
    ----------
    folder : Path
        The results of either study, from this release or an earlier one.
    out : Path
        The folder to write to. Its other entries stay.

    Returns
    -------
    Summary
        The main figures of each method.
    """
    require_replaceable(out)
    results = Results(folder)
    report = REPORTS[results.manifest.study](results)

    with locked(out), publishing(out) as draft:
        report.page.write(draft)
        (draft / "scores.csv").write_text(csv_text(results.scores), encoding="utf-8")
    return report.summary


def require_replaceable(out: Path) -> None:
    """Refuse a folder whose `tables/` or `figures/` are the user's own."""
    # `.finished` is a report that was interrupted while it was moved into place.
    if (out / "scores.csv").exists() or (out / ".finished").exists():
        return
    for folder in (out / "tables", out / "figures"):
        if any(folder.glob("*")):
            raise MisclassError(f"{folder} is not a study's, and would be replaced. Choose another folder.")
