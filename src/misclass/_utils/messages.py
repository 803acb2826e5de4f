"""Telling the user what was understood, and what may be wrong."""

import inspect
import logging
import warnings
from collections.abc import Iterable

from misclass._utils.spelling import Interface, current_interface
from misclass.errors import MisclassWarning

_log = logging.getLogger("misclass")


def note(sentences: Iterable[str]) -> None:
    """Say how the input was understood. Commands and flows show this, and Python is silent."""
    for sentence in sentences:
        _log.info(sentence)


def warn(sentences: Iterable[str]) -> None:
    """Say what may be wrong: in Python as a warning at the user's own line, and else in the log."""
    for sentence in sentences:
        if current_interface() is Interface.PYTHON:
            warn_caller([sentence])
        else:
            _log.warning("Warning: %s", sentence)


def warn_caller(sentences: Iterable[str]) -> None:
    """Warn at the user's own line under any interface, so that a command can catch or silence the warning."""
    for sentence in sentences:
        warnings.warn(sentence, MisclassWarning, stacklevel=_frames_in_package())


def _frames_in_package() -> int:
    frame, count = inspect.currentframe(), 0
    while frame is not None and frame.f_globals.get("__name__", "").startswith("misclass."):
        frame, count = frame.f_back, count + 1
    return count
