"""The two papers' protocols, as plans."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from misclass.costs.matrix import CostMatrix
from misclass.datasets.catalogue import catalogue, entry
from misclass.datasets.waveform import waveform
from misclass.errors import MisclassError, require_known
from misclass.features.rows import Rows, Split
from misclass.methods.registry import BOOSTING, METHODS, NETWORKS
from misclass.metrics.curves import miss_cost
from misclass.params import Params
from misclass.runner.units import Data, Task, Unit, Work
from misclass.seeds import derive, generator
from misclass.studies.networks.random_costs import random_costs

_WAVEFORM_TRAIN, _WAVEFORM_TEST = 300, 5000
_CURVE_SMOTE_ROWS = 5  # the cap on SMOTE's new rows in the cost curves, in sizes of the data set


def positive_class(data: Data) -> str | None:
    """Of two classes the catalogue's positive one, or else the smaller."""
    counts = pd.Series(data.y).value_counts()
    return (entry(data.name).positive or counts.index[-1]) if len(counts) == 2 else None


def _work(params: Params, data: Data, repeat: int, splits: list[Split], tasks: list[Task]) -> Work:
    seeds = [derive(params.seed, data.name, repeat, fold) for fold in range(len(splits))]
    return Work(splits, seeds, tasks, positive=positive_class(data))


def _stratified(params: Params, data: Data, repeat: int, folds: int) -> list[Split]:
    rng = generator(params.seed, data.name, repeat, "folds")
    return Rows.of_labels(pd.factorize(data.y, sort=True)[0]).splits(folds, rng)


def _two_class_costs(data: Data, miss: float, alarm: float) -> CostMatrix:
    positive = positive_class(data)
    [negative] = set(data.y) - {positive}
    return CostMatrix({positive: {negative: miss}, negative: {positive: alarm}})


def _network_units(params: Params, data: Data, methods: list[str], repeat: int) -> Iterator[Unit]:
    study, own_costs = params.networks, entry(data.name).costs
    if entry(data.name).source == "waveform":
        data, splits = _waveform_trials(params, data.name, repeat)
    else:
        splits = (
            _stratified(params, data, repeat, 3)[:1] if own_costs else _stratified(params, data, repeat, study.folds)
        )
    classes = sorted(set(data.y))
    shape = study.model_dump(include={"hidden_units", "epochs", "weight_decay"}) | {"device": params.run.device}
    tasks = []
    for kind in ["real"] if own_costs else ["c"] if len(classes) == 2 else dict.fromkeys(study.cost_types):
        if own_costs:
            costs, given = CostMatrix(own_costs), shape
        else:
            matrix, sums = random_costs(kind, len(classes), generator(params.seed, data.name, repeat, kind))
            costs = CostMatrix(matrix, classes)
            given = shape | {"class_costs": dict(zip(classes, sums.tolist(), strict=True))}
        for method in methods:
            kept = len(splits) if METHODS[method].family == NETWORKS else int(repeat == 0)
            tasks.append(Task(method, kind, costs, METHODS[method].accepted(given), kept))
    work = _work(params, data, repeat, splits, tasks)
    yield Unit(f"{data.name} repeat {repeat}", data, repeat, work)
    if repeat == 0 and len(classes) == 2 and study.curve_points:
        yield Unit(
            f"{data.name} cost curves",
            data,
            0,
            replace(work, tasks=_curve_tasks(params, data, methods, shape)),
            "curves",
        )


def _curve_tasks(params: Params, data: Data, methods: list[str], shape: dict[str, Any]) -> list[Task]:
    points, share = params.networks.curve_points, float(np.mean(data.y == positive_class(data)))
    given = shape | {"max_new_rows": _CURVE_SMOTE_ROWS * len(data.y)}
    return [
        Task(
            method,
            repr(pcf),
            _two_class_costs(data, miss_cost(pcf, share), 1),
            METHODS[method].accepted(given),
        )
        for pcf in ((point + 0.5) / points for point in range(points))
        for method in methods
    ]


def _waveform_trials(params: Params, name: str, repeat: int) -> tuple[Data, list[Split]]:
    """Fresh training and test rows for each trial, which takes the place of a fold."""
    rng, sizes = (
        generator(params.seed, name, repeat, "trials"),
        [_WAVEFORM_TRAIN, _WAVEFORM_TEST] * params.networks.folds,
    )
    tables, labels = zip(*(waveform(size, rng) for size in sizes), strict=True)
    rows = np.split(np.arange(sum(sizes), dtype=np.int32), np.cumsum(sizes[:-1]))
    data = Data(name, pd.concat(tables, ignore_index=True), pd.concat(labels).to_numpy())
    return data, [Split(*pair) for pair in zip(rows[::2], rows[1::2], strict=True)]


def _boosting_units(params: Params, data: Data, methods: list[str], repeat: int) -> Iterator[Unit]:
    study = params.boosting
    if positive_class(data) is None:
        raise MisclassError(f"The boosting study needs two classes, and {data.name} has more. Leave it out.")
    shape = {"n_estimators": study.rounds, "max_depth": study.max_depth, "resample": study.resample}
    given = {
        m: shape if METHODS[m].family == BOOSTING else METHODS[m].accepted({"device": params.run.device})
        for m in methods
    }
    prices = {repr(cost): _two_class_costs(data, 1, cost) for cost in study.negative_costs}
    tasks = [Task(m, setting, costs, given[m], int(repeat == 0)) for m in methods for setting, costs in prices.items()]
    work = _work(params, data, repeat, _stratified(params, data, repeat, study.folds), tasks)
    yield Unit(f"{data.name} repeat {repeat}", data, repeat, work)


@dataclass(frozen=True)
class Protocol:
    """One paper's study."""

    name: str
    paper_methods: list[str]
    repeats: dict[str, int]  # by profile
    units: Callable[[Params, Data, list[str], int], Iterator[Unit]]
    variant: str | None = None  # of the data sets that have it

    def datasets(self, params: Params) -> list[str]:
        """The sets asked for, whether or not they can be had."""
        chosen = params.study(self.name).datasets or [
            name
            for name, found in catalogue().items()
            if self.name in found.studies and (found.quick or params.profile == "paper")
        ]
        require_known("data set", chosen, catalogue())
        return list(dict.fromkeys([*chosen, *["kdd99"] * getattr(params.study(self.name), "kdd99", False)]))

    def methods(self, params: Params) -> list[str]:
        """The methods asked for."""
        chosen = params.study(self.name).methods or self.paper_methods
        require_known("method", chosen, METHODS)
        return chosen

    def plan(self, params: Params, tables: list[Data]) -> list[Unit]:
        """A unit for each data set and repeat. Two-class methods skip the sets that have more."""
        units: list[Unit] = []
        for data in tables:
            two = positive_class(data) is not None
            methods = [name for name in self.methods(params) if two or not METHODS[name].two_classes_only]
            for repeat in range(params.study(self.name).repeats or self.repeats[params.profile]):
                units += [unit for unit in self.units(params, data, methods, repeat) if unit.work.tasks]
        if not units:
            raise MisclassError("None of these methods takes more than two classes. Add a two-class set, or a method.")
        return units


def _family(family: str) -> list[str]:
    return [name for name, method in METHODS.items() if method.family == family]


STUDIES = {
    "networks": Protocol("networks", _family(NETWORKS), {"quick": 3, "paper": 10}, _network_units),
    "boosting": Protocol(
        "boosting",
        [name for name in _family(BOOSTING) if name != "adaboost"],
        {"quick": 2, "paper": 5},
        _boosting_units,
        "binary",
    ),
}
