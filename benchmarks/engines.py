"""The engines against their peers: the same data, folds and settings, on one thread, in one process."""

import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.ensemble import AdaBoostClassifier
from sklearn.tree import DecisionTreeClassifier

from benchmarks import speed_peers
from benchmarks.docs import markdown
from misclass import CostBoostClassifier, load_dataset
from misclass.features.rows import Rows, Split
from misclass.methods.training_data import numbered
from misclass.networks.engine import train
from misclass.networks.model import Examples, Job, Settings
from misclass.params import Params
from misclass.runner.fingerprints import code_hash
from misclass.runner.worker import run_work
from misclass.studies.data import prepare
from misclass.studies.protocol import STUDIES

NETWORK_SETS = {"hepatitis": 10, "glass": 10, "german": 3, "hypothyroid": 1, "satellite": 1}  # folds run
BOOSTING_SETS = {"diabetes": 10, "vehicle": 10, "mfeat-zer": 2, "spambase": 3, "pendigits": 2, "letter": 2}


def timed(work: Callable[..., Any], *arguments: Any) -> tuple[float, Any]:
    """Seconds, and the result."""
    start = time.perf_counter()
    result = work(*arguments)
    return time.perf_counter() - start, result


def _with_mean(rows: list[dict], *columns: str) -> str:
    table = pd.DataFrame(rows)
    means = {column: float(np.exp(np.log(table[column]).mean())) for column in columns}
    return markdown(pd.DataFrame([*rows, {"set": "**geometric mean**"} | means]), ".3g")


def _network_row(name: str, folds: int) -> dict:
    params = Params.checked(networks={"datasets": [name], "repeats": 1, "cost_types": ["c"], "curve_points": 0})
    [unit] = STUDIES["networks"].plan(params, prepare("networks", params).tables)
    work, X, (y, classes) = unit.work, unit.data.X, numbered(unit.data.y)
    work.splits, work.seeds, matrix = work.splits[:folds], work.seeds[:folds], work.tasks[0].costs.to_array(classes)[0]
    for task in work.tasks:
        task.kept_models = 0  # the peers store no models either

    def ours() -> float:
        return np.mean([row["cost"] for result in run_work(work, unit.data, code_hash()) for row in result.scores])

    def peer(outputs: Callable) -> float:
        return np.mean(
            [
                matrix[y[test], answers].sum()
                for rows, test in work.splits
                for answers in speed_peers.network_fold(
                    outputs, X.iloc[rows], y[rows], X.iloc[test], matrix.sum(axis=1)
                )
            ]
        )

    (fused, cost), (mlp, mlp_cost) = timed(ours), timed(peer, speed_peers.mlp_outputs)
    loop, loop_cost = timed(peer, speed_peers.torch_outputs)
    for task in work.tasks:
        task.params = task.params | {"device": "torch"}
    stacked, _ = timed(ours)
    return {
        "set": f"{name} ({len(y):,} rows)",
        "seconds a fold": fused / folds,
        "× MLPClassifier": mlp / fused,
        "× torch loop": loop / fused,
        "× our stacked torch engine": stacked / fused,
        "cost: ours": cost,
        "MLPClassifier": mlp_cost,
        "torch loop": loop_cost,
    }


def networks() -> str:
    """The network study's folds, sampling included."""
    _network_row("glass", 1)  # loads the compiled kernels and the peers
    rows = [_network_row(*pair) for pair in NETWORK_SETS.items()]
    return _with_mean(rows, "× MLPClassifier", "× torch loop", "× our stacked torch engine")


def peak_share() -> str:
    """The fused engine's useful multiply-adds against the BLAS's on a large product."""
    rng = np.random.default_rng(0)
    square = rng.random((2000, 2000), np.float32)
    peak, rows = 2 * 2000**3 / min(timed(np.matmul, square, square)[0] for _ in range(3)), []
    for count, inputs, classes in [(900, 24, 2), (5800, 36, 6), (2900, 287, 3)]:
        examples = Examples(
            rng.random((count, inputs), np.float32), np.eye(classes)[rng.integers(classes, size=count)], np.ones(count)
        )
        seconds = min(timed(train, [Job(lambda own=examples: own, Settings(), 0)])[0] for _ in range(3))
        rate = 200 * count * (4 * 10 * (inputs + 1) + 64 * classes) / seconds
        rows.append(
            {
                "rows × inputs × classes": f"{count:,} × {inputs} × {classes}",
                "GFLOP/s": rate / 1e9,
                "share of the peak": f"{rate / peak:.0%}",
            }
        )
    lead = f"The peak, a 2,000 × 2,000 product of 32-bit floats, is {peak / 1e9:.0f} GFLOP/s."
    return f"{lead}\n\n{markdown(pd.DataFrame(rows), '.0f')}"


def _boosting_row(name: str, folds: int, depth: int | None) -> dict:
    X, labels = load_dataset(name)
    x, y = X.to_numpy(float), (labels == labels.value_counts().idxmin()).to_numpy(int)
    splits = Rows.of_labels(y).splits(10, np.random.default_rng(0))[:folds]
    if depth is None:
        model = CostBoostClassifier("adac2", costs={1: {0: 1}, 0: {1: 0.7}}, random_state=0)
        peer = partial(speed_peers.adac2_loop, negative_cost=0.7)
    else:
        model = CostBoostClassifier("adaboost", n_estimators=50, max_depth=depth, min_samples_leaf=1, resample=False)
        theirs = AdaBoostClassifier(DecisionTreeClassifier(criterion="entropy", max_depth=depth), random_state=0)
        peer = partial(_fit_predict, theirs)

    def errors(answer: Callable, chosen: list[Split]) -> float:
        return 100 * np.mean([np.mean(answer(x[rows], y[rows], x[test]) != y[test]) for rows, test in chosen])

    errors(partial(_fit_predict, model), splits[:1])  # loads the compiled kernels
    (ours, error), (other, peer_error) = (
        timed(errors, partial(_fit_predict, model), splits),
        timed(errors, peer, splits),
    )
    title = f"{name} ({len(y):,} rows)" + (f", depth {depth}" if depth else "")
    return {
        "set": title,
        "ms a fold": ours / folds * 1e3,
        "× the peer": other / ours,
        "% errors: ours": error,
        "the peer": peer_error,
    }


def _fit_predict(model: Any, x: np.ndarray, y: np.ndarray, test: np.ndarray) -> np.ndarray:
    return model.fit(x, y).predict(test)


def deep_boosting() -> str:
    """20 rounds of deep trees."""
    return _with_mean([_boosting_row(*pair, None) for pair in BOOSTING_SETS.items()], "× the peer")


def shallow_boosting() -> str:
    """50 rounds at depth 1 and 3."""
    return _with_mean([_boosting_row(*pair, depth) for depth in (1, 3) for pair in BOOSTING_SETS.items()], "× the peer")
