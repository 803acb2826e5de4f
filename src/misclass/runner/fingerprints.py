"""Hashes of what a result depends on."""

from functools import cache
from importlib import metadata
from pathlib import Path

from misclass._utils.hashes import digest
from misclass._utils.imports import package_files
from misclass.runner.source_code import source_hash

# The libraries whose upgrade can change a result. A test holds this list to what training imports.
COMPUTING_LIBRARIES = ("lightgbm", "llvmlite", "numba", "numpy", "pandas", "pyarrow", "scikit-learn", "scipy")
_WORKER_MODULE = "misclass.runner.worker"
_SOURCE_FOLDER = Path(__file__).parents[2]


def training_modules() -> dict[str, str]:
    """The hash of each of our modules that a worker can import, by its dotted name."""
    files = package_files(_WORKER_MODULE, _SOURCE_FOLDER)
    return {name: source_hash(file.read_bytes()) for name, file in files.items()}


@cache
def code_hash() -> str:
    """A hash of the code that training runs: our own, and the versions of the libraries that compute.

    Comments, docstrings and formatting do not count.
    """
    versions = {library: metadata.version(library) for library in COMPUTING_LIBRARIES}
    return digest(training_modules(), versions)


@cache
def device_fingerprint(device: str) -> str | None:
    """What a result depends on beyond `code_hash` when its networks train on this device.

    Parameters
    ----------
    device : str
        "cpu", or a device that trains with torch.

    Returns
    -------
    str or None
        torch's version; None for "cpu", which does not use it. It is None without torch too, which is
        optional: a machine that only sends work to a cluster may lack it.
    """
    if device == "cpu":
        return None
    try:
        return f"torch {metadata.version('torch')}"
    except metadata.PackageNotFoundError:
        return None
