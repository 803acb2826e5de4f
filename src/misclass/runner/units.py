"""A plan is a list of independent units; a unit is some methods on some splits of one table."""

import uuid
from collections import defaultdict
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import pandas as pd

from misclass.aliases import Classifier
from misclass.arrays import Array
from misclass.costs.matrix import CostMatrix
from misclass.features.rows import Split
from misclass.reading.schema import Schema
from misclass.runner.fingerprints import code_hash, device_fingerprint, digest
from misclass.runner.user_code import estimator_hash

# What a fit costs even without rows or columns, in rows and in columns.
_OVERHEAD_ROWS = 2000
_OVERHEAD_COLUMNS = 40


@dataclass(eq=False)
class Data:
    """A table with its labels, and what else is known of each row.

    Attributes
    ----------
    name : str
        The table's, in reports and runs.
    X : DataFrame
        The rows.
    y : ndarray of shape (n_rows,)
        Their labels.
    groups, time, weight : ndarray of shape (n_rows,), optional
        What `fit` is given.
    test_weight : ndarray of shape (n_rows,), optional
        How much each row counts when it is tested; 1 on average.
    schema : Schema, optional
        Of a user's table: the types that hold in every fold, and how the table was written.
    """

    name: str
    X: pd.DataFrame
    y: Array
    groups: Array | None = None
    time: Array | None = None
    weight: Array | None = None
    test_weight: Array | None = None
    schema: Schema | None = None

    @cached_property
    def key(self) -> str:
        """A hash of the content."""
        columns = [(str(name), values.dtype.kind) for name, values in self.X.items()]
        row_hashes = _row_hashes(self.X)
        label_hashes = pd.util.hash_pandas_object(pd.Series(self.y), index=False).to_numpy()
        per_row = self.per_row(slice(None))
        if self.test_weight is not None:
            per_row["test_weight"] = self.test_weight
        if self.schema is not None:
            columns.append(("schema", repr(self.schema)))
        return digest(columns, row_hashes, label_hashes, *per_row, *per_row.values())

    def take(self, index: Array) -> "Data":
        """Select some of the rows."""
        arrays = {name: getattr(self, name) for name in ("y", "groups", "time", "weight", "test_weight")}
        taken: dict[str, Any] = {name: None if values is None else values[index] for name, values in arrays.items()}
        return replace(self, X=self.X.iloc[index], **taken)

    def per_row(self, index: Array | slice) -> dict[str, Array]:
        """Give what is known of some rows beside their labels, under the names that `fit` has for it."""
        known = {"groups": self.groups, "time": self.time, "sample_weight": self.weight}
        return {name: values[index] for name, values in known.items() if values is not None}


def _row_hashes(table: pd.DataFrame) -> Array:
    try:
        return pd.util.hash_pandas_object(table, index=False).to_numpy()
    except (TypeError, NotImplementedError):  # a column that is not learned from may hold lists
        return pd.util.hash_pandas_object(table.astype(object).map(str), index=False).to_numpy()


@dataclass(eq=False)
class Task:
    """One method under one cost setting.

    Attributes
    ----------
    method : str
        A name in the registry, or the name of the user's `estimator`.
    setting : str
        The name of the costs, in tables and runs.
    costs : CostMatrix
        What it is trained and scored with.
    params : dict
        Of the registry's estimator, or of those of ours in a user's.
    kept_models : int
        The result holds the models of this many first splits.
    estimator : classifier, optional
        The user's own, in place of the registry's.
    keeps_own_costs : bool
        Costs that the user has set on `estimator` stay. Otherwise `costs` replace them.
    """

    method: str
    setting: str
    costs: CostMatrix
    params: dict[str, Any] = field(default_factory=dict)
    kept_models: int = 0
    estimator: Classifier | None = None
    keeps_own_costs: bool = False

    @cached_property
    def estimator_key(self) -> str:
        """A hash of the user's estimator and its code; a new one each time if we cannot see whether they changed."""
        known_hash = None if self.estimator is None else estimator_hash(self.estimator)
        return digest(known_hash or uuid.uuid4().hex, self.keeps_own_costs)


@dataclass(eq=False)
class Work:
    """A unit without its table, which travels separately.

    Attributes
    ----------
    splits : list of Split
        Each task is trained and tested on each.
    seeds : list of int
        One for each split.
    tasks : list of Task
        They share whatever they compute alike.
    drop : list of str
        Columns not to learn from.
    positive : str, optional
        Asks for the two-class scores, with this class as the positive one.
    keep_probabilities : bool
        Keep them in the results, beside the answers.
    tolerate_failures : bool
        A task that fails gets a result that says why, and the others go on.
    """

    splits: list[Split]
    seeds: list[int]
    tasks: list[Task]
    drop: list[str] = field(default_factory=list)
    positive: str | None = None
    keep_probabilities: bool = False
    tolerate_failures: bool = False


@dataclass(eq=False)
class Unit:
    """What one worker does at a time. Units whose `purpose` is not `scores` only feed an analysis."""

    name: str
    data: Data
    repeat: int
    work: Work
    purpose: str = "scores"

    @cached_property
    def keys(self) -> list[str]:
        """For each task, a hash of all that its result depends on."""
        work = self.work
        splits = digest(*(rows for split in work.splits for rows in split))
        shared = digest(
            code_hash(), self.data.key, splits, work.seeds, work.drop, work.positive, work.keep_probabilities
        )
        return [_key(task, shared) for task in work.tasks]

    @property
    def size(self) -> float:
        """A rough measure of the work, for the progress bar."""
        n_rows = sum(len(split.train) + _OVERHEAD_ROWS for split in self.work.splits)
        n_columns = self.data.X.shape[1] + _OVERHEAD_COLUMNS
        return n_rows * n_columns * len(self.work.tasks)


def _key(task: Task, shared: str) -> str:
    if task.estimator is not None:
        shared = digest(shared, task.estimator_key)
    engine = device_fingerprint(task.params.get("device", "cpu"))
    return digest(shared, engine, task.method, task.costs.to_dict(), task.params, task.kept_models)


class Cell(NamedTuple):
    """What a table of results has one figure for, and MLflow one run."""

    dataset: str
    method: str
    setting: str


class Entry(NamedTuple):
    """A task of a unit, and the key of its result."""

    unit: Unit
    task: Task
    key: str


def cells(units: list[Unit], purpose: str = "scores") -> dict[Cell, list[Entry]]:
    """Gather the entries of each data set, method and setting, in the order of the plan."""
    entries = defaultdict(list)
    for unit in units:
        if unit.purpose != purpose:
            continue
        for task, key in zip(unit.work.tasks, unit.keys, strict=True):
            entries[Cell(unit.data.name, task.method, task.setting)].append(Entry(unit, task, key))
    return dict(entries)
