"""Zhou & Liu's protocol: repeated cross-validation, with new random costs in each repeat."""

from dataclasses import replace
from typing import Any, ClassVar, NamedTuple

import numpy as np
import pandas as pd

from misclass._utils.seeds import generator
from misclass.data.dataset import Dataset
from misclass.data.rows import Split
from misclass.datasets.waveform import waveform
from misclass.decision.costs.matrix import CostMatrix
from misclass.estimators.registry import NETWORKS
from misclass.papers.dataset import StudyDataset
from misclass.papers.options import Profile
from misclass.papers.planner import Planner, first_model_only, methods_of_family, two_class_costs
from misclass.papers.zhou_liu.options import NetworkStudy
from misclass.papers.zhou_liu.random_costs import random_costs
from misclass.runner.units import Task, Unit
from misclass.stats.curves import miss_cost

_WAVEFORM_TRAINING_ROWS = 300
_WAVEFORM_TEST_ROWS = 5000
# KDD-99, the set with real costs, is trained on two thirds and tested on the rest.
_HOLDOUT_PARTS = 3
# The ends of a cost curve ask SMOTE for very many rows. This caps them, in sizes of the data set.
_CURVE_SMOTE_GROWTH = 5


class _CostSetting(NamedTuple):
    """A cost matrix, its name in the tables, and the estimators' parameters that go with it."""

    name: str
    costs: CostMatrix
    params: dict[str, Any]


class NetworkPlanner(Planner[NetworkStudy]):
    """Plans the network study."""

    profile_repeats: ClassVar[dict[Profile, int]] = {"quick": 3, "paper": 10}
    shared_settings: ClassVar[tuple[str, ...]] = ("bags",)

    def paper_methods(self) -> list[str]:
        """Name BP and the six cost-sensitive methods."""
        return methods_of_family(NETWORKS)

    def group_of(self, n_classes: int, imbalance: float) -> str:
        """Group by the number of classes."""
        return "two-class" if n_classes == 2 else "multi-class"

    def units(self, dataset: StudyDataset, methods: list[str], repeat: int) -> list[Unit]:
        """Make a unit for the scores and, in the first repeat on two classes, another for the cost curves."""
        data, splits = self._data_and_splits(dataset, repeat)
        tasks = self._score_tasks(dataset, methods, repeat, len(splits))
        work = self.work(dataset, repeat, splits, tasks)
        units = [Unit(f"{dataset.name} repeat {repeat}", data, repeat, work)]

        if repeat == 0 and dataset.positive is not None and self.settings.curve_points:
            curve_work = replace(work, tasks=self._curve_tasks(dataset, methods))
            units.append(Unit(f"{dataset.name} cost curves", data, repeat, curve_work, purpose="curves"))
        return units

    def _data_and_splits(self, dataset: StudyDataset, repeat: int) -> tuple[Dataset, list[Split]]:
        if dataset.is_waveform:
            return self._waveform_trials(dataset.name, repeat)
        if dataset.real_costs:
            return dataset.data, self.stratified_splits(dataset, repeat, _HOLDOUT_PARTS)[:1]
        return dataset.data, self.stratified_splits(dataset, repeat, self.settings.folds)

    def _waveform_trials(self, name: str, repeat: int) -> tuple[Dataset, list[Split]]:
        """Generate new training and test rows for each trial, which takes the place of a fold."""
        rng = generator(self.request.seed, name, repeat, "trials")
        trial_rows = _WAVEFORM_TRAINING_ROWS + _WAVEFORM_TEST_ROWS

        samples = []
        splits = []
        for trial in range(self.settings.folds):
            samples.append(waveform(_WAVEFORM_TRAINING_ROWS, rng))
            samples.append(waveform(_WAVEFORM_TEST_ROWS, rng))
            rows = np.arange(trial * trial_rows, (trial + 1) * trial_rows, dtype=np.int32)
            splits.append(Split(train=rows[:_WAVEFORM_TRAINING_ROWS], test=rows[_WAVEFORM_TRAINING_ROWS:]))

        tables, labels = zip(*samples, strict=True)
        return Dataset(name, pd.concat(tables, ignore_index=True), pd.concat(labels).to_numpy()), splits

    def _score_tasks(self, dataset: StudyDataset, methods: list[str], repeat: int, n_splits: int) -> list[Task]:
        tasks = []
        for setting in self._cost_settings(dataset, repeat):
            for method in methods:
                # The paper's networks are small enough to keep them all.
                kept_models = n_splits if method in self.paper_methods() else first_model_only(repeat)
                tasks.append(self._task(method, setting, kept_models))
        return tasks

    def _cost_settings(self, dataset: StudyDataset, repeat: int) -> list[_CostSetting]:
        # A pair of classes goes by its own two costs. A set of two classes is such a pair as it is.
        is_pairwise = self.settings.multiclass == "pairwise" and len(dataset.classes) > 2
        pairwise: dict[str, Any] = {"multiclass": "pairwise"} if is_pairwise else {}
        if dataset.real_costs:
            return [_CostSetting("real", CostMatrix(dataset.real_costs), pairwise)]

        classes = dataset.classes
        # With two classes the three types come to the same.
        cost_types = ["c"] if len(classes) == 2 else dict.fromkeys(self.settings.cost_types)
        cost_settings = []
        for cost_type in cost_types:
            rng = generator(self.request.seed, dataset.name, repeat, cost_type)
            drawn = random_costs(cost_type, len(classes), rng)
            params = pairwise or {"class_costs": dict(zip(classes, drawn.class_costs.tolist(), strict=True))}
            cost_settings.append(_CostSetting(cost_type, CostMatrix(drawn.matrix, classes), params))
        return cost_settings

    def _curve_tasks(self, dataset: StudyDataset, methods: list[str]) -> list[Task]:
        """Refit each method at evenly spaced values of the probability cost PCF(+)."""
        params = {"max_new_rows": _CURVE_SMOTE_GROWTH * len(dataset.data.y)}

        tasks = []
        for point in range(self.settings.curve_points):
            pcf = (point + 0.5) / self.settings.curve_points
            costs = two_class_costs(dataset, miss=miss_cost(pcf, dataset.positive_share), false_alarm=1)
            setting = _CostSetting(repr(pcf), costs, params)
            tasks += [self._task(method, setting, kept_models=0) for method in methods]
        return tasks

    def _task(self, method: str, setting: _CostSetting, kept_models: int) -> Task:
        params = {
            "hidden_units": self.settings.hidden_units,
            "epochs": self.settings.epochs,
            "weight_decay": self.settings.weight_decay,
            "scaling": self.settings.scaling,
            "device": self.request.run.device,
            **setting.params,
        }
        if method == "bagged-ensemble":
            params["n_estimators"] = self.settings.bags
        return self.task(method, setting.name, setting.costs, params, kept_models)
