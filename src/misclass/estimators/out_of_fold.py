"""Out-of-fold outputs, for a method that has no validation of its own."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from misclass._utils.arrays import Array
from misclass.data.rows import Rows

_N_FOLDS = 5


class OutOfFold(NamedTuple):
    """What a method says about training rows when it has not seen them."""

    rows: Array  # their numbers
    scores: Array


def cross_validate(
    fit_and_score: Callable[[Array, Array], Array],
    rows: Rows,
    rng: np.random.Generator,
    enough_rows: float = math.inf,
) -> OutOfFold:
    """Score each fold's test rows by a model of its training rows.

    Parameters
    ----------
    fit_and_score : callable
        Takes the numbers of the training rows and of the test rows, and gives a score for each test row and class.
    rows : Rows
        They make the folds, by their groups or times if they have any.
    rng : numpy.random.Generator
        For the folds.
    enough_rows : int, optional
        No further fold is fitted once so many rows have been tested.

    Returns
    -------
    OutOfFold
        A fold whose training rows are all of one class, which most estimators refuse, predicts that class.
    """
    tested = []
    scores = []
    for split in rows.validation_splits(_N_FOLDS, rng):
        if len(np.unique(rows.y[split.train])) < 2:
            scores.append(np.tile(rows.take(split.train).priors(), (len(split.test), 1)))
        else:
            scores.append(fit_and_score(split.train, split.test))
        tested.append(split.test)
        if sum(map(len, tested)) >= enough_rows:
            break
    return OutOfFold(np.concatenate(tested), np.concatenate(scores))
