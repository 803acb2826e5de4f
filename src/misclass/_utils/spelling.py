"""Naming an option in a message as its reader would write it: `--time`, `time=`, or a setting of `params.yaml`."""

import json
import shlex
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from enum import Enum

# By the name of the option's field. All other flags and keywords follow from that name.
_FLAGS = {
    "base_rates": "--base-rate",
    "from_table": "--from",
    "limits": "--limit",
    "register_as": "--register",
    "types": "--type",
}
_KEYWORDS = {"group": "groups", "id": "ids", "table": "X", "target": "y", "weight": "sample_weight"}


class Interface(Enum):
    """Where the user gives options."""

    PYTHON = "Python"
    COMMAND = "the command line"
    SETTINGS = "params.yaml or the Prefect form"


# One for the process, since the threads of a command or a flow word messages too.
_interface = Interface.PYTHON
_of_this_thread: ContextVar[Interface | None] = ContextVar("interface", default=None)


def current_interface() -> Interface:
    """Say whom messages are worded for."""
    return _of_this_thread.get() or _interface


@contextmanager
def spelling_for(interface: Interface) -> Iterator[None]:
    """Word the messages inside the block for the users of an interface."""
    global _interface
    outer, _interface = _interface, interface
    try:
        yield
    finally:
        _interface = outer


@contextmanager
def spelling_in_this_thread(interface: Interface) -> Iterator[None]:
    """Do the same for one thread alone, such as a Dask worker's, whose neighbours may work for other callers."""
    token = _of_this_thread.set(interface)
    try:
        yield
    finally:
        _of_this_thread.reset(token)


def flag(name: str) -> str:
    """Give an option's name on the command line."""
    return _FLAGS.get(name, f"--{name.replace('_', '-')}")


def keyword(name: str) -> str:
    """Give an option's name in Python."""
    return _KEYWORDS.get(name, name)


def option_name(name: str) -> str:
    """Give an option's bare name in the current interface."""
    if current_interface() is Interface.SETTINGS:
        return name
    return flag(name) if current_interface() is Interface.COMMAND else keyword(name)


def option(name: str, value: object = None) -> str:
    """Write an option for a message.

    Parameters
    ----------
    name : str
        Its field in the options' model, which is also its key in `params.yaml`.
    value : str, number, bool or dict, optional
        The value to suggest. A dict has one entry.

    Examples
    --------
    >>> option("group"), option("types", {"zip": "text"}), option("track", False)
    ('groups=', 'types={"zip": "text"}', 'track=False')
    >>> with spelling_for(Interface.COMMAND):
    ...     option("group"), option("types", {"zip": "text"}), option("track", False)
    ('--group', '--type zip=text', '--no-track')
    >>> with spelling_for(Interface.SETTINGS):
    ...     option("group"), option("types", {"zip": "text"}), option("track", False)
    ('the setting group', 'types: {"zip": "text"}', 'track: false')
    """
    if current_interface() is Interface.COMMAND:
        return _on_the_command_line(name, value)
    literal = json.dumps(value, ensure_ascii=False)
    if current_interface() is Interface.SETTINGS:
        return f"the setting {name}" if value is None else f"{name}: {literal}"
    if value is None:
        return f"{keyword(name)}="
    return f"{keyword(name)}={value if isinstance(value, bool) else literal}"


def _on_the_command_line(name: str, value: object) -> str:
    if value is None or value is True:
        return flag(name)
    if value is False:
        return flag(f"no_{name}")
    if isinstance(value, Mapping):
        [(key, item)] = value.items()
        value = f"{key}={item}"
    if name == "drop" and "," in str(value):  # which would otherwise separate two names
        value = '"' + str(value).replace('"', '""') + '"'
    return f"{flag(name)} {shlex.quote(str(value))}"
