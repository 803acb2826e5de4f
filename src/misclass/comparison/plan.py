"""The plan of `compare`: which methods, on which splits."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from misclass.arrays import Array
from misclass.comparison.settings import ComparisonSettings
from misclass.costs.matrix import CostMatrix
from misclass.errors import MisclassError, listing, require_known
from misclass.features.rows import Rows, Split
from misclass.methods.registry import BOOSTING, METHODS, MINIMUM_RISK, NETWORKS
from misclass.methods.training_data import numbered
from misclass.runner.units import Data, Task, Unit, Work
from misclass.seeds import derive, generator

BASELINES = ["constant", "cost-blind"]
_SMALL, _LARGE = 2_000, 20_000  # rows
_ALWAYS = [*(name for name, method in METHODS.items() if method.family == MINIMUM_RISK), "threshold-moving"]
_UNLESS_LARGE = ["soft-ensemble", "cost-loss-network", "adac2", "adamec"]
_SHARING = (MINIMUM_RISK, NETWORKS)  # the methods of these families reuse each other's learners


@dataclass
class ComparisonPlan:
    """`outer` splits rank the methods; the first `folds` of them and the `inner` ones judge the choice."""

    data: Data
    costs: CostMatrix
    tasks: dict[str, Task]
    skipped: dict[str, str]
    outer: list[Split]
    inner: list[Split]
    folds: int
    drop: list[str]
    seed: int
    description: str

    def units(self) -> list[Unit]:
        """A unit for each split and each bundle of methods that share work."""
        bundles = defaultdict(list)
        for name, task in self.tasks.items():
            family = METHODS[name].family if task.estimator is None else name
            bundles[family if family in _SHARING else name].append(task)
        units = []
        for purpose, splits in (("scores", self.outer), ("inner", self.inner)):
            for place, split in enumerate(splits):
                for bundle, tasks in bundles.items():
                    work = Work([split], [derive(self.seed, purpose, place)], tasks, self.drop, contest=True)
                    label = f"{bundle}, {'split' if purpose == 'scores' else 'inner split'} {place}"
                    units.append(Unit(label, self.data, place // self.folds, work, purpose))
        return units


def plan_comparison(
    data: Data,
    costs: CostMatrix,
    settings: ComparisonSettings,
    seed: int,
    device: str = "cpu",
    groups: Array | None = None,
    times: Array | None = None,
    own: Mapping[str, Any] | None = None,
) -> ComparisonPlan:
    """Choose what the settings leave open, by the size of the table. `own` are the user's estimators by name."""
    labels, classes = numbered(data.y)
    rows, folds = len(labels), settings.folds or 5
    repeats = settings.repeats or (2 if rows <= _SMALL and times is None else 1)
    if rows < 2 * folds:
        raise MisclassError(f"{rows} rows are too few for {folds} folds. Bring more rows, or ask for fewer folds.")
    if times is not None:
        if groups is not None or repeats > 1:
            raise MisclassError("Folds in time order cannot be grouped or repeated. Leave one of them out.")
        outer, inner, kind = (
            Rows.of_labels(labels, time=times).splits(folds, generator(seed)),
            [],
            "in time order, each trained on all earlier rows",
        )
    else:
        rngs = [generator(seed, "folds", repeat) for repeat in range(repeats)]
        table = Rows.of_labels(labels, groups)
        outer = [split for rng in rngs for split in table.splits(folds, rng)]
        inner = table.nested_splits(outer[:folds], 5 if rows <= _LARGE else 3, rngs[0])
        inner = [split for split in inner if len(np.unique(labels[split.train])) > 1 and len(split.test)]
        kind = "stratified by class" if groups is None else "that keep each group together"
    for split in outer:
        if len(seen := np.unique(labels[split.train])) < 2:
            raise MisclassError(
                f"One fold would train on the class {listing(classes[seen])} alone. The other classes need more "
                "rows, groups or early examples; fewer folds may help."
            )
    tasks, skipped = _tasks(costs, settings, device, own or {}, rows, len(classes))
    description = f"{folds} folds {kind}" + (f", repeated {repeats} times." if repeats > 1 else ".")
    return ComparisonPlan(data, costs, tasks, skipped, outer, inner, folds, settings.drop, seed, description)


def _tasks(
    costs: CostMatrix, settings: ComparisonSettings, device: str, own: Mapping[str, Any], rows: int, classes: int
) -> tuple[dict[str, Task], dict[str, str]]:
    names, skipped = list(METHODS) if settings.methods == ["all"] else settings.methods or [], {}
    if not names and not own:
        names = _ALWAYS + _UNLESS_LARGE * (rows <= _LARGE)
        reason = f"It is slow, so above {_LARGE:,} rows it runs only when it is named in --methods."
        skipped = dict.fromkeys(_UNLESS_LARGE * (rows > _LARGE), reason)
    require_known("method", names, METHODS)
    if taken := set(own) & {*names, *BASELINES}:
        raise MisclassError(f"The name {listing(taken)} is on the board already. Give your estimator another.")
    tasks = {}
    for name in [*BASELINES, *names]:
        given = {"device": device, "effort": settings.effort}
        given |= {"negative_cost": "cv"} if METHODS[name].family == BOOSTING else {}
        if METHODS[name].two_classes_only and classes > 2:
            skipped[name] = f"It takes two classes, and there are {classes}."
        else:
            tasks[name] = Task(name, "given", costs, METHODS[name].accepted(given))
    return tasks | {name: Task(name, "given", costs, estimator=model) for name, model in own.items()}, skipped
