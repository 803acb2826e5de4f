"""Gradient boosting by LightGBM, kept in its text format, which its later versions promise to read."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from misclass.arrays import Array
from misclass.features.rows import Rows
from misclass.learners.base import Candidate, Validation
from misclass.seeds import derive
from misclass.threads import cores


@dataclass
class Gbdt:
    """A fitted LightGBM model."""

    text: str

    @cached_property
    def _booster(self) -> Any:
        import lightgbm

        return lightgbm.Booster(model_str=self.text)

    def probabilities(self, x: Array) -> Array:
        """A row of probabilities for each row."""
        found = self._booster.predict(x, num_threads=cores())
        return np.column_stack([1 - found, found]) if found.ndim == 1 else found


def fit_gbdt(rows: Rows, seed: int, rounds: int = 100, watched: Rows | None = None, **changes: Any) -> tuple[Gbdt, int]:
    """A model and its number of rounds: `rounds`, or fewer if the loss on `watched` stops falling."""
    import lightgbm

    settings = {
        **(
            {"objective": "binary"} if rows.n_classes == 2 else {"objective": "multiclass", "num_class": rows.n_classes}
        ),
        "min_data_in_leaf": int(np.clip(len(rows) // 20, 1, 20)),
        "min_data_in_bin": 1 if len(rows) < 1000 else 3,
        "min_data_per_group": int(np.clip(len(rows) // 40, 2, 100)),
        "lambda_l2": 1.0,
        "feature_pre_filter": False,
        "seed": seed,
        "deterministic": True,
        "force_col_wise": True,
        "num_threads": cores() if rows.x.size > 200_000 else 1,
        "verbosity": -1,
    } | changes

    def dataset(part: Rows, reference: Any = None) -> Any:
        nominal = np.flatnonzero(part.levels).tolist()
        weight = part.weight / rows.weight.mean()
        return lightgbm.Dataset(part.x, part.y, reference, weight, categorical_feature=nominal, params=settings)

    data = dataset(rows)
    watching: dict[str, Any] = {}
    if watched is not None:
        stop = lightgbm.early_stopping(25, verbose=False, min_delta=1e-4 if rows.n_classes > 2 else 1e-5)
        watching = {"valid_sets": [dataset(watched, data)], "callbacks": [stop]}
    booster = lightgbm.train(settings, data, rounds, keep_training_booster=True, **watching)
    return Gbdt(booster.model_to_string()), booster.best_iteration or rounds


def gbdt(validation: Validation) -> Candidate:
    """Boosted trees, with the number of rounds found on the validation rows."""
    (size, columns), classes = validation.rows.x.shape, validation.rows.n_classes
    rate = 0.06 if classes == 2 and size < 50_000 else 0.1 if classes < 6 else 0.15
    wide = columns * classes > 120  # each class has its own trees, so these need coarser and fewer histograms
    changes = {
        "learning_rate": rate / validation.effort**0.5,
        "num_leaves": int(np.clip(size**0.5 / 3, 4, 63)),
        "min_data_in_leaf": int(np.clip(size // (20 * classes), 1, 20)),
        "feature_fraction" if wide else "feature_fraction_bynode": 0.4,
        "max_bin": 63 if wide else 255,
        "bagging_fraction": 0.8 if size >= 50 else 1.0,
        "bagging_freq": 1,
    }
    most = int(np.clip(2000 / classes, 100, 600) * validation.effort**0.5)
    found: list[int] = []

    def fit(rows: Rows, _: None, fold: int) -> Gbdt:
        seed = derive(validation.seed, "gbdt", fold)
        if fold == len(validation.folds):
            return fit_gbdt(rows, seed, int(np.mean(found) * 1.1), **changes)[0]
        model, rounds = fit_gbdt(rows, seed, most, validation.folds[fold][1], **changes)
        found.append(rounds)
        return model

    return validation.search(fit, [None])
