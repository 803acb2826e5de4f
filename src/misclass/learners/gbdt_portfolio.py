"""The learner `gbdt`: LightGBM under a few configurations, each bagged over the folds, and then blended."""

from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from misclass._utils.arrays import Array
from misclass.data.rows import Rows
from misclass.learners.base import Learner
from misclass.learners.boosted_trees import MOST_LEAVES
from misclass.learners.gbdt import Boosted, Gbdt, fit_gbdt
from misclass.learners.mixture import mix
from misclass.learners.validation import Candidate, Fold, Validation

# A portfolio pays between these numbers of rows.
_FEWEST_ROWS = 500
_MOST_ROWS = 50_000
_WIDE = 120  # features times classes, since each class has its own trees
_EXTRA_ROUNDS = 1.1  # for the final model, which has more rows than those of the folds


class Configuration(NamedTuple):
    """One way to grow the trees.

    Attributes
    ----------
    name : str
        Gives it random numbers of its own.
    column_share, row_share : float
        What a split may choose from, and what a tree learns from.
    smallest_leaf : int
        In rows.
    penalty : float
        On the squares of the leaves' values.
    learning_rate : float
        At normal effort. Many rows or classes raise it.
    focus : float
        A split's gain is multiplied by this power of its feature's gain under the configuration before.
    """

    name: str
    column_share: float
    row_share: float = 1.0
    smallest_leaf: int = 5
    penalty: float = 1.0
    learning_rate: float = 0.1
    focus: float = 0.0


# Sampling evens out noise, and suits many weak effects. But it seldom offers an interaction's columns in a row.
SAMPLED = Configuration("gbdt", column_share=0.4, row_share=0.8, smallest_leaf=20, learning_rate=0.06)
# Every split sees every column and row, so an interaction is followed up as soon as a tree meets it.
GREEDY = Configuration("greedy gbdt", column_share=1.0, penalty=4.0)
# Few splits are wasted on the columns that the configuration before found to be noise.
FOCUSED = Configuration("focused gbdt", column_share=0.7, focus=0.7)


class GbdtLearner(Learner):
    """Boosted trees, with the number of rounds found on the validation rows."""

    can_be_monotone = True

    def fit(self, validation: Validation) -> Candidate:
        """Fit the sampled trees, then the challengers until one falls behind them, and blend what was fitted.

        The sampled trees are tried with and without the target encodings: with many rows for each value, the plain
        codes can win. The challengers read the features that were chosen.
        """
        widths = [len(validation.rows.levels)]  # numbers of features; the target encodings come last
        if validation.n_target_encoded:
            widths.append(widths[0] - validation.n_target_encoded)
        refit = len(validation.held) < len(validation.rows)  # only some of the folds are in use

        latest = _FoldFitter(SAMPLED, validation)
        sampled = validation.search(latest, widths, refit)
        candidates = [sampled]
        for configuration in _challengers(validation, sampled.option):
            latest = _FoldFitter(configuration, validation, latest.fits)
            candidate = validation.challenge(latest, sampled.option, sampled, refit)
            if candidate is None:
                break
            candidates.append(candidate)

        if len(candidates) == 1:
            return sampled
        blended, _ = mix(candidates, validation.held, is_slow=np.ones(len(candidates), bool))
        return blended


def _challengers(validation: Validation, n_features: int) -> list[Configuration]:
    """List the configurations that may be worth their time on these rows."""
    rows = validation.rows
    if validation.effort < 1 or validation.gives_fold_models or not _FEWEST_ROWS <= len(rows) <= _MOST_ROWS:
        return []
    return [FOCUSED] if _is_wide(n_features, rows.n_classes) else [GREEDY, FOCUSED]


@dataclass
class _FoldFitter:
    """Fits one configuration to one fold at a time.

    Attributes
    ----------
    configuration : Configuration
        How the trees are grown.
    validation : Validation
        Has the folds.
    earlier : dict
        The `fits` of the configuration before. A fold takes its focus from its own, which never saw its test rows.
    fits : dict
        What has been fitted, by the number of features and then by fold.
    """

    configuration: Configuration
    validation: Validation
    earlier: dict[int, dict[int, Boosted]] = field(default_factory=dict)
    fits: dict[int, dict[int, Boosted]] = field(default_factory=dict)

    def __call__(self, fold: Fold, width: int) -> Gbdt:
        """Stop a fold's model early, and give the final one a few more rounds than their mean."""
        validation = self.validation
        fits = self.fits.setdefault(width, {})
        seed = validation.seed_for(self.configuration.name, fold)
        settings = _settings(self.configuration, validation, width)
        if self.configuration.focus:
            settings["feature_contri"] = _relevance(self.earlier[width][fold.number].gains, self.configuration.focus)

        if fold.test is None:
            rounds = int(np.mean([fit.rounds for fit in fits.values()]) * _EXTRA_ROUNDS)
            watched = None
        else:
            rounds = int(np.clip(2000 / validation.rows.n_classes, 100, 600) * validation.effort**0.5)
            watched = _narrow(fold.test, width)
        fits[fold.number] = fit_gbdt(_narrow(fold.train, width), seed, rounds, watched, **settings)
        return fits[fold.number].model


def _narrow(rows: Rows, width: int) -> Rows:
    return replace(rows, x=rows.x[:, :width], levels=rows.levels[:width])


def _relevance(gains: Array, focus: float) -> list[float]:
    """Give factors of up to about 1. None is 0, so that a feature can still be used where no other helps."""
    return ((gains / (gains.max() or 1.0)) ** focus + 1e-3).tolist()


def _is_wide(n_features: int, n_classes: int) -> bool:
    return n_features * n_classes > _WIDE


def _settings(configuration: Configuration, validation: Validation, n_features: int) -> dict[str, Any]:
    """Put a configuration into LightGBM's terms, with trees whose size suits the table."""
    n_rows, n_classes = len(validation.rows), validation.rows.n_classes
    learning_rate = configuration.learning_rate
    if n_classes > 2 or n_rows >= 50_000:
        learning_rate = 0.1 if n_classes < 6 else 0.15

    settings = {
        "learning_rate": learning_rate / validation.effort**0.5,
        "num_leaves": int(np.clip(n_rows**0.5 / 3, 4, MOST_LEAVES - 1)),
        "min_data_in_leaf": int(np.clip(n_rows // (20 * n_classes), 1, configuration.smallest_leaf)),
        "lambda_l2": configuration.penalty,
        "bagging_fraction": configuration.row_share if n_rows >= 50 else 1.0,
        "bagging_freq": 1,
    }
    # A split needs a choice. Offered one column alone, it takes that even if it is noise.
    column_share = min(1.0, max(configuration.column_share, 2 / n_features))
    if _is_wide(n_features, n_classes):  # fewer and coarser histograms
        return settings | {"feature_fraction": column_share, "max_bin": 63}
    return settings | {"feature_fraction_bynode": column_share, "max_bin": 255}
