"""`misclass evaluate`."""

from pydantic import Field
from typer import Exit

from misclass._utils.paths import name_in
from misclass.cli.commands import command
from misclass.workflows.options import EvaluateOptions

_EXIT_RETRAIN = 3


class _EvaluateCommand(EvaluateOptions):
    check: bool = Field(False, description=f"Exit with {_EXIT_RETRAIN} if the verdict is retrain.")


@command(_EvaluateCommand, arguments=["model", "table"], required=["out"])
def evaluate(options: _EvaluateCommand) -> None:
    """Judge a model in use: cost paid against cost promised, drift, and whether to retrain."""
    from misclass.workflows.evaluate.workflow import run_evaluation

    evaluation = run_evaluation(options)
    print(f"{evaluation}\nReport: {name_in(str(options.out), 'report.html')}")
    if options.check and evaluation.verdict == "retrain":
        raise Exit(_EXIT_RETRAIN)
