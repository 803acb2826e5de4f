"""Reaching S3, and whatever else fsspec has installed."""

import posixpath
import re
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from misclass._utils.passwords import without_passwords, without_secrets_of
from misclass.errors import MisclassError

if TYPE_CHECKING:
    from fsspec import AbstractFileSystem

# fsspec chains its protocols with two colons, as in simplecache::s3://bucket/key.
_PROTOCOL = re.compile(r"([A-Za-z][\w+.-]+)(?:::[\w:]+)?://")
_PROTOCOLS_OF_THE_EXTRA_S3 = ("s3", "s3a")


class StoreError(MisclassError):
    """An object store could not be reached, or refused."""


def is_object_store(address: object) -> bool:
    """Say whether this is a text that starts with one of fsspec's protocols, whether or not its package is installed.

    Examples
    --------
    >>> is_object_store("s3://bucket/loans.csv"), is_object_store("sqlite:///loans.db"), is_object_store("loans.csv")
    (True, False, False)
    """
    if not isinstance(address, str) or not (protocol := _PROTOCOL.match(address)):
        return False

    import fsspec

    return protocol[1] in fsspec.available_protocols() or protocol[1] in fsspec.registry


def locate_object(address: str) -> tuple["AbstractFileSystem", str]:
    """Give an address's file system, and its path in there. Call it inside `explain_store_errors`."""
    import fsspec

    filesystem, path = fsspec.url_to_fs(address)
    filesystem.invalidate_cache()  # fsspec reuses a file system, with all that it has ever listed
    return filesystem, path


def make_parent(filesystem: "AbstractFileSystem", path: str) -> None:
    """Make a file's folder, where there are folders. On S3 and its like, this would create a mistyped bucket."""
    if not filesystem.async_impl:  # the clients of the object stores proper are all asynchronous
        filesystem.makedirs(posixpath.dirname(path), exist_ok=True)


@contextmanager
def explain_store_errors(address: str, attempt: str | None = None) -> Iterator[None]:
    """Turn what goes wrong inside fsspec into a `StoreError` that has the cause and no password.

    Parameters
    ----------
    address : str
        What is read or written.
    attempt : str, optional
        Such as ``"write"``. The message then starts with "Cannot write ADDRESS."
    """
    try:
        yield
    except MisclassError:
        raise
    except Exception as error:  # each store's client has errors of its own
        if not _came_through_fsspec(error):
            raise
        failure = f"Cannot {attempt} {without_passwords(address)}. " if attempt else ""
        raise StoreError(failure + _describe(error, address)) from None


def _came_through_fsspec(error: Exception) -> bool:
    modules = (frame.f_globals.get("__name__", "") for frame, _ in traceback.walk_tb(error.__traceback__))
    return any(module.partition(".")[0] == "fsspec" for module in modules)


def _describe(error: Exception, address: str) -> str:
    if isinstance(error, ImportError) and address.partition(":")[0] in _PROTOCOLS_OF_THE_EXTRA_S3:
        return "S3 needs the package s3fs. Install misclass with the extra s3: misclass[s3]."

    cause = without_secrets_of(address, str(error) or type(error).__name__).rstrip(".")
    if isinstance(error, ImportError):
        return f"A package is missing: {cause}."
    if isinstance(error, FileNotFoundError):
        return f"It is not there ({cause}). Check the address."
    return f"The store failed: {cause}. Check the address, the credentials and the connection."
