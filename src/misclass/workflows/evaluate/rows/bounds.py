"""What keeps an evaluation's memory the same at any length: bounds on the rows that are held."""

from typing import NamedTuple, Self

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
