import json
import os
import sys

import numpy as np
import pytest
from numba.core.errors import NumbaError

from misclass._utils.jit import kernel
from tests.helpers import run

# The kernel calls into another folder, and what it calls reads a constant from a third file.
PACKAGE = {
    "__init__.py": "",
    "unrelated.py": "",
    "constants.py": "FACTOR = 2\n",
    "tools/__init__.py": "",
    "tools/scaling.py": """
from misclass._utils.jit import kernel
from .. import constants

@kernel
def scale(x):
    return constants.FACTOR * x
""",
    "main.py": """
from typing import NamedTuple
from misclass._utils.jit import kernel
from tiny.tools.scaling import scale

class Point(NamedTuple):
    x: int

@kernel(boundscheck=True)
def compute(point):
    return scale(point.x) + 1

ARGUMENT = Point(10)
""",
}
CALL = """
import json
from tiny.main import ARGUMENT, compute
print(json.dumps({"result": compute(ARGUMENT), "cached": bool(compute.stats.cache_hits)}))
"""


@pytest.fixture
def package(tmp_path):
    for name, source in PACKAGE.items():
        file = tmp_path / "tiny" / name
        file.parent.mkdir(exist_ok=True)
        file.write_text(source)
    return tmp_path / "tiny"


def call_in_a_new_process(package, **variables):
    # Python's own cache overlooks an edit that keeps a file's size and falls in the same second.
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": "1"} | variables
    return json.loads(run(sys.executable, "-c", CALL, cwd=package.parent, env=environment))


def edit(file, old, new):
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new))


def test_a_kernel_comes_from_the_cache_until_something_that_it_imports_is_edited(package):
    assert call_in_a_new_process(package) == {"result": 21, "cached": False}

    (package / "unrelated.py").write_text("EDITED = True\n")
    assert call_in_a_new_process(package) == {"result": 21, "cached": True}

    edit(package / "tools/scaling.py", "FACTOR * x", "FACTOR + x")
    assert call_in_a_new_process(package) == {"result": 13, "cached": False}

    edit(package / "constants.py", "2", "5")
    assert call_in_a_new_process(package) == {"result": 16, "cached": False}


def test_cache_files_that_plain_numba_left_behind_are_ignored(package):
    # The decorator is swapped from outside, so numba sees the very same source files both times.
    plain_numba = """
import functools, numba, misclass._utils.jit
misclass._utils.jit.kernel = functools.partial(numba.njit, cache=True)
"""
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": "1"}
    run(sys.executable, "-c", plain_numba + CALL, cwd=package.parent, env=environment)

    edit(package / "constants.py", "2", "5")
    assert call_in_a_new_process(package) == {"result": 51, "cached": False}


def test_a_cache_that_mentions_a_renamed_class_does_no_harm(package):
    call_in_a_new_process(package)
    edit(package / "main.py", "Point", "Position")
    assert call_in_a_new_process(package) == {"result": 21, "cached": False}


def test_options_reach_numba():
    @kernel(boundscheck=True)
    def tenth(values):
        return values[9]

    with pytest.raises(IndexError):
        tenth(np.zeros(3))
    assert tenth.targetoptions["nogil"]


def test_a_kernel_that_claims_to_allocate_nothing_is_held_to_that():
    @kernel(allocates=False)
    def sum_of_ones(count):
        return np.ones(count).sum()

    with pytest.raises(NumbaError, match="Only accept returning of array passed into"):
        sum_of_ones(3)


def test_a_kernel_runs_where_nothing_can_be_written(package):
    """Files stand where the caches' folders would be, which stops root too."""
    for folder in (package, package / "tools"):
        (folder / "__pycache__").touch()
    no_home = dict.fromkeys(["HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"], str(package / "__pycache__"))
    assert call_in_a_new_process(package, **no_home) == {"result": 21, "cached": False}


@pytest.mark.slow
def test_after_precompiling_a_first_fit_compiles_nothing():
    run(sys.executable, "-m", "misclass.precompile")
    program = """
import misclass, numba.core.event
with numba.core.event.install_recorder("numba:compile") as compiling:
    X, y = misclass.load_dataset("hepatitis")
    for method in ("auto", "hard-ensemble", "adacost"):
        misclass.make_classifier(method, {"die": {"live": 5}, "live": {"die": 1}}).fit(X, y).predict(X)
print({event.data["dispatcher"].__name__ for _, event in compiling.buffer})
"""
    assert run(sys.executable, "-W", "ignore", "-c", program).strip() == "set()"
