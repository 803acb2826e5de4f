"""The code's hash is taken of a copy of the real source, so that the copy can be edited."""

import ast
import shutil
import sys
from importlib import metadata
from pathlib import Path

import grimp
import numpy as np
import pytest

from misclass._utils.hashes import digest
from misclass.runner import fingerprints
from misclass.runner.fingerprints import COMPUTING_LIBRARIES, code_hash, device_fingerprint, training_modules
from tests.helpers import ROOT, activated, run

# They read files, lock or start things, or load modules. torch is in `device_fingerprint`.
OTHER_LIBRARIES = {
    "psutil",
    "chardet",
    "filelock",
    "fsspec",
    "joblib",
    "lazy_loader",
    "loky",
    "pyreadstat",
    "python_calamine",
    "skops",
    "threadpoolctl",
    "torch",
    "yaml",
}


def fresh_hash():
    return code_hash.__wrapped__()


def append(path, text):
    path.write_text(path.read_text(encoding="utf-8") + text, encoding="utf-8")


def install_version(library, version, monkeypatch):
    """Put a library's metadata first on the path, as an upgrade would."""
    folder = Path("upgraded", f"{library.replace('-', '_')}-{version}.dist-info")
    folder.mkdir(parents=True)
    (folder / "METADATA").write_text(f"Name: {library}\nVersion: {version}\n")
    monkeypatch.syspath_prepend(folder.parent.absolute())


@pytest.fixture
def copy(monkeypatch):
    """The folder of a copy of the package, which `fresh_hash` reads."""
    code_hash()  # cached, so that it is the original's
    folder = shutil.copytree(ROOT / "src/misclass", Path("copy/misclass"), ignore=shutil.ignore_patterns("__pycache__"))
    monkeypatch.setattr(fingerprints, "_SOURCE_FOLDER", folder.parent)
    return folder


@pytest.fixture(scope="module")
def imported_by_the_worker():
    graph = grimp.build_graph(
        "misclass", include_external_packages=True, exclude_type_checking_imports=True, cache_dir=None
    )
    return graph.find_upstream_modules("misclass.runner.worker")


def test_a_copy_without_comments_docstrings_or_our_layout_has_the_same_hash_in_another_process(copy):
    for path in copy.rglob("*.py"):
        tree = ast.parse(path.read_bytes())
        for node in ast.walk(tree):
            if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef) and ast.get_docstring(node):
                node.body[0] = ast.Pass()
        path.write_text(ast.unparse(tree), encoding="utf-8")

    program = "from misclass.runner import fingerprints; print(fingerprints.__file__, fingerprints.code_hash())"
    printed = run(sys.executable, "-c", program, env=activated(PYTHONPATH=str(copy.parent.absolute())))
    assert printed.strip() == f"{copy.absolute() / 'runner/fingerprints.py'} {code_hash()}"


@pytest.mark.parametrize(
    "file", ["runner/worker.py", "_utils/threads.py", "engines/simd.py", "data/features/__init__.py"]
)
def test_the_hash_changes_with_code_that_training_runs(copy, file):
    append(copy / file, "\nCHANGED = True\n")
    assert fresh_hash() != code_hash()


def test_the_hash_ignores_code_that_training_does_not_run(copy):
    for file in ("cli/__init__.py", "reports/page.py", "runner/progress.py", "tracking/runs.py"):
        append(copy / file, "\nCHANGED = True\n")
    assert fresh_hash() == code_hash()


def test_a_new_file_in_a_new_sub_package_counts_once_it_is_imported(copy):
    package = copy / "data/features/novelties"
    package.mkdir()
    (package / "__init__.py").write_text("from misclass.data.features.novelties.colour import HUES\n")
    (package / "colour.py").write_text("HUES = 6\n")
    append(copy / "data/features/encoder.py", "\ndef _later():\n    from misclass.data.features import novelties\n")
    before = fresh_hash()

    (package / "colour.py").write_text("HUES = 7\n")
    assert fresh_hash() != before


@pytest.mark.parametrize("library", ["numpy", "scipy", "pandas", "scikit-learn", "lightgbm", "numba"])
def test_the_hash_changes_with_a_library_that_computes(library, monkeypatch):
    before = code_hash()
    install_version(library, "99.0", monkeypatch)
    assert fresh_hash() != before


def test_torch_counts_only_on_a_device_that_uses_it(monkeypatch):
    before = code_hash()
    install_version("torch", "99.0", monkeypatch)
    assert fresh_hash() == before
    assert device_fingerprint.__wrapped__("cpu") is None
    assert device_fingerprint.__wrapped__("cuda") == "torch 99.0"
    assert device_fingerprint.__wrapped__("torch") == "torch 99.0"


def test_the_hash_covers_every_module_that_an_independent_tool_finds(imported_by_the_worker):
    our_modules = {name for name in imported_by_the_worker if name.startswith("misclass")}
    assert our_modules - set(training_modules()) == set()


def test_every_library_that_training_imports_is_hashed_or_known_not_to_compute(imported_by_the_worker):
    top_level_names = {name.partition(".")[0] for name in imported_by_the_worker}
    libraries = top_level_names - sys.stdlib_module_names - OTHER_LIBRARIES - {"misclass"}
    distributions = metadata.packages_distributions()
    unlisted = [name for name in libraries if not set(distributions[name]) & set(COMPUTING_LIBRARIES)]
    assert not unlisted, f"Add {unlisted} to COMPUTING_LIBRARIES, or to OTHER_LIBRARIES if no result depends on them."


def test_a_digest_depends_on_where_its_parts_are_cut_but_not_on_the_order_of_keys():
    assert digest(np.array([1, 2]), np.array([3])) != digest(np.array([1]), np.array([2, 3]))
    assert digest({"a": 1, "b": 2}) == digest({"b": 2, "a": 1})
