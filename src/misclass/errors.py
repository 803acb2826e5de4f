"""The root exception, the root warning, and helpers that word their messages."""

import difflib
import math
from collections.abc import Iterable
from numbers import Integral, Real
from typing import Any


class MisclassError(ValueError):
    """Something the user can put right. The message names the cause and the fix."""


class MisclassWarning(UserWarning):
    """Something was assumed or left out, and the user should know."""


class WrongTypeError(MisclassError, TypeError):
    """Input of a kind that cannot be used; scikit-learn expects a `TypeError` here."""


def listing(names: Iterable[object], most: int = 12) -> str:
    """Quoted names, cut short when there are many."""
    shown = [repr(str(name)[:80]) for name in names]
    return ", ".join(shown[:most]) + (f" and {len(shown) - most:,} more" if len(shown) > most else "")


def suggestion(name: object, known: Iterable[object]) -> str:
    """A bracketed hint at the closest known name, or nothing."""
    folded = {str(other).casefold(): str(other) for other in known}
    close = difflib.get_close_matches(str(name).casefold(), folded, n=1)
    return f" (did you mean {folded[close[0]]!r}?)" if close else ""


def require_known(kind: str, names: Iterable[object], known: Iterable[object]) -> None:
    """Refuse every unknown name in one error."""
    known = list(known)
    wrong = [f"{str(name)!r}{suggestion(name, known)}" for name in names if name not in known]
    if wrong:
        raise MisclassError(f"Unknown {kind}: {', '.join(wrong)}. Choose from {listing(known, 40)}.")


def require_count(name: str, value: Any, least: int = 1) -> None:
    """Refuse anything but a whole number of at least `least`."""
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise MisclassError(f"{name} must be a whole number of at least {least}, not {value!r}.")


def require_between(name: str, value: Any, low: float, high: float = math.inf) -> None:
    """Refuse anything but a finite number from `low` to `high`."""
    if not (isinstance(value, Real) and math.isfinite(value) and low <= float(value) <= high):
        span = f"of at least {low:g}" if math.isinf(high) else f"from {low:g} to {high:g}"
        raise MisclassError(f"{name} must be a number {span}, not {value!r}.")
