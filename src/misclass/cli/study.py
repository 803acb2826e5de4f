"""`misclass study`."""

from misclass._utils.paths import name_in
from misclass.cli.commands import command
from misclass.papers.registry.options import StudyOptions


@command(StudyOptions, arguments=["name"], required=["out"])
def study(options: StudyOptions) -> None:
    """Run a paper's study, and write its scores, tables, figures and report."""
    from misclass.papers.workflow import run_study, study_folder

    out = str(options.out)
    with study_folder(out) as folder:
        summary = run_study(options.request(), folder).summary
    print(f"{summary.caption}:")
    print(summary.table.rename_axis(None).round(3).to_string())
    print(summary.verdicts)
    print(f"Report: {name_in(out, 'report.html')}")
