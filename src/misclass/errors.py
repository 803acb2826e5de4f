"""The root exception, the root warning, and helpers that word their messages."""

import difflib
import math
from collections.abc import Iterable
from numbers import Integral, Real

NAMES_LISTED = 12
_CHOICES_LISTED = 40
_CHARACTERS_OF_A_NAME = 80


class MisclassError(ValueError):
    """Something that the user can put right.

    Every error that a table, a cost, a file or an option can cause is one of these. Its message names the cause and
    the fix. It is a `ValueError`, as scikit-learn's tools expect of an estimator.

    See Also
    --------
    MisclassWarning : For what does not stop the work.

    Examples
    --------
    >>> from misclass import MisclassError, load_dataset
    >>> try:
    ...     load_dataset("german", variant="symbolc")
    ... except MisclassError as error:
    ...     print(error)
    Unknown variant: 'symbolc' (did you mean 'symbolic'?). Choose from 'symbolic'.
    """


class MisclassWarning(UserWarning):
    """Something was assumed or left out, and the user should know.

    Every warning of this package is one of these, so a single filter silences them all or turns them into errors.

    See Also
    --------
    MisclassError : For what stops the work.

    Examples
    --------
    Stop at the first warning:

    >>> import warnings
    >>> from misclass import MisclassWarning
    >>> with warnings.catch_warnings(action="error", category=MisclassWarning):
    ...     warnings.warn("Column 'id' looks like an identifier.", MisclassWarning)
    Traceback (most recent call last):
        ...
    misclass.errors.MisclassWarning: Column 'id' looks like an identifier.
    """


class WrongTypeError(MisclassError, TypeError):
    """Input of a kind that cannot be used; scikit-learn expects a `TypeError` here."""


def listing(names: Iterable[object], most: int = NAMES_LISTED, known: Iterable[object] = ()) -> str:
    """Quote names for a message, and count those beyond the first `most`.

    A name that is close to one of the `known` ones is followed by that `suggestion`.

    Examples
    --------
    >>> listing(["a", "b", "c", "d"], most=2)
    "'a', 'b' and 2 more"
    >>> listing(["lable"], known=["label"])
    "'lable' (did you mean 'label'?)"
    """
    texts, choices = [str(name)[:_CHARACTERS_OF_A_NAME] for name in names], list(known)
    listed = ", ".join(f"{text!r}{suggestion(text, choices)}" for text in texts[:most])
    if len(texts) <= most:
        return listed
    return f"{listed} and {len(texts) - most:,} more"


def counted(count: int, noun: str) -> str:
    """Put a count before a noun whose plural ends in s.

    Examples
    --------
    >>> counted(1, "data set"), counted(1200, "row")
    ('1 data set', '1,200 rows')
    """
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"


def row_count(count: int) -> str:
    """Write a number of rows."""
    return counted(count, "row")


def suggestion(name: object, known: Iterable[object]) -> str:
    """Word a hint at the closest known name, to follow `name` in a message. It is empty if none is close.

    Examples
    --------
    >>> suggestion("lable", ["Label", "amount"])
    " (did you mean 'Label'?)"
    """
    spellings = {str(candidate).casefold(): str(candidate) for candidate in known}
    matches = difflib.get_close_matches(str(name).casefold(), spellings, n=1)
    if not matches:
        return ""

    [closest] = matches
    return f" (did you mean {spellings[closest]!r}?)"


def require_known(kind: str, names: Iterable[object], known: Iterable[object]) -> None:
    """Refuse every unknown name in one error, with suggestions and the choices.

    Parameters
    ----------
    kind : str
        What the names stand for, such as ``"method"``.
    names : iterable
        The names that the user gave.
    known : iterable
        The names that are allowed.
    """
    choices = list(known)
    unknown = [name for name in names if name not in choices]
    if unknown:
        mistakes = ", ".join(f"{str(name)!r}{suggestion(name, choices)}" for name in unknown)
        raise MisclassError(f"Unknown {kind}: {mistakes}. Choose from {listing(choices, _CHOICES_LISTED)}.")


def require_count(name: str, value: object, least: int = 1) -> None:
    """Refuse a value of the parameter `name` unless it is a whole number of at least `least`."""
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise MisclassError(f"{name} must be a whole number of at least {least}, not {value!r}.")


def require_between(name: str, value: object, low: float, high: float = math.inf) -> None:
    """Refuse a value of the parameter `name` unless it is a finite number from `low` to `high`, both included."""
    if isinstance(value, Real) and math.isfinite(value) and low <= float(value) <= high:
        return

    allowed = f"of at least {low:g}" if math.isinf(high) else f"from {low:g} to {high:g}"
    raise MisclassError(f"{name} must be a number {allowed}, not {value!r}.")
