"""Checking the rows that a model is evaluated on, and saying which were left out."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pandas as pd

from misclass.aliases import NameOrColumn, TableLike
from misclass.arrays import Array
from misclass.costs.base_rates import reweighted, true_shares
from misclass.costs.matrix import CostMatrix, action_labels
from misclass.errors import MisclassError, listing, row_count, suggestion
from misclass.features.copies import find_copies
from misclass.features.identifiers import as_ids
from misclass.features.per_row import as_weights, baseline_actions, column_names, numbered_by, values_of
from misclass.features.rows import Rows
from misclass.methods.asking import Query, query_for
from misclass.methods.base import CostClassifier
from misclass.monitoring.periods import Times
from misclass.monitoring.seen import later_times, new_ids
from misclass.names import NOT_FOUND, find_columns, positions, text_of
from misclass.reading.cells import as_text, is_missing

UNLABELLED = NOT_FOUND


class NoNewRowsError(MisclassError):
    """The model was trained on every row of the table."""


class Roles(NamedTuple):
    """What is said of each row beside its features: by a column's name, or as a value for each row."""

    labels: NameOrColumn | None = None
    time: NameOrColumn | None = None
    groups: NameOrColumn | None = None
    ids: NameOrColumn | None = None
    weight: NameOrColumn | None = None
    baseline: NameOrColumn | None = None


@dataclass
class Intake:
    """The rows that are new to a model.

    Attributes
    ----------
    query : Query
        The rows, as they were given and encoded.
    costs : CostMatrix
        What the answers are priced by.
    base_rates : dict of str to float
        The true shares that the user gave.
    classes : ndarray of shape (n_classes,)
        The model's classes, and then any others of the costs that these rows have.
    actual : ndarray of shape (n_rows,)
        Each row's class as a number, or `UNLABELLED`.
    weight : ndarray of shape (n_rows,)
        How much each row counts, base rates included.
    groups, current : ndarray of shape (n_rows,), optional
        Each row's group and today's action, as numbers.
    times : Times, optional
        Each row's time.
    notes, warnings : list of str
        What was understood, and what may be wrong.
    """

    query: Query
    costs: CostMatrix
    base_rates: dict[str, float]
    classes: Array
    actual: Array
    weight: Array
    groups: Array | None = None
    current: Array | None = None
    times: Times | None = None
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    @property
    def is_labelled(self) -> Array:
        """Which rows have a known outcome."""
        return self.actual != UNLABELLED

    @property
    def class_shares(self) -> Array:
        """Each class's share of the rows that have a label."""
        class_weights = np.bincount(self.actual[self.is_labelled], self.weight[self.is_labelled], len(self.classes))
        return class_weights / (class_weights.sum() or 1)


def take_in(
    model: CostClassifier, X: TableLike, roles: Roles, costs: CostMatrix, base_rates: dict[str, float]
) -> Intake:
    """Check a table and its roles, and leave out the rows that have no weight or that the model was trained on."""
    frame = model.encoder_.aligned(X, type(model).__name__)
    if not len(frame):
        raise MisclassError("The table has no rows. Give the rows that came after training.")
    notes = list(costs.notes)
    warnings = list(costs.warnings)

    weight = as_weights(frame, roles.weight)
    if not weight.all():
        notes.append(f"Rows left out because their weight is 0: {(weight == 0).sum():,}.")
    kept = (weight > 0) & _is_new(model, frame, roles.ids, notes, warnings)
    if not kept.any():
        raise NoNewRowsError("The model was trained on every row of this table, as the ids show. Give newer rows.")

    actual, classes = _numbered(_labels(frame, roles.labels)[kept], model.classes_, costs)
    intake = Intake(query_for(model, frame[kept]), costs, base_rates, classes, actual, weight[kept])
    intake.notes, intake.warnings = notes, warnings
    if roles.groups is not None:
        intake.groups, _ = pd.factorize(values_of(frame, roles.groups, "groups")[kept])
    _keep_copies_together(model, intake)
    if roles.baseline is not None:
        intake.current = baseline_actions(frame, roles.baseline, action_labels(costs, classes))[kept]
    if roles.time is not None:
        intake.times = Times.of(values_of(frame, roles.time, "time")[kept])
    if base_rates:
        true_shares(base_rates, model.classes_, model.priors_, costs.classes)  # which refuses a mistyped one
        _weigh_to_base_rates(intake)
    if roles.ids is None or model.seen_ids_ is None:
        intake.warnings += _doubts_about_newness(model, intake)
    return intake


def _is_new(
    model: CostClassifier, frame: pd.DataFrame, ids: NameOrColumn | None, notes: list[str], warnings: list[str]
) -> Array:
    is_new = None if ids is None else new_ids(model, as_ids(frame, ids))
    if is_new is not None:
        notes.append(f"Rows left out because the model was trained on them: {(~is_new).sum():,}.")
        return is_new
    if ids is not None:
        warnings.append(
            "The model does not know its training rows' ids, so no row is left out, and any that it was trained on "
            "flatter it. A model knows them if it comes from compare with --id."
        )
    elif model.seen_ids_ is not None:
        notes.append("All rows are taken to be new to the model. Give --id to leave out those that it was trained on.")
    return np.ones(len(frame), bool)


def _keep_copies_together(model: CostClassifier, intake: Intake) -> None:
    """Put a row and its copies in one group, or they would pass for more evidence than they are."""
    outcomes = intake.actual - UNLABELLED  # from 0, with no label as a class of its own
    rows = Rows(intake.query.x, outcomes, intake.weight, model.encoder_.levels, len(intake.classes) + 1, intake.groups)
    copies = find_copies(rows, model.encoder_, intake.query.frame)
    if copies and copies.kept_together:
        intake.groups = copies.groups
        n_copies = len(rows) - len(np.unique(copies.originals))
        intake.notes.append(f"Rows that are copies of others, and so are no further evidence: {n_copies:,}.")


def _doubts_about_newness(model: CostClassifier, intake: Intake) -> list[str]:
    is_later = None if intake.times is None else later_times(model, intake.times.values)
    if is_later is None or is_later.all():
        return []
    return [
        f"The model's training reaches up to the time of {row_count((~is_later).sum())} here. If it was trained on "
        "them they flatter it: remove them, or give --id to both compare and evaluate."
    ]


def _labels(frame: pd.DataFrame, labels: NameOrColumn | None) -> pd.Series:
    if labels is None:
        return pd.Series([None] * len(frame))
    if names := column_names(labels):
        [column_index] = find_columns(names, frame.columns, "as the target")
        return frame.iloc[:, column_index]

    values = np.asarray(labels, dtype=object)
    if values.shape not in [(len(frame),), (len(frame), 1)]:
        raise MisclassError(
            f"y needs one label for each row, but X has {len(frame):,} rows and y the shape {values.shape}. Give None "
            "for an outcome that is not known yet."
        )
    return pd.Series(values.ravel())


def _numbered(labels: pd.Series, model_classes: Array, costs: CostMatrix) -> tuple[Array, Array]:
    """Number the labels. A class that the model never saw still has its cost, if the costs name it."""
    texts = as_text(labels)
    cost_numbers = np.where(texts.isna(), UNLABELLED, numbered_by(texts.fillna(""), costs.classes))
    strangers = texts[(cost_numbers == NOT_FOUND) & ~is_missing(texts)]
    if len(strangers):
        shown = ", ".join(f"{text!r}{suggestion(text, costs.classes)}" for text in strangers.unique()[:12])
        raise MisclassError(
            f"In {row_count(len(strangers))} the outcome is none of the classes {listing(costs.classes)}: {shown}. "
            "Correct it, or leave it empty if it is not known yet."
        )

    known = positions(costs.names_of(model_classes), costs.classes)
    others = [number for number in np.unique(cost_numbers) if number != UNLABELLED and number not in known]
    classes = model_classes
    if others:
        classes = np.array([*model_classes.tolist(), *(costs.classes[number] for number in others)], dtype=object)
    return pd.Index([*known, *others]).get_indexer(cost_numbers), classes


def _weigh_to_base_rates(intake: Intake) -> None:
    labelled = intake.is_labelled
    if not labelled.any():
        intake.notes.append("Without labels the rows cannot be weighted to the base rates, and count as they come.")
        return

    shares_here = intake.class_shares
    if not shares_here.all():
        absent = listing(map(text_of, intake.classes[shares_here == 0]))
        raise MisclassError(
            f"No row is of the class {absent}, so the table cannot be weighted to the base rates. Bring more rows, or "
            "leave out --base-rate if this table was not sampled."
        )
    shares = true_shares(intake.base_rates, intake.classes, shares_here, intake.costs.classes)
    intake.weight[labelled] = reweighted(intake.weight[labelled], intake.actual[labelled], shares)
