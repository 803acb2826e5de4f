"""The fixtures of the tests, and of the examples in docstrings, which is why this file is at the root."""

import os
import shutil
import socket
import sys
import uuid
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest
import yaml

from misclass._utils.processes import collect_garbage_less
from misclass.tracking.store import configure
from tests.helpers import ROOT, lacking, run
from tests.servers import PASSWORD, Line, execute, postgresql_server, s3_server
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
    _keep_off_aws()

    mirror = os.environ.get("MISCLASS_MIRROR")
    if mirror and "://" not in mirror:
        os.environ["MISCLASS_MIRROR"] = os.path.abspath(mirror)  # the tests change folder


def _keep_off_aws() -> None:
    for name in [name for name in os.environ if name.startswith(("AWS_", "FSSPEC_"))]:
        del os.environ[name]
    os.environ.update(
        AWS_EC2_METADATA_DISABLED="true",
        AWS_CONFIG_FILE=os.devnull,
        AWS_SHARED_CREDENTIALS_FILE=os.devnull,
        AWS_ACCESS_KEY_ID="tester",
        AWS_SECRET_ACCESS_KEY=PASSWORD,
        AWS_DEFAULT_REGION="us-east-1",
        AWS_ENDPOINT_URL="http://127.0.0.1:0",  # nothing can listen there; the fixture `s3` sets its own
        AWS_MAX_ATTEMPTS="1",
    )


@pytest.hookimpl(tryfirst=True)  # before `-m` selects by the marks
def pytest_collection_modifyitems(items: list[pytest.Item]) -> None:
    """Mark each test that needs a browser, a database or an object store as a system test."""
    for item in items:
        if {"page", "postgresql", "s3"} & set(getattr(item, "fixturenames", ())):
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
def closed_port() -> Iterator[int]:
    """A port of loopback that refuses connections. Port 0 will not do: SQLAlchemy takes it for the default port."""
    with socket.socket() as holder:
        holder.bind(("127.0.0.1", 0))
        yield holder.getsockname()[1]


@pytest.fixture(scope="session")
def _postgresql_line() -> Iterator[Line]:
    with postgresql_server() as port, closing(Line(port)) as line:
        yield line


@pytest.fixture
def postgresql_line(_postgresql_line: Line) -> Iterator[Line]:
    """The line through which `postgresql` is reached. Cut it to take the database away."""
    yield _postgresql_line
    _postgresql_line.mend()


@pytest.fixture
def postgresql(postgresql_line: Line) -> str:
    """The address of a new database on loopback. It holds `tests.servers.PASSWORD`."""
    server = f"postgresql://tester:{PASSWORD}@127.0.0.1:{postgresql_line.port}"
    name = f"test_{uuid.uuid4().hex[:8]}"
    execute(f"{server}/postgres", f"CREATE DATABASE {name}")
    return f"{server}/{name}"


@pytest.fixture(scope="session")
def _s3_line(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Line]:
    with s3_server(tmp_path_factory.mktemp("s3") / "server.log") as port, closing(Line(port)) as line:
        yield line


@pytest.fixture
def s3_line(_s3_line: Line) -> Iterator[Line]:
    """The line through which `s3` is reached. Cut it to take the store away."""
    yield _s3_line
    _s3_line.mend()


@pytest.fixture
def s3(s3_line: Line, monkeypatch: pytest.MonkeyPatch) -> str:
    """The address of a new bucket on loopback, to which this process and those that it starts are pointed."""
    import fsspec

    monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{s3_line.port}")
    monkeypatch.setattr("s3fs.S3FileSystem.retries", 1)  # or a cut line would cost seconds of waiting
    bucket = f"test-{uuid.uuid4().hex[:8]}"
    fsspec.filesystem("s3").mkdir(bucket)
    return f"s3://{bucket}"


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
