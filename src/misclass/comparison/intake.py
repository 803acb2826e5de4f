"""Getting a user's table ready for a comparison, and saying what was understood."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd

from misclass.aliases import ColumnLike, NameOrColumn, TableLike
from misclass.arrays import Array
from misclass.comparison.settings import TableComparison
from misclass.costs.arithmetic import class_means
from misclass.costs.matrix import CostMatrix, CostsLike, as_costs
from misclass.errors import listing
from misclass.features.encoder import Encoder
from misclass.features.kinds.dropped import DroppedColumn
from misclass.features.kinds.registry import KINDS
from misclass.features.leakage import suspect_columns
from misclass.features.per_row import column_names, groups_and_time
from misclass.methods.training_data import as_labels, numbered
from misclass.names import find_columns, positions, text_of
from misclass.reading.cells import is_missing
from misclass.reading.frames import as_frame
from misclass.reading.notation import Notation
from misclass.reading.tables import read_table
from misclass.runner.units import Data

_FEW_ROWS = 10  # of a class


@dataclass
class Intake:
    """A table that has been checked against its costs.

    Attributes
    ----------
    data : Data
        The table and its labels.
    costs : CostMatrix
        The costs by name.
    classes : ndarray of shape (n_classes,)
        The labels, sorted.
    actual : ndarray of shape (n_rows,)
        Each row's class as a number.
    table : ndarray of shape (n_rows or 1, n_classes, n_actions)
        The rows' costs.
    drop : list of str
        The columns that are not learned from.
    kinds : dict of str to str
        The kind of each column.
    notes, warnings : list of str
        What was understood, and what may be wrong.
    """

    data: Data
    costs: CostMatrix
    classes: Array
    actual: Array
    table: Array
    drop: list[str]
    kinds: dict[str, str]
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    @property
    def class_sizes(self) -> dict[str, int]:
        """The number of rows of each class."""
        return dict(zip(map(text_of, self.classes), np.bincount(self.actual).tolist(), strict=True))

    @property
    def mean_costs(self) -> Array:
        """The costs' class means."""
        return class_means(self.table, self.actual)


def from_files(settings: TableComparison) -> Intake:
    """Read the table and the costs, and split off the target."""
    costs = CostMatrix.read(settings.costs, settings.decimal)
    path = Path(settings.table)
    table = read_table(path, _read_as_written(settings, costs), Notation(settings.decimal, settings.dates))

    X = table.frame
    X.index += 1  # errors then count rows as people do
    [target_index] = find_columns([settings.target], X.columns, "as the target")
    y = X.pop(X.columns[target_index])
    labelled = _has_label(y, costs)
    if not labelled.all():
        table.notes.append(f"Rows left out because they have no {y.name!r}: {(~labelled).sum():,}.")

    intake = from_arrays(X[labelled], y[labelled], costs, settings.drop, settings.group, settings.time, path.name)
    intake.notes = table.notes + intake.notes
    return intake


def _read_as_written(settings: TableComparison, costs: CostMatrix) -> list[str]:
    """List the columns that stay text: labels, and those that nothing reads, which then cannot raise a doubt."""
    in_use = [*costs.columns, *column_names(settings.time)]
    unused = [name for name, index in zip(settings.drop, positions(settings.drop, in_use), strict=True) if index < 0]
    return [*column_names(settings.target, settings.group), *unused]


def _has_label(y: pd.Series, costs: CostMatrix) -> pd.Series:
    """Say which rows have a label. A marker such as NA is one if the costs name it."""
    markers = y[is_missing(y)].dropna().unique()
    priced = [marker for marker, index in zip(markers, positions(markers, costs.classes), strict=True) if index >= 0]
    return ~is_missing(y) | y.isin(priced)


def from_arrays(
    X: TableLike,
    y: ColumnLike,
    costs: CostsLike | None,
    drop: list[str],
    groups: NameOrColumn | None,
    time: NameOrColumn | None,
    name: str,
) -> Intake:
    """Check a table against its costs. The arguments are those of `compare`, and `name` is the table's."""
    frame = as_frame(X).rename(columns=str)
    labels = as_labels(y, len(frame))
    actual, classes = numbered(labels)
    matrix = as_costs(costs, classes)
    table = matrix.to_array(classes, frame)

    named = find_columns([*drop, *column_names(groups, time)], frame.columns, "by drop, group or time")
    dropped = list(dict.fromkeys(frame.columns[named]))
    empty = [column for column, values in frame.items() if column not in dropped and values.isna().all()]
    dropped += empty
    kinds = {column.name: column.kind for column in Encoder.learn(frame, dropped).columns}

    data = Data(name, frame, labels, *groups_and_time(frame, groups, time))
    intake = Intake(data, matrix, classes, actual, table, dropped, kinds)
    intake.notes = _notes(intake, empty)
    intake.warnings = _warnings(intake)
    return intake


def _notes(intake: Intake, empty: list[str]) -> list[str]:
    sizes = [f"{label!r} {size:,}" for label, size in intake.class_sizes.items()]
    notes = [f"{len(intake.actual):,} rows in {len(sizes)} classes: {', '.join(sizes[:30])}."]
    for kind in [*(column_kind.kind for column_kind in KINDS), DroppedColumn.kind]:
        names = [name for name, kind_of_column in intake.kinds.items() if kind_of_column == kind]
        if names:
            notes.append(f"{kind.capitalize()} columns ({len(names):,}): {listing(names, 40)}.")
    if empty:
        notes.append(f"Dropped because they have no values: {listing(empty)}.")
    return notes


def _warnings(intake: Intake) -> list[str]:
    warnings = []
    present = intake.costs.names_of(intake.classes)
    absent = [name for name in intake.costs.classes if name not in present]
    if absent:
        warnings.append(f"The costs name {listing(absent)}, which no row has. It is never the answer.")
    rare = [label for label, size in intake.class_sizes.items() if size < _FEW_ROWS]
    if rare:
        warnings.append(f"There are fewer than {_FEW_ROWS} rows of {listing(rare)}, so their costs are uncertain.")
    return warnings + suspect_columns(intake.data.X.drop(columns=intake.drop), intake.actual)
