"""Reading the file that a model is evaluated on, as `predict` would."""

from dataclasses import replace

import pandas as pd

from misclass._utils import size_limits
from misclass._utils.names import NOT_FOUND, find_columns, loose, positions
from misclass.data.roles import Roles, as_times, column_names, values_of
from misclass.decision.costs.matrix import CostMatrix
from misclass.estimators.base import CostClassifier
from misclass.estimators.query import input_schema
from misclass.io.formats.source import Layout
from misclass.io.parsing.cells import as_text
from misclass.io.parsing.notation import Notation
from misclass.io.schema import DATE, Schema
from misclass.io.tables import Chunk, stream_table
from misclass.workflows.evaluate.departures import LOGGED_STAGES
from misclass.workflows.options import EvaluateOptions
from misclass.workflows.table_location import locate_rows

_PURPOSE = "by the options given"


def read_file(model: CostClassifier, costs: CostMatrix, options: EvaluateOptions) -> tuple[Chunk, Roles, list[str]]:
    """Give a file's columns, its roles with their values, and the notes on how it was read."""
    roles = Roles.among(options)
    notes: list[str] = []
    schema, remembered = _build_schema(model, costs, options), list(model.role_columns_.values())
    others = [*options.audit, *(LOGGED_STAGES.values() if options.decisions is not None else ())]
    table = _read(options, [*column_names(*roles.given.values()), *others], remembered, schema, notes)

    def as_written(name: object) -> pd.Series:
        [column_index] = find_columns([name], table.kept.columns, _PURPOSE)
        return table.kept.iloc[:, column_index]

    values = {role: as_written(name) for role, name in roles.given.items() if role not in ("time", "weight")}
    if options.time is not None and positions([options.time], table.typed.columns) == [NOT_FOUND]:
        values["time"] = as_times(values_of(table.kept, options.time, "time"), _get_notation(options))
    unread = [name for name in others if positions([name], table.typed.columns) == [NOT_FOUND]]
    audited = {str(as_written(name).name): as_written(name) for name in unread}
    return table._replace(typed=table.typed.assign(**audited)), replace(roles, **values), notes


def _build_schema(model: CostClassifier, costs: CostMatrix, options: EvaluateOptions) -> Schema:
    """Ask for what `predict` reads under either costs, the weights, and the times if training knew their notation."""
    schema = input_schema(model)
    columns = input_schema(model, replace(model.policy_, costs=costs)).columns | schema.columns
    if options.time:
        for name, column in model.schema_.columns.items():
            if column.type == DATE and loose(name) == loose(options.time):
                columns[name] = column
    return replace(schema, columns=columns).of_columns(columns, column_names(options.weight))


def _read(options: EvaluateOptions, named: list[str], remembered: list[str], schema: Schema, notes: list[str]) -> Chunk:
    """Read the whole file by a schema. The `named` columns, and the `remembered` ones that it has, stay as written."""
    layout = Layout(options.encoding, options.no_header)
    chunks = []
    n_rows = 0
    path, notation = locate_rows(options), _get_notation(options)
    assert path is not None
    for chunk in stream_table(
        path, schema, named, notation, notes, layout, _PURPOSE, max_bytes=size_limits.BYTES, keep_if_present=remembered
    ):
        chunks.append(chunk)
        n_rows += len(chunk.typed)
        size_limits.require_at_most(n_rows, size_limits.ROWS, "rows", "Evaluate a shorter period, or a sample.")
        size_limits.require_at_most(n_rows * len(schema.columns), size_limits.CELLS, "cells", "Evaluate fewer rows.")

    row_numbers = pd.RangeIndex(n_rows) + 1  # errors then count rows as people do
    typed = pd.concat(chunk.typed for chunk in chunks).set_axis(row_numbers)
    kept = pd.concat(chunk.kept for chunk in chunks).set_axis(row_numbers)
    return _drop_empty_rows(Chunk(typed, kept.loc[:, ~kept.columns.duplicated()]), notes)


def _drop_empty_rows(table: Chunk, notes: list[str]) -> Chunk:
    """`predict` answers a line of separators, to keep its output in step with the file. Here it is no row."""
    is_empty = table.typed.isna().all(axis=1)
    for _, values in table.kept.items():
        is_empty &= as_text(values).fillna("") == ""
    if is_empty.any():
        notes.append(f"Empty rows skipped: {is_empty.sum():,}.")
    return Chunk(table.typed[~is_empty], table.kept[~is_empty])


def _get_notation(options: EvaluateOptions) -> Notation:
    return Notation(options.decimal, options.dates)
