"""`misclass compare`."""

from pathlib import Path
from time import monotonic

from misclass.cli.commands import command
from misclass.workflows.options import CompareOptions


@command(CompareOptions, arguments=["table"], required=["target", "costs", "out"])
def compare(options: CompareOptions) -> None:
    """Find the cheapest method for your table, and save it with a report."""
    started = monotonic()  # the imports count towards a time limit
    from misclass.workflows.compare.workflow import run_comparison

    print(run_comparison(options, seconds_spent=monotonic() - started))
    out = Path(str(options.out))
    print(f"Report: {out / 'report.html'}\nModel: {out / 'model'}")
