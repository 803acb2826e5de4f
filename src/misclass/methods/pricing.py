"""Out-of-fold outputs for a method that has no validation of its own, and the rows that prices are found on."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from sklearn.base import clone

from misclass.arrays import Array
from misclass.costs.pricing_rows import PricingRows
from misclass.errors import MisclassError
from misclass.features.kinds.dropped import DroppedColumn
from misclass.features.rows import Rows
from misclass.methods.asking import Query, query_for, scores_of
from misclass.methods.batches import fit_many
from misclass.methods.training_data import Problem, TrainingData
from misclass.names import positions
from misclass.seeds import generator

if TYPE_CHECKING:
    from misclass.methods.base import CostClassifier

_MOST_PRICING_ROWS = 50_000
_COARSE = 0.2  # distinct scores for each row
_NOT_BY_HEART = 0.75  # the error on the training rows over that out of fold


class Validated(NamedTuple):
    """What a method says about training rows when it has not seen them."""

    rows: Array
    scores: Array


def cross_validated(model: "CostClassifier", problem: Problem) -> Validated:
    """Fit the method again on each fold, without its limits, until enough rows have been tested."""
    training = problem.training
    dropped = [column.name for column in training.encoder.columns if isinstance(column, DroppedColumn)]
    tested = []
    scores = []
    for split in training.rows.validation_splits(5, generator(problem.seed, "prices")):
        rows = training.rows.take(split.train)
        if np.count_nonzero(rows.counts()) < 2:
            continue
        labels = training.classes[rows.y]
        frame = training.frame.iloc[split.train]
        fold = TrainingData.of(frame, labels, rows.weight, dropped, rows.groups, rows.time, training.schema)
        copy = clone(model).set_params(limits=None, costs=problem.costs, random_state=problem.seed)
        fit_many([(copy, fold)])

        query = query_for(copy, training.frame.iloc[split.test])
        of_all_classes = np.zeros((len(split.test), len(training.classes)))
        of_all_classes[:, positions(copy.classes_, training.classes)] = scores_of(copy, query)
        scores.append(of_all_classes)
        tested.append(split.test)
        if sum(map(len, tested)) >= _MOST_PRICING_ROWS:
            break
    if not tested:
        raise MisclassError("No fold has two classes to train on, so the limits cannot be priced. Bring more rows.")
    return Validated(np.concatenate(tested), np.concatenate(scores))


def pricing_rows(model: "CostClassifier", validated: Validated, problem: Problem, columns: list[str]) -> PricingRows:
    """Keep what prices need of the validated rows, or of a sample of them.

    A model with few distinct scores moves whole blocks of rows across a price, and each fold's model has other values
    for those blocks. Its prices are found on its own scores, unless it knows its training rows by heart.
    """
    chosen = generator(problem.seed, "pricing rows").permutation(len(validated.rows))[:_MOST_PRICING_ROWS]
    index = validated.rows[chosen]
    rows = problem.rows.take(index)
    frame = problem.training.frame.iloc[index]
    scores = validated.scores[chosen]

    own_scores = scores_of(model, Query(frame, rows.x))
    is_coarse = len(np.unique(own_scores, axis=0)) <= _COARSE * len(rows)
    if is_coarse and _squared_error(own_scores, rows) >= _NOT_BY_HEART * _squared_error(scores, rows):
        scores = own_scores
    return PricingRows.of(scores, rows.y, rows.weight, frame, columns)


def _squared_error(scores: Array, rows: Rows) -> float:
    errors = np.square(scores - np.eye(rows.n_classes)[rows.y]).sum(axis=1)
    return float(np.average(errors, weights=rows.weight))
