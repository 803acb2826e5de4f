"""A queue on disk, for chunks that must wait until the rest of their table has been seen."""

import os
import pickle
import tempfile
import weakref
from collections.abc import Iterable, Iterator
from typing import IO, Generic, Self, TypeVar

Item = TypeVar("Item")


class Backlog(Generic[Item]):
    """Items that can be gone through again and again, in their order.

    The first stays in memory, so a small table never touches the disk. The others wait in a temporary file that nobody
    else can open. That goes with the backlog, or at once when it is drained or its context ends.
    """

    def __init__(self, items: Iterable[Item] = ()) -> None:
        self._first: list[Item] = []
        self._offsets: list[int] = []
        self._file: IO[bytes] | None = None
        for item in items:
            self.add(item)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._discard()

    def __len__(self) -> int:
        return len(self._first) + len(self._offsets)

    def __iter__(self) -> Iterator[Item]:
        yield from self._first
        for offset in self._offsets:
            assert self._file is not None
            self._file.seek(offset)
            yield pickle.load(self._file)

    def add(self, item: Item) -> None:
        """Put an item at the end."""
        if not self._first:
            self._first.append(item)
            return
        if self._file is None:
            self._file = tempfile.TemporaryFile()  # noqa: SIM115
            weakref.finalize(self, self._file.close)
        self._offsets.append(self._file.seek(0, os.SEEK_END))
        pickle.dump(item, self._file, pickle.HIGHEST_PROTOCOL)

    def drain(self) -> Iterator[Item]:
        """Take out all the items."""
        yield from self
        self._discard()

    def _discard(self) -> None:
        if self._file:
            self._file.close()
        self._first, self._offsets, self._file = [], [], None
