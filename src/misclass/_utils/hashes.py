"""Short hashes of content."""

import hashlib
import json

import numpy as np

_DIGEST_LENGTH = 24  # hexadecimal digits
_HIDDEN_PREFIX = "<hidden "
_HIDDEN_BYTES = 4


def digest(*parts: object) -> str:
    """A short hash of arrays and of anything that JSON can hold."""
    hasher = hashlib.sha256()
    for value in parts:
        content = value.tobytes() if isinstance(value, np.ndarray) else json.dumps(value, sort_keys=True).encode()
        hasher.update(hashlib.sha256(content).digest())
    return hasher.hexdigest()[:_DIGEST_LENGTH]


def hide(text: str) -> str:
    """Give what a model keeps in place of a private text."""
    hasher = hashlib.blake2b(text.encode(errors="replace"), digest_size=_HIDDEN_BYTES)
    return f"{_HIDDEN_PREFIX}{hasher.hexdigest()}>"


def is_hidden(name: object) -> bool:
    """Tell whether `hide` gave a name."""
    return isinstance(name, str) and name.startswith(_HIDDEN_PREFIX)
