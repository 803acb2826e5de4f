"""How the user's own data sets and methods are written in the settings, and what they are then called."""

import os
from collections import Counter
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple, Self

from misclass._utils.object_stores import is_object_store
from misclass._utils.passwords import without_passwords
from misclass._utils.paths import FilePath, locate_file
from misclass.errors import MisclassError, listing

_SEPARATOR = ":"


def is_own_entry(entry: str) -> bool:
    """Tell `FILE:TARGET` or `module:Name` from the name of a built-in data set or method."""
    return _SEPARATOR in entry


class TableFile(NamedTuple):
    """A user's file, and its column that holds the class."""

    path: FilePath
    target: str

    @classmethod
    def parse(cls, address: str) -> Self:
        """Split `FILE:TARGET` at its last colon, since a path may have others.

        Examples
        --------
        >>> TableFile.parse("runs/12:30/loans v1.2.csv.gz:outcome").name
        'loans v1.2'
        """
        if "://" in address:
            _require_plain_object_store(address.strip())
        file, _, target = (text.strip() for text in address.rpartition(_SEPARATOR))
        if not file or not target:
            raise MisclassError(f"{address!r} is not FILE:TARGET. Write it like data/mine.csv:outcome.")
        return cls(locate_file(os.path.expanduser(file)), target)

    @property
    def name(self) -> str:
        """The file's stem, which is the same whether or not the file is packed."""
        file = Path(self.path.name)
        is_packed = file.suffix.lower() in (".gz", ".bz2", ".xz", ".zip")
        return Path(file.stem).stem if is_packed else file.stem


def _require_plain_object_store(address: str) -> None:
    """A study has no query, and its plan and its report show each entry as it is written."""
    if not is_object_store(address):
        raise MisclassError(
            f"A study reads files, and not {without_passwords(address)}. Export the rows, or give them in Python."
        )
    if without_passwords(address) != address:
        raise MisclassError(
            f"A study would store the address {without_passwords(address)}. Leave out its credentials, and give them "
            "in fsspec's configuration."
        )


def require_free_names(kind: str, own_names: list[str], built_in_names: Collection[str], fix: str) -> None:
    """Refuse a name that two of the user's have, or that a built-in one has.

    A built-in name is taken even where it is not asked for, because the reports look the papers' figures and claims
    up by name.

    Parameters
    ----------
    kind : str
        "data set" or "method".
    own_names : list of str
        The names of the user's own.
    built_in_names : collection of str
        The names of all that come with the package.
    fix : str
        A sentence that says how to choose another name.
    """
    taken = [name for name in own_names if name in built_in_names]
    if taken:
        raise MisclassError(f"The name {listing(taken)} clashes with that of a built-in {kind}. {fix}")

    repeated = [name for name, count in Counter(own_names).items() if count > 1]
    if repeated:
        raise MisclassError(f"The name {listing(repeated)} clashes: more than one of your {kind}s has it. {fix}")
