"""What a worker does: fit and score a unit's tasks. It touches no disk."""

import warnings
from typing import Any

import numpy as np
from sklearn.base import clone

from misclass.arrays import Array
from misclass.costs.arithmetic import of_rows
from misclass.errors import MisclassError
from misclass.learners.foreign import seeded
from misclass.methods.base import CostClassifier, Query, fit_many
from misclass.methods.registry import make_classifier
from misclass.methods.storage import pack_folds
from misclass.methods.training_data import TrainingData, as_names, numbered
from misclass.metrics.scores import cost_scores, two_class_scores
from misclass.names import positions
from misclass.runner.fingerprints import code_hash
from misclass.runner.results import Result
from misclass.runner.units import Data, Task, Work


def run_work(work: Work, data: Data, code: str) -> list[Result]:
    """A result for each task. `code` is the hash of the parent's training code."""
    if code != code_hash():
        raise MisclassError("A worker has another version of misclass. Install the same one everywhere.")
    folds = _Folds(work, data)
    if not work.contest:
        models = folds.fit(work.tasks)
        return [folds.score(task, own) for task, own in zip(work.tasks, models, strict=True)]
    return [_attempt(folds, task) for task in work.tasks]


def _attempt(folds: "_Folds", task: Task) -> Result:
    try:
        with warnings.catch_warnings(action="ignore"):
            return folds.score(task, folds.fit([task])[0])
    except MisclassError as error:
        return Result(failure=str(error))
    except Exception as error:
        return Result(failure=f"It failed with {type(error).__name__}: {error}")


def build(task: Task, seed: int, drop: list[str]) -> Any:
    """The task's unfitted estimator."""
    if task.estimator is None:
        return make_classifier(task.method, task.costs, seed, drop=drop or None, **task.params)
    model = clone(task.estimator)
    for part in [model, *model.get_params().values()]:
        if isinstance(part, CostClassifier) and part.costs is None:
            part.costs = task.costs
    if isinstance(model, CostClassifier):
        model.drop = [*as_names(model.drop), *drop] or None
    return seeded(model, seed)


def fit_alone(model: Any, data: Data, rows: Array | slice, drop: list[str]) -> Any:
    """Fit any estimator on some rows. One that is not ours never sees the dropped columns."""
    table = data.X.iloc[rows]
    return model.fit(table if isinstance(model, CostClassifier) else table.drop(columns=drop), data.y[rows])


class _Folds:
    """A unit's splits, each encoded once for all the tasks."""

    def __init__(self, work: Work, data: Data) -> None:
        self.work, self.data = work, data
        self.actual, self.classes = numbered(data.y)
        self.trainings = [TrainingData.of(data.X.iloc[rows], data.y[rows], drop=work.drop) for rows, _ in work.splits]
        frames = [data.X.iloc[rows] for _, rows in work.splits]
        self.queries = [
            Query(frame, own.encoder.encode(frame)) for frame, own in zip(frames, self.trainings, strict=True)
        ]

    def fit(self, tasks: list[Task]) -> list[list[Any]]:
        """For each task, its model of each split."""
        models = [[build(task, seed, self.work.drop) for seed in self.work.seeds] for task in tasks]
        batch = []
        for task, own in zip(tasks, models, strict=True):
            for model, training, split in zip(own, self.trainings, self.work.splits, strict=True):
                if task.estimator is None:
                    batch.append((model, training))
                else:
                    fit_alone(model, self.data, split.train, self.work.drop)
        fit_many(batch)
        return models

    def score(self, task: Task, models: list[Any]) -> Result:
        """Test a task's models."""
        table, scores, parts = task.costs.to_array(self.classes, self.data.X), [], []
        for model, query, (_, test) in zip(models, self.queries, self.work.splits, strict=True):
            actual, (answers, probabilities) = self.actual[test], self._answer(task, model, query)
            scores.append(cost_scores(of_rows(table, test), actual, answers))
            if self.work.positive is not None:
                [positive] = positions([self.work.positive], self.classes)
                scores[-1] |= two_class_scores(actual == positive, answers == positive, probabilities[:, positive])
            if hasattr(model, "stop_reason_"):
                scores[-1] |= {"rounds": len(model.estimator_weights_), "stop": model.stop_reason_}
            parts.append((actual.astype(np.uint8), answers.astype(np.uint8), probabilities.astype(np.float32)))
        names = ["actual", "answers", "probabilities"][: 3 if self.work.contest else 2]
        arrays = {name: np.concatenate([part[place] for part in parts]) for place, name in enumerate(names)}
        if task.kept_models:
            arrays["models"] = np.frombuffer(pack_folds(models[: task.kept_models]), np.uint8)
        return Result(scores, arrays)

    def _answer(self, task: Task, model: Any, query: Query) -> tuple[Array, Array]:
        """Answers and probabilities over all the table's classes, of which a fold may have lacked some."""
        probabilities = np.zeros((len(query.x), len(self.classes)))
        if task.estimator is None:
            places = np.array(positions(model.classes_, self.classes))
            answers, probabilities[:, places] = model._decide(query)
            return places[answers], probabilities
        frame = query.frame if isinstance(model, CostClassifier) else query.frame.drop(columns=self.work.drop)
        answers = np.array(positions(model.predict(frame), self.classes))
        if answers.min() < 0:
            raise MisclassError("It answers with something other than the classes.")
        if hasattr(model, "predict_proba"):
            probabilities[:, positions(model.classes_, self.classes)] = model.predict_proba(frame)
        else:
            probabilities[np.arange(len(answers)), answers] = 1
        return answers, probabilities
