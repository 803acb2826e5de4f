"""A user's estimators as skops archives, which are only opened if the user trusts every type in them.

skops takes seconds to import, so only a model that holds such an estimator imports it.
"""

import sys
import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

from sklearn.exceptions import InconsistentVersionWarning

from misclass._utils.messages import warn_caller
from misclass._utils.spelling import Interface, current_interface, option
from misclass.errors import MisclassError
from misclass.estimators.external.working_folder import make_importable
from misclass.learners.user_estimators import describe_error
from misclass.persistence.our_types import dotted_name, harmless_types, present_name

TrustLike: TypeAlias = str | type | Iterable[str | type]
TRUST_VARIABLE = "MISCLASS_TRUST"


class UnopenedError(MisclassError):
    """A model is whole, but the user's estimator in it may not or cannot be built here."""


@dataclass(frozen=True)
class Sealed:
    """A user's estimator as skops wrote it. Nothing in it has been imported or built."""

    archive: bytes


def seal(estimator: Any) -> Sealed:
    """Write an estimator with skops."""
    import skops.io

    return Sealed(skops.io.dumps(estimator))


def types_to_trust(estimators: Sequence[Sealed]) -> list[str]:
    """List the types and functions in these estimators that are neither ours nor known to skops as harmless."""
    if not estimators:
        return []
    import skops.io

    names = {name for estimator in estimators for name in skops.io.get_untrusted_types(data=estimator.archive)}
    return sorted(names - _our_types())


def as_type_names(trust: TrustLike | None) -> list[str]:
    """Give the dotted names of what a user trusts: types, names, or names between commas."""
    if trust is None:
        return []
    entries = list(trust) if isinstance(trust, Iterable) and not isinstance(trust, str | type) else [trust]

    names = []
    for entry in entries:
        if isinstance(entry, str):
            names += entry.replace(":", ".").replace(",", " ").split()
        elif hasattr(entry, "__name__"):
            names.append(dotted_name(entry))
        else:
            raise MisclassError(f"trust must name each type, as in {option('trust', 'mylab.MyModel')}, not {entry!r}.")
    return names


def library_versions(type_names: Iterable[str]) -> dict[str, str]:
    """Give the versions of scikit-learn and of the other libraries that these types come from."""
    packages = {"sklearn", *(name.partition(".")[0] for name in type_names)} - {"misclass"}
    versions = {package: getattr(sys.modules.get(package), "__version__", None) for package in sorted(packages)}
    return {package: version for package, version in versions.items() if isinstance(version, str)}


def open_trusted(
    estimators: Sequence[Sealed], trusted: Sequence[str], stored_versions: Mapping[str, str], origin: object
) -> list[Any]:
    """Build a model's foreign estimators, once it is known that all of them hold trusted types only.

    Parameters
    ----------
    estimators : sequence of Sealed
        All that the model holds.
    trusted : sequence of str
        The types that the user has named.
    stored_versions : mapping of str to str
        The `library_versions` at the time of saving.
    origin : object
        Where the model is, for messages.

    Returns
    -------
    list of classifier
        In the same order.
    """
    needed = types_to_trust(estimators)
    if not set(needed) <= set(map(present_name, trusted)):
        raise _refusal(needed, origin)

    try:
        built = build_unchecked(estimators, needed)
    except ModuleNotFoundError as error:
        raise UnopenedError(
            f"The model at {origin} needs the module {error.name!r}. Install it, or work in the folder that holds it."
        ) from error
    except Exception as error:
        raise UnopenedError(
            f"The estimator in the model at {origin} cannot be built here: {describe_error(error)} It needs the code "
            f"that it was saved with.{_version_changes(stored_versions)}"
        ) from error

    if changes := _version_changes(stored_versions):
        warning = f"The model at {origin} may answer otherwise than it did.{changes} Install that, or fit it again."
        warn_caller([warning])
    return built


def build_unchecked(estimators: Sequence[Sealed], type_names: Sequence[str]) -> list[Any]:
    """Build estimators from these types, which may be in the working folder."""
    if not estimators:
        return []
    import skops.io

    for name in type_names:
        make_importable(name)
    trusted = [*type_names, *_our_types()]
    with warnings.catch_warnings(action="ignore", category=InconsistentVersionWarning):  # we say it once
        return [skops.io.loads(estimator.archive, trusted=trusted) for estimator in estimators]


def _refusal(needed: list[str], origin: object) -> UnopenedError:
    joined = ",".join(needed)
    to_paste = option("trust", joined if current_interface() is Interface.COMMAND else needed)
    return UnopenedError(
        f"The model at {origin} holds foreign types, and loading it runs their code. If you trust its source, add:\n"
        f"  {to_paste}\n"
        f"For MLflow's loader, set {TRUST_VARIABLE}={joined}"
    )


def _version_changes(stored_versions: Mapping[str, str]) -> str:
    sentences = ""
    for package, version in library_versions(stored_versions).items():
        stored_version = stored_versions.get(package, version)
        if stored_version != version:
            library = "scikit-learn" if package == "sklearn" else package
            sentences += f" It was saved with {library} {stored_version}, and this is {version}."
    return sentences


def _our_types() -> set[str]:
    return {dotted_name(ours) for ours in harmless_types().values()}
