"""Random numbers that depend on what they are for, and never on the order of the work."""

import hashlib

import numpy as np

_SEPARATOR = "\x1f"  # a control character, so that ("ab", "c") and ("a", "bc") give different seeds


def derive(*purpose: object) -> int:
    """Make a seed for one purpose.

    Parameters
    ----------
    *purpose : object
        Usually a root seed, then the words and numbers that say what the new seed is for. Only their text counts.

    Returns
    -------
    int
        A seed of 31 bits, which every library accepts. It is the same in every process and on every machine.

    Examples
    --------
    >>> derive(0, "folds", 1) == derive(0, "folds", 1) != derive(0, "folds", 2)
    True
    """
    text = _SEPARATOR.join(str(word) for word in purpose)
    digest = hashlib.sha256(text.encode()).digest()
    first_32_bits = int.from_bytes(digest[:4], "little")
    return first_32_bits >> 1


def generator(*purpose: object) -> np.random.Generator:
    """Make a random generator whose seed is `derive(*purpose)`."""
    return np.random.default_rng(derive(*purpose))
