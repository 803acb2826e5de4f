"""What keeps an evaluation's memory the same at any length: bounds on the rows that are held, and a place on disk."""

import pickle
import tempfile
import weakref
from collections.abc import Iterable, Iterator
from typing import Generic, NamedTuple, Self, TypeVar

Item = TypeVar("Item")

MOST_SAMPLED = 200_000  # rows
_FEWEST_SAMPLED = 2_000
_SAMPLE_BYTES = 120_000_000
_BATCHES_PER_SAMPLE = 4


class Bounds(NamedTuple):
    """How many rows are worked on at once, and how many are kept side by side."""

    batch: int
    sample: int

    @classmethod
    def for_rows_of(cls, n_bytes: float) -> Self:
        """Allow fewer rows where each is large."""
        sample = min(MOST_SAMPLED, max(_FEWEST_SAMPLED, int(_SAMPLE_BYTES / n_bytes)))
        return cls(sample // _BATCHES_PER_SAMPLE, sample)


class Spool(Generic[Item]):
    """Batches that can be gone through again and again.

    The first stays in memory, so a small table never touches the disk. The others wait in a temporary file that nobody
    else can open, and that goes with the spool.
    """

    def __init__(self, items: Iterable[Item]) -> None:
        self._first: list[Item] = []
        self._offsets: list[int] = []
        for item in items:
            if not self._first:
                self._first.append(item)
                continue
            if not self._offsets:
                self._file = tempfile.TemporaryFile()  # noqa: SIM115
                weakref.finalize(self, self._file.close)
            self._offsets.append(self._file.tell())
            pickle.dump(item, self._file, pickle.HIGHEST_PROTOCOL)

    def __len__(self) -> int:
        return len(self._first) + len(self._offsets)

    def __iter__(self) -> Iterator[Item]:
        yield from self._first
        for offset in self._offsets:
            self._file.seek(offset)
            yield pickle.load(self._file)
