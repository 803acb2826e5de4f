"""Matching the names of classes, categories and columns, however they were typed."""

import math
import unicodedata
from collections.abc import Iterable

import numpy as np

from misclass.errors import MisclassError, listing, suggestion


def text_of(value: object) -> str:
    """A value as text; 1 and 1.0 are both `1`."""
    if isinstance(value, float | np.floating) and float(value).is_integer():
        return str(int(value))
    return str(value)


def loose(value: object) -> str:
    """What is left of a name without its letter case, spacing and way of writing a number."""
    text = " ".join(unicodedata.normalize("NFKC", text_of(value)).split()).casefold()
    try:
        number = float(text)
    except ValueError:
        return {"true": "1", "false": "0"}.get(text, text)
    return text_of(number) if math.isfinite(number) and abs(number) < 2**53 and "_" not in text else text


def positions(names: Iterable[object], known: Iterable[object]) -> list[int]:
    """Each name's place among `known`: the exact match, else the only loose one, else -1."""
    exact = {text_of(name): place for place, name in enumerate(known)}
    wanted = [text_of(name) for name in names]
    close: dict[str, int] = {}
    if not all(name in exact for name in wanted):
        for name, place in exact.items():
            key = loose(name)
            close[key] = -1 if key in close else place
    return [exact[name] if name in exact else close.get(loose(name), -1) for name in wanted]


def find_columns(names: Iterable[object], columns: Iterable[object], purpose: str) -> list[int]:
    """The places of the named columns, or one error that lists all that are absent."""
    names, columns = list(names), list(columns)
    found = positions(names, columns)
    spare = [column for place, column in enumerate(columns) if place not in found]
    absent = [name for name, place in zip(names, found, strict=True) if place < 0]
    if absent:
        shown = ", ".join(f"{str(name)!r}{suggestion(name, spare)}" for name in absent[:12])
        more = f" and {len(absent) - 12} more" if len(absent) > 12 else ""
        raise MisclassError(
            f"The table has no column {shown}{more}, needed {purpose}. Its columns are {listing(columns)}."
        )
    return found
