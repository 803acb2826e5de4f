"""`misclass compare`."""

from time import monotonic

from misclass._utils.paths import name_in
from misclass.cli.commands import command
from misclass.workflows.options import CompareOptions


@command(CompareOptions, arguments=["table"], required=["target", "costs", "out"])
def compare(options: CompareOptions) -> None:
    """Find the cheapest method for your table, and save it with a report."""
    started = monotonic()  # the imports count towards a time limit
    from misclass.workflows.compare.workflow import run_comparison

    print(run_comparison(options, seconds_spent=monotonic() - started))
    out = str(options.out)
    print(f"Report: {name_in(out, 'report.html')}\nModel: {name_in(out, 'model')}")
