"""Marking the dataclasses that a saved model may hold."""

from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T", bound=type)

PARTS: dict[str, type] = {}  # by tag; loading builds nothing else


def storable(tag: str) -> Callable[[T], T]:
    """Let a dataclass be saved inside a model.

    The tag and the names and meanings of the fields are then a stored format. The class itself may be moved.
    A change to its fields needs a step in `persistence.migrations`, and a new name an entry in `persistence.our_types`.

    Parameters
    ----------
    tag : str
        The class's name in `model.json`.

    Returns
    -------
    callable
        A class decorator.
    """

    def register(part: T) -> T:
        taken_by = PARTS.get(tag, part)
        if taken_by.__qualname__ != part.__qualname__:
            raise ValueError(f"The tag {tag!r} belongs to {taken_by.__qualname__} already.")
        PARTS[tag] = part
        return part

    return register
