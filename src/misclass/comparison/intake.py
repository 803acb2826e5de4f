"""Getting a user's table ready for a comparison, and saying what was understood."""

from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np
import pandas as pd

from misclass.aliases import ColumnLike, TableLike
from misclass.arrays import Array
from misclass.comparison.roles import Roles, Scores, with_scores
from misclass.comparison.settings import TableComparison
from misclass.costs.arithmetic import class_means
from misclass.costs.base_rates import as_base_rates, reweighted, true_shares
from misclass.costs.describe import shares_in_words
from misclass.costs.limits import Limit, as_limits, require_actions, require_rates
from misclass.costs.matrix import CostMatrix, CostsLike, action_labels, as_costs
from misclass.costs.reversals import Reversals
from misclass.errors import MisclassError, listing
from misclass.features.copies import find_copies
from misclass.features.describe import classes_in_words, columns_in_words
from misclass.features.encoder import Encoder
from misclass.features.identifiers import as_ids
from misclass.features.kinds.dropped import DroppedColumn
from misclass.features.kinds.registry import KINDS
from misclass.features.leakage import repeated_identifiers, suspect_columns
from misclass.features.per_row import as_weights, baseline_actions, column_names, groups_and_time, text_among_weights
from misclass.features.rows import Rows
from misclass.methods.scores import scored_class
from misclass.methods.training_data import as_labels, numbered
from misclass.names import NOT_FOUND, find_columns, positions, text_of
from misclass.reading.cells import is_missing
from misclass.reading.frames import as_frame, as_numbers
from misclass.reading.notation import Notation
from misclass.reading.schema import Schema, as_types
from misclass.reading.source import Layout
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
    limits : list of Limit
        On the actions.
    base_rates : dict of str to float
        The true shares that the user gave.
    classes : ndarray of shape (n_classes,)
        The labels, sorted.
    actual : ndarray of shape (n_rows,)
        Each row's class as a number.
    table : ndarray of shape (n_rows or 1, n_classes, n_actions)
        The rows' costs.
    current : ndarray of shape (n_rows,), optional
        Today's action for each row, as a number.
    scores : Scores, optional
        An existing model's.
    ids : Series of str, optional
        Each row's name across exports.
    given_groups, given_time : ndarray of shape (n_rows,), optional
        As the user gave them. Those of `data` also keep copies of a row together.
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
    limits: list[Limit] = field(default_factory=list)
    base_rates: dict[str, float] = field(default_factory=dict)
    current: Array | None = None
    scores: Scores | None = None
    ids: pd.Series | None = None
    given_groups: Array | None = None
    given_time: Array | None = None
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    @property
    def actions(self) -> Array:
        """The labels of the actions."""
        return action_labels(self.costs, self.classes)

    @property
    def weight(self) -> Array:
        """How much each row counts in the evidence; 1 on average."""
        return self.data.test_weight if self.data.test_weight is not None else np.ones(len(self.actual))

    @property
    def class_sizes(self) -> dict[str, int]:
        """The number of rows of each class."""
        return dict(zip(map(text_of, self.classes), np.bincount(self.actual).tolist(), strict=True))

    @property
    def class_shares(self) -> dict[str, float]:
        """The share that each class is taken to have in use."""
        shares = np.bincount(self.actual, self.weight) / self.weight.sum()
        return dict(zip(map(text_of, self.classes), shares.tolist(), strict=True))

    @property
    def mean_costs(self) -> Array:
        """The costs' class means."""
        return class_means(self.table, self.actual, self.weight)

    def assumed_shares(self) -> str:
        """Say which class shares all figures assume, so that a sampled table is noticed."""
        assumed = f"All figures assume the class shares {shares_in_words(self.class_shares)}"
        if self.base_rates:
            return f"{assumed}, which follow the base rates that were given."
        source = "the table" if self.data.weight is None else "the weighted table"
        return f"{assumed}, as in {source}. If it was sampled, give the true shares with --base-rate."


def from_files(settings: TableComparison) -> Intake:
    """Read the table and the costs, and split off the target."""
    costs = CostMatrix.read(settings.costs, settings.decimal, settings.encoding)
    limits = as_limits(settings.limits)
    base_rates = as_base_rates(settings.base_rates)
    other_roles = column_names(settings.weight, settings.baseline, settings.group, settings.time, settings.id)
    if positions([settings.target], other_roles) != [NOT_FOUND]:
        raise MisclassError(f"The target {settings.target!r} is named in another option too. Choose another column.")
    path = Path(settings.table)
    layout = Layout(settings.encoding, settings.no_header)
    notation = Notation(settings.decimal, settings.dates)
    table = read_table(path, _read_as_written(settings, costs, limits), notation, layout, as_types(settings.types))

    X = table.frame
    X.index += 1  # errors then count rows as people do
    [target_index] = find_columns([settings.target], X.columns, "as the target")
    y = X.pop(X.columns[target_index])
    labelled = _has_label(y, costs)
    if not labelled.all():
        table.notes.append(f"Rows left out because they have no {y.name!r}: {(~labelled).sum():,}.")

    _refuse_text_among_weights(settings.weight, X[labelled], table.schema)
    roles = Roles(
        settings.drop, settings.group, settings.time, settings.weight, settings.baseline, settings.scores, settings.id
    )
    intake = from_arrays(X[labelled], y[labelled], costs, roles, limits, base_rates, path.name, table.schema)
    intake.notes = table.notes + costs.notes + intake.notes
    return intake


def _refuse_text_among_weights(weight: str | None, X: pd.DataFrame, schema: Schema) -> None:
    """Name the text that reading took for missing values, which a weight cannot be."""
    for name in X.columns[find_columns(column_names(weight), X.columns, "as the weight")]:
        texts = schema.columns[name].missing if name in schema.columns else ()
        if texts and X[name].isna().any():
            raise text_among_weights(name, texts, X[name].isna())


def _read_as_written(settings: TableComparison, costs: CostMatrix, limits: list[Limit]) -> list[str]:
    """List the columns that stay text: labels, and those that nothing reads, which then cannot raise a doubt."""
    in_use = [*costs.columns, *column_names(settings.time, settings.weight)]
    in_use += [name for limit in limits for name in limit.columns]
    if settings.scores:
        in_use.append(settings.scores.rpartition(":")[0])
    not_learned = [*settings.drop, *column_names(settings.id)]
    indices = positions(not_learned, in_use)
    unused = [name for name, index in zip(not_learned, indices, strict=True) if index == NOT_FOUND]
    return [*column_names(settings.target, settings.group, settings.baseline), *unused]


def _has_label(y: pd.Series, costs: CostMatrix) -> pd.Series:
    """Say which rows have a label. A marker such as NA is one if the costs name it."""
    markers = y[is_missing(y)].dropna().unique()
    priced = [marker for marker, index in zip(markers, positions(markers, costs.classes), strict=True) if index >= 0]
    return ~is_missing(y) | y.isin(priced)


def from_arrays(
    X: TableLike,
    y: ColumnLike,
    costs: CostsLike | None,
    roles: Roles,
    limits: list[Limit],
    base_rates: dict[str, float],
    name: str,
    source: Schema,
) -> Intake:
    """Check a typed table against its costs. Most arguments are `compare`'s; `source` says how it was written."""
    frame, scores = with_scores(as_frame(X).rename(columns=str), roles.scores)
    labels = as_labels(y, len(frame))
    weight = as_weights(frame, roles.weight)
    has_weight = weight > 0
    if len(pd.unique(labels[has_weight])) == 1 and not has_weight.all():
        raise MisclassError("All the rows that have weight are of one class. Give the other classes weight too.")
    actual, classes = numbered(labels[has_weight])
    matrix = as_costs(costs, classes)

    data = Data(name, frame, labels, *groups_and_time(frame, roles.groups, roles.time))
    if roles.weight is not None:
        data.weight = weight
    if not has_weight.all():
        data = data.take(has_weight)
    if base_rates or data.weight is not None:
        data.test_weight = _test_weight(weight[has_weight], actual, classes, base_rates)
    table = matrix.to_array(classes, data.X)
    _require_usable(limits, matrix, data.X)

    named = roles.named + ([scores.column] if scores else [])
    dropped = list(dict.fromkeys(frame.columns[find_columns(named, frame.columns, "by the options given")]))
    empty = [column for column in data.X.columns[data.X.isna().all()] if column not in dropped]
    dropped += empty
    encoder = Encoder.learn(data.X, dropped, source.types)
    kinds = {column.name: column.kind for column in encoder.columns}
    data.schema = encoder.schema().as_written_in(source)

    intake = Intake(data, matrix, classes, actual, table, dropped, kinds, limits, base_rates, scores=scores)
    intake.given_groups, intake.given_time = data.groups, data.time
    if roles.baseline is not None:
        intake.current = baseline_actions(frame, roles.baseline, intake.actions)[has_weight]
    if roles.ids is not None:
        intake.ids = as_ids(frame, roles.ids)[has_weight]
    intake.notes = _notes(intake, empty)
    if not has_weight.all():
        intake.notes.insert(0, f"Rows left out because their weight is 0: {(~has_weight).sum():,}.")
    intake.warnings = _warnings(intake) + _repeated_identifiers(intake, roles)
    _keep_copies_together(intake, encoder)
    return intake


def _keep_copies_together(intake: Intake, encoder: Encoder) -> None:
    data = intake.data
    rows = replace(Rows.of_labels(intake.actual, data.groups, data.time), x=encoder.encode(data.X))
    if copies := find_copies(rows, encoder, data.X):
        data.groups, data.time = copies.groups, copies.time
        intake.warnings.append(copies.in_words())


def _repeated_identifiers(intake: Intake, roles: Roles) -> list[str]:
    if roles.groups is not None:
        return []
    frame = intake.data.X
    with_other_roles = find_columns(replace(roles, drop=[]).named, frame.columns, "by the options given")
    others = frame.drop(columns=frame.columns[with_other_roles])
    return repeated_identifiers(others, intake.ids, in_time_order=roles.time is not None)


def _test_weight(weight: Array, actual: Array, classes: Array, base_rates: dict[str, float]) -> Array:
    shares = None
    if base_rates:
        priors = np.bincount(actual, weight) / weight.sum()
        shares = true_shares(base_rates, classes, priors, known=[text_of(label) for label in classes])
    return reweighted(weight, actual, shares) / weight.mean()


def _require_usable(limits: list[Limit], costs: CostMatrix, frame: pd.DataFrame) -> None:
    require_actions(limits, costs.actions)
    require_rates(limits)
    for limit in limits:
        limit.use(frame)


def _notes(intake: Intake, empty: list[str]) -> list[str]:
    kinds = [*(column_kind.kind for column_kind in KINDS), DroppedColumn.kind]
    notes = [classes_in_words(intake.class_sizes), *columns_in_words(intake.kinds, kinds)]
    if empty:
        notes.append(f"Dropped because they have no values: {listing(empty)}.")
    return notes


def _warnings(intake: Intake) -> list[str]:
    warnings = list(intake.costs.warnings)
    present = intake.costs.names_of(intake.classes)
    absent = [name for name in intake.costs.classes if name not in present]
    if absent:
        warnings.append(f"The costs name {listing(absent)}, which no row has. It is never the answer.")
    rare = [label for label, size in intake.class_sizes.items() if size < _FEW_ROWS]
    if rare:
        warnings.append(f"There are fewer than {_FEW_ROWS} rows of {listing(rare)}, so their costs are uncertain.")
    warnings += Reversals(intake.costs, intake.classes).add(intake.data.X).warnings()
    if intake.scores:
        warnings += _score_warnings(intake, intake.scores)
    return warnings + suspect_columns(intake.data.X.drop(columns=intake.drop), intake.actual)


def _score_warnings(intake: Intake, scores: Scores) -> list[str]:
    """Refuse scores that cannot be used, and warn of those that point the wrong way."""
    if len(intake.classes) != 2:
        raise MisclassError(f"Scores are for one of two classes, and there are {len(intake.classes)}. Leave them out.")
    positive = scored_class(scores.positive, intake.classes)
    ranks = pd.Series(as_numbers(intake.data.X[scores.column])).rank()
    is_positive = intake.actual == positive
    if not ranks[is_positive].mean() < ranks[~is_positive].mean():
        return []
    other = text_of(intake.classes[1 - positive])
    return [
        f"High values of {scores.column!r} go with {other!r}, not with {text_of(scores.positive)!r}, so they are of no "
        f"use as given. Did you mean --scores {scores.column}:{other}?"
    ]
