"""Yin et al.'s protocol: repeated cross-validation of each rule at each cost C_N of a false alarm."""

from dataclasses import replace
from typing import Any, ClassVar

from misclass._utils.seeds import generator
from misclass.data.rows import Rows, Split
from misclass.errors import MisclassError
from misclass.estimators.registry import BOOSTING
from misclass.papers.dataset import StudyDataset
from misclass.papers.options import Profile
from misclass.papers.planner import Planner, first_model_only, methods_of_family, two_class_costs
from misclass.papers.yin.options import BoostingStudy
from misclass.runner.units import Unit

# The larger class over the smaller.
_HIGHEST_LOW_IMBALANCE = 4


class BoostingPlanner(Planner[BoostingStudy]):
    """Plans the boosting study."""

    profile_repeats: ClassVar[dict[Profile, int]] = {"quick": 2, "paper": 5}
    setting_metric: ClassVar[str | None] = "C_N"
    shared_settings: ClassVar[tuple[str, ...]] = ("rounds", "vote")

    def paper_methods(self) -> list[str]:
        """Name the six cost-sensitive rules."""
        return [method for method in methods_of_family(BOOSTING) if method != "adaboost"]

    def group_of(self, n_classes: int, imbalance: float) -> str:
        """Group by the degree of imbalance."""
        return "severe" if imbalance > _HIGHEST_LOW_IMBALANCE else "low"

    def units(self, dataset: StudyDataset, methods: list[str], repeat: int) -> list[Unit]:
        """Make a unit with a task for each method at each C_N and, if C_N is to be tuned, another for that."""
        if dataset.positive is None:
            raise MisclassError(f"The boosting study needs two classes, and {dataset.name} has more. Leave it out.")

        costs_of_setting = {
            repr(negative_cost): two_class_costs(dataset, miss=1, false_alarm=negative_cost)
            for negative_cost in self.settings.negative_costs
        }
        tasks = []
        for method in methods:
            params = self._params(method)
            for setting, costs in costs_of_setting.items():
                tasks.append(self.task(method, setting, costs, params, kept_models=first_model_only(repeat)))

        splits = self.stratified_splits(dataset, repeat, self.settings.folds)
        work = self.work(dataset, repeat, splits, tasks)
        units = [Unit(f"{dataset.name} repeat {repeat}", dataset.data, repeat, work)]

        if self.settings.tuning_folds:
            inner_splits = self._inner_splits(dataset, repeat, splits, self.settings.tuning_folds)
            tuning = self.work(dataset, repeat, inner_splits, [replace(task, kept_models=0) for task in tasks])
            units.append(Unit(f"{dataset.name} repeat {repeat} tuning", dataset.data, repeat, tuning, "tuning"))
        return units

    def _inner_splits(self, dataset: StudyDataset, repeat: int, outer: list[Split], n_folds: int) -> list[Split]:
        """Split each outer fold's training rows again, one outer fold after the other."""
        rng = generator(self.request.seed, dataset.name, repeat, "tuning folds")
        splits = []
        for train, _ in outer:
            inner = Rows.of_labels(dataset.data.actual[train]).splits(n_folds, rng)
            splits += [Split(train[split.train], train[split.test]) for split in inner]
        return splits

    def _params(self, method: str) -> dict[str, Any]:
        if method not in methods_of_family(BOOSTING):
            return {"device": self.request.run.device}
        return {
            "n_estimators": self.settings.rounds,
            "tree": self.settings.tree,
            "max_depth": self.settings.max_depth,
            "resample": self.settings.resample,
            "start": self.settings.start,
            "vote": self.settings.vote,
        }
