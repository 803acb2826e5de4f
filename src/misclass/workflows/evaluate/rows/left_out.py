"""Counting the rows that are left out of a table, over all its batches."""

from collections import Counter

from misclass._utils.arrays import Array
from misclass.data.dataset import Dataset


class LeftOut:
    """Does as `Dataset.without`, but gives one note for each reason at the end."""

    def __init__(self) -> None:
        self._counts: Counter[str] = Counter()

    def add(self, n_rows: int, reason: str) -> None:
        """Count some more rows."""
        self._counts[reason] += int(n_rows)

    def without(self, data: Dataset, is_left_out: Array, reason: str) -> Dataset:
        """Leave out some rows of a batch."""
        self.add(is_left_out.sum(), reason)
        return data.take(~is_left_out) if is_left_out.any() else data

    def notes(self) -> list[str]:
        """Say how many rows were left out, and why."""
        return [f"Rows left out because {reason}: {count:,}." for reason, count in self._counts.items() if count]
