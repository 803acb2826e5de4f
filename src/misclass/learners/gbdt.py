"""Gradient boosting by LightGBM, kept in its text format, which its later versions promise to read."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy.special import expit

from misclass._utils.arrays import Array, softmax
from misclass._utils.deadlines import checkpoint
from misclass._utils.storable import storable
from misclass._utils.threads import openmp_cores
from misclass.data.rows import Rows
from misclass.learners.base import Learner
from misclass.learners.boosted_trees import MOST_LEAVES, Trees, read_trees, scores
from misclass.learners.validation import Candidate, Fold, Validation

_PATIENCE = 25  # rounds without a gain
_COLUMN_SHARE = 0.4
_EXTRA_ROUNDS = 1.1  # for the final model, which has more rows than those of the folds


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
    """A model, and the number of rounds that it kept."""

    model: Gbdt
    rounds: int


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
        The model and its rounds.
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
    return Boosted(Gbdt(booster.model_to_string()), booster.best_iteration or rounds)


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


class GbdtLearner(Learner):
    """Boosted trees, with the number of rounds found on the validation rows."""

    can_be_monotone = True

    def fit(self, validation: Validation) -> Candidate:
        """Stop each fold's model early, and give the final one a few more rounds than their mean.

        It is tried with and without the target encodings: with many rows for each value, the plain codes can win.
        """
        most_rounds = int(np.clip(2000 / validation.rows.n_classes, 100, 600) * validation.effort**0.5)
        rounds_by_width: dict[int, list[int]] = defaultdict(list)

        def fit_fold(fold: Fold, width: int) -> Gbdt:
            seed = validation.seed_for("gbdt", fold)
            settings = _settings_by_size(len(validation.rows), width, validation.rows.n_classes, validation.effort)
            train = _narrow(fold.train, width)
            if fold.test is None:
                return fit_gbdt(train, seed, int(np.mean(rounds_by_width[width]) * _EXTRA_ROUNDS), **settings).model
            boosted = fit_gbdt(train, seed, most_rounds, _narrow(fold.test, width), **settings)
            rounds_by_width[width].append(boosted.rounds)
            return boosted.model

        widths = [len(validation.rows.levels)]
        if validation.n_target_encoded:
            widths.append(widths[0] - validation.n_target_encoded)
        return validation.search(fit_fold, widths, refit=len(validation.held) < len(validation.rows))


def _narrow(rows: Rows, width: int) -> Rows:
    return replace(rows, x=rows.x[:, :width], levels=rows.levels[:width])


def _settings_by_size(n_rows: int, n_features: int, n_classes: int, effort: float) -> dict[str, Any]:
    if n_classes == 2 and n_rows < 50_000:
        learning_rate = 0.06
    elif n_classes < 6:
        learning_rate = 0.1
    else:
        learning_rate = 0.15

    settings = {
        "learning_rate": learning_rate / effort**0.5,
        "num_leaves": int(np.clip(n_rows**0.5 / 3, 4, MOST_LEAVES - 1)),
        "min_data_in_leaf": int(np.clip(n_rows // (20 * n_classes), 1, 20)),
        "bagging_fraction": 0.8 if n_rows >= 50 else 1.0,
        "bagging_freq": 1,
    }
    # A split needs a choice. Offered one column alone, it takes that even if it is noise.
    column_share = min(1.0, max(_COLUMN_SHARE, 2 / n_features))
    # Each class has its own trees, so wide tables and many classes need fewer and coarser histograms.
    if n_features * n_classes > 120:
        return settings | {"feature_fraction": column_share, "max_bin": 63}
    return settings | {"feature_fraction_bynode": column_share, "max_bin": 255}
