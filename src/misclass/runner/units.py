"""A plan is a list of independent units; a unit is some methods on some splits of one table."""

import json
import uuid
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from misclass._utils.aliases import Classifier
from misclass._utils.hashes import digest
from misclass.data.dataset import Dataset
from misclass.data.rows import Split
from misclass.decision.costs.matrix import CostMatrix
from misclass.runner.fingerprints import code_hash, device_fingerprint
from misclass.runner.user_code import estimator_hash

# What a fit costs even without rows or columns, in rows and in columns.
_OVERHEAD_ROWS = 2000
_OVERHEAD_COLUMNS = 40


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
    positive : str, optional
        Asks for the two-class scores, with this class as the positive one.
    keep_probabilities : bool
        Keep them in the results, beside the answers.
    tolerate_failures : bool
        A task that fails gets a result that says why, and the others go on.
    as_published : bool
        Each method treats gaps by its own rule alone, as in the papers.
    """

    splits: list[Split]
    seeds: list[int]
    tasks: list[Task]
    positive: str | None = None
    keep_probabilities: bool = False
    tolerate_failures: bool = False
    as_published: bool = False


@dataclass(eq=False)
class Unit:
    """What one worker does at a time.

    Units whose `purpose` is not `scores` only feed an analysis. A unit starts when all of a lower `stage` are done.
    """

    name: str
    data: Dataset
    repeat: int
    work: Work
    purpose: str = "scores"
    stage: int = 0

    @cached_property
    def keys(self) -> list[str]:
        """For each task, a hash of all that its result depends on."""
        work = self.work
        splits = digest(*(rows for split in work.splits for rows in split))
        options = (work.positive, work.keep_probabilities, work.as_published)
        shared = digest(code_hash(), self.data.key, splits, work.seeds, *options)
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
    return digest(shared, engine, task.method, task.costs.to_dict(), _as_json(task.params), task.kept_models)


def _as_json(params: dict[str, Any]) -> str:
    return json.dumps(params, sort_keys=True, default=repr)  # a `Limit`'s repr has all its fields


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
