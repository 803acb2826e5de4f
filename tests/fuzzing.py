"""What the property tests share. They are seeded and quick; `MISCLASS_FUZZ=100` tries 100 times as much, at random."""

import os

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st


def fuzz(examples):
    factor = int(os.environ.get("MISCLASS_FUZZ", 1))
    return settings(
        max_examples=examples * factor,
        derandomize=factor == 1,
        database=None,
        deadline=None,
        suppress_health_check=list(HealthCheck),
    )


def typed_from(pieces):
    """Texts that are joined from these pieces, with now and then any other character."""
    piece = st.sampled_from(pieces)
    return st.lists(st.one_of(piece, piece, piece, st.characters(codec="utf-8")), max_size=10).map("".join)
