"""From the options of `evaluate` to the model's performance."""

from misclass.workflows.evaluate.inputs import read_inputs
from misclass.workflows.evaluate.performance import Performance
from misclass.workflows.options import EvaluateOptions


def measure_performance(options: EvaluateOptions) -> Performance:
    """Load the model, and take the table's rows through it."""
    return Performance(*read_inputs(options))
