"""What the plans of both studies share. A plan is a list of units, which the runner computes in any order."""

from abc import ABC, abstractmethod
from functools import cached_property
from typing import Any, ClassVar, Generic

import numpy as np
import pandas as pd

from misclass._utils.aliases import Classifier
from misclass._utils.seeds import derive, generator
from misclass.data.rows import Rows, Split
from misclass.decision.costs.matrix import CostMatrix
from misclass.errors import MisclassError
from misclass.estimators.registry import METHODS
from misclass.papers.data import Prepared
from misclass.papers.dataset import StudyDataset
from misclass.papers.manifest import PURPOSES, DatasetFacts, Manifest, Matrix, ResultEntry
from misclass.papers.options import Profile, SettingsT, StudyRequest
from misclass.papers.own_methods import find_methods, isolate_own_methods, takes_many_classes
from misclass.runner.units import Task, Unit, Work, cells


class Planner(ABC, Generic[SettingsT]):
    """Turns a request into units of work, by one paper's protocol.

    All random numbers are derived from the seed, the data set's name and the repeat. So a result does not depend on
    what else was asked for, and all methods meet the same folds and costs.

    Parameters
    ----------
    request : StudyRequest
        What is asked of the study.
    """

    profile_repeats: ClassVar[dict[Profile, int]]
    setting_metric: ClassVar[str | None] = None  # what MLflow calls the cost settings, if they are numbers
    # Variants that differ only in these settings are trained together, from the largest value down, and share work.
    shared_settings: ClassVar[tuple[str, ...]] = ()

    def __init__(self, request: StudyRequest[SettingsT]) -> None:
        self.request = request
        self.settings = request.settings

    @abstractmethod
    def paper_methods(self) -> list[str]:
        """Name the methods that the paper compares."""

    @abstractmethod
    def units(self, dataset: StudyDataset, methods: list[str], repeat: int) -> list[Unit]:
        """Make the units of one repeat on one data set."""

    @abstractmethod
    def group_of(self, n_classes: int, imbalance: float) -> str:
        """Say with which of the paper's groups a set is reported that the paper did not use."""

    @property
    def repeats(self) -> int:
        """How often the cross-validation is repeated."""
        return self.settings.repeats or self.profile_repeats[self.request.profile]

    def methods(self) -> list[str]:
        """Name the methods that are asked for, and refuse those that cannot be found."""
        return list(self._estimator_of_method)

    @cached_property
    def _estimator_of_method(self) -> dict[str, Classifier | None]:
        """The user's estimator, or None for a built-in method."""
        return find_methods(self.settings.methods or self.paper_methods(), self.request.estimators)

    def plan(self, datasets: list[StudyDataset]) -> list[Unit]:
        """Make the units of every data set and repeat. Two-class methods skip the sets that have more."""
        units = []
        for dataset in datasets:
            methods = self.methods()
            if dataset.positive is None:
                methods = [method for method in methods if self._takes_many_classes(method)]
            for repeat in range(self.repeats):
                for unit in self.units(dataset, methods, repeat):
                    units += isolate_own_methods(unit)

        if not units:
            raise MisclassError("None of these methods takes more than two classes. Add a two-class set, or a method.")
        return units

    def manifest(self, units: list[Unit], prepared: Prepared) -> Manifest:
        """Describe the plan that was made of `prepared`, for the evaluation."""
        settings = {"profile": self.request.profile, "seed": self.request.seed, **self.settings.model_dump()}
        settings["repeats"] = self.repeats

        datasets = {dataset.name: dataset for dataset in prepared.datasets}
        first_units = {unit.data.name: unit for unit in units if unit.repeat == 0}
        facts = {name: self._facts(datasets[name], unit) for name, unit in first_units.items()}

        results = {purpose: _result_entries(units, purpose) for purpose in PURPOSES}
        return Manifest(self.request.study, settings, facts, prepared.absent, results, _cost_matrices(units))

    def stratified_splits(self, dataset: StudyDataset, repeat: int, n_folds: int) -> list[Split]:
        """Make one repeat's folds."""
        class_numbers, _ = pd.factorize(dataset.data.y, sort=True)
        rng = generator(self.request.seed, dataset.name, repeat, "folds")
        return Rows.of_labels(class_numbers).splits(n_folds, rng)

    def task(self, method: str, setting: str, costs: CostMatrix, params: dict[str, Any], kept_models: int) -> Task:
        """Make a task. A built-in method takes those of `params` that it has, and the user's keeps its own."""
        estimator = self._estimator_of_method[method]
        if not self.request.keeps_models:
            kept_models = 0
        if estimator is not None:
            return Task(method, setting, costs, kept_models=kept_models, estimator=estimator)
        return Task(method, setting, costs, METHODS[method].accepted(params), kept_models)

    def work(self, dataset: StudyDataset, repeat: int, splits: list[Split], tasks: list[Task]) -> Work:
        """Give each split the seed that all its tasks share."""
        seeds = [derive(self.request.seed, dataset.name, repeat, fold) for fold in range(len(splits))]
        return Work(splits, seeds, tasks, positive=dataset.positive, as_published=True)

    def _takes_many_classes(self, method: str) -> bool:
        estimator = self._estimator_of_method[method]
        if estimator is not None:
            return takes_many_classes(estimator)
        return not METHODS[method].two_classes_only

    def _facts(self, dataset: StudyDataset, unit: Unit) -> DatasetFacts:
        class_sizes = pd.Series(unit.data.y).value_counts()
        imbalance = float(class_sizes.max() / class_sizes.min())
        training_rows = float(np.mean([len(split.train) for split in unit.work.splits]))
        test_rows = float(np.mean([len(split.test) for split in unit.work.splits]))
        return DatasetFacts(
            group=dataset.groups.get(self.request.study) or self.group_of(len(class_sizes), imbalance),
            rows=round(training_rows + test_rows),
            attributes=unit.data.X.shape[1],
            classes=len(class_sizes),
            imbalance=imbalance,
            # Generated trials share no rows, so their scores are independent.
            overlap=0.0 if dataset.is_waveform else test_rows / training_rows,
            credit=dataset.credit,
        )


def methods_of_family(family: str) -> list[str]:
    """Name a family's methods, in the order of the registry."""
    return [name for name, method in METHODS.items() if method.family == family]


def two_class_costs(dataset: StudyDataset, *, miss: float, false_alarm: float) -> CostMatrix:
    """Price the two mistakes: missing a positive row, and answering positive for a negative one."""
    positive = dataset.positive
    [negative] = set(dataset.classes) - {positive}
    return CostMatrix({positive: {negative: miss}, negative: {positive: false_alarm}})


def first_model_only(repeat: int) -> int:
    """Give the `kept_models` of a task that keeps only the model of the first fold of the first repeat."""
    return 1 if repeat == 0 else 0


def _result_entries(units: list[Unit], purpose: str) -> list[ResultEntry]:
    result_entries = []
    for (dataset, method, setting), entries in cells(units, purpose).items():
        result_entries += [ResultEntry(dataset, method, setting, entry.unit.repeat, entry.key) for entry in entries]
    return result_entries


def _cost_matrices(units: list[Unit]) -> dict[str, dict[str, list[Matrix]]]:
    matrices: dict[str, dict[str, list[Matrix]]] = {}
    for (dataset, _, setting), entries in cells(units).items():
        if setting not in matrices.setdefault(dataset, {}):
            tables = [task.costs.to_array(unit.data.classes, unit.data.X) for unit, task, _ in entries]
            matrices[dataset][setting] = np.concatenate(tables).tolist()
    return matrices
