"""Hashes of what a result depends on."""

import hashlib
import json
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

_TRAINING_CODE = (
    "arrays.py", "seeds.py", "names.py", "reading", "features", "costs", "metrics", "sampling", "networks", "boosting", "learners",
    "methods", "runner/worker.py",
)  # fmt: skip


def digest(*parts: Any) -> str:
    """A short hash of arrays and of anything that JSON can hold."""
    hasher = hashlib.sha256()
    for part in parts:
        raw = part.tobytes() if isinstance(part, np.ndarray) else json.dumps(part, sort_keys=True).encode()
        hasher.update(hashlib.sha256(raw).digest())
    return hasher.hexdigest()[:24]


@cache
def code_hash() -> str:
    """A hash of the code that results depend on."""
    paths = [Path(__file__).parents[1] / name for name in _TRAINING_CODE]
    files = [file for path in paths for file in (sorted(path.glob("*.py")) if path.is_dir() else [path])]
    return digest([file.read_text(encoding="utf-8") for file in files])
