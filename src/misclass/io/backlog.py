"""A queue on disk, for chunks that must wait until the rest of their file has been seen."""

import pickle
import tempfile
from collections.abc import Iterator
from typing import IO, Generic, Self, TypeVar

Item = TypeVar("Item")


class Backlog(Generic[Item]):
    """Holds items in a temporary file that nobody else can open. Use it as a context."""

    def __init__(self) -> None:
        self._file: IO[bytes] | None = None
        self._count = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._discard()

    def add(self, item: Item) -> None:
        """Put an item at the end."""
        self._file = self._file or tempfile.TemporaryFile()  # noqa: SIM115
        pickle.dump(item, self._file)
        self._count += 1

    def drain(self) -> Iterator[Item]:
        """Take out all the items, in their order."""
        if self._file:
            self._file.seek(0)
            for _ in range(self._count):
                yield pickle.load(self._file)
        self._discard()

    def _discard(self) -> None:
        if self._file:
            self._file.close()
        self._file = None
        self._count = 0
