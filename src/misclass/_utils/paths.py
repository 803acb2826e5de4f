"""Telling a path from an address, which would else become a local folder with a name such as `s3:`."""

import os
import re
from pathlib import Path

from misclass._utils.object_stores import is_object_store
from misclass._utils.passwords import without_passwords
from misclass._utils.stored_objects import StoredObject
from misclass.errors import MisclassError

# A file or a folder that can be read.
FilePath = Path | StoredObject

# `Path` turns the two slashes of s3:// into one. A single letter before the colon is a drive of Windows.
_ADDRESS = re.compile(r"\s*(?P<scheme>[A-Za-z][\w+.-]+)(?::[\w+.:-]*)?:[/\\]")


class AddressError(MisclassError):
    """An address was given where only a path will do."""


def require_local(path: str | os.PathLike[str]) -> None:
    """Refuse to write to an address. The message has only its scheme, since the rest may hold a password."""
    if address := _ADDRESS.match(os.fspath(path)):
        raise AddressError(
            f"Cannot write to an address like this ({address['scheme']}://...). Give a path on this machine, or the "
            "address of an object store as text."
        )


def locate_file(name: str | os.PathLike[str]) -> FilePath:
    """Say where a file or a folder is: on this machine, or in an object store. Any other address is refused."""
    text = os.fspath(name)
    if is_object_store(text):
        return StoredObject(text)

    # The system's error would quote it whole.
    if (_ADDRESS.match(text) or without_passwords(text) != text) and not os.path.exists(text):
        raise AddressError(
            f"There is no file {without_passwords(text)}. If it is meant as an address, check how it starts, as in "
            "s3://bucket/key or, for a table, postgresql://user@host/database."
        )
    return Path(text)


def name_in(folder: str | os.PathLike[str], name: str) -> str:
    """Name a file in a folder or under an address, for a message."""
    return str(StoredObject(str(folder)) / name if is_object_store(folder) else Path(folder, name))
