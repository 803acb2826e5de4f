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
_SCHEME = re.compile(r"""\s*(?:\w+=)?['"]?(?P<scheme>[A-Za-z][\w+.-]+)(?::[\w+.:-]*)?:[/\\]""")
_MISTYPED_DIALECT = re.compile(r"(?i)\s*(?:postgres(?:ql)?|mysql|mariadb|mssql|oracle|sqlite)(?:\+\w+)?(?::|;?//)")
# It takes two settings, since host=web1/rows.csv is a file of a partitioned table.
_CONNECTION_STRING = re.compile(r"(?i)\s*(?:host|hostaddr|port|dbname|user|server|driver|dsn)\s*=[^=]*[\s;]\w+\s*=")


class AddressError(MisclassError):
    """An address was given where it has no place."""


def is_address(path: str | os.PathLike[str]) -> bool:
    """Say whether this is meant as an address, even a malformed one, and so must not be taken for a path.

    Examples
    --------
    >>> is_address("postgresql:/ann@host/risk"), is_address("host=db user=ann"), is_address("host=web1/rows.csv")
    (True, True, False)
    """
    text = os.fspath(path)
    if any(form.match(text) for form in (_SCHEME, _MISTYPED_DIALECT, _CONNECTION_STRING)):
        return True
    if not _has_password(text):
        return False
    # What looks like a password may be in the name of a file or folder that is there, such as 10:30@branch.
    existing_parts = filter(os.path.exists, [Path(text), *Path(text).parents])
    return not any(_has_password(str(part)) for part in existing_parts)


def require_local(path: str | os.PathLike[str]) -> None:
    """Refuse to write to an address."""
    if is_address(path):
        raise AddressError(
            f"Cannot write to {_describe_address(path)}. Give a path on this machine, or the address of an object "
            "store as text."
        )


def locate_file(name: str | os.PathLike[str]) -> FilePath:
    """Say where a file or a folder is: on this machine, or in an object store. Any other address is refused."""
    text = os.fspath(name)
    if is_object_store(text):
        return StoredObject(text)
    if is_address(text):
        raise AddressError(
            f"There is no file at {_describe_address(text)}. Check the order of the arguments, and how the address "
            "starts, as in s3://bucket/key or, for a table, postgresql://user@host/database."
        )
    return Path(text)


def _has_password(text: str) -> bool:
    return without_passwords(text) != text


def _describe_address(address: str | os.PathLike[str]) -> str:
    """Show at most the scheme. In a malformed address, there is no telling where the password is."""
    start = _SCHEME.match(os.fspath(address))
    return f"an address like this ({start['scheme']}://...)" if start else "what looks like a database's address"


def name_in(folder: str | os.PathLike[str], name: str) -> str:
    """Name a file in a folder or under an address, for a message."""
    return str(StoredObject(str(folder)) / name if is_object_store(folder) else Path(folder, name))
