"""The steps of an evaluation on files."""

from dataclasses import replace
from pathlib import Path

import pandas as pd

from misclass import size_limits
from misclass.costs.base_rates import as_base_rates
from misclass.costs.matrix import CostMatrix
from misclass.errors import MisclassError
from misclass.features.per_row import column_names, typed_times, values_of
from misclass.methods.asking import input_schema
from misclass.methods.base import CostClassifier
from misclass.methods.storage import load
from misclass.monitoring.evidence import Evidence
from misclass.monitoring.intake import Roles, take_in
from misclass.monitoring.result import Evaluation, conclude, require_no_other_report
from misclass.monitoring.settings import TableEvaluation
from misclass.names import NOT_FOUND, find_columns, loose, positions
from misclass.reading.cells import as_text
from misclass.reading.notation import Notation
from misclass.reading.schema import DATE, Schema
from misclass.reading.source import Layout
from misclass.reading.tables import Chunk, stream_table
from misclass.runner.progress import log
from misclass.tracking.locating import located

_PURPOSE = "by the options given"


def evaluate_files(settings: TableEvaluation, out: Path) -> Evaluation:
    """Judge a saved model on a file, say how the file was understood, and write the report."""
    require_no_other_report(out)
    if settings.target and positions([settings.target], _other_roles(settings)) != [NOT_FOUND]:
        raise MisclassError(f"The target {settings.target!r} is named in another option too. Choose another column.")
    base_rates = as_base_rates(settings.base_rates)
    with located(settings.model) as folder:
        model = load(folder, settings.trust)
    costs = model.costs_
    if settings.costs:
        costs = CostMatrix.read(settings.costs, settings.decimal, settings.encoding).in_order_of(costs)

    notes: list[str] = []
    table = _read(settings, _schema(model, costs, settings), notes)
    intake = take_in(model, table.typed, _roles(settings, table), costs, base_rates)
    intake.notes[:0] = notes
    evaluation = conclude(Evidence(model, intake), Path(settings.table).name)

    for note in evaluation.summary["notes"]:
        log.info(note)
    for warning in evaluation.summary["warnings"]:
        log.warning("Warning: %s", warning)
    evaluation.save(out)
    return evaluation


def _schema(model: CostClassifier, costs: CostMatrix, settings: TableEvaluation) -> Schema:
    """Ask for what `predict` reads under either costs, the weights, and the times if training knew their notation."""
    schema = input_schema(model)
    columns = input_schema(model, replace(model.policy_, costs=costs)).columns | schema.columns
    if model.schema_ and settings.time:
        for name, column in model.schema_.columns.items():
            if column.type == DATE and loose(name) == loose(settings.time):
                columns[name] = column
    return replace(schema, columns=columns).of_columns(columns, column_names(settings.weight))


def _read(settings: TableEvaluation, schema: Schema, notes: list[str]) -> Chunk:
    """Read the whole file as `predict` would, and the columns that the options name as they are written."""
    as_written = [*column_names(settings.target), *_other_roles(settings)]
    layout = Layout(settings.encoding, settings.no_header)
    chunks = []
    n_rows = 0
    path, notation = Path(settings.table), _notation(settings)
    for chunk in stream_table(path, schema, as_written, notation, notes, layout, _PURPOSE, max_bytes=size_limits.BYTES):
        chunks.append(chunk)
        n_rows += len(chunk.typed)
        size_limits.require_at_most(n_rows, size_limits.ROWS, "rows", "Evaluate a shorter period, or a sample.")
        size_limits.require_at_most(n_rows * len(schema.columns), size_limits.CELLS, "cells", "Evaluate fewer rows.")

    row_numbers = pd.RangeIndex(n_rows) + 1  # errors then count rows as people do
    typed = pd.concat(chunk.typed for chunk in chunks).set_axis(row_numbers)
    kept = pd.concat(chunk.kept for chunk in chunks).set_axis(row_numbers)
    return _without_empty_rows(Chunk(typed, kept.loc[:, ~kept.columns.duplicated()]), notes)


def _without_empty_rows(table: Chunk, notes: list[str]) -> Chunk:
    """`predict` answers a line of separators, to keep its output in step with the file. Here it is no row."""
    is_empty = table.typed.isna().all(axis=1)
    for _, values in table.kept.items():
        is_empty &= as_text(values).fillna("") == ""
    if is_empty.any():
        notes.append(f"Empty rows skipped: {is_empty.sum():,}.")
    return Chunk(table.typed[~is_empty], table.kept[~is_empty])


def _roles(settings: TableEvaluation, table: Chunk) -> Roles:
    def as_written(name: str | None) -> pd.Series | None:
        if name is None:
            return None
        [column_index] = find_columns([name], table.kept.columns, _PURPOSE)
        return table.kept.iloc[:, column_index]

    time = settings.time
    if time is not None and positions([time], table.typed.columns) == [NOT_FOUND]:
        time = typed_times(values_of(table.kept, time, "time"), _notation(settings))
    return Roles(
        labels=as_written(settings.target),
        time=time,
        groups=as_written(settings.group),
        ids=as_written(settings.id),
        weight=settings.weight,
        baseline=as_written(settings.baseline),
    )


def _other_roles(settings: TableEvaluation) -> list[str]:
    return column_names(settings.time, settings.group, settings.id, settings.weight, settings.baseline)


def _notation(settings: TableEvaluation) -> Notation:
    return Notation(settings.decimal, settings.dates)
