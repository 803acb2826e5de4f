"""The steps of an evaluation, from its options to its files and runs."""

from time import time as now

from misclass._utils.messages import note, warn
from misclass.workflows.evaluate.history import log_evaluation
from misclass.workflows.evaluate.measurement import measure_performance
from misclass.workflows.evaluate.report.notes import list_notes
from misclass.workflows.evaluate.report.warnings import list_warnings
from misclass.workflows.evaluate.result import Evaluation, require_evaluation_folder
from misclass.workflows.evaluate.stages import LOGGED_COLUMNS
from misclass.workflows.log_join.joining import count_join, join_log
from misclass.workflows.options import EvaluateOptions
from misclass.workflows.table_location import locate_rows


def run_evaluation(options: EvaluateOptions) -> Evaluation:
    """Judge a model on a table, say how the table was understood, and write and log what was asked for."""
    started = now()
    if options.out is not None:
        require_evaluation_folder(options.out)
    with join_log(options, list(LOGGED_COLUMNS.values())) as options:
        performance = measure_performance(options)
    evaluation = Evaluation.of(performance)
    evaluation.summary["join"] = count_join(options)
    evaluation.location = locate_rows(options)

    note(list_notes(performance))
    warn(list_warnings(performance))
    if options.out is not None:
        evaluation.save(options.out)
    if options.track_as is not None:
        log_evaluation(evaluation, options, options.track_as, started)
    return evaluation
