"""Results, and the folder that keeps each under its key."""

import io
import json
import zipfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from misclass._utils.arrays import Array
from misclass._utils.files import write_bytes
from misclass.errors import MisclassError

VERSION = 1


@dataclass
class Result:
    """What one task gave on a unit's splits.

    Attributes
    ----------
    scores : list of dict
        The scores of each split. `rows` is the number of its test rows.
    arrays : dict of str to ndarray
        `actual`, `answers` and perhaps `probabilities`, for the test rows of all the splits, end to end.
        `models` holds the bytes of any models that were kept.
    failure : str or None
        Why the task failed, if it did.
    seconds : float
        The time that it took. It is not stored, so that the same work gives the same file.
    """

    scores: list[dict[str, Any]] = field(default_factory=list)
    arrays: dict[str, Array] = field(default_factory=dict)
    failure: str | None = None
    seconds: float = field(default=0.0, compare=False)

    def by_split(self, name: str) -> list[Array]:
        """One of the arrays, cut into its splits."""
        split_ends = np.cumsum([scores["rows"] for scores in self.scores], dtype=int)
        return np.split(self.arrays[name], split_ends[:-1])


class Store:
    """A folder of results, used like a dictionary from keys to results.

    A failure is kept in memory only, so that the next command tries its task again.

    Parameters
    ----------
    folder : Path
        Holds `KEY.npz` for each result. It is created with the first one.

    Attributes
    ----------
    seconds : dict of str to float
        The time that each result took, of those that this command computed.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.seconds: dict[str, float] = {}
        self._failures: dict[str, Result] = {}

    def __contains__(self, key: str) -> bool:
        # A zip file ends with its index, so one that was cut short counts as missing.
        return key in self._failures or zipfile.is_zipfile(self._path(key))

    def __setitem__(self, key: str, result: Result) -> None:
        self.seconds[key] = result.seconds
        if result.failure:
            self._failures[key] = result
        else:
            write_bytes(self._path(key), _as_npz(result))

    def __getitem__(self, key: str) -> Result:
        if key in self._failures:
            return self._failures[key]
        return _read_npz(self._path(key))

    def scores(self, key: str) -> list[dict[str, Any]]:
        """Give a stored result's scores, without the time that reading its arrays takes."""
        return _read_npz(self._path(key), with_arrays=False).scores

    def _path(self, key: str) -> Path:
        return self.folder / f"{key}.npz"


def _as_npz(result: Result) -> bytes:
    """The arrays, and one more named `head` that holds the version and the scores as JSON."""
    head = json.dumps({"version": VERSION, "scores": result.scores}).encode()
    buffer = io.BytesIO()
    np.savez_compressed(buffer, allow_pickle=False, head=np.frombuffer(head, np.uint8), **result.arrays)
    return buffer.getvalue()


def _read_npz(path: Path, with_arrays: bool = True) -> Result:
    try:
        with np.load(path, allow_pickle=False) as archive:
            arrays = dict(archive) if with_arrays else {"head": archive["head"]}
        head = json.loads(arrays.pop("head").tobytes())
    except Exception as error:  # zipfile, zlib, numpy and json each have their own
        raise MisclassError(
            f"The result {path} is missing or damaged. Delete it if it is there, and train again: "
            "only that part is repeated."
        ) from error

    if head["version"] > VERSION:
        raise MisclassError(f"The result {path} is from a newer release. Upgrade misclass.")
    return Result(head["scores"], arrays)
