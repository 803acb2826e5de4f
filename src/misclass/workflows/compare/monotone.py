"""The option `monotone`: only the methods that can guarantee it stay on the board."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Self

from sklearn.base import clone

from misclass._utils.names import text_of
from misclass._utils.spelling import option, option_name
from misclass.data.dataset import Dataset
from misclass.data.features.encoder import Encoder
from misclass.errors import MisclassError
from misclass.estimators.baselines import ConstantClassifier
from misclass.estimators.monotone import MonotoneClassifier, can_be_monotone, split_pairs, stated_directions
from misclass.estimators.registry import METHODS, make_classifier
from misclass.estimators.scores import ScoresClassifier
from misclass.runner.units import Task
from misclass.workflows.options import CompareOptions

_NO_GUARANTEE = "It cannot guarantee that a column is monotone."
_UNKNOWN_SCORES = "The model behind the scores is not known, so nothing guarantees that a column is monotone in it."
# A user's subclass of one of these may answer in any way.
_BUILT_IN = {method.estimator for method in METHODS.values()}


@dataclass(frozen=True)
class MonotoneColumns:
    """The monotone columns of a comparison.

    Attributes
    ----------
    classes : dict of str to str
        For each column, the class that more of it never makes less likely. Both are spelled as in the table.
    not_learned : list of str
        Those of the columns that no method learns from.
    """

    classes: dict[str, str]
    not_learned: list[str]

    @classmethod
    def of(cls, options: CompareOptions, data: Dataset) -> Self | None:
        """Check the option against the table. None if it is not given."""
        if not split_pairs(options.monotone, list(data.X.columns)):
            return None
        if options.uplift:
            raise MisclassError(
                f"No uplift method can guarantee that a column is monotone. Leave out {option_name('monotone')} or "
                f"{option('uplift', True)}."
            )
        encoder = Encoder.learn(data.X, data.not_learned, data.schema.types)
        directions = stated_directions(options.monotone, encoder, data.classes)
        classes = {name: text_of(data.classes[int(direction > 0)]) for name, direction in directions.items()}
        learned = {column.name for column in encoder.used}
        return cls(classes, [name for name in classes if name not in learned])

    def restrict(self, tasks: dict[str, Task], skipped: Iterable[str]) -> tuple[dict[str, Task], dict[str, str]]:
        """Give the tasks that can keep the columns monotone, set to do so, and for the others the reason.

        A built-in method that is `skipped` already gets that reason too, since no other option would bring it back.
        """
        reasons = {name: _obstacle(make_classifier(name)) for name in skipped if name in METHODS}
        for name, task in tasks.items():
            reasons[name] = _obstacle(make_classifier(name) if task.estimator is None else task.estimator)
        kept = {name: self._constrain(task) for name, task in tasks.items() if not reasons[name]}
        return kept, {name: reason for name, reason in reasons.items() if reason}

    def in_words(self) -> list[str]:
        """State the guarantee, in a sentence for each column."""
        return [
            f"The monotone column {name!r} is not learned from, so it moves no probability."
            if name in self.not_learned
            else f"The column {name!r} is monotone: more of it never makes {label!r} less likely."
            for name, label in self.classes.items()
        ]

    def _constrain(self, task: Task) -> Task:
        if task.estimator is None:
            return replace(task, params=task.params | METHODS[task.method].accepted({"monotone": self.classes}))
        if not isinstance(task.estimator, MonotoneClassifier):
            return task
        its_own = dict(split_pairs(task.estimator.monotone, list(self.classes)))
        return replace(task, estimator=clone(task.estimator).set_params(monotone=its_own | self.classes))


def _obstacle(estimator: object) -> str | None:
    """Say why an estimator cannot give the guarantee; None if it can."""
    if type(estimator) is ConstantClassifier or (type(estimator) in _BUILT_IN and can_be_monotone(estimator)):
        return None
    return _UNKNOWN_SCORES if isinstance(estimator, ScoresClassifier) else _NO_GUARANTEE
