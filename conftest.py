"""The fixtures of the tests, and of the examples in docstrings, which is why this file is at the root."""

import os
import shutil
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest
import yaml

from misclass._utils.processes import collect_garbage_less
from misclass.tracking.store import configure
from tests.helpers import ROOT, free_port, lacking, run
from tests.user_modules import MYLAB, forget_user_modules, write_module

if TYPE_CHECKING:
    from playwright.sync_api import Page

# Looking for doctests imports a file, and these are scripts that write samples.
collect_ignore = ["tests/samples"]

PROJECT_FILES = [
    ".dvc/.gitignore",
    ".dvc/config",
    ".dvcignore",
    ".gitignore",
    "LICENSE",
    "README.md",
    "data",
    "data.dvc",
    "dvc.yaml",
    "flows",
    "params.yaml",
    "pyproject.toml",
    "requirements.txt",
    "src",
]


def pytest_configure() -> None:
    """Keep the tests off the network, and away from the developer's own servers."""
    collect_garbage_less()
    os.environ["MISCLASS_OFFLINE"] = "1"
    os.environ.setdefault("OMP_NUM_THREADS", "1")  # two test processes share the cores
    for name in (
        "MLFLOW_TRACKING_URI",
        "MLFLOW_REGISTRY_URI",
        "MLFLOW_EXPERIMENT_NAME",
        "PREFECT_API_URL",
        "PREFECT_HOME",
    ):
        os.environ.pop(name, None)
    configure()

    mirror = os.environ.get("MISCLASS_MIRROR")
    if mirror and "://" not in mirror:
        os.environ["MISCLASS_MIRROR"] = os.path.abspath(mirror)  # the tests change folder


@pytest.hookimpl(tryfirst=True)  # before `-m` selects by the marks
def pytest_collection_modifyitems(items: list[pytest.Item]) -> None:
    """Mark each test that needs a browser or a database as a system test."""
    for item in items:
        if {"page", "postgresql"} & set(getattr(item, "fixturenames", ())):
            item.add_marker("system")
    # Those start first, so that parallel processes end together.
    items.sort(key=lambda item: not item.get_closest_marker("system"))


@pytest.fixture(scope="session", autouse=True)
def _with_an_empty_cache(tmp_path_factory: pytest.TempPathFactory) -> None:
    os.environ["MISCLASS_CACHE"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def mylab(monkeypatch: pytest.MonkeyPatch) -> Iterator[Path]:
    """A user's file `mylab.py`. All the working folder's modules are forgotten afterwards."""
    monkeypatch.setattr(sys, "dont_write_bytecode", True)  # an edit within a second would go unnoticed
    write_module("mylab.py", MYLAB)
    yield Path("mylab.py")
    forget_user_modules()


@pytest.fixture
def page() -> Iterator["Page"]:
    """A page of headless Chromium that may only reach this machine."""
    from playwright.sync_api import sync_playwright

    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if program is None:
        lacking("Chromium")

    flags = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=flags)
        context = browser.new_context(viewport={"width": 1500, "height": 1000}, locale="en-US")
        context.set_default_timeout(90_000)
        yield context.new_page()
        browser.close()


@pytest.fixture
def postgresql() -> Iterator[str]:
    """The address of a new database on loopback."""
    debian_programs = Path("/usr/lib/postgresql").glob("*/bin/initdb")
    initdb = shutil.which("initdb") or max(debian_programs, default=None)
    if initdb is None:
        lacking("PostgreSQL")
    pg_ctl = Path(initdb).with_name("pg_ctl")
    port = free_port()

    with tempfile.TemporaryDirectory() as folder:
        as_owner: dict[str, Any] = {}
        if os.geteuid() == 0:  # it refuses to run as root
            shutil.chown(folder, "postgres")
            as_owner = {"user": "postgres", "cwd": folder}

        run(initdb, "-D", folder, "-U", "tester", "-A", "trust", "-E", "UTF8", "--no-sync", **as_owner)
        server_options = f"-h 127.0.0.1 -p {port} -k {folder} -F"
        run(pg_ctl, "-D", folder, "-o", server_options, "-l", f"{folder}/log", "-w", "start", **as_owner)
        yield f"postgresql+psycopg2://tester@127.0.0.1:{port}/postgres"
        run(pg_ctl, "-D", folder, "-m", "immediate", "stop", **as_owner)


@pytest.fixture
def project(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> Path:
    """A Git repository with the project's files and tiny studies, as the working folder."""
    folder = tmp_path / "project"
    (folder / ".dvc").mkdir(parents=True)
    for name in PROJECT_FILES:
        if (ROOT / name).is_dir():
            shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
        else:
            shutil.copy(ROOT / name, folder / name)
    (folder / "params.yaml").write_text(yaml.safe_dump(_tiny_params()))

    monkeypatch.chdir(folder)
    monkeypatch.delenv("MISCLASS_MIRROR", raising=False)
    run("git", "init", "--quiet")
    run("git", "config", "user.name", "test")
    run("git", "config", "user.email", "test@example.invalid")
    run("git", "add", ".")
    run("git", "commit", "--quiet", "-m", "Start")
    return folder


def _tiny_params() -> dict[str, Any]:
    params = yaml.safe_load((ROOT / "tests/samples/v1/params.yaml").read_text())
    params["run"]["jobs"] = 1
    params["networks"] |= {"datasets": ["hepatitis"], "methods": ["bp", "smote"], "repeats": 2, "curve_points": 0}
    params["boosting"] |= {"datasets": ["hepatitis"], "methods": ["adac2"], "repeats": 1, "negative_costs": [0.5, 1]}
    params["compare"] |= {"methods": ["min-risk-logistic"], "folds": 3, "repeats": 1, "register_as": "loans"}
    return params
