"""What a worker does: fit and score a unit's tasks. It touches no disk."""

import gc
import time
import warnings
from contextlib import suppress
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.frozen import FrozenEstimator

from misclass.arrays import Array
from misclass.costs.arithmetic import of_rows, realised
from misclass.costs.matrix import action_labels
from misclass.errors import MisclassError
from misclass.features.rows import Split
from misclass.learners.foreign import fit_arguments, seeded
from misclass.methods.asking import Choices, Query, choose, query_for
from misclass.methods.base import CostClassifier
from misclass.methods.batches import fit_many
from misclass.methods.foreign import ForeignClassifier
from misclass.methods.packing import UnsavableError
from misclass.methods.registry import make_classifier
from misclass.methods.storage import pack_folds
from misclass.methods.training_data import TrainingData, as_names, numbered
from misclass.metrics.scores import cost_scores, two_class_scores
from misclass.names import positions
from misclass.reading.schema import CATEGORICAL, TEXT, as_types
from misclass.reading.type_inference import holds_text
from misclass.runner.fingerprints import code_hash
from misclass.runner.results import Result
from misclass.runner.units import Data, Task, Work


def run_work(work: Work, data: Data, code: str) -> list[Result]:
    """Fit and score each task on each split.

    Parameters
    ----------
    work : Work
        The tasks and the splits.
    data : Data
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


def _results(work: Work, data: Data) -> list[Result]:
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


def build(task: Task, seed: int, drop: list[str]) -> CostClassifier:
    """Make the task's unfitted model. A user's estimator is wrapped, unless it is one of ours."""
    if task.estimator is None:
        return make_classifier(task.method, task.costs, seed, drop=drop or None, **task.params)

    estimator = seeded(_with_costs(clone(task.estimator), task), seed)
    ours = _ours_to_be_fitted(estimator)
    for part in ours:
        part.set_params(**{name: value for name, value in task.params.items() if getattr(part, name) is None})
    if getattr(type(estimator), "predict", None) is CostClassifier.predict:
        return estimator.set_params(drop=[*as_names(estimator.drop), *drop] or None)
    params = {} if ours else task.params
    return ForeignClassifier(estimator, costs=task.costs, random_state=seed, drop=drop or None, **params)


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


def fit_alone(model: CostClassifier, data: Data, index: Array | slice) -> CostClassifier:
    """Fit a model on some rows, with their groups or times, and with the types that the whole table has."""
    if data.schema is not None:
        types = {name: kind for name, kind in data.schema.types.items() if _could_be_retyped(data.X, name, kind)}
        model.set_params(types=types | as_types(model.types) or None)
    model.fit(data.X.iloc[index], data.y[index], **fit_arguments(model, **data.per_row(index)))
    if data.schema is not None and model.schema_ is not None:
        model.schema_ = model.schema_.as_written_in(data.schema)
    return model


def _could_be_retyped(table: pd.DataFrame, name: str, kind: str) -> bool:
    return kind in (CATEGORICAL, TEXT) and name in table and (kind == TEXT or holds_text(table[name]))


class _Fold:
    """One split, encoded once for all the registry's methods."""

    def __init__(self, split: Split, seed: int, data: Data, drop: list[str]) -> None:
        self.split = split
        self.seed = seed
        self.test_frame = data.X.iloc[split.test]
        self._data = data
        self._drop = drop

    @cached_property
    def training(self) -> TrainingData:
        data, train = self._data, self.split.train
        return TrainingData.of(
            data.X.iloc[train], data.y[train], drop=self._drop, source=data.schema, **data.per_row(train)
        )

    @cached_property
    def query(self) -> Query:
        return Query(self.test_frame, self.training.encoder.encode(self.test_frame))


class _Bench:
    """A unit's folds, on which its tasks are fitted and scored."""

    def __init__(self, work: Work, data: Data) -> None:
        self.work = work
        self.data = data
        self.actual, self.classes = numbered(data.y)
        self.folds = [_Fold(split, seed, data, work.drop) for split, seed in zip(work.splits, work.seeds, strict=True)]

    def fit(self, tasks: list[Task]) -> list[list[Any]]:
        """Give for each task its model of each fold."""
        models_by_task = []
        batch = []
        for task in tasks:
            models = [build(task, fold.seed, self.work.drop) for fold in self.folds]
            models_by_task.append(models)
            for model, fold in zip(models, self.folds, strict=True):
                if task.estimator is None:
                    batch.append((model, fold.training))
                else:
                    fit_alone(model, self.data, fold.split.train)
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
        if task.costs.other_actions or self.data.test_weight is not None:  # counts of errors would say nothing
            paid = realised(of_rows(table, test), actual, choices.actions)
            weight = 1 if self.data.test_weight is None else self.data.test_weight[test]
            return {"cost": float(np.sum(paid * weight)), "rows": len(test)}

        scores: dict[str, Any] = cost_scores(of_rows(table, test), actual, choices.actions)
        if self.work.positive is not None:
            [positive] = positions([self.work.positive], self.classes)
            flagged = choices.actions == positive
            scores |= two_class_scores(actual == positive, flagged, choices.probabilities[:, positive])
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
        widened = np.zeros((len(probabilities), len(self.classes)))
        widened[:, positions(seen_classes, self.classes)] = probabilities
        return widened
