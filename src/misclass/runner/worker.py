"""What a worker does: fit and score a unit's tasks. It touches no disk."""

import gc
import time
import warnings
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.frozen import FrozenEstimator

from misclass._utils.arrays import Array
from misclass._utils.names import positions
from misclass.data.dataset import Dataset
from misclass.data.roles import as_names
from misclass.data.rows import Split
from misclass.decision.arithmetic import expected, of_rows, realised
from misclass.decision.costs.matrix import action_labels
from misclass.decision.metrics import score_costs, score_two_classes
from misclass.decision.requirements.requirement import as_requirements
from misclass.decision.rules.hard_rule import as_hard_rules
from misclass.errors import MisclassError
from misclass.estimators.base import CostClassifier, fit_on_dataset, keep_own_gap_rule
from misclass.estimators.batches import fit_many
from misclass.estimators.external.classifier import ForeignClassifier
from misclass.estimators.query import Choices, Query, choose, query_for
from misclass.estimators.registry import make_classifier
from misclass.estimators.training_data import TrainingData
from misclass.estimators.uplift import UpliftClassifier
from misclass.learners.user_estimators import set_seeds
from misclass.persistence.packing import UnsavableError
from misclass.persistence.storage import pack_folds
from misclass.runner.fingerprints import code_hash
from misclass.runner.results import Result
from misclass.runner.units import Task, Work


def run_work(work: Work, data: Dataset, code: str) -> list[Result]:
    """Fit and score each task on each split.

    Parameters
    ----------
    work : Work
        The tasks and the splits.
    data : Dataset
        The table.
    code : str
        The `code_hash` of the process that asks.

    Returns
    -------
    list of Result
        One for each task.
    """
    if code != code_hash():
        raise MisclassError(
            "A worker has another version of misclass, or of a library that it computes with. Install the same "
            "versions everywhere, such as those of requirements.txt."
        )
    results = _results(work, data)
    gc.collect(generation=1)  # the folds' arrays are held in cycles, which our processes seldom search for
    return results


def _results(work: Work, data: Dataset) -> list[Result]:
    bench = _Bench(work, data)
    if work.tolerate_failures:
        return [_attempt(bench, task) for task in work.tasks]
    return _timed(bench, work.tasks)


def _timed(bench: "_Bench", tasks: list[Task]) -> list[Result]:
    """Fit and score tasks together. They share work, so each is given an equal part of the time."""
    started = time.perf_counter()
    results = [bench.score(task, models) for task, models in zip(tasks, bench.fit(tasks), strict=True)]
    seconds = time.perf_counter() - started
    for result in results:
        result.seconds = seconds / len(results)
    return results


def _attempt(bench: "_Bench", task: Task) -> Result:
    try:
        with warnings.catch_warnings(action="ignore"):
            [result] = _timed(bench, [task])
            return result
    except MisclassError as error:
        return Result(failure=str(error))
    except Exception as error:
        return Result(failure=f"It failed with {type(error).__name__}: {error}")


def build(task: Task, seed: int, drop: Sequence[str]) -> CostClassifier:
    """Make the task's unfitted model. A user's estimator is wrapped, unless it is one of ours."""
    if task.estimator is None:
        return make_classifier(task.method, task.costs, seed, drop=list(drop) or None, **task.params)

    estimator = set_seeds(_with_costs(clone(task.estimator), task), seed)
    ours = _ours_to_be_fitted(estimator)
    rules = {"never": task.params["never"]} if "never" in task.params else {}  # an inner part sees other columns
    for part in ours:
        part.set_params(
            **{name: value for name, value in task.params.items() if getattr(part, name) is None and name not in rules}
        )
        if "require" in task.params:
            part.set_params(require=as_requirements([*as_requirements(part.require), *task.params["require"]]))
    is_plain = all(getattr(type(estimator), name, None) is getattr(CostClassifier, name) for name in ("fit", "predict"))
    if is_plain or isinstance(estimator, UpliftClassifier):
        never = [*as_hard_rules(estimator.never), *rules.get("never", ())] or None
        return estimator.set_params(drop=[*as_names(estimator.drop), *drop] or None, never=never)
    params = rules if ours else task.params
    return ForeignClassifier(estimator, costs=task.costs, random_state=seed, drop=list(drop) or None, **params)


def _ours_to_be_fitted(estimator: Any) -> list[CostClassifier]:
    """Find our own estimators in a user's. A frozen one is no copy but the user's object, and must stay as it is."""
    components = [estimator, *estimator.get_params().values()]
    frozen = {id(component.estimator) for component in components if isinstance(component, FrozenEstimator)}
    ours = [component for component in components if isinstance(component, CostClassifier)]
    return [model for model in ours if id(model) not in frozen]


def _with_costs(estimator: Any, task: Task) -> Any:
    """Give the task's costs to a user's estimator, and to those inside it, where they take any."""
    for name, value in estimator.get_params().items():
        takes_costs = name == "costs" or name.endswith("__costs")
        if takes_costs and (value is None or not task.keeps_own_costs):
            estimator.set_params(**{name: task.costs})
    return estimator


def fit_task(task: Task, seed: int, data: Dataset) -> CostClassifier:
    """Fit a task's model on a dataset, in this process."""
    return fit_on_dataset(build(task, seed, data.not_learned), data)


class _Fold:
    """One split, encoded once for all the registry's methods."""

    def __init__(self, split: Split, seed: int, data: Dataset) -> None:
        self.split = split
        self.seed = seed
        self.test_frame = data.X.iloc[split.test]
        self._data = data

    @cached_property
    def training(self) -> TrainingData:
        return TrainingData.encode(self._data.take(self.split.train))

    @cached_property
    def query(self) -> Query:
        return Query(self.test_frame, self.training.encoder.encode(self.test_frame))


class _Bench:
    """A unit's folds, on which its tasks are fitted and scored."""

    def __init__(self, work: Work, data: Dataset) -> None:
        self.work = work
        self.data = data
        self.actual, self.classes = data.actual, data.classes
        self.folds = [_Fold(split, seed, data) for split, seed in zip(work.splits, work.seeds, strict=True)]

    def fit(self, tasks: list[Task]) -> list[list[Any]]:
        """Give for each task its model of each fold."""
        models_by_task = []
        batch = []
        for task in tasks:
            models = [build(task, fold.seed, self.data.not_learned) for fold in self.folds]
            models_by_task.append(models)
            for model, fold in zip(models, self.folds, strict=True):
                if self.work.as_published:
                    keep_own_gap_rule(model)
                if task.estimator is None:
                    batch.append((model, fold.training))
                else:
                    fit_on_dataset(model, self.data.take(fold.split.train))
        fit_many(batch)
        return models_by_task

    def score(self, task: Task, models: list[Any]) -> Result:
        """Test a task's models."""
        table = task.costs.to_array(self.classes, self.data.X)
        actions = action_labels(task.costs, self.classes)
        scores = []
        choices_by_fold = []
        for model, fold in zip(models, self.folds, strict=True):
            query = fold.query if task.estimator is None else query_for(model, fold.test_frame)
            choices = self._choices(model, query, actions)
            choices_by_fold.append(choices)
            scores.append(self._scores(task, model, choices, table, fold.split.test))

        tested = np.concatenate([split.test for split in self.work.splits])
        arrays = {
            "actual": self.actual[tested].astype(np.uint8),
            "answers": np.concatenate([choices.actions for choices in choices_by_fold]).astype(np.uint8),
        }
        if self.work.keep_probabilities:
            probabilities = np.concatenate([choices.probabilities for choices in choices_by_fold])
            arrays["probabilities"] = probabilities.astype(np.float32)
        if task.kept_models:
            with suppress(UnsavableError):  # a user's estimator may hold anything, and its scores count all the same
                arrays["models"] = np.frombuffer(pack_folds(models[: task.kept_models]), np.uint8)
        return Result(scores, arrays)

    def _scores(self, task: Task, model: Any, choices: Choices, table: Array, test: Array) -> dict[str, Any]:
        actual = self.actual[test]
        estimates = self.data.class_estimates
        if task.costs.other_actions or self.data.test_weight is not None or estimates is not None:
            paid = realised(of_rows(table, test), actual, choices.actions)  # counts of errors would say nothing
            if estimates is not None:  # the classes came from other actions than these
                paid = expected(estimates[test], of_rows(table, test))[np.arange(len(test)), choices.actions]
            weight = 1 if self.data.test_weight is None else self.data.test_weight[test]
            return {"cost": float(np.sum(paid * weight)), "rows": len(test)}

        scores: dict[str, Any] = score_costs(of_rows(table, test), actual, choices.actions)
        if self.work.positive is not None:
            [positive] = positions([self.work.positive], self.classes)
            flagged = choices.actions == positive
            scores |= score_two_classes(actual == positive, flagged, choices.probabilities[:, positive])
        if hasattr(model, "stop_reason_"):
            scores |= {"rounds": len(model.estimator_weights_), "stop": model.stop_reason_}
        return scores

    def _choices(self, model: CostClassifier, query: Query, actions: Array) -> Choices:
        policy = model.policy_
        chosen, probabilities = choose(model, query, policy)
        action_numbers = np.array(positions(policy.actions, actions))
        return Choices(action_numbers[chosen], self._of_all_classes(probabilities, model.classes_))

    def _of_all_classes(self, probabilities: Array, seen_classes: Array) -> Array:
        """Give a probability of 0 to the table's classes that a fold's training rows lacked."""
        widened = np.zeros((len(probabilities), len(self.classes), *probabilities.shape[2:]))
        widened[:, positions(seen_classes, self.classes)] = probabilities
        return widened
