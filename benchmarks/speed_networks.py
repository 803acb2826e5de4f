"""The network engine against its peers: the same data, folds and settings, on one thread, in one process."""

from dataclasses import replace

import numpy as np
import pandas as pd

from benchmarks import speed_peers
from benchmarks.docs import markdown, speed_table
from benchmarks.timing import best_of_three, timed
from misclass.methods.training_data import numbered
from misclass.networks.engine import train
from misclass.networks.model import TRAINRP, Examples, Job, Settings
from misclass.params import Params
from misclass.runner.fingerprints import code_hash
from misclass.runner.units import Data, Unit, Work
from misclass.runner.worker import run_work
from misclass.studies.data import prepare
from misclass.studies.registry.plans import planner_for

# How many of each set's ten folds are run.
FOLDS_OF_SET = {"hepatitis": 10, "glass": 10, "german": 3, "hypothyroid": 1, "satellite": 1}
# Rows, inputs and classes.
PEAK_SHAPES = [(900, 24, 2), (5800, 36, 6), (2900, 287, 3)]
_PEAK_MATRIX_SIZE = 2000


def against_peers() -> str:
    """Time the network study's folds, encoding and sampling included."""
    _measure("glass", n_folds=1)  # loads the compiled kernels and the peers
    return speed_table([_measure(dataset, n_folds) for dataset, n_folds in FOLDS_OF_SET.items()])


def _measure(dataset: str, n_folds: int) -> dict[str, str | float]:
    unit = _study_unit(dataset)
    work = replace(
        unit.work,
        splits=unit.work.splits[:n_folds],
        seeds=unit.work.seeds[:n_folds],
        # The peers store no models either.
        tasks=[replace(task, kept_models=0) for task in unit.work.tasks],
    )
    torch_tasks = [replace(task, params=task.params | {"device": "torch"}) for task in work.tasks]

    fused = timed(_our_mean_cost, work, unit.data)
    mlp = timed(_peer_mean_cost, speed_peers.mlp_outputs, work, unit.data)
    torch_loop = timed(_peer_mean_cost, speed_peers.torch_outputs, work, unit.data)
    stacked = timed(_our_mean_cost, replace(work, tasks=torch_tasks), unit.data)
    return {
        "set": f"{dataset} ({len(unit.data.y):,} rows)",
        "seconds a fold": fused.seconds / n_folds,
        "× MLPClassifier": mlp.seconds / fused.seconds,
        "× torch loop": torch_loop.seconds / fused.seconds,
        "× our stacked torch engine": stacked.seconds / fused.seconds,
        "cost: ours": fused.result,
        "MLPClassifier": mlp.result,
        "torch loop": torch_loop.result,
    }


def _study_unit(dataset: str) -> Unit:
    """Plan the seven methods on one repeat of a set, under one cost matrix."""
    settings = {"datasets": [dataset], "repeats": 1, "cost_types": ["c"], "curve_points": 0}
    request = Params.checked(networks=settings).request("networks")
    [unit] = planner_for(request).plan(prepare(request).datasets)
    return unit


def _our_mean_cost(work: Work, data: Data) -> float:
    fold_costs = []
    for result in run_work(work, data, code_hash()):
        fold_costs += [scores["cost"] for scores in result.scores]
    return float(np.mean(fold_costs))


def _peer_mean_cost(network: speed_peers.Network, work: Work, data: Data) -> float:
    y, classes = numbered(data.y)
    [matrix] = work.tasks[0].costs.to_array(classes)
    class_costs = matrix.sum(axis=1)

    fold_costs = []
    for split in work.splits:
        X_train = data.X.iloc[split.train]
        X_test = data.X.iloc[split.test]
        for answers in speed_peers.seven_methods(network, X_train, y[split.train], X_test, class_costs):
            fold_costs.append(matrix[y[split.test], answers].sum())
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
    settings = Settings(rprop=TRAINRP._replace(negligible_gradient=0.0))  # so that all the epochs are run
    seconds = best_of_three(lambda: train([Job(lambda: examples, settings, 0)]))

    # Each weight takes a multiply and an add on the way forward, and again for its gradient.
    # An output weight that is no bias takes two more, to pass the error back.
    [n_hidden] = settings.hidden
    n_weights = n_hidden * (n_inputs + 1) + n_classes * (n_hidden + 1)
    operations_per_row = 4 * n_weights + 2 * n_classes * n_hidden
    return settings.epochs * n_rows * operations_per_row / seconds
