"""Learning from the columns which rows the old rule gave which action."""

import warnings
from dataclasses import replace

import numpy as np
import pandas as pd

from misclass._utils.arrays import Array
from misclass._utils.names import positions, text_of
from misclass._utils.seeds import generator
from misclass.data.dataset import Dataset
from misclass.decision.action_log import LEAST_CHANCE
from misclass.estimators.base import CostClassifier, fit_on_dataset
from misclass.estimators.registry import make_classifier

_N_FOLDS = 3
_CERTAIN = 0.95  # an estimated chance of an action, above which the old rule is taken to have had no other
_MOST_CERTAIN = 0.01  # of the rows


def imitate_old_rule(data: Dataset, taken: pd.Series, seed: int) -> tuple[pd.Series, CostClassifier]:
    """Learn the old rule from the actions that it took. Gives its likeliest action on each row, and its model."""
    known = replace(data, y=taken.to_numpy(object), is_labelled=None).take(taken.notna().to_numpy())
    model = _fit_quickly(replace(known, y=known.y.astype(str)), seed)
    with warnings.catch_warnings(action="ignore"):
        return pd.Series(model.predict(data.X), data.X.index, name=taken.name), model


def imitate_further_hiding(
    data: Dataset, today: pd.Series, is_open: Array, is_hidden: Array, seed: int
) -> tuple[pd.Series, CostClassifier | None]:
    """Learn which rows were all but certain to have their outcome hidden, although today's rule leaves them open.

    An earlier model on top of that rule makes such rows. No weight can make up for them.

    Returns
    -------
    today : Series
        With the likeliest action taken in those rows.
    imitation : classifier or None
        It gives that action, and an open one for all other rows. None if there are hardly any such rows.
    """
    assert data.taken is not None
    if not (is_open & is_hidden).any():
        return today, None
    opening = text_of(today[is_open].iloc[0])
    _, imitation = imitate_old_rule(data, data.taken.map(text_of).where(is_hidden, opening).where(is_open), seed)
    with warnings.catch_warnings(action="ignore"):
        chances = imitation.predict_proba(data.X)[:, imitation.classes_ != opening].sum(axis=1)
        likeliest = imitation.predict(data.X)
    if np.average(is_open & (chances > _CERTAIN), weights=data.weight) <= _MOST_CERTAIN:
        return today, None
    return today.astype(object).mask(is_open & (likeliest != opening), likeliest), imitation


def weigh_by_estimated_chance(data: Dataset, seed: int) -> Dataset:
    """Weigh each row by one over its chance of having an outcome, which is estimated out of fold."""
    seen = replace(data, y=data.has_outcome, is_labelled=None, time=None)
    chance = np.full(len(data), data.has_outcome.mean())
    for split in seen.bare_rows().validation_splits(_N_FOLDS, generator(seed, "chance of an outcome")):
        if len(np.unique(seen.y[split.train])) > 1:
            model = _fit_quickly(seen.take(split.train), seed)
            with warnings.catch_warnings(action="ignore"):
                chance[split.test] = model.predict_proba(data.X.iloc[split.test])[
                    :, positions([True], model.classes_)[0]
                ]
    return replace(data, weight=(1 if data.weight is None else data.weight) / np.maximum(chance, LEAST_CHANCE))


def _fit_quickly(data: Dataset, seed: int) -> CostClassifier:
    model = make_classifier("min-risk-gbdt", random_state=seed, effort="low", drop=list(data.not_learned) or None)
    with warnings.catch_warnings(action="ignore"):
        return fit_on_dataset(model, replace(data, time=None, todays_rule=None))
