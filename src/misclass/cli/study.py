"""`misclass study`."""

from pathlib import Path

from misclass.cli.commands import command
from misclass.papers.registry.options import StudyOptions


@command(StudyOptions, arguments=["name"], required=["out"])
def study(options: StudyOptions) -> None:
    """Run a paper's study, and write its scores, tables, figures and report."""
    from misclass.papers.workflow import run_study

    out = Path(str(options.out))
    summary = run_study(options.request(), out).summary
    print(f"{summary.caption}:")
    print(summary.table.rename_axis(None).round(3).to_string())
    print(summary.verdicts)
    print(f"Report: {out / 'report.html'}")
