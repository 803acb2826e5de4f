"""Results, and the folder that keeps each under its key."""

import io
import json
import zipfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from misclass.arrays import Array
from misclass.errors import MisclassError
from misclass.files import write_bytes

VERSION = 1


@dataclass
class Result:
    """One task on a unit's splits. Arrays hold the test rows of all the splits, end to end."""

    scores: list[dict[str, Any]] = field(default_factory=list)  # one for each split
    arrays: dict[str, Array] = field(default_factory=dict)  # actual, answers; maybe probabilities, models
    failure: str | None = None

    def by_split(self, name: str) -> list[Array]:
        """An array, cut into its splits."""
        return np.split(self.arrays[name], np.cumsum([scores["rows"] for scores in self.scores[:-1]], dtype=int))


class Store:
    """A folder of results. Failures are only remembered, so the next command tries them again."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._failures: dict[str, Result] = {}

    def _path(self, key: str) -> Path:
        return self.folder / f"{key}.npz"

    def __contains__(self, key: str) -> bool:
        return key in self._failures or zipfile.is_zipfile(self._path(key))

    def __setitem__(self, key: str, result: Result) -> None:
        if result.failure:
            self._failures[key] = result
            return
        buffer, head = io.BytesIO(), json.dumps({"version": VERSION, "scores": result.scores})
        np.savez_compressed(buffer, allow_pickle=False, head=np.frombuffer(head.encode(), np.uint8), **result.arrays)
        write_bytes(self._path(key), buffer.getvalue())

    def __getitem__(self, key: str) -> Result:
        if key in self._failures:
            return self._failures[key]
        try:
            with np.load(self._path(key), allow_pickle=False) as file:
                arrays = dict(file)
            head = json.loads(arrays.pop("head").tobytes())
        except Exception as error:
            raise MisclassError(
                f"The result {self._path(key)} is missing or damaged. Delete it if it is there, and train again: "
                "only that part is repeated."
            ) from error
        if head["version"] > VERSION:
            raise MisclassError(f"The result {self._path(key)} is from a newer release. Upgrade misclass.")
        return Result(head["scores"], arrays)
