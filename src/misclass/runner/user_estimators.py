"""A user's classifier, found by the name `module:Name`."""

import importlib
import inspect
import pkgutil
from pathlib import Path
from types import ModuleType
from typing import Any

from sklearn.base import clone

from misclass._utils.aliases import Classifier
from misclass.errors import MisclassError, listing, suggestion
from misclass.estimators.external.working_folder import make_importable
from misclass.learners.user_estimators import describe_error

_CLASSIFIER_METHODS = ("get_params", "fit", "predict")
_OTHER_KINDS = ("regressor", "clusterer", "outlier_detector", "density_estimator")  # they have `predict` too


def is_reference(method: str) -> bool:
    """Tell `module:Name` from the name of a built-in method."""
    return ":" in method


def import_estimator(reference: str) -> tuple[str, Classifier]:
    """Import a user's classifier.

    Parameters
    ----------
    reference : str
        ``module:Name``. The module is installed or lies in the working folder. The name is that of a classifier, of
        its class, or of a function without arguments that makes one.

    Returns
    -------
    name : str
        What follows the colon.
    estimator : classifier
        An instance.

    Examples
    --------
    >>> import_estimator("sklearn.naive_bayes:GaussianNB")
    ('GaussianNB', GaussianNB())
    """
    module_name, _, name = reference.partition(":")
    if not all(word.isidentifier() for word in [*module_name.split("."), name]):
        raise MisclassError(
            f"Cannot read the method {reference!r}. Write module:Name, such as lab.models:MyModel for the class "
            "MyModel in the file lab/models.py."
        )

    module = _import_module(module_name, reference)
    estimator = _instance(_member(module, name), reference)
    _require_usable(estimator, reference)
    return name, estimator


def _import_module(module_name: str, reference: str) -> ModuleType:
    make_importable(module_name)
    try:
        return importlib.import_module(module_name)
    except (Exception, SystemExit) as error:
        absent = error.name if isinstance(error, ModuleNotFoundError) else None
        # A module that the user's module imports may be the absent one.
        if absent and f"{module_name}.".startswith(f"{absent}."):
            raise _no_such_module(absent, reference) from None
        raise MisclassError(f"Importing {module_name!r} for {reference} failed with {describe_error(error)}") from error


def _no_such_module(absent: str, reference: str) -> MisclassError:
    package, _, last_word = absent.rpartition(".")
    if package and last_word == "py":
        return MisclassError(f"Leave out the .py of {reference}: write {reference.replace('.py:', ':')}.")

    if package:
        folders = getattr(importlib.import_module(package), "__path__", [])
        neighbours = [module.name for module in pkgutil.iter_modules(folders, f"{package}.")]
    else:
        neighbours = [path.stem for path in Path.cwd().iterdir() if path.suffix == ".py" or path.is_dir()]
    return MisclassError(
        f"There is no module {absent!r}{suggestion(absent, neighbours)} for {reference}. Put it in the working "
        f"folder, {Path.cwd()}, or install it."
    )


def _member(module: ModuleType, name: str) -> Any:
    try:
        return getattr(module, name)
    except AttributeError:
        members = {key: value for key, value in vars(module).items() if not key.startswith("_")}
        classifiers = [key for key, value in members.items() if hasattr(value, "predict")]
        origin = getattr(module, "__file__", None) or "a folder"
        choices = f" Its classifiers are {listing(classifiers)}." if classifiers else ""
        raise MisclassError(
            f"The module {module.__name__!r} ({origin}) has no {name!r}{suggestion(name, members)}.{choices}"
        ) from None


def _instance(member: Any, reference: str) -> Any:
    """Call a class or a function. Anything else stays as it is."""
    is_instance = hasattr(member, "fit") and not inspect.isclass(member)
    if is_instance or not callable(member):
        return member
    try:
        return member()
    except Exception as error:
        raise MisclassError(
            f"Calling {reference} without arguments failed with {describe_error(error)} If it needs arguments, name an "
            "instance of it, or a function that makes one."
        ) from error


def _require_usable(estimator: Any, reference: str) -> None:
    kind = type(estimator).__name__
    advice = "Derive it from scikit-learn's ClassifierMixin and BaseEstimator, and give it fit and predict."
    absent_methods = [method for method in _CLASSIFIER_METHODS if not hasattr(estimator, method)]
    if absent_methods:
        raise MisclassError(f"{reference} is no classifier: a {kind} lacks {listing(absent_methods)}. {advice}")

    if hasattr(estimator, "__sklearn_tags__") and estimator.__sklearn_tags__().estimator_type in _OTHER_KINDS:
        raise MisclassError(f"{reference} is no classifier: a {kind} does not answer with classes. {advice}")

    try:
        clone(estimator)
    except Exception as error:
        raise MisclassError(
            f"{reference} cannot be copied for each fold, because of {describe_error(error)} Its __init__ must store "
            "each argument unchanged, under the argument's name."
        ) from error
