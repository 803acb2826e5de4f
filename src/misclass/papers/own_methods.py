"""The user's own methods in a study: finding them, keeping their work apart, and saying when they fail."""

from collections import defaultdict
from dataclasses import replace

from sklearn.utils import get_tags

from misclass._utils.aliases import Classifier
from misclass.errors import MisclassError, require_known
from misclass.estimators.registry import METHODS
from misclass.learners.user_estimators import require_classifier
from misclass.papers.own_names import require_free_names
from misclass.runner.progress import log
from misclass.runner.results import Store
from misclass.runner.units import Task, Unit
from misclass.runner.user_estimators import import_estimator, is_reference

# The reports' tables have a column for each method, beside these.
_COLUMN_NAMES = ("dataset", "method", "setting")


def find_methods(entries: list[str], in_memory: dict[str, Classifier]) -> dict[str, Classifier | None]:
    """Import the user's methods, and refuse unknown names and names that clash.

    Parameters
    ----------
    entries : list of str
        Each is a built-in method's name, `module:Name`, or a name in `in_memory`.
    in_memory : dict
        The estimators that the user has given as objects.

    Returns
    -------
    dict
        From each method's name to the user's estimator, or to None for a built-in method, in the order of `entries`.
    """
    built_in = [entry for entry in entries if entry not in in_memory and not is_reference(entry)]
    try:
        require_known("method", built_in, METHODS)
    except MisclassError as error:
        raise MisclassError(f"{error} For a class of your own, write module:Name.") from None

    methods: list[tuple[str, Classifier | None]] = []
    for entry in entries:
        if entry in built_in:
            methods.append((entry, None))
        elif entry in in_memory:
            methods.append((entry, _check_estimator(entry, in_memory[entry])))
        else:
            methods.append(import_estimator(entry))

    own_names = [name for name, estimator in methods if estimator is not None]
    require_free_names("method", own_names, METHODS, "Give yours another name.")
    for name in _COLUMN_NAMES:
        if name in own_names:
            raise MisclassError(f"The name {name!r} clashes with a column of the tables. Give your method another.")
    return dict(methods)


def _check_estimator(name: str, estimator: Classifier) -> Classifier:
    try:
        require_classifier(estimator)
    except MisclassError as error:
        raise MisclassError(f"Cannot use the method {name!r}: its {error}") from None
    return estimator


def takes_many_classes(estimator: Classifier) -> bool:
    """Say whether an estimator takes more than two classes, which it does unless its tags deny it."""
    if not hasattr(estimator, "__sklearn_tags__"):
        return True
    classifier_tags = get_tags(estimator).classifier_tags
    return classifier_tags is None or classifier_tags.multi_class


def isolate_own_methods(unit: Unit) -> list[Unit]:
    """Give each of the user's methods a unit of its own, so that its failure costs no other method's work."""
    tasks_of_method: dict[str | None, list[Task]] = defaultdict(list)
    for task in unit.work.tasks:
        own_method = None if task.estimator is None else task.method
        tasks_of_method[own_method].append(task)

    units = []
    for own_method, tasks in tasks_of_method.items():
        if own_method is None:
            units.append(replace(unit, work=replace(unit.work, tasks=tasks)))
        else:
            work = replace(unit.work, tasks=tasks, tolerate_failures=True)
            units.append(replace(unit, name=f"{unit.name}, {own_method}", work=work))
    return units


class Failures:
    """The failures of the user's methods. The other work goes on, and the study then ends with an error.

    Parameters
    ----------
    store : Store
        Where the results arrive.
    """

    def __init__(self, store: Store) -> None:
        self._store = store
        self._first_of_method: dict[str, str] = {}

    def after(self, unit: Unit) -> None:
        """Look at a unit's results, and tell of each method's first failure at once."""
        if not unit.work.tolerate_failures:
            return
        for task, key in zip(unit.work.tasks, unit.keys, strict=True):
            cause = self._store[key].failure
            if cause and task.method not in self._first_of_method:
                failure = f"Your method {task.method!r} did not finish on {unit.data.name!r}. {cause.rstrip('.')}."
                self._first_of_method[task.method] = failure
                log.info("%s The other work goes on.", failure)

    def require_none(self) -> None:
        """Raise an error that names every method that has failed."""
        if self._first_of_method:
            raise MisclassError(
                f"{' '.join(self._first_of_method.values())} Correct the method or leave it out, and run again: "
                "finished work is kept in the output folder."
            )
