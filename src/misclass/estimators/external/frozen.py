"""Matching a model that the user has fitted already with a table's columns and classes."""

from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.exceptions import NotFittedError
from sklearn.utils.validation import check_is_fitted

from misclass._utils.arrays import Array
from misclass._utils.names import NOT_FOUND, find_columns, positions
from misclass.errors import MisclassError, counted, listing
from misclass.estimators.external.inputs import RawTable
from misclass.estimators.training_data import TrainingData

_BEYOND_CHANCE = 3  # standard errors


def table_as_in_training(model: Any, training: TrainingData) -> RawTable:
    """Pick the columns that a fitted model knows: by name if both sides have names, and else by position."""
    table = RawTable.of_training(training, slice(None))
    names = [str(name) for name in getattr(model, "feature_names_in_", [])]
    if names and training.encoder.named:
        # LightGBM writes the spaces in a name as underscores.
        spellings = [column if column in names else column.replace(" ", "_") for column in table.columns]
        indices = find_columns(names, spellings, "by the frozen model, and so not to be dropped")
        return replace(table, columns=[table.columns[index] for index in indices], names=names)

    if not hasattr(model, "n_features_in_"):
        return table
    if model.n_features_in_ != len(table.columns):
        raise MisclassError(
            f"The frozen model was fitted on {counted(model.n_features_in_, 'column')}, but the table has "
            f"{len(table.columns)}. Give it the same columns in the same order, and name those that only the costs "
            "need in drop."
        )
    return replace(table, names=names or None)


def numbered_classes_of(model: Any, classes: Array) -> Array | None:
    """Give the labels that a fitted model knows as 0, 1, ..., or None if it knows the labels themselves."""
    try:
        check_is_fitted(model)
    except NotFittedError:
        raise MisclassError("The frozen model is not fitted. Fit it first, or leave out FrozenEstimator.") from None

    if NOT_FOUND not in positions(model.classes_, classes):
        return None
    if list(model.classes_) == list(range(len(classes))):
        return classes
    raise MisclassError(
        f"The frozen model knows the classes {listing(model.classes_)}, but the rows have {listing(classes)}. Give "
        "rows of each of its classes, with the labels that it was fitted on."
    )


def require_right_way_round(probabilities: Array, training: TrainingData) -> None:
    """Refuse a model whose numbers cannot stand for the labels in sorted order, since it is then worse than chance."""
    y = training.rows.y
    centred = probabilities - probabilities.mean(axis=0)
    lead_of_actual_class = centred[np.arange(len(y)), y]
    standard_error = np.sqrt(np.mean(centred**2) / len(y))
    if lead_of_actual_class.mean() < -_BEYOND_CHANCE * standard_error - np.finfo(np.float32).eps:
        raise MisclassError(
            f"The frozen model was fitted on numbered labels. Taking them for {listing(training.classes)}, in this "
            "order, makes it worse than chance. Give y and the costs with the numbers that it was fitted on."
        )
