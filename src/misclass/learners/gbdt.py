"""Gradient boosting by LightGBM, kept in its text format, which its later versions promise to read."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy.special import expit

from misclass._utils.arrays import Array, softmax
from misclass._utils.deadlines import checkpoint
from misclass._utils.storable import storable
from misclass._utils.threads import openmp_cores
from misclass.data.rows import Rows
from misclass.learners.boosted_trees import Trees, read_trees, scores

_PATIENCE = 25  # rounds without a gain


@storable("lightgbm")
@dataclass
class Gbdt:
    """A fitted LightGBM model."""

    text: str

    @cached_property
    def trees(self) -> Trees:
        """What the text says."""
        return read_trees(self.text)

    def probabilities(self, x: Array) -> Array:
        """Give the booster's probabilities."""
        summed = scores(self.trees, x)
        if self.trees.n_scores > 1:
            return softmax(summed)
        of_second = expit(summed)
        return np.hstack([1 - of_second, of_second])


class Boosted(NamedTuple):
    """A model, the number of rounds that it kept, and how much its splits on each feature lowered the training loss."""

    model: Gbdt
    rounds: int
    gains: Array


def fit_gbdt(rows: Rows, seed: int, rounds: int = 100, watched: Rows | None = None, **changes: Any) -> Boosted:
    """Train LightGBM.

    Parameters
    ----------
    rows : Rows
        The training rows.
    seed : int
        Of the sampling of rows and columns.
    rounds : int
        The most rounds.
    watched : Rows, optional
        Training stops when the loss on these rows no longer falls.
    **changes
        LightGBM's settings, in place of ours.

    Returns
    -------
    Boosted
        The model, its rounds and its gains.
    """
    import lightgbm

    settings = _base_settings(rows, seed) | changes
    categories = np.flatnonzero(rows.levels).tolist()

    def dataset(some_rows: Rows, reference: lightgbm.Dataset | None = None) -> lightgbm.Dataset:
        weight = some_rows.weight / rows.weight.mean()
        return lightgbm.Dataset(
            some_rows.x, some_rows.y, reference, weight, categorical_feature=categories, params=settings
        )

    training = dataset(rows)
    watched_sets = []
    callbacks: list[Callable[..., None]] = [lambda _: checkpoint()]
    if watched is not None:
        least_gain = 1e-4 if rows.n_classes > 2 else 1e-5
        watched_sets.append(dataset(watched, training))
        callbacks.append(lightgbm.early_stopping(_PATIENCE, verbose=False, min_delta=least_gain))
    booster = lightgbm.train(settings, training, rounds, watched_sets, keep_training_booster=True, callbacks=callbacks)
    return Boosted(
        Gbdt(booster.model_to_string()), booster.best_iteration or rounds, booster.feature_importance("gain")
    )


def _base_settings(rows: Rows, seed: int) -> dict[str, Any]:
    """Give LightGBM's defaults, but for what keeps small tables learnable and results repeatable."""
    is_large = rows.x.size > 200_000
    settings: dict[str, Any] = {
        "objective": "binary",
        "min_data_in_leaf": int(np.clip(len(rows) // 20, 1, 20)),
        "min_data_in_bin": 1 if len(rows) < 1000 else 3,
        "min_data_per_group": int(np.clip(len(rows) // 40, 2, 100)),
        "lambda_l2": 1.0,
        "feature_pre_filter": False,
        "seed": seed,
        "deterministic": True,
        # By rows it is quicker on one thread, but its sums would depend on the number of threads.
        "force_col_wise" if is_large else "force_row_wise": True,
        "num_threads": openmp_cores() if is_large else 1,
        "verbosity": -1,
    }
    if rows.n_classes > 2:
        settings |= {"objective": "multiclass", "num_class": rows.n_classes}
    if rows.monotone:
        # The basic method puts a bound between the sides of each split. The advanced one is known to break the order.
        directions = [rows.monotone.get(feature, 0) for feature in range(len(rows.levels))]
        settings |= {"monotone_constraints": directions, "monotone_constraints_method": "basic"}
    return settings
