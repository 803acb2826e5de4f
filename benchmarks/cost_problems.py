"""The tables, folds and costs that every contestant of the cost benchmark gets."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from misclass import load_dataset
from misclass._utils.seeds import generator
from misclass.data.rows import Rows
from misclass.datasets.catalogue import catalogue, entry

FOLDS = 5
_MOST_TRAINING_ROWS = 20_000
# A set of up to this many rows is cross-validated twice.
_SMALL_SET_ROWS = 1000

# The sets with real per-row costs, and their loaders in `empulse.datasets`.
PER_ROW_SETS = {
    "tv-churn": "load_churn_tv_subscriptions",
    "pakdd-credit": "load_credit_scoring_pakdd",
    "bank-upsell": "load_upsell_bank_telemarketing",
    "vub-credit": "load_vub_credit_scoring",
}
# From empulse's name of a cost to its actual class and its answer.
EMPULSE_CELLS = {"tn_cost": (0, 0), "fp_cost": (0, 1), "fn_cost": (1, 0), "tp_cost": (1, 1)}
_COSTS_FROM_COLUMNS = {0: {0: "tn_cost", 1: "fp_cost"}, 1: {0: "fn_cost", 1: "tp_cost"}}


@dataclass
class CostProblem:
    """One fold of one table, with its costs.

    Attributes
    ----------
    X : DataFrame
        The features of the whole table.
    y : ndarray of shape (n_rows,)
        The classes, numbered from 0. Of two, class 1 is the rarer and the costlier.
    train, test : ndarray
        Row numbers.
    costs : ndarray of shape (n_rows, n_classes, n_classes)
        By row, actual class and answer.
    cost_mapping : dict
        The same as misclass takes them. Per-row costs are the names of columns of `X`.
    """

    X: pd.DataFrame
    y: np.ndarray
    train: np.ndarray
    test: np.ndarray
    costs: np.ndarray
    cost_mapping: dict

    @property
    def n_classes(self) -> int:
        """The number of classes in the whole table."""
        return self.costs.shape[-1]

    def mean_cost(self, answers: np.ndarray) -> float:
        """Price answers to the test rows."""
        return float(self.costs[self.test, self.y[self.test], answers].mean())


# Learns from a problem's training rows, and answers its test rows.
Contestant = Callable[[CostProblem], np.ndarray]


class _Table(NamedTuple):
    X: pd.DataFrame
    y: np.ndarray
    classes: list  # the label of each class number
    row_costs: np.ndarray | None = None


def halves() -> dict[str, list[str]]:
    """Deal the catalogue's sets, alternately by name, into a development half and a held-out half."""
    names = sorted(name for name, listed in catalogue().items() if listed.source != "absent")
    return {"development": names[::2], "held-out": names[1::2]}


def problems(dataset: str) -> Iterator[CostProblem]:
    """Make a set's folds. Unless the set has real costs, each fold gets a random matrix of its own."""
    table = empulse_table(dataset) if dataset in PER_ROW_SETS else _catalogue_table(dataset)
    n_rows = len(table.y)
    repeats = 2 if n_rows <= _SMALL_SET_ROWS else 1

    for repeat in range(repeats):
        rng = generator("benchmark", dataset, repeat)
        for split in Rows.of_labels(table.y).splits(FOLDS, rng):
            train = rng.permutation(split.train)[:_MOST_TRAINING_ROWS]
            if table.row_costs is None:
                matrix = _cost_matrix(dataset, table.classes, rng)
                costs = np.broadcast_to(matrix, (n_rows, *matrix.shape))
                cost_mapping = {actual: dict(enumerate(row)) for actual, row in enumerate(matrix.tolist())}
            else:
                costs = table.row_costs
                cost_mapping = _COSTS_FROM_COLUMNS
            yield CostProblem(table.X, table.y, train, split.test, costs, cost_mapping)


def _cost_matrix(dataset: str, classes: list, rng: np.random.Generator) -> np.ndarray:
    real_costs = entry(dataset).costs
    if real_costs:
        return np.array([[real_costs[actual][answer] for answer in classes] for actual in classes])
    return random_costs(len(classes), rng)


def random_costs(n_classes: int, rng: np.random.Generator) -> np.ndarray:
    """Draw a cost matrix. Of two classes, the second is the costlier to miss."""
    matrix = _random_matrix(n_classes, rng)
    common_class_is_costlier = n_classes == 2 and matrix[0, 1] > matrix[1, 0]
    return matrix.T if common_class_is_costlier else matrix


def _random_matrix(n_classes: int, rng: np.random.Generator) -> np.ndarray:
    """Price each mistake at a whole number from 1 to 10, and one of them at 1."""
    cheap_class = rng.integers(n_classes)
    matrix = (1.0 - np.eye(n_classes)) * rng.integers(1, 11, (n_classes, n_classes))
    cheap_answer = (cheap_class + rng.integers(1, n_classes)) % n_classes
    matrix[cheap_class, cheap_answer] = 1
    return matrix


def _catalogue_table(dataset: str) -> _Table:
    X, labels = load_dataset(dataset)
    commonest_first = list(labels.value_counts().index)
    return _Table(X, pd.Index(commonest_first).get_indexer(labels), commonest_first)


def empulse_table(dataset: str) -> _Table:
    """Load one of empulse's sets, and add its four costs as columns."""
    import empulse.datasets
    from empulse.metrics import Cost, Metric

    loaded = getattr(empulse.datasets, PER_ROW_SETS[dataset])(backend=pd)
    text_columns = loaded.data.select_dtypes("str").columns
    X = loaded.data.astype(dict.fromkeys(text_columns, "category"))
    y = np.asarray(loaded.target, dtype=int)

    variables = loaded.cost_matrix._defaults | loaded.instance_costs  # noqa: SLF001 (the check below guards this)
    row_costs = np.empty((len(X), 2, 2))
    for cell, (actual, answer) in EMPULSE_CELLS.items():
        row_costs[:, actual, answer] = _evaluate(getattr(loaded.cost_matrix, cell), variables)
        X[cell] = row_costs[:, actual, answer]

    # Answering 0 for every row must cost what empulse says it does.
    our_price = row_costs[np.arange(len(y)), y, 0].mean()
    their_price = Metric(loaded.cost_matrix, Cost())(y, np.zeros(len(y)), **loaded.instance_costs)
    np.testing.assert_allclose(their_price, our_price, rtol=1e-4)
    return _Table(X, y, [0, 1], row_costs)


def _evaluate(expression: object, variables: dict) -> np.ndarray:
    """Compute one of empulse's symbolic costs for every row."""
    import sympy

    symbols = list(sympy.sympify(expression).free_symbols)
    values = [np.asarray(variables[symbol.name], float) for symbol in symbols]
    return sympy.lambdify(symbols, expression)(*values)
