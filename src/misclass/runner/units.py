"""A plan is a list of independent units; a unit is some methods on some splits of one table."""

import uuid
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import pandas as pd

from misclass.arrays import Array
from misclass.costs.matrix import CostMatrix
from misclass.features.rows import Split
from misclass.runner.fingerprints import code_hash, digest


@dataclass(eq=False)
class Data:
    """A table and its labels."""

    name: str
    X: pd.DataFrame
    y: Array

    @cached_property
    def key(self) -> str:
        """A hash of the content."""
        columns = [(str(name), column.dtype.kind) for name, column in self.X.items()]
        hashes = (pd.util.hash_pandas_object(part, index=False).to_numpy() for part in (self.X, pd.Series(self.y)))
        return digest(columns, *hashes)


@dataclass(eq=False)
class Task:
    """One method under one cost setting."""

    method: str
    setting: str
    costs: CostMatrix
    params: dict[str, Any] = field(default_factory=dict)
    kept_models: int = 0  # of the first folds
    estimator: Any = None  # the user's own, in place of the registry's


@dataclass(eq=False)
class Work:
    """A unit without its table, which travels separately."""

    splits: list[Split]
    seeds: list[int]  # one for each split
    tasks: list[Task]
    drop: list[str] = field(default_factory=list)
    positive: str | None = None  # asks for the two-class scores
    contest: bool = False  # keep the probabilities, and let a method fail without sinking the others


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
        rows = digest(*(part for split in work.splits for part in split))
        shared = digest(code_hash(), self.data.key, rows, work.seeds, work.drop, work.positive, work.contest)
        return [
            digest(shared, task.method, task.costs.to_dict(), task.params, task.kept_models)
            if task.estimator is None
            else uuid.uuid4().hex  # we cannot see whether its code has changed
            for task in work.tasks
        ]

    @property
    def size(self) -> float:
        """A rough measure of the work, for the progress bar."""
        rows = sum(len(split.train) + 2000 for split in self.work.splits)
        return rows * (self.data.X.shape[1] + 40) * len(self.work.tasks)


class Entry(NamedTuple):
    """A task of a unit, and the key of its result."""

    unit: Unit
    task: Task
    key: str


def cells(units: list[Unit], purpose: str = "scores") -> dict[tuple[str, str, str], list[Entry]]:
    """The entries of each data set, method and setting, in the order of the plan."""
    found = defaultdict(list)
    for unit in units:
        if unit.purpose == purpose:
            for task, key in zip(unit.work.tasks, unit.keys, strict=True):
                found[unit.data.name, task.method, task.setting].append(Entry(unit, task, key))
    return dict(found)
