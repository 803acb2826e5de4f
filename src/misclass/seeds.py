"""Random numbers that depend on what they are for, and never on the order of the work."""

import hashlib

import numpy as np


def derive(*purpose: object) -> int:
    """A 31-bit seed from a root seed and the words that say what it is for."""
    text = "\x1f".join(map(str, purpose))
    return int.from_bytes(hashlib.sha256(text.encode()).digest()[:4], "little") >> 1


def generator(*purpose: object) -> np.random.Generator:
    """A generator seeded by `derive`."""
    return np.random.default_rng(derive(*purpose))
