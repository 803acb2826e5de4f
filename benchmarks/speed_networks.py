"""The network engine against its peers: the same data, folds and settings, on one thread, in one process."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd

from benchmarks import speed_peers
from benchmarks.docs import markdown, speed_table
from benchmarks.timing import Split, best_of_three, first_folds, timed
from misclass import SMOTEClassifier, SoftEnsembleClassifier, load_dataset
from misclass.engines.networks.engine import train
from misclass.engines.networks.model import TRAINRP, Examples, Job, NetworkSettings

# From training features, training classes, test features and the classes' costs to each method's answers.
Methods = Callable[[pd.DataFrame, np.ndarray, pd.DataFrame, np.ndarray], list[np.ndarray]]

# How many of each set's ten folds are run.
FOLDS_OF_SET = {"hepatitis": 10, "glass": 10, "german": 3, "hypothyroid": 1, "satellite": 1}
# Rows, inputs and classes.
PEAK_SHAPES = [(900, 24, 2), (5800, 36, 6), (2900, 287, 3)]
_PEAK_MATRIX_SIZE = 2000
_COST_OF_RAREST_CLASS = 5


def against_peers() -> str:
    """Time the soft ensemble and SMOTE, which together train four networks, encoding and sampling included."""
    _measure("glass", n_folds=1)  # loads the compiled kernels and the peers
    return speed_table([_measure(dataset, n_folds) for dataset, n_folds in FOLDS_OF_SET.items()])


def _measure(dataset: str, n_folds: int) -> dict[str, str | float]:
    X, labels = load_dataset(dataset)
    commonest_first = pd.Index(list(labels.value_counts().index))
    y = commonest_first.get_indexer(labels)
    class_costs = np.linspace(1, _COST_OF_RAREST_CLASS, len(commonest_first))
    mean_cost = partial(_mean_cost, X, y, class_costs, first_folds(y, n_folds))

    fused = timed(mean_cost, partial(_our_answers, "cpu"))
    mlp = timed(mean_cost, partial(speed_peers.ensemble_and_smote, speed_peers.mlp_outputs))
    torch_loop = timed(mean_cost, partial(speed_peers.ensemble_and_smote, speed_peers.torch_outputs))
    stacked = timed(mean_cost, partial(_our_answers, "torch"))
    return {
        "set": f"{dataset} ({len(y):,} rows)",
        "seconds a fold": fused.seconds / n_folds,
        "× MLPClassifier": mlp.seconds / fused.seconds,
        "× torch loop": torch_loop.seconds / fused.seconds,
        "× our stacked torch engine": stacked.seconds / fused.seconds,
        "cost: ours": fused.result,
        "MLPClassifier": mlp.result,
        "torch loop": torch_loop.result,
    }


def _our_answers(
    device: str, X_train: pd.DataFrame, y_train: np.ndarray, X_test: pd.DataFrame, class_costs: np.ndarray
) -> list[np.ndarray]:
    params = {"class_costs": dict(enumerate(class_costs.tolist())), "device": device, "random_state": 0}
    models = [SoftEnsembleClassifier(**params), SMOTEClassifier(**params)]
    return [model.fit(X_train, y_train).predict(X_test) for model in models]


def _mean_cost(X: pd.DataFrame, y: np.ndarray, class_costs: np.ndarray, splits: list[Split], methods: Methods) -> float:
    """Give the cost of a test fold's mistakes, averaged over the folds and the methods."""
    fold_costs = []
    for train_rows, test_rows in splits:
        actual = y[test_rows]
        for answers in methods(X.iloc[train_rows], y[train_rows], X.iloc[test_rows], class_costs):
            fold_costs.append(class_costs[actual[answers != actual]].sum())
    return float(np.mean(fold_costs))


def against_peak() -> str:
    """Set the fused engine's useful arithmetic beside that of the BLAS on a large product."""
    rng = np.random.default_rng(0)
    square = rng.random((_PEAK_MATRIX_SIZE, _PEAK_MATRIX_SIZE), np.float32)
    peak_rate = 2 * _PEAK_MATRIX_SIZE**3 / best_of_three(np.matmul, square, square)

    rows = []
    for n_rows, n_inputs, n_classes in PEAK_SHAPES:
        rate = _training_rate(n_rows, n_inputs, n_classes, rng)
        rows.append(
            {
                "rows × inputs × classes": f"{n_rows:,} × {n_inputs} × {n_classes}",
                "GFLOP/s": rate / 1e9,
                "share of the peak": f"{rate / peak_rate:.0%}",
            }
        )

    size = f"{_PEAK_MATRIX_SIZE:,} × {_PEAK_MATRIX_SIZE:,}"
    lead = f"The peak, a {size} product of 32-bit floats, is {peak_rate / 1e9:.0f} GFLOP/s."
    return f"{lead}\n\n{markdown(pd.DataFrame(rows), '.0f')}"


def _training_rate(n_rows: int, n_inputs: int, n_classes: int, rng: np.random.Generator) -> float:
    """Measure the operations a second while the paper's network trains on random rows."""
    x = rng.random((n_rows, n_inputs), np.float32)
    targets = np.eye(n_classes)[rng.integers(n_classes, size=n_rows)]
    examples = Examples(x, targets, np.ones(n_rows))
    settings = NetworkSettings(rprop=TRAINRP._replace(negligible_gradient=0.0))  # so that all the epochs are run
    seconds = best_of_three(lambda: train([Job(lambda: examples, settings, 0)]))

    # Each weight takes a multiply and an add on the way forward, and again for its gradient.
    # An output weight that is no bias takes two more, to pass the error back.
    [n_hidden] = settings.hidden
    n_weights = n_hidden * (n_inputs + 1) + n_classes * (n_hidden + 1)
    operations_per_row = 4 * n_weights + 2 * n_classes * n_hidden
    return settings.epochs * n_rows * operations_per_row / seconds
