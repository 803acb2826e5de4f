"""Reading the table that a model is evaluated on as `predict` would, into batches of a fixed number of rows."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain
from typing import Any, NamedTuple

import pandas as pd

from misclass._utils.names import NOT_FOUND, find_columns, is_among, loose, positions
from misclass.data.labels import as_labels
from misclass.data.roles import Roles, column_names, values_of
from misclass.decision.costs.matrix import CostMatrix
from misclass.errors import MisclassError
from misclass.estimators.base import CostClassifier
from misclass.estimators.query import input_schema
from misclass.io.backlog import Backlog
from misclass.io.formats.detection import Location
from misclass.io.formats.source import Layout
from misclass.io.parsing.cells import as_text
from misclass.io.parsing.notation import Notation
from misclass.io.schema import DATE, Schema
from misclass.io.tables import Chunk, stream_table
from misclass.io.typed_frames import read_frame
from misclass.workflows.evaluate.rows.bounds import Bounds
from misclass.workflows.evaluate.stages import LOGGED_COLUMNS
from misclass.workflows.options import EvaluateOptions
from misclass.workflows.table_location import locate_rows

_PURPOSE = "by the options given"
_NO_ROWS = "The table has no rows. Give the rows that came after training."
_WARNING = "Warning: "  # marks them among the notes of a stream
_ROWS_MEASURED = 100
_COPIES_OF_COSTS = 4  # that pricing makes


class Batch(NamedTuple):
    """Some rows: typed by the model's schema, and by role the values of each that was given or is remembered."""

    X: pd.DataFrame
    roles: dict[str, pd.Series]


class BatchedTable(NamedTuple):
    """A table that has been read once. Where its batches end does not depend on where its source's chunks did."""

    name: str
    batches: Backlog[Batch] | list[Batch]
    bounds: Bounds
    notes: list[str]
    warnings: list[str]


def read_batches(model: CostClassifier, costs: CostMatrix, options: EvaluateOptions) -> BatchedTable:
    """Read the table from where it is, or cut up the one that is in memory."""
    if location := locate_rows(options):
        return _read_location(location, model, costs, options)
    return _cut_frame(model, costs, options)


@contextmanager
def naming_rows(frame: pd.DataFrame, n_batches: int) -> Iterator[None]:
    """Let an error that counts the rows of one batch say so."""
    try:
        yield
    except MisclassError as error:
        if n_batches > 1:
            error.args = (f"{error} Only the rows from {frame.index[0]} to {frame.index[-1]} were counted.",)
        raise


def _find_bounds(frame: pd.DataFrame, model: CostClassifier, costs: CostMatrix) -> Bounds:
    n_costs = len(costs.actions)
    if costs.columns or model.costs_.columns or model.policy_.is_uplift:
        n_costs *= len(costs.classes)
    n_numbers = frame.shape[1] + len(model.encoder_.features) + _COPIES_OF_COSTS * n_costs
    texts = frame.iloc[:_ROWS_MEASURED].select_dtypes(["str", "object"])
    n_characters = sum(len(cell) for cell in texts.to_numpy().flat if isinstance(cell, str))
    return Bounds.for_rows_of(8 * n_numbers + n_characters / max(len(texts), 1))


def _find_remembered(model: CostClassifier, roles: Roles, table: pd.DataFrame) -> dict[str, pd.Series]:
    """Give the columns that had a role in the model's comparison for which the user named no other."""
    names = {role: name for role, name in model.role_columns_.items() if role not in roles.given}
    places = zip(names, positions(names.values(), table.columns), strict=True)
    return {role: table.iloc[:, place] for role, place in places if place != NOT_FOUND}


# A table in memory


def _cut_frame(model: CostClassifier, costs: CostMatrix, options: EvaluateOptions) -> BatchedTable:
    roles = Roles.among(options)
    roles.require_same_rows(options.table)
    as_written = _with_todays_actions(model.encoder_.align(options.table, type(model).__name__), model, roles)
    frame = read_frame(as_written, input_schema(model), notation=Notation(options.decimal, options.dates))
    if not len(frame):
        raise MisclassError(_NO_ROWS)

    columns = {role: _find_in_frame(frame, role, argument, costs) for role, argument in roles.given.items()}
    columns |= _find_remembered(model, roles, as_written)
    bounds = _find_bounds(frame, model, costs)
    slices = [slice(start, start + bounds.batch) for start in range(0, len(frame), bounds.batch)]
    batches = [Batch(frame.iloc[rows], {role: of.iloc[rows] for role, of in columns.items()}) for rows in slices]
    return BatchedTable("your table", batches, bounds, [], [])


def _find_in_frame(frame: pd.DataFrame, role: str, argument: Any, costs: CostMatrix) -> pd.Series:
    if role != "target":
        return values_of(frame, argument, role, costs.actions if role in ("baseline", "taken") else (), False)
    if names := column_names(argument):
        return frame.iloc[:, find_columns(names, frame.columns, "as the target")[0]]
    return pd.Series(as_labels(argument, len(frame), may_be_missing=True), frame.index)


def _with_todays_actions(frame: pd.DataFrame, model: CostClassifier, roles: Roles) -> pd.DataFrame:
    """Let the baseline stand in for the column of today's actions that the model reads, if the table lacks that."""
    column = model.todays_rule_ and model.todays_rule_.column
    if not column or roles.baseline is None or is_among(column, frame.columns):
        return frame
    return frame.assign(**{column: values_of(frame, roles.baseline, "baseline", known=model.actions_)})


# A file, or any other source


def _read_location(
    location: Location, model: CostClassifier, costs: CostMatrix, options: EvaluateOptions
) -> BatchedTable:
    roles = Roles.among(options)
    others = [*options.audit, *(LOGGED_COLUMNS.values() if options.decisions is not None else ())]
    notes: list[str] = []
    chunks = stream_table(
        location,
        _build_schema(model, costs, options),
        [*column_names(*roles.given.values()), *others],
        Notation(options.decimal, options.dates),
        notes,
        Layout(options.encoding, options.no_header),
        _PURPOSE,
        keep_if_present=list(model.role_columns_.values()),
    )
    filled = _skip_empty_rows(chunks, notes)
    if (first := next(filled, None)) is None:
        raise MisclassError(_NO_ROWS)
    bounds = _find_bounds(pd.concat([first.typed, first.kept], axis=1), model, costs)

    def as_batch(chunk: Chunk) -> Batch:
        columns = {role: _find_in_chunk(chunk, name, role) for role, name in roles.given.items()}
        unread = [_find_in_chunk(chunk, name) for name in others if not is_among(name, chunk.typed.columns)]
        typed = chunk.typed.assign(**{str(values.name): values for values in unread})
        return Batch(typed, columns | _find_remembered(model, roles, chunk.kept))

    batches = Backlog(map(as_batch, _cut_evenly(chain([first], filled), bounds.batch)))
    warnings = [note.removeprefix(_WARNING) for note in notes if note.startswith(_WARNING)]
    notes = [note for note in notes if not note.startswith(_WARNING)]
    return BatchedTable(location.name, batches, bounds, notes, warnings)


def _build_schema(model: CostClassifier, costs: CostMatrix, options: EvaluateOptions) -> Schema:
    """Ask for what `predict` reads under either costs, the weights, and the times if training knew their notation."""
    schema = input_schema(model)
    columns = input_schema(model, replace(model.policy_, costs=costs)).columns | schema.columns
    if options.time:
        for name, column in model.schema_.columns.items():
            if column.type == DATE and loose(name) == loose(options.time):
                columns[name] = column
    return replace(schema, columns=columns).of_columns(columns, column_names(options.weight))


def _find_in_chunk(chunk: Chunk, name: object, role: str | None = None) -> pd.Series:
    frame = chunk.typed if role in ("time", "weight") and is_among(name, chunk.typed.columns) else chunk.kept
    return frame.iloc[:, find_columns([name], frame.columns, _PURPOSE)[0]]


def _skip_empty_rows(chunks: Iterable[Chunk], notes: list[str]) -> Iterator[Chunk]:
    """`predict` answers a line of separators, to keep its output in step with the file. Here it is no row."""
    n_skipped = 0
    for chunk in chunks:
        kept = chunk.kept.loc[:, ~chunk.kept.columns.duplicated()]
        is_empty = chunk.typed.isna().all(axis=1).to_numpy(copy=True)
        for _, values in kept.items():
            is_empty[is_empty] = as_text(values[is_empty]).fillna("") == ""
        n_skipped += is_empty.sum()
        if not is_empty.all():
            yield Chunk(chunk.typed[~is_empty], kept[~is_empty])
    if n_skipped:
        notes.append(f"Empty rows skipped: {n_skipped:,}.")


def _cut_evenly(chunks: Iterable[Chunk], size: int) -> Iterator[Chunk]:
    """Give the same rows in chunks of one size, but for the last."""
    parts: list[Chunk] = []
    room = size
    for chunk in chunks:
        start = 0
        while start < len(chunk.typed):
            rows = slice(start, start + room)
            parts.append(Chunk(chunk.typed.iloc[rows], chunk.kept.iloc[rows]))
            start, room = rows.stop, room - len(parts[-1].typed)
            if not room:
                yield _join(parts)
                parts, room = [], size
    if parts:
        yield _join(parts)


def _join(chunks: list[Chunk]) -> Chunk:
    return Chunk(pd.concat(chunk.typed for chunk in chunks), pd.concat(chunk.kept for chunk in chunks))
