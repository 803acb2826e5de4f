"""The user's own modules, which lie in the working folder."""

import importlib
import sys
from importlib.machinery import PathFinder
from pathlib import Path


def make_importable(dotted_name: str) -> None:
    """Put the working folder on Python's path if it holds the module with which a name starts.

    `python` does so itself, but the `misclass` script does not. Worker processes inherit the path.
    """
    folder = str(Path.cwd())
    top_level_name, _, _ = dotted_name.partition(".")
    importlib.invalidate_caches()  # the file may be newer than this process
    if folder not in sys.path and PathFinder.find_spec(top_level_name, [folder]):
        sys.path.insert(0, folder)
