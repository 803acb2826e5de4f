"""The tables, folds and costs that every contestant of the cost benchmark gets."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

import numpy as np
import pandas as pd

from misclass import load_dataset
from misclass.datasets.catalogue import catalogue
from misclass.features.folds import stratified_folds
from misclass.seeds import generator
from misclass.studies.networks.random_costs import random_costs

FOLDS = 5
MOST_TRAINING_ROWS = 20_000
PER_ROW_SETS = {
    "tv-churn": "load_churn_tv_subscriptions",
    "pakdd-credit": "load_credit_scoring_pakdd",
    "bank-upsell": "load_upsell_bank_telemarketing",
    "vub-credit": "load_vub_credit_scoring",
}
_CELLS = {"tn_cost": (0, 0), "fp_cost": (0, 1), "fn_cost": (1, 0), "tp_cost": (1, 1)}


@dataclass
class Split:
    """One fold. Classes are numbered from 0; with two, class 1 is the rarer and the costlier."""

    X: pd.DataFrame
    y: np.ndarray
    train: np.ndarray
    test: np.ndarray
    costs: np.ndarray  # row, actual, predicted
    named_costs: dict  # the same for misclass; per-row costs are formulas on columns of `X`
    per_row: bool = False

    def cost(self, answers: np.ndarray) -> float:
        """The mean cost of answers to the test rows."""
        return float(self.costs[self.test, self.y[self.test], answers].mean())


def halves() -> dict[str, list[str]]:
    """The catalogue's sets, dealt alternately by name into a development half and a held-out half."""
    names = sorted(name for name, entry in catalogue().items() if entry.source != "absent")
    return {"development": names[::2], "held-out": names[1::2]}


def splits(name: str) -> Iterator[Split]:
    """Five folds, twice for sets of up to 1,000 rows, each with a cost matrix of its own."""
    X, y, classes, row_costs = _table(name)
    for repeat in range(2 if len(y) <= 1000 else 1):
        rng = generator("benchmark", name, repeat)
        folds = stratified_folds(y, FOLDS, rng)
        for fold in range(FOLDS):
            train, test = np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)
            train = rng.permutation(train)[:MOST_TRAINING_ROWS]
            if row_costs is not None:
                named = {0: {0: "tn_cost", 1: "fp_cost"}, 1: {0: "fn_cost", 1: "tp_cost"}}
                yield Split(X, y, train, test, row_costs, named, per_row=True)
                continue
            matrix = _matrix(name, classes, rng)
            named = {i: dict(enumerate(row)) for i, row in enumerate(matrix.tolist())}
            yield Split(X, y, train, test, np.broadcast_to(matrix, (len(y), *matrix.shape)), named)


def _matrix(name: str, classes: list, rng: np.random.Generator) -> np.ndarray:
    if real := catalogue()[name].costs:
        return np.array([[real[i][j] for j in classes] for i in classes])
    matrix = random_costs("c", len(classes), rng)[0]
    return matrix.T if len(classes) == 2 and matrix[0, 1] > matrix[1, 0] else matrix


@cache
def _table(name: str) -> tuple[pd.DataFrame, np.ndarray, list, np.ndarray | None]:
    if name not in PER_ROW_SETS:
        X, labels = load_dataset(name)
        classes = list(labels.value_counts().index)
        return X, pd.Index(classes).get_indexer(labels), classes, None
    import empulse.datasets
    from empulse.metrics import Cost, Metric

    data = getattr(empulse.datasets, PER_ROW_SETS[name])(backend=pd)
    X = data.data.astype(dict.fromkeys(data.data.select_dtypes("str"), "category"))
    values = data.cost_matrix._defaults | data.instance_costs
    costs = np.empty((len(X), 2, 2))
    for cell, (actual, predicted) in _CELLS.items():
        X[cell] = costs[:, actual, predicted] = _evaluate(getattr(data.cost_matrix, cell), values)
    y = np.asarray(data.target, dtype=int)
    theirs = Metric(data.cost_matrix, Cost())(y, np.zeros(len(y)), **data.instance_costs)
    assert np.isclose(theirs, costs[np.arange(len(y)), y, 0].mean(), rtol=1e-4), "costs differ from empulse's"
    return X, y, [0, 1], costs


def _evaluate(expression: object, values: dict) -> np.ndarray:
    import sympy

    symbols = list(sympy.sympify(expression).free_symbols)
    return sympy.lambdify(symbols, expression)(*(np.asarray(values[s.name], float) for s in symbols))
