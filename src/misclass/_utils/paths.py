"""Telling a path from an address, which would else become a local folder with a name such as `s3:`."""

import os
import re

from misclass.errors import MisclassError

# `Path` turns the two slashes of s3:// into one. A single letter before the colon is a drive of Windows.
_ADDRESS = re.compile(r"\s*(?P<scheme>[A-Za-z][\w+.-]+)(?::[\w+.:-]*)?:[/\\]")


class AddressError(MisclassError):
    """An address was given where only a path will do."""


def require_local(path: str | os.PathLike[str]) -> None:
    """Refuse to write to an address. The message has only its scheme, since the rest may hold a password."""
    if address := _ADDRESS.match(os.fspath(path)):
        raise AddressError(
            f"Cannot write to an address ({address['scheme']}://...). Give a path on this machine, and copy the result."
        )
