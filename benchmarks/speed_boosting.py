"""The boosting engine against its peers: the same data, folds and settings, on one thread, in one process."""

from collections.abc import Callable
from functools import partial

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.ensemble import AdaBoostClassifier
from sklearn.tree import DecisionTreeClassifier

from benchmarks import speed_peers
from benchmarks.docs import speed_table
from benchmarks.timing import Split, first_folds, timed
from misclass import CostBoostClassifier, load_dataset

# From training features, training classes and test features to answers.
FitAndPredict = Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]

# How many of each set's ten folds are run.
FOLDS_OF_SET = {"diabetes": 10, "vehicle": 10, "mfeat-zer": 2, "spambase": 3, "pendigits": 2, "letter": 2}
_NEGATIVE_COST = 0.7
_DEEP_ROUNDS = 20
_SHALLOW_ROUNDS = 50
_SHALLOW_DEPTHS = (1, 3)


def deep_trees() -> str:
    """Time AdaC2 on deep trees against the same loop on scikit-learn's tree."""
    costs = {1: {0: 1}, 0: {1: _NEGATIVE_COST}}
    model = CostBoostClassifier("adac2", costs=costs, n_estimators=_DEEP_ROUNDS, random_state=0)
    ours = partial(_fit_and_predict, model)
    peer = partial(speed_peers.adac2_loop, negative_cost=_NEGATIVE_COST, rounds=_DEEP_ROUNDS)
    return speed_table([_measure(dataset, ours, peer) for dataset in FOLDS_OF_SET])


def shallow_trees() -> str:
    """Time AdaBoost on shallow trees against `AdaBoostClassifier`."""
    rows = []
    for depth in _SHALLOW_DEPTHS:
        our_model = CostBoostClassifier(
            "adaboost", n_estimators=_SHALLOW_ROUNDS, max_depth=depth, min_samples_leaf=1, resample=False
        )
        tree = DecisionTreeClassifier(criterion="entropy", max_depth=depth)
        peer_model = AdaBoostClassifier(tree, n_estimators=_SHALLOW_ROUNDS, random_state=0)

        ours = partial(_fit_and_predict, our_model)
        peer = partial(_fit_and_predict, peer_model)
        rows += [_measure(dataset, ours, peer, remark=f", depth {depth}") for dataset in FOLDS_OF_SET]
    return speed_table(rows)


def _measure(dataset: str, ours: FitAndPredict, peer: FitAndPredict, remark: str = "") -> dict[str, str | float]:
    X, labels = load_dataset(dataset)
    x = X.to_numpy(float)
    y = (labels == labels.value_counts().idxmin()).to_numpy(int)
    splits = first_folds(y, FOLDS_OF_SET[dataset])

    _percent_errors(ours, x, y, splits[:1])  # loads the compiled kernels
    our_run = timed(_percent_errors, ours, x, y, splits)
    peer_run = timed(_percent_errors, peer, x, y, splits)
    return {
        "set": f"{dataset} ({len(y):,} rows){remark}",
        "ms a fold": 1000 * our_run.seconds / len(splits),
        "× the peer": peer_run.seconds / our_run.seconds,
        "% errors: ours": our_run.result,
        "the peer": peer_run.result,
    }


def _percent_errors(fit_and_predict: FitAndPredict, x: np.ndarray, y: np.ndarray, splits: list[Split]) -> float:
    error_rates = []
    for train, test in splits:
        answers = fit_and_predict(x[train], y[train], x[test])
        error_rates.append(np.mean(answers != y[test]))
    return 100 * float(np.mean(error_rates))


def _fit_and_predict(model: BaseEstimator, x_train: np.ndarray, y_train: np.ndarray, x_test: np.ndarray) -> np.ndarray:
    return model.fit(x_train, y_train).predict(x_test)
